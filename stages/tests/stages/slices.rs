//! A prompt gets only the part of a reference that its chunk needs.

use crate::session::{Session, citing, document, listed, names, with};
use crate::typed::{Items, Npcs, TypedLane};
use notarius_stages::{
    chunk::{Chunk, Excerpt, Span},
    dnd::{
        reference::Catalog,
        reference::{Registry, glossary},
    },
    evidence::Positions,
};
use serde_json::json;
use std::ops::Range;

fn excerpt(speech: &str) -> Excerpt {
    Chunk::whole(document(speech.lines().map(|line| format!("Wren: {line}")))).excerpt()
}

fn slice(session: &Session, registry: &Registry, shown: Range<usize>) -> String {
    let chunk = Chunk::new(session.document.clone(), Span { core: shown.clone(), shown: shown.clone() });
    let positions = Positions::of_units("s1", &session.document.units);
    listed(registry.slices(&positions, [(&chunk.excerpt(), shown)].into_iter())[0].entries())
}

#[test]
fn a_glossary_slice_has_the_entries_that_are_mentioned_or_misheard() {
    let all = names("Hesper Quill = the Heron; Isembard; Mara; Su; C. Ember; Wren");
    let cases = [
        ("It surely rains on Mira.", ""),
        ("mara's boat", "Mara"),
        ("Heron, wait!", "Hesper Quill = the Heron"),
        ("Ask Hesper.", "Hesper Quill = the Heron"),
        ("ask isambard", "Isembard"),
        ("ask izem bard about su", "Isembard; Su"),
        ("Signed, C. Ember.", "C. Ember"),
    ];
    for (speech, wanted) in cases {
        assert_eq!(listed(glossary::mentioned(&all, &excerpt(speech)).entries()), wanted, "{speech}");
    }
}

#[test]
fn an_entry_given_twice_keeps_all_its_aliases() {
    let twice = names("Hesper = Hes, the Heron; Hesper = the Heron, Quill");
    assert_eq!(listed(twice.exact("heron")), "Hesper = Hes, Quill, the Heron");
}

#[test]
fn a_registry_slice_has_the_sorted_names_mentioned_or_yielded_with_the_spellings_met() {
    let npc = |name: &str, aliases: &[&str], line| {
        let npc = json!({"name": name, "aliases": aliases, "description": "Tall.", "relationships": []});
        with(&npc, &citing(&[(line, line)]))
    };
    let session = Session::default();
    let found = session.run(&Npcs, &[vec![npc("Hesper Quill", &["the Heron", "Hes"], 1), npc("Aldous", &[], 10)]]);
    let registry = Npcs.registry(&found.records);
    for (shown, wanted) in [(0..3, "Hesper Quill"), (3..8, ""), (8..10, "Aldous; Hesper Quill = the Heron")] {
        assert_eq!(slice(&session, &registry, shown), wanted);
    }
}

#[test]
fn the_five_coins_are_in_every_item_slice_once() {
    let session = Session::default();
    let found = session.run(&Items, &[vec![with(&json!({"name": "gold", "aliases": []}), &citing(&[(7, 7)]))]]);
    for (records, shown) in [(&[][..], 0..1), (&found.records, 0..10)] {
        let coins = "Copper Piece; Electrum Piece; Gold Piece; Platinum Piece; Silver Piece";
        assert_eq!(slice(&session, &Items.registry(records), shown), coins);
    }
}

#[test]
fn a_catalog_slice_has_the_spells_that_are_named_with_the_variants_met() {
    let catalog = Catalog::with_homebrew(names("Tidecall"));
    let cases = [
        ("I am afraid of lighthouses.", ""),
        ("Firebolt, then tide call!", "Fire Bolt; Tidecall"),
        ("hideous laughter", "Tasha's Hideous Laughter = Hideous Laughter"),
        ("I tend the fire.\nBolt the door.", ""),
    ];
    for (speech, wanted) in cases {
        assert_eq!(listed(catalog.named_in(excerpt(speech).folded()).entries()), wanted, "{speech}");
    }
}
