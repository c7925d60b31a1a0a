//! Times as transcripts write them.

use crate::document::Unit;
use jiff::civil::Date;

/// A pattern for `M:SS` and `H:MM:SS`, with or without a fraction.
pub const CLOCK: &str = "[0-9]{1,4}(?::[0-9]{1,2}){1,2}(?:[.,][0-9]{1,9})?";

pub const DAY: f64 = 86_400.0;

/// No recording is this many seconds long, so a larger time counts from 1970.
const LONGEST_OFFSET: f64 = 1e9;

/// Reads `83.5`, `1:23,5`, `0:01:23.500`, `1m23.5s` or `1 minute, 23 seconds`.
pub fn seconds(text: &str) -> Option<f64> {
    let text = text.trim();
    let number = |field: &str| field.parse().or_else(|_| field.trim().replace(',', ".").parse::<f64>()).ok();
    let total = if text.ends_with(char::is_alphabetic) {
        let mut runs = text.as_bytes().chunk_by(|a, b| a.is_ascii_alphabetic() == b.is_ascii_alphabetic());
        let amounts = std::iter::from_fn(|| Some((runs.next()?, runs.next()?))).map(|(amount, unit)| {
            let scale = match unit {
                b"ms" => 0.001,
                [b's', ..] => 1.0,
                [b'm', ..] => 60.0,
                [b'h', ..] => 3600.0,
                _ => return None,
            };
            Some(number(str::from_utf8(amount).ok()?.trim_start_matches(','))? * scale)
        });
        amounts.reduce(|total, amount| Some(total? + amount?))?
    } else {
        // An editor's timecode counts frames in a fourth field, at a rate that it does not state.
        let mut fields = text.splitn(4, ':').map(number);
        let clock = fields.by_ref().take(3).try_fold(0.0, |total, field| Some(total * 60.0 + field?));
        clock.filter(|_| fields.all(|frames| frames.is_some()))
    };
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

/// Counts each date in days. The writer's locale orders day and month, so the reading that spans least wins.
pub fn days(dates: &[&str]) -> Option<Vec<f64>> {
    let dates: Vec<_> = dates.iter().map(|date| date.replace(['-', '.', '/'], " ")).collect();
    let day = |order, date| Some(Date::strptime(order, date).ok()?.duration_since(Date::ZERO).as_hours() / 24);
    let read = |order| dates.iter().map(|date| day(order, date)).collect::<Option<Vec<_>>>();
    let is_year_first = dates.first()?.find(' ') == Some(4);
    let orders: &[_] = if is_year_first { &["%Y %m %d"] } else { &["%m %d %Y", "%d %m %Y", "%d %b %Y"] };
    let span = |days: &Vec<i64>| days.windows(2).map(|pair| pair[0].abs_diff(pair[1])).sum::<u64>();
    let days = orders.iter().filter_map(|order| read(*order)).min_by_key(span)?;
    Some(days.iter().map(|day| (day - days[0]) as f64).collect())
}

/// Turns times that came as bare numbers into seconds. Their unit shows in their size, and in how long each letter
/// would take to say: about a fifteenth of a second.
pub fn settle_unit(units: &mut [Unit]) {
    let first = units.iter().find_map(|unit| unit.start).unwrap_or_default();
    if first > LONGEST_OFFSET {
        divide(units, if first > LONGEST_OFFSET * 1000.0 { 1000.0 } else { 1.0 });
        return count_from_first(units);
    }
    let duration: f64 = units.iter().filter_map(|unit| Some(unit.end? - unit.start?)).sum();
    let letters: usize = units.iter().map(|unit| unit.text.len()).sum();
    if are_whole(units) && duration > (2 * letters).max(100 * units.len()) as f64 {
        let are_round = units.iter().filter_map(|unit| unit.start).all(|start| start % 1000.0 == 0.0);
        divide(units, if are_round || duration > (20 * letters) as f64 { 1000.0 } else { 100.0 });
    }
}

pub fn are_whole(units: &[Unit]) -> bool {
    units.iter().flat_map(|unit| [unit.start, unit.end]).flatten().all(|time| time.fract() == 0.0)
}

pub fn divide(units: &mut [Unit], per_second: f64) {
    for time in units.iter_mut().flat_map(|unit| [&mut unit.start, &mut unit.end]).flatten() {
        *time /= per_second;
    }
}
