//! Name handling: spellings of one entity meet, and two entities never do.

use super::*;
use crate::session::{Session, entries, listed, names};
use crate::typed::{Items, NpcInteractions, Npcs, Spells, TypedLane};
use notarius_stages::names::Entry;

/// The records, by name, when each of `reports` comes from a chunk of its own.
fn merged(session: &Session, lane: &impl TypedLane, base: &Value, reports: &[Entry]) -> Vec<Entry> {
    let replies = reports.iter().zip(1..).map(|(entry, line)| {
        vec![with(&with(base, &json!({"name": entry.name, "aliases": entry.aliases})), &citing(&[(line, line)]))]
    });
    let found = session.run(lane, &replies.collect::<Vec<_>>());
    assert_eq!(found.rejected, []);
    let entries = found.records.iter().map(|record| json!(record.fields));
    let mut entries: Vec<Entry> = entries
        .map(|fields| serde_json::from_value(json!({"name": fields["name"], "aliases": fields["aliases"]})).unwrap())
        .collect();
    entries.sort();
    entries
}

fn npcs(glossary: &str, reports: &[Entry]) -> Vec<Entry> {
    merged(&Session { glossary: names(glossary), ..Session::default() }, &Npcs, &npc(), reports)
}

#[test]
fn spellings_of_one_npc_become_one_record_under_the_best_name() {
    let cases = [
        ("", "Hesper; hesper; The Hesper", "Hesper"),
        ("", "Hesper; Hesper Quill = Hesper", "Hesper Quill = Hesper"),
        ("", "Hesper = Hesper Quill; Hesper Quill", "Hesper Quill = Hesper"),
        ("", "hesper; hesper quill = hesper", "hesper quill = hesper"),
        ("", "hooded figure; Hesper = the hooded figure", "Hesper = hooded figure"),
        ("", "Tamsin = the Heron; Hesper Quill = the Heron", "Hesper Quill = Tamsin, the Heron"),
        ("", "Hesper Quill = Hesper; Lady Hesper Quill = Hesper; Hesper", "Lady Hesper Quill = Hesper, Hesper Quill"),
        ("", "Hesper Quill = Hes, Captain Quill; Captain Quill = Hes; Hes", "Hesper Quill = Captain Quill, Hes"),
        ("", "Kathryn; Cathrin; Cathrin", "Cathrin = Kathryn"),
        ("", "Hesper = Oda, Ilse", "Hesper"),
        ("Hesper Quill = the Heron", "Heron; Hesper Kuill", "Hesper Quill = Heron, Hesper Kuill"),
        ("Isembard", "Isembart = Isembard; Isambard; Izem Bard", "Isembard = Isambard, Isembart, Izem Bard"),
        ("Hesper", "Hesper Quill = Hesper; Hesper", "Hesper = Hesper Quill"),
    ];
    for (glossary, reports, wanted) in cases {
        let reports: Vec<_> = entries(reports).collect();
        assert_eq!(listed(&npcs(glossary, &reports)), wanted);
        assert_eq!(npcs(glossary, &reports.into_iter().rev().collect::<Vec<_>>()).len(), 1, "{wanted}, reversed");
    }
}

#[test]
fn two_people_are_never_merged_in_any_order() {
    let cases = [
        ("", "Captain Orl = Captain, the captain; Captain Vey = Captain, the captain", 2),
        ("", "Orl = the captain; Vey = the captain; the captain", 3),
        ("", "Orl = the captain; Vey; the captain = Vey", 2),
        ("", "Orl; Vey; the captain = Orl; the captain = Vey", 2),
        ("", "Hesper Quill = Quill; Joss Quill = Quill", 2),
        ("", "Hesper Quill = Quill; Joss = Quill", 2),
        ("", "Hesper Quill = Captain Quill; Joss Quill = Captain Quill", 2),
        ("", "Lord Quill = Quill; Lady Quill = Quill; Quill", 3),
        ("", "Hesper Quill = Quill; Joss Quill; Quill = Joss Quill", 2),
        ("", "Hesper Quill = Red; Joss Marl = Red", 2),
        ("", "Hesper Quill = Hesper; Hesper Marl = Hesper", 2),
        ("", "Mara; Mira", 2),
        ("", "Andrea; Andreas", 2),
        ("", "Osric II; Osric III; Osric", 3),
        ("", "guard 1; guard 11; second guard", 3),
        ("Mara", "Mara; Mira", 2),
        ("Marcello", "Marcella; Marcello", 2),
        ("Catrin; Katrin", "Catrin; Katrin", 2),
        ("Catrin; Katrin", "Catrin; Katrin; Katryn", 3),
        ("Catrin; Katrin", "Catrin = Katrin, Cat; Katrin = Cat", 2),
        ("Orl = the Twin; Vey = the Twin", "Orl; Vey; the Twin", 3),
    ];
    for (glossary, list, wanted) in cases {
        let mut reports: Vec<_> = entries(list).collect();
        for _ in 0..reports.len() {
            reports.rotate_left(1);
            let found = npcs(glossary, &reports);
            assert_eq!(found.len(), wanted, "{list} became {}", listed(&found));
        }
    }
}

#[test]
fn without_near_misses_only_stated_spellings_meet() {
    let mut session = Session { glossary: names("Isembard = Izzy"), ..Session::default() };
    session.normalize.near_misses = false;
    let found = merged(&session, &Npcs, &npc(), &entries("Isambard; Izzy; Kathryn; Cathrin").collect::<Vec<_>>());
    assert_eq!(listed(&found), "Cathrin; Isambard; Isembard = Izzy; Kathryn");
}

#[test]
fn a_merged_npc_keeps_all_evidence_and_ties_and_the_fuller_description() {
    let tie = |target: &str, relationship: &str| json!({"target": target, "relationship": relationship});
    let first = with(&npc(), &json!({"relationships": [tie("Oda", "aunt")]}));
    let more = json!({"description": "Keeps the jetty.", "relationships": [tie("Ilse", "Aunt"), tie("Joss", "rival")]});
    let session = Session::default();
    let found = session.run(&Npcs, &[vec![first], vec![with(&with(&npc(), &more), &citing(&[(9, 9)]))]]);
    assert_eq!(session.lines(&found.records), ["1-1,9-9"]);
    let npc = &found.records[0].fields;
    assert_eq!(npc.description, "Keeps the jetty.");
    assert_eq!(json!(npc.relationships), json!([tie("Oda Fenwright", "aunt"), tie("Joss", "rival")]));
}

#[test]
fn items_merge_by_name_plural_or_a_name_that_is_an_alias() {
    let cases = [
        ("Iron Key; iron keys", "Iron Key = iron keys"),
        ("Tidecleaver = the old sword; Old Sword", "Tidecleaver = the old sword"),
        ("Ember = Magic Sword; Rime = Magic Sword", "Ember = Magic Sword; Rime = Magic Sword"),
        ("Potion of Healing; healing potions; Potion of Speed", "Potion of Healing = healing potions; Potion of Speed"),
        ("Dagger +1; Dagger +2", "Dagger +1; Dagger +2"),
        ("gold = coins; gp; silver = coins; Purse = gold", "Gold Piece; Purse; Silver Piece"),
    ];
    for (reports, wanted) in cases {
        assert_eq!(
            listed(&merged(&Session::default(), &Items, &item(), &entries(reports).collect::<Vec<_>>())),
            wanted
        );
    }
}

#[test]
fn an_interaction_resolves_only_to_the_one_npc_that_it_can_mean() {
    let session = Session {
        glossary: names("Catrin; Katrin; Isembard = Izzy"),
        registry: names(
            "Catrin; Isembard; Hesper Quill; Joss Quill; Captain Vey; Mara; Andrea; Orl's son; wife of Dask",
        ),
        ..Session::default()
    };
    let resolved = |name: &str| {
        let mut found = session.run(&NpcInteractions, &[vec![with(&interaction(), &json!({"name": name}))]]);
        found.records.pop().map(|record| record.fields.name)
    };
    for (said, wanted) in
        [("Izzy", "Isembard"), ("Isambard", "Isembard"), ("Joss", "Joss Quill"), ("Vey", "Captain Vey")]
    {
        assert_eq!(resolved(said).as_deref(), Some(wanted));
    }
    for said in ["Katrin", "Quill", "the captain", "Mira", "Andreas", "Orl", "Dask"] {
        assert_eq!(resolved(said), None, "{said}");
    }
}

#[test]
fn a_caster_resolves_to_a_character_an_npc_or_a_glossary_entry() {
    let session = Session { glossary: names("Isembard = Izzy; Bramelow; Mara"), ..Session::default() };
    let cases = [
        ("Ilse", "Oda Fenwright"),
        ("oda", "Oda Fenwright"),
        ("Oda Fenright", "Oda Fenwright"),
        ("Heron", "Hesper Quill"),
        ("Izzy", "Isembard"),
        ("Bramelow", "Bramelow"),
        ("Bramellow", "Bramellow"),
        ("Mira", "Mira"),
        ("second bandit", "second bandit"),
    ];
    for (said, wanted) in cases {
        let found = session.run(&Spells, &[vec![with(&cast(), &json!({"caster": said}))]]);
        assert_eq!(found.records[0].fields.caster, wanted);
    }
}

#[test]
fn neighbours_that_describe_the_same_lines_in_other_words_report_one_entity() {
    fn count(lane: &impl TypedLane, base: &Value, replies: [&str; 2], lines: [i64; 2]) -> usize {
        let report = |entry: Entry, line| {
            with(&with(base, &json!({"name": entry.name, "aliases": entry.aliases})), &citing(&[(line, line)]))
        };
        let replies = [0, 1].map(|at| entries(replies[at]).map(|entry| report(entry, lines[at])).collect());
        Session::default().run(lane, &replies).records.len()
    }
    let people = [
        (["seller", "chestnut seller"], [2, 2], 1),
        (["seller", "chestnut seller"], [2, 3], 2),
        (["girl", "girl's mother"], [2, 2], 2),
        (["guard", "tall guard; short guard"], [2, 2], 3),
        (["guard; second guard", "second guard"], [2, 2], 2),
        (["Hesper Quill = the old keeper", "Tamsin Roe = the old keeper"], [2, 2], 2),
    ];
    for (replies, lines, wanted) in people {
        assert_eq!(count(&Npcs, &npc(), replies, lines), wanted, "{replies:?}");
    }
    let bowls = ["Dragon Bowl = marble bowl", "Ritual Bowl = marble bowl"];
    assert_eq!([[2, 2], [2, 3]].map(|lines| count(&Items, &json!({}), bowls, lines)), [1, 2]);
}
