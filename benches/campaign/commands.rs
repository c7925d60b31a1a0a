//! Whole processes, as a user runs them.

use crate::{generate::transcripts, model::Model, print_row, time};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::{fs, path::Path, process::Command, thread, time::Duration};

const TURNS: usize = 5;
const LATENCY: Duration = Duration::from_secs(2);
const IN_FLIGHT: u32 = 16;

pub fn with_builtin(dir: &Path) -> Result<()> {
    runs(dir, "builtin")?;
    corrections(dir)?;
    let site = dir.with_file_name("shared").display().to_string();
    let commands: [&[&str]; 16] = [
        &["plan", "--model", "builtin"],
        &["stats"],
        &["explain"],
        &["diff"],
        &["graph"],
        &["names"],
        &["search", "who has the key"],
        &["recap"],
        &["recap", "--players"],
        &["report", "--to", &format!("{site}/site")],
        &["report", "--players", "--to", &format!("{site}/site")],
        &["report", "--players", "--with-transcripts", "--to", &format!("{site}/site")],
        &["export", "obsidian", "--to", &format!("{site}/vault")],
        &["export", "csv", "--to", &format!("{site}/csv")],
        &["store", "verify"],
        &["store", "gc"],
    ];
    for args in commands {
        let name = args.iter().take_while(|arg| **arg != "--to").copied().collect::<Vec<_>>().join(" ");
        let clear =
            |_| fs::create_dir_all(&site).and_then(|()| fs::remove_dir_all(&site)).context("cannot clear the site");
        time(&name, 3, clear, || notarius(dir, args))?;
    }
    Ok(())
}

/// The scripted model answers at once, and shares the cores with Notarius.
pub fn with_model(dir: &Path) -> Result<()> {
    add_profile(dir, &Model::start())?;
    let requests = dir.with_file_name("requests.jsonl").display().to_string();
    time("plan, cold", 1, |_| Ok(()), || notarius(dir, &["plan", "--model", "bench"]))?;
    time("batch export, cold", 1, |_| Ok(()), || notarius(dir, &["batch", "export", &requests, "--model", "bench"]))?;
    runs(dir, "bench")?;
    let new_prompt =
        |turn| Ok(store::replace_file(dir.join("prompts/spells/task.md"), format!("List the spells, {turn}."))?);
    time("run, one prompt changed", 3, new_prompt, || notarius(dir, &["run", "--model", "bench"])).map(drop)
}

/// Shows how close a run comes to keeping every slot busy.
pub fn with_latency(dir: &Path) -> Result<()> {
    let model = Model::start();
    model.script(|_| {
        thread::sleep(LATENCY);
        None
    });
    add_profile(dir, &model)?;
    let report = time("run, cold", 1, |_| Ok(()), || notarius(dir, &["run", "--model", "bench"]))?;
    let calls = report["model_calls"].as_u64().context("the report has no calls")?;
    let floor = LATENCY * u32::try_from(calls)? / IN_FLIGHT;
    print_row(&format!("{calls} calls x latency / {IN_FLIGHT}"), floor);
    Ok(())
}

fn runs(dir: &Path, model: &str) -> Result<()> {
    let (run, files) = (|| notarius(dir, &["run", "--model", model]), transcripts(dir)?);
    time("run, cold", 1, |_| Ok(()), run)?;
    time("run, unchanged", TURNS, |_| Ok(()), run)?;
    time("run, a policy bumped", TURNS, |_| notarius(dir, &["policy", "bump", "spells.normalize"]).map(drop), run)?;
    let fix_word = |turn: usize| {
        let path = &files[turn * 7 % files.len()];
        let text = fs::read_to_string(path)?;
        let (at, _) = text.match_indices(" the ").nth(50 + turn).context("the transcript is too short to edit")?;
        Ok(fs::write(path, format!("{} that{}", &text[..at], &text[at + 4..]))?)
    };
    time("run, one word fixed", TURNS, fix_word, run).map(drop)
}

/// Each correction is about the NPC who appears in most sessions. It is timed once, since a second turn would find its
/// results stored.
fn corrections(dir: &Path) -> Result<()> {
    let linked: Value = serde_json::from_slice(&fs::read(dir.join("out/campaign/npcs.json"))?)?;
    let npcs = linked["records"].as_array().into_iter().flatten();
    let npc = npcs.max_by_key(|npc| npc["appearances"].as_array().map(Vec::len)).context("the campaign has no NPC")?;
    let [id, name] = ["id", "name"].map(|field| npc[field].as_str().unwrap_or_default());
    let fixes: [&[&str]; 3] =
        [&["fix", "rename", id, "Quillfeather"], &["fix", "spelling", "Quillfeather", name], &["fix", "hide", id]];
    for args in fixes {
        time(&args[..2].join(" "), 1, |_| Ok(()), || notarius(dir, args))?;
        notarius(dir, &["fix", "undo"])?;
    }
    Ok(())
}

fn add_profile(dir: &Path, model: &Model) -> Result<()> {
    let path = dir.join("notarius.toml");
    let settings = fs::read_to_string(&path).unwrap_or_default();
    let profile = format!(
        "provider = 'openai-compatible'\nbase_url = '{}'\nname = 'scripted'\nconcurrency = {IN_FLIGHT}",
        model.url
    );
    Ok(fs::write(path, format!("{settings}\n[models.bench]\n{profile}\n"))?)
}

fn notarius(dir: &Path, args: &[&str]) -> Result<Value> {
    let output = Command::new(env!("CARGO_BIN_EXE_notarius")).args(args).arg("--json").current_dir(dir).output()?;
    ensure!(output.status.success(), "notarius {}: {}", args.join(" "), String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}
