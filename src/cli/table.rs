//! Aligned tables.

use super::screen::safe;
use console::{Alignment, measure_text_width, pad_str, style};
use std::fmt;

/// The first `text_columns` are aligned left, and the rest, which are numbers, right.
pub struct Table {
    text_columns: usize,
    rows: Vec<Vec<String>>,
}

const WIDTH: usize = 80;
const GAP: &str = "  ";

impl Table {
    pub fn new(text_columns: usize, header: &[&str]) -> Self {
        Self { text_columns, rows: vec![header.iter().map(|&title| title.to_owned()).collect()] }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.rows.push(cells.into_iter().map(|cell| safe(cell.as_ref()).into_owned()).collect());
    }

    /// The widest text columns give way until the table fits.
    fn widths(&self) -> Vec<usize> {
        let width = |column: usize| {
            self.rows.iter().filter_map(|row| row.get(column)).map(|cell| measure_text_width(cell)).max()
        };
        let mut widths: Vec<_> = (0..).map_while(width).collect();
        let total = widths.iter().sum::<usize>() + GAP.len() * (widths.len() - 1);
        for _ in WIDTH..total {
            if let Some(widest) = widths.iter_mut().take(self.text_columns).max().filter(|widest| **widest > 8) {
                *widest -= 1;
            }
        }
        widths
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widths = self.widths();
        for (at, row) in self.rows.iter().enumerate() {
            let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
                let alignment = if column < self.text_columns { Alignment::Left } else { Alignment::Right };
                pad_str(cell, width, alignment, (measure_text_width(cell) > width).then_some("…"))
            });
            let line = cells.collect::<Vec<_>>().join(GAP);
            writeln!(f, "{}", if at == 0 { style(line.trim_end()).bold() } else { style(line.trim_end()) })?;
        }
        Ok(())
    }
}
