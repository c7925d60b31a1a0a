//! `report` and `export`: what they write, and what they leave alone.

use crate::{
    model::Instead,
    table::{Said, Table, files},
};
use regex::Regex;
use serde_json::json;
use std::{collections::BTreeMap, fs};

pub const FORMATS: [&[&str]; 4] = [&["report"], &["export", "obsidian"], &["export", "markdown"], &["export", "csv"]];

impl Table {
    pub fn try_share(&self, command: &[&str], to: &str, more: &[&str]) -> Said {
        self.say(&[command, &["--to", to], more].concat())
    }

    /// Every file of the folder, after a command that must succeed.
    pub fn share(&self, command: &[&str], to: &str, more: &[&str]) -> BTreeMap<String, String> {
        let said = self.try_share(command, to, more);
        assert_eq!(said.status, 0, "{said:?}");
        self.texts(to)
    }

    pub fn texts(&self, folder: &str) -> BTreeMap<String, String> {
        files(&self.path(folder)).into_iter().map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap())).collect()
    }

    /// The command must name `cause`, and leave the folder as it was.
    #[track_caller]
    pub fn assert_refuses(&self, command: &[&str], to: &str, more: &[&str], cause: &str) {
        let before = files(&self.path(to));
        let said = self.try_share(command, to, more);
        assert!(said.status == 2 && said.err.contains(cause), "{said:?}");
        assert!(before == files(&self.path(to)), "the folder changed");
    }

    pub fn change(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "{path} lacks {from:?}:\n{text}");
        self.write(path, text.replacen(from, to, 1));
    }
}

pub fn played() -> Table {
    let table = Table::with_model();
    table.run();
    table
}

/// A campaign whose model calls its NPCs by these names, and describes each by its name.
pub fn with_npcs(names: &[&str]) -> Table {
    let table = Table::with_model();
    let refs = json!([{"start_unit_id": 1, "end_unit_id": 1}]);
    let npc =
        |name| json!({"name": name, "aliases": [], "description": name, "relationships": [], "source_refs": refs});
    let reply = json!({"npcs": names.iter().map(npc).collect::<Vec<_>>()}).to_string();
    table.model.script(move |call| (call.key == "npcs").then(|| Instead::Say(reply.clone())));
    table
}

/// Each link in the folder's files, as the path of the file that it leads to and an anchor.
fn links(folder: &BTreeMap<String, String>, pattern: &str) -> Vec<(String, String)> {
    let pattern = Regex::new(pattern).unwrap();
    let found = folder.iter().flat_map(|(from, text)| pattern.captures_iter(text).map(move |link| (from, link)));
    let links = found.map(|(from, link)| {
        let path = if link["path"].is_empty() { from } else { link["path"].trim_start_matches("../") };
        (path.to_owned(), link.name("anchor").map_or("", |anchor| anchor.as_str()).to_owned())
    });
    let links: Vec<_> = links.collect();
    assert!(links.iter().any(|(_, anchor)| !anchor.is_empty()));
    links
}

#[test]
fn every_link_leads_to_a_file_and_a_line_that_exist() {
    let table = Table::example();
    table.run();
    assert_links_lead_somewhere(&table, &[]);
}

/// In the site, the vault and the Markdown that are written with the options `more`.
pub fn assert_links_lead_somewhere(table: &Table, more: &[&str]) {
    let share = |format: usize| table.share(FORMATS[format], &format!("linked{format}{}", more.concat()), more);
    let mut site = share(0);
    site.retain(|path, _| path != "assets/journal.js");
    for (path, anchor) in
        links(&site, r##"(?:href|src|action)="(?<path>[^"?#:]*)(?:\?[^"#]*)?(?:#(?<anchor>[^"]*))?""##)
    {
        let holds = |page: &String| anchor.is_empty() || page.contains(&format!("id=\"{anchor}\""));
        assert!(site.get(&path).is_some_and(holds) || path == "assets/journal.js", "{path}#{anchor}");
    }
    assert!(site.values().all(|text| !text.contains("http:") && !text.contains("https:")));

    let vault = share(1);
    for (path, anchor) in links(&vault, r"\[\[(?<path>[^#|\]]+)(?:#(?<anchor>[^|]+))?\|") {
        assert!(vault[&format!("{path}.md")].contains(&format!("{anchor}\n")), "{path}#{anchor}");
    }
    let plain = share(2);
    for (path, anchor) in links(&plain, r"\]\((?<path>[^#)]+)(?:#(?<anchor>[^)]+))?\)") {
        assert!(anchor.is_empty() && plain.contains_key(&path) || plain[&path].contains(&format!("id=\"{anchor}\"")));
    }
}

#[test]
fn an_npc_has_one_page_across_sessions_with_each_record_and_its_fix() {
    let table = played();
    let page = &table.share(FORMATS[0], "site", &[])["npcs/tolliver.html"];
    for session in ["s1", "s2"] {
        let records = table.records(session, "npc_interactions");
        let id = records.iter().find(|record| record["name"] == "Tolliver").unwrap()["id"].as_str().unwrap();
        assert!(page.contains(&format!("transcripts/{session}.html?record={id}#L8")), "{page}");
        for command in [format!("reject {id}"), format!("set {id} name="), format!("set {id} kind=")] {
            assert!(page.contains(&format!("notarius fix {command}")), "{command}");
        }
    }
    let hide = Regex::new("notarius fix hide (\\w+)").unwrap().captures(page).unwrap();
    table.json(&["fix", "hide", &hide[1]]);
    assert!(!table.share(FORMATS[0], "players", &["--players"]).contains_key("npcs/tolliver.html"));
}

#[test]
fn an_items_page_shows_each_event_once() {
    let table = Table::example();
    table.run();
    let site = table.share(FORMATS[0], "site", &[]);
    let pages = site.iter().filter(|(path, page)| path.starts_with("items/") && page.contains("item_occurrences"));
    assert!(pages.clone().count() > 3);
    for (path, page) in pages {
        let sessions = page.split("class=\"dated\"").filter(|session| session.contains("item_occurrences"));
        assert!(sessions.into_iter().all(|session| !session.contains("data-lane=\"items\"")), "{path}");
    }
}

#[test]
fn the_pipeline_page_says_why_a_stage_ran() {
    let table = played();
    table.campaign().bump("spells.normalize").unwrap();
    let why = table.run().0.reruns[0].why[0].clone();
    let page = &table.share(FORMATS[0], "site", &[])["campaign/pipeline.html"];
    assert!(page.contains(&format!("Why: {why}")) && page.contains("2 of 2 ran"), "{page}");
}

#[test]
fn rejected_records_are_shown_with_their_reasons() {
    let table = Table::with_model();
    table.edit("s1", |lines| lines.push("Noor: I try Soup of Ages.".into()));
    table.run();
    let rejected = &table.output("sessions/s1/spells.json")["rejected"][0];
    let review = &table.share(FORMATS[0], "site", &[])["campaign/review.html"];
    assert!(
        review.contains("Soup of Ages")
            && review.contains("catalog")
            && review.contains(rejected["id"].as_str().unwrap())
    );
}

#[test]
fn a_declared_lane_is_in_every_format() {
    let table = Table::with_model();
    table.add_settings("[lanes.side_quests]\ntask = 'List the quests.'\nfields = { title = 'string' }");
    table.run();
    let paths = ["lanes/side_quests.html", "Lanes/Side quests.md", "lanes/side-quests.md", "side_quests.csv"];
    for (at, (command, path)) in FORMATS.into_iter().zip(paths).enumerate() {
        assert!(table.share(command, &format!("to{at}"), &[])[path].contains("in chest s2-14"), "{path}");
    }
}

#[test]
fn a_sheet_has_a_row_for_each_record() {
    let table = played();
    let sheets = table.share(FORMATS[3], "sheets", &[]);
    let mut sheet = csv::Reader::from_reader(sheets["spells.csv"].as_bytes());
    let rows: Vec<BTreeMap<String, String>> = sheet.deserialize().map(Result::unwrap).collect();
    let records = [table.records("s1", "spells"), table.records("s2", "spells")].concat();
    assert_eq!(rows.len(), records.len());
    for (row, record) in rows.iter().zip(&records) {
        assert_eq!(json!([row["id"], row["spell"]]), json!([record["id"], record["spell"]]));
        assert_eq!(row["lines"], record["source_refs"][0]["start_unit_id"].to_string());
        assert!(row["evidence"].starts_with(&format!("Noor: I cast {}.", row["spell"])));
    }
}

#[test]
fn a_quotation_from_a_long_line_holds_what_the_record_names() {
    let table = Table::example();
    let preamble = "I think about the tide for a while. ".repeat(40);
    table.write("sessions/s04.txt", format!("Renske: It is dark.\nXimena: {preamble}I cast Witch Bolt.\n"));
    table.run();
    let sheets = table.share(FORMATS[3], "sheets", &[]);
    let row = sheets["spells.csv"].lines().last().unwrap();
    assert!(row.contains("Ximena: …") && row.contains("I cast Witch Bolt."), "{row}");
}

#[test]
fn markup_and_formulas_stay_text() {
    let markup = "<img src=x onerror=alert(1)></script> [[Trap]] ![a](b) %%gone%% #tag";
    let table = with_npcs(&[markup, "=HYPERLINK(1)", "@Sum"]);
    table.edit("s1", |lines| lines.extend([format!("Ysane: {markup}"), "Ysane: +1 sword, anyone?".into()]));
    table.run();
    for (at, command) in FORMATS[..3].iter().enumerate() {
        let folder = table.share(command, &format!("to{at}"), &[]);
        assert!(folder.values().any(|text| text.contains("onerror")));
        let active: &[_] =
            if at == 0 { &["<img", "></script> ["] } else { &["<img", "[[Trap", "![a]", "%%gone", " #tag"] };
        for (path, text) in &folder {
            assert!(!active.iter().any(|markup| text.contains(markup)), "{path}:\n{text}");
        }
    }
    let sheets = table.share(FORMATS[3], "sheets", &[]);
    let rows =
        ["npcs.csv", "transcripts.csv"].map(|name| csv::Reader::from_reader(sheets[name].as_bytes()).into_records());
    let cells: Vec<_> =
        rows.into_iter().flatten().flat_map(|row| row.unwrap().deserialize::<Vec<String>>(None).unwrap()).collect();
    assert!(["'=HYPERLINK(1)", "'@Sum", "'+1 sword, anyone?"].iter().all(|cell| cells.contains(&cell.to_string())));
    assert!(cells.iter().all(|cell| !cell.starts_with(['=', '+', '-', '@'])));
}

#[test]
fn names_become_file_names_that_every_system_takes() {
    let long = "Ж".repeat(150);
    let names =
        ["../../Escape", "CON", "Lpt1", "Q: who? *Me*", "Dot.", &format!("{long} Aa"), &format!("{long} Zorblat")];
    let table = with_npcs(&names);
    table.run();
    let linked = table.output("campaign/npcs.json")["records"].as_array().unwrap().len();
    assert!(linked >= names.len() - 1);
    let safe = Regex::new(r"^[\w-]([\w -]*[\w-])?\.(html|md)$").unwrap();
    for (at, command) in FORMATS[..3].iter().enumerate() {
        let folder = table.share(command, &format!("to{at}"), &[]);
        let paths: std::collections::BTreeSet<_> = folder.keys().map(|path| path.to_lowercase()).collect();
        let pages: Vec<_> = paths.iter().filter_map(|path| path.strip_prefix("npcs/")).collect();
        assert_eq!(pages.len(), linked);
        for name in pages {
            assert!(
                safe.is_match(name) && name.len() < 100 && !name.starts_with("con.") && !name.starts_with("lpt1."),
                "{name}"
            );
        }
    }
}

#[test]
fn only_what_differs_is_written_and_only_our_own_files_are_removed() {
    let table = played();
    table.write("site/npcs/mine.html", "mine");
    table.share(FORMATS[0], "site", &[]);
    assert_eq!(table.json(&["report", "--to", "site"])["written"], 0);

    fs::remove_file(table.path("sessions/s2.txt")).unwrap();
    table.run();
    let mut site = table.share(FORMATS[0], "site", &[]);
    assert_eq!(site.remove("npcs/mine.html").unwrap(), "mine");
    assert!(site == table.share(FORMATS[0], "fresh", &[]));
}

#[test]
fn a_file_in_the_way_stops_everything() {
    let table = played();
    table.write("site/index.html", "my own page");
    table.assert_refuses(FORMATS[0], "site", &[], "index.html");
    table.write("plain/npcs", "a file where a folder is to go");
    table.assert_refuses(FORMATS[2], "plain", &[], "npcs");

    table.share(FORMATS[3], "sheets", &[]);
    table.change("sheets/spells.csv", "Bless", "Bane");
    table.assert_refuses(FORMATS[3], "sheets", &[], "was edited");
}

#[test]
fn the_campaigns_own_folders_are_no_target() {
    let table = played();
    for to in [".", "out", "sessions/site", "site/../.notarius"] {
        table.assert_refuses(FORMATS[2], to, &[], "campaign's own");
    }
    table.assert_refuses(FORMATS[2], "notarius.toml", &[], "not a folder");
}

#[test]
fn the_list_of_files_is_not_trusted_outside_its_folder() {
    let table = played();
    let sheets = table.share(FORMATS[3], "sheets", &[]);
    table.write("copy.csv", &sheets["spells.csv"]);
    let mut list: serde_json::Value = serde_json::from_str(&sheets[".notarius-files.json"]).unwrap();
    let listed = &mut list["sections"]["csv"]["files"];
    let mut paths = vec!["../copy.csv".to_owned(), table.path("copy.csv").display().to_string()];
    #[cfg(unix)]
    std::os::unix::fs::symlink(table.dir(), table.path("sheets/link")).unwrap();
    paths.push("link/copy.csv".to_owned());
    paths.iter().for_each(|path| listed[path] = listed["spells.csv"].clone());
    table.write("sheets/.notarius-files.json", list.to_string());
    assert_eq!(table.json(&["export", "csv", "--to", "sheets"])["removed"], 0);
    assert!(table.path("copy.csv").exists());
}

#[test]
fn an_export_beside_the_transcripts_is_not_taken_for_a_session() {
    let table = Table::empty();
    table.write("s1.txt", crate::table::speech("s1", 20));
    table.assert_refuses(FORMATS[2], "notes", &[], "has not been run");
    table.run();
    table.share(FORMATS[2], "notes", &[]);
    assert_eq!(table.campaign().sessions().unwrap(), ["s1"]);
}

#[test]
fn a_run_of_one_session_still_shows_them_all() {
    let table = played();
    let whole = table.share(FORMATS[2], "notes", &[]);
    table.json(&["run", "--session", "s2", "--lane", "spells"]);
    assert!(whole == table.share(FORMATS[2], "notes", &[]));
}

#[test]
fn a_note_keeps_what_the_user_wrote_wherever_it_is() {
    let table = played();
    table.share(FORMATS[1], "vault", &[]);
    let path = "vault/NPCs/Tolliver.md";
    // As Obsidian saves properties: without quotes.
    table.change(path, "type: \"npc\"\naliases: []", "type: npc\ntags:\n  - ally\naliases:\n  - Tolly");
    table.change(path, "\n---\n", "\n--- \nAbove it all.\n");
    table.change(path, "# Tolliver\n", "# Tolliver\nIn the middle,\n\nover two paragraphs.\n");
    table.write(path, (table.read(path) + "\n## Mine\nOwes us money.\n").replace('\n', "\r\n"));

    fs::rename(table.path("sessions/s2.txt"), table.path("sessions/s3.txt")).unwrap();
    table.run();
    let note = &table.share(FORMATS[1], "vault", &[])["NPCs/Tolliver.md"];
    let own =
        ["tags:\n  - ally\n", "- \"Tolly\"", "Above it all.", "In the middle,\n\nover two", "## Mine\nOwes us money."];
    assert!(own.iter().all(|words| note.matches(words).count() == 1), "{note}");
    assert_eq!(note.matches("type:").count(), 1, "{note}");
    assert!(note.contains("Sessions/s3") && !note.contains("Sessions/s2"), "{note}");
    assert_eq!(table.json(&["export", "obsidian", "--to", "vault"])["written"], 0);
}

#[test]
fn a_note_whose_records_are_gone_stays_only_for_the_users_words() {
    let table = played();
    table.share(FORMATS[1], "vault", &[]);
    table.write("vault/Sessions/s2.md", table.read("vault/Sessions/s2.md") + "A fine night.\n");
    fs::remove_file(table.path("sessions/s2.txt")).unwrap();
    table.run();
    let vault = table.share(FORMATS[1], "vault", &[]);
    assert!(vault["Sessions/s2.md"].contains("A fine night.") && !vault["Sessions/s2.md"].contains("Fire Bolt"));
    assert!(!vault.contains_key("Transcripts/s2 transcript.md"));
}
