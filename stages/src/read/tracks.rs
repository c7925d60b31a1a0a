//! A folder with one transcript for each speaker, all on one clock.

use super::fault::Fault;
use super::{ReadError, Reading, Source, clean, label, limits, names, possibly_silent};
use crate::document::Unit;
use std::collections::{BTreeSet, HashMap};

/// Whisper writes every format at once. The earlier here, the more of the times a format keeps.
const PREFERRED: [&str; 4] = ["json", "vtt", "srt", "tsv"];

/// Merges per-speaker tracks by time. `sources` are the files that `passed_over` lets through, sorted by name.
pub fn tracks(folder_name: &str, sources: &[Source<'_>]) -> Result<Reading, ReadError> {
    let path = |source: &Source<'_>| format!("{folder_name}/{}", source.name);
    let some_are_numbered = sources.iter().any(|source| unnumbered(source.name).is_some());
    let chosen = best_of_each_recording(sources);
    let mut timed = Vec::new();
    let mut warnings = Vec::new();
    for source in sources {
        let best = chosen[names::recording(source.name)];
        if best != source.name {
            warnings.push(format!("{}: passed over, since {best} holds the same track", source.name));
            continue;
        }
        let track = possibly_silent(Source { name: &path(source), ..*source })?;
        let is_numbered = unnumbered(source.name).is_some();
        if let Some(fault) = unfit(&track.units, is_numbered) {
            // A meeting's folder holds the recording and one transcript of everybody.
            if chosen.len() == 1 {
                return Ok(track);
            }
            // Merge tools leave their result beside the tracks.
            if is_numbered || !some_are_numbered {
                return Err(fault.in_file(&path(source)));
            }
            warnings.push(format!("{}: passed over, since it is not one speaker's timed track", source.name));
            continue;
        }
        if source.bytes.is_empty() {
            warnings.push(format!("{}: the file is empty", source.name));
        }
        warnings.extend(track.warnings.iter().map(|warning| format!("{}: {warning}", source.name)));
        let speaker = Some(speaker(source.name)).filter(|speaker| !speaker.is_empty());
        // A unit with no time stays beside its neighbour.
        let mut time = track.units.iter().find_map(|unit| unit.start).unwrap_or_default();
        for unit in track.units {
            time = unit.start.unwrap_or(time);
            timed.push((time, Unit { speaker: speaker.clone(), ..unit }));
        }
        limits::UNITS.check(timed.len()).map_err(|fault| fault.in_file(folder_name))?;
    }
    if timed.is_empty() {
        return Err(Fault::no_speech().in_file(folder_name));
    }
    timed.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    let units = timed.into_iter().zip(1..).map(|((_, unit), id)| Unit { id, ..unit }).collect();
    Ok(Reading { format: "per-speaker tracks".into(), units, warnings, bots: BTreeSet::new() })
}

fn best_of_each_recording<'a>(sources: &[Source<'a>]) -> HashMap<&'a str, &'a str> {
    let rank = |name| PREFERRED.iter().position(|kind| *kind == names::extension(name)).unwrap_or(PREFERRED.len());
    let mut best = HashMap::new();
    for source in sources {
        let name = best.entry(names::recording(source.name)).or_insert(source.name);
        if rank(source.name) < rank(name) {
            *name = source.name;
        }
    }
    best
}

/// Why these units cannot be one speaker's track.
fn unfit(units: &[Unit], is_numbered: bool) -> Option<Fault> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for speaker in units.iter().filter_map(|unit| unit.speaker.as_deref()) {
        *counts.entry(speaker).or_default() += 1;
    }
    // A diarizer hears several people in one person's voices.
    let one_prevails = counts.values().any(|count| count * 3 >= units.len() * 2);
    let is_one_voice = (is_numbered || one_prevails) && counts.keys().all(|name| label::is_generated(name));
    if counts.len() > 1 && !is_one_voice {
        let hint = "a folder is one session with a file per speaker; move whole sessions out of it";
        return Some(Fault::new("it has several speakers, so it is not one speaker's track", hint));
    }
    let untimed = !units.is_empty() && units.iter().all(|unit| unit.start.is_none());
    let hint = "transcribe the track to a format with times, such as JSON, WebVTT or SubRip";
    untimed.then(|| Fault::new("it has no times, so it cannot be merged with other tracks", hint))
}

/// Craig names a track `3-user` or `3-user_0`.
fn speaker(file_name: &str) -> String {
    let recording = names::recording(file_name);
    let user = unnumbered(recording).map_or(recording, |user| user.strip_suffix("_0").unwrap_or(user));
    clean::speech(user.into())
}

fn unnumbered(name: &str) -> Option<&str> {
    let (number, rest) = name.split_once('-')?;
    number.parse::<u8>().is_ok().then_some(rest)
}
