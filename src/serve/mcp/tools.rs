//! What an assistant can ask. The comment on each argument is its description in the tool's schema.

use super::{
    Question, Tool,
    paging::{MOST_TEXT_CHARS, paged},
};
use crate::{
    Error, Result,
    share::{
        Order, Query, View,
        chronicle::{Chronicle, Place, clock, shortened},
    },
};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde_json::{Value, json};
use stages::{
    dnd::{lane::LaneRecord, recap::Sentence, scenes::Scene},
    document::UnitId,
    names::bare_key,
};
use std::num::NonZeroUsize;

pub fn all() -> Vec<Tool> {
    vec![Tool::of::<Search>(), Tool::of::<Sessions>(), Tool::of::<Recap>(), Tool::of::<Dossier>(), Tool::of::<Lines>()]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Search {
    /// A few words. Near spellings are found too. Put an exact phrase in double quotation marks.
    query: String,
    /// Search only the session with this id.
    session: Option<String>,
    /// By default the closest matches come first, and among equals the newest.
    #[serde(default)]
    #[schemars(with = "String", extend("enum" = ["best", "newest", "oldest"]))]
    order: Order,
    /// From 1.
    page: Option<NonZeroUsize>,
}

impl Question for Search {
    const NAME: &str = "search";
    const DESCRIPTION: &str = "Find words in the campaign's records and transcript lines. Each hit cites its lines.";

    fn answer(self, view: &View) -> Result<Value> {
        let (session, page) = (self.session.as_deref(), self.page.map_or(1, NonZeroUsize::get));
        Ok(json!(view.search(&Query { words: &self.query, session, order: self.order, page, page_size: 10 })?))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Sessions {
    /// From 1.
    page: Option<NonZeroUsize>,
}

impl Question for Sessions {
    const NAME: &str = "sessions";
    const DESCRIPTION: &str = "List the campaign's sessions in the order they were played, with their ids.";

    fn answer(self, View { chronicle, .. }: &View) -> Result<Value> {
        let sessions = chronicle.sessions.iter().map(|session| json!({"id": session.id, "lines": session.lines.len()}));
        paged(json!({"campaign": chronicle.name}), "sessions", sessions, self.page)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Recap {
    /// The session's id. By default the latest.
    session: Option<String>,
    /// From 1.
    page: Option<NonZeroUsize>,
}

impl Question for Recap {
    const NAME: &str = "recap";
    const DESCRIPTION: &str = "What happened in one session, in order. Each part cites its lines.";

    fn answer(self, View { chronicle, .. }: &View) -> Result<Value> {
        let latest = chronicle.sessions.last().map_or("", |session| &session.id);
        let number = chronicle.session_number(self.session.as_deref().unwrap_or(latest))?;
        let of_lane = |lane| Vec::from_iter(chronicle.places(lane).into_iter().filter(|place| place.0 == number));
        let told =
            Some(of_lane(Sentence::LANE)).filter(|told| !told.is_empty()).unwrap_or_else(|| of_lane(Scene::LANE));
        let reply = json!({"session": chronicle.sessions[number].id, "gaps": chronicle.sessions[number].gap_notes()});
        paged(reply, "recap", told.into_iter().map(|place| record(chronicle, place)), self.page)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Dossier {
    /// A name or an alias, or the id that an earlier reply gave.
    name: String,
    /// From 1.
    page: Option<NonZeroUsize>,
}

impl Question for Dossier {
    const NAME: &str = "dossier";
    const DESCRIPTION: &str = "All that is recorded of one NPC, character, place, faction, item or spell, the newest \
                               first. Each record cites its lines.";

    fn answer(self, View { chronicle, .. }: &View) -> Result<Value> {
        let at = subject_called(chronicle, &self.name)?;
        let subject = &chronicle.subjects[at];
        let reply = json!({
            "name": subject.name,
            "kind": subject.kind.singular(),
            "aliases": subject.aliases,
            "description": shortened(chronicle.description(at), MOST_TEXT_CHARS),
        });
        paged(reply, "records", subject.entries.iter().rev().map(|&place| record(chronicle, place)), self.page)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Lines {
    /// The session's id.
    session: String,
    /// The number of the first line, as citations give it.
    from: UnitId,
    /// The number of the last line. By default 30 lines are given.
    to: Option<UnitId>,
    /// From 1.
    page: Option<NonZeroUsize>,
}

impl Question for Lines {
    const NAME: &str = "lines";
    const DESCRIPTION: &str = "A range of a session's transcript, with speakers and times.";

    fn answer(self, View { chronicle, .. }: &View) -> Result<Value> {
        if !chronicle.has_transcripts {
            return Err(
                Error::usage("the players' copy has no transcripts").hinting("go by the records and their quotations")
            );
        }
        let session = &chronicle.sessions[chronicle.session_number(&self.session)?];
        let range = self.from..=self.to.unwrap_or(self.from.saturating_add(29));
        let lines: Vec<_> = session.lines.iter().filter(|line| range.contains(&line.id)).collect();
        if lines.is_empty() {
            let ids = || session.lines.iter().map(|line| line.id);
            let known = ids().min().zip(ids().max()).map(|(first, last)| format!("its lines are {first} to {last}"));
            let message = format!("{} has no line from {} to {}", session.id, range.start(), range.end());
            return Err(Error::usage(message).with_hint(known));
        }
        // A very long line comes in pieces under one number, so that it can span pages.
        let pieces = lines.into_iter().flat_map(|line| {
            let chars: Vec<_> = line.text.chars().collect();
            let texts: Vec<String> = chars.chunks(MOST_TEXT_CHARS).map(String::from_iter).collect();
            let (id, time, speaker) = (line.id, line.start.map(clock), line.speaker);
            texts.into_iter().map(move |text| json!({"line": id, "time": time, "speaker": speaker, "text": text}))
        });
        paged(json!({"session": session.id}), "lines", pieces, self.page)
    }
}

fn record(chronicle: &Chronicle, place: Place) -> Value {
    const MOST_QUOTED: usize = 240;
    let (entry, session) = (chronicle.entry(place), &chronicle.sessions[place.0]);
    let details = entry.details_text();
    let mut record = json!({
        "kind": entry.lane.name,
        "session": session.id,
        "citation": entry.first_line().map(|_| entry.citation(session)),
        "title": shortened(&entry.title(), MOST_TEXT_CHARS),
    });
    match details.is_empty() {
        true => record["quote"] = entry.quote(session, MOST_QUOTED).into(),
        false => record["text"] = shortened(&details, MOST_TEXT_CHARS).into(),
    }
    if entry.hidden {
        record["hidden"] = true.into();
    }
    record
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
