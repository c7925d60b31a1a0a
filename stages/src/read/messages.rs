//! Chat logs in which a line with the date, the time and a name stands above each message, as DiscordChatExporter,
//! Foundry and messengers write them. Discord's gives the units that its JSON gives, as far as it can.

use super::draft::{self, Draft};
use super::limits::{self, MAX_TITLE_LINES};
use super::time::{self, DATE};
use super::{fault::Fault, is_rule, unmarked};
use regex::Regex;
use std::sync::LazyLock;

pub const DISCORD: &str = "a Discord chat export";

/// The first is the exporter's. The others have no brackets to set them apart from speech.
static HEADERS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    let time = r"(?<time>[0-9]{1,2}(?::[0-9]{2}){1,2})(?: ?(?<half>(?i-u:[AP]M)))?";
    let stamp = format!(r"(?<date>{DATE})\.?,? {time}");
    let name = "(?<name>[^:]+?)";
    [
        format!(r"^\[{stamp}\] {name}(?: \(pinned\))?$"),
        format!(r"^{stamp} +(?:[-–—|] )?{name}$"),
        format!(r"^{name},? +(?:[-–—|] +)?[\[(]?(?:(?<date>{DATE})\.?,?|Today at|Yesterday at|—) {time}[\])]?:?$"),
    ]
    .map(|pattern| Regex::new(&pattern).expect("the pattern is valid"))
});

const LONGEST_HEADER: usize = 200;

/// These head lists of addresses or emoji, which run to the next blank line.
const LISTS: [&str; 3] = ["{Attachments}", "{Stickers}", "{Reactions}"];

/// These head text that came with a message, such as a dice bot's result.
const INSERTS: [&str; 3] = ["{Embed}", "{Components}", "{Forwarded Message}"];

/// What the exporter writes for Discord's own notices.
const NOTICES: [&str; 3] = ["Pinned a message.", "Joined the server.", "Started a thread."];

/// The form of a file's headers.
#[derive(Clone, Copy)]
pub struct Headers(usize);

impl Headers {
    /// Without the exporter's preamble, one line of speech could pass for a header, so most must have text below them.
    pub fn find(lines: &[&str]) -> Option<Self> {
        let opening = || lines.iter().map(|line| line.trim()).filter(|line| !line.is_empty());
        (0..HEADERS.len()).map(Self).find(|form| {
            let Some(first) = opening().take(MAX_TITLE_LINES + 1).position(|line| form.parse(line).is_some()) else {
                return false;
            };
            let sample = || opening().skip(first).take(100);
            let (dated, others): (Vec<_>, Vec<_>) =
                sample().partition(|line| line.starts_with('[') || form.parse(line).is_some());
            let headers = sample().filter(|line| form.parse(line).is_some()).count();
            let are_usual = form.0 == 0 || headers > 1 && headers * 12 >= others.len();
            opening().take(first).any(is_preamble)
                || are_usual && headers * 2 > dated.len() && others.len() * 4 >= headers * 3
        })
    }

    fn parse(self, line: &str) -> Option<Header<'_>> {
        let found = HEADERS[self.0].captures(Some(line).filter(|line| line.len() <= LONGEST_HEADER)?)?;
        let group = |name| found.name(name).map(|group| group.as_str());
        let name = group("name").filter(|name| self.0 == 0 || unmarked::is_name(name))?;
        Some(Header { name, date: group("date"), time: time::on_clock(group("time")?, group("half")) })
    }
}

struct Header<'a> {
    name: &'a str,
    date: Option<&'a str>,
    time: Option<f64>,
}

pub fn read(headers: Headers, lines: &[&str]) -> Result<Draft, Fault> {
    let (mut units, mut dates, mut title) = (Vec::new(), Vec::new(), Vec::new());
    let (mut is_left_out, mut in_insert, mut format) = (false, false, "a chat log");
    for (at, line) in lines.iter().map(|line| line.trim()).enumerate() {
        if let Some(header) = headers.parse(line) {
            limits::UNITS.check(units.len() + 1)?;
            units.push(draft::unit(Some(header.name), "", header.time, None));
            dates.push(header.date);
            (is_left_out, in_insert) = (false, false);
            continue;
        }
        let next = || lines[at + 1..].iter().map(|line| line.trim()).find(|line| !line.is_empty());
        let ends_message = is_rule(line) && next().is_none_or(|next| headers.parse(next).is_some());
        match units.last_mut() {
            _ if line.is_empty() || is_frame(line) || ends_message => is_left_out = false,
            None if is_preamble(line) => (is_left_out, format) = (true, DISCORD),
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
    let days = dates.into_iter().collect::<Option<Vec<_>>>().and_then(|dates| time::days(&dates));
    for (unit, day) in units.iter_mut().zip(days.unwrap_or_default()) {
        unit.start = unit.start.map(|start| start + day * time::DAY);
    }
    units.retain(|unit| !NOTICES.contains(&unit.text.as_str()));
    time::count_from_first(&mut units);
    let mut draft = Draft::new(format, units);
    draft.note_title(&title);
    Ok(draft)
}

fn is_preamble(line: &str) -> bool {
    line.starts_with("Guild: ")
}

fn is_frame(line: &str) -> bool {
    line.bytes().all(|byte| byte == b'=') || line.starts_with("Exported ") && line.ends_with(" message(s)")
}
