//! A session that was recorded in several parts, each of them one file or a set of tracks.

use super::fault::Fault;
use super::names::{self, Part};
use super::{ReadError, Reading, Source, is_anonymous, limits, possibly_silent, tracks};
use crate::document::Unit;

/// After a part of this many seconds, one that starts later still has kept the clock, and not begun with a silence.
const LONGEST_SILENCE: f64 = 600.0;

/// Reads the files that were chosen for a session, in their order. Their names are paths with `/` in them.
pub fn session(id: &str, sources: &[Source<'_>], are_tracks: bool) -> Result<Reading, ReadError> {
    if let ([source], false) = (sources, are_tracks) {
        return super::file(*source);
    }
    let parts = sources.chunk_by(|a, b| are_tracks && track_set(a.name) == track_set(b.name));
    let mut parts = parts.map(|part| if are_tracks { tracks::merge(part) } else { one(part[0]) });
    let mut whole = parts.next().unwrap_or_else(|| Err(Fault::no_speech().in_file(id)))?;
    let mut count = 1;
    for part in parts {
        append(&mut whole, part?);
        limits::UNITS.check(whole.units.len()).map_err(|fault| fault.in_file(id))?;
        count += 1;
    }
    if whole.units.is_empty() {
        return Err(Fault::no_speech().in_file(id));
    }
    if count > 1 {
        whole.format = format!("{}, in {count} parts", whole.format);
        whole.units.iter_mut().zip(1..).for_each(|(unit, id)| unit.id = id);
        if whole.units.iter().filter_map(|unit| unit.speaker.as_deref()).any(is_anonymous) {
            whole
                .warnings
                .push("a diarizer numbers its speakers afresh in each part, so one label may be two people".into());
        }
    }
    Ok(whole)
}

/// Tracks that agree in this were recorded at the same time.
pub fn track_set(path: &str) -> (&str, Option<u16>) {
    let (folder, name) = names::split_path(path);
    (folder, Part::of(names::recording(name)).map(|part| part.place))
}

fn one(source: Source<'_>) -> Result<Reading, ReadError> {
    let mut part = possibly_silent(source)?;
    part.warnings.extend(part.units.is_empty().then(|| "it holds no speech".into()));
    part.warnings.iter_mut().for_each(|warning| *warning = format!("{}: {warning}", source.name));
    Ok(part)
}

fn append(whole: &mut Reading, part: Reading) {
    let end = whole.units.iter().filter_map(|unit| unit.end.or(unit.start)).fold(0.0, f64::max);
    let keeps_clock = end > LONGEST_SILENCE && part.units.iter().find_map(|unit| unit.start) >= Some(end - 60.0);
    let later = |time: f64| if keeps_clock { time } else { ((time + end) * 1000.0).round() / 1000.0 };
    let moved = |unit: Unit| Unit { start: unit.start.map(later), end: unit.end.map(later), ..unit };
    whole.units.extend(part.units.into_iter().map(moved));
    whole.warnings.extend(part.warnings);
    whole.bots.extend(part.bots);
}
