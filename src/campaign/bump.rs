//! Bumping a policy: a counter in the settings file.

use super::{Campaign, Settings};
use crate::Result;
use toml_edit::{Item, Table};

impl Campaign {
    /// Adds one to `LANE.POLICY` under `[bumps]`, and returns the new count. The counters have a
    /// table of their own, so that adding a lane's table by hand never clashes with one written here.
    pub(crate) fn add_bump(&mut self, lane: &str, policy: &str) -> Result<i64> {
        let count = self.settings_file.edit(|document| {
            let bumps = document["bumps"].or_insert(toml_edit::table());
            if bumps.is_table() {
                let mut dotted = Table::new();
                dotted.set_dotted(true);
                bumps[lane].or_insert(Item::Table(dotted));
            }
            let counter = &mut bumps[lane][policy];
            let count = counter.as_integer().unwrap_or_default().min(i64::from(u32::MAX) - 1) + 1;
            let mut value = toml_edit::Value::from(count);
            counter.as_value().inspect(|old| value.decor_mut().clone_from(old.decor()));
            *counter = Item::Value(value);
            Ok(count)
        })?;
        self.settings = Settings::from_file(&self.settings_file)?;
        Ok(count)
    }
}
