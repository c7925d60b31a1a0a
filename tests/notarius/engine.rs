//! The engine alone, on a pipeline that sums the lengths of words.

use notarius::engine::{Blocked, Cause, Checkpoints, Counts, Engine, Graph, Input, Options, Step, Tally, Walked};

struct Bench {
    checkpoints: Checkpoints,
    options: Options,
    _folder: tempfile::TempDir,
}

impl Bench {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { checkpoints: Checkpoints::open(folder.path()).unwrap(), options: Options::default(), _folder: folder }
    }

    /// `measure` each word, and `sum` the lengths times `scale`, within one group. "!" cannot be measured.
    fn walk(&self, words: &[&str], scale: usize) -> (Result<usize, Blocked>, Vec<[u64; 4]>, Tally) {
        let mut graph = Graph::default();
        let measure = graph.add(None, "measure", &[]);
        let steps = vec![measure, graph.add(None, "sum", &[measure])];
        let words: Vec<_> =
            words.iter().enumerate().map(|(at, word)| Input::root(&format!("word {at}"), word.to_string())).collect();
        let engine = Engine::new(&self.checkpoints, graph, self.options.clone()).unwrap();
        let walked = engine.walk(async |scope| {
            let sum = scope.group(
                "all",
                (words, Input::root("scale", scale), &steps),
                async |scope, (words, scale, steps)| {
                    let lengths = words.iter().enumerate().map(|(at, word)| {
                        scope.node(steps[0], &at.to_string(), word, |word| {
                            anyhow::ensure!(word.get()? != "!", "that is no word");
                            assert_ne!(word.get()?, "?");
                            Ok(word.get()?.len())
                        })
                    });
                    let lengths = lengths.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>, _>>()?;
                    Ok(scope.node(steps[1], "", (lengths, scale), |(lengths, scale)| {
                        lengths.iter().map(|length| Ok(length.get()? * scale.get()?)).sum::<anyhow::Result<usize>>()
                    })?)
                },
            );
            sum.await.map(|sum| *sum.get().unwrap())
        });
        let Walked { output, tally, .. } = walked.unwrap();
        let row = |step: &Step| tally.counts.iter().filter(|((_, of), _)| of == step).map(|(_, counts)| *counts).sum();
        let rows =
            steps.iter().map(row).map(|counts: Counts| [counts.hits, counts.computed, counts.unchanged, counts.failed]);
        (output, rows.collect(), tally)
    }
}

fn changed(tally: &Tally) -> Vec<&str> {
    let causes = tally.reruns.keys().flat_map(|causes| causes.iter());
    let names = causes.map(|cause| match cause {
        Cause::Changed { input, .. } | Cause::Removed { input } => input,
        Cause::New { .. } => "new",
        Cause::Unfinished => "unfinished",
        Cause::Evicted => "evicted",
    });
    names.collect()
}

#[test]
fn an_unchanged_group_counts_its_nodes_as_hits() {
    let bench = Bench::new();
    assert_eq!(changed(&bench.walk(&["oak", "elm"], 1).2), ["new"]);
    let (sum, rows, _) = bench.walk(&["oak", "elm"], 1);
    assert_eq!((sum, rows), (Ok(6), vec![[2, 0, 0, 0], [1, 0, 0, 0]]));
}

#[test]
fn a_rerun_to_an_equal_output_stops_the_ripple() {
    let bench = Bench::new();
    bench.walk(&["oak", "elm"], 1).0.unwrap();
    assert_eq!(bench.walk(&["oak", "ash"], 1).1, [[1, 1, 1, 0], [1, 0, 0, 0]]);
}

#[test]
fn a_rerun_is_blamed_on_the_root_however_far_upstream() {
    let bench = Bench::new();
    bench.walk(&["oak", "elm"], 1).0.unwrap();
    let (sum, rows, tally) = bench.walk(&["oak", "birch"], 1);
    assert_eq!((sum, rows, changed(&tally)), (Ok(8), vec![[1, 1, 0, 0], [0, 1, 0, 0]], vec!["word 1"]));
    let (sum, rows, tally) = bench.walk(&["oak", "birch"], 2);
    assert_eq!((sum, rows, changed(&tally)), (Ok(16), vec![[2, 0, 0, 0], [0, 1, 0, 0]], vec!["scale"]));
}

#[test]
fn new_code_recomputes_once() {
    let mut bench = Bench::new();
    bench.walk(&["oak"], 1).0.unwrap();
    bench.options.code = "another build".into();
    let (_, rows, tally) = bench.walk(&["oak"], 1);
    assert_eq!((rows, changed(&tally)), (vec![[0, 1, 1, 0], [0, 1, 1, 0]], vec!["code"]));
    assert!(bench.walk(&["oak"], 1).2.reruns.is_empty());
}

#[test]
fn a_failure_or_a_panic_is_never_stored_and_its_neighbours_are() {
    for bad in ["!", "?"] {
        let bench = Bench::new();
        let (sum, rows, tally) = bench.walk(&[bad, "elm"], 1);
        assert_eq!((sum, rows, tally.failures.len()), (Err(Blocked), vec![[0, 1, 0, 1], [0; 4]], 1));
        assert_eq!(bench.walk(&[bad, "elm"], 1).1[0], [1, 0, 0, 1]);
    }
}

#[test]
fn a_dry_walk_foresees_the_real_one_and_stores_nothing() {
    let mut bench = Bench::new();
    bench.walk(&["oak", "elm"], 1).0.unwrap();
    bench.options.dry = true;
    let (sum, rows, tally) = bench.walk(&["oak", "birch"], 1);
    bench.options.dry = false;
    let real = bench.walk(&["oak", "birch"], 1);
    assert_eq!((sum, rows, changed(&tally)), (real.0, real.1, changed(&real.2)));
}

#[test]
fn the_same_inputs_in_other_lists_are_other_work() {
    let (bench, mut graph) = (Bench::new(), Graph::default());
    let step = graph.add(None, "count", &[]);
    for first in [2, 1] {
        let mut words = vec![Input::root("a", "oak"), Input::root("b", "elm")];
        let rest = words.split_off(first);
        let engine = Engine::new(&bench.checkpoints, graph.clone(), Options::default()).unwrap();
        let walked = engine.walk(async |scope| scope.node(step, "", (words, rest), |(words, _)| Ok(words.len())));
        assert_eq!(*walked.unwrap().output.unwrap().get().unwrap(), first);
    }
}

#[test]
fn a_node_cannot_read_what_the_graph_does_not_lead_to_it() {
    let (bench, mut graph) = (Bench::new(), Graph::default());
    let (measure, double) = (graph.add(None, "measure", &[]), graph.add(None, "double", &[]));
    let engine = Engine::new(&bench.checkpoints, graph, Options::default()).unwrap();
    let walked = engine.walk(async |scope| {
        let length = scope.node(measure, "", Input::root("word", "oak"), |word| Ok(word.get()?.len()))?;
        scope.node(double, "", length, |length| Ok(2 * length.get()?))
    });
    let Walked { output, tally, .. } = walked.unwrap();
    assert!(output.is_err() && tally.failures[0].message.contains("`double` reads the output of `measure`"));
}

#[test]
fn campaigns_can_be_run_from_every_thread_of_rayons_pool() {
    use rayon::prelude::*;
    let tables: Vec<_> = (0..2 * rayon::current_num_threads()).map(|_| crate::table::Table::with_model()).collect();
    let campaigns: Vec<_> = tables.iter().chain(&tables).map(|table| table.campaign()).collect();
    let reports = campaigns.par_iter().map(|campaign| campaign.run(&notarius::RunOptions::default()).unwrap());
    assert!(reports.all(|report| report.status == notarius::Status::Complete));
}
