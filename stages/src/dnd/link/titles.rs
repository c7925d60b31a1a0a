//! Titles that a table uses as one person's name: "the Widow" is someone, and "the guard" is anyone.

use super::{Session, is_named};
use crate::{
    chunk::Word,
    dnd::lane::{Fields, Record},
    document::Document,
    evidence::Positions,
    names::{bare_key, without_article},
};
use std::collections::{HashMap, HashSet};

/// The keys of those of the `people` who have only a title, and whose lines mostly write it as a name: after "the",
/// with a capital, and with no other name behind it. `document` is asked for only if someone has only a title.
pub fn titles_used_as_names<'a, E>(
    people: &[Record<Fields>],
    document: impl FnOnce() -> Result<&'a Document, E>,
) -> Result<Vec<String>, E> {
    let named = people.iter().filter_map(|record| Some((record.fields.subject()?, &record.source_refs)));
    let titled: Vec<_> = named.filter(|(name, _)| !is_named(name)).collect();
    if titled.is_empty() {
        return Ok(Vec::new());
    }
    let document = document()?;
    let positions = Positions::of_units(&document.source_id, &document.units);
    let used = titled.into_iter().filter(|(title, references)| {
        let title = Word::split(without_article(title));
        let lines = positions.spans(references).flatten().map(|at| Word::split(&document.units[at].text));
        !title.is_empty() && lines.map(|words| balance(&title, &words)).sum::<isize>() > 0
    });
    Ok(used.map(|(title, _)| bare_key(title)).collect())
}

/// How many more times `words` have `title` as a name than in lower case.
fn balance(title: &[Word], words: &[Word]) -> isize {
    let the = Word::split("the")[0].id;
    let is_same = |(own, said): (&Word, &Word)| said.id == if said.possessive { own.id.then("s") } else { own.id };
    let uses = words.windows(title.len() + 1).zip(title.len() + 1..);
    let uses = uses.filter(|(said, _)| said[0].id == the && title.iter().zip(&said[1..]).all(is_same));
    let votes = uses.map(|(said, next)| match said[title.len()].capital {
        true => isize::from(words.get(next).is_none_or(|next| next.after_pause || !next.capital)),
        false => -1,
    });
    votes.sum()
}

/// The titles that are used as a name in two sessions or more, and in most of those that have them.
pub(super) fn across(sessions: &[Session]) -> HashSet<String> {
    let mut counts = HashMap::<&str, [usize; 2]>::new();
    sessions.iter().flat_map(|session| session.titles).for_each(|title| counts.entry(title).or_default()[0] += 1);
    counts.retain(|_, [as_name, _]| *as_name > 1);
    if counts.is_empty() {
        return HashSet::new();
    }
    for session in sessions {
        for key in session.extracted().map(|(name, _)| bare_key(name)) {
            counts.get_mut(&*key).into_iter().for_each(|[_, all]| *all += 1);
        }
    }
    counts.into_iter().filter(|(_, [as_name, all])| 2 * as_name > *all).map(|(title, _)| title.to_owned()).collect()
}
