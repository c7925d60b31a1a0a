//! One transcript for each speaker, all on one clock.

use super::fault::Fault;
use super::{ReadError, Reading, Source, clean, label, limits, names, possibly_silent};
use crate::document::Unit;
use std::collections::{BTreeSet, HashMap};

/// Merges per-speaker tracks by time. The result may hold no unit.
pub fn merge(sources: &[Source<'_>]) -> Result<Reading, ReadError> {
    let mut timed = Vec::new();
    let mut warnings = Vec::new();
    for source in sources {
        let (_, name) = names::split_path(source.name);
        let track = possibly_silent(*source)?;
        if let Some(fault) = unfit(&track.units, names::numbered_track(name).is_some()) {
            return Err(fault.in_file(source.name));
        }
        if source.bytes.is_empty() {
            warnings.push(format!("{name}: the file is empty"));
        }
        warnings.extend(track.warnings.iter().map(|warning| format!("{name}: {warning}")));
        let speaker = Some(speaker(name)).filter(|speaker| !speaker.is_empty());
        // A unit with no time stays beside its neighbour.
        let mut time = track.units.iter().find_map(|unit| unit.start).unwrap_or_default();
        for unit in track.units {
            time = unit.start.unwrap_or(time);
            timed.push((time, Unit { speaker: speaker.clone(), ..unit }));
        }
        limits::UNITS.check(timed.len()).map_err(|fault| fault.in_file(source.name))?;
    }
    timed.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    let units = timed.into_iter().zip(1..).map(|((_, unit), id)| Unit { id, ..unit }).collect();
    Ok(Reading { format: "per-speaker tracks".into(), units, warnings, bots: BTreeSet::new() })
}

/// Why these units cannot be one speaker's track.
pub fn unfit(units: &[Unit], is_numbered: bool) -> Option<Fault> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for speaker in units.iter().filter_map(|unit| unit.speaker.as_deref()) {
        *counts.entry(speaker).or_default() += 1;
    }
    // A diarizer hears several people in one person's voices.
    let one_prevails = counts.values().any(|count| count * 3 >= units.len() * 2);
    let is_one_voice = (is_numbered || one_prevails) && counts.keys().all(|name| label::is_generated(name));
    if counts.len() > 1 && !is_one_voice {
        let hint = "name the files to read under `transcripts` in notarius.toml, or leave this one out with `!`";
        return Some(Fault::new("it has several speakers, so it is not one speaker's track", hint));
    }
    let untimed = !units.is_empty() && units.iter().all(|unit| unit.start.is_none());
    let hint = "transcribe the track to a format with times, such as JSON, WebVTT or SubRip";
    untimed.then(|| Fault::new("it has no times, so it cannot be merged with other tracks", hint))
}

/// Craig names a track `3-user` or `3-user_0`.
fn speaker(file_name: &str) -> String {
    let recording = names::recording(file_name);
    let recording = names::Part::of(recording).map_or(recording, |part| part.series);
    let user = names::numbered_track(recording).map_or(recording, |user| user.strip_suffix("_0").unwrap_or(user));
    clean::speech(user.into())
}
