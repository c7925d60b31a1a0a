//! The number and the date that a session has in its name.

use super::{Marks, Part, says_track};
use crate::read::listed;
use jiff::civil::Date;
use regex::{Captures, Regex};
use std::sync::LazyLock;

/// What a name such as `Session 09 - 2031-05-17` says of its session.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Title {
    /// Without leading zeros: `9`, or `9.5`.
    pub number: Option<String>,
    /// Absent too where the day and the month could be either way round.
    pub date: Option<Date>,
    /// The date as a count of days, if it is read with the year, the month or the day first.
    pub days: [Option<i64>; 3],
    pub is_dated: bool,
    /// A word such as `session` or `E` stands before the number.
    pub is_announced: bool,
}

const MONTHS: &str = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec";

/// Each is followed by any time of day.
static DATES: LazyLock<[Regex; 6]> = LazyLock::new(|| {
    let (year, day) = ("(?<year>(?:19|20)[0-9]{2})", "(?<day>[0-9]{1,2})");
    let (month, named) = ("(?<month>[0-9]{1,2})", format!("(?<name>{MONTHS})[a-z]*"));
    let time = "(?:[-_ t]+(?:at )?[0-9]{1,2}[-_.:][0-9]{2}(?:[-_.:][0-9]{2})?|[-_ t]?[0-9]{6}|[-_ t]?[0-9]{4})?";
    [
        format!("{year}(?<month>[01][0-9])(?<day>[0-3][0-9])"),
        format!("{year}[-_. ]{month}[-_. ]{day}"),
        format!("{day}(?:st|nd|rd|th)?[-_. ]*{named}[-_., ]*{year}"),
        format!("{named}[-_. ]*{day}(?:st|nd|rd|th)?[-_., ]+{year}"),
        format!(r"{day}\.{month}\.{year}"),
        format!("(?<either>){month}[-_.]{day}[-_.](?:{year}|(?<short>[0-9]{{2}}))"),
    ]
    .map(|date| Regex::new(&format!("(?:^|[^0-9])(?<all>{date}{time})(?:[^0-9]|$)")).expect("the pattern is valid"))
});

/// The words that announce a session's number, the surest first: in `S02E05` the session is 5.
const ANNOUNCING: [&str; 3] =
    ["session sess sitzung sesion sesión sessione sessão séance", "episode ep e folge", "s game night chapter ch"];

impl Title {
    /// Takes a session's id, a folder's name, or a file's without its extension.
    pub fn of(name: &str) -> Self {
        let base = Marks::of(name).base;
        let mut name = Part::of(&base).map_or(&*base, |part| part.series).to_lowercase();
        let mut title = Self::default();
        // A date has at least four digits, and most campaigns then need none of its patterns.
        let digits = name.bytes().filter(u8::is_ascii_digit).count();
        let dates = if digits > 4 || digits == 4 && name.len() > 6 { &DATES[..] } else { &[] };
        while let Some((found, date, readings)) = dates.iter().find_map(|form| date(&form.captures(&name)?)) {
            if !title.is_dated {
                title.days = readings.map(|date| Some(date?.duration_since(Date::ZERO).as_hours() / 24));
            }
            (title.date, title.is_dated) = (title.date.or(date), true);
            name.replace_range(found, "|");
        }
        let numbers: Vec<_> = Number::all(&name).collect();
        let announced = ANNOUNCING.iter().find_map(|words| numbers.iter().find(|number| listed(words, number.word())));
        let stands_out = |number: &&Number<'_>| number.stands_out() && !is_year(number.digits) && !says_track(&name);
        let number = announced.or_else(|| numbers.first().filter(stands_out));
        Self { number: number.map(|number| number.digits.to_owned()), is_announced: announced.is_some(), ..title }
    }

    /// Whether the name is beyond doubt that of a session.
    pub fn names_a_session(&self) -> bool {
        self.is_dated || self.is_announced
    }

    pub fn is_empty(&self) -> bool {
        !self.is_dated && self.number.is_none()
    }

    /// Whether two dates may be one evening's, as programs name their files by the day in UTC.
    pub fn is_same_evening(&self, other: &Self) -> bool {
        self.date.zip(other.date).is_some_and(|(a, b)| a.duration_since(b).as_hours().abs() <= 24)
    }

    /// The titles of a campaign's sessions. If none has a number of its own, each takes its place for one.
    pub fn of_all<'a>(ids: impl Iterator<Item = &'a str>) -> Vec<Self> {
        let mut titles: Vec<_> = ids.map(Self::of).collect();
        if titles.iter().all(|title| title.number.is_none()) {
            titles.iter_mut().zip(1..).for_each(|(title, place)| title.number = Some(format!("{place}")));
        }
        titles
    }

    /// Such as `17 May 2031`.
    pub fn date_in_words(&self) -> Option<String> {
        self.date.map(|date| date.strftime("%-d %B %Y").to_string())
    }
}

/// A number in a name, in which `|` stands for a date.
struct Number<'a> {
    before: &'a str,
    /// Without leading zeros, and with one decimal at most.
    digits: &'a str,
    after: &'a str,
}

impl<'a> Number<'a> {
    fn all(name: &'a str) -> impl Iterator<Item = Self> {
        let is_digit = |c: char| c.is_ascii_digit();
        let length = move |text: &str| text.len() - text.trim_start_matches(is_digit).len();
        let starts = name.match_indices(is_digit).filter(move |(at, _)| !name[..*at].ends_with(is_digit));
        starts.filter_map(move |(start, _)| {
            let whole = start + length(&name[start..]);
            let end = if name[whole..].strip_prefix('.').map(length) == Some(1) { whole + 2 } else { whole };
            let first = whole - name[start..whole].trim_start_matches('0').len().max(1);
            (whole - first <= 4).then(|| Self {
                before: &name[..start],
                digits: &name[first..end],
                after: &name[end..],
            })
        })
    }

    fn word(&self) -> &str {
        let before = self.before.trim_end_matches(['-', '_', '.', '#', ' ']);
        &before[before.trim_end_matches(char::is_alphabetic).len()..]
    }

    /// Whether it opens the name, as in `07 - The Gate` and `7b`, or is its only number and ends it.
    fn stands_out(&self) -> bool {
        match self.before {
            "" | "#" => self.after.len() < 2 || !self.after.starts_with(|c: char| c.is_ascii_alphabetic()),
            before => self.after.is_empty() && !before.contains(|c: char| c == '|' || c.is_ascii_digit()),
        }
    }
}

pub fn is_year(text: &str) -> bool {
    text.parse().is_ok_and(|year: u16| (1990..2100).contains(&year))
}

/// Where a date stands, which it is if that is certain, and what it is with the year, the month or the day first.
type FoundDate = (std::ops::Range<usize>, Option<Date>, [Option<Date>; 3]);

fn date(found: &Captures<'_>) -> Option<FoundDate> {
    let number = |group| found.name(group)?.as_str().parse::<i8>().ok();
    let named = || MONTHS.split('|').zip(1..).find(|(name, _)| *name == &found["name"]).map(|(_, month)| month);
    let (month, day) = (number("month").or_else(named)?, number("day")?);
    let year = found.name("year").and_then(|year| year.as_str().parse().ok());
    let short = number("short");
    let in_full = |year: i8| 2000 + i16::from(year);
    let on = |month, day| Date::new(year.or(short.map(in_full))?, month, day).ok();
    let (written, swapped) = (on(month, day), found.name("either").and_then(|_| on(day, month)));
    let date = written.or(swapped)?;
    let is_certain = year.is_some() && written.zip(swapped).is_none_or(|(a, b)| a == b);
    let year_first = short.and_then(|last| Date::new(in_full(month), day, last).ok());
    let readings = if found.name("either").is_some() { [year_first, written, swapped] } else { [written; 3] };
    Some((found.name("all")?.range(), is_certain.then_some(date), readings))
}
