//! The search page and its data. The data are scripts, since a page on disk may not fetch.

use super::{Page, Site, cards::record_key};
use crate::share::{
    chronicle::heading,
    search::{self, Target},
};
use minijinja::{Value, context};
use serde::Serialize;

impl Site<'_> {
    pub(super) fn search(&self) -> Page {
        let sessions = self.chronicle.sessions.iter().enumerate();
        let sessions = sessions.map(|(at, session)| Value::from((&session.id, self.line_data_path(at))));
        let content = context! { sessions => sessions.collect::<Value>(), small_words => search::SMALL_WORDS };
        Page::overview("Search", "search.html", content)
    }

    /// `search.js` declares the types of this and of [`Self::line_data`].
    pub(super) fn record_data(&self) -> String {
        let chronicle = self.chronicle;
        let records = search::records(chronicle).filter_map(|(target, title, text)| {
            let (label, path) = match target {
                Target::Subject(at) => (chronicle.subjects[at].kind.singular().to_owned(), self.subjects[at].clone()),
                Target::Record(place) => {
                    let entry = chronicle.entry(place);
                    let card = || format!("{}#r-{}", self.session_path(place.0), record_key(entry));
                    (
                        heading(&entry.lane.name).replace("Npc", "NPC"),
                        self.evidence_path(place.0, entry).unwrap_or_else(card),
                    )
                }
                Target::Lines(..) => return None,
            };
            Some((target.session().map_or("", |at| &chronicle.sessions[at].id), label, title, text, path))
        });
        script("records", &records.collect::<Vec<_>>())
    }

    pub(super) fn line_data(&self, number: usize) -> String {
        let session = &self.chronicle.sessions[number];
        let lines = session.lines.iter().map(|line| (line.id, line.speaker.unwrap_or_default(), line.text));
        script("transcripts", &(&session.id, self.transcript_path(number), lines.collect::<Vec<_>>()))
    }

    pub(super) fn line_data_path(&self, session: usize) -> String {
        format!("search/transcripts/{}.js", self.sessions[session])
    }
}

fn script(list: &str, data: &impl Serialize) -> String {
    let json = serde_json::to_string(data).expect("these are strings and numbers");
    format!("searchData.{list}.push({});\n", json.replace('<', "\\u003c"))
}
