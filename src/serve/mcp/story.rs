//! The tools that tell the story, as the site's pages do.

use super::{
    Question,
    paging::{MOST_TEXT_CHARS, paged},
};
use crate::{
    Error, Result,
    share::{
        View,
        chronicle::{Chronicle, Part, Place, shortened},
        story::{Section, Statement, Story},
    },
};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde_json::{Value, json};
use stages::names::bare_key;
use std::{cmp::Reverse, collections::HashSet, num::NonZeroUsize};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recap {
    /// The session's id. By default the latest.
    session: Option<String>,
    /// From 1.
    page: Option<NonZeroUsize>,
}

impl Question for Recap {
    const NAME: &str = "recap";
    const DESCRIPTION: &str = "What happened in one session, sentence by sentence. Each cites its lines.";

    fn answer(self, View { chronicle, .. }: &View) -> Result<Value> {
        let story = Story::of(chronicle);
        let number = match &self.session {
            Some(id) => chronicle.session_number(id)?,
            None => story.latest_session().ok_or_else(|| Error::usage("there is no session to tell of"))?,
        };
        let (session, recap) = (&chronicle.sessions[number], story.recap(number));
        let sentences = recap.paragraphs.iter().flatten().map(|sentence| told(chronicle, "", sentence));
        let reply = json!({"session": session.id, "title": recap.title, "gaps": session.gap_notes()});
        paged(reply, "recap", sentences.chain(all_told(chronicle, &recap.outline)), self.page)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Dossier {
    /// A name or an alias, or the id that an earlier reply gave.
    name: String,
    /// From 1.
    page: Option<NonZeroUsize>,
}

impl Question for Dossier {
    const NAME: &str = "dossier";
    const DESCRIPTION: &str = "What is known of one NPC, character, place, faction, item or spell: its last known state, \
                               who last had it, its ties and what the party has learned; then its other records, the \
                               newest first. Each entry cites its lines.";

    fn answer(self, View { chronicle, .. }: &View) -> Result<Value> {
        let at = subject_called(chronicle, &self.name)?;
        let (subject, dossier) = (&chronicle.subjects[at], Story::of(chronicle).dossier(at));
        let statements = dossier.sections.iter().flat_map(|section| &section.statements);
        let used: HashSet<_> = statements.chain(&dossier.description).map(|statement| statement.place).collect();
        let others = subject.entries.iter().rev().filter(|place| !used.contains(place));
        let description = dossier.description.iter().map(|statement| told(chronicle, "What it is", statement));
        let entries = description.chain(all_told(chronicle, &dossier.sections));
        let reply = json!({"name": subject.name, "kind": subject.kind.singular(), "aliases": subject.aliases});
        paged(reply, "dossier", entries.chain(others.map(|&place| record(chronicle, place))), self.page)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OpenThreads {
    /// From 1.
    page: Option<NonZeroUsize>,
}

impl Question for OpenThreads {
    const NAME: &str = "open_threads";
    const DESCRIPTION: &str = "The steps of each unfinished quest, promise, debt, threat and question, starting with \
                               the thread that moved last. Each step cites its lines.";

    fn answer(self, View { chronicle, .. }: &View) -> Result<Value> {
        let story = Story::of(chronicle);
        let mut open: Vec<_> = story.threads.iter().enumerate().filter(|(_, thread)| thread.is_open).collect();
        open.sort_by_key(|(_, thread)| Reverse(thread.steps.last()));
        let steps = open.iter().flat_map(|&(at, thread)| {
            let heading = format!("{}: {}", thread.standing(), thread.title);
            let steps = story.history(at).into_iter().flat_map(|section| section.statements);
            steps.map(move |step| told(chronicle, &heading, &step))
        });
        paged(json!({"open_threads": open.len()}), "steps", steps, self.page)
    }
}

fn all_told(chronicle: &Chronicle, sections: &[Section]) -> impl Iterator<Item = Value> {
    sections.iter().flat_map(|section| section.statements.iter().map(|it| told(chronicle, section.heading, it)))
}

fn told(chronicle: &Chronicle, heading: &str, Statement { place, label, words, detail, .. }: &Statement) -> Value {
    let (text, detail) = (Part::joined(words), Part::joined(detail));
    cited(chronicle, *place, &[("heading", heading), ("label", label), ("text", &text), ("detail", &detail)])
}

/// A record that has no details is given the start of its lines.
fn record(chronicle: &Chronicle, place: Place) -> Value {
    const MOST_QUOTED: usize = 240;
    let entry = chronicle.entry(place);
    let (text, detail) = (entry.title(), entry.details_text());
    let quote = if detail.is_empty() { entry.quote(&chronicle.sessions[place.0], MOST_QUOTED) } else { String::new() };
    cited(chronicle, place, &[("label", &entry.lane.name), ("text", &text), ("detail", &detail), ("quote", &quote)])
}

/// The `texts` that are not empty, with the citation of the record at `place`.
fn cited(chronicle: &Chronicle, place: Place, texts: &[(&str, &str)]) -> Value {
    let (entry, session) = (chronicle.entry(place), &chronicle.sessions[place.0]);
    let texts = texts.iter().filter(|(_, text)| !text.is_empty());
    let mut cited: Value = texts.map(|(name, text)| (*name, shortened(text, MOST_TEXT_CHARS))).collect();
    cited["session"] = session.id.as_str().into();
    cited["citation"] = entry.first_line().map(|_| entry.citation(session)).into();
    if entry.hidden {
        cited["hidden"] = true.into();
    }
    cited
}

/// A subject's own name comes before another's alias.
fn subject_called(chronicle: &Chronicle, name: &str) -> Result<usize> {
    const MOST_LISTED: usize = 20;
    let (key, subjects) = (bare_key(name), &chronicle.subjects);
    let is_own = |at: &usize| subjects[*at].id.as_deref() == Some(name) || bare_key(&subjects[*at].name) == key;
    let mut meant: Vec<_> = (0..subjects.len()).filter(is_own).collect();
    if meant.is_empty() {
        meant.extend((0..subjects.len()).filter(|&at| subjects[at].aliases.iter().any(|alias| bare_key(alias) == key)));
    }
    // A character has no id to be told apart by.
    match (meant.iter().find(|&&at| subjects[at].id.is_none()), &meant[..]) {
        (Some(&at), _) | (None, &[at]) => Ok(at),
        (None, []) => Err(Error::unknown("dossier on", name, subjects.iter().map(|subject| subject.name.as_str()))),
        (None, _) => {
            let choices = meant.iter().rev().take(MOST_LISTED).map(|&at| &subjects[at]).map(|subject| {
                let id = subject.id.as_deref().unwrap_or_default();
                format!("{id} ({}, {})", chronicle.filing_name(subject), subject.kind.singular())
            });
            let hint = format!("give one of these ids as `name`: {}", choices.collect::<Vec<_>>().join(", "));
            Err(Error::usage(format!("{} are called `{name}`", meant.len())).hinting(hint))
        }
    }
}
