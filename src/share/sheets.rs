//! One CSV file for each lane, and one for the transcripts.

use super::{
    chronicle::{Chronicle, Lane, clock, spoken},
    file_names::Stems,
    folder::{Content, Files},
};
use crate::{Error, Result};
use csv::{QuoteStyle, Writer, WriterBuilder};
use serde_json::Value;

/// The whole of the evidence is in the transcripts' file.
const MOST_QUOTED: usize = 1000;

pub fn files(chronicle: &Chronicle) -> Result<Files> {
    let lanes = chronicle.lanes.iter().map(|lane| (lane.name.as_str(), records(chronicle, lane)));
    let mut stems = Stems::default();
    let files = lanes.chain([("transcripts", transcripts(chronicle))]).map(|(name, sheet)| {
        let bytes = sheet.map_err(Error::failed)?.into_inner().map_err(Error::failed)?;
        Ok((format!("{}.csv", stems.claim_slug(name)), Content::Whole(bytes)))
    });
    files.collect()
}

fn records(chronicle: &Chronicle, lane: &Lane) -> csv::Result<Writer<Vec<u8>>> {
    const BEFORE: [&str; 2] = ["session", "id"];
    const AFTER: [&str; 5] = ["lines", "time", "evidence", "warnings", "hidden"];
    let after = &AFTER[..if chronicle.is_for_players { 3 } else { AFTER.len() }];
    let fields = lane.fields.iter().map(|field| match BEFORE.iter().chain(&AFTER).any(|own| own == field) {
        true => format!("{}_{field}", lane.name),
        false => field.clone(),
    });
    let mut sheet = sheet();
    sheet
        .write_record(BEFORE.map(String::from).into_iter().chain(fields).chain(after.iter().map(|&own| own.into())))?;
    for place in chronicle.places(&lane.name) {
        let (session, entry) = (&chronicle.sessions[place.0], chronicle.entry(place));
        let fields = lane.fields.iter().map(|field| match entry.fields.get(field) {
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
    Ok(sheet)
}

fn transcripts(chronicle: &Chronicle) -> csv::Result<Writer<Vec<u8>>> {
    let mut sheet = sheet();
    sheet.write_record(["session", "line", "time", "speaker", "text"])?;
    for session in &chronicle.sessions {
        for line in &session.lines {
            let (time, speaker) =
                (line.start.map(clock).unwrap_or_default(), line.speaker.as_deref().unwrap_or_default());
            sheet.write_record([text(&session.id), line.id.to_string(), time, text(speaker), text(&line.text)])?;
        }
    }
    Ok(sheet)
}

/// Excel needs the byte order mark to read UTF-8. The quotes keep a `;` from starting a cell where that is the separator.
fn sheet() -> Writer<Vec<u8>> {
    WriterBuilder::new().quote_style(QuoteStyle::NonNumeric).from_writer("\u{feff}".into())
}

/// A cell that no spreadsheet takes for a formula.
fn text(text: &str) -> String {
    let is_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}
