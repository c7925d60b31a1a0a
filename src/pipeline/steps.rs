//! The DAG: which steps there are, and which feed which. The engine refuses a node that reads anything else.

use crate::{
    engine::{Graph, Step},
    inputs,
};
use stages::dnd::{
    lane::{Holds, Lane, LaneRecord},
    link, scene_chunker,
    threads::ThreadStep,
};
use std::collections::HashMap;

/// The graph of one choice of lanes.
pub struct Steps {
    pub graph: Graph,
    pub session: SessionSteps,
    pub scene_chunker: Option<SceneSteps>,
    pub lanes: HashMap<String, LaneSteps>,
    /// By linked lane.
    pub links: HashMap<String, Step>,
    /// Asking which threads are one, and making their file.
    pub threads: Option<(Step, Step)>,
}

/// Where a lane stands in the graph. One graph serves all sessions, so where some have a model of their own, a lane
/// may be both in one pass and staged.
#[derive(Clone, Copy, Default)]
pub struct Wiring {
    pub on_scenes: bool,
    pub one_pass: bool,
    pub staged: bool,
}

impl Wiring {
    pub fn or(self, other: Self) -> Self {
        Self {
            on_scenes: self.on_scenes || other.on_scenes,
            one_pass: self.one_pass || other.one_pass,
            staged: self.staged || other.staged,
        }
    }
}

pub fn is_threads(lane: &Lane) -> bool {
    lane.name == ThreadStep::LANE && !lane.is_declared
}

inputs! {
    /// The steps of a session that no lane owns.
    #[derive(Clone, Copy)]
    pub struct SessionSteps {
        pub read: Step,
        pub respell: Step,
        pub chunk: Step,
        pub glossary: Step,
        pub correct: Step,
        pub publish: Step,
    }
}

inputs! {
    #[derive(Clone, Copy)]
    pub struct SceneSteps {
        pub extract: Step,
        pub map: Step,
        pub cut: Step,
        /// Slices the glossary by scene.
        pub glossary: Step,
    }
}

inputs! {
    #[derive(Clone, Copy)]
    pub struct LaneSteps {
        /// Slices the spell catalog.
        pub catalog: Option<Step>,
        pub extract: Step,
        pub map: Step,
        /// A recap is validated only as a whole.
        pub validate: Option<Step>,
        pub reconcile: Option<Step>,
        pub normalize: Step,
        pub validate_merged: Step,
        /// For a lane that grounds others: making its registry, and slicing that for the staged ones.
        pub registry: Option<Step>,
        pub registry_slice: Option<Step>,
    }
}

impl Steps {
    /// `lanes` come after those that they need.
    pub fn new(lanes: &[(&Lane, Wiring)]) -> Self {
        let mut graph = Graph::default();
        let read = graph.add(None, "read", &[]);
        let respell = graph.add(None, "respell", &[read]);
        // Only in a session that no model reads are the chunks made of the respelt lines.
        let chunk = graph.add(None, "chunk", &[read, respell]);
        let glossary = graph.add(None, "slice", &[chunk]);
        let scene_chunker = lanes.iter().any(|(_, wiring)| wiring.on_scenes).then(|| {
            let mut add = |stage, after| graph.add(Some(scene_chunker::NAME), stage, &[after]);
            let extract = add("extract", glossary);
            let map = add("map", extract);
            let cut = add("chunk", map);
            SceneSteps { extract, map, cut, glossary: add("slice", cut) }
        });

        let (mut by_lane, mut ends) = (HashMap::<_, LaneSteps>::new(), Vec::new());
        for (lane, wiring) in lanes {
            let mut add = |stage, after: &[Option<Step>]| {
                graph.add(Some(&lane.name), stage, &Vec::from_iter(after.iter().flatten().copied()))
            };
            let chunks = Some(scene_chunker.filter(|_| wiring.on_scenes).map_or(glossary, |steps| steps.glossary));
            let source = lane.grounded_by().map(|source| by_lane[source]);
            let catalog = lane.holds(Holds::Spell).then(|| add("slice/catalog", &[chunks]));
            let notes = lanes.iter().filter(|(other, _)| lane.is_written_from(other));
            let notes: Vec<_> = notes.map(|(other, _)| Some(by_lane[&other.name].validate_merged)).collect();
            let slice = source.and_then(|source| source.registry_slice).filter(|_| wiring.staged);
            let read = [chunks, slice, catalog];
            let extract = add("extract", if notes.is_empty() { &read } else { &notes });
            let map = add("map", &[Some(extract)]);
            let validate = lane.written_from().is_empty().then(|| add("validate", &[Some(map)]));
            let reconcile = (wiring.one_pass && lane.subjects().is_some()).then(|| add("reconcile", &[validate]));
            let registry = source.and_then(|source| source.registry).filter(|_| wiring.one_pass);
            let normalize = add("normalize", &[reconcile.or(validate).or(Some(map)), registry]);
            let validate_merged = add("validate/merged", &[Some(normalize)]);

            let grounded = lanes.iter().filter(|(other, _)| other.grounded_by() == Some(&lane.name));
            let grounded = grounded.map(|(_, wiring)| *wiring).reduce(Wiring::or);
            let registry = grounded.map(|_| add("registry", &[Some(validate_merged)]));
            let registry_slice = grounded.filter(|grounded| grounded.staged).map(|grounded| {
                add("slice", &[registry, scene_chunker.filter(|_| grounded.on_scenes).map(|steps| steps.cut)])
            });
            ends.push(validate_merged);
            let steps = LaneSteps {
                catalog,
                extract,
                map,
                validate,
                reconcile,
                normalize,
                validate_merged,
                registry,
                registry_slice,
            };
            by_lane.insert(lane.name.clone(), steps);
        }
        let correct = graph.add(None, "correct", &ends);
        let publish = graph.add(None, "publish", &[correct]);
        let linked = lanes.iter().filter(|(lane, _)| link::is_linked(lane)).map(|(lane, _)| &lane.name);
        let links = linked.map(|lane| (lane.clone(), graph.add(None, &format!("link/{lane}"), &[publish]))).collect();
        let threads = lanes.iter().any(|(lane, _)| is_threads(lane)).then(|| {
            let ask = graph.add(None, "reconcile/threads", &[publish]);
            (ask, graph.add(None, "link/threads", &[ask]))
        });
        let session = SessionSteps { read, respell, chunk, glossary, correct, publish };
        Self { graph, session, scene_chunker, lanes: by_lane, links, threads }
    }
}
