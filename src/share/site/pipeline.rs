//! The page that shows what the last run reused, and what the runs have cost.

use super::{
    Page, Source,
    dag::{self, rate},
};
use crate::{
    Campaign, Rerun, Result, RunReport, Selection,
    engine::{Bill, Counts, Graph},
    numbers::counted,
    pipeline::Job,
};
use minijinja::{Value, context};

pub struct Runs {
    graph: Graph,
    last: RunReport,
    /// The newest first.
    history: Vec<RunReport>,
}

const MOST_RUNS_SHOWN: usize = 40;

impl Runs {
    pub fn of(campaign: &Campaign, last: &RunReport) -> Result<Self> {
        let history = campaign.reports_before(last.run + 1).take(MOST_RUNS_SHOWN);
        let graph = Job::outline(campaign, &Selection::default())?.steps.graph;
        Ok(Self { graph, last: last.clone(), history: history.collect() })
    }

    pub(super) fn source<'s>(self) -> Source<'s> {
        Source::page(move || self.page())
    }

    fn page(&self) -> Page {
        let mut stages: Vec<&str> = Vec::new();
        for row in &self.last.stages {
            if !stages.contains(&&*row.stage) && self.last.sessions.iter().any(|of| of.stages.contains_key(&row.stage))
            {
                stages.push(&row.stage);
            }
        }
        let sessions = self.last.sessions.iter().map(|row| {
            let cells = stages.iter().map(|stage| {
                let [hits, computed, failed] = row.stages.get(*stage).copied().unwrap_or_default();
                rate(&Counts { nodes: hits + computed + failed, hits, computed, failed, ..Counts::default() })
            });
            Value::from((&row.session, cells.collect::<Value>()))
        });
        // The bars show calls where no price is known.
        let is_priced = self.history.iter().any(|run| run.spent.cost.is_some());
        let weight =
            |run: &RunReport| if is_priced { run.spent.cost.unwrap_or_default() } else { run.model_calls as f64 };
        let heaviest = self.history.iter().map(weight).fold(f64::MIN_POSITIVE, f64::max);
        let history =
            self.history.iter().map(|run| Value::from((summary(run), (weight(run) / heaviest * 100.0).round() as u64)));
        let content = context! {
            last => summary(&self.last),
            failures => self.last.failures.iter().map(|work| Value::from((work.places.join(", "), &work.message))).collect::<Value>(),
            reruns => reruns(&self.last.reruns),
            undone => self.last.undone.iter().map(String::as_str).collect::<Value>(),
            dag => dag::drawing(&self.graph, &self.last),
            sessions => sessions.collect::<Value>(),
            stages => stages.iter().copied().collect::<Value>(),
            history => history.collect::<Value>(),
        };
        Page::overview("Pipeline", "pipeline.html", content)
    }
}

/// Each set of causes, with the stages that ran for it.
pub fn reruns(reruns: &[Rerun]) -> Value {
    let reruns = reruns.iter().map(|rerun| {
        let stages = rerun.stages.iter().map(|row| {
            let name = row.lane.as_ref().map_or(row.stage.clone(), |lane| format!("{lane} {}", row.stage));
            Value::from((name, row.counts.nodes))
        });
        context! {
            why => rerun.why.join("; "),
            nodes => rerun.total().nodes,
            calls => rerun.total().spent.calls,
            sessions => rerun.sessions.iter().map(String::as_str).collect::<Value>(),
            stages => stages.collect::<Value>(),
        }
    });
    reruns.collect()
}

/// Such as `12 model calls, $0.31`.
pub fn bill(bill: &Bill) -> String {
    let cost = bill.cost.filter(|_| bill.calls > 0).map(|cost| format!(", {}", dollars(cost)));
    counted(bill.calls, "model call") + &cost.unwrap_or_default()
}

pub fn dollars(cost: f64) -> String {
    if cost > 0.0 && cost < 0.1 { format!("${cost:.4}") } else { format!("${cost:.2}") }
}

fn summary(run: &RunReport) -> Value {
    let tokens = run.spent.tokens;
    context! {
        number => run.run,
        status => format!("{:?}", run.status).to_lowercase(),
        started => run.started.strftime("%Y-%m-%d %H:%M UTC").to_string(),
        seconds => format!("{:.2}", run.seconds),
        rate => rate(&run.stages.iter().map(|row| row.counts).sum()),
        calls => run.model_calls,
        tokens => tokens.input + tokens.cache_read + tokens.cache_write + tokens.output,
        cost => run.spent.cost.or((run.model_calls == 0).then_some(0.0)).map(dollars),
        saved => run.saved.cost.map(dollars),
    }
}
