//! No reply, however silly, breaks the normalizer's promises or loses a record without a reason.

use super::*;
use crate::session::{Session, names};
use crate::typed::{CombatTurns, ItemOccurrences, Items, NpcInteractions, Npcs, Scenes, Spells, TypedLane};
use notarius_stages::{
    chunk::{Chunk, Sizes},
    dnd::{lane::Record, scene_chunker},
};
use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed, TestRunner},
};
use std::collections::HashSet;

/// Few and entangled, so that they often meet.
const NAMES: &str = "Hesper Quill|Hesper|the hesper|Quill|Joss Quill|the Heron|Catrin|Katrin|Katryn|The Catrin|captain|\
    Oda|Ilse|Teo|Bramelow|Sparks|party|gp|Gold Piece|crowns|Potion of Healing|potions|the|s|'s|☃|!!|II|İß|e\u{301}|| \n";

fn one_of(words: &str) -> BoxedStrategy<Value> {
    select(words.split('|').map(Value::from).collect::<Vec<_>>()).boxed()
}

fn number() -> BoxedStrategy<Value> {
    let silly = json!([0, -1, 11, 2.0, 1e30, -1e30, i64::MIN, i64::MAX, u64::MAX]).as_array().unwrap().clone();
    prop_oneof![30 => (1..6).prop_map(Value::from), 1 => select(silly)].boxed()
}

fn list(item: BoxedStrategy<Value>, most: usize) -> BoxedStrategy<Value> {
    vec(item, 0..=most).prop_map(Value::from).boxed()
}

fn nullable(value: BoxedStrategy<Value>) -> BoxedStrategy<Value> {
    prop_oneof![Just(Value::Null), value].boxed()
}

fn object(fields: Vec<(&'static str, BoxedStrategy<Value>)>) -> BoxedStrategy<Value> {
    let (keys, values): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
    values.prop_map(move |values| keys.iter().copied().zip(values).collect()).boxed()
}

fn runner() -> TestRunner {
    TestRunner::new(Config { cases: 150, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })
}

fn holds(lane: &impl TypedLane, mut fields: Vec<(&'static str, BoxedStrategy<Value>)>) {
    let line = number().prop_map(|line| json!({"start_unit_id": line, "end_unit_id": line}));
    let range = prop_oneof![3 => line, 1 => object(vec![("start_unit_id", number()), ("end_unit_id", number())])];
    fields.push(("source_refs", list(range.boxed(), 3)));
    let session = std::cell::RefCell::new(Session {
        glossary: names("Catrin = Hesper; Katrin; Oda Fenwright = Sparks; Gold Piece = crowns; Joss Quill = Quill"),
        registry: names("Hesper Quill = the Heron, Quill; Catrin; Katrin; Potion of Healing"),
        ..Session::default()
    });
    let cases = (vec(vec(object(fields), 0..10), 1..4), select(vec![0, 0, 1, usize::MAX]), any::<bool>());
    let outcome = runner().run(&cases, |(replies, merge_within, near_misses)| {
        let mut session = session.borrow_mut();
        (session.normalize.merge_within, session.normalize.near_misses) = (merge_within, near_misses);
        // This panics on a broken invariant.
        let found = session.run(lane, &replies);
        let all = || found.records.iter().chain(found.rejected.iter().map(|rejected| &rejected.record));
        prop_assert_eq!(all().map(|record| &record.id).collect::<HashSet<_>>().len(), all().count());

        // A record that passes alone passes in company, with all of its evidence.
        let kept: HashSet<_> = found.records.iter().flat_map(|record| &record.source_refs).collect();
        for record in replies.concat() {
            let alone = session.run(lane, &[vec![record]]);
            prop_assert_eq!(alone.records.len() + alone.rejected.len(), 1);
            let cited = |record: &Record<_>| record.source_refs.iter().all(|reference| kept.contains(reference));
            prop_assert!(alone.records.iter().all(cited));
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn any_npcs_normalize() {
    let tie = object(vec![("target", one_of(NAMES)), ("relationship", one_of("aunt|Aunt"))]);
    let names = [("name", one_of(NAMES)), ("aliases", list(one_of(NAMES), 3))];
    holds(&Npcs, [names, [("description", one_of("Tall.|Very tall.")), ("relationships", list(tie, 1))]].concat());
}

#[test]
fn any_items_normalize() {
    holds(&Items, vec![("name", one_of(NAMES)), ("aliases", list(one_of(NAMES), 3))]);
}

#[test]
fn any_casts_normalize() {
    holds(&Spells, vec![("caster", one_of("Oda|Ilse|the|☃|")), ("spell", one_of("Fire Bolt|firebolt|Sleep|"))]);
}

#[test]
fn any_turns_normalize() {
    let who = [("actor", one_of("Teo|Bramelow|the Heron|Quill")), ("targets", list(one_of(NAMES), 2))];
    let what = [("kind", one_of("turn|Turn|other|?")), ("round", nullable(number()))];
    let words = [("declaration", one_of("Hits.|Swings a hammer.")), ("resolution", nullable(one_of("|Misses.")))];
    holds(&CombatTurns, [who, what, words].concat());
}

#[test]
fn any_interactions_normalize() {
    holds(&NpcInteractions, vec![("name", one_of(NAMES)), ("kind", one_of("present|Present|dialogue|"))]);
}

#[test]
fn any_occurrences_normalize() {
    let holder = || nullable(one_of("Oda|Ilse|Sparks|Teo|Bramelow|party|Quill|"));
    let what = [("name", one_of("gp|crowns|potion|☃")), ("kind", one_of("discovered|acquired|lost|transferred"))];
    holds(
        &ItemOccurrences,
        [&what[..], &[("quantity", nullable(number())), ("from", holder()), ("to", holder())]].concat(),
    );
}

#[test]
fn any_declared_records_normalize() {
    let identity = [("title", one_of("Quill|Joss Quill|null|")), ("state", one_of("open|Open|done|?"))];
    holds(&quests(), [identity, [("reward", nullable(number())), ("givers", list(one_of(NAMES), 2))]].concat());
}

#[test]
fn any_scene_starts_give_scenes_with_no_gap_or_overlap() {
    let session = Session::default();
    let whole = Chunk::whole(session.document.clone());
    let cases = (vec(list(number(), 5), 0..3), 0..3usize, 0..400usize, one_of("combat|Meta|?"));
    let outcome = runner().run(&cases, |(replies, merge_within, max_bytes, kind)| {
        let map = |lines| scene_chunker::map(&json!({"scene_starts": lines}).to_string(), &whole).unwrap();
        let starts: Vec<_> = replies.iter().map(map).collect();
        let cuts =
            scene_chunker::cut(&session.document, &starts, merge_within, &Sizes { max_bytes, ..Sizes::default() });
        prop_assert!(cuts.spans.iter().flat_map(|span| span.core.clone()).eq(0..session.document.units.len()));
        let chunks = cuts.spans.iter().map(|span| Chunk::new(session.document.clone(), span.clone()));
        let found =
            session.respond(&Scenes, chunks.map(|chunk| (chunk, json!({"kind": kind, "title": "A", "summary": "B"}))));
        prop_assert_eq!(found.records.len() + found.rejected.len(), cuts.spans.len());
        Ok(())
    });
    outcome.unwrap();
}
