//! The DAG of a pipeline's steps. A step stands for all its nodes, whose number depends on the data.

use petgraph::{
    Direction::Incoming,
    graph::{DiGraph, NodeIndex},
    visit::{Dfs, Reversed, Walker},
};
use std::sync::Arc;

/// Steps, and which feed which. A step can only follow earlier ones, so there is never a cycle.
#[derive(Clone, Debug, Default)]
pub struct Graph(DiGraph<StepInfo, ()>);

/// A step of one [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Step(NodeIndex);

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
        assert!(self.find(&name).is_none(), "the step `{name}` is declared twice");
        let stage = stage.split('/').next().unwrap_or(stage).to_owned();
        let step = self.0.add_node(StepInfo { name, stage, lane: lane.map(str::to_owned) });
        for source in after {
            self.0.update_edge(source.0, step, ());
        }
        Step(step)
    }

    /// What `step` is called.
    pub fn info(&self, step: Step) -> &StepInfo {
        &self.0[step.0]
    }

    /// The step with this [`StepInfo::name`].
    pub(crate) fn find(&self, name: &str) -> Option<Step> {
        self.steps().find(|&step| *self.info(step).name == *name)
    }

    /// Every step, each after those that feed it.
    pub(crate) fn steps(&self) -> impl Iterator<Item = Step> + use<> {
        self.0.node_indices().map(Step)
    }

    /// The steps that feed `step` directly.
    pub(crate) fn sources(&self, step: Step) -> impl Iterator<Item = Step> {
        self.0.neighbors_directed(step.0, Incoming).map(Step)
    }

    /// `step`, and all that it cannot run without.
    pub(crate) fn upstream(&self, step: Step) -> impl Iterator<Item = Step> {
        Dfs::new(Reversed(&self.0), step.0).iter(Reversed(&self.0)).map(Step)
    }
}
