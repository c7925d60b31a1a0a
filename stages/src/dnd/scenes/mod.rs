//! The scene lane: what each scene is and what happens in it.

mod builtin;
mod stretches;

use super::lane::{
    Lane, Record, RecordRules, Records, Role, Wording, Words, fields, kinds,
    schema::{self, Citing},
};
use crate::chunk::Chunk;

pub fn lane() -> Lane {
    Lane {
        role: Role::Scenes,
        builtin: Some(Box::new(|briefing| serde_json::json!(builtin::describe(briefing)).to_string())),
        response_schema: |lane, citing| match citing {
            Citing::Ranges => schema::object(schema::properties(&lane.fields)),
            Citing::Quotation => stretches::response_schema(lane),
        },
        map,
        merge: stretches::join,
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

/// The response lists the chunk's stretches, or else the chunk is a scene and the response describes it.
fn map(lane: &Lane, response: &str, chunk: &Chunk) -> serde_json::Result<Records> {
    if let stretches::Response { scenes: Some(listed) } = serde_json::from_str(response)? {
        return stretches::map(lane, listed, chunk);
    }
    let lines = chunk.core_lines();
    let scene = Record::new(lane.read_fields(response)?, vec![chunk.reference(lines.start, lines.end - 1)]);
    Ok(Records::from_iter([scene]))
}
