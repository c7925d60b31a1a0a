//! Tables of which less is known: no settings, no speakers, or no sense at all.

use super::{FIGHT, briefed, found, joined, session};
use crate::session::{Session, names};
use crate::typed::{CombatTurns, ItemOccurrences, Items, NpcInteractions, Npcs, Scenes, Spells, TypedLane};
use notarius_stages::{
    chunk::Chunk,
    dnd::{reference::Table, scene_chunker},
};
use proptest::{collection::vec, prelude::*, sample::select};
use std::sync::Arc;

fn casters(session: &Session) -> String {
    joined(found(&Spells, session), |cast| cast.caster)
}

#[test]
fn without_settings_the_game_master_is_guessed_and_players_go_by_their_labels() {
    let script = format!("Wren: You see a smith named Oswin, and you can tell that he knows you.\n{FIGHT}");
    let session = Session { table: Table::default(), ..session(&script) };
    assert_eq!(casters(&session), "Ilse");
    assert_eq!(joined(found(&Npcs, &session), |npc| npc.name), "Oswin");
    assert_eq!(joined(found(&CombatTurns, &session), |turn| turn.actor), "Ilse; second bandit; Teo; Ilse");
}

#[test]
fn without_speakers_the_caster_is_whoever_was_called_on_or_else_the_party() {
    let mut session = session(&format!("Teo: I cast Bless.\n{FIGHT}"));
    Arc::make_mut(&mut session.document).units.iter_mut().for_each(|unit| unit.speaker = None);
    assert_eq!(casters(&session), "party; Oda Fenwright");
}

const SPEAKERS: [&str; 4] = ["Wren", "Ilse", "Teo", "Yusuf"];
const WORDS: &str = "I i'm you your the a of and to for cast casts going give take find pay it's last time recap \
    Shield Fire Bolt Oda Oda's Hesper Hesper’s Captain named says turn up roll initiative hit damage round attacks \
    two hundred 0 4294967296 gold silver each worth potion ring bandit inn arrive İß ǅ's 水 é . , ? ! \" -- ( ) ' …";

proptest! {
    #[test]
    fn any_jumble_of_words_gives_only_records_that_pass_validation(
        lines in vec((select(&SPEAKERS[..]), vec(select(WORDS.split(' ').collect::<Vec<_>>()), 1..25)), 1..25),
    ) {
        let script: Vec<_> = lines.iter().map(|(speaker, words)| format!("{speaker}: {}", words.join(" "))).collect();
        let mut session = session(&script.join("\n"));
        session.registry = names("Hesper");
        found(&Npcs, &session);
        found(&Spells, &session);
        found(&CombatTurns, &session);
        found(&NpcInteractions, &session);
        prop_assert_eq!(found(&Scenes, &session).len(), 1);
        session.registry = Items.registry(&found(&Items, &session)).names();
        found(&ItemOccurrences, &session);
        let whole = Chunk::whole(session.document.clone());
        prop_assert!(scene_chunker::map(&briefed(&session, &whole, scene_chunker::builtin), &whole).is_ok());
    }
}
