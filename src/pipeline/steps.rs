//! The DAG: which steps there are, and which feed which. The engine refuses a node that reads anything else.

use crate::{
    campaign::Chunker,
    engine::{Graph, Step},
    inputs,
};
use stages::dnd::{
    lane::{Holds, Lane},
    link, scene_chunker,
};
use std::collections::HashMap;

/// The graph of one choice of lanes.
pub struct Steps {
    pub graph: Graph,
    pub session: SessionSteps,
    pub scene_chunker: SceneSteps,
    pub lanes: HashMap<String, LaneSteps>,
    /// By linked lane.
    pub links: HashMap<String, Step>,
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
        pub validate: Step,
        pub normalize: Step,
        pub validate_merged: Step,
        /// For a lane that grounds others: making its registry, and slicing that.
        pub registry: Option<(Step, Step)>,
    }
}

impl Steps {
    /// `lanes` come after those that they need, each with the chunker that it runs on.
    pub fn new(lanes: &[(&Lane, Chunker)]) -> Self {
        let mut graph = Graph::default();
        let read = graph.add(None, "read", &[]);
        let respell = graph.add(None, "respell", &[read]);
        let chunk = graph.add(None, "chunk", &[read]);
        // Only in a session that no model reads are the chunks made of the respelt lines.
        let glossary = graph.add(None, "slice", &[chunk, respell]);
        let mut add = |stage, after| graph.add(Some(scene_chunker::NAME), stage, &[after]);
        let extract = add("extract", glossary);
        let map = add("map", extract);
        let cut = add("chunk", map);
        let scene_chunker = SceneSteps { extract, map, cut, glossary: add("slice", cut) };

        let (mut by_lane, mut ends) = (HashMap::<_, LaneSteps>::new(), Vec::new());
        for (lane, chunker) in lanes {
            let mut add = |stage, after: &[Option<Step>]| {
                graph.add(Some(&lane.name), stage, &Vec::from_iter(after.iter().flatten().copied()))
            };
            let chunks = Some(if *chunker == Chunker::Scenes { scene_chunker.glossary } else { glossary });
            let grounding = lane.grounded_by().and_then(|source| by_lane[source].registry).map(|(_, slice)| slice);
            let catalog = lane.holds(Holds::Spell).then(|| add("slice/catalog", &[chunks]));
            let extract = add("extract", &[chunks, grounding, catalog]);
            let map = add("map", &[Some(extract)]);
            let validate = add("validate", &[Some(map)]);
            let normalize = add("normalize", &[Some(validate)]);
            let validate_merged = add("validate/merged", &[Some(normalize)]);
            let grounded = || lanes.iter().filter(|(other, _)| other.grounded_by() == Some(&lane.name));
            let scenes = grounded().any(|(_, chunker)| *chunker == Chunker::Scenes).then_some(cut);
            let registry = grounded().next().map(|_| add("registry", &[Some(validate_merged)]));
            let registry = registry.map(|step| (step, add("slice", &[Some(step), scenes])));
            ends.push(validate_merged);
            let steps = LaneSteps { catalog, extract, map, validate, normalize, validate_merged, registry };
            by_lane.insert(lane.name.clone(), steps);
        }
        let correct = graph.add(None, "correct", &ends);
        let publish = graph.add(None, "publish", &[correct]);
        let linked = lanes.iter().filter(|(lane, _)| link::is_linked(lane)).map(|(lane, _)| &lane.name);
        let links = linked.map(|lane| (lane.clone(), graph.add(None, &format!("link/{lane}"), &[publish]))).collect();
        let session = SessionSteps { read, respell, chunk, glossary, correct, publish };
        Self { graph, session, scene_chunker, lanes: by_lane, links }
    }
}
