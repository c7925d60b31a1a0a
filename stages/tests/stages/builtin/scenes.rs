use super::{FIGHT, briefed, check, flattened, found, session};
use crate::typed::Scenes;
use notarius_stages::{
    chunk::{Chunk, Sizes},
    dnd::{scene_chunker, scenes::Scene},
};

const OPENING: &str = "\
Wren: Hello everyone, the recording is on.
Teo: Is the pizza here yet?
Wren: Last time, you sailed up the river and found the old mill, where you fought the miller and freed his prisoners, \
and then you followed the tracks that led north until the light failed and the horses were tired.";

const INN: &str = "\
Wren: You arrive at the Drowned Bell Inn as the rain begins to fall on the thatch.
Teo: I look for the landlord.
Wren: A stooped dwarf named Oswin is polishing the same tankard over and over.
Ilse: I ask about the miller.
Wren: Oswin says, \"We don't speak of him here.\"";

const GOODBYES: &str = "Wren: That's where we'll stop for tonight.\nTeo: Same time next week?\nIlse: Good night, all.";

/// Each scene's first line, and the scene.
fn scenes(script: &str) -> Vec<(usize, Scene)> {
    let session = session(script);
    let whole = Chunk::whole(session.document.clone());
    let starts = scene_chunker::map(&briefed(&session, &whole, scene_chunker::builtin), &whole).unwrap();
    let cuts = scene_chunker::cut(&session.document, [&starts], 0, &Sizes::default());
    let lines: Vec<_> = script.lines().collect();
    let describe = |lines: &[&str]| found(&Scenes, &super::session(&lines.join("\n"))).remove(0).fields;
    cuts.spans.into_iter().map(|span| (span.core.start + 1, describe(&lines[span.core]))).collect()
}

fn evening() -> String {
    // The game master's unpunctuated lines would run together, were there none between them.
    [OPENING, INN, FIGHT, INN, GOODBYES].join("\nTeo: Right.\n")
}

#[test]
fn scenes_part_the_welcome_the_recap_the_story_the_fight_and_the_goodbyes() {
    for script in [evening(), flattened(&evening())] {
        let kinds: Vec<_> =
            scenes(&script).iter().map(|(line, scene)| format!("{line} {}", scene.kind.as_str())).collect();
        assert_eq!(kinds, ["1 meta", "3 recap", "4 narrative", "11 combat", "23 narrative", "30 meta"]);
    }
}

#[test]
fn titles_name_the_place_the_people_and_the_foe() {
    let titles: Vec<_> = scenes(&evening()).into_iter().map(|(_, scene)| scene.title).collect();
    let inn = "The Drowned Bell Inn, with Oswin";
    assert_eq!(titles, ["Welcome", "Recap", inn, "Fight with the bandits", inn, "Goodbyes"]);
}

#[test]
fn a_summary_says_where_and_who_and_shows_a_quotation_as_one() {
    let wanted = "Where: the Drowned Bell Inn. With Oswin. Brammelow and Oda Fenwright speak most. \
        The GM says: “You arrive at the Drowned Bell Inn as the rain begins to fall on the thatch.”";
    let fight = "A fight with the bandits. Oda Fenwright and Brammelow speak most.";
    check(
        |script| scenes(script).remove(0).1.summary,
        &[(INN, wanted), (FIGHT, fight), ("Teo: My dentist called.", "Talk outside the game.")],
    );
}

#[test]
fn a_change_of_time_starts_a_scene_unless_one_has_just_begun() {
    let chat = "Teo: I walk along the bank and look at the water for a while.\n".repeat(60);
    let script =
        format!("{chat}Wren: The next morning is cold.\nTeo: I get up.\nWren: An hour later, it rains.\n{chat}");
    assert_eq!(scenes(&script).iter().map(|(line, _)| *line).collect::<Vec<_>>(), [1, 61]);
}

#[test]
fn a_break_is_a_scene_of_its_own() {
    let pause = "Wren: Let's take a break.\nTeo: Who has my phone?\nIlse: Not me.\nWren: Okay, we're back.";
    let found = scenes(&[INN, pause, INN].join("\n"));
    assert_eq!(found.iter().map(|(line, _)| *line).collect::<Vec<_>>(), [1, 6, 9]);
    assert_eq!((found[1].1.kind.as_str(), &*found[1].1.title), ("meta", "Break"));
}
