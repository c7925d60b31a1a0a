//! The search page and its data. The data are scripts, since a page on disk may not fetch.

use super::{Page, Site};
use crate::share::chronicle::{Part, heading};
use minijinja::context;
use rayon::prelude::*;
use serde::Serialize;

impl Site<'_> {
    pub(super) fn search(&self) -> Page {
        let transcripts: Vec<_> = (0..self.sessions.len()).map(|at| self.data_path(at)).collect();
        Page::overview("Search", "search.html", context! { transcripts })
    }

    /// The paths and texts of the scripts. `journal.js` declares their types.
    pub(super) fn search_data(&self) -> impl ParallelIterator<Item = (String, String)> {
        let chronicle = self.chronicle;
        let subjects = chronicle.subjects.iter().zip(&self.subjects);
        let subjects = subjects.map(|(subject, path)| {
            [subject.kind.singular().to_owned(), subject.name.clone(), subject.aliases.join(", "), path.clone()]
        });
        let records = chronicle.sessions.iter().enumerate().flat_map(|(number, session)| {
            session.entries.iter().map(move |entry| {
                let text = |parts: &Vec<Part>| parts.iter().map(|part| part.text.as_str()).collect::<String>();
                let details: Vec<_> = entry.details.iter().map(text).collect();
                let path = self.evidence_path(number, entry).unwrap_or_else(|| self.session_path(number));
                let lane = heading(&entry.lane.name).replace("Npc", "NPC");
                [format!("{} · {lane}", session.id), entry.title(), details.join(" "), path]
            })
        });
        let records: Vec<_> = subjects.chain(records).collect();
        let transcripts = chronicle.sessions.par_iter().enumerate().map(|(at, session)| {
            let lines = session.lines.iter().map(|line| (line.id, line.speaker.unwrap_or_default(), line.text));
            let transcript = (&session.id, self.transcript_path(at), lines.collect::<Vec<_>>());
            (self.data_path(at), script("transcripts", &transcript))
        });
        transcripts.chain([("search/records.js".to_owned(), script("records", &records))])
    }

    fn data_path(&self, session: usize) -> String {
        format!("search/transcripts/{}.js", self.sessions[session])
    }
}

fn script(list: &str, data: &impl Serialize) -> String {
    let json = serde_json::to_string(data).expect("these are strings and numbers");
    format!("searchData.{list}.push({});\n", json.replace('<', "\\u003c"))
}
