//! One CSV file for each lane, one for the sessions and their gaps, and one for the transcripts.

use super::{
    chronicle::{Chronicle, clock, spoken},
    file_names::Stems,
    folder::{Content, FolderUpdate},
};
use csv::{QuoteStyle, Writer, WriterBuilder};
use serde_json::Value;
use stages::{
    dnd::{
        lane::{Lane, LaneRecord},
        threads::ThreadStep,
    },
    names::turns_text,
};
use std::{
    collections::HashMap,
    io::{self, Write},
};

/// The whole of the evidence is in the transcripts' file.
const MOST_QUOTED: usize = 1000;

pub fn write(chronicle: &Chronicle, update: &FolderUpdate) {
    let mut stems = Stems::default();
    let mut path = |name| format!("{}.csv", stems.claim_slug(name));
    for lane in &chronicle.lanes {
        update.put(path(&lane.name), Content::Long(&|file| records(chronicle, lane, file)));
    }
    update.put(path("sessions"), Content::Long(&|file| sessions(chronicle, file)));
    if chronicle.has_transcripts {
        update.put(path("transcripts"), Content::Long(&|file| transcripts(chronicle, file)));
    }
}

fn records(chronicle: &Chronicle, lane: &Lane, file: &mut dyn Write) -> io::Result<()> {
    const BEFORE: [&str; 2] = ["session", "id"];
    const AFTER: [&str; 7] = ["lines", "time", "evidence", "warnings", "hidden", "unconfirmed", "thread"];
    let is_wanted = |own: &str| match own {
        "warnings" | "hidden" => !chronicle.is_for_players,
        "thread" => !lane.is_declared && lane.name == ThreadStep::LANE,
        _ => true,
    };
    let after: Vec<_> = AFTER.into_iter().filter(|own| is_wanted(own)).collect();
    let threads = chronicle.threads().into_iter().zip(1_usize..);
    let threads: HashMap<_, _> =
        threads.flat_map(|(steps, number)| steps.into_iter().map(move |it| (it, number))).collect();
    let fields = lane.fields.iter().map(|field| &field.name).map(|field| {
        match BEFORE.iter().chain(&AFTER[..AFTER.len() - 1]).any(|own| own == field) {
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
            entry.is_unconfirmed.to_string(),
            threads.get(&place).map(usize::to_string).unwrap_or_default(),
        ];
        let row = [text(&session.id), text(&entry.id)].into_iter().chain(fields);
        sheet.write_record(
            row.chain(rest.into_iter().zip(AFTER).filter_map(|(cell, own)| is_wanted(own).then_some(cell))),
        )?;
    }
    sheet.flush()
}

fn sessions(chronicle: &Chronicle, file: &mut dyn Write) -> io::Result<()> {
    let mut sheet = sheet(file)?;
    sheet.write_record(["session", "title", "gaps"])?;
    for session in &chronicle.sessions {
        let title = session.title.as_deref().unwrap_or_default();
        sheet.write_record([&session.id, title, &session.gap_notes().join(" ")].map(text))?;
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

/// A cell that no spreadsheet takes for a formula, or shows backwards.
fn text(text: &str) -> String {
    let text = text.replace(turns_text, "");
    let is_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{text}") } else { text }
}
