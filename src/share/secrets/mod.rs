//! Cuts a chronicle down to what players may see. Where in doubt, it leaves out.

mod names;
mod phrases;

use super::chronicle::{Chronicle, Entry, Session};
use crate::{Error, Result};
use names::HiddenNames;
use phrases::Phrases;
use rayon::prelude::*;
use serde::Serialize;
use stages::{
    dnd::lane::Holds,
    names::{Folded, Names, bare_key, without_article},
};
use std::collections::{HashMap, HashSet};
use store::{Digest, Hasher};

/// What was left out, so that other text can be checked for it.
pub struct Secrets {
    pub withheld: Withheld,
    /// Equal for two exports that keep the same things from players.
    pub digest: Digest,
    /// The hidden names, and the hidden lines of each session.
    phrases: Vec<Phrases>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Withheld {
    pub records: usize,
    pub lines: usize,
}

impl Secrets {
    /// Afterwards `chronicle` holds nothing hidden, and its lines are numbered without gaps.
    pub fn withhold(chronicle: &mut Chronicle, glossary: &Names) -> Result<Self> {
        let had_hidden = chronicle.has_hidden();
        if let Some(staleness) = chronicle.staleness().filter(|_| had_hidden) {
            return Err(Error::usage(format!("cannot tell what to keep from players: {staleness}"))
                .hinting("run `notarius run` until it completes"));
        }
        if let Some(fix) = chronicle.unapplied.iter().find(|fix| fix.action == "hide") {
            let problem = fix.problem.as_deref().unwrap_or_default();
            return Err(Error::usage(format!(
                "cannot tell what to keep from players: fix {} is not in force: {}\n{problem}",
                fix.number, fix.correction
            ))
            .hinting(format!(
                "run `notarius run`; if it stays so, hide the record anew, then `notarius fix undo {}`",
                fix.number
            )));
        }
        let before = size(chronicle);
        let digest = digest(chronicle);
        let HiddenNames { everywhere, locally } = HiddenNames::of(chronicle, glossary);
        let keys = |names: &[String]| names.iter().map(|name| bare_key(name)).collect::<HashSet<_>>();
        let keys_everywhere = keys(&everywhere);
        let everywhere = Phrases::new(&everywhere)?;
        let sessions = chronicle.sessions.par_iter_mut().zip(locally).enumerate().map(|(at, (session, local))| {
            let (local_keys, local) = (keys(&local), Phrases::new(&local)?);
            let is_hidden_name =
                |name: &str| [&keys_everywhere, &local_keys].iter().any(|keys| keys.contains(&bare_key(name)));
            let names = |text: &str| Phrases::any_in([&everywhere, &local], text);
            if names(&session.id) {
                session.id = format!("Session {}", at + 1);
            }
            Ok([cut(session, &names, &is_hidden_name)?, local])
        });
        let mut phrases: Vec<_> = sessions.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        phrases.push(everywhere);

        let after = size(chronicle);
        let withheld = Withheld { records: before.records - after.records, lines: before.lines - after.lines };
        if had_hidden {
            rename_subjects(chronicle);
        }
        chronicle.duplicates.clear();
        chronicle.unapplied.clear();
        chronicle.is_for_players = true;
        Ok(Self { withheld, digest, phrases })
    }

    /// Whether `text` holds a hidden name, or quotes a hidden line.
    pub fn are_in(&self, text: &str) -> bool {
        Phrases::any_in(&self.phrases, text)
    }
}

/// Removes a session's secret lines and all that rests on them. Returns the phrases of those lines.
/// `names` says whether a text holds a hidden name, and `is_hidden_name` whether it is one.
fn cut(
    session: &mut Session,
    names: &impl Fn(&str) -> bool,
    is_hidden_name: &impl Fn(&str) -> bool,
) -> Result<Phrases> {
    let is_secret = |entry: &Entry| entry.hidden || entry.doer().is_some_and(is_hidden_name);
    let mut is_cut = vec![false; session.lines.len()];
    session.all_entries().filter(|entry| is_secret(entry)).flat_map(Entry::cited).for_each(|at| is_cut[at] = true);
    for (at, line) in session.lines.iter().enumerate() {
        // A caption may end in the middle of a name.
        let next =
            (at + 1 < is_cut.len()).then(|| session.lines.at(at + 1)).filter(|next| next.speaker == line.speaker);
        let here = names(line.text) || line.speaker.is_some_and(names);
        let across =
            !here && next.is_some_and(|next| names(&format!("{} {}", line.text, next.text)) && !names(next.text));
        is_cut[at] |= here || across;
        if across {
            is_cut[at + 1] = true;
        }
    }

    let cut_lines = session.lines.iter().zip(&is_cut).filter(|(_, is_cut)| **is_cut);
    let quotes = Phrases::quoting(cut_lines.map(|(line, _)| line.text))?;
    let tells = |text: &str| names(text) || Phrases::any_in([&quotes], text);
    // How many lines stay before each position, which is the position that it will have.
    let kept_before: Vec<_> = [0]
        .into_iter()
        .chain(is_cut.iter().scan(0, |kept, &is_cut| {
            *kept += usize::from(!is_cut);
            Some(*kept)
        }))
        .collect();

    session.lines = session.lines.without(&is_cut);
    session.rejected.clear();
    let lines = &session.lines;
    session.entries.retain_mut(|entry| {
        if is_secret(entry) {
            return false;
        }
        let rests_on_secret = entry.cited().any(|at| is_cut[at]);
        let spans = entry.spans.iter().map(|span| kept_before[*span.start()]..kept_before[span.end() + 1]);
        entry.spans = spans.filter(|span| !span.is_empty()).map(|span| span.start..=span.end - 1).collect();
        entry.warnings.clear();
        if rests_on_secret {
            let still_said = Folded::new(&entry.cited().map(|at| lines.at(at).text).collect::<Vec<_>>().join(" "));
            return !entry.spans.is_empty() && strip(entry, &still_said) && !entry.texts(|_| true).any(tells);
        }
        if entry.is_listing() || entry.scene().is_some() {
            blank(entry, |_, text| tells(text));
        }
        !entry.texts(|_| true).any(tells)
    });
    session.sort_entries();
    Ok(quotes)
}

/// Of an entry that cites a secret line, keeps what its other lines bear out. Returns whether anything is left.
fn strip(entry: &mut Entry, still_said: &Folded) -> bool {
    let is_still_named = entry.doer().is_some_and(|name| still_said.holds(without_article(name)));
    blank(entry, |holds, text| holds != Holds::Aliases || !still_said.holds(text));
    entry.scene().is_some() || (entry.is_listing() && is_still_named)
}

/// Empties the texts that are `secret`, other than the entry's own name.
fn blank(entry: &mut Entry, secret: impl Fn(Holds, &str) -> bool) {
    let texts = entry.fields.texts_mut().into_iter();
    texts.filter(|(holds, text)| *holds != Holds::OwnName && secret(*holds, text)).for_each(|(_, text)| text.clear());
    entry.lane.tidy(&mut entry.fields);
}

/// The link may have named a subject after a record that is gone, or after a glossary's true name.
fn rename_subjects(chronicle: &mut Chronicle) {
    let mut known = HashMap::<_, Vec<_>>::new();
    let entries = chronicle.sessions.iter().flat_map(|session| &session.entries);
    for entry in entries.filter(|entry| entry.names().next().is_some()) {
        entry.subject.inspect(|&at| known.entry(at).or_default().extend(entry.names()));
    }
    for (at, names) in known {
        let (subject, keys) =
            (&mut chronicle.subjects[at], names.iter().map(|name| bare_key(name)).collect::<HashSet<_>>());
        if !keys.contains(&bare_key(&subject.name)) {
            subject.name = names.first().copied().unwrap_or_default().to_owned();
        }
        subject.aliases.retain(|alias| keys.contains(&bare_key(alias)) && bare_key(alias) != bare_key(&subject.name));
    }
}

fn size(chronicle: &Chronicle) -> Withheld {
    let sum = |count: fn(&Session) -> usize| chronicle.sessions.iter().map(count).sum();
    Withheld { records: sum(|session| session.entries.len()), lines: sum(|session| session.lines.len()) }
}

/// The hidden lines go in too, so that no one can find a name by guessing at the digest.
fn digest(chronicle: &Chronicle) -> Digest {
    let mut hasher = Hasher::default();
    for session in &chronicle.sessions {
        for entry in session.all_entries().filter(|entry| entry.hidden) {
            hasher.field(&entry.id);
            entry.cited().for_each(|at| _ = hasher.field(session.lines.at(at).text));
        }
    }
    hasher.finish()
}
