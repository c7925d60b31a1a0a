//! Identity, merging, order and ids of events.

use super::*;
use crate::session::{SCRIPT, Session, document};
use crate::typed::{CombatTurns, ItemOccurrences, NpcInteractions, Npcs, Spells, TypedLane};
use notarius_stages::chunk::{Chunk, Span};

/// From `2-3,6-6 4-4 | 2-2`: commas part references, spaces records, and bars replies.
fn casts(replies: &str) -> Vec<Vec<Value>> {
    let range = |range: &str| range.split_once('-').map(|(a, b)| (a.parse().unwrap(), b.parse().unwrap())).unwrap();
    let record = |ranges: &str| with(&cast(), &citing(&ranges.split(',').map(range).collect::<Vec<_>>()));
    replies.split(" | ").map(|reply| reply.split(' ').map(record).collect()).collect()
}

#[test]
fn reports_of_equal_identity_merge_where_their_evidence_overlaps() {
    let cases = [
        (0, "2-3 | 2-3", "2-3"),
        (0, "2-3 | 3-4", "2-3,3-4"),
        (0, "2-3 | 4-5", "2-3 4-5"),
        (0, "2-2,6-6 | 4-4", "2-2,6-6 4-4"),
        (0, "1-3 | 3-6 | 6-9", "1-3,3-6,6-9"),
        (0, "2-3 2-3", "2-3"),
        (0, "2-3 3-4", "2-3 3-4"),
        (0, "2-3 3-4 | 1-5", "1-5,2-3 3-4"),
        (0, "3-5 | 2-3 3-5", "2-3 3-5"),
        (0, "6-6 2-2 | 4-4", "2-2 4-4 6-6"),
        (0, "2-2,3-3,4-4 2-2,3-3 | 2-2,3-3,4-4 3-3,4-4", "2-2,3-3,4-4"),
        (3, "2-3 6-6", "2-3,6-6"),
        (2, "2-3 | 6-6", "2-3 6-6"),
        (usize::MAX, "1-1 5-5 | 10-10", "1-1,5-5,10-10"),
    ];
    for (within, replies, wanted) in cases {
        let mut session = Session::default();
        session.normalize.merge_within = within;
        assert_eq!(session.lines(&session.run(&Spells, &casts(replies)).records).join(" "), wanted, "{replies}");
    }
}

#[test]
fn only_the_identity_fields_tell_events_apart() {
    fn check(lane: &impl TypedLane, base: Value, same: &[Value], different: &[Value]) {
        for (changes, wanted) in [(same, 1), (different, 2)] {
            for change in changes {
                let found = Session::default().run(lane, &[vec![base.clone()], vec![with(&base, change)]]);
                assert_eq!((found.records.len(), found.rejected.len()), (wanted, 0), "{change}");
            }
        }
    }
    let same = [json!({"caster": "Ilse"}), json!({"caster": "oda", "spell": "Firebolt"})];
    check(&Spells, cast(), &same, &[json!({"caster": "Brammelow"}), json!({"spell": "Sleep"})]);

    let bandit = with(&turn(), &json!({"actor": "bandit"}));
    let same = [json!({"actor": "The Bandit", "round": 2, "declaration": "Hits.", "targets": [], "resolution": "No."})];
    check(&CombatTurns, bandit, &same, &[json!({"actor": "second bandit"}), json!({"kind": "reaction"})]);

    let different = [json!({"kind": "dialogue"}), json!({"name": "Potion of Healing"})];
    check(&NpcInteractions, interaction(), &[json!({"name": "the Heron"})], &different);

    let lost = with(&occurrence(), &json!({"kind": "lost", "from": "Brammelow", "to": null}));
    let different =
        [json!({"name": "gp"}), json!({"kind": "consumed"}), json!({"quantity": null}), json!({"from": "Oda"})];
    check(&ItemOccurrences, lost.clone(), &[], &different);
    check(&ItemOccurrences, with(&lost, &json!({"from": "party"})), &[json!({"from": "the party"})], &[]);
    check(&ItemOccurrences, with(&occurrence(), &json!({"to": "Brammelow"})), &[], &[json!({"to": "Oda"})]);

    check(&quests(), quest(), &[json!({"reward": 5})], &[json!({"state": "done"}), json!({"title": "Bandits"})]);
}

#[test]
fn neighbours_that_number_one_turn_differently_give_one_record_with_the_fuller_text() {
    let session = Session::default();
    let chunk = |core, shown| Chunk::new(session.document.clone(), Span { core, shown });
    let cut_short = with(&turn(), &citing(&[(4, 4)]));
    let whole =
        with(&with(&turn(), &json!({"round": 2, "targets": ["Heron"], "resolution": "Misses."})), &citing(&[(2, 3)]));
    let responses = [(chunk(0..3, 0..4), cut_short), (chunk(3..10, 2..10), whole)];
    let found = session.respond(&CombatTurns, responses.map(|(chunk, turn)| (chunk, json!({"combat_turns": [turn]}))));
    assert_eq!(session.lines(&found.records), ["4-4,4-5"]);
    let turn = &found.records[0].fields;
    assert_eq!(json!([turn.round, turn.targets, turn.resolution]), json!([2, ["bandit", "Hesper Quill"], "Misses."]));
    assert!(found.records[0].warnings.iter().any(|warning| warning.code == "merged_records"));
}

#[test]
fn merging_lifts_a_warning_whose_evidence_it_brings() {
    let found = Session::default().run(&Spells, &casts("3-3 | 2-3"));
    assert_eq!(found.records[0].warnings.iter().map(|warning| &warning.code).collect::<Vec<_>>(), ["merged_records"]);
}

#[test]
fn ties_go_by_identity_and_rejected_records_without_evidence_go_last() {
    let by = |caster: &str, range| with(&with(&cast(), &json!({"caster": caster})), &citing(&[range]));
    let reply = vec![by("", (50, 50)), by("witch", (2, 2)), by("", (6, 6)), by("adept", (2, 3)), by("", (2, 2))];
    let session = Session::default();
    let found = session.run(&Spells, &[reply]);
    assert_eq!(session.lines(&found.records), ["2-3", "2-2"]);
    let rejected: Vec<_> = found.rejected.into_iter().map(|rejected| rejected.record).collect();
    assert_eq!(session.lines(&rejected), ["2-2", "6-6", ""]);
}

#[test]
fn ids_are_distinct_and_survive_inserted_lines_and_new_wording() {
    fn ids(session: &Session, lane: &impl TypedLane, replies: &[Vec<Value>]) -> Vec<String> {
        session.run(lane, replies).records.into_iter().map(|record| record.id).collect()
    }
    let before = Session::default();
    let after = Session { document: document(["Teo: Hello."].into_iter().chain(SCRIPT.lines())), ..Session::default() };
    let old = ids(&before, &Spells, &casts("2-2 2-3 6-6"));
    assert_eq!(old, ids(&after, &Spells, &casts("3-3 3-4 7-7")));
    assert!(old[0] != old[1] && old[1] != old[2] && old[0] != old[2]);

    let reworded = with(&turn(), &json!({"declaration": "Attacks."}));
    assert_eq!(ids(&before, &CombatTurns, &[vec![turn()]]), ids(&before, &CombatTurns, &[vec![reworded]]));
    let elsewhere = with(&npc(), &citing(&[(9, 9)]));
    assert_eq!(ids(&before, &Npcs, &[vec![npc()]]), ids(&before, &Npcs, &[vec![elsewhere]]));
}

#[test]
fn an_event_that_one_chunk_gives_to_the_party_and_the_next_to_a_member_counts_once() {
    let by =
        |to: &str, line| with(&with(&occurrence(), &json!({"name": "Gold Piece", "to": to})), &citing(&[(line, line)]));
    let holders = |replies: &[Vec<Value>]| {
        let records = Session::default().run(&ItemOccurrences, replies).records;
        Vec::from_iter(records.into_iter().filter_map(|record| record.fields.to))
    };
    assert_eq!(holders(&[vec![by("party", 7)], vec![by("Brammelow", 7)]]), ["Brammelow"]);
    assert_eq!(holders(&[vec![by("party", 6)], vec![by("Brammelow", 7)]]), ["party", "Brammelow"]);
    assert_eq!(holders(&[vec![by("party", 7), by("Brammelow", 7)]]).len(), 2);
}
