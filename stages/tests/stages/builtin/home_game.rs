//! What speech-to-text makes of a game on a video call: short cues, fillers, misheard names and small talk.

use super::{briefed, check, found, joined, session};
use crate::session::{Session, names};
use crate::typed::{CombatTurns, ItemOccurrences, Items, NpcInteractions, Npcs, Scenes, Spells};
use notarius_stages::{chunk::Chunk, dnd::scene_chunker};

const SKIRMISH: &str = "\
Wren: So the ghoul is by the well, and behind it there's the warlock, his name is Vesk Harrowgate.
Wren: Okay. Oda.
Ilse: Um, I'm gonna, like, cast…
Teo: Do it.
Ilse: Shatter, on the well.
Wren: What's your DC?
Ilse: 14.
Wren: It fails.
Ilse: 12.
Teo: Sorry, my laptop wants to reboot.
Ilse: Mine did that on Tuesday. Lorcan says it's the battery.
Teo: Is Lorcan still at the garage?
Wren: Lorcan fixed my car, he's great.
Wren: Right. Vesk.
Wren: He casts Blight.
Wren: Teo, Con save.
Teo: 7.
Wren: That's 20 necrotic.
Wren: Bramble Oh.
Teo: I, I just swing at the, uh, ghoul. 18.
Wren: Yep.
Teo: For 9.
Wren: And the ghoul goes.
Wren: It claws at Odah. Misses.
Wren: Oda.
Ilse: I do Fire Bolt at the ghoul.
Wren: Roll to hit.
Ilse: 22.
Wren: That hits, and it's dead. That's the end of combat.";

fn skirmish() -> Session {
    let mut session = session(SKIRMISH);
    session.registry = names("Vesk Harrowgate = Vesk");
    session
}

fn npcs(script: &str) -> String {
    joined(found(&Npcs, &session(script)), |npc| [vec![npc.name], npc.aliases].concat().join(" = "))
}

fn casts(script: &str) -> String {
    joined(found(&Spells, &session(script)), |cast| cast.spell)
}

#[test]
fn a_fight_without_initiative_is_one_scene_of_turns_called_by_bare_names() {
    let (session, records) = (skirmish(), found(&CombatTurns, &skirmish()));
    assert_eq!(session.lines(&records), ["2-9", "14-18", "19-22", "23-24", "25-29"]);
    assert_eq!(
        joined(records, |turn| format!("{} > {}: {}", turn.actor, turn.targets.join(""), turn.resolution.unwrap())),
        "Oda Fenwright > : It fails. 12.; Vesk Harrowgate > : That's 20 necrotic.; Brammelow > ghoul: For 9.; \
         ghoul > Oda Fenwright: Misses.; Oda Fenwright > ghoul: That hits, and it's dead."
    );
    assert_eq!(joined(found(&Scenes, &session), |scene| scene.kind.as_str().to_owned()), "combat");
}

#[test]
fn a_sentence_is_read_across_cues_fillers_and_interruptions() {
    let (session, records) = (skirmish(), found(&Spells, &skirmish()));
    assert_eq!(session.lines(&records)[0], "3-6");
    assert_eq!(
        joined(records, |cast| format!("{}: {}", cast.caster, cast.spell)),
        "Oda Fenwright: Shatter; Vesk Harrowgate: Blight; Oda Fenwright: Fire Bolt"
    );
    check(
        casts,
        &[
            ("Ilse: I'm going to... | Ilse: you know, cast, um, Bless.", "Bless"),
            ("Ilse: If he, like… | Ilse: runs, I cast Hold Person.", ""),
            ("Ilse: I was, like, going to… | Ilse: cast Bless.", ""),
        ],
    );
}

#[test]
fn a_long_chat_does_not_split_a_fight() {
    let chat = "Teo: They moved the bins again.\nIlse: Ours too.\n".repeat(40);
    let half = SKIRMISH.trim_end_matches(" That's the end of combat.");
    let session = session(&format!("{half}\n{chat}{half}"));
    let whole = Chunk::whole(session.document.clone());
    assert_eq!(
        scene_chunker::map(&briefed(&session, &whole, scene_chunker::builtin), &whole).unwrap(),
        [session.document.units[0].id]
    );
}

#[test]
fn a_misheard_spell_is_known_by_its_sound() {
    check(
        casts,
        &[
            ("Ilse: I cast Eldridge Blast on him.", "Eldritch Blast"),
            ("Ilse: I cast told the dead.", "Toll the Dead"),
            ("Ilse: I cast the spell.", ""),
            ("Ilse: I cast around for tracks.", ""),
        ],
    );
}

#[test]
fn small_talk_holds_no_npcs_casts_or_dealings() {
    assert_eq!(npcs(SKIRMISH), "Vesk Harrowgate = Vesk");
    let chat = "Wren: We have a new manager, her name is Perrin Vasquell. | Teo: Is Perrin any good? | \
        Wren: Perrin says we all need new laptops. | Ilse: I buy a new coat every Christmas. | \
        Teo: I cast Haste on my commute, I wish, the traffic by the airport is awful.";
    let session = session(chat);
    assert_eq!((npcs(chat), casts(chat), found(&Items, &session).len()), (String::new(), String::new(), 0));
}

#[test]
fn a_misheard_player_character_is_no_npc_but_can_be_given_things() {
    let script =
        "Wren: As you enter, Bramelo nods. | Ilse: I hand the lantern to Bramelo. | Wren: And Bramelo says he'll lead.";
    assert_eq!(npcs(script), "");
    let mut session = session(script);
    session.registry = names("Lantern");
    assert_eq!(joined(found(&ItemOccurrences, &session), |event| event.to.unwrap()), "Brammelow");
}

#[test]
fn the_mishearings_of_a_name_are_one_npc_and_two_names_side_by_side_are_two() {
    let one = "Wren: You meet a smith named Tarrowby. | Teo: I ask Tarrowby for nails. | Wren: And Taraby says, no.";
    let two = "Wren: You meet a smith named Corvane. | Teo: Hello. | Wren: And a guard named Gorvane. \
        Then Corvane and Gorvane look at you.";
    check(npcs, &[(one, "Tarrowby = Taraby"), (two, "Corvane; Gorvane")]);
}

#[test]
fn an_npcs_speech_is_told_without_quotation_marks() {
    let kinds = |script: &str| {
        let mut session = session(script);
        session.registry = names("Hesper");
        joined(found(&NpcInteractions, &session), |interaction| interaction.kind.as_str().to_owned())
    };
    check(
        kinds,
        &[("Wren: Hesper looks up and is like, I don't know you.", "dialogue"), ("Wren: Hesper looks up.", "present")],
    );
}
