//! The built-in rules, on small invented transcripts. Wren is the game master; Ilse plays Oda and Teo plays Brammelow.

mod combat;
mod home_game;
mod items;
mod npcs;
mod scenes;
mod spells;
mod tables;

use crate::session::{Session, document, names};
use crate::typed::TypedLane;
use notarius_stages::{
    chunk::Chunk,
    dnd::{
        lane::Record,
        reference::{Briefing, Outline},
    },
};

/// A session of `Speaker: text` lines, which ` | ` may also part.
fn session(script: &str) -> Session {
    let lines = script.lines().flat_map(|line| line.split(" | ")).map(str::trim);
    Session { document: document(lines), registry: names(""), ..Session::default() }
}

/// The script as plain speech-to-text gives it, without capitals or punctuation.
fn flattened(script: &str) -> String {
    let lines = script.lines().flat_map(|line| line.split(" | ")).map(|line| {
        let (speaker, text) = line.trim().split_once(": ").unwrap();
        format!("{speaker}: {}", text.to_lowercase().replace(['.', ',', '?', '!', '"'], ""))
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn briefed<T>(session: &Session, chunk: &Chunk, ask: impl FnOnce(&Briefing) -> T) -> T {
    let (Session { table, glossary, registry, .. }, excerpt) = (session, &chunk.excerpt());
    let (catalog, outline) = (&session.catalog.named_in(excerpt.folded()), &Outline::default());
    ask(&Briefing { excerpt, table, glossary, registry, catalog, outline })
}

/// What the rules find, once through every later stage. None of it may be rejected.
fn found<L: TypedLane>(lane: &L, session: &Session) -> Vec<Record<L::Fields>> {
    let chunk = Chunk::whole(session.document.clone());
    let response = briefed(session, &chunk, lane.lane().builtin.as_ref().unwrap());
    let found = session.respond(lane, [(chunk, serde_json::from_str(&response).unwrap())]);
    assert_eq!(found.rejected, []);
    found.records
}

/// Checks what `read` makes of each script, and that it makes the same of it without capitals or punctuation.
fn check_both_ways(read: impl Fn(&str) -> String, cases: &[(&str, &str)]) {
    check(&read, cases);
    check(|script| read(&flattened(script)), cases);
}

fn check(read: impl Fn(&str) -> String, cases: &[(&str, &str)]) {
    let wrong =
        cases.iter().map(|(script, wanted)| (script, wanted, read(script))).filter(|(_, wanted, got)| got != *wanted);
    let wrong: Vec<_> =
        wrong.map(|(script, wanted, got)| format!("{script}\n  gave {got:?}, not {wanted:?}")).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn joined<F>(records: Vec<Record<F>>, show: impl Fn(F) -> String) -> String {
    records.into_iter().map(|record| show(record.fields)).collect::<Vec<_>>().join("; ")
}

const FIGHT: &str = "\
Wren: Two bandits leap from the reeds with their knives out. Roll initiative.
Wren: Round one. Oda, you're up.
Ilse: I step back and cast Fire Bolt at the first bandit. Nineteen to hit.
Wren: That hits. Roll damage.
Ilse: Seven points of fire damage.
Wren: The second bandit swings a cudgel at Brammelow. He misses.
Wren: Brammelow, your turn.
Teo: Should I attack, or is that a bad idea?
Teo: I run behind the cart.
Wren: The second bandit turns and bolts past Oda.
Ilse: I take an opportunity attack.
Wren: That hits, and he falls unconscious. We're out of initiative.";
