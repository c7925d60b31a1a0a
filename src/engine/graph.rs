//! The DAG of a pipeline's steps. A step stands for all its nodes, whose number depends on the data.

use foldhash::HashMap;
use petgraph::{
    Direction::Incoming,
    graph::{DiGraph, NodeIndex},
};
use std::sync::Arc;
use store::Digest;

/// Steps, and which feed which. A step can only follow earlier ones, so there is never a cycle.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    dag: DiGraph<Vertex, ()>,
    by_name_hash: HashMap<u64, Step>,
}

#[derive(Clone, Debug)]
struct Vertex {
    step: Step,
    info: StepInfo,
    /// For each earlier step and then itself, whether it cannot run without that.
    needs: Vec<bool>,
}

/// A step of one [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Step {
    index: NodeIndex,
    /// Stands for the step in keys, since its index changes when other steps come or go.
    pub(super) name_hash: u64,
}

/// What a step is called.
#[derive(Clone, Debug, PartialEq)]
pub struct StepInfo {
    /// Unique in its graph, and part of its nodes' keys.
    pub name: Arc<str>,
    /// The kind of work, by which counts are summed.
    pub stage: String,
    /// The strand of the pipeline that it belongs to, if it is not shared.
    pub lane: Option<String>,
}

impl Graph {
    /// Adds the step `LANE.STAGE`, fed by the steps `after`. A `/` in `stage` tells apart two steps
    /// of one stage, as in `validate/merged`.
    ///
    /// # Panics
    /// If the graph has that step already, since two functions would then share their results.
    pub fn add(&mut self, lane: Option<&str>, stage: &str, after: &[Step]) -> Step {
        let name: Arc<str> = lane.map_or_else(|| stage.into(), |lane| format!("{lane}.{stage}").into());
        let stage = stage.split('/').next().unwrap_or(stage).to_owned();
        let name_hash = u64::from_le_bytes(*Digest::of(name.as_bytes()).0.first_chunk().expect("it has 32 bytes"));
        let step = Step { index: NodeIndex::new(self.dag.node_count()), name_hash };
        assert!(self.by_name_hash.insert(name_hash, step).is_none(), "the step `{name}` is declared twice");
        let is_needed = |at| after.iter().any(|source| self.dag[source.index].needs.get(at) == Some(&true));
        let needs = (0..step.index.index()).map(is_needed).chain([true]).collect();
        self.dag.add_node(Vertex { step, info: StepInfo { name, stage, lane: lane.map(str::to_owned) }, needs });
        for source in after {
            self.dag.update_edge(source.index, step.index, ());
        }
        step
    }

    /// What `step` is called.
    pub fn info(&self, step: Step) -> &StepInfo {
        &self.dag[step.index].info
    }

    pub(super) fn find(&self, name_hash: u64) -> Option<Step> {
        self.by_name_hash.get(&name_hash).copied()
    }

    /// Every step, each after those that feed it.
    pub(crate) fn steps(&self) -> impl Iterator<Item = Step> {
        self.dag.node_weights().map(|vertex| vertex.step)
    }

    /// The steps that feed `step` directly.
    pub(crate) fn sources(&self, step: Step) -> impl Iterator<Item = Step> {
        self.dag.neighbors_directed(step.index, Incoming).map(|index| self.dag[index].step)
    }

    /// Whether a node of `step` may read what `origin` made.
    pub(super) fn feeds(&self, origin: Step, step: Step) -> bool {
        self.dag[step.index].needs.get(origin.index.index()) == Some(&true)
    }

    /// `step`, and all that it cannot run without.
    pub(crate) fn upstream(&self, step: Step) -> impl Iterator<Item = Step> {
        self.steps().filter(move |&origin| self.feeds(origin, step))
    }
}
