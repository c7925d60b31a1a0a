//! Lays the DAG out on a grid: a row for each lane, between the shared steps before and after them.
//! Edges run in the gaps, so none crosses a box.

use crate::{
    RunReport, StageRow,
    engine::{Counts, Graph, Step},
};
use minijinja::{Value, context};
use std::collections::HashMap;

const LABELS: usize = 132;
const WIDTH: usize = 92;
const HEIGHT: usize = 42;
const GAP: usize = 27;
const LONGEST_LABEL: usize = 12;

#[derive(Clone, Copy)]
struct Cell {
    row: usize,
    column: usize,
}

pub fn drawing(graph: &Graph, run: &RunReport) -> Value {
    let (rows, cells) = grid(graph);
    let nodes = graph.steps().map(|step| {
        let (info, cell) = (graph.info(step), cells[&step]);
        let [nodes, hits] = run.steps.get(&*info.name).copied().unwrap_or_default();
        let is_its_row = |row: &StageRow| row.stage == info.stage && row.lane == info.lane;
        let row = run.stages.iter().find(|row| is_its_row(row));
        let failed = row.map_or(0, |row| row.counts.failed).min(nodes - hits);
        let rate = rate(&Counts { nodes, hits, computed: nodes - hits - failed, failed, ..Counts::default() });
        let label = match (&info.lane, info.name.rsplit_once('/')) {
            (Some(_), _) => info.stage.as_str(),
            (None, Some((_, end))) if info.name.len() > LONGEST_LABEL => end,
            (None, _) => &info.name,
        };
        let reruns = run.reruns.iter().filter(|rerun| hits < nodes && rerun.stages.iter().any(is_its_row));
        let why = reruns.flat_map(|rerun| &rerun.why).map(String::as_str).collect::<Value>();
        context! { name => &info.name, stage => label, x => cell.x(), y => cell.y(), rate, why }
    });
    let edges = graph.steps().flat_map(|step| graph.sources(step).map(move |source| (source, step)));
    let edges = edges.map(|(source, step)| {
        edge(cells[&source], cells[&step], [source, step].iter().all(|&end| graph.info(end).lane.is_some()))
    });
    let labels =
        rows.iter().enumerate().map(|(row, lane)| (lane.unwrap_or("shared"), Cell { row, column: 0 }.y() + HEIGHT / 2));
    let end = Cell { row: rows.len(), column: cells.values().map(|cell| cell.column + 1).max().unwrap_or_default() };
    context! {
        width => end.x(),
        height => end.y(),
        node => (WIDTH, HEIGHT),
        labels => labels.map(Value::from).collect::<Value>(),
        nodes => nodes.collect::<Value>(),
        edges => edges.collect::<Value>(),
    }
}

/// The lane of each row, and each step's cell.
fn grid(graph: &Graph) -> (Vec<Option<&str>>, HashMap<Step, Cell>) {
    let (mut rows, mut cells) = (Vec::new(), HashMap::<Step, Cell>::new());
    for step in graph.steps() {
        let info = graph.info(step);
        let lane = info.lane.as_deref();
        let known = if lane.is_some() { rows.iter().position(|row| *row == lane) } else { rows.len().checked_sub(1) };
        let row = known.filter(|&row| rows[row] == lane).unwrap_or_else(|| {
            rows.push(lane);
            rows.len() - 1
        });
        let next_free = cells.values().filter(|cell| cell.row == row).map(|cell| cell.column + 1).max();
        // The lanes' `extract` steps stand in one column, with room before it for a slice.
        let first = usize::from(row > 0 && info.stage != "slice");
        cells.insert(step, Cell { row, column: next_free.unwrap_or(first) });
    }
    (rows, cells)
}

/// Its kind, and an SVG path out of the right of `from`. Each kind has a track of its own in the gaps.
fn edge(from: Cell, to: Cell, is_between_lanes: bool) -> Value {
    let (x, y) = (from.x() + WIDTH, from.y() + HEIGHT / 2);
    let (near, far, middle) = (GAP / 3, GAP * 2 / 3, to.x() + WIDTH / 2);
    Value::from(match (from.row == to.row, is_between_lanes) {
        (true, _) if from.column + 1 == to.column => ("next", format!("M{x} {y}H{}", to.x())),
        (true, _) => ("next", format!("M{} {}v{far}H{middle}v-{far}", x - GAP, from.y() + HEIGHT)),
        (false, true) => ("grounds", format!("M{x} {y}h{far}V{}H{}V{}", to.y() - near - 2, middle + GAP, to.y())),
        (false, false) => ("shared", format!("M{x} {y}h{near}V{}H{middle}V{}", to.y() - far, to.y())),
    })
}

impl Cell {
    fn x(self) -> usize {
        LABELS + self.column * (WIDTH + GAP)
    }

    fn y(self) -> usize {
        GAP + self.row * (HEIGHT + GAP)
    }
}

/// `percent` is rounded down, so that 100 means that nothing ran.
pub(super) fn rate(&Counts { nodes, hits, computed, failed, .. }: &Counts) -> Value {
    context! { nodes, hits, computed, failed, percent => (hits * 100).checked_div(nodes) }
}
