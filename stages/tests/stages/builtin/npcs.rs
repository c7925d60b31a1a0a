use super::{FIGHT, check, check_both_ways, found, joined, session};
use crate::session::names;
use crate::typed::{NpcInteractions, Npcs};

fn npcs(script: &str) -> String {
    joined(found(&Npcs, &session(script)), |npc| npc.name)
}

/// A name that is said only once is no NPC in any case.
fn npcs_said_twice(script: &str) -> String {
    npcs(&format!("{script} | Teo: I look at the door. | {script}"))
}

fn interactions(script: &str) -> String {
    let mut session = session(script);
    session.registry = names("Hesper Quill = Hesper");
    joined(found(&NpcInteractions, &session), |interaction| interaction.kind.as_str().to_owned())
}

#[test]
fn a_name_that_is_introduced_or_shows_twice_is_an_npc() {
    check_both_ways(
        npcs,
        &[
            ("Wren: You meet a smith named Oswin Tarrowby.", "Oswin Tarrowby"),
            ("Wren: She bows. \"I am Ysolde, and this is my mill.\"", "Ysolde"),
            ("Teo: What's your name? | Wren: \"Oswin.\"", "Oswin"),
            (
                "Wren: At the gate waits Captain Tarrowby. | Teo: I salute. | Wren: Captain Tarrowby nods.",
                "Captain Tarrowby",
            ),
            ("Wren: As you sit, Oswin shrugs. | Teo: I wait. | Wren: And Oswin says, \"Well?\"", "Oswin"),
            (
                "Wren: You meet a smith named Oswin Tarrowby. | Wren: Tarrowby nods, and Oswin's face falls.",
                "Oswin Tarrowby",
            ),
        ],
    );
}

#[test]
fn a_title_that_is_written_as_a_name_is_an_npc() {
    check(
        npcs_said_twice,
        &[("Wren: And the Widow nods. \"Come in.\"", "The Widow"), ("Wren: And the widow nods.", "")],
    );
}

#[test]
fn a_name_whose_turn_a_player_takes_is_a_misheard_character() {
    let told = "Wren: As you enter the tavern, Kessik glances up at the wall. | Teo: I wait. | Wren: And Kessik nods. \"Go on.\" | Teo: I wait.";
    let turn = "Wren: Now it's Kessik's turn. | Ilse: I climb the ladder. | Wren: That ends Kessik's turn.";
    let npcs_turn = "Wren: Now it's Kessik's turn. He climbs the ladder, and that ends Kessik's turn.";
    check(npcs, &[(&format!("{told} | {turn}"), ""), (&format!("{told} | {npcs_turn}"), "Kessik")]);
}

#[test]
fn a_name_that_is_said_back_to_a_player_is_no_npcs_however_it_is_heard() {
    let said_back = |name| format!("Teo: What's your name? | Ilse: {name}. | Wren: Tamzin.");
    check(npcs, &[(&said_back("Tamsin"), ""), (&said_back("Careful"), "Tamzin")]);
}

#[test]
fn one_passing_sign_makes_no_npc() {
    check_both_ways(npcs, &[("Wren: As you sit, Oswin shrugs.", ""), ("Wren: You see Lord Tarrowby's barge.", "")]);
}

#[test]
fn the_table_places_gods_familiars_and_jokes_are_no_npcs() {
    check_both_ways(
        npcs_said_twice,
        &[
            ("Wren: And Brammelow nods, and Ilse laughs.", ""),
            ("Wren: You ride into Varnholt, a town named Varnholt for its founder.", ""),
            ("Wren: Here they worship Ishkavel, who gave them fire.", ""),
            ("Ilse: I send Pipwick ahead. | Wren: And Pipwick looks around.", ""),
            ("Teo: I call him Captain Wobbleworth.", ""),
            ("Wren: The tall guard says nothing.", ""),
            ("Wren: As you look, Counterspell says that I need a reaction.", ""),
            ("Wren: There is a spell named Dispel Magic.", ""),
            ("Wren: Kestra, make a Stealth check. | Wren: And Kestra walks on.", ""),
        ],
    );
}

#[test]
fn guests_assumed_names_and_silent_companions_are_no_npcs() {
    check(npcs_said_twice, &[("Wren: And Kestra nods. Okay, Kestra. | Yusuf: I draw my bow.", "")]);
    check_both_ways(
        npcs_said_twice,
        &[
            ("Wren: \"What's your name?\" | Teo: Aldous. | Wren: And Aldous smiles.", ""),
            ("Ilse: Pipwick is going to scout. | Wren: And Pipwick glances back.", ""),
            ("Wren: And Pipwick walks to the door. | Wren: Then Pipwick comes back.", ""),
        ],
    );
}

#[test]
fn a_familiar_or_a_town_is_no_npc_however_often_it_comes_up() {
    let scouts = "Wren: I think you see that Pipwick looks back. | Teo: Good. | ".repeat(5);
    let sails = "Wren: \"We sail from Varnholt, he and I.\" | Teo: I look at the sea. | ".repeat(5);
    check(npcs, &[(&format!("{scouts}Ilse: I send Pipwick on."), ""), (&format!("{sails}Teo: Good."), "")]);
}

#[test]
fn a_trade_or_a_greeting_shows_an_npc() {
    check_both_ways(npcs, &[("Wren: Oswin is the innkeeper. | Teo: I wave. | Wren: Then Oswin waves back.", "Oswin")]);
    check(
        npcs,
        &[
            ("Wren: Slowly the Hunter nods. | Teo: I wait. | Wren: Then the Hunter sighs.", "The Hunter"),
            ("Wren: She wipes her hands. \"Ysolde.\" | Teo: Nice to meet you.", "Ysolde"),
        ],
    );
}

#[test]
fn an_everyday_word_is_a_name_only_where_it_is_given_as_one() {
    check(
        npcs,
        &[
            ("Wren: \"My name is Hope.\" | Teo: Is Hope armed?", "Hope"),
            ("Wren: All of the Iron Company looks tired.", ""),
        ],
    );
}

#[test]
fn the_glossary_names_those_whom_speech_to_text_spells_as_words() {
    let mut session = session("Wren: and then mare win says come aboard");
    session.glossary = names("Marrowyn Teal = Mare Win");
    assert_eq!(joined(found(&Npcs, &session), |npc| npc.name), "Marrowyn Teal");
}

#[test]
fn an_npc_is_described_in_the_words_that_introduce_them() {
    let script =
        "Wren: A stooped dwarf in a scorched apron looks up. \"I'm Oswin.\" | Wren: Oswin, Ysolde's brother, sighs.";
    let oswin = found(&Npcs, &session(script)).remove(0).fields;
    assert_eq!(oswin.description, "“A stooped dwarf in a scorched apron looks up. 'I'm Oswin.'”");
    let ties: Vec<_> = oswin.relationships.iter().map(|tie| (&*tie.relationship, &*tie.target)).collect();
    assert_eq!(ties, [("brother", "Ysolde")]);
}

#[test]
fn a_stretch_takes_its_strongest_kind() {
    check_both_ways(
        interactions,
        &[
            ("Teo: What do we know about Hesper?", "mentioned"),
            ("Wren: Hesper mends a net on the jetty.", "present"),
            ("Wren: Hesper mends a net. | Teo: Hello. | Wren: Hesper says, \"Go away.\"", "dialogue"),
            ("Teo: Hesper, Hesper, Hesper.", ""),
        ],
    );
}

#[test]
fn a_side_in_a_fight_shows_in_who_strikes_whom() {
    let with =
        |line: &str| FIGHT.replace("Wren: Brammelow, your turn.", &format!("{line}\nWren: Brammelow, your turn."));
    check_both_ways(
        interactions,
        &[
            (&with("Wren: Hesper swings an oar at Oda."), "combat_opponent"),
            (&with("Wren: Hesper swings an oar at the first bandit."), "combat_ally"),
            (&with("Wren: Hesper ducks."), ""),
        ],
    );
}

#[test]
fn a_new_stretch_starts_when_the_table_has_moved_on_or_a_fight_breaks_out() {
    let talk = "Wren: Hesper says, \"Go away.\"";
    let fight = FIGHT.replace("The second bandit swings", "Hesper swings");
    check(
        interactions,
        &[
            (&format!("{talk}\n{}{talk}", "Teo: I row.\nIlse: I bail.\n".repeat(25)), "dialogue; dialogue"),
            (&format!("{talk}\nTeo: I stay.\n{fight}"), "dialogue; combat_opponent"),
        ],
    );
}
