//! Tables with a header row: Whisper's TSV, and what a spreadsheet makes of it.

use super::draft::{self, Draft, NO_ID};
use super::fault::{Fault, quoted};
use super::field::Field;
use super::limits::MAX_TITLE_LINES;
use super::{is_rule, residue, time, unmarked};
use crate::document::Unit;

/// What scripts write for a time that they lack.
const NO_TIME: [&str; 5] = ["nan", "null", "none", "na", "n/a"];

pub struct Header {
    index: usize,
    delimiter: char,
    quoted: bool,
    columns: Vec<Option<(Field, u8)>>,
}

impl Header {
    pub fn find(lines: &[&str]) -> Option<Self> {
        let short = lines.iter().enumerate().take(MAX_TITLE_LINES).filter(|(_, line)| line.len() < 1000);
        let mut headers = short.flat_map(|(index, line)| {
            ['\t', ',', ';', '|'].map(|delimiter| {
                let columns = line.split(delimiter).map(Field::named).collect();
                Self { index, delimiter, quoted: line.contains('"'), columns }
            })
        });
        // Speech such as "GM: name, time, message" has these words too.
        headers.find(|header| {
            let has = |field| header.column(field).is_some();
            let is_timed = has(Field::Start) || has(Field::StartMilliseconds);
            let signs = [has(Field::Speaker), is_timed, has(Field::Text) || has(Field::End)];
            signs.into_iter().filter(|sign| *sign).count() > 1 && !lines[header.index].contains([':', '.', '?', '!'])
        })
    }

    fn column(&self, field: Field) -> Option<usize> {
        let named = self.columns.iter().enumerate().filter_map(|(index, column)| Some((index, (*column)?)));
        named.filter(|(_, (name, _))| *name == field).max_by_key(|(_, (_, rank))| *rank).map(|(index, _)| index)
    }

    /// Whisper escapes nothing, so there a quote at the start of a cell is speech.
    fn escapes_quotes(&self) -> bool {
        self.delimiter != '\t' || self.quoted
    }

    /// The date and time of a row, in a table with no other times.
    fn date(&self, row: &csv::StringRecord) -> Option<f64> {
        let column = self.column(Field::Date).filter(|_| self.column(Field::Start).is_none())?;
        row.get(column).filter(|cell| cell.contains(':')).and_then(|cell| time::instant(cell.trim()))
    }

    fn unit(&self, row: &csv::StringRecord, text_column: usize) -> Result<Unit, Fault> {
        let cell = |field| row.get(self.column(field)?).map(str::trim).filter(|cell| !cell.is_empty());
        let time = |field| {
            let unreadable = |cell| Fault::new(format!("{} is not a time", quoted(cell)), "correct or empty that cell");
            let stated = cell(field).filter(|cell| !NO_TIME.iter().any(|none| none.eq_ignore_ascii_case(cell)));
            stated
                .map(|cell| time::seconds(cell).or_else(|| time::instant(cell)).ok_or_else(|| unreadable(cell)))
                .transpose()
        };
        let start = time(Field::Start)?.or(time(Field::StartMilliseconds)?.map(|time| time / 1000.0));
        let start = start.or_else(|| self.date(row));
        let end = time(Field::End)?.or(time(Field::EndMilliseconds)?.map(|time| time / 1000.0));
        let id = cell(Field::Id).and_then(|id| id.parse().ok()).filter(|id| *id >= 0).unwrap_or(NO_ID);
        let mut text = row.get(text_column).unwrap_or_default().to_owned();
        let surplus = row.iter().skip(self.columns.len()).filter(|cell| !cell.trim().is_empty());
        for cell in surplus {
            if text_column + 1 != self.columns.len() {
                return Err(Fault::new("this row has more cells than the header", "put its text in double quotes"));
            }
            text.push(self.delimiter);
            text.push_str(cell);
        }
        let text = if self.escapes_quotes() { text } else { unescaped(text) };
        Ok(Unit { id, speaker: cell(Field::Speaker).map(String::from), text, start, end })
    }
}

pub fn read(header: &Header, lines: &[&str]) -> Result<Draft, Fault> {
    let Some(text_column) = header.column(Field::Text) else {
        return Err(
            Fault::new("the table has no `text` column", "name the column of spoken words `text`").at(header.index + 1)
        );
    };
    let body = lines[header.index + 1..].join("\n");
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(header.delimiter as u8).quoting(header.escapes_quotes());
    let (mut units, mut numbers, mut sample) = (Vec::new(), Vec::new(), Vec::new());
    let (mut has_clock, mut has_dates) = (false, false);
    for row in reader.from_reader(body.as_bytes()).records() {
        let row = row.map_err(|error| Fault::new(error.to_string(), "export the transcript again"))?;
        // Markdown draws a line under the header.
        if units.is_empty() && is_rule(&row.as_slice().replace(':', "")) {
            continue;
        }
        // A row's position is that of any blank lines above it.
        let (line, byte) = row.position().map_or((0, 0), |at| (at.line() as usize, at.byte() as usize));
        let number = header.index + 1 + line + body.bytes().skip(byte).take_while(|byte| *byte == b'\n').count();
        let start = header.column(Field::Start).and_then(|start| row.get(start)).unwrap_or_default().trim();
        has_clock |= start.contains(':');
        has_dates |= start.contains('-') && time::seconds(start).is_none() || header.date(&row).is_some();
        let unit = header.unit(&row, text_column).map_err(|fault| fault.at(number))?;
        if row.len() <= text_column && row.as_slice().contains(char::is_alphabetic) {
            return Err(Fault::new(
                "this row ends before its `text` cell",
                "complete the row, or join it to the one above",
            )
            .at(number));
        }
        units.push(unit);
        numbers.push(number);
        sample.extend((sample.len() < residue::SAMPLE).then_some(row));
    }
    let names = || lines[header.index].split(header.delimiter).map(|name| name.trim_matches([' ', '"']));
    let may_name_speakers = |(name, _): &(&str, &str)| matches!(Field::named(name), None | Some((Field::Speaker, _)));
    residue::check_fields(units.iter(), sample.iter().map(|row| names().zip(row).filter(may_name_speakers)))?;
    unmarked::take_names(&mut units);
    draft::check_ids(&units, |position| numbers[position])?;
    let is_whispers = lines[header.index].trim() == "start\tend\ttext";
    if has_dates {
        time::count_from_first(&mut units);
    } else if !has_clock && is_whispers && time::are_whole(&units) {
        time::divide(&mut units, 1000.0);
    } else if !has_clock {
        time::settle_unit(&mut units);
    }
    let mut draft = Draft::new("a table of segments", units);
    let title: Vec<_> =
        lines[..header.index].iter().copied().filter(|line| line.contains(char::is_alphanumeric)).collect();
    draft.note_title(&title);
    Ok(draft)
}

/// Undoes a spreadsheet's quoting of a cell that holds quotes.
fn unescaped(cell: String) -> String {
    match cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')) {
        Some(inner) if inner.contains("\"\"") && !inner.replace("\"\"", "").contains('"') => {
            inner.replace("\"\"", "\"")
        }
        _ => cell,
    }
}
