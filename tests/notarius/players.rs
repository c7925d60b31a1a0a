//! `--players`: nothing hidden gets out, and nothing else is lost.

use crate::{
    model::Instead,
    sharing::{FORMATS, played},
    table::{Table, speech},
};
use notarius::RunOptions;
use serde_json::json;
use std::{collections::BTreeMap, fs};

const PLAYERS: &[&str] = &["--players", "--with-transcripts"];
const OBSIDIAN: &[&str] = FORMATS[1];

#[track_caller]
fn assert_no_trace(folder: &BTreeMap<String, String>, secrets: &[&str]) {
    for (path, text) in folder {
        let all = format!("{path}\n{text}").to_lowercase();
        assert!(
            !secrets.iter().any(|secret| all.contains(&secret.to_lowercase())),
            "{path} holds one of {secrets:?}:\n{text}"
        );
    }
}

fn hide_first(table: &Table, session: &str, lane: &str, more: &[&str]) -> String {
    let id = table.records(session, lane)[0]["id"].as_str().unwrap().to_owned();
    table.json(&[&["fix", "hide", &id], more].concat());
    id
}

#[test]
fn a_hidden_npc_leaves_no_trace_even_of_earlier_exports() {
    let table = Table::with_model();
    table.add_settings("[[glossary]]\nname = 'Tolliver Quince'\naliases = ['Tolliver', 'the Magpie']");
    table.edit("s1", |lines| {
        lines.push("Noor: Was QUINCE's hat in the hall? I cast Light.".into());
        lines.push("Ysane: Some speak of the magpie.".into());
        lines.push("Noor: I cast Tolliver Surprise.".into());
    });
    fs::rename(table.path("sessions/s2.txt"), table.path("sessions/s2 tolliver unmasked.txt")).unwrap();
    table.model.script(|call| match call.key {
        "summary" => {
            Some(Instead::Say(json!({"kind": "narrative", "title": "Of Tolliver", "summary": "A road."}).to_string()))
        }
        "npcs" => {
            let tie = r#""Marguerite","aliases":[],"description":"A local.","relationships":["#;
            Some(Instead::Say(
                call.answer().replace(tie, &format!(r#"{tie}{{"target":"Quince","relationship":"spy"}}"#)),
            ))
        }
        _ => None,
    });
    table.run();
    for (at, command) in FORMATS.into_iter().enumerate() {
        assert!(table.share(command, &format!("to{at}"), &[]).values().any(|text| text.contains("Quince")));
    }
    let id =
        table.output("campaign/npcs.json")["records"][1]["appearances"][0]["records"][0].as_str().unwrap().to_owned();
    table.json(&["fix", "hide", &id]);
    for (at, command) in FORMATS.into_iter().enumerate() {
        let folder = table.share(command, &format!("to{at}"), PLAYERS);
        assert_no_trace(
            &folder,
            &["tolliver", "quince", "magpie", "milestone s1-7", "milestone s2-27", &id, "notarius fix"],
        );
        assert!(folder.values().any(|text| text.contains("Marguerite says hello at milestone s1-47")));
    }
}

#[test]
fn a_hidden_event_takes_its_lines_and_the_text_that_rests_on_them() {
    let table = Table::with_model();
    table.model.script(|call| match call.key {
        "summary" if call.prompt.contains("That is s1-3.") => Some(Instead::Say(
            json!({"kind": "narrative", "title": "Arson", "summary": "Wren starts a blaze."}).to_string(),
        )),
        "npcs" if call.prompt.contains("s1-") => {
            Some(Instead::Say(call.answer().replace("A local.", "Heard: cast Fire Bolt. That is s1-3.")))
        }
        _ => None,
    });
    table.run();
    let id = hide_first(&table, "s1", "spells", &[]);
    for (at, command) in FORMATS.into_iter().enumerate() {
        let folder = table.share(command, &format!("to{at}"), PLAYERS);
        assert_no_trace(&folder, &[&id, "is s1-3.", "arson", "blaze"]);
        assert!(
            ["is s2-3.", "Tolliver", "On the road"].iter().all(|kept| folder.values().any(|text| text.contains(kept)))
        );
    }
    // The numbers leave no gap to wonder about, and still lead to the right lines.
    let plain = table.texts("to2");
    assert!(plain["npcs/tolliver.md"].contains("[line 7](../transcripts/s1-transcript.md#l7)"));
    assert!(plain["transcripts/s1-transcript.md"].contains("`7` **GM:** Tolliver says"));
}

#[test]
fn an_npc_hidden_in_one_session_is_still_met_in_the_others() {
    let table = played();
    hide_first(&table, "s2", "npcs", &["--only-here"]);
    let plain = table.share(FORMATS[2], "plain", PLAYERS);
    assert_no_trace(&plain, &["milestone s2-7", "milestone s2-27"]);
    assert!(plain["npcs/tolliver.md"].contains("milestone s1-7") && !plain["npcs/tolliver.md"].contains("s2"));
}

#[test]
fn a_relative_of_a_hidden_npc_keeps_the_family_name() {
    let table = Table::with_model();
    table.model.script(|call| {
        let named =
            call.answer().replace(r#""Tolliver","aliases":[]"#, r#""Tolliver Vane","aliases":["Tolliver","Vane"]"#);
        let named = named.replace(r#""Marguerite","aliases":[]"#, r#""Marguerite Vane","aliases":["Marguerite"]"#);
        (call.key == "npcs").then_some(Instead::Say(named))
    });
    table.run();
    table.json(&["fix", "hide", "Tolliver Vane"]);
    let plain = table.share(FORMATS[2], "plain", PLAYERS);
    assert_no_trace(&plain, &["tolliver"]);
    assert!(plain["npcs/marguerite-vane.md"].contains("milestone s1-47"));
}

#[test]
fn another_formats_files_in_the_folder_are_taken_back() {
    let table = played();
    table.share(FORMATS[0], "shared", &[]);
    table.json(&["fix", "hide", "Tolliver"]);
    assert_no_trace(&table.share(FORMATS[3], "shared", PLAYERS), &["tolliver"]);
    let both = table.share(FORMATS[0], "shared", PLAYERS);
    assert!(both.contains_key("spells.csv") && both.contains_key("index.html"));
    assert!(!both.contains_key("campaign/pipeline.html") && !both.contains_key("campaign/review.html"));

    table.share(FORMATS[3], "shared/mine", &[]);
    table.assert_refuses(FORMATS[0], "shared", PLAYERS, "another export");
}

#[test]
fn the_players_folder_does_not_take_the_game_masters_copy() {
    let table = played();
    table.json(&["fix", "hide", "Tolliver"]);
    table.share(FORMATS[0], "shared", PLAYERS);
    table.assert_refuses(FORMATS[0], "shared", &[], "--players");
}

#[test]
fn a_correction_that_no_run_has_seen_is_waited_for() {
    let table = played();
    table.write("corrections.toml", "[[fix]]\nhide = 'Tolliver'\n");
    table.assert_refuses(FORMATS[0], "shared", PLAYERS, "notarius run");
    assert!(table.try_share(FORMATS[0], "site", &[]).err.contains("not in force"));
    table.run();
    assert_no_trace(&table.share(FORMATS[0], "shared", PLAYERS), &["tolliver"]);
}

#[test]
fn a_hide_that_no_longer_applies_is_refused() {
    let table = played();
    hide_first(&table, "s1", "spells", &[]);
    table.edit("s1", |lines| lines[3] = "Noor: I quietly set the barn alight.".into());
    table.run();
    table.assert_refuses(FORMATS[0], "shared", PLAYERS, "not in force");
}

#[test]
fn a_stale_lane_is_refused_since_its_lines_may_have_moved() {
    let table = played();
    hide_first(&table, "s1", "spells", &[]);
    table.edit("s1", |lines| lines.insert(0, "Ysane: One more line, before all the others.".into()));
    table.model.script(|call| (call.key == "spell_casts").then_some(Instead::Refuse(400)));
    table.run_with(&RunOptions::default());
    table.assert_refuses(FORMATS[0], "shared", PLAYERS, "s1/spells");
    assert!(table.share(FORMATS[0], "site", &[])["sessions/s1.html"].contains("left from an earlier run"));
}

#[test]
fn words_in_a_hidden_npcs_note_are_neither_shown_nor_lost() {
    let table = played();
    table.share(OBSIDIAN, "vault", &[]);
    let append = |path: &str, words: &str| table.write(path, table.read(path) + words);
    append("vault/NPCs/Tolliver.md", "He is the traitor.\n");
    append("vault/NPCs/Marguerite.md", "Fond of pears. Works for Tolliver.\n");
    table.json(&["fix", "hide", "Tolliver"]);
    table.assert_refuses(OBSIDIAN, "vault", PLAYERS, "Marguerite.md");
    table.change("vault/NPCs/Marguerite.md", " Works for Tolliver.", "");
    table.assert_refuses(OBSIDIAN, "vault", PLAYERS, "Tolliver.md");
    fs::rename(table.path("vault/NPCs/Tolliver.md"), table.path("vault/Traitor.md")).unwrap();
    table.assert_refuses(OBSIDIAN, "vault", PLAYERS, "Traitor.md");

    fs::rename(table.path("vault/Traitor.md"), table.path("Traitor.md")).unwrap();
    let vault = table.share(OBSIDIAN, "vault", PLAYERS);
    assert_no_trace(&vault, &["tolliver", "traitor"]);
    assert!(vault["NPCs/Marguerite.md"].contains("Fond of pears."));
}

#[test]
fn a_hidden_npc_stays_hidden_under_a_new_name() {
    let table = played();
    let id = hide_first(&table, "s1", "npcs", &[]);
    let hidden = table.records("s1", "npcs")[0]["name"].clone();
    let other = if hidden == "Tolliver" { "Marguerite" } else { "Tolliver" };
    table.json(&["fix", "set", &id, "name=Lord Vane"]);
    table.json(&["fix", "merge", other, "Lord Vane"]);
    assert_no_trace(&table.share(FORMATS[0], "shared", PLAYERS), &["vane", "tolliver", "marguerite"]);
}

#[test]
fn a_players_own_words_outlast_a_merge() {
    let table = played();
    table.share(OBSIDIAN, "vault", PLAYERS);
    table.write("vault/NPCs/Tolliver.md", table.read("vault/NPCs/Tolliver.md") + "We owe him.\n");
    table.json(&["fix", "merge", "Tolliver", "Marguerite"]);
    assert!(table.share(OBSIDIAN, "vault", PLAYERS)["NPCs/Tolliver.md"].contains("We owe him."));
}

/// All that the Markdown copy for players says.
fn handout(table: &Table, more: &[&str]) -> String {
    table.share(FORMATS[2], "handout", &[&["--players"], more].concat()).into_values().collect()
}

fn with_lines(lines: &str) -> Table {
    let table = Table::in_one_pass();
    table.write("sessions/s1.txt", format!("{lines}\n{}", speech("s1", 40)));
    table.run();
    table
}

const TRANSCRIPTS: &[&str] = &["--with-transcripts"];

#[test]
fn by_default_players_get_only_what_records_quote() {
    let table = with_lines("Noor: My test results came back.");
    for (at, command) in FORMATS.into_iter().enumerate() {
        let folder = table.share(command, &format!("to{at}"), &["--players"]);
        assert_no_trace(&folder, &["test results", "step s1-", "transcripts/s1", "s1 transcript"]);
        assert!(folder.values().any(|text| text.contains("Wren: I cast Fire Bolt.")));
    }
    assert_eq!(table.json(&["search", "results", "--players"])["total_lines"], 0);
    assert_eq!(table.json(&["search", "results", "--players", "--with-transcripts"])["total_lines"], 1);
}

#[test]
fn people_appear_as_their_characters() {
    let table = Table::in_one_pass();
    table.add_settings("[[party]]\nplayer = 'Will'\ncharacter = 'Bram'");
    let lines = "Ysane: Will you help, Will? Ask Noor Haddad.\nWill: YSANE'S dice will do.\nOrsolya: Hello.\n\
                 Noor: Orsolya, I am Noor Haddad.\nWill: Well done, Haddad.\nNoor and Will: Yes.\n";
    table.write("sessions/s1.txt", format!("{lines}{}", speech("s1", 20)));
    table.run();
    let text = table.share(&["export", "transcripts"], "clean", &["--players"]).remove("s1.txt").unwrap();
    let shown = "GM: Will you help, Bram? Ask Wren.\nBram: GM'S dice will do.\nGuest: Hello.\n\
                 Wren: Guest, I am Wren.\nBram: Well done, Wren.\nWren and Bram: Yes.\n";
    assert!(text.starts_with(shown), "{text}");
}

#[test]
fn a_persons_name_that_is_an_everyday_word_goes_wherever_it_is_a_person() {
    let table = Table::in_one_pass();
    table
        .add_settings("[[party]]\nplayer = 'Mark'\ncharacter = 'Bram'\n[[party]]\nplayer = 'Grace'\ncharacter = 'Zia'");
    let lines = "Mark: Well, thanks grace.\nGrace: I ask mark and grace to leave a mark. MARK You bow with grace.\n";
    table.write("sessions/s1.txt", format!("{lines}{}", speech("s1", 20)));
    table.run();
    let text = table.share(&["export", "transcripts"], "clean", &["--players"]).remove("s1.txt").unwrap();
    let shown = "Bram: Well, thanks Zia.\nZia: I ask Bram and Zia to leave a mark. Bram You bow with grace.\n";
    assert!(text.starts_with(shown), "{text}");
}

#[test]
fn table_talk_stays_out_when_its_scene_is_rejected() {
    let table = Table::in_one_pass();
    let talk = json!({"start": 1, "continues": false, "kind": "meta", "title": "Lunch", "summary": "They order."});
    table.model.script(move |call| {
        let mut answer: serde_json::Value = serde_json::from_str(&call.answer()).ok()?;
        *answer.get_mut("scenes").filter(|_| call.prompt.contains("test results"))?.get_mut(0)? = talk.clone();
        Some(Instead::Say(answer.to_string()))
    });
    table.write("sessions/s1.txt", format!("Noor: My test results came back.\n{}", speech("s1", 80)));
    table.run();
    let scene = &table.records("s1", "scenes")[0];
    assert_eq!(scene["kind"], "meta");
    table.json(&["fix", "reject", scene["id"].as_str().unwrap()]);
    assert!(!handout(&table, TRANSCRIPTS).contains("test results"));
}

#[test]
fn a_hidden_npc_who_is_a_player_character_does_not_take_the_character() {
    let table = played();
    table.json(&["fix", "hide", "Tolliver"]);
    table.json(&["fix", "merge", "Tolliver", "Wren"]);
    let text = handout(&table, TRANSCRIPTS);
    assert!(!text.contains("Tolliver") && text.contains("Wren: I cast Fire Bolt."), "{text}");
}

#[test]
fn a_secret_is_shown_again_by_the_name_that_it_has_now() {
    for change in [["rename", "Tolliver", "Tavish"], ["spelling", "Tavish", "Tolliver"]] {
        let table = played();
        table.json(&["fix", "hide", "Tolliver"]);
        table.json(&[&["fix"], &change[..]].concat());
        table.json(&["fix", "unhide", "Tavish"]);
        assert!(handout(&table, &[]).contains("Tavish"));
    }
}

#[test]
fn an_everyday_word_goes_only_where_it_means_what_is_hidden() {
    let table = with_lines("Ysane: You find a Book.\nNoor: I open the book.\nNoor: We book a room.");
    table.edit("s2", |lines| {
        lines.extend(["Noor: I read the book of tides.", "Noor: Who has the Book?"].map(String::from))
    });
    table.run();
    table.json(&["fix", "hide", "Book"]);
    let text = handout(&table, TRANSCRIPTS);
    assert!(!text.contains("Book") && !text.contains("open the book"), "{text}");
    assert!(text.contains("We book a room") && text.contains("the book of tides"), "{text}");
}

#[test]
fn hiding_lists_the_names_that_sound_the_same_until_they_are_parted() {
    let table = with_lines("Ysane: Cathrin says hello.");
    table.edit("s2", |lines| lines.push("Ysane: Kathryn says goodbye.".into()));
    table.run();
    assert_eq!(table.json(&["fix", "hide", "Cathrin"])["also_hidden"], json!([{"with": "Cathrin", "name": "Kathryn"}]));
    assert!(!handout(&table, TRANSCRIPTS).contains("goodbye"));
    table.json(&["names", "dismiss", "Cathrin", "Kathryn"]);
    assert!(handout(&table, &["--yes"]).contains("Kathryn says goodbye"));
}

#[test]
fn a_far_off_mishearing_goes_where_it_is_said_beside_the_name_and_not_elsewhere() {
    let table = with_lines(
        "Ysane: Isembard says that the vault is open.\nNoor: I follow Isembard down.\nNoor: Does Ezembart have a key?\n\
         Ysane: No, and Izenbold looks afraid.\nNoor: I calm Izenbold, and ask Izenbold why.\n\
         Ysane: So Eason Bard lies to you.\nNoor: Then I leave Eason Bard and Izenbold there.\nNoor: I write to Ondrej.",
    );
    table.edit("s2", |lines| {
        lines.extend(["Noor: We ride to Essenbrook.", "Ysane: In Essenbrook it rains."].map(String::from))
    });
    table.run();
    let said = table.say(&["fix", "hide", "Isembard"]).out;
    assert!(
        ["Ezembart", "Izenbold", "Eason Bard"].iter().all(|heard| said.replace('\n', " ").contains(heard)),
        "{said}"
    );
    let folder = table.share(&["export", "transcripts"], "clean", &["--players"]);
    assert_no_trace(&folder, &["isembard", "ezembart", "izenbold", "eason"]);
    assert!(folder["s1.txt"].contains("Ondrej") && folder["s2.txt"].contains("In Essenbrook it rains"));
}

#[test]
fn a_hidden_lord_does_not_take_his_relatives() {
    let table = crate::sharing::with_npcs(&["Lord Vashtel", "Ilse Vashtel", "Corwin Vashtel"]);
    table.run();
    assert_eq!(table.json(&["fix", "hide", "Lord Vashtel"])["also_hidden"], json!([]));
}

#[test]
fn a_transcript_that_is_saved_again_with_the_same_words_is_no_change() {
    let table = played();
    table.write(
        "sessions/s1.txt",
        table.read("sessions/s1.txt").replace("hedges and", "hedges  and").replace('\n', "\r\n"),
    );
    table.share(FORMATS[3], "shared", PLAYERS);
}

#[test]
fn scenes_keep_the_titles_that_give_nothing_away() {
    let table = Table::example();
    table.run();
    table.json(&["fix", "hide", "Lucan Sprake"]);
    let folder = table.share(FORMATS[3], "sheets", &["--players"]);
    assert_no_trace(&folder, &["lucan", "sprake", "snuffer", "renske", "kwame"]);
    let titles = |csv: &str| Vec::from_iter(csv.lines().skip(1).map(|row| row.split(',').nth(3).unwrap().to_owned()));
    let (all, shown) = (titles(&table.share(FORMATS[3], "mine", &[])["scenes.csv"]), titles(&folder["scenes.csv"]));
    assert!(shown.iter().all(|title| title.len() > 2));
    assert!(3 * shown.iter().filter(|title| all.contains(title)).count() > 2 * shown.len(), "{shown:?}");
}

#[test]
fn the_story_does_not_retell_what_is_hidden() {
    let table = with_lines("Noor: We must rob the abbey.\nYsane: We learn that eels sing.");
    table.edit("s2", |lines| lines.push("Noor: We did finish the errand.".into()));
    table.model.script(|call| {
        let answer = call.answer_with(json!({"same_threads": [{"entries": [1, 2]}]}));
        Some(Instead::Say(answer.replace("A long walk", "The abbey job")))
    });
    table.json(&["policy", "bump", "recap.extract"]);
    table.run();
    assert!(table.share(FORMATS[3], "mine", &[])["sessions.csv"].contains(r#""s1","The abbey job""#));
    hide_first(&table, "s1", "threads", &[]);
    let folder = table.share(FORMATS[3], "sheets", &["--players"]);
    assert!(folder["sessions.csv"].contains(r#""s1","""#) && !folder["recap.csv"].contains("abbey"));
    assert!(folder["recap.csv"].contains("eels sing") && folder["threads.csv"].contains("finish the errand"));

    let sentence = table.records("s1", "recap").into_iter().find(|it| it.to_string().contains("eels")).unwrap();
    table.json(&["fix", "hide", sentence["id"].as_str().unwrap()]);
    assert_no_trace(&table.share(FORMATS[3], "sheets", PLAYERS), &["eels"]);
}

#[test]
fn any_change_since_the_run_is_waited_for() {
    type Change = fn(&Table);
    let changes: [(&str, Change); 4] = [
        ("s1", |table| table.edit("s1", |lines| _ = lines.pop())),
        ("s2", |table| fs::remove_file(table.path("sessions/s2.txt")).unwrap()),
        ("notarius.toml", |table| table.add_settings("[sessions.s1]\nignore = 'Noor'")),
        ("corrections.toml", |table| table.write("corrections.toml", "[[fix]]\nspelling = 'A'\nheard = ['Bee']")),
    ];
    for (cause, change) in changes {
        let table = played();
        table.add_settings("# A comment changes nothing.");
        table.share(FORMATS[3], "shared", PLAYERS);
        change(&table);
        table.assert_refuses(FORMATS[3], "shared", PLAYERS, cause);
    }
}

#[test]
fn a_folder_shows_what_it_has_kept_hidden_only_when_told_to() {
    let table = played();
    table.json(&["fix", "hide", "Tolliver"]);
    table.json(&["fix", "hide", "Marguerite"]);
    table.share(FORMATS[0], "handout", &["--players"]);
    table.json(&["fix", "unhide", "Tolliver"]);
    table.assert_refuses(FORMATS[2], "handout", &["--players"], "--yes");
    let text = handout(&table, &["--yes"]);
    assert!(text.contains("Tolliver") && !text.contains("Marguerite"));
    handout(&table, &[]);
}

#[test]
fn a_hidden_name_in_the_finished_bytes_stops_the_export() {
    let table = Table::in_one_pass();
    table.add_settings(
        "[lanes.finds]\ntask = 'List what is found.'\nfields = { title = 'string', tolliver = 'string?' }",
    );
    table.run();
    table.json(&["fix", "hide", "Tolliver"]);
    table.assert_refuses(FORMATS[3], "sheets", PLAYERS, "finds.csv");
}

#[test]
fn the_game_master_is_told_of_an_npc_whom_players_still_see() {
    let table = played();
    let badge =
        || table.share(FORMATS[0], "site", &[])["npcs/tolliver.html"].contains(r#"NPC <span class="badge">hidden"#);
    hide_first(&table, "s2", "npcs", &["--only-here"]);
    assert!(!badge());
    table.json(&["fix", "hide", "Tolliver"]);
    assert!(badge());
}

#[test]
fn no_export_has_a_character_that_reverses_text() {
    let table = with_lines("Ysane: You find a lamp \u{202e}nwod edispu\u{2066}, and Edda says so.");
    for (at, command) in FORMATS[1..].iter().chain([&&["export", "transcripts"][..]]).enumerate() {
        let folder = table.share(command, &format!("to{at}"), &[]);
        assert_no_trace(&folder, &["\u{202e}", "\u{2066}"]);
        assert!(folder.values().any(|text| text.contains("lamp nwod")));
    }
}

#[test]
fn what_remembers_a_secret_is_written_as_it_always_was() {
    let table = Table::empty();
    table.write(
        "notarius.toml",
        "gm = 'Ysane'\n[[party]]\nplayer = 'Noor'\ncharacter = 'Wren'\n[sessions.s1]\nmodel = 'builtin'",
    );
    table.write("sessions/s1.txt", "Ysane: You see a rat.\nNoor: I cast Fire Bolt.\n");
    table.run();
    hide_first(&table, "s1", "spells", &[]);
    assert!(table.read("corrections.toml").contains(r#"lines = ["00000000792ae96a8b556ed30000000000000000"]"#));
    assert!(table.share(FORMATS[3], "sheets", PLAYERS)[".notarius-files.json"].contains("16852730363852487646"));
    assert!(
        table
            .read(".notarius/private-sessions.json")
            .starts_with(r#"{"format":1,"by_table":{"s1":[[88533034157087029,"#)
    );
}
