//! A Discord channel in DiscordChatExporter's text format. It gives the units that its JSON gives, as far as it can.

use super::draft::{self, Draft};
use super::limits::{self, MAX_TITLE_LINES};
use super::{fault::Fault, time};
use jiff::civil::Date;
use regex::{Captures, Regex};
use std::sync::LazyLock;

pub const FORMAT: &str = "a Discord chat export";

static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    let date = r"(?<date>[0-9]{1,4}[-./] ?[0-9A-Za-z]{1,3}[-./] ?[0-9]{1,4})\.?";
    let time = "(?<time>[0-9]{1,2}(?::[0-9]{2}){1,2})(?: ?(?<half>(?i-u:[AP]M)))?";
    Regex::new(&format!(r"^\[{date},? {time}\] (?<name>[^:]{{1,80}}?)(?: \(pinned\))?$")).expect("the pattern is valid")
});

/// These head lists of addresses or emoji, which run to the next blank line.
const LISTS: [&str; 3] = ["{Attachments}", "{Stickers}", "{Reactions}"];

/// These head text that came with a message, such as a dice bot's result.
const INSERTS: [&str; 3] = ["{Embed}", "{Components}", "{Forwarded Message}"];

/// What the exporter writes for Discord's own notices.
const NOTICES: [&str; 3] = ["Pinned a message.", "Joined the server.", "Started a thread."];

/// Without the exporter's preamble, one line of speech could pass for a header, so most must have text below them.
pub fn recognizes(lines: &[&str]) -> bool {
    let opening = || lines.iter().map(|line| line.trim()).filter(|line| !line.is_empty());
    let Some(first) = opening().take(MAX_TITLE_LINES + 1).position(|line| HEADER.is_match(line)) else { return false };
    let sample = || opening().skip(first).take(100);
    let (dated, others): (Vec<_>, Vec<_>) = sample().partition(|line| line.starts_with('['));
    let headers = sample().filter(|line| HEADER.is_match(line)).count();
    opening().take(first).any(is_preamble) || headers * 2 > dated.len() && others.len() * 4 >= headers * 3
}

pub fn read(lines: &[&str]) -> Result<Draft, Fault> {
    let (mut units, mut dates, mut title) = (Vec::new(), Vec::new(), Vec::new());
    let (mut is_left_out, mut in_insert) = (false, false);
    for line in lines.iter().map(|line| line.trim()) {
        if let Some(header) = HEADER.captures(line) {
            limits::UNITS.check(units.len() + 1)?;
            units.push(draft::unit(Some(&header["name"]), "", time_of_day(&header), None));
            dates.push(header["date"].replace(['-', '.', '/'], " "));
            (is_left_out, in_insert) = (false, false);
            continue;
        }
        match units.last_mut() {
            _ if line.is_empty() || is_frame(line) => is_left_out = false,
            None if is_preamble(line) => is_left_out = true,
            None => title.extend(Some(line).filter(|_| !is_left_out)),
            Some(_) if LISTS.contains(&line) => is_left_out = true,
            Some(unit) if INSERTS.contains(&line) => {
                // Under a link, an embed previews a web page.
                (is_left_out, in_insert) = (line == "{Embed}" && unit.text.contains("://"), true);
            }
            Some(_) if is_left_out || in_insert && line.starts_with("https://") && !line.contains(' ') => {}
            Some(unit) => draft::append(&mut unit.text, line),
        }
    }
    for (unit, day) in units.iter_mut().zip(days(&dates).unwrap_or_default()) {
        unit.start = unit.start.map(|start| start + day as f64 * time::DAY);
    }
    units.retain(|unit| !NOTICES.contains(&unit.text.as_str()));
    time::count_from_first(&mut units);
    let mut draft = Draft::new(FORMAT, units);
    draft.note_title(&title);
    Ok(draft)
}

fn is_preamble(line: &str) -> bool {
    line.starts_with("Guild: ")
}

fn is_frame(line: &str) -> bool {
    line.bytes().all(|byte| byte == b'=') || line.starts_with("Exported ") && line.ends_with(" message(s)")
}

fn time_of_day(header: &Captures<'_>) -> Option<f64> {
    time::on_clock(&header["time"], header.name("half").map(|half| half.as_str()))
}

/// Counts each date in days. The exporter's locale orders day and month, so the reading that spans least wins.
fn days(dates: &[String]) -> Option<Vec<i64>> {
    let day = |order, date| Some(Date::strptime(order, date).ok()?.duration_since(Date::ZERO));
    let read = |order| dates.iter().map(|date| Some(day(order, date)?.as_hours() / 24)).collect::<Option<Vec<_>>>();
    let is_year_first = dates.first()?.find(' ') == Some(4);
    let orders: &[_] = if is_year_first { &["%Y %m %d"] } else { &["%m %d %Y", "%d %m %Y", "%d %b %Y"] };
    let span = |days: &Vec<i64>| days.windows(2).map(|pair| pair[0].abs_diff(pair[1])).sum::<u64>();
    orders.iter().filter_map(|order| read(*order)).min_by_key(span)
}
