//! Which corrections an undo takes back.

use crate::{Error, Result, campaign::Entry};
use stages::names::bare_key;
use std::{collections::HashSet, ops::Range};

/// Their places in the file.
pub fn meant(entries: &[Entry], which: Option<&str>) -> Result<Range<usize>> {
    let numbers = which.and_then(|which| {
        let (first, last) = which.split_once(['-', '–']).unwrap_or((which, which));
        let places = first.trim().parse::<usize>().ok()?.checked_sub(1)?..last.trim().parse().ok()?;
        (!places.is_empty() && places.end <= entries.len()).then_some(places)
    });
    let is_about = |entry: &Entry| which.is_none_or(|which| entry.objects().any(|it| bare_key(it) == bare_key(which)));
    let places = numbers.or_else(|| entries.iter().rposition(is_about).map(|at| at..at + 1)).ok_or_else(|| {
        Error::usage(
            which.map_or("there is no correction to undo".into(), |it| format!("there is no correction `{it}`")),
        )
        .hinting("`notarius fix list` shows them with their numbers")
    })?;
    places.clone().try_for_each(|at| check_names_are_free(entries, at, places.end))?;
    Ok(places)
}

/// A subject that gets its former name back must not find that an entry from `later` on has given it to another.
fn check_names_are_free(entries: &[Entry], at: usize, later: usize) -> Result<()> {
    let undone = &entries[at];
    let keys = |names: &mut dyn Iterator<Item = &String>| HashSet::<_>::from_iter(names.map(|name| bare_key(name)));
    let own = keys(&mut undone.own_names());
    let is_same =
        |entry: &&Entry| entry.lane == undone.lane && entry.names_kept().any(|name| own.contains(&bare_key(name)));
    let former = entries[..at].iter().filter(is_same).filter_map(Entry::new_name);
    let former = keys(&mut undone.own_names().chain(former));
    let given = entries.iter().zip(1..).skip(later).filter(|(entry, _)| entry.lane == undone.lane && !is_same(entry));
    let mut given = given.filter_map(|(entry, number)| Some((entry.to.as_ref()?, number)));
    match given.find(|(name, _)| former.contains(&bare_key(name))) {
        Some((name, number)) => {
            Err(Error::usage(format!("fix {number} has since given the name {name} to another subject"))
                .hinting(format!("`notarius fix undo {number}` takes that back first")))
        }
        None => Ok(()),
    }
}
