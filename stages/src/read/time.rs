//! Times as transcripts write them.

use crate::document::Unit;

/// A pattern for `M:SS` and `H:MM:SS`, with or without a fraction.
pub const CLOCK: &str = "[0-9]{1,4}(?::[0-9]{1,2}){1,2}(?:[.,][0-9]{1,9})?";

pub const DAY: f64 = 86_400.0;

/// Reads `83.5`, `83.5s`, `1:23,5` or `0:01:23.500`.
pub fn seconds(text: &str) -> Option<f64> {
    let text = text.trim().trim_end_matches('s').replace(',', ".");
    let total = text.split(':').try_fold(0.0, |total, field| Some(total * 60.0 + field.parse::<f64>().ok()?));
    total.filter(|total| total.is_finite())
}

/// Reads a time of day, where two fields are hours and minutes. `half` is `AM` or `PM`.
pub fn on_clock(text: &str, half: Option<&str>) -> Option<f64> {
    let seconds = seconds(text)? * if text.matches(':').count() == 1 { 60.0 } else { 1.0 };
    let noon = DAY / 2.0;
    Some(half.map_or(seconds, |half| seconds % noon + if half.eq_ignore_ascii_case("PM") { noon } else { 0.0 }))
}

/// Reads an ISO date and time as seconds from 1970, taking it for UTC if it has no offset.
pub fn instant(text: &str) -> Option<f64> {
    let in_utc = || jiff::tz::Offset::UTC.to_timestamp(text.parse().ok()?).ok();
    let timestamp = text.parse::<jiff::Timestamp>().ok().or_else(in_utc)?;
    Some(timestamp.as_millisecond() as f64 / 1000.0)
}

/// Turns readings of a clock into offsets from the first unit. A clock that falls back by half a day passed midnight.
pub fn count_from_first(units: &mut [Unit]) {
    let mut spoken = units.iter().filter(|unit| !unit.text.trim().is_empty());
    let Some(mut origin) = spoken.find_map(|unit| unit.start) else { return };
    let mut previous = origin;
    for unit in units {
        let Some(start) = unit.start else { continue };
        if previous < DAY && start < previous - DAY / 2.0 {
            origin -= DAY;
        }
        previous = start;
        (unit.start, unit.end) = (Some(start - origin), unit.end.map(|end| end - origin));
    }
}

/// Whether times that come without a unit are milliseconds: they are whole, and as seconds far too slow for speech.
pub fn look_like_milliseconds(units: &[Unit]) -> bool {
    let duration: f64 = units.iter().filter_map(|unit| Some(unit.end? - unit.start?)).sum();
    let letters: usize = units.iter().map(|unit| unit.text.len()).sum();
    are_whole(units) && duration > (10 * letters).max(100 * units.len()) as f64
}

pub fn are_whole(units: &[Unit]) -> bool {
    units.iter().flat_map(|unit| [unit.start, unit.end]).flatten().all(|time| time.fract() == 0.0)
}

pub fn from_milliseconds(units: &mut [Unit]) {
    for time in units.iter_mut().flat_map(|unit| [&mut unit.start, &mut unit.end]).flatten() {
        *time /= 1000.0;
    }
}
