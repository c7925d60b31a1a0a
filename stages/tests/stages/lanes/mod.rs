//! The lanes: a response goes in, and records, rejections and warnings come out.

mod entities;
mod events;
mod properties;
mod scenes;
mod validators;

use crate::session::{citing, with};
use crate::typed::Declared;
use serde_json::{Value, json};

// A sound record of each lane, for the default session.

fn cast() -> Value {
    with(&json!({"caster": "Oda Fenwright", "spell": "Fire Bolt"}), &citing(&[(2, 3)]))
}

fn turn() -> Value {
    let turn = json!({"actor": "Brammelow", "kind": "turn", "round": null, "declaration": "Swings a hammer.",
        "targets": ["bandit"], "resolution": null});
    with(&turn, &citing(&[(4, 5)]))
}

fn npc() -> Value {
    let npc = json!({"name": "Hesper Quill", "aliases": [], "description": "Waves.", "relationships": []});
    with(&npc, &citing(&[(1, 1)]))
}

fn interaction() -> Value {
    with(&json!({"name": "Hesper Quill", "kind": "present"}), &citing(&[(1, 1)]))
}

fn item() -> Value {
    with(&json!({"name": "Potion of Healing", "aliases": []}), &citing(&[(7, 7)]))
}

fn occurrence() -> Value {
    let found = json!({"name": "Potion of Healing", "kind": "acquired", "quantity": 1, "from": null, "to": "party"});
    with(&found, &citing(&[(7, 7)]))
}

fn quest() -> Value {
    with(&json!({"title": "The jetty", "state": "open", "reward": null, "givers": []}), &citing(&[(1, 1)]))
}

fn quests() -> Declared {
    let fields =
        json!([["title", "string"], ["state", ["open", "done"]], ["reward", "integer?"], ["givers", "string[]"]]);
    Declared::new("quests", fields, None)
}
