//! Aligned tables.

use super::{prose::WIDTH, screen::safe};
use console::{Alignment, measure_text_width, pad_str, style};
use std::fmt;

/// The first `text_columns` are aligned left, and the rest, which are numbers, right.
pub struct Table {
    text_columns: usize,
    /// The last column is text too.
    has_remarks: bool,
    rows: Vec<Vec<String>>,
}

const NARROWEST: usize = 8;
const GAP: &str = "  ";

impl Table {
    pub fn new(text_columns: usize, header: &[&str]) -> Self {
        Self { text_columns, has_remarks: false, rows: vec![header.iter().map(|&title| title.to_owned()).collect()] }
    }

    /// Makes the last column text, which is the first to be cut short.
    pub fn with_remarks(self) -> Self {
        Self { has_remarks: true, ..self }
    }

    /// Drops the columns that are blank in every row.
    pub fn without_blank_columns(mut self) -> Self {
        for column in (self.text_columns..self.rows[0].len()).rev() {
            if self.rows[1..].iter().all(|row| row.get(column).is_none_or(String::is_empty)) {
                self.has_remarks &= column + 1 < self.rows[0].len();
                self.rows.iter_mut().filter(|row| column < row.len()).for_each(|row| _ = row.remove(column));
            }
        }
        self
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
            let (text, rest) = widths.split_at_mut(self.text_columns);
            let can_give = |width: &&mut usize| **width > NARROWEST;
            let remarks = rest.last_mut().filter(|_| self.has_remarks).filter(can_give);
            if let Some(widest) = remarks.or_else(|| text.iter_mut().max().filter(can_give)) {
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
                let is_text = column < self.text_columns || (self.has_remarks && column + 1 == widths.len());
                let alignment = if is_text { Alignment::Left } else { Alignment::Right };
                pad_str(cell, width, alignment, (measure_text_width(cell) > width).then_some("…"))
            });
            let line = cells.collect::<Vec<_>>().join(GAP);
            writeln!(f, "{}", if at == 0 { style(line.trim_end()).bold() } else { style(line.trim_end()) })?;
        }
        Ok(())
    }
}
