//! Campaigns in the folders that their owners keep, through `init` and `run`.

use crate::{
    table::{Table, files},
    transcripts::webvtt,
};
use serde_json::json;
use std::collections::BTreeMap;

const SUMMARY: &str = "# The gate\n\nThe party reached the gate and paid the warden. Wren cast Fireball at the door.\n";

/// A stretch of talk about `topic`, in which Noor casts `spell`.
fn talk(topic: &str, spell: &str) -> Vec<String> {
    let line =
        |at: usize| format!("{}: Is the {topic} number {at} a {topic} too?", ["Ilse", "Noor", "Ilse", "Kit"][at % 4]);
    let called = "Ilse: What do you do, Wren?".to_owned();
    (0..24)
        .map(line)
        .chain([called.clone(), format!("Noor: I cast {spell}."), called, "Noor: I wait.".into()])
        .collect()
}

fn text(topic: &str, spell: &str) -> String {
    talk(topic, spell).join("\n")
}

fn captions(topic: &str, spell: &str) -> String {
    webvtt(talk(topic, spell))
}

/// Each published session with the spells cast in it, in order.
fn casts(table: &Table) -> BTreeMap<String, String> {
    let ids = files(&table.path("out/sessions"))
        .into_keys()
        .filter_map(|path| Some(path.strip_suffix("/spells.json")?.to_owned()));
    let spells = |id: &str| {
        Vec::from_iter(table.records(id, "spells").iter().map(|cast| cast["spell"].as_str().unwrap().to_owned()))
    };
    ids.map(|id| (id.clone(), spells(&id).join(", "))).collect()
}

#[track_caller]
fn assert_casts(table: &Table, expected: &[(&str, &str)]) {
    assert_eq!(casts(table), expected.iter().map(|(id, spells)| (id.to_string(), spells.to_string())).collect());
}

#[test]
fn a_campaign_with_every_layout_gets_exactly_its_sessions() {
    let table = Table::empty();
    let bare = Vec::from_iter(talk("barn", "Sleep").iter().map(|line| line.split_once(": ").unwrap().1.to_owned()));
    let segments = bare.iter().zip(0..).map(|(text, start)| json!({"start": start, "text": text}));
    let subrip = |lines: &[String]| webvtt(lines).replace("WEBVTT\n", "").replace(".000", ",000");
    let campaign = [
        ("nights/20310517/call.transcript.vtt", captions("gate", "Light")),
        ("nights/20310517/summary.md", SUMMARY.into()),
        ("nights/20310517/gm-notes.txt", "Remember: the warden lies.".into()),
        ("nights/20310517/scenes/01-gate.md", format!("## Summary\n\n{}", text("gate", "Light"))),
        ("nights/20310524/what happened.md", SUMMARY.into()),
        ("nights/old/20310404/call.vtt", captions("ford", "Bless")),
        ("nights/20310531/call.vtt", captions("mill", "Gui Dance")),
        ("nights/20310531/call.cleaned.vtt", captions("mill", "Guidance")),
        ("nights/20310607/part2.vtt", captions("crypt", "Mending")),
        ("nights/20310607/part1.vtt", captions("stair", "Shield")),
        ("nights/20310614/1-Ilse_0.vtt", webvtt(["A rat.", "It flees."])),
        ("nights/20310614/2-Noor_0.vtt", webvtt(["I cast Fire Bolt."])),
        ("sessions/s01.md", SUMMARY.into()),
        ("sessions/s02.txt", SUMMARY.replace("# The gate", "")),
        ("transcripts/s01.txt", text("well", "Haste")),
        ("transcripts/s01 (1).txt", text("well", "Haste")),
        ("transcripts/s01.sync-conflict-20310101-101010-ABCDEFG.txt", text("well", "Haste")),
        ("transcripts/s02.json", json!({"segments": Vec::from_iter(segments)}).to_string()),
        ("transcripts/s02.srt", subrip(&talk("barn", "Sleep"))),
        ("transcripts/s02.txt", bare.join("\n")),
        ("transcripts/s02.vtt", webvtt(&bare)),
        ("transcripts/s03-part1.txt", text("moor", "Fly")),
        ("transcripts/s03-part2.txt", text("tower", "Knock")),
        ("wiki/warden.md", "# The warden\n\n**Race:** dwarf\n**Wants:** coin\n".into()),
        ("todo.txt", "I need a map.".into()),
    ];
    campaign.iter().for_each(|(path, text)| table.write(path, text));
    let expected = [
        ("20310404", "Bless"),
        ("20310517", "Light"),
        ("20310531", "Guidance"),
        ("20310607", "Shield, Mending"),
        ("20310614", "Fire Bolt"),
        ("s01", "Haste"),
        ("s02", "Sleep"),
        ("s03", "Fly, Knock"),
    ];

    let found = table.json(&["init"]);
    let ids = found["sessions"].as_array().unwrap().iter().map(|session| session["id"].as_str().unwrap());
    assert_eq!(Vec::from_iter(ids), expected.map(|(id, _)| id));
    assert_eq!((&found["transcripts"], &found["unreadable"]), (&json!(["nights", "transcripts"]), &json!([])));
    assert_eq!(found["sessions"][2]["other_ids"], json!(["call", "call.cleaned"]));

    let said = table.say(&["run"]);
    assert!(
        said.status == 0 && said.err.contains("20310524") && said.err.contains("call.cleaned.vtt is read"),
        "{said:?}"
    );
    assert_casts(&table, &expected);
    assert_eq!(table.records("20310517", "spells")[0]["caster"], "Wren");
    assert!(campaign.iter().all(|(path, text)| table.read(path) == *text));

    table.write("nights/20310621/call.vtt", captions("pier", "Aid"));
    table.run();
    assert_eq!(casts(&table)["20310621"], "Aid");
}

#[test]
fn an_unclear_session_fails_with_its_choices_until_the_settings_name_one() {
    let table = Table::empty();
    table.write("20310517/gate.vtt", captions("gate", "Light"));
    table.write("20310517/ford.vtt", captions("ford", "Bless"));
    table.write("20310524/mill.vtt", captions("mill", "Aid"));
    table.json(&["init"]);
    let said = table.say(&["run"]);
    assert!(
        said.status == 1 && said.err.contains("20310517/gate.vtt") && said.err.contains("20310517/ford.vtt"),
        "{said:?}"
    );
    assert_casts(&table, &[("20310524", "Aid")]);

    for (file, spells) in [("gate", "Light"), ("ford", "Bless, Light")] {
        let line = format!("\"20310517/{file}.vtt\",");
        table.write("notarius.toml", table.read("notarius.toml").replace(&format!("# {line}"), &line));
        table.run();
        assert_casts(&table, &[("20310517", spells), ("20310524", "Aid")]);
    }
}

#[test]
fn without_the_setting_files_that_only_resemble_each_other_keep_their_own_ids() {
    let table = Table::empty();
    let sessions =
        [("call", "Aid"), ("call (1)", "Bless"), ("s2 part1", "Fly"), ("s2 part2", "Haste"), ("s3.cleaned", "Light")];
    sessions.iter().for_each(|(id, spell)| table.write(&format!("sessions/{id}.txt"), text(spell, spell)));
    table.write("sessions/call (2).txt", text("Bless", "Bless"));
    table.write("sessions/The Mill/zoom.vtt", captions("mill", "Sleep"));
    table.write("elsewhere/s9.txt", text("moor", "Knock"));
    table.run();
    assert_casts(&table, &[&sessions[..], &[("The Mill", "Sleep")]].concat());
}

#[test]
fn the_setting_takes_globs_exclusions_and_paths_outside_the_campaign() {
    let table = Table::empty();
    table.write("../drive [2031]/Season 1/e1.txt", text("gate", "Light"));
    table.write("../drive [2031]/Season 2/e1.txt", text("ford", "Bless"));
    table.write("../drive [2031]/Season 2/e2.txt", text("private", "Aid"));
    table.write("../drive [2031]/Season 2/e3.md", text("mill", "Fly"));
    table.write("../drive [2031]/e4.key", text("key", "Knock"));
    table.write("told.txt", "The party was told of a gate, and that was the end of it.");
    let drive = "../drive [2031]";
    table.json(&["init", &format!("{drive}/**/*.{{txt,key}}"), &format!("!{drive}/*/e2.*"), "told.txt"]);
    table.run();
    assert_casts(&table, &[("Season 1 e1", "Light"), ("Season 2 e1", "Bless"), ("told", "")]);

    std::fs::rename(table.path(drive), table.path("../unplugged")).unwrap();
    let said = table.say(&["run"]);
    assert!(said.status == 2 && said.err.contains(drive), "{said:?}");
    assert_eq!(casts(&table).len(), 3);
}

#[test]
fn a_copy_that_is_passed_over_costs_no_call() {
    let table = Table::with_model();
    table.run();
    table.write("sessions/s1 (1).txt", table.read("sessions/s1.txt"));
    table.write("sessions/old/s2.txt", table.read("sessions/s2.txt"));
    let (report, calls) = table.run();
    assert_eq!((calls, crate::table::computed(&report).len(), casts(&table).len()), (vec![], 0, 2));
}

#[test]
fn a_page_shows_the_sessions_own_number_and_date() {
    let table = Table::empty();
    table.write("Session 8.txt", text("gate", "Light"));
    table.write("Session 9 2031-05-17.txt", text("ford", "Bless"));
    table.run();
    table.json(&["report", "--to", "site"]);
    let pages = files(&table.path("site/sessions")).into_values().map(|page| String::from_utf8(page).unwrap());
    let kickers: Vec<_> = pages
        .map(|page| page.split("class=\"kicker\">").nth(1).unwrap().split('<').next().unwrap().to_owned())
        .collect();
    assert_eq!(kickers, ["Session 8", "Session 9 · 17 May 2031"]);
}

#[test]
fn a_list_of_people_or_places_is_no_session() {
    let table = Table::empty();
    let list = "Orsolo: ferryman, greedy.\nMother Quill: heals for a fee.\nTazzik: kobold chief.\n";
    table.write("Townsfolk.txt", list);
    table.run();
    assert_casts(&table, &[("Townsfolk", "")]);

    table.write("Session 1.txt", text("gate", "Light"));
    table.write("Session 2.txt", "Ilse: The gate opens.\nNoor: Onward.\n");
    table.write("NPCs.txt", list);
    table.write("Stalls.md", "# Stalls\n\nCooper: sells barrels.\nChandler: sells rope.\n");
    table.json(&["init"]);
    table.run();
    assert_casts(&table, &[("Session 1", "Light"), ("Session 2", "")]);
}

#[test]
fn dated_sessions_go_by_the_calendar_and_so_does_the_party() {
    for ids in [
        ["Dec 7 2030", "Jan 5 2031", "Apr 6 2031"],
        ["12-07-2030", "01-05-2031", "02-02-2031"],
        ["07-12-2030", "05-01-2031", "02-02-2031"],
        ["28-12-30", "11-01-31", "01-02-31"],
        ["30-12-28", "31-01-11", "31-02-01"],
        ["one-shot", "Mill 2031-01-05", "Gate 2031-02-02"],
        ["s1 2031-06-01", "s2 2031-01-05", "s10 2031-02-02"],
    ] {
        let table = Table::empty();
        let topics = ["gate", "ford", "mill"];
        ids.iter().zip(topics).for_each(|(id, topic)| table.write(&format!("sessions/{id}.txt"), text(topic, "Light")));
        let member = |name, from, until| {
            format!("[[party]]\nplayer = 'Noor'\ncharacter = '{name}'\nfrom = '{from}'\nuntil = '{until}'\n")
        };
        table.write(
            "notarius.toml",
            format!("gm = 'Ilse'\n{}{}", member("Wren", ids[0], ids[1]), member("Tam", ids[2], ids[2])),
        );
        table.run();
        let manifest: serde_json::Value = serde_json::from_str(&table.read("out/manifest.json")).unwrap();
        assert_eq!(Vec::from_iter(manifest["sessions"].as_array().unwrap().iter().map(|one| &one["id"])), ids);
        assert_eq!(ids.map(|id| table.records(id, "spells")[0]["caster"].clone()), ["Wren", "Wren", "Tam"], "{ids:?}");
    }
}

#[test]
fn what_a_gm_wrote_to_read_aloud_is_no_session() {
    let table = Table::empty();
    let scene =
        "Reeve: Welcome, you must be tired.\nPorter: Shall I send them off?\nReeve: No.\nPorter: As you wish.\n";
    let hall = "You step into a hall of black glass. Your torches gutter in the wind. Before you stands a throne.\n";
    table.write("Session 1/call.txt", text("gate", "Light"));
    table.write("Session 1/reeve.txt", scene);
    table.write("Session 2/boxed text.txt", scene);
    table.write("Session 3/Thronsaal.txt", scene);
    table.write("Session 4/hall.txt", hall);
    table.write("Session 6 prep.txt", scene);
    table.write("timeline.txt", "19:30 ford\n20:10 fight\n21:00 rest\n");
    table.write("Session 5/heist.txt", "Ilse: Who goes?\nNoor: I cast Bless.\nIlse: Fine.\n");
    let said = table.say(&["run"]);
    assert!(said.status == 0 && said.err.contains("passed over"), "{said:?}");
    assert_casts(&table, &[("Session 1", "Light"), ("Session 5", "Bless")]);
}

#[test]
fn a_remembered_choice_holds_only_for_the_same_bytes() {
    let table = Table::empty();
    let (whole, other) = (text("gate", "Light"), text("gate", "Sleep"));
    table.write("s1.txt", &whole);
    table.write("s1.cleaned.txt", &other);
    table.run();
    assert_casts(&table, &[("s1", "Sleep")]);

    table.write("s1.cleaned.txt", &other[..other.len() / 3]);
    table.run();
    assert_casts(&table, &[("s1", "Light")]);

    let mut kept = std::fs::read(table.path(".notarius/choices")).unwrap();
    *kept.iter_mut().nth_back(1).unwrap() ^= 1;
    table.write(".notarius/choices", kept);
    table.run();
    assert_casts(&table, &[("s1", "Light")]);
}

#[test]
fn notices_name_the_sessions_in_their_order() {
    let table = Table::empty();
    let ids = ["Dec 7 2030", "Jan 5 2031", "Apr 6 2031"];
    ids.iter().for_each(|id| table.write(&format!("{id}.txt"), format!("The gate\n\n{}", text(id, "Light"))));
    table.write("notarius.toml", "");
    let said = table.say(&["run"]).err;
    assert!(ids.map(|id| said.find(&format!("{id}: the opening line")).unwrap()).is_sorted(), "{said}");
    assert!(said.contains("in \"Dec 7 2030\" and 2 more"), "{said}");
}

#[test]
fn without_settings_a_run_points_to_init_and_offers_no_game_master_for_the_party() {
    let table = Table::empty();
    table.write("s1.txt", text("s1", "Light"));
    let said = table.say(&["run"]).err;
    assert!(said.contains("notarius init") && !said.contains("[[party]]"), "{said}");
}

#[test]
fn naming_a_recordings_folder_chooses_it_and_naming_several_joins_them() {
    let table = Table::empty();
    for (folder, topic, spell) in [("craig-kq", "gate", "Light"), ("craig-zb", "ford", "Bless")] {
        table.write(&format!("Session 3/{folder}/1-Ilse_0.vtt"), webvtt([format!("A {topic} is ahead.")]));
        table.write(&format!("Session 3/{folder}/2-Noor_0.vtt"), webvtt([format!("I cast {spell}.")]));
    }
    assert_eq!(table.say(&["run"]).status, 1);
    for (named, spells) in [
        ("'Session 3/craig-zb'", "Bless"),
        ("'Session 3/craig-kq/*.vtt'", "Light"),
        ("'Session 3/craig-zb', 'Session 3/craig-kq'", "Bless, Light"),
        ("'Session 3/craig-*'", "Light, Bless"),
    ] {
        table.write("notarius.toml", format!("transcripts = ['.', {named}]"));
        table.run();
        assert_casts(&table, &[("Session 3", spells)]);
    }
}

/// Captions that are long enough for a few minutes of talk to be short beside them.
fn long_captions() -> String {
    webvtt((0..20).flat_map(|at| talk(&format!("gate{at}"), "Light")).map(|line| line.replace("Kit:", "Kit Low:")))
}

#[test]
fn long_speech_without_labels_is_no_notes_and_read_shows_what_a_run_reads() {
    let table = Table::empty();
    let speech = |topic| String::from_iter((0..60).map(|at| format!("Okay, can I see {topic} {at} now?\n")));
    table.write("nights/Session 1/call.vtt", long_captions());
    table.write("nights/Session 1/phone.txt", speech("ford"));
    table.write("The Mill.txt", speech("mill"));
    let said = table.say(&["run"]);
    assert!(said.status == 1 && said.err.contains("or `nights/Session 1/phone.txt`"), "{said:?}");
    assert_casts(&table, &[("The Mill", "")]);

    table.write("notarius.toml", "transcripts = ['.', 'nights/Session 1/phone.txt']");
    for name in ["Session 1", "nights/Session 1/"] {
        assert_eq!(table.json(&["read", name])["units"][0]["text"], "Okay, can I see ford 0 now?");
    }
}

#[test]
fn identical_files_are_one_session_wherever_they_lie_unless_both_are_named() {
    let table = Table::empty();
    table.write("Session 1/call.vtt", captions("gate", "Light"));
    table.write("Session 1/call.cleaned.vtt", captions("gate", "Sleep"));
    table.write("Downloads/GMT20310510.vtt", captions("gate", "Light"));
    table.write("Session 2.txt", text("ford", "Bless"));
    table.write("A Ford.txt", text("ford", "Bless"));
    table.write("Session 3.txt", text("mill", "Haste"));
    let said = table.say(&["run"]).err;
    assert!(said.contains("A Ford.txt (Session 2.txt is read instead)"), "{said}");
    let sessions = [("Session 1", "Sleep"), ("Session 2", "Bless"), ("Session 3", "Haste")];
    assert_casts(&table, &sessions);

    // A stray copy in another session's folder does not take the original's place.
    table.write("Session 1/stray.txt", text("mill", "Haste"));
    table.write("notarius.toml", "transcripts = ['.', 'Session 1/call.cleaned.vtt', 'Session 2.txt', 'A Ford.txt']");
    table.run();
    assert_casts(&table, &[&sessions[..], &[("A Ford", "Bless")]].concat());
}

#[test]
fn a_private_session_is_not_sent_under_the_id_of_its_identical_copy() {
    for setting in ["model = 'builtin'", "ignore = 'Noor'"] {
        let table = Table::with_model();
        table.write("sessions/The Mill.txt", table.read("sessions/s2.txt"));
        table.add_settings(&format!("[sessions.'The Mill']\n{setting}"));
        let said = table.say(&["run"]);
        assert!(said.status == 2 && said.err.contains("nothing was sent") && said.err.contains("`s2`"), "{said:?}");
    }
}

#[test]
fn prep_under_a_sessions_name_is_passed_over_but_a_short_session_is_not() {
    let table = Table::empty();
    table.write("Session 1.vtt", long_captions());
    table.write("Session 2.md", "# Two\n\n**Reeve:** Who are you?\n**Porter:** Friends.\n**Reeve:** I doubt it.\n");
    table.write("Session 3.md", "# Three\n\nIlse: print maps\nNoor: away\nKit: owes rent\nBram: new dice\n");
    table.write("quotes.txt", "Noor: I eat the map.\nIlse: You do?\nNoor: I cast Sleep.\n");
    table.write("Session 4.md", "# Four\n\n**Kit:** Are we on?\n**Bram:** I cast Bless.\n**Kit:** Good.\n");
    table.write("Session 5.txt", "Sanne: Are we on?\nJoris: I cast Aid.\nSanne: Good.\n");
    let said = table.say(&["run"]).err;
    for name in ["Session 2.md", "Session 3.md", "quotes.txt"] {
        assert!(said.contains(&format!("{name} (notes, not speech)")), "{said}");
    }
    assert_eq!(Vec::from_iter(casts(&table).into_keys()), ["Session 1", "Session 4", "Session 5"]);
}

#[test]
fn beside_whole_evenings_a_page_of_prep_is_no_session_until_the_settings_name_it() {
    let table = Table::empty();
    table.write("Session 1.vtt", webvtt((0..60).flat_map(|at| talk(&format!("gate{at}"), "Light"))));
    let scene = |at| format!("Reeve: Who broke seal {at}?\nPorter: Not I, my lord.\nReeve: I cast Sleep.\n");
    let hall = |at| format!("You step into hall {at}, which is all of black glass. Before you stands a throne.\n\n");
    let prep = [
        ("Session 2.txt", String::from_iter((0..3).map(scene))),
        ("Session 3.md", String::from_iter((0..40).map(scene))),
        ("Session 4.txt", String::from_iter((0..60).map(hall))),
        ("Session 5.txt", "what does the reeve want? I think they go to the mill, so I need my map.\n".into()),
        ("Session 6.txt", "Oda: blunt, owes money\nHask: polite, frightened\nPorter: knows the password\n".into()),
    ];
    prep.iter().for_each(|(name, text)| table.write(name, text));
    table.write("Session 7.txt", "Ilse: Are we on?\nNoor: I cast Bless.\nIlse: Good.\n");
    let guests = Vec::from_iter((0..5).map(|at| text(&format!("ford{at}"), "Aid"))).join("\n");
    table.write("Session 8.txt", guests.replace("Ilse", "Sanne").replace("Noor", "Joris").replace("Kit", "Bram"));
    table.write("Session 9 transcript.txt", "Sanne: Are we on?\nJoris: I cast Aid.\nSanne: Good.\n");
    let said = table.say(&["run"]);
    assert!(said.status == 0 && said.err.contains("Session 2.txt (notes, not speech)"), "{said:?}");
    let sessions = Vec::from_iter(casts(&table).into_keys());
    assert_eq!(sessions, ["Session 1", "Session 7", "Session 8", "Session 9 transcript"]);

    table.write("notarius.toml", "transcripts = ['.', 'Session 2.txt']\n");
    table.run();
    assert_eq!(casts(&table)["Session 2"], "Sleep");
}
