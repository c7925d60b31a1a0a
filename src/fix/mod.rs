//! Making a correction: find what it is about, write it so that it lasts, and bring `out/` up to date.

mod by_name;
mod changes;
mod entries;
mod fixing;
mod hiding;
mod records;
mod request;
mod subjects;
mod undo;

pub use changes::{Changes, RecordChanges};
pub use request::{Fix, Fixed, Within, unit_range};

use crate::{Campaign, Error, Result, Standing, campaign::Corrections};
use entries::about_words;
use fixing::Fixing;
use stages::names::Names;
use std::sync::Arc;
use store::Store;
use subjects::Subjects;

impl Campaign {
    /// Saves `fix` in `corrections.toml` and brings `out/` up to date, with no model call. One that fits nothing
    /// or is not valid is refused, and changes nothing. `waiting` hears who holds the store, if anyone does.
    pub fn fix(&self, fix: &Fix, waiting: impl FnOnce(&str)) -> Result<Fixed> {
        let needs_a_run = !matches!(fix, Fix::Spellings(_) | Fix::Dismiss(_) | Fix::Undo(_));
        let has_run = || self.published_report(None).is_ok_and(|report| report.manifest.is_some());
        if !needs_a_run && !has_run() {
            return self.write(fix, &self.corrections()?, None);
        }
        // A campaign that has never been run is refused before it is given a store.
        self.report(None)?;
        let store = Arc::new(Store::open(&self.store_dir(), waiting)?);
        let (fixing, earlier) = (Fixing::new(self, &store)?, self.corrections()?);
        let mut fixed = self.write(fix, &earlier, Some(&fixing))?;
        fixing.update(earlier, &mut fixed)?;
        Arc::into_inner(store).map_or(Ok(()), Store::close)?;
        Ok(fixed)
    }

    /// Every correction, and whether `out/` shows it.
    pub fn fixes(&self) -> Result<Vec<Standing>> {
        let published = std::fs::read(self.out_dir().join(crate::publish::MANIFEST)).ok();
        let manifest = published.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        Ok(self.corrections()?.standings(&manifest))
    }

    /// Changes `corrections.toml`, which holds these `corrections`, and nothing else.
    fn write(&self, fix: &Fix, corrections: &Corrections, fixing: Option<&Fixing>) -> Result<Fixed> {
        let all = &corrections.entries;
        let removed = |places: Vec<usize>| {
            self.remove_corrections(&places)?;
            Ok(Fixed::of(places.into_iter().map(|at| (at, all[at].clone())), None))
        };
        let last_run = || fixing.ok_or_else(|| Error::usage("the campaign has not been run").hinting("run it first"));
        let (entries, record) = match fix {
            Fix::Undo(which) => return removed(undo::meant(all, which.as_deref())?.collect()),
            Fix::Unhide(given) => {
                let subjects = Subjects::of(last_run()?.last()?, Names::default())?;
                return removed(hiding::hides_of(given, corrections, &subjects)?);
            }
            Fix::Spellings(_) | Fix::Dismiss(_) => (about_words(fix, corrections, &self.settings.characters())?, None),
            _ => last_run()?.entries(fix, corrections)?,
        };
        // Saying the same thing twice in a row adds nothing.
        let is_new = !all.ends_with(&entries);
        is_new.then(|| self.append_corrections(&entries)).transpose()?;
        let first = all.len() - if is_new { 0 } else { entries.len() };
        Ok(Fixed::of((first..).zip(entries), record))
    }
}
