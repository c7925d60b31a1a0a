//! DiscordChatExporter's text export. It gives the units that its JSON gives, as far as it can.

use super::draft::{self, Draft};
use super::limits::{self, MAX_TITLE_LINES};
use super::{fault::Fault, stamp::Stamp, time};

pub const FORMAT: &str = "a Discord chat export";

/// These head lists of addresses or emoji, which run to the next blank line.
const LISTS: [&str; 3] = ["{Attachments}", "{Stickers}", "{Reactions}"];

/// These head text that came with a message, such as a dice bot's result.
const INSERTS: [&str; 3] = ["{Embed}", "{Components}", "{Forwarded Message}"];

/// What the exporter writes for Discord's own notices.
const NOTICES: [&str; 3] = ["Pinned a message.", "Joined the server.", "Started a thread."];

/// Whether there is a message near the top, and the file holds something that only this exporter writes.
pub fn recognizes(lines: &[&str]) -> bool {
    let lines = || lines.iter().map(|line| line.trim()).filter(|line| !line.is_empty());
    let is_own = |line| is_preamble(line) || [LISTS, INSERTS, NOTICES].iter().any(|list| list.contains(&line));
    lines().take(MAX_TITLE_LINES + 1).any(|line| header(line).is_some()) && lines().any(is_own)
}

pub fn read(lines: &[&str]) -> Result<Draft, Fault> {
    let (mut units, mut dates, mut title) = (Vec::new(), Vec::new(), Vec::new());
    let (mut is_left_out, mut in_insert) = (false, false);
    for line in lines.iter().map(|line| line.trim()) {
        if let Some(Stamp { after: name, start, date, .. }) = header(line) {
            limits::UNITS.check(units.len() + 1)?;
            units.push(draft::unit(Some(name.trim_end_matches(" (pinned)")), "", Some(start), None));
            dates.extend(date);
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
    for (unit, day) in units.iter_mut().zip(time::days(&dates).unwrap_or_default()) {
        unit.start = unit.start.map(|start| start + day * time::DAY);
    }
    units.retain(|unit| !NOTICES.contains(&unit.text.as_str()));
    time::count_from_first(&mut units);
    let mut draft = Draft::new(FORMAT, units);
    draft.note_title(&title);
    Ok(draft)
}

/// A line such as `[3/14/2031 8:00 PM] noor`.
fn header(line: &str) -> Option<Stamp<'_>> {
    let stamp = Stamp::find(Some(line).filter(|line| line.starts_with('['))?)?;
    let is_name = !stamp.after.is_empty() && !stamp.after.contains(':');
    (stamp.before.is_empty() && stamp.date.is_some() && is_name).then_some(stamp)
}

fn is_preamble(line: &str) -> bool {
    line.starts_with("Guild: ")
}

fn is_frame(line: &str) -> bool {
    line.bytes().all(|byte| byte == b'=') || line.starts_with("Exported ") && line.ends_with(" message(s)")
}
