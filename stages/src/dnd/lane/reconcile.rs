//! Asking a model which of a session's names are one. It sees names, aliases and a line about each, and can add no name.

use super::{Holds, Lane, Records, respond, schema};
use crate::{
    names::{Entry, bare_key},
    prompt::Schema,
};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap};

/// Names that a model takes for one subject.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SameNames {
    pub names: Vec<String>,
    /// It counts only if it is one of the subject's reported names or aliases.
    pub best: String,
}

#[derive(Default)]
struct Listed<'a> {
    name: &'a str,
    aliases: BTreeSet<&'a str>,
    lines: Vec<&'a str>,
}

/// Lines about one name from different chunks, which may show that it is two things or the same as another.
const MOST_LINES: usize = 2;

pub fn response_schema(lane: &Lane) -> Schema {
    let text = || schema::of_type("string");
    let same = schema::object([("names", schema::list(text())), ("best", text())]);
    Schema::new(&key(lane), schema::object([(key(lane).as_str(), schema::list(same))]))
}

/// The response that joins nothing.
pub fn empty_response(lane: &Lane) -> String {
    respond::<()>(&key(lane), &[])
}

/// The list that a model is asked about, or `None` if there is nothing to decide. It takes in the rejected reports
/// too, in an order of their own, so that a change to the lane's validators asks nothing.
pub fn notes<'a>(lane: &Lane, chunks: impl IntoIterator<Item = &'a Records>) -> Option<String> {
    let (mut all, mut places) = (Vec::<Listed>::new(), HashMap::new());
    for chunk in chunks {
        let mut reports: Vec<_> = chunk.all().map(|report| report.fields.texts()).collect();
        reports.sort_by(|a, b| a.iter().map(|(_, text)| text).cmp(b.iter().map(|(_, text)| text)));
        for texts in reports {
            let of =
                |wanted| texts.iter().filter(move |(holds, text)| *holds == wanted && !text.is_empty()).map(|it| it.1);
            let Some(name) = of(Holds::OwnName).next() else { continue };
            let at = *places.entry(bare_key(name)).or_insert(all.len());
            all.extend((at == all.len()).then(|| Listed { name, ..Listed::default() }));
            let listed = &mut all[at];
            listed.aliases.extend(of(Holds::Aliases).filter(|alias| bare_key(alias) != bare_key(name)));
            let line =
                of(Holds::Text).next().filter(|line| listed.lines.len() < MOST_LINES && !listed.lines.contains(line));
            listed.lines.extend(line);
        }
    }
    let lines = all.iter().map(|Listed { name, aliases, lines }| {
        let note = Some(lines.join(" ")).filter(|note| !note.is_empty());
        format!("\n- {}", Entry { note, ..Entry::new(*name, aliases.iter().copied()) }.described())
    });
    let spellings: usize = all.iter().map(|listed| 1 + listed.aliases.len()).sum();
    let kind = lane.subjects()?.singular;
    (spellings > 1).then(|| format!("{kind}s:{}", lines.collect::<String>()))
}

pub fn read(response: &str) -> serde_json::Result<Vec<SameNames>> {
    Ok(serde_json::from_str::<HashMap<String, Vec<SameNames>>>(response)?.into_values().flatten().collect())
}

fn key(lane: &Lane) -> String {
    format!("same_{}", lane.name)
}
