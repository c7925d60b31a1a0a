//! How two versions of the glossary, the catalog or a session's table differ, such as `Bram added`.

use serde_json::Value;
use std::collections::BTreeMap;

const MOST_NAMED: usize = 3;

pub fn of_glossary(was: &Value, now: &Value) -> Option<String> {
    describe([was, now].map(|glossary| by_name([glossary])))
}

/// The official spells, which come first, change only with a new build.
pub fn of_catalog(was: &Value, now: &Value) -> Option<String> {
    of_glossary(&was[1], &now[1])
}

pub fn of_table(was: &Value, now: &Value) -> Option<String> {
    describe([was, now].map(|table| by_name([&table["gms"], &table["party"], &table["guests"]])))
}

/// Each entry, with the list that it is in.
type Entries<'a> = BTreeMap<&'a str, Vec<(usize, &'a Value)>>;

fn by_name<const N: usize>(lists: [&Value; N]) -> Entries<'_> {
    let mut entries = Entries::new();
    for (list, items) in lists.into_iter().enumerate() {
        for item in items.as_array().into_iter().flatten() {
            let name = [item, &item["name"], &item["character"]].into_iter().find_map(Value::as_str);
            entries.entry(name.unwrap_or_default()).or_default().push((list, item));
        }
    }
    entries
}

fn describe([was, now]: [Entries; 2]) -> Option<String> {
    let differing = now.iter().filter(|&(name, entries)| was.get(name) != Some(entries)).map(|(name, _)| *name);
    let (edited, added) = differing.partition(|name| was.contains_key(name));
    let removed: Vec<_> = was.keys().copied().filter(|name| !now.contains_key(name)).collect();
    let kinds = [(added, "added"), (edited, "edited"), (removed, "removed")];
    let clauses = kinds.map(|(names, verb)| match names.len() {
        0 => None,
        1..=MOST_NAMED => Some(format!("{} {verb}", names.join(", "))),
        many => Some(format!("{many} entries {verb}")),
    });
    clauses.into_iter().flatten().reduce(|all, clause| format!("{all}; {clause}"))
}
