use super::{FIGHT, check, check_both_ways, found, joined, session};
use crate::typed::CombatTurns;
use notarius_stages::dnd::combat_turns::CombatTurn;

fn turns(show: fn(CombatTurn) -> String) -> impl Fn(&str) -> String {
    move |script| joined(found(&CombatTurns, &session(script)), show)
}

#[test]
fn each_turn_has_its_actor_kind_and_target() {
    let wanted = "Oda Fenwright turn at first bandit; second bandit turn at Brammelow; Brammelow turn at ; \
        Oda Fenwright reaction at ";
    let show = |turn: CombatTurn| format!("{} {} at {}", turn.actor, turn.kind.as_str(), turn.targets.join(","));
    check_both_ways(turns(show), &[(FIGHT, wanted)]);
}

#[test]
fn a_turn_quotes_its_declaration_and_its_own_result() {
    let session = session(FIGHT);
    let records = found(&CombatTurns, &session);
    assert_eq!(session.lines(&records), ["2-5", "6-6", "7-9", "11-12"]);
    let texts: Vec<_> =
        records.iter().map(|turn| (&*turn.fields.declaration, turn.fields.resolution.as_deref())).collect();
    assert_eq!(
        texts,
        [
            ("I step back and cast Fire Bolt at the first bandit.", Some("That hits. Seven points of fire damage.")),
            ("The second bandit swings a cudgel at Brammelow.", Some("He misses.")),
            ("I run behind the cart.", None),
            ("I take an opportunity attack.", Some("That hits, and he falls unconscious.")),
        ]
    );
}

#[test]
fn a_round_is_given_only_while_it_is_known() {
    let script = FIGHT.replace("Wren: Brammelow, your", "Wren: Top of the round. Brammelow, your");
    check(turns(|turn| format!("{:?}", turn.round)), &[(&script, "Some(1); Some(1); None; None")]);
}

#[test]
fn several_attacks_in_one_turn_are_one_record() {
    let script = "Wren: Roll initiative. | Wren: Brammelow, you're up. | \
        Teo: I swing at the ogre. | Wren: That misses. | \
        Teo: I swing again. | Wren: That hits. Roll damage. | Wren: The ogre uses a legendary action to stamp.";
    let show = |turn: CombatTurn| format!("{} {}", turn.actor, turn.kind.as_str());
    check_both_ways(turns(show), &[(script, "Brammelow turn; ogre legendary_action")]);
}

#[test]
fn a_declaration_that_breaks_off_is_no_turn() {
    let with = |line: &str| FIGHT.replace("I run behind the cart.", line);
    let others = "Oda Fenwright; second bandit; Oda Fenwright";
    let lines = ["I attack with my…", "I'm going to cast… sorry, where did I put that card.", "I kick him… no."];
    lines.iter().for_each(|line| check(turns(|turn| turn.actor), &[(&with(line), others)]));
}

#[test]
fn outside_a_fight_there_are_no_turns() {
    let script = "Teo: I kick the door and throw my hat on the bed. | Wren: It's your turn to buy the drinks.";
    check_both_ways(turns(|turn| turn.actor), &[(script, "")]);
}

#[test]
fn a_result_never_runs_past_a_change_of_turn() {
    let opening = "Wren: Roll initiative. | Wren: Oda, you're up. | Ilse: I cast Guiding Bolt at the ogre.";
    let results = |rest: &str| {
        let records = found(&CombatTurns, &session(&format!("{opening} | {rest} | Wren: Top of the round.")));
        records[0].fields.resolution.clone().unwrap_or_default()
    };
    check(
        results,
        &[
            ("Wren: That hits. | Ilse: Nine radiant.", "That hits. Nine radiant."),
            ("Wren: It ducks. The wolf lunges. Ten slashing damage.", ""),
            ("Wren: It ducks. Now it's the gargoyle's turn. Ten slashing damage.", ""),
            ("Wren: It ducks. Brammelow. | Teo: Ten slashing damage.", ""),
            ("Wren: That misses. Ten fire damage from the burning floor.", "That misses."),
        ],
    );
}
