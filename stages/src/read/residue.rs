//! The safeguard against layouts that no reader knows. Such a file still yields units, but its times, names or markup
//! are then left in what should be speech. Speech has each of these now and then, and never most of the time.

use super::fault::{Fault, quoted};
use super::field::Field;
use super::label::{self, Label};
use super::time::CLOCK;
use super::{listed, unmarked, words};
use crate::document::Unit;
use regex::Regex;
use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

/// So many units or records show a file's layout.
pub const SAMPLE: usize = 300;

/// So many units, taken in runs from all over a file, show what most of them hold.
const CHECKED: usize = 100;
const RUN: usize = 6;

/// Fewer units than this show no pattern.
const FEWEST: usize = 4;

const CONVERT: &str = "this layout is not known; export the transcript as WebVTT, SubRip or `Name: text` lines";

/// Keys whose values alternate as speakers do, and name nobody.
const IMPERSONAL: &str = "type kind event language lang locale sentiment emotion status style color colour tag \
                          category topic confidence label model source align channel scene";

static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let in_words = "^[0-9]+ (?:hour|minute|second)s?(?:,? [0-9]+ [a-z]+)*$";
    let in_figures =
        r"[0-9]+m ?[0-9]+s|[0-9]{2}\.[0-9]{2}\.[0-9]{2}|^[^a-zA-Z0-9]?[0-9]+\.[0-9]+s?[^a-zA-Z]+[0-9]+\.[0-9]";
    Regex::new(&format!("{CLOCK}|{in_words}|{in_figures}")).expect("the pattern is valid")
});

static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"</[a-zA-Z][a-zA-Z0-9:]*>|<[a-zA-Z][a-zA-Z0-9:]* [^<>]*=[^<>]*>|<(?:br|hr|p|li) ?/?>|<v [^<>]+>|<\|[^<>]*\|>",
        r"\{\\[a-z][^{}]*\}|\[/[a-z]+\]|\\par\b",
        r#"["'][a-zA-Z_]+["']: ?["'0-9\[{]|\b[a-z_]+=["'0-9][^ ]*,? [a-z_]+="#,
        r#"^[^|]*[^|]\|[^|]+\|[^|]|^[^,;]+[,;][a-zA-Z"][^,;]*[,;][!-~]|"[,;]""#,
    ];
    Regex::new(&forms.join("|").replace(r"\b", r"(?-u:\b)")).expect("the pattern is valid")
});

/// Refuses units in which structure was taken for speech, or for a speaker's name.
pub fn check(units: &[Unit]) -> Result<(), Fault> {
    // With single units, one kind of line could be missed where names, times and speech take turns.
    let sample: Vec<_> = units.chunks(RUN).step_by(units.len() / CHECKED + 1).flatten().collect();
    if sample.len() < FEWEST {
        return Ok(());
    }
    let speakers: HashSet<_> = sample.iter().filter_map(|unit| unit.speaker.as_deref()).collect();
    // In plain text a name, a time and the speech may each have become a unit.
    let is_plain = speakers.is_empty() && sample.iter().all(|unit| unit.start.is_none());
    let enough = if is_plain { (sample.len() * 3 / 10).max(FEWEST - 1) } else { sample.len() / 2 + 1 };
    let in_most = |find: fn(&Unit) -> Option<&str>| {
        let found: Vec<_> = sample.iter().filter_map(|unit| find(unit)).collect();
        let kinds = found.iter().collect::<HashSet<_>>().len();
        (found.len() >= enough).then(|| Finding { example: found[0], count: found.len(), kinds })
    };

    let markup = in_most(|unit| Some(MARKUP.find(&unit.text)?.as_str()));
    let times = in_most(|unit| Some(TIME.find(&unit.text)?.as_str())).filter(|times| !times.recur());
    // Players do open their posts with their characters' names, so these count only where nobody else is named.
    let names = (speakers.len() < 2).then(|| in_most(leading_name)).flatten();
    let names = names.filter(|names| names.kinds > 1 && names.recur());
    let numbered = in_most(|unit| unit.speaker.as_deref().filter(|name| is_numbered(name)));
    let marked = in_most(|unit| unit.speaker.as_deref().filter(|name| name.contains("**") || name.contains("</")));
    let keys = in_most(|unit| unit.speaker.as_deref().filter(|name| Field::named(name).is_some()));
    let has_text_key = speakers.iter().any(|name| Field::named(name).is_some_and(|(field, _)| field == Field::Text));
    let findings = [
        (keys.filter(|_| has_text_key), "its labels, such as {}, name fields and not speakers"),
        (markup, "markup, such as {}, is left in its lines"),
        (marked, "its speakers' labels, such as {}, hold markup"),
        (times, "times, such as {}, are left in its lines"),
        (names, "speakers' names, such as {}, are left in its lines"),
        (
            numbered.filter(|labels| labels.kinds * 10 > labels.count * 9),
            "its speakers' labels, such as {}, hold times or counts",
        ),
    ];
    match findings.into_iter().find_map(|(finding, cause)| Some((finding?, cause))) {
        Some((finding, cause)) => Err(Fault::new(cause.replace("{}", &quoted(finding.example)), CONVERT)),
        None => Ok(()),
    }
}

/// Refuses lines that are to continue one turn, if they are many turns in a layout other than the file's.
pub fn check_continuation<'a>(lines: impl ExactSizeIterator<Item = &'a str>) -> Result<(), Fault> {
    fn speaker(line: &str) -> Option<&str> {
        let beside_time = TIME.find(line).map(|time| [&line[..time.start()], &line[time.end()..]]);
        let sides = beside_time.into_iter().flatten().map(|side| side.trim_matches(|c: char| !c.is_alphanumeric()));
        Label::split(line).map(|label| label.name).into_iter().chain(sides).find(|name| unmarked::is_name(name))
    }
    /// A turn may well quote a short exchange.
    const LONGEST_QUOTE: usize = 7;
    let count = lines.len().min(SAMPLE);
    if count <= LONGEST_QUOTE {
        return Ok(());
    }
    let turns: Vec<_> = lines.take(SAMPLE).filter_map(|line| Some((line, speaker(line)?))).collect();
    if turns.len() * 4 < count || !unmarked::are_names(turns.iter().map(|(_, name)| Some(*name))) {
        return Ok(());
    }
    let cause = format!("its turns change to another layout at {}", quoted(turns[0].0));
    Err(Fault::new(cause, "save each layout as a file of its own, named `part1` and `part2`, in the session's folder"))
}

/// Refuses units with one speaker or none, if a field of their records, given by key and value, varies as a speaker
/// would.
pub fn check_fields<'a, 'u>(
    units: impl Iterator<Item = &'u Unit>,
    records: impl Iterator<Item = impl Iterator<Item = (&'a str, &'a str)>>,
) -> Result<(), Fault> {
    let mut speakers = units.filter_map(|unit| unit.speaker.as_deref());
    if speakers.next().is_some_and(|first| speakers.any(|other| other != first)) {
        return Ok(());
    }
    let (mut fields, mut count) = (BTreeMap::<_, Vec<_>>::new(), 0);
    for record in records.take(SAMPLE) {
        record.for_each(|(key, value)| fields.entry(key).or_default().push(value.trim()));
        count += 1;
    }
    let names_speakers = |(key, values): &(&str, Vec<&str>)| {
        let changes = values.array_windows().filter(|[a, b]| a != b).count();
        let is_personal = key.to_lowercase().contains("speaker") || !words(key).any(|word| listed(IMPERSONAL, &word));
        let are_people = is_personal || values.iter().any(|value| label::is_generated(value));
        let alternate = changes >= (count / 10).max(values.iter().collect::<HashSet<_>>().len());
        are_people && alternate && values.len() * 2 > count && unmarked::are_names(values.iter().copied().map(Some))
    };
    match fields.into_iter().find(names_speakers) {
        Some((key, values)) => Err(Fault::new(
            format!(
                "the field {} seems to name the speakers, such as {}, but is not read",
                quoted(key),
                quoted(values[0])
            ),
            "make that field the only one named `speaker`; if it is something else, remove it",
        )),
        None => Ok(()),
    }
}

struct Finding<'a> {
    example: &'a str,
    count: usize,
    /// How many of them differ.
    kinds: usize,
}

impl Finding<'_> {
    fn recur(&self) -> bool {
        self.kinds * 2 <= self.count
    }
}

/// A name that is all of a unit, or that a mark sets off at its start.
fn leading_name(unit: &Unit) -> Option<&str> {
    let text = unit.text.trim_start_matches(|c: char| !c.is_alphabetic());
    // A comma with no space after it divides a table's cells.
    let is_mark = |&(at, c): &(usize, char)| ":|>=»~;".contains(c) || c == ',' && !text[at + 1..].starts_with(' ');
    let mark = text.trim_end_matches(',').char_indices().find(is_mark).map(|(at, _)| at);
    let end = mark.or((unit.start.is_none()).then_some(text.len()))?;
    let name = text[..end].trim_end_matches(|c: char| !c.is_alphanumeric() && !".!?,".contains(c));
    let is_proper = Label::plain(name, "").is_some_and(|label| label.shape == label::Shape::Name);
    let is_labelled = text[end..].starts_with(": ") && end < 60;
    (is_labelled || is_proper && unmarked::is_name(name) && !name.ends_with(',')).then_some(name)
}

/// Whether a label holds a number that is no part of a name, as those of `Player 2` and `kit_77` are.
fn is_numbered(name: &str) -> bool {
    let before_last_number = name.trim_end_matches(|c: char| c.is_numeric());
    (name.contains([' ', '(']) || name.starts_with(char::is_numeric)) && before_last_number.contains(char::is_numeric)
}
