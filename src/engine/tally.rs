//! What a walk did: counts, causes and failures.

use super::{Cause, Step};
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, BTreeSet},
    ops::AddAssign,
    sync::Arc,
};
use store::Usage;

/// Counts by the outermost group that they fall in (`None` outside any) and by step.
pub type Cells = BTreeMap<(Option<Arc<str>>, Step), Counts>;

/// What a walk did.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// All nodes, those of unchanged groups included.
    pub counts: Cells,
    /// The nodes that ran, by their root causes.
    pub reruns: BTreeMap<Arc<[Cause]>, Cells>,
    /// The causes of work that the store turned out to have, as when a change is undone.
    pub recalled: BTreeSet<Cause>,
    /// How a root changed, where the pipeline has said.
    pub details: BTreeMap<Cause, String>,
    /// The nodes that failed, but not those that they blocked.
    pub failures: Vec<Failure>,
}

/// Sums over some nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    /// The hits, the computed and the failed together.
    pub nodes: u64,
    /// Served from the store.
    pub hits: u64,
    /// Run.
    pub computed: u64,
    /// Those of the computed whose output came out as before.
    pub unchanged: u64,
    /// Run without success, or stopped.
    pub failed: u64,
    /// Time spent computing or waiting, summed over the nodes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seconds: f64,
    /// What their calls cost in this run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub spent: Bill,
    /// What the answers that were reused had cost.
    #[serde(default, skip_serializing_if = "is_default")]
    pub saved: Bill,
}

/// What some calls cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bill {
    /// Requests answered.
    pub calls: u64,
    /// Tokens billed.
    pub tokens: Usage,
    /// US dollars, for the calls whose price is known.
    pub cost: Option<f64>,
}

/// A node or group that failed.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// The names of the groups down to it.
    pub group: Vec<Arc<str>>,
    /// `None` if a group's own code failed.
    pub step: Option<Step>,
    /// What happened.
    pub message: String,
    /// What to try next.
    pub hint: Option<String>,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.nodes += other.nodes;
        self.hits += other.hits;
        self.computed += other.computed;
        self.unchanged += other.unchanged;
        self.failed += other.failed;
        self.seconds += other.seconds;
        self.spent += other.spent;
        self.saved += other.saved;
    }
}

impl AddAssign for Bill {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.tokens += other.tokens;
        self.cost = other.cost.map(|cost| cost + self.cost.unwrap_or_default()).or(self.cost);
    }
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        let mut total = Self::default();
        counts.for_each(|counts| total += counts);
        total
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
