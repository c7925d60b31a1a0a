//! Joins the sessions' steps into the campaign's threads. A model says which are one, from the records as they were
//! extracted; the threads are then made from the corrected records, so that a correction asks nothing.

use super::{ThreadChange, ThreadKind, ThreadStep};
use crate::{
    dnd::{
        lane::{Records, schema, short_id},
        vocabulary::is_grammar,
    },
    names::{Folded, key},
    prompt::Schema,
};
use petgraph::unionfind::UnionFind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
};

const RESPONSE_KEY: &str = "same_threads";

/// One thread of the campaign.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Thread {
    /// Comes from its first step.
    pub id: String,
    /// That of the step whose title has most in common with the others.
    pub title: String,
    /// That of the same step.
    #[schemars(with = "String")]
    pub kind: ThreadKind,
    /// `closed` if its last step closes it, or the recap of that step's session does.
    pub state: ThreadState,
    /// The id of the recap's sentence that closes it, where no step does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub closed_by: Option<String>,
    /// Its steps, in order.
    pub history: Vec<Step>,
}

/// Whether a thread is unfinished.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ThreadState {
    /// It is.
    Open,
    /// It is done, paid, answered or given up.
    Closed,
}

/// A record of a session's `threads`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    /// The session's id.
    pub session: String,
    /// The record's id.
    pub id: String,
    /// What it does to the thread.
    #[schemars(with = "String")]
    pub change: ThreadChange,
}

/// What one session gives the link. It holds no evidence, so lines that shift do not change it.
#[derive(Debug, Serialize, Deserialize)]
pub struct SessionThreads {
    pub session: String,
    /// Each record's id and fields.
    extracted: Vec<(String, ThreadStep)>,
    corrected: Vec<(String, ThreadStep)>,
    /// From a step's id to that of the recap's sentence which ends its matter. A chunk that holds the end of a matter
    /// often does not show that it was a thread.
    endings: BTreeMap<String, String>,
}

/// Steps that are known to be one thread, as a line of a request.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    ids: Vec<String>,
    first: ThreadStep,
    last: ThreadStep,
}

impl SessionThreads {
    pub fn new(session: &str, extracted: &Records, corrected: &Records, endings: BTreeMap<String, String>) -> Self {
        let steps = |all: &Records| {
            all.records.iter().filter_map(|record| Some((record.id.clone(), record.fields.get().cloned()?))).collect()
        };
        Self { session: session.to_owned(), extracted: steps(extracted), corrected: steps(corrected), endings }
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        let entry = |(id, step): &(String, ThreadStep)| Entry {
            ids: vec![id.clone()],
            first: step.clone(),
            last: step.clone(),
        };
        self.extracted.iter().map(entry)
    }
}

pub fn response_schema() -> Schema {
    let thread = schema::object([("entries", schema::list(schema::of_type("integer")))]);
    Schema::new(RESPONSE_KEY, schema::object([(RESPONSE_KEY, schema::list(thread))]))
}

/// The response that joins nothing.
pub fn empty_response() -> String {
    crate::dnd::lane::respond::<()>(RESPONSE_KEY, &[])
}

/// The list that a model is asked about.
pub fn notes(entries: &[Entry]) -> String {
    let lines = entries.iter().zip(1..).map(|(Entry { ids, first, last }, number)| {
        let later =
            if ids.len() > 1 { format!(" Later {}: {}", last.change.as_str(), last.summary) } else { "".into() };
        format!(
            "{number}. {} ({}, {}): {}{later}",
            first.title,
            first.kind.as_str(),
            first.change.as_str(),
            first.summary
        )
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// Makes one entry of those that the `response` to their [`notes`] joins.
pub fn join(entries: &[Entry], response: &str) -> serde_json::Result<Vec<Entry>> {
    #[derive(Deserialize)]
    struct Same {
        entries: Vec<i64>,
    }
    let mut response: HashMap<String, Vec<Same>> = serde_json::from_str(response)?;
    let (mut sets, mut taken) = (UnionFind::new(entries.len()), HashSet::new());
    for same in response.remove(RESPONSE_KEY).unwrap_or_default() {
        // A number that is given twice would tie two threads together, so its first use stands.
        let places = same.entries.iter().filter_map(|&number| usize::try_from(number).ok()?.checked_sub(1));
        let places: Vec<_> = places.filter(|&at| at < entries.len() && taken.insert(at)).collect();
        places.windows(2).for_each(|pair| _ = sets.union(pair[0], pair[1]));
    }
    let joined = in_order(&sets, entries.len()).into_iter().map(|places| Entry {
        ids: places.iter().flat_map(|&at| entries[at].ids.iter().cloned()).collect(),
        first: entries[places[0]].first.clone(),
        last: entries[places[places.len() - 1]].last.clone(),
    });
    Ok(joined.collect())
}

/// Steps are one thread if they are in one of the `entries`, or have the same title.
pub fn threads(sessions: &[&SessionThreads], entries: &[&Entry]) -> Vec<Thread> {
    let steps = sessions.iter().flat_map(|of| of.corrected.iter().map(move |(id, step)| (&of.session, id, step)));
    let steps: Vec<_> = steps.collect();
    let entry_of: HashMap<_, _> =
        entries.iter().enumerate().flat_map(|(at, entry)| entry.ids.iter().map(move |id| (id, at))).collect();
    let (mut sets, mut by_entry, mut by_title) = (UnionFind::new(steps.len()), HashMap::new(), HashMap::new());
    for (at, (_, id, step)) in steps.iter().enumerate() {
        sets.union(*by_title.entry(key(&step.title)).or_insert(at), at);
        entry_of.get(id).inspect(|entry| _ = sets.union(*by_entry.entry(**entry).or_insert(at), at));
    }
    let threads = in_order(&sets, steps.len()).into_iter().map(|places| {
        let ((_, id, _), (last_session, _, last)) = (steps[places[0]], steps[places[places.len() - 1]]);
        let (history, is_closed) = (places.iter().map(|&at| steps[at]), last.change == ThreadChange::Closed);
        let heading = heading_step(&Vec::from_iter(history.clone().map(|(.., step)| step)));
        let recap = sessions.iter().find(|of| of.session == *last_session).filter(|_| !is_closed);
        let closed_by = recap.and_then(|of| history.clone().find_map(|(_, id, _)| of.endings.get(id))).cloned();
        let history = history.map(|(session, id, step)| Step {
            session: session.clone(),
            id: id.clone(),
            change: step.change.clone(),
        });
        Thread {
            id: short_id(&format!("threads\n{id}")),
            title: heading.title.clone(),
            kind: heading.kind.clone(),
            state: if is_closed || closed_by.is_some() { ThreadState::Closed } else { ThreadState::Open },
            closed_by,
            history: history.collect(),
        }
    });
    threads.collect()
}

/// The step that gives a thread its title and kind. The first often tells only of a beginning, such as a journey.
pub fn heading_step<'a>(steps: &[&'a ThreadStep]) -> &'a ThreadStep {
    let words = |step: &&ThreadStep| {
        HashSet::<_>::from_iter(Folded::new(&step.title).tokens().filter(|word| !is_grammar(word)).map(str::to_owned))
    };
    let titles: Vec<_> = steps.iter().map(words).collect();
    let percent_shared = |a: &HashSet<_>, b| 100 * a.intersection(b).count() / a.union(b).count().max(1);
    let shared = |&at: &usize| Reverse(titles.iter().map(|other| percent_shared(&titles[at], other)).sum::<usize>());
    steps[(0..steps.len()).min_by_key(shared).unwrap_or_default()]
}

/// Each set's members in rising order, and the sets by their first members.
fn in_order(sets: &UnionFind<usize>, count: usize) -> Vec<Vec<usize>> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    (0..count).for_each(|at| members.entry(sets.find(at)).or_default().push(at));
    let mut members: Vec<_> = members.into_values().collect();
    members.sort_unstable();
    members
}
