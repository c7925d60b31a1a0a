//! The notice about speakers whom the settings do not know.

use crate::campaign::natural_key;
use std::collections::BTreeMap;

const MOST_NAMED: usize = 12;

/// One notice for all labels that map to no one, with the lines to add. `met` pairs each with a session.
pub fn strangers(met: &[(String, String)]) -> Option<String> {
    let mut sessions = BTreeMap::<_, Vec<_>>::new();
    met.iter().for_each(|(label, session)| sessions.entry(label.as_str()).or_default().push(session.as_str()));
    let mut labels: Vec<_> = sessions.into_iter().collect();
    labels.sort_by_key(|(_, sessions)| std::cmp::Reverse(sessions.len()));
    let more = labels.len().saturating_sub(MOST_NAMED);
    labels.truncate(MOST_NAMED);

    let quoted = |label: &str| toml::Value::from(label).to_string();
    let first = quoted(labels.first()?.0);
    let lines = labels.iter().map(|(label, sessions)| {
        let earliest = sessions.iter().min_by_key(|id| natural_key(id)).unwrap_or(&"");
        let others = if sessions.len() > 1 { format!(" and {} more", sessions.len() - 1) } else { String::new() };
        format!("\n    {} = \"WHO\"  # in {earliest}{others}", quoted(label))
    });
    let more = if more > 0 { format!("\n    # and {more} more labels") } else { String::new() };
    Some(format!(
        "some speaker labels map to no one. Name the GM or player behind each in notarius.toml:\n    [speakers]{}{more}\n\
         or add them to `gm`, `[[party]]`, `guests = [{first}]` or `ignore = [{first}]`",
        lines.collect::<String>(),
    ))
}
