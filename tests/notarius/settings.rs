//! Bad settings and bad transcripts: the error names the place, and nothing is lost.

use crate::table::{Table, files};
use notarius::{RunOptions, Status};

#[test]
fn a_settings_error_names_the_line_and_the_remedy_and_changes_nothing() {
    let cases = [
        ("name = 'x'\nmodle = 'builtin'", 2, "`model`"),
        ("[[party]]\nplayer = 'A'\ncharacter = 'B'\nuntill = 's2'", 4, "`until`"),
        ("\n[lanes.spells.normalize]\nmerge_witin = 3", 3, "`merge_within`"),
        ("[lanes.spells.normalize]\nmerge_within = -1", 2, "merge_within"),
        ("\n\n[lanes.spels.normalize]\nmerge_within = 3", 3, "`spells`"),
        ("model = 'locl'\n[models.local]\nprovider = 'ollama'\nname = 'm'", 1, "`local`"),
        ("[models.m]\nname = 'm'\nprovider = 'antropic'", 3, "`anthropic`"),
        ("[models.m]\nname = 'm'\nprovider = 'ollama'\nconcurrency = 0", 4, "concurrency"),
        ("[[party]]\ncharacter = 'A'\n[[party]]\ncharacter = 'B'\nfrom = 's10'\nuntil = 's9'", 6, "swap"),
        ("[chunks]\nmax_bytes = 1000\nmin_bytes = 2000", 3, "min_bytes"),
        ("[lanes.npcs]\nenabled = false", 2, "`spells` needs `npcs`"),
        ("[lanes.scenes]\nchunker = 'content'", 2, "does not apply"),
        ("name = 'x'\ngm = “Ysane”", 2, "typographic quotes"),
        ("[lanes.quests]\ntask = 'List.'\nfields = { title = 'text' }", 3, "no field type"),
        ("[lanes.quests]\ntask = 'List.'\nfields = { title = 'string' }\nidentity = ['name']", 4, "\"name\""),
        ("[lanes.quests]\nfields = { title = 'string' }", 1, "needs a `task`"),
        ("[lanes.'../quests']\ntask = 'List.'\nfields = { title = 'string' }", 3, "cannot name a lane"),
        ("[bumps]\nspells.mappin = 1", 2, "`mapping`"),
    ];
    for (settings, line, remedy) in cases {
        let table = Table::with_model();
        table.write("notarius.toml", settings);
        let before = files(&table.dir());
        let said = table.say(&["run"]);
        assert_eq!(said.status, 2, "{settings}: {said:?}");
        assert!(
            said.err.contains(&format!("notarius.toml, line {line}:")) && said.err.contains(remedy),
            "{settings}: {said:?}"
        );
        assert_eq!(files(&table.dir()), before);
    }
}

#[test]
fn an_unknown_lane_session_profile_or_policy_is_bad_usage() {
    let table = Table::with_model();
    let before = files(&table.dir());
    let cases: [(&[&str], &str); 5] = [
        (&["run", "--lane", "spell"], "`spells`"),
        (&["run", "--session", "S1"], "`s1`"),
        (&["run", "--model", "tset"], "`test`"),
        (&["policy", "bump", "spells.normalise"], "`spells.normalize`"),
        (&["policy", "bump", "spells.prompt"], "no policy"),
    ];
    for (args, hint) in cases {
        let said = table.say(args);
        assert!(said.status == 2 && said.err.contains(hint), "{said:?}");
    }
    assert_eq!(files(&table.dir()), before);
}

#[test]
fn a_bump_keeps_the_rest_of_the_file_as_it_was() {
    for (before, after) in [
        ("# ours\r\nname = 'x' # really\r\n", "# ours\r\nname = 'x' # really\r\n\r\n[bumps]\r\nspells.mapping = 1\r\n"),
        ("[bumps]\nspells.mapping = 4 # why\n", "[bumps]\nspells.mapping = 5 # why\n"),
        ("[bumps.spells]\nextract = 1\n", "[bumps.spells]\nextract = 1\nmapping = 1\n"),
    ] {
        let table = Table::empty();
        table.write("notarius.toml", before);
        table.json(&["policy", "bump", "spells.mapping"]);
        assert_eq!(table.read("notarius.toml"), after);
    }
}

#[test]
fn policies_are_listed_by_short_name_scoped_name_and_value() {
    let table = Table::with_model();
    table.add_settings("[lanes.npcs.normalize]\nnear_misses = false");
    let policies = table.campaign().policies().unwrap();
    let listed = |value: &str| policies.iter().find(|policy| policy.value == value).unwrap();
    assert_eq!(listed("dnd.spells.extract_mapping.v1").scoped_name, "extract:spells:dnd/spells:mapping_policy");
    assert_eq!(listed("dnd.spells.validator.shape.v1").name, "spells.validate");
    assert_eq!(listed("dnd.npcs.normalize.v1").settings["near_misses"], false);
    for name in ["spells.prompt", "spells.response_schema", "spells.catalog"] {
        assert!(policies.iter().any(|policy| policy.name == name), "{name}");
    }
}

#[test]
fn the_order_of_the_party_and_glossary_changes_no_prompt() {
    let entries = [
        "[[party]]\nplayer = 'Ilse'\ncharacter = 'Bram'",
        "[[glossary]]\nname = 'Tolliver'",
        "[[glossary]]\nname = 'Marguerite'",
    ];
    let table = Table::with_model();
    let settings = table.read("notarius.toml");
    table.add_settings(&entries.join("\n"));
    table.run();
    let reversed = format!("{}\n{}\n{}\n[[party]]", entries[2], entries[1], entries[0]);
    table.write("notarius.toml", settings.replace("[[party]]", &reversed));
    assert!(table.run().1.is_empty());
}

#[test]
fn an_unreadable_transcript_fails_its_own_session_and_keeps_its_last_outputs() {
    let table = Table::with_model();
    table.run();
    let before = table.read("out/sessions/s1/npcs.json");
    table.write("sessions/s1.txt", b"Noor: Hello.\nOdile: Caf\xe9.\n");
    table.edit("s2", |lines| lines.insert(0, "Ysane: Hesper says beware.".into()));
    let (report, _) = table.run_with(&RunOptions::default());
    assert_eq!((report.status, report.failures.len()), (Status::Failed, 1));
    assert!(report.failures[0].message.starts_with("s1.txt, line 2:") && report.failures[0].hint.is_some());
    assert_eq!(table.read("out/sessions/s1/npcs.json"), before);
    assert_eq!(table.records("s2", "npcs")[0]["name"], "Hesper");
    assert_eq!(table.say(&["run"]).status, 1);
}

#[test]
fn a_prompt_file_that_no_manifest_names_is_pointed_out() {
    let table = Table::with_model();
    table.write("prompts/spells/tasks.md", "List the spells.");
    table.write("prompts/shared/system.md", "You keep records.");
    let (report, calls) = table.run();
    assert!(calls.iter().all(|call| call.prompt.starts_with("You keep records.")));
    assert!(matches!(&report.notices[..], [notice] if notice.contains("prompts/spells/tasks.md")));
}

#[test]
fn a_cancelled_run_asks_nothing_and_the_next_one_completes() {
    let (table, options) = (Table::with_model(), RunOptions::default());
    options.cancelled.store(true, std::sync::atomic::Ordering::Relaxed);
    let (report, calls) = table.run_with(&options);
    assert_eq!((report.status, calls.len()), (Status::Stopped, 0));
    table.run();
    table.assert_equals_a_cold_run();
}
