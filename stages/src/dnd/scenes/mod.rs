//! The scene lane: what each scene is and what happens in it.

mod builtin;

use super::lane::{Lane, Record, RecordRules, Records, Role, Wording, Words, fields, kinds, schema};
use crate::chunk::Chunk;

pub fn lane() -> Lane {
    Lane {
        role: Role::Scenes,
        builtin: Some(Box::new(|briefing| serde_json::json!(builtin::describe(briefing)).to_string())),
        response_schema: |lane, _| schema::object(schema::properties(&lane.fields)),
        map: whole_chunk,
        // Scenes never overlap, and neighbours are not one scene, however close.
        merge: |_, reports| reports.into_iter().map(|report| report.record).collect(),
        ..Lane::of_events::<Scene>(&[])
    }
}

fields! {
    /// A scene, or one part of a long one. Its one reference is the scene itself.
    Scene {
        /// What the table is mostly doing.
        kind: SceneKind => Value,
        /// A few words that name it.
        title: String => Text,
        /// What happens.
        summary: String => Text,
    }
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

impl RecordRules for Scene {
    fn wording(&self) -> Wording {
        Wording::new([Words::plain(&self.title)]).with_text(&self.summary)
    }
}

/// The chunk is a scene, and the response describes it.
fn whole_chunk(lane: &Lane, response: &str, chunk: &Chunk) -> serde_json::Result<Records> {
    let lines = chunk.core_lines();
    let scene = Record::new(lane.read_fields(response)?, vec![chunk.reference(lines.start, lines.end - 1)]);
    Ok(Records::from_iter([scene]))
}
