//! A scratch campaign, to be driven as a user would drive it.

use crate::model::{Call, Model};
use notarius::{Campaign, RunOptions, RunReport};
use serde_json::Value;
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
};
use tempfile::TempDir;

pub struct Table {
    scratch: TempDir,
    pub model: Model,
}

/// What a command printed, and how it ended.
#[derive(Debug)]
pub struct Said {
    pub status: i32,
    pub out: String,
    pub err: String,
}

pub const LANES: [&str; 7] =
    ["npcs", "spells", "combat_turns", "npc_interactions", "items", "item_occurrences", "scenes"];

pub const STORY_LANES: [&str; 6] = ["places", "factions", "facts", "threads", "moments", "recap"];

impl Table {
    /// As [`Self::in_one_pass`], with [`LANES`] alone and one task a call, so that a script can answer for one lane.
    pub fn with_model() -> Self {
        let table = Self::in_one_pass();
        let off = STORY_LANES.map(|lane| format!("[lanes.{lane}]\nenabled = false\n")).concat();
        let settings = table.read("notarius.toml").replacen("\n\n", &format!("\n\n{off}\n"), 1);
        table.write("notarius.toml", settings + "layout = 'transcript-first'\n");
        table
    }

    /// Two sessions, `s1` and `s2`, of several chunks each, which the scripted model answers with default settings.
    pub fn in_one_pass() -> Self {
        let table = Self::empty();
        let settings = format!(
            "model = 'test'\ngm = 'Ysane'\n\n[[party]]\nplayer = 'Noor'\ncharacter = 'Wren'\n\n[chunks]\nmax_bytes = 2400\ncontext_lines = 2\n\n\
             [models.test]\nprovider = 'openai-compatible'\nbase_url = '{}'\nname = 'scripted'\n",
            table.model.url
        );
        table.write("notarius.toml", settings);
        for session in ["s1", "s2"] {
            table.write(&format!("sessions/{session}.txt"), speech(session, 80));
        }
        table
    }

    /// A copy of the example campaign, which the built-in rules answer.
    pub fn example() -> Self {
        let table = Self::empty();
        table.copy_sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/lantern-coast"));
        table
    }

    pub fn empty() -> Self {
        Self::beside(Model::start())
    }

    /// The same settings, transcripts and model, with no store and no outputs.
    pub fn cold_copy(&self) -> Self {
        let copy = Self::beside(self.model.clone());
        copy.copy_sources(&self.dir());
        copy
    }

    pub fn dir(&self) -> PathBuf {
        self.scratch.path().join("campaign")
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.dir().join(path)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    pub fn add_settings(&self, text: &str) {
        self.write("notarius.toml", format!("{}\n{text}\n", self.read("notarius.toml")));
    }

    /// Changes the lines of a session that is kept as text.
    pub fn edit(&self, session: &str, change: impl FnOnce(&mut Vec<String>)) {
        let path = format!("sessions/{session}.txt");
        let mut lines = self.read(&path).lines().map(str::to_owned).collect();
        change(&mut lines);
        self.write(&path, lines.join("\n") + "\n");
    }

    pub fn campaign(&self) -> Campaign {
        Campaign::open(self.dir()).unwrap()
    }

    /// A run that must complete, and the calls that it made.
    pub fn run(&self) -> (RunReport, Vec<Call>) {
        let (report, calls) = self.run_with(&RunOptions::default());
        assert_eq!(report.status, notarius::Status::Complete, "{:?}", report.failures);
        (report, calls)
    }

    pub fn run_with(&self, options: &RunOptions) -> (RunReport, Vec<Call>) {
        self.model.take_calls();
        (self.campaign().run(options).unwrap(), self.model.take_calls())
    }

    /// The binary, in this campaign, with a user's settings of its own.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_notarius"));
        command.args(args).current_dir(self.dir()).env("NOTARIUS_CONFIG_DIR", self.scratch.path().join("config"));
        command.env_remove("CLICOLOR_FORCE").env_remove("ANTHROPIC_API_KEY").stdin(Stdio::null());
        command
    }

    pub fn say(&self, args: &[&str]) -> Said {
        Said::from(self.command(args).output().unwrap())
    }

    /// What a command that must succeed prints under `--json`.
    pub fn json(&self, args: &[&str]) -> Value {
        let said = self.say(&[args, &["--json"]].concat());
        assert_eq!(said.status, 0, "{said:?}");
        serde_json::from_str(&said.out).unwrap()
    }

    /// A file of `out/`.
    pub fn output(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(&format!("out/{path}"))).unwrap()
    }

    pub fn records(&self, session: &str, lane: &str) -> Vec<Value> {
        self.output(&format!("sessions/{session}/{lane}.json"))["records"].as_array().unwrap().clone()
    }

    /// Every file of `out/`, by its path there.
    pub fn outputs(&self) -> BTreeMap<String, String> {
        files(&self.path("out")).into_iter().map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap())).collect()
    }

    pub fn assert_equals_a_cold_run(&self) {
        let cold = self.cold_copy();
        cold.run();
        let (warm, cold) = (self.outputs(), cold.outputs());
        let differing: Vec<_> =
            warm.keys().chain(cold.keys()).filter(|path| warm.get(*path) != cold.get(*path)).collect();
        assert!(differing.is_empty(), "these differ from a cold run's: {differing:?}");
    }

    fn beside(model: Model) -> Self {
        let table = Self { scratch: tempfile::tempdir().unwrap(), model };
        fs::create_dir(table.dir()).unwrap();
        table
    }

    fn copy_sources(&self, dir: &Path) {
        let sources = files(dir)
            .into_iter()
            .filter(|(path, _)| !["out/", "site/", ".notarius/"].iter().any(|made| path.starts_with(made)));
        sources.for_each(|(path, bytes)| self.write(&path, bytes));
    }
}

impl From<Output> for Said {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }
}

/// A session in which no two lines are alike, and every lane finds something every twenty lines.
pub fn speech(seed: &str, lines: usize) -> String {
    let line = |at: usize| match at % 20 {
        3 => format!("Noor: I cast {}. That is {seed}-{at}.", ["Fire Bolt", "Mage Hand", "Bless"][at / 20 % 3]),
        7 => format!("Ysane: {} says hello at milestone {seed}-{at}.", ["Tolliver", "Marguerite"][at / 40 % 2]),
        11 => format!("Ysane: Wren, you're up, in fight {seed}-{at}."),
        14 => format!("Ysane: You find a lantern and {at} gold in chest {seed}-{at}."),
        17 => format!("Ysane: Later, the road bends at marker {seed}-{at}."),
        _ => format!(
            "{}: We walk on past the hedges and talk of nothing much, step {seed}-{at}.",
            ["Noor", "Ysane"][at % 2]
        ),
    };
    (0..lines).map(|at| line(at) + "\n").collect()
}

/// The rows in which something was computed, as `LANE.STAGE` or `STAGE`.
pub fn computed(report: &RunReport) -> BTreeSet<String> {
    let rows = report.stages.iter().filter(|row| row.counts.computed > 0);
    rows.map(|row| row.lane.as_ref().map_or(row.stage.clone(), |lane| format!("{lane}.{}", row.stage))).collect()
}

/// Every file under `dir`, by its path from there.
pub fn files(dir: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        let name = entry.file_name().into_string().unwrap();
        match entry.path().is_dir() {
            true => {
                found.extend(files(&entry.path()).into_iter().map(|(path, bytes)| (format!("{name}/{path}"), bytes)))
            }
            false => _ = found.insert(name, fs::read(entry.path()).unwrap()),
        }
    }
    found
}
