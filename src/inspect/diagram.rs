//! The DAG of steps, with the hits of one run.

use crate::{Campaign, Result, Selection, pipeline::Job};
use serde::Serialize;
use std::fmt::Write;

#[derive(Debug, Serialize)]
pub struct Diagram {
    /// `None` if the campaign has not been run.
    pub run: Option<u64>,
    /// Each after those that feed it.
    pub steps: Vec<Vertex>,
}

#[derive(Debug, Serialize)]
pub struct Vertex {
    pub name: String,
    pub stage: String,
    pub lane: Option<String>,
    /// The names of the steps that feed it.
    pub after: Vec<String>,
    pub nodes: u64,
    pub hits: u64,
}

impl Diagram {
    /// The graph of today's settings, with the counts of `run`, by default the last.
    pub fn of(campaign: &Campaign, run: Option<u64>) -> Result<Self> {
        let graph = Job::outline(campaign, &Selection::default())?.steps.graph;
        let report =
            (run.is_some() || !campaign.run_numbers()?.is_empty()).then(|| campaign.report(run)).transpose()?;
        let steps = graph.steps().map(|step| {
            let (info, mut sources) = (graph.info(step), graph.sources(step).collect::<Vec<_>>());
            sources.sort();
            let [nodes, hits] =
                report.as_ref().and_then(|report| report.steps.get(&*info.name).copied()).unwrap_or_default();
            let after = sources.into_iter().map(|source| graph.info(source).name.to_string()).collect();
            Vertex {
                name: info.name.to_string(),
                stage: info.stage.clone(),
                lane: info.lane.clone(),
                after,
                nodes,
                hits,
            }
        });
        Ok(Self { steps: steps.collect(), run: report.map(|report| report.run) })
    }

    /// The steps of one lane, or the shared ones between lanes.
    pub fn strands(&self) -> impl Iterator<Item = &[Vertex]> {
        self.steps.chunk_by(|a, b| a.lane == b.lane)
    }

    /// Names of lanes are plain words, so nothing here needs escaping.
    pub fn dot(&self) -> String {
        let head = "digraph notarius {\n  rankdir=LR;\n  node [shape=box, style=\"rounded,filled\"];\n";
        let body = self.draw(
            |lane| format!("subgraph cluster_{lane} {{ label=\"{lane}\";"),
            "}",
            |step| format!("\"{}\" [label=\"{}\", fillcolor=\"{}\"];", step.name, step.label("\\n"), step.colour()),
            |from, to| format!("\"{from}\" -> \"{to}\";"),
        );
        format!("{head}{body}}}")
    }

    pub fn mermaid(&self) -> String {
        let id = |name: &str| format!("step_{}", name.replace(['.', '/'], "__"));
        let body = self.draw(
            |lane| format!("subgraph lane_{lane} [\"{lane}\"]"),
            "end",
            |step| {
                format!(
                    "{0}[\"{1}\"]; style {0} fill:{2},color:#000",
                    id(&step.name),
                    step.label("<br>"),
                    step.colour()
                )
            },
            |from, to| format!("{} --> {}", id(from), id(to)),
        );
        format!("flowchart LR\n{body}")
    }

    fn draw(
        &self,
        open: impl Fn(&str) -> String,
        close: &str,
        vertex: impl Fn(&Vertex) -> String,
        edge: impl Fn(&str, &str) -> String,
    ) -> String {
        let mut text = String::new();
        let mut line = |depth: usize, line: &str| _ = writeln!(text, "{}{line}", "  ".repeat(depth));
        for strand in self.strands() {
            let lane = strand[0].lane.as_deref();
            lane.inspect(|lane| line(1, &open(lane)));
            strand.iter().for_each(|step| line(1 + usize::from(lane.is_some()), &vertex(step)));
            lane.inspect(|_| line(1, close));
        }
        self.steps.iter().for_each(|step| step.after.iter().for_each(|source| line(1, &edge(source, &step.name))));
        text
    }
}

impl Vertex {
    /// Rounded down, so that 100 means all. `None` if the run had no node of this step.
    pub fn hit_percent(&self) -> Option<u64> {
        (100 * self.hits).checked_div(self.nodes)
    }

    /// Its name within its lane.
    pub fn title(&self) -> &str {
        self.name.split_once('.').map_or(&self.name, |(_, title)| title)
    }

    fn label(&self, line_break: &str) -> String {
        let rate = self.hit_percent().map(|percent| format!("{line_break}{percent}% of {} hit", self.nodes));
        format!("{}{}", self.title(), rate.unwrap_or_default())
    }

    fn colour(&self) -> &'static str {
        match self.hit_percent() {
            None => "#eeeeee",
            Some(100) => "#d3ecd3",
            Some(_) if self.hits == 0 => "#f6d0c8",
            Some(_) => "#fbeeba",
        }
    }
}
