//! The DAG: which steps there are, and which feed which.

use super::link::LINKS;
use crate::{
    campaign::Chunker,
    engine::{Graph, Step},
};
use stages::dnd::scene_chunker;
use std::collections::HashMap;

/// The steps that no lane owns.
#[derive(Clone, Copy, Debug)]
pub struct Steps {
    pub read: Step,
    pub chunk: Step,
    pub glossary: Step,
    pub scene_extract: Step,
    pub scene_map: Step,
    pub scene_cut: Step,
    pub publish: Step,
    pub correct: Step,
    pub publish_corrected: Step,
    /// One for each of [`LINKS`].
    pub link: [Step; 3],
}

#[derive(Clone, Copy, Debug)]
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

/// Where a lane stands in the DAG.
#[derive(Clone, Debug)]
pub struct Wiring {
    pub lane: String,
    pub chunker: Chunker,
    /// The lane whose registry it needs, which is wired earlier.
    pub grounded_by: Option<&'static str>,
    pub has_registry: bool,
    pub uses_catalog: bool,
}

pub fn graph<'a>(lanes: impl Iterator<Item = &'a Wiring>) -> (Graph, Steps, HashMap<String, LaneSteps>) {
    let mut graph = Graph::default();
    let read = graph.add(None, "read", &[]);
    let chunk = graph.add(None, "chunk", &[read]);
    let glossary = graph.add(None, "slice", &[chunk]);
    let scene_extract = graph.add(Some(scene_chunker::NAME), "extract", &[chunk, glossary]);
    let scene_map = graph.add(Some(scene_chunker::NAME), "map", &[scene_extract]);
    let scene_cut = graph.add(Some(scene_chunker::NAME), "chunk", &[scene_map]);

    let (mut by_lane, mut ends) = (HashMap::<_, LaneSteps>::new(), Vec::new());
    for wiring in lanes {
        let mut add = |stage, after: &[Step]| graph.add(Some(&wiring.lane), stage, after);
        let chunks = if wiring.chunker == Chunker::Scenes { scene_cut } else { chunk };
        let catalog = wiring.uses_catalog.then(|| add("slice/catalog", &[chunks]));
        let grounding = wiring.grounded_by.and_then(|lane| by_lane[lane].registry).map(|(_, slice)| slice);
        let extract = add(
            "extract",
            &[Some(chunks), Some(glossary), grounding, catalog].into_iter().flatten().collect::<Vec<_>>(),
        );
        let map = add("map", &[extract]);
        let validate = add("validate", &[map]);
        let normalize = add("normalize", &[validate]);
        let validate_merged = add("validate/merged", &[normalize]);
        let registry =
            wiring.has_registry.then(|| add("registry", &[validate_merged])).map(|step| (step, add("slice", &[step])));
        ends.push(validate_merged);
        by_lane.insert(
            wiring.lane.clone(),
            LaneSteps { catalog, extract, map, validate, normalize, validate_merged, registry },
        );
    }
    let correct = graph.add(None, "correct", &ends);
    let publish = graph.add(None, "publish", &ends);
    let publish_corrected = graph.add(None, "publish/corrected", &[correct]);
    let link = LINKS.map(|link| graph.add(None, &format!("link/{}", link.name), &[publish, publish_corrected]));
    (
        graph,
        Steps { read, chunk, glossary, scene_extract, scene_map, scene_cut, publish, correct, publish_corrected, link },
        by_lane,
    )
}
