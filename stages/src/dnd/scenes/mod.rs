//! The scene lane: what each scene is and what happens in it.

mod builtin;

use super::{
    lane::{
        Claim, Fault, Known, Lane, LineRange, NormalizeSettings, Record, Reported, kinds, known_kind, required,
        tidy_text,
    },
    reference::Briefing,
};
use crate::{chunk::Chunk, evidence::Positions};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Scenes;

/// A scene, or one part of a long one. Its one reference is the scene itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    /// What the table is mostly doing.
    pub kind: SceneKind,
    /// A few words that name it.
    pub title: String,
    /// What happens.
    pub summary: String,
}

kinds! {
    /// What the table is doing in a scene.
    SceneKind {
        /// A fight, in turns.
        Combat = "combat",
        /// Any other play.
        Narrative = "narrative",
        /// A retelling of earlier sessions.
        Recap = "recap",
        /// Talk outside the game.
        Meta = "meta",
    }
}

impl Lane for Scenes {
    type Fields = Scene;

    fn name(&self) -> &str {
        "scenes"
    }

    /// The response is one scene, under no key.
    fn response_key(&self) -> &str {
        ""
    }

    fn builtin(&self, briefing: &Briefing) -> Option<String> {
        serde_json::to_string(&builtin::describe(briefing)).ok()
    }

    fn claims(&self, response: &str, chunk: &Chunk) -> serde_json::Result<Vec<Claim<Scene>>> {
        let lines = chunk.core_lines();
        let whole = LineRange { start_unit_id: lines.start, end_unit_id: lines.end - 1 };
        Ok(vec![Claim { fields: serde_json::from_str(response)?, source_refs: vec![whole] }])
    }

    fn tidy(&self, scene: &mut Scene) {
        tidy_text(&mut scene.title);
        tidy_text(&mut scene.summary);
    }

    fn check_shape(&self, scene: &Scene, _: &Known) -> Result<(), Fault> {
        known_kind("kind", scene.kind.as_str(), SceneKind::WORDS)?;
        required("title", &scene.title)?;
        required("summary", &scene.summary)
    }

    fn identity(&self, _: &Scene) -> Vec<String> {
        Vec::new()
    }

    /// Scenes never overlap, and neighbours are not one scene, however close.
    fn merge(
        &self,
        reports: Vec<Reported<Scene>>,
        _: &Positions,
        _: &NormalizeSettings,
        _: &Known,
    ) -> Vec<Record<Scene>> {
        reports.into_iter().map(|report| report.record).collect()
    }
}
