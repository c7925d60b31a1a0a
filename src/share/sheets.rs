//! One CSV file for each lane, and one for the transcripts.

use super::{
    chronicle::{Chronicle, clock, spoken},
    file_names::Stems,
    folder::{Content, FolderUpdate},
};
use csv::{QuoteStyle, Writer, WriterBuilder};
use serde_json::Value;
use stages::dnd::lane::Lane;
use std::io::{self, Write};

/// The whole of the evidence is in the transcripts' file.
const MOST_QUOTED: usize = 1000;

pub fn write(chronicle: &Chronicle, update: &FolderUpdate) {
    let mut stems = Stems::default();
    let mut path = |name| format!("{}.csv", stems.claim_slug(name));
    for lane in &chronicle.lanes {
        update.put(path(&lane.name), Content::Long(&|file| records(chronicle, lane, file)));
    }
    update.put(path("transcripts"), Content::Long(&|file| transcripts(chronicle, file)));
}

fn records(chronicle: &Chronicle, lane: &Lane, file: &mut dyn Write) -> io::Result<()> {
    const BEFORE: [&str; 2] = ["session", "id"];
    const AFTER: [&str; 5] = ["lines", "time", "evidence", "warnings", "hidden"];
    let after = &AFTER[..if chronicle.is_for_players { 3 } else { AFTER.len() }];
    let fields = lane.fields.iter().map(|field| &field.name).map(|field| {
        match BEFORE.iter().chain(&AFTER).any(|own| own == field) {
            true => format!("{}_{field}", lane.name),
            false => field.clone(),
        }
    });
    let mut sheet = sheet(file)?;
    sheet
        .write_record(BEFORE.map(String::from).into_iter().chain(fields).chain(after.iter().map(|&own| own.into())))?;
    for place in chronicle.places(&lane.name) {
        let (session, entry) = (&chronicle.sessions[place.0], chronicle.entry(place));
        let values = entry.fields.to_json();
        let fields = lane.fields.iter().map(|field| match values.get(&field.name) {
            Some(Value::Number(number)) => number.to_string(),
            value => text(&value.map(spoken).unwrap_or_default()),
        });
        let warnings: Vec<_> = entry.warnings.iter().map(|warning| warning.message.as_str()).collect();
        let rest = [
            entry.line_numbers(session).collect::<Vec<_>>().join("; "),
            entry.time(session).unwrap_or_default(),
            text(&entry.quote(session, MOST_QUOTED)),
            text(&warnings.join("; ")),
            entry.hidden.to_string(),
        ];
        let row = [text(&session.id), text(&entry.id)].into_iter().chain(fields);
        sheet.write_record(row.chain(rest.into_iter().take(after.len())))?;
    }
    sheet.flush()
}

fn transcripts(chronicle: &Chronicle, file: &mut dyn Write) -> io::Result<()> {
    let mut sheet = sheet(file)?;
    sheet.write_record(["session", "line", "time", "speaker", "text"])?;
    for session in &chronicle.sessions {
        for line in session.lines.iter() {
            let (time, speaker) = (line.start.map(clock).unwrap_or_default(), line.speaker.unwrap_or_default());
            sheet.write_record([text(&session.id), line.id.to_string(), time, text(speaker), text(line.text)])?;
        }
    }
    sheet.flush()
}

/// Excel needs the byte order mark to read UTF-8. The quotes keep a `;` from starting a cell where that is the separator.
fn sheet(file: &mut dyn Write) -> io::Result<Writer<&mut dyn Write>> {
    file.write_all("\u{feff}".as_bytes())?;
    Ok(WriterBuilder::new().quote_style(QuoteStyle::NonNumeric).buffer_capacity(1 << 16).from_writer(file))
}

/// A cell that no spreadsheet takes for a formula.
fn text(text: &str) -> String {
    let is_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}
