//! What an assistant can ask. The comment on each argument is its description in the tool's schema.

use super::{
    Question, Tool,
    paging::{MOST_TEXT_CHARS, paged},
    story::{Dossier, OpenThreads, Recap},
};
use crate::{
    Error, Result,
    share::{Order, Query, View, chronicle::clock},
};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde_json::{Value, json};
use stages::document::UnitId;
use std::num::NonZeroUsize;

pub fn all() -> Vec<Tool> {
    vec![
        Tool::of::<Search>(),
        Tool::of::<Sessions>(),
        Tool::of::<Recap>(),
        Tool::of::<Dossier>(),
        Tool::of::<OpenThreads>(),
        Tool::of::<Lines>(),
    ]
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

    fn answer(self, View { chronicle, private_sessions, .. }: &View) -> Result<Value> {
        let sessions = chronicle
            .sessions
            .iter()
            .map(|session| json!({"id": session.id, "title": session.title, "lines": session.lines.len()}));
        paged(
            json!({"campaign": chronicle.name, "private_sessions_left_out": private_sessions}),
            "sessions",
            sessions,
            self.page,
        )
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
