//! The story as it is read: the first page, a session's page, dossiers, threads and `notarius recap`.

use crate::{
    model::Instead,
    sharing::{FORMATS, assert_links_lead_somewhere},
    table::Table,
};
use regex::Regex;
use serde_json::{Value, json};

const FIRST: [&str; 9] = [
    "Ysane: You come to Saltmere, a town on stilts.",
    "Ysane: Tolliver the ferryman greets you, and speaks of his sister Marguerite.",
    "Ysane: Tolliver swears that the Eel Guild sank the bell.",
    "Ysane: He hands Wren a brass key and nine gold.",
    "Noor: We will raise that bell.",
    "Noor: And I promise to pay for the crossing.",
    "Noor: No bell tolls for me today.",
    "Ysane: Under the pier the Drowned Abbot is listening.",
    "Ysane: Night falls on the pier.",
];
const SECOND: [&str; 7] = [
    "Ysane: At dawn Tolliver lies dead in his boat.",
    "Ysane: Green scales cling to the coat of Tolliver.",
    "Ysane: Marguerite asks you for the brass key.",
    "Noor: I give her the brass key.",
    "Ysane: The bell comes up out of the mud.",
    "Ysane: Somebody killed him, but who?",
    "Ysane: You stand before the gate of the guild hall.",
];

/// What a model makes of the two sessions.
fn replies() -> [Value; 2] {
    let cite = |lines: &[&str], line: usize, mut record: Value| {
        record["lines"] = line.to_string().into();
        record["quote"] = lines[line - 1].split_once(": ").unwrap().1.into();
        record
    };
    let (first, second) = (|line, record| cite(&FIRST, line, record), |line, record| cite(&SECOND, line, record));
    let listed = |name, description| json!({"name": name, "aliases": [], "description": description});
    let npc = |name, description, ties| json!({"name": name, "aliases": [], "description": description, "relationships": ties});
    let fact =
        |kind, text, about, source: Option<&str>| json!({"kind": kind, "text": text, "about": about, "source": source});
    let step = |title, kind, change, summary| json!({"title": title, "kind": kind, "change": change, "summary": summary, "about": ["Tolliver"]});
    let moved = |name, kind, quantity, from: Option<&str>, to: Option<&str>, outsider| json!({"name": name, "kind": kind, "quantity": quantity, "from": from, "to": to, "outsider": outsider});
    let scene = |start, title, summary| json!({"start": start, "continues": false, "kind": "narrative", "title": title, "summary": summary});
    let sentence = |paragraph, text, note| json!({"paragraph": paragraph, "text": text, "notes": [note]});
    let ties = json!(["brother", "elder brother"].map(|tie| json!({"target": "Marguerite", "relationship": tie})));
    [
        json!({
            "npcs": [first(2, npc("Tolliver", "A ferryman.", ties)), first(8, npc("Drowned Abbot", "A ghost.", json!([])))],
            "interactions": [first(2, json!({"name": "Tolliver", "kind": "dialogue"}))],
            "places": [first(1, listed("Saltmere", "A town on stilts."))],
            "factions": [first(3, listed("Eel Guild", "Suspects."))],
            "items": [first(4, listed("Brass Key", "Small and green."))],
            "occurrences": [
                first(4, moved("Brass Key", "acquired", 1, None, Some("Wren"), "Tolliver")),
                first(4, moved("Gold Piece", "acquired", 9, None, Some("Wren"), "Tolliver")),
            ],
            "facts": [
                first(3, fact("claim", "The Eel Guild sank the bell.", json!(["Eel Guild"]), Some("Tolliver"))),
                first(8, fact("clue", "The Drowned Abbot listens.", json!(["Drowned Abbot"]), None)),
            ],
            "threads": [
                first(5, step("Raise the bell", "quest", "opened", "They take the job.")),
                first(6, step("Pay the ferryman", "promise", "opened", "Wren gives her word.")),
            ],
            "moments": [first(7, json!({"who": "Wren", "title": "Wren scoffs", "words": "No bell tolls for me today."}))],
            "scenes": [scene(1, "On the pier", "The party lands.")],
            "recap": {"title": "The sunken bell", "sentences": [
                sentence(1, "Wren promised @everyone to pay.", 4),
                sentence(1, "Tolliver had blamed the Eel Guild.", 2),
                sentence(2, "The Drowned Abbot heard it all.", 6),
            ]},
        }),
        json!({
            "npcs": [second(1, npc("Tolliver", "", json!([]))), second(3, npc("Marguerite", "A net mender.", json!([])))],
            "interactions": [second(3, json!({"name": "Marguerite", "kind": "dialogue"}))],
            "items": [second(3, listed("Brass Key", ""))],
            "occurrences": [second(4, moved("Brass Key", "lost", 1, Some("Wren"), None, "Marguerite"))],
            "facts": [
                second(1, fact("death", "Tolliver is found dead.", json!(["Tolliver"]), None)),
                second(2, fact("clue", "Scales are on his coat.", json!(["Tolliver", "the Eel Guild"]), None)),
            ],
            "threads": [
                second(5, step("Raise the bell", "quest", "closed", "It is raised.")),
                second(6, step("Who killed Tolliver", "question", "opened", "No one knows.")),
            ],
            "scenes": [scene(1, "A body", "The ferryman is dead."), scene(7, "At the gate", "They are about to knock.")],
            "recap": {"title": "Green scales", "sentences": [sentence(1, "Tolliver was dead by dawn.", 2)]},
        }),
    ]
}

fn campaign_with(change: impl FnOnce(&mut [Value; 2])) -> Table {
    let (table, mut replies) = (Table::in_one_pass(), replies());
    change(&mut replies);
    table.write("sessions/s1.txt", FIRST.join("\n"));
    table.write("sessions/s2.txt", SECOND.join("\n"));
    table.model.script(move |call| {
        let is_second = ["At dawn", "is found dead"].iter().any(|words| call.prompt.contains(words));
        Some(Instead::Say(call.answer_with(replies[usize::from(is_second)].clone())))
    });
    table
}

pub fn campaign() -> Table {
    let table = campaign_with(|_| {});
    table.run();
    table
}

/// A page's or a note's words, without markup.
fn read(page: &str) -> String {
    let links = Regex::new(r"\[\[[^|]*\||\]\]|\]\([^)]*\)|\[|\*\*|\\").unwrap();
    let text = Regex::new("<[^>]*>").unwrap().replace_all(page, "").into_owned();
    links.replace_all(&text, "").split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_tells(page: &str, in_order: &[&str]) {
    let text = read(page);
    in_order.iter().fold(&*text, |rest, words| match rest.split_once(words) {
        Some((_, rest)) => rest,
        None => panic!("{words:?} is missing, or out of order, in:\n{text}"),
    });
}

/// One page in the site, in Obsidian and in Markdown. `path` is the site's, without its extension.
fn in_each_format(table: &Table, path: &str) -> Vec<String> {
    let pages = FORMATS[..3].iter().enumerate().map(|(at, command)| {
        let folder = table.share(command, &format!("to{at}"), &[]);
        let stem = |file: &str| file.rsplit_once('.').unwrap().0.to_lowercase().replace(' ', "-");
        let is_it = |file: &String| stem(file) == path || (path, &**file) == ("index", "Campaign.md");
        folder.into_iter().find(|(file, _)| is_it(file)).unwrap_or_else(|| panic!("{command:?} has no {path}")).1
    });
    pages.collect()
}

#[test]
fn the_first_page_opens_on_the_latest_session_and_on_next_time() {
    for page in in_each_format(&campaign(), "index") {
        let stopped = ["Green scales", "was dead by dawn", "Next time", "Where we stopped", "was dead by dawn"];
        let threads = ["Open threads", "Who killed Tolliver", "Promises and debts", "Pay the ferryman"];
        let people = ["Last met", "Marguerite", "The dead", "Tolliver is found dead"];
        assert_tells(&page, &[&stopped[..], &threads, &people].concat());
        assert!(!read(&page).split("The dead").next().unwrap().contains("Raise the bell"), "{page}");
    }
}

#[test]
fn a_sessions_page_has_its_recap_in_the_order_of_telling_then_moments_and_clues() {
    let pages = in_each_format(&campaign(), "sessions/s1");
    for page in &pages {
        let recap = ["The sunken bell", "Wren promised", "Tolliver had blamed the Eel Guild.", "heard it all"];
        let rest = ["Moments", "No bell tolls for me", "Scenes", "On the pier", "The Eel Guild sank the bell."];
        assert_tells(page, &[&recap[..], &rest].concat());
    }
    let cited = [
        r##"had blamed the <a href="../factions/eel-guild.html">Eel Guild</a>\.<a [^>]*#L3""##,
        r"Guild\]\]\. \(\[\[[^|]*#\^l3\|",
    ];
    for (page, cited) in pages.iter().zip(cited) {
        assert!(Regex::new(cited).unwrap().is_match(page), "{page}");
    }
    let without = |pattern, page: &str| Regex::new(pattern).unwrap().replace_all(page, "").into_owned();
    let unfolded =
        read(&without("(?s)</summary>.*?</details>", &without(r#"(?s)<details class="fix">.*?</details>"#, &pages[0])));
    assert!(unfolded.contains("No bell tolls") && !unfolded.contains("talks with the party"), "{unfolded}");
    let (before_scenes, _) = pages[0].split_once(r#"<ol class="timeline">"#).unwrap();
    assert!(before_scenes.trim_end().ends_with("1 scene, with clues and records</summary>"));
}

#[test]
fn a_dossier_tells_state_ties_and_what_was_learned_from_whom() {
    let table = campaign();
    let dossiers: [(_, &[_]); 6] = [
        (
            "npcs/tolliver",
            &["A ferryman.", "Died", "Brother of Marguerite", "Scales", "What they told", "sank the bell"],
        ),
        ("npcs/marguerite", &["A net mender.", "Last met", "Tolliver: brother of Marguerite"]),
        (
            "factions/eel-guild",
            &["Suspects.", "Claim", "sank the bell", "Told by Tolliver", "s1", "Clue", "Scales", "s2"],
        ),
        ("places/saltmere", &["A town on stilts."]),
        ("items/brass-key", &["Small and green.", "Last seen with", "Marguerite", "Wren parts with Brass Key"]),
        ("threads/raise-the-bell", &["Closed quest", "Opened", "take the job", "s1", "Closed", "It is raised", "s2"]),
    ];
    for (path, told) in dossiers {
        in_each_format(&table, path).iter().for_each(|page| assert_tells(page, told));
    }
    assert!(!read(&in_each_format(&table, "npcs/marguerite")[0]).contains("elder brother of"));
    assert!(in_each_format(&table, "items/gold-piece").iter().all(|page| !page.contains("Last seen")));
}

#[test]
fn a_guests_character_has_a_dossier() {
    let table = Table::in_one_pass();
    table.add_settings("[sessions.s1]\nguests = ['Pim']");
    let casts = ["Bless", "Light", "Shield", "Sleep"].map(|spell| format!("Pim: I cast {spell}.\n"));
    table.write("sessions/s1.txt", casts.concat() + "Ysane: I cast Fog Cloud.\nYsane: I cast Darkness.\n");
    table.model.script(|call| {
        let mut answer: Value = serde_json::from_str(&call.answer()).unwrap();
        let casts = answer.get_mut("spell_casts").filter(|_| call.prompt.contains("Fog Cloud"))?.as_array_mut()?;
        let casters = ["Isaura", "Isaura", "Isa", "Isa", "Grimsby", "Grimsby"];
        casts.iter_mut().zip(casters).for_each(|(cast, caster)| cast["caster"] = caster.into());
        Some(Instead::Say(answer.to_string()))
    });
    table.run();
    for page in in_each_format(&table, "characters/isaura") {
        assert_tells(&page, &["Isaura", "Isa", "casts Bless", "casts Sleep"]);
    }
    let site = table.share(FORMATS[0], "shared", &["--players"]);
    assert_eq!(site.keys().filter(|path| path.starts_with("characters/")).count(), 2);
}

#[test]
fn a_thread_has_the_title_that_fits_its_steps_best_and_keeps_its_page() {
    let table = Table::in_one_pass();
    let steps = |titles: &[&str]| titles.iter().map(|it| format!("Noor: We must {it}.\n")).collect::<String>();
    table.write("sessions/s1.txt", steps(&["go north"]));
    table.write("sessions/s2.txt", steps(&["find the lost bell", "raise the bell"]));
    let joined = json!({"same_threads": [{"entries": [1, 2, 3]}]});
    table.model.script(move |call| Some(Instead::Say(call.answer_with(joined.clone()))));
    table.run();
    assert_eq!(table.output("campaign/threads.json")["records"][0]["title"], "find the lost bell");
    in_each_format(&table, "threads/go-north").iter().for_each(|page| assert_tells(page, &["find the lost bell"]));
}

#[test]
fn a_later_deed_comes_before_who_last_had_an_item() {
    let table = campaign_with(|[_, second]| {
        let deed = json!({"kind": "deed", "text": "Marguerite melts it.", "about": ["Marguerite", "Brass Key"]});
        second["facts"][1].as_object_mut().unwrap().extend(deed.as_object().unwrap().clone());
        (second["facts"][1]["lines"], second["facts"][1]["quote"]) = ("5".into(), "The bell comes up".into());
    });
    table.run();
    assert_tells(&in_each_format(&table, "items/brass-key")[0], &["Last known", "melts it", "Last seen with"]);
}

#[test]
fn someone_who_acts_after_their_death_is_not_just_called_dead() {
    let table = campaign_with(|[first, _]| {
        let death = json!({"kind": "death", "text": "Marguerite drowns.", "about": ["Marguerite"], "source": null});
        first["facts"][1].as_object_mut().unwrap().extend(death.as_object().unwrap().clone());
    });
    table.run();
    for page in [in_each_format(&table, "index"), in_each_format(&table, "npcs/marguerite")].concat() {
        assert_tells(&page, &["Marguerite drowns.", "Since then", "Marguerite talks with the party"]);
    }
}

#[test]
fn every_statement_leads_to_its_lines_or_for_players_to_its_record() {
    let table = campaign();
    assert_links_lead_somewhere(&table, &[]);
    assert_links_lead_somewhere(&table, &["--players", "--with-transcripts"]);
    let statement = Regex::new(r#"(?s)<ul class="statements">.*?</ul>"#).unwrap();
    for (more, source) in [(&[][..], "transcripts/s"), (&["--players"], "sessions/s")] {
        let site = table.share(FORMATS[0], &format!("site{}", more.len()), more);
        let lists: Vec<_> = site.values().flat_map(|page| statement.find_iter(page)).collect();
        let cite = Regex::new(&format!(r#"class="cite" href="(?:\.\./)?({source}\d.html)[^#]*#([^"]+)"#)).unwrap();
        assert!(lists.len() > 20);
        for item in lists.iter().flat_map(|list| list.as_str().split("<li>").skip(1)) {
            let link = cite.captures(item).unwrap_or_else(|| panic!("{item}"));
            assert!(site[&link[1]].contains(&format!("id=\"{}\"", &link[2])), "{item}");
        }
    }
}

#[test]
fn recap_prints_the_latest_session_or_the_one_named_with_its_lines() {
    let table = campaign();
    assert_eq!(table.say(&["recap"]).out, "s2: Green scales\n\nTolliver was dead by dawn. [1]\n");
    let first = table.json(&["recap", "s1"]);
    assert_eq!(first["paragraphs"][0][1]["lines"], json!(["3"]));
    assert_eq!(first["paragraphs"][1][0]["id"], table.records("s1", "recap")[2]["id"]);
    let unknown = table.say(&["recap", "s9"]);
    assert!(unknown.status == 2 && unknown.err.contains("s9"), "{unknown:?}");
}

#[test]
fn the_players_recap_has_no_secret_and_calls_no_one() {
    let table = campaign();
    table.json(&["fix", "hide", "Drowned Abbot"]);
    assert!(table.say(&["recap", "s1"]).out.contains("Abbot"));
    let said = table.say(&["recap", "s1", "--players"]);
    let told = "\n\nWren promised @\u{200b}everyone to pay. Tolliver had blamed the Eel Guild.\n";
    assert!(said.out.starts_with("s1") && said.out.ends_with(told), "{said:?}");
    assert!(!table.json(&["recap", "s1", "--players"]).to_string().contains("Abbot"));

    table.edit("s1", |lines| lines.insert(0, "Ysane: One more line.".into()));
    let said = table.say(&["recap", "s1", "--players"]);
    assert_eq!((said.status, &*said.out), (2, ""));
}

#[test]
fn without_a_recap_a_session_opens_with_an_outline() {
    let table = Table::example();
    table.run();
    let outline = ["Who was met", "Fights", "What changed hands"];
    assert_tells(&table.say(&["recap", "s01"]).out, &outline);
    in_each_format(&table, "sessions/s01").iter().for_each(|page| assert_tells(page, &outline));
    let home = &in_each_format(&table, "index")[0];
    assert!(home.contains("Last met") && ["Threads", "Places", "The dead"].iter().all(|part| !home.contains(part)));
}

#[test]
fn a_lane_that_is_off_or_the_users_own_leaves_only_its_part_out() {
    let table = campaign_with(|replies| replies.iter_mut().for_each(|reply| reply["threads"] = json!([])));
    table.add_settings(
        "[lanes.recap]\nenabled = false\n[lanes.threads]\ntask = 'List the yarns.'\nfields = { title = 'string' }",
    );
    table.run();
    assert_links_lead_somewhere(&table, &[]);
    for page in in_each_format(&table, "index") {
        assert_tells(
            &page,
            &["Who was met", "Marguerite", "What changed hands", "Next time", "about to knock", "The dead"],
        );
        assert!(!page.contains("Open threads"));
    }
}
