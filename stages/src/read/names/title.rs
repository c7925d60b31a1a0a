//! The number and the date that a session has in its name.

use super::{Marks, Part, says_track};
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
        format!("(?<either>){month}[-_.]{day}[-_.](?:{year}|[0-9]{{2}})"),
    ]
    .map(|date| pattern(&format!("(?:^|[^0-9])(?<all>{date}{time})(?:[^0-9]|$)")))
});

/// The surest first: in `S02E05` the session is 5.
static NUMBERS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    let number = r"0*(?<number>[0-9]{1,4}(?:\.[0-9])?)";
    let after = |words| format!("(?:^|[^a-z])(?<word>{words})[-_.# ]*{number}(?:[^0-9]|$)");
    [
        after("session|sess|sitzung|sesi[oó]n|sessione|sessão|séance"),
        after("episode|ep|e|folge"),
        after("s|game|night|chapter|ch"),
        format!("^#?{number}(?:[^0-9a-z]|[a-z]?$)"),
        format!("^[^0-9|]*[^0-9|]{number}$"),
    ]
    .map(|number| pattern(&number))
});

impl Title {
    /// Takes a session's id, a folder's name, or a file's without its extension.
    pub fn of(name: &str) -> Self {
        let base = Marks::of(name).base;
        let mut name = Part::of(&base).map_or(&*base, |part| part.series).to_lowercase();
        let mut title = Self::default();
        // Shorter names hold no date, and most campaigns then need none of its patterns.
        let dates =
            if name.matches(|c: char| c.is_ascii_digit()).count() > 4 || name.len() > 6 { &DATES[..] } else { &[] };
        while let Some((found, date)) = dates.iter().find_map(|form| date(&form.captures(&name)?)) {
            (title.date, title.is_dated) = (title.date.or(date), true);
            name.replace_range(found, "|");
        }
        for found in NUMBERS.iter().filter_map(|form| form.captures(&name)) {
            let is_announced = found.name("word").is_some();
            if is_announced || !is_year(&found["number"]) && !says_track(&name) {
                return Self { number: Some(found["number"].to_owned()), is_announced, ..title };
            }
        }
        title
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

pub fn is_year(text: &str) -> bool {
    text.parse().is_ok_and(|year: u16| (1990..2100).contains(&year))
}

/// Where the date stands, and which it is if that is certain.
fn date(found: &Captures<'_>) -> Option<(std::ops::Range<usize>, Option<Date>)> {
    let number = |group| found.name(group)?.as_str().parse::<i8>().ok();
    let named = || MONTHS.split('|').zip(1..).find(|(name, _)| *name == &found["name"]).map(|(_, month)| month);
    let (month, day) = (number("month").or_else(named)?, number("day")?);
    let year = found.name("year").and_then(|year| year.as_str().parse().ok());
    let on = |month, day| Date::new(year.unwrap_or(2000), month, day).ok();
    let (written, swapped) = (on(month, day), found.name("either").and_then(|_| on(day, month)));
    let date = written.or(swapped)?;
    let is_certain = year.is_some() && written.zip(swapped).is_none_or(|(a, b)| a == b);
    Some((found.name("all")?.range(), is_certain.then_some(date)))
}

fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}
