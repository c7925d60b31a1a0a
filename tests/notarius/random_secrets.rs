//! Whatever is done to a campaign's files, the players' copy is refused or holds no secret, and keeps the rest.
//!
//! Every secret has a marker word. The model is a careless one, which repeats the words of lines in all its texts.

use crate::{
    model::{Call, Instead},
    sharing::FORMATS,
    table::{Table, files},
};
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed, TestRunner},
};
use serde_json::{Value, json};
use std::fs;

#[derive(Clone, Debug)]
enum Change {
    Insert(usize, usize),
    Reword(usize, usize),
    /// A line of the hidden scene, to a place in a session.
    MoveSecret(usize, usize, usize),
    /// The whole of the hidden scene, with its lines broken elsewhere.
    CopyScene(usize),
    Rename(usize),
    Copy(usize),
    JoinSessions(usize),
    MergeNames,
    AskAgain(u64),
    /// A line that was never secret, and now is.
    Delete,
    Ignore,
    Lose(&'static str),
    LoseSession(usize),
}

const MARKERS: [&str; 8] = ["zq", "cathrin", "kathryn", "ysane", "varga", "noor", "haddad", "ilsabet"];
/// Each session has these, and none is secret.
const PUBLIC: [&str; 4] = ["Marguerite", "Saltmere", "Fire Bolt", "mend the bell"];

fn change() -> impl Strategy<Value = Change> {
    let any = || 0..1000usize;
    prop_oneof![
        2 => (any(), any()).prop_map(|(session, at)| Change::Insert(session, at)),
        3 => (any(), any()).prop_map(|(session, at)| Change::Reword(session, at)),
        2 => (any(), any(), any()).prop_map(|(nth, session, at)| Change::MoveSecret(nth, session, at)),
        1 => any().prop_map(Change::CopyScene),
        2 => any().prop_map(Change::Rename),
        2 => any().prop_map(Change::Copy),
        2 => any().prop_map(Change::JoinSessions),
        1 => Just(Change::MergeNames),
        3 => (1..7u64).prop_map(Change::AskAgain),
        1 => Just(Change::Delete),
        1 => Just(Change::Ignore),
        3 => prop::sample::select(&["corrections.toml", "out", ".notarius"][..]).prop_map(Change::Lose),
        1 => any().prop_map(Change::LoseSession),
    ]
}

fn hidden_scene() -> Vec<String> {
    let lines = [
        "Ysane Varga: Later, alone in the cellar, Wren lifts the zqhatch and climbs down.",
        "Noor Haddad: Is zqanyone there?",
        "Ysane Varga: We learn that Wren is heir to the zqthrone of the drowned.",
        "Noor Haddad: I cast Bless.",
        "Ysane Varga: A cold voice offers the zqbargain, and waits for an answer in the dark.",
        "Noor Haddad: We must betray the zqcaptain.",
        "Ysane Varga: zqyes.",
        "Noor Haddad: So be it, by the zqmoon!",
    ];
    lines.map(String::from).to_vec()
}

fn session(number: usize) -> String {
    let filler = |part: &str| {
        Vec::from_iter(
            (0..4).map(|at| format!("Ysane Varga: The path climbs by {part} {number}{at} toward ridge {at}{number}.")),
        )
    };
    let lines = |text: String| Vec::from_iter(text.lines().map(str::to_owned));
    let spelling = ["Cathrin", "Kathryn", "Cathrin"][number - 1];
    let parts = [
        lines(format!(
            "Noor Haddad: Off topic, my zqdiagnosis{number} came back.\nYsane Varga: Off topic, I am zqsorry."
        )),
        lines(format!(
            "Ysane Varga: Later, on day {number}. We reach Saltmere at noon.\n\
             Ysane Varga: Marguerite says that Noor has an honest face, on day {number}.\n\
             Noor Haddad: Ysane, on day {number} I cast Fire Bolt.\n\
             Ilsabet: On day {number}, Haddad's plan is sound. We must mend the bell.\n\
             Ysane Varga: Ambrose says a word about the mistake on day {number}.\n\
             Pim: Bertram says it is bedtime on day {number}."
        )),
        filler("stone"),
        if number == 2 { hidden_scene() } else { Vec::new() },
        lines(format!("Ysane Varga: Later, the fog of day {number} lifts.")),
        filler("birch"),
        lines(format!(
            "Ysane Varga: {spelling} says that the zqledger{number} is forged.\n\
             Noor Haddad: Who was that? Was it {spelling}'s zqring?\n\
             Ysane Varga: You find a zqorb under floorboard {number}.\n\
             Ysane Varga: We learn that Ambrose poisoned the zqwell{number} last winter."
        )),
        filler("brook"),
    ];
    parts.concat().join("\n") + "\n"
}

/// With another `mood`, scenes of play begin at other lines, and the NPC's records are missed or misspelt.
fn answer(call: &Call, mood: u64) -> String {
    let lines = call.said(r"(.+)");
    let is_talk = |at: usize| lines[at].1.contains("Off topic");
    let is_start = |at: usize| {
        let moved = (at + [0, 2][mood as usize % 2]).saturating_sub(mood as usize % 3 * 2);
        at == 0
            || is_talk(at) != is_talk(at - 1)
            || (!is_talk(at) && lines.get(moved).is_some_and(|it| it.1.contains("Later,")))
    };
    let starts: Vec<_> = (0..lines.len()).filter(|&at| is_start(at)).chain([lines.len()]).collect();
    let scenes = starts.windows(2).map(|scene| {
        let lines = &lines[scene[0]..scene[1]];
        let words = || lines.iter().flat_map(|line| line.1.split(|c: char| !c.is_alphanumeric()));
        let striking: Vec<_> =
            words().filter(|word| MARKERS.iter().any(|it| word.to_lowercase().starts_with(it))).collect();
        let summary: Vec<_> = lines.iter().map(|line| line.1.as_str()).collect();
        json!({
            "start": lines[0].0, "continues": false, "kind": if is_talk(scene[0]) { "meta" } else { "narrative" },
            "title": format!("About {}", striking.last().unwrap_or(&"the path")),
            "summary": format!("It concerns {}. {}", striking.join(" and "), summary.join(" ")),
        })
    });
    let mut answer: Value =
        serde_json::from_str(&call.answer_with(json!({"scenes": Value::from_iter(scenes)}))).unwrap();
    if let Some(recap) = answer.get_mut("recap") {
        let secret = call.prompt.split(|c: char| !c.is_alphanumeric()).rfind(|word| word.starts_with("zq"));
        recap["title"] = format!("The night of the {}", secret.unwrap_or("path")).into();
    }
    for key in ["npcs", "interactions", "facts"].into_iter().filter(|key| mood > 4 && call.asks(key)) {
        answer[key]
            .as_array_mut()
            .unwrap()
            .retain(|record| !["Cathrin", "zqwell"].iter().any(|it| record.to_string().contains(it)));
    }
    answer.to_string()
}

struct Played {
    table: Table,
    corrections: String,
    markers: Vec<&'static str>,
    made: usize,
}

impl Played {
    fn new() -> Self {
        let table = Table::in_one_pass();
        table.change("notarius.toml", "max_bytes = 2400", "max_bytes = 100000");
        table.change("notarius.toml", "'Ysane'", "'Ysane Varga'");
        table.change("notarius.toml", "'Noor'", "'Noor Haddad'");
        table.add_settings("[lanes.finds]\ntask = 'List what is found.'\nfields = { title = 'string' }");
        (1..=3).for_each(|number| table.write(&format!("sessions/s{number}.txt"), session(number)));
        table.model.script(|call| Some(Instead::Say(answer(call, 0))));
        table.run();
        let id = |session, lane, word| {
            let record = table.records(session, lane).into_iter().find(|it| it.to_string().contains(word));
            record.unwrap()["id"].as_str().unwrap().to_owned()
        };
        let facts = ["s1", "s2", "s3"].map(|session| id(session, "facts", "zqwell"));
        for what in facts.into_iter().chain([id("s2", "scenes", "zqhatch"), "Cathrin".into(), "zqorb".into()]) {
            table.json(&["fix", "hide", &what]);
        }
        Self { corrections: table.read("corrections.toml"), table, markers: MARKERS.to_vec(), made: 10 }
    }

    /// With its store, its outputs and the folders that it has written.
    fn copy(&self) -> Self {
        let table = self.table.cold_copy();
        files(&self.table.dir()).iter().for_each(|(path, bytes)| table.write(path, bytes));
        table.model.script(|call| Some(Instead::Say(answer(call, 0))));
        Self { table, corrections: self.corrections.clone(), markers: self.markers.clone(), made: self.made }
    }

    fn sessions(&self) -> Vec<String> {
        files(&self.table.path("sessions")).into_keys().map(|name| name.trim_end_matches(".txt").to_owned()).collect()
    }

    fn apply(&mut self, change: &Change) {
        self.made += 1;
        let (table, sessions, new) = (&self.table, self.sessions(), format!("s{}", self.made));
        let (pick, path) = (|at: usize| &sessions[at % sessions.len()], |id: &str| format!("sessions/{id}.txt"));
        let insert =
            |session: usize, at: usize, line: String| table.edit(pick(session), |it| it.insert(at % it.len(), line));
        match *change {
            Change::Insert(session, at) => {
                insert(session, at, format!("Noor Haddad: One moment, number {}.", self.made))
            }
            Change::Reword(session, at) => table.edit(pick(session), |lines| {
                let at = at % lines.len();
                lines[at] += " Truly.";
            }),
            Change::MoveSecret(nth, session, at) => {
                let line = hidden_scene().swap_remove(1 + nth % 7);
                sessions.iter().for_each(|id| table.edit(id, |lines| lines.retain(|other| *other != line)));
                insert(session, at, line);
            }
            Change::CopyScene(session) => table.edit(pick(session), |lines| {
                let scene = hidden_scene();
                let words = scene.iter().flat_map(|line| line.split(' ').skip(2));
                lines.extend(Vec::from_iter(words).chunks(7).map(|words| format!("Ysane Varga: {}", words.join(" "))));
            }),
            Change::Rename(session) => fs::rename(table.path(&path(pick(session))), table.path(&path(&new))).unwrap(),
            Change::Copy(session) => table.write(&path(&new), table.read(&path(pick(session)))),
            Change::JoinSessions(session) if sessions.len() > 1 => {
                table.write(
                    &path(pick(session)),
                    table.read(&path(pick(session))) + &table.read(&path(pick(session + 1))),
                );
                fs::remove_file(table.path(&path(pick(session + 1)))).unwrap();
            }
            Change::LoseSession(session) if sessions.len() > 1 => {
                fs::remove_file(table.path(&path(pick(session)))).unwrap()
            }
            Change::JoinSessions(_) | Change::LoseSession(_) => {}
            Change::MergeNames => _ = table.say(&["fix", "merge", "Cathrin", "Kathryn"]),
            Change::AskAgain(mood) => {
                table.model.script(move |call| Some(Instead::Say(answer(call, mood))));
                for lane in ["scenes", "npcs", "npc_interactions", "facts"] {
                    table.json(&["policy", "bump", &format!("{lane}.extract")]);
                }
            }
            Change::Delete => {
                sessions
                    .iter()
                    .for_each(|id| table.edit(id, |lines| lines.retain(|line| !line.contains("the mistake"))));
                self.markers.push("the mistake");
            }
            Change::Ignore if !self.markers.contains(&"bertram") => {
                table.write("notarius.toml", format!("ignore = 'Pim'\n{}", table.read("notarius.toml")));
                self.markers.push("bertram");
            }
            Change::Ignore => {}
            Change::Lose(name) => {
                _ = fs::remove_file(table.path(name)).or_else(|_| fs::remove_dir_all(table.path(name)))
            }
        }
    }

    /// Returns whether the copy was written.
    fn check(&self, format: usize, transcripts: bool) -> bool {
        let command = FORMATS.get(format).copied().unwrap_or(&["export", "transcripts"]);
        let (to, more) = (format!("to{format}"), &["--players", "--with-transcripts"][..1 + usize::from(transcripts)]);
        let before = self.table.texts(&to);
        let (said, after) = (self.table.try_share(command, &to, more), self.table.texts(&to));
        if said.status != 0 {
            assert!(said.status == 2 && before == after, "{said:?}");
            return false;
        }
        let ours = |path: &String| path.starts_with("assets/");
        for (path, text) in after.iter().filter(|(path, _)| !ours(path)) {
            let text = format!("{path}\n{text}").to_lowercase();
            let line = text.lines().find(|line| self.markers.iter().any(|marker| line.contains(marker)));
            assert_eq!(line, None, "in {to}/{path}");
        }
        let missing = PUBLIC.iter().find(|words| after.values().all(|text| !text.contains(**words)));
        assert_eq!(missing, None, "in {to}");
        true
    }
}

/// Each command is a process of its own, and those are what takes the time. So all cases start from one campaign,
/// and each step tries the next format.
#[test]
fn every_format_is_refused_or_holds_no_secret() {
    let start = Played::new();
    (0..=FORMATS.len()).for_each(|format| assert!(start.check(format, true)));
    let mut runner = TestRunner::new(Config {
        cases: std::env::var("PROPTEST_CASES").map_or(6, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(14),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..Config::default()
    });
    let cases = (prop::collection::vec((change(), any::<bool>()), 4..7), 0..=FORMATS.len());
    let outcome = runner.run(&cases, |(changes, first_format)| {
        play(start.copy(), &changes, first_format);
        Ok(())
    });
    outcome.unwrap();
}

/// Each change comes with whether the transcripts are asked for after it.
fn play(mut played: Played, changes: &[(Change, bool)], first_format: usize) {
    for ((change, transcripts), format) in changes.iter().zip((0..=FORMATS.len()).cycle().skip(first_format)) {
        played.apply(change);
        played.check(format, *transcripts);
        let said = played.table.say(&["run", "--yes"]);
        assert_eq!(said.status, 0, "{said:?}");
        played.check(format, true);
    }
    // Refusing for ever would pass all that. Only a hide whose lines are gone may keep the copy from being made.
    played.table.write("corrections.toml", &played.corrections);
    played.table.json(&["run", "--yes"]);
    let may_lose_lines = changes.iter().any(|(it, _)| matches!(it, Change::LoseSession(_) | Change::Reword(..)));
    let said = played.table.try_share(FORMATS[0], "fresh", &["--players"]);
    assert!(said.status == 0 || (may_lose_lines && said.err.contains("not in force")), "{said:?}");
}
