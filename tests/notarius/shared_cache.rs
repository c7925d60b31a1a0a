//! Copies of one campaign that share their replies through a folder.

use crate::{
    model::{Call, Instead},
    table::{Table, computed, files},
};
use notarius::{RunOptions, RunReport, Selection, Status};
use reqwest::Url;
use serde_json::{Value, json};
use std::{
    collections::HashSet,
    fs,
    path::PathBuf,
    sync::{Mutex, Once},
};
use tempfile::TempDir;

/// The folder that the copies share.
pub struct SharedFolder(TempDir);

impl SharedFolder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::create_dir(folder.dir()).unwrap();
        folder
    }

    /// With two copies of a campaign that use it.
    pub fn with_two_copies() -> (Self, Table, Table) {
        let (folder, first) = (Self::new(), Table::with_model());
        folder.serve(&first);
        let second = first.cold_copy();
        (folder, first, second)
    }

    fn serve(&self, table: &Table) {
        table.add_settings(&format!("[cache]\nremote = \"{}\"", Url::from_file_path(self.dir()).unwrap()));
    }

    fn dir(&self) -> PathBuf {
        self.0.path().join("our replies")
    }

    fn objects(&self) -> Vec<PathBuf> {
        files(&self.dir()).into_keys().filter(|name| !name.ends_with("probe")).map(|at| self.dir().join(at)).collect()
    }

    pub fn unplug(&self) {
        fs::rename(self.dir(), self.0.path().join("away")).unwrap();
    }

    pub fn plug_in(&self) {
        fs::rename(self.0.path().join("away"), self.dir()).unwrap();
    }
}

fn without_remote() -> RunOptions {
    RunOptions { selection: Selection { no_remote: true, ..Selection::default() }, ..RunOptions::default() }
}

fn without_calls() -> RunOptions {
    RunOptions { max_calls: Some(0), ..RunOptions::default() }
}

/// A usable answer that differs from the usual one, in a lane on which others depend.
pub fn another_opinion(call: &Call) -> Option<Instead> {
    (call.key == "npcs").then(|| Instead::Say(call.answer().replace("Tolliver", "Ysane").replace("local", "stranger")))
}

fn complaint(report: &RunReport) -> String {
    report.failures.iter().map(|failure| format!("{} ({:?})\n", failure.message, failure.hint)).collect()
}

#[test]
fn two_copies_make_each_call_once_between_them() {
    let (folder, first, second) = SharedFolder::with_two_copies();
    let (bought, calls) = first.run();
    assert_eq!(calls.iter().collect::<HashSet<_>>().len(), calls.len());
    assert_eq!(folder.objects().len(), calls.len());

    let (fetched, calls) = second.run_with(&without_calls());
    assert_eq!((fetched.status, calls), (Status::Complete, vec![]));
    assert_eq!(fetched.saved.tokens.output, bought.spent.tokens.output + bought.saved.tokens.output);
    assert!(computed(&fetched).iter().all(|row| !row.ends_with("extract")));
    assert_eq!(second.outputs(), first.outputs());

    // What was fetched is in the journal.
    fs::remove_dir_all(second.path(".notarius/db")).unwrap();
    assert_eq!(second.run_with(&without_remote()).1, []);
}

#[test]
fn a_job_split_by_session_is_gathered_without_a_call() {
    let (_shelf, first, second) = SharedFolder::with_two_copies();
    for (table, session) in [(&first, "s1"), (&second, "s2")] {
        assert_ne!(table.json(&["run", "--session", session])["model_calls"], 0);
    }
    assert_eq!((first.run().1, second.run().1), (vec![], vec![]));
    assert_eq!(first.outputs(), second.outputs());
}

#[test]
fn the_loser_of_a_race_builds_on_the_winners_replies() {
    let (_shelf, loser, winner) = SharedFolder::with_two_copies();
    // The winner has a server of its own, and runs from start to end while the loser waits for its first replies.
    let (server, (won, outputs)) = (Table::empty(), std::sync::mpsc::channel());
    winner.write("notarius.toml", winner.read("notarius.toml").replace(&winner.model.url, &server.model.url));
    let (once, winner) = (Once::new(), Mutex::new(winner));
    loser.model.script(move |call| {
        once.call_once(|| {
            let winner = winner.lock().unwrap();
            winner.json(&["run"]);
            won.send(winner.outputs()).unwrap();
        });
        another_opinion(call)
    });

    let (report, calls) = loser.run();
    assert_eq!(loser.outputs(), outputs.recv().unwrap());
    assert!(report.notices.iter().any(|notice| notice.contains("replaced")), "{:?}", report.notices);
    assert_eq!(report.model_calls, calls.len() as u64);
    assert!(calls.iter().all(|call| call.key != "interactions"), "a question was built on a losing reply");
}

#[test]
fn replies_from_before_the_remote_are_uploaded() {
    let (folder, first) = (SharedFolder::new(), Table::with_model());
    first.run();
    folder.serve(&first);
    let (report, calls) = first.run_with(&without_calls());
    assert_eq!((report.status, calls), (Status::Complete, vec![]));
    assert_eq!(first.cold_copy().run().1, []);
}

#[test]
fn replies_bought_without_the_remote_give_way_to_the_first_writers() {
    let (_shelf, first, second) = SharedFolder::with_two_copies();
    second.model.script(another_opinion);
    second.run_with(&without_remote());
    first.model.script(|_| None);
    first.run();
    assert_ne!(second.outputs(), first.outputs());

    let (report, calls) = second.run();
    assert_eq!((second.outputs(), calls), (first.outputs(), vec![]));
    assert!(serde_json::to_string(&report.reruns).unwrap().contains(r#""input":"answers""#), "{:?}", report.reruns);
    assert_eq!(second.run_with(&without_remote()).1, []);
    assert_eq!(second.outputs(), first.outputs());
}

#[test]
fn a_run_stopped_at_its_cap_shares_what_it_bought() {
    let (folder, first, second) = SharedFolder::with_two_copies();
    let (_, early) = first.run_with(&RunOptions { max_calls: Some(5), ..RunOptions::default() });
    assert_eq!((early.len(), folder.objects().len()), (5, 5));
    assert!(second.run().1.iter().all(|call| !early.contains(call)));
}

#[test]
fn a_failure_is_not_shared_and_anothers_answer_mends_it() {
    let (_shelf, first, second) = SharedFolder::with_two_copies();
    first.model.script(|call| (call.key == "spell_casts").then(|| Instead::Say("no".into())));
    assert_eq!(first.run_with(&RunOptions::default()).0.status, Status::Failed);

    second.model.script(|_| None);
    assert_eq!(second.run().1.iter().map(|call| call.key).collect::<HashSet<_>>(), ["spell_casts"].into());
    assert_eq!(first.run().1, []);
    assert_eq!(first.outputs(), second.outputs());
}

#[test]
fn an_object_is_a_checksum_and_a_reply_with_no_transcript() {
    let (folder, first, _) = SharedFolder::with_two_copies();
    first.run();
    for path in folder.objects() {
        let text = fs::read_to_string(&path).unwrap();
        let (checksum, body) = text.split_once('\n').unwrap();
        assert_eq!(checksum, blake3::hash(body.as_bytes()).to_string());
        let body: Value = serde_json::from_str(body).unwrap();
        let key = body["key"].as_str().unwrap();
        assert_eq!(path, folder.dir().join("notarius-replies-1").join(&key[..2]).join(key));
        let fields: Vec<_> = body["reply"].as_object().unwrap().keys().collect();
        assert_eq!(fields, ["attempt", "text", "ending", "model", "usage", "cost", "share"]);
        assert!(!text.contains("hedges"));
    }
}

#[test]
fn a_bad_object_is_reported_and_neither_used_nor_bought_around() {
    let (folder, first, second) = SharedFolder::with_two_copies();
    first.run();
    let mut spells = folder.objects().into_iter().filter(|at| fs::read_to_string(at).unwrap().contains("spell_casts"));
    let (path, other) = (spells.next().unwrap(), spells.next().unwrap());
    let sound = fs::read_to_string(&path).unwrap();
    let resealed = |field: &str, value: Value| {
        let mut body: Value = serde_json::from_str(sound.split_once('\n').unwrap().1).unwrap();
        body["reply"][field] = value;
        format!("{}\n{body}", blake3::hash(body.to_string().as_bytes()))
    };
    for (bytes, flaw) in [
        (sound.replace("scripted", "scripteD"), "checksum"),
        (String::new(), "checksum"),
        (fs::read_to_string(other).unwrap(), "another request"),
        (resealed("text", json!(r#"{"spell_casts": 7}"#)), "shape"),
        (resealed("ending", json!("refused")), "shape"),
        (resealed("cost", json!(-1.0)), "impossible"),
        (resealed("model", json!("m".repeat(9 << 20))), "8 MB"),
    ] {
        fs::write(&path, &bytes).unwrap();
        let (report, calls) = second.run_with(&RunOptions::default());
        assert_eq!((report.status, calls), (Status::Failed, vec![]));
        let (said, name) = (complaint(&report), path.file_name().unwrap().to_str().unwrap());
        assert!(said.contains(flaw) && said.contains(name), "{said}");
        assert!(fs::read_to_string(&path).unwrap() == bytes);
    }

    // A copy that holds the reply puts it back, once it forgets what the remote had.
    fs::remove_file(&path).unwrap();
    fs::remove_dir_all(first.path(".notarius/shared")).unwrap();
    assert_eq!((first.run().1, second.run().1), (vec![], vec![]));
    assert_eq!(second.outputs(), first.outputs());
}

#[test]
fn an_unreachable_remote_stops_the_run_until_it_is_waived() {
    let (folder, first, second) = SharedFolder::with_two_copies();
    folder.unplug();
    let said = first.say(&["run"]);
    assert!(said.status == 1 && said.err.contains("--no-remote"), "{said:?}");
    assert_eq!(first.model.take_calls(), []);
    assert!(!folder.dir().exists());

    assert_ne!(first.json(&["run", "--no-remote"])["model_calls"], 0);
    folder.plug_in();
    assert_eq!((first.run().1, second.run().1), (vec![], vec![]));
    assert_eq!(second.outputs(), first.outputs());
}

#[test]
fn a_remote_that_drops_out_during_a_run_loses_no_reply() {
    let (folder, first, second) = SharedFolder::with_two_copies();
    let (once, dir, away) = (Once::new(), folder.dir(), folder.0.path().join("away"));
    first.model.script(move |_| {
        once.call_once(|| fs::rename(&dir, &away).unwrap());
        None
    });
    let (report, early) = first.run_with(&RunOptions::default());
    assert_eq!(report.status, Status::Stopped);
    assert!(!early.is_empty() && complaint(&report).contains("shared cache"));

    folder.plug_in();
    assert!(first.run().1.iter().all(|call| !early.contains(call)));
    assert_eq!(second.run().1, []);
}

#[test]
fn agreed_replies_need_no_remote() {
    let (folder, first, _) = SharedFolder::with_two_copies();
    first.run();
    folder.unplug();
    first.campaign().bump("spells.mapping").unwrap();
    assert!(computed(&first.run().0).contains("spells.map"));
}

#[test]
fn a_remote_that_names_a_server_or_a_secret_is_refused() {
    let remotes = [
        "https://127.0.0.1/replies",
        "s3://127.0.0.1:9000/bucket",
        "s3://id:secret@bucket",
        "s3:///prefix",
        "file://replies/here",
        "../replies",
    ];
    for remote in remotes {
        let table = Table::empty();
        table.write("notarius.toml", format!("[cache]\nremote = '{remote}'\n"));
        let said = table.say(&["run"]);
        assert!(said.status == 2 && said.err.contains("line 2") && said.err.contains("`remote`"), "{said:?}");
    }
}

#[test]
fn a_plan_counts_only_what_nobody_has_bought() {
    let (folder, first, second) = SharedFolder::with_two_copies();
    first.json(&["run", "--session", "s1"]);
    let planned = |args: &[&str]| second.json(&[&["plan"], args].concat())["model_calls"]["expected"].clone();
    assert_eq!(planned(&["--session", "s1"]), 0);
    assert_ne!(planned(&["--session", "s1", "--no-remote"]), 0);
    assert_ne!(planned(&[]), 0);
    assert!(!second.path(".notarius").exists());

    folder.unplug();
    let said = second.say(&["plan"]);
    assert!(said.status == 1 && said.err.contains("--no-remote"), "{said:?}");
}
