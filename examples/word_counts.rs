//! A pipeline that has nothing to do with D&D, on the engine alone: the commonest words of some texts.
//! It runs three times, and shows that a bumped policy reruns one step and no more.
//!
//! `cargo run --example word_counts`

use notarius::engine::{Checkpoints, Counts, Engine, Graph, Input, Options};
use std::{cmp::Reverse, collections::BTreeMap};

const TEXTS: [(&str, &str); 3] = [
    ("tides", "The tide comes in, and the tide goes out."),
    ("gulls", "The gulls follow the boats in on the tide."),
    ("boats", "No boats go out when the gulls stay in."),
];

fn main() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let checkpoints = Checkpoints::open(folder.path())?;
    for (title, bump) in [("cold", 0), ("unchanged", 0), ("after bumping `count`", 1)] {
        println!("{title}:");
        run(&checkpoints, bump)?;
    }
    Ok(())
}

fn run(checkpoints: &Checkpoints, bump: u32) -> anyhow::Result<()> {
    let mut graph = Graph::default();
    let split = graph.add(None, "split", &[]);
    let count = graph.add(None, "count", &[split]);
    let rank = graph.add(None, "rank", &[count]);

    // A policy is a root input like any other: a version and its settings.
    let count_policy = Input::root("count", ("words.count.v1", bump));
    let how_many = Input::root("rank", 3_usize);

    let engine = Engine::new(checkpoints, graph, Options { code: "word_counts 1".into(), ..Options::default() })?;
    let walked = engine.walk(async |scope| {
        let mut counted = Vec::new();
        for (name, text) in TEXTS {
            let words = scope.node(split, name, Input::root(name, text), |text| {
                let words = text.get()?.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
                Ok(words.map(str::to_lowercase).collect::<Vec<_>>())
            })?;
            counted.push(scope.node(count, name, (&count_policy, words), |(_, words)| {
                let mut counts = BTreeMap::<String, u32>::new();
                words.get()?.iter().for_each(|word| *counts.entry(word.clone()).or_default() += 1);
                Ok(counts)
            })?);
        }
        scope.node(rank, "", (&how_many, counted), |(how_many, counted)| {
            let mut totals = BTreeMap::<String, u32>::new();
            for counts in &counted {
                counts.get()?.iter().for_each(|(word, count)| *totals.entry(word.clone()).or_default() += count);
            }
            let mut ranked: Vec<_> = totals.into_iter().collect();
            ranked.sort_by_key(|&(_, count)| Reverse(count));
            ranked.truncate(*how_many.get()?);
            Ok(ranked)
        })
    })?;

    for ((_, step), Counts { hits, computed, .. }) in &walked.tally.counts {
        println!("  {:<6} {hits} hits, {computed} computed", engine.graph().info(*step).name);
    }
    println!("  {:?}", walked.output?.get()?);
    Ok(())
}
