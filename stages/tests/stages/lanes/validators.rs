//! Mapping and the validator chain, one record at a time.

use super::*;
use crate::session::{Session, id, names};
use crate::typed::{CombatTurns, ItemOccurrences, Items, NpcInteractions, Npcs, Spells, TypedLane};
use notarius_stages::{
    chunk::{Chunk, Span},
    dnd::{
        lane::{self, Known, validate, validate::Verdict},
        reference::Catalog,
        reference::Table,
    },
};

const RENAMED: &str = "kept canonicalized_name";
const UNRELATED: &str = "kept unrelated_evidence";
const BLANK: &str = "rejected blank_field";
const BAD_REFS: &str = "rejected invalid_source_refs";

#[test]
fn references_are_checked_by_position_and_repaired_only_in_order_and_number() {
    let cases = [
        (citing(&[(1, 10)]), "kept"),
        (citing(&[]), "rejected no_source_refs"),
        (citing(&[(3, 2)]), BAD_REFS),
        (citing(&[(2, 2), (2, 11)]), BAD_REFS),
        (citing(&[(0, 2)]), BAD_REFS),
        (citing(&[(-2, -2)]), BAD_REFS),
        (citing(&[(i64::MIN, i64::MAX)]), BAD_REFS),
        (citing(&[(id(1), id(1))]), BAD_REFS),
        (json!({"source_refs": [{"start_unit_id": 2.0, "end_unit_id": 3.0}]}), "kept"),
        (json!({"source_refs": [{"start_unit_id": 2, "end_unit_id": 1e30}]}), BAD_REFS),
        (citing(&[(3, 3), (2, 2)]), "kept reordered_source_refs"),
        (citing(&[(2, 2), (2, 2)]), "kept duplicate_source_refs"),
    ];
    Session::default().check(&Spells, &cast(), &cases);
}

#[test]
fn line_numbers_become_the_chunks_own_ids_under_our_source_id() {
    let session = Session::default();
    let chunk = Chunk::new(session.document.clone(), Span { core: 5..7, shown: 4..8 });
    let foreign = json!({"source_refs": [{"source_id": "s9", "start_unit_id": 2, "end_unit_id": 4}]});
    let response = json!({"spell_casts": [with(&cast(), &foreign), with(&cast(), &citing(&[(2, 5)]))]});
    let found = session.respond(&Spells, [(chunk, response)]);
    assert_eq!(
        json!(found.records[0].source_refs),
        json!([{"source_id": "s1", "start_unit_id": id(5), "end_unit_id": id(7)}])
    );
    assert_eq!(found.rejected[0].reason, "invalid_source_refs", "the session has that line, and the chunk does not");
}

#[test]
fn a_response_of_the_wrong_form_is_an_error_not_an_empty_list() {
    let chunk = Chunk::whole(Session::default().document);
    let halfway = with(&cast(), &json!({"source_refs": [{"start_unit_id": 2.5, "end_unit_id": 3}]}));
    for response in [json!({}), json!({"npcs": []}), json!({"spell_casts": [{}]}), json!({"spell_casts": [halfway]})] {
        assert!(lane::map(&Spells.lane(), &response.to_string(), &chunk).is_err(), "{response}");
    }
}

#[test]
fn a_rejection_gathers_all_problems_in_a_bounded_message_and_spares_its_neighbours() {
    let few = with(&cast(), &citing(&[(3, 2), (2, 40), (-3, 2)]));
    let many = with(&cast(), &citing(&(100..900).map(|line| (line, line)).collect::<Vec<_>>()));
    let reply = vec![few, cast(), many];
    let found = Session::default().run(&Spells, &[reply.clone(), reply]);
    assert_eq!((found.records.len(), found.rejected.len()), (1, 2), "two chunks' equal mistakes are listed once");
    for problem in ["after its end", "line 40", "before the first"] {
        assert!(found.rejected[0].message.contains(problem), "{}", found.rejected[0].message);
    }
    assert!(found.rejected[1].message.chars().count() <= 301);
}

#[test]
fn the_first_validator_to_fault_a_record_owns_it() {
    let all_wrong = with(&json!({"caster": " ", "spell": "Tickle"}), &citing(&[(5, 4)]));
    let cases = [
        (json!({}), BLANK),
        (json!({"caster": "bandit"}), "rejected unknown_spell"),
        (json!({"caster": "bandit", "spell": "Sleep"}), BAD_REFS),
    ];
    let session = Session::default();
    session.check(&Spells, &all_wrong, &cases);
    assert_eq!(session.run(&Spells, &[vec![all_wrong]]).rejected[0].record.warnings, []);
}

#[test]
fn a_spell_must_be_in_the_whole_catalog_but_need_not_be_named() {
    let session = Session { catalog: Catalog::with_homebrew(names("Tidecall = Tide Song")), ..Session::default() };
    let cases = [
        (json!({}), "kept"),
        (json!({"spell": ""}), BLANK),
        (json!({"spell": "Tickle"}), "rejected unknown_spell"),
        (json!({"spell": "firebolt"}), RENAMED),
        (json!({"caster": "second bandit"}), "kept"),
        (citing(&[(6, 6)]), "kept"),
        (citing(&[(4, 5)]), UNRELATED),
        (json!({"spell": "Tidecall"}), UNRELATED),
    ];
    session.check(&Spells, &cast(), &cases);
    let variants =
        [("Hideous Laughter", "Tasha's Hideous Laughter"), ("tide song", "Tidecall"), ("Thunderwaive", "Thunderwave")];
    for (said, wanted) in variants {
        let found = session.run(&Spells, &[vec![with(&cast(), &json!({"spell": said}))]]);
        assert_eq!(found.records[0].fields.spell, wanted);
    }
}

#[test]
fn a_turn_needs_a_known_kind_and_evidence_of_its_actor_and_declaration() {
    let mut cases = vec![
        (json!({"kind": "Legendary Action", "round": 2}), "kept"),
        (json!({"kind": "bonus"}), "rejected unknown_kind"),
        (json!({"actor": "\n"}), BLANK),
        (json!({"declaration": ""}), BLANK),
        (json!({"round": 0}), "rejected invalid_number"),
        (json!({"actor": "Teo"}), RENAMED),
        (json!({"actor": "Oda Fenwright"}), UNRELATED),
        (json!({"actor": "second bandit"}), UNRELATED),
        (json!({"declaration": "Runs at him."}), UNRELATED),
        (with(&json!({"actor": "the bandit", "declaration": "Draws."}), &citing(&[(1, 1)])), "kept"),
    ];
    cases.extend(
        ["turn", "reaction", "legendary_action", "lair_action", "other"].map(|kind| (json!({"kind": kind}), "kept")),
    );
    Session::default().check(&CombatTurns, &turn(), &cases);
}

#[test]
fn mapping_removes_blanks_repeats_and_control_characters() {
    let untidy =
        json!({"declaration": " Swings\n a\u{1b} hammer. ", "targets": ["bandit", " ", "Bandit"], "resolution": ""});
    let found = Session::default().run(&CombatTurns, &[vec![with(&turn(), &untidy)]]);
    assert_eq!(with(&json!(found.records[0].fields), &citing(&[(4, 5)])), turn());
}

#[test]
fn an_npc_is_no_one_at_the_table() {
    let session = Session { glossary: names("Oda Fenwright = Sparkwright"), ..Session::default() };
    let mut cases = vec![
        (json!({}), "kept"),
        (json!({"description": " "}), BLANK),
        (json!({"relationships": [{"target": "", "relationship": "sister"}]}), "kept"),
        (json!({"name": "Su", "source_refs": citing(&[(5, 5)])["source_refs"]}), UNRELATED),
        (json!({"name": "Tamsin", "aliases": ["Quill"]}), "kept"),
    ];
    let seated =
        ["Oda Fenwright", "oda", "Bramelow", "Sparkright", "Ilse", "Wren", "Yusuf", "Dungeon Master", "the GM"];
    cases.extend(seated.map(|name| (json!({"name": name}), "rejected not_an_npc")));
    session.check(&Npcs, &npc(), &cases);
    let listed = Session { glossary: names("Bramelow = Hesper"), ..Session::default() };
    listed.check(&Npcs, &npc(), &[(json!({"name": "Bramelow"}), "kept")]);
}

#[test]
fn an_item_needs_a_name_and_a_coin_is_named_by_its_metal() {
    let cases = [
        (json!({}), "kept"),
        (json!({"name": ""}), BLANK),
        (json!({"name": "Rope"}), UNRELATED),
        (json!({"name": "Gold Piece"}), "kept"),
        (json!({"name": "gp"}), RENAMED),
    ];
    Session::default().check(&Items, &item(), &cases);
}

#[test]
fn an_interaction_needs_a_registered_npc() {
    let mut cases = vec![
        (json!({"kind": "flirting"}), "rejected unknown_kind"),
        (json!({"name": "Tamsin"}), "rejected unknown_npc"),
        (json!({"name": "Heron"}), RENAMED),
        (citing(&[(9, 9)]), "kept"),
        (citing(&[(2, 2)]), UNRELATED),
    ];
    let kinds = ["mentioned", "present", "dialogue", "combat_ally", "combat_opponent"];
    cases.extend(kinds.map(|kind| (json!({"kind": kind}), "kept")));
    Session::default().check(&NpcInteractions, &interaction(), &cases);
}

#[test]
fn each_kind_of_occurrence_allows_exactly_the_holders_of_its_row() {
    let (oda, bram, party) = (Some("Oda Fenwright"), Some("Brammelow"), Some("party"));
    let (holders, session) = ([None, party, oda, bram, Some("Hesper Quill")], Session::default());
    let rows = [
        ("discovered", vec![(None, None)]),
        ("acquired", vec![(None, party), (None, oda), (None, bram)]),
        ("lost", vec![(party, None), (oda, None), (bram, None)]),
        ("consumed", vec![(party, None), (oda, None), (bram, None)]),
        ("transferred", vec![(oda, bram), (bram, oda)]),
    ];
    for (kind, allowed) in rows {
        for (from, to) in holders.into_iter().flat_map(|from| holders.map(|to| (from, to))) {
            let wanted = if allowed.contains(&(from, to)) { "kept" } else { "rejected invalid_holders" };
            session.check(&ItemOccurrences, &occurrence(), &[(json!({"kind": kind, "from": from, "to": to}), wanted)]);
        }
    }
}

#[test]
fn an_occurrence_needs_a_registered_item_and_a_sensible_quantity() {
    let cases = [
        (json!({"quantity": null, "from": "", "to": "The Party"}), "kept"),
        (json!({"kind": "used"}), "rejected unknown_kind"),
        (json!({"quantity": -3}), "rejected invalid_number"),
        (json!({"quantity": 1e30}), "rejected invalid_number"),
        (json!({"name": "Rope"}), "rejected unknown_item"),
        (json!({"name": "potions of healing"}), RENAMED),
        (json!({"name": "Gold Piece"}), "kept"),
        (json!({"name": "Silver Piece"}), UNRELATED),
        (json!({"to": "Teo"}), RENAMED),
        (json!({"kind": "transferred", "from": "Ilse", "to": "Oda"}), "rejected invalid_holders"),
    ];
    Session::default().check(&ItemOccurrences, &occurrence(), &cases);
    let no_party = Session { table: Table::default(), ..Session::default() };
    no_party.check(&ItemOccurrences, &occurrence(), &[(json!({"to": "Tamsin"}), "kept")]);
}

#[test]
fn coins_are_never_converted_or_added_up_and_absent_holders_are_null() {
    let coins = [("gp", 12), ("gold coins", 3), ("a silver piece", 10)];
    let reply =
        coins.map(|(name, quantity)| with(&occurrence(), &json!({"name": name, "quantity": quantity, "from": ""})));
    let found = Session::default().run(&ItemOccurrences, &[reply.into()]);
    let wanted = [("Gold Piece", 12), ("Gold Piece", 3), ("Silver Piece", 10)]
        .map(|(name, n)| json!({"name": name, "kind": "acquired", "quantity": n, "from": null, "to": "party", "outsider": null}));
    assert_eq!(found.records.iter().map(|record| json!(record.fields)).collect::<Vec<_>>(), wanted);
}

#[test]
fn a_declared_lane_checks_its_fields_by_their_types() {
    let cases = [
        (json!({"state": "Done", "reward": 5}), "kept"),
        (json!({"state": "failed"}), "rejected unknown_kind"),
        (json!({"title": " "}), BLANK),
        (json!({"reward": 1.5}), "rejected wrong_type"),
        (json!({"givers": [1]}), "rejected wrong_type"),
        (json!({"title": "Lost cat"}), UNRELATED),
    ];
    Session::default().check(&quests(), &quest(), &cases);
}

#[test]
fn settings_turn_unknown_names_into_warnings_and_unrelated_evidence_into_rejections() {
    let mut session = Session::default();
    (session.validate.unknown_names, session.validate.unrelated_evidence) = (Verdict::Warn, Verdict::Reject);
    let cases =
        [(json!({"spell": "Scorched"}), "kept unknown_spell"), (citing(&[(1, 1)]), "rejected unrelated_evidence")];
    session.check(&Spells, &cast(), &cases);
}

#[test]
fn records_out_of_order_or_repeated_after_normalizing_fail_the_node() {
    let session = Session::default();
    let Session { table, glossary, registry, catalog, .. } = &session;
    let known = Known { table, glossary, registry, catalog: Some(catalog) };
    let sound = session.run(&Spells, &[vec![cast(), with(&cast(), &citing(&[(6, 6), (7, 7)]))]]).records;
    let mut jumbled = sound[1].clone();
    jumbled.source_refs.reverse();
    for records in [vec![sound[1].clone(), sound[0].clone()], vec![sound[0].clone(); 2], vec![jumbled]] {
        let records = Spells.untyped(&records);
        let error =
            validate::normalized(&Spells.lane(), &session.validate, records, &session.document, &known).unwrap_err();
        assert!(error.to_string().starts_with("spells: "), "{error}");
    }
}
