//! JSON transcripts: finds the list that holds the speech.

mod amazon;
mod chat;
mod record;
mod scan;
mod value;

use super::draft::{self, Draft};
use super::fault::{Fault, line_after, quoted};
use super::{listed, residue, split, time, unmarked};
use crate::document::Unit;
use record::{HESITATION, Plain, Record};
use serde::Deserialize;
use std::{borrow::Cow, collections::BTreeMap};
use value::Value;

/// The keys of lists of segments, the richest first. Any other list has to show that it holds speech.
const LISTS: [&str; 8] =
    ["segments", "utterances", "audio_segments", "transcription", "chunks", "units", "messages", "transcript"];

/// Without speakers to go by, a pause of this many seconds ends a run of words.
const PAUSE: f64 = 2.0;

/// Whether the text is meant as JSON, even if something stands before it. `[12:03] Kit: hello` is not.
pub fn recognizes(text: &str) -> bool {
    let opens = |text: &str| {
        let mut marks = text.chars().filter(|c| !c.is_whitespace() && *c != '\u{feff}');
        match marks.next() {
            Some('{') => marks.next().is_none_or(|next| "\"'“}/".contains(next)),
            Some('[') => marks.next().is_none_or(|next| "{]".contains(next)),
            _ => false,
        }
    };
    let closes = || text.trim_end_matches(['`', ' ', '\n', '\r']).ends_with(['}', ']']);
    let opens_later = || text.match_indices('\n').take(5).any(|(at, _)| opens(&text[at..]));
    opens(text) || closes() && opens_later() && text.contains("\":")
}

pub fn read(text: &str) -> Result<Draft, Fault> {
    let text = scan::strict(text.trim_start_matches('\u{feff}'))?;
    let json = Json(&text);
    if text.trim_start().starts_with('[') {
        return json.segments("JSON segments", json.parse(&text)?, Times::Unstated);
    }
    // Plain records do not know their lines, so any fault is found again below.
    let plain = json.parse::<Usual<Plain>>(&text).ok().and_then(|usual| usual.segments.filter(|list| !list.is_empty()));
    let records = plain.map(|plain| plain.into_iter().map(Record::from).collect());
    if let Some(Ok(draft)) = records.map(|records| json.segments("JSON segments", records, Times::Unstated)) {
        return Ok(draft);
    }
    let mut values = serde_json::Deserializer::from_str(&text).into_iter::<Usual<Record<'_>>>();
    let usual = values.next().ok_or_else(Fault::no_speech)?.map_err(|error| json.fault(&text, &error))?;
    match (usual.segments, text[values.byte_offset()..].trim()) {
        (Some(segments), "") if !segments.is_empty() => json.segments("JSON segments", segments, Times::Unstated),
        (_, "") => json.object(&text),
        (Some(_), rest) => {
            let hint = "keep one transcript in a file, and nothing else";
            Err(Fault::new("more text follows the end of the JSON", hint).at(json.line_of(rest)))
        }
        (None, _) => {
            let records: Result<_, _> = serde_json::Deserializer::from_str(&text).into_iter().collect();
            json.segments("JSON lines", records.map_err(|error| json.fault(&text, &error))?, Times::Unstated)
        }
    }
}

/// What most producers write, which is read in one pass.
#[derive(Deserialize)]
#[serde(expecting = "an object that holds a transcript")]
struct Usual<R> {
    #[serde(alias = "Segments")]
    segments: Option<Vec<R>>,
}

type Object<'a> = BTreeMap<Cow<'a, str>, Value<'a>>;

#[derive(Clone, Copy)]
enum Times {
    Milliseconds,
    Unstated,
}

/// The whole text, by which any slice of it finds its line.
#[derive(Clone, Copy)]
struct Json<'a>(&'a str);

impl<'a> Json<'a> {
    fn object(self, text: &'a str) -> Result<Draft, Fault> {
        let object: Object<'a> = self.parse(text)?;
        check_job(&object)?;
        let value = |key: &str, opening| object.get(key).map(|value| value.0).filter(|it| it.starts_with(opening));
        let list = |key: &str| value(key, '[').filter(|list| list[1..].trim() != "]");
        // These two keys mark AssemblyAI.
        let in_milliseconds = object.contains_key("audio_url") || object.contains_key("audio_duration");
        let times = if in_milliseconds { Times::Milliseconds } else { Times::Unstated };
        // insanely-fast-whisper repeats its chunks here, with who says them. Others list only the names.
        let diarized = list("speakers").filter(|list| object.contains_key("chunks") && list.contains("\"text\""));

        if let Some(messages) = list("messages").filter(|_| object.contains_key("guild")) {
            Ok(chat::read(self.parse(messages)?))
        } else if let Some(segments) = diarized.or_else(|| LISTS.into_iter().find_map(list)) {
            self.segments("JSON segments", self.parse(segments)?, times)
        } else if let Some(results) = value("results", '{') {
            self.object(results)
        } else if let Some(items) = list("items").filter(|_| object.contains_key("transcripts")) {
            let ranges = value("speaker_labels", '{').map(|labels| self.parse(labels)).transpose()?;
            Ok(Draft::new("JSON words", turns(amazon::words(self.parse(items)?, ranges))))
        } else if let Some(channels) = list("channels") {
            // Deepgram nests its words as `results.channels[].alternatives[].words`.
            self.channels(self.parse(channels)?)
        } else if let Some(alternatives) = list("alternatives") {
            self.object(self.parse::<Vec<Value<'a>>>(alternatives)?[0].0)
        } else if let Some(words) = list("words") {
            let words = self.segments("JSON words", self.parse(words)?, times)?;
            Ok(Draft { units: turns(words.units), ..words })
        } else if let Some(segments) = other_list(text, 0) {
            self.segments("JSON segments", self.parse(segments)?, times)
        } else if let Some(text) = value("text", '"').or(value("transcript", '"')) {
            let units = vec![draft::unit(None, &self.parse::<String>(text)?, None, None)];
            Ok(Draft { undivided: true, ..Draft::new("JSON text", units) })
        } else if LISTS.iter().chain(&["words"]).any(|key| value(key, '[').is_some()) {
            Ok(Draft::new("JSON segments", Vec::new()))
        } else {
            Err(Fault::new(
                "this JSON is not a transcript: it has no list of `segments`, `utterances`, `words` or `messages`",
                "move it away from the transcripts, or put its lines in a list named `segments`",
            ))
        }
    }

    fn segments(self, format: &'static str, records: Vec<Record<'a>>, times: Times) -> Result<Draft, Fault> {
        let mut textless = records.iter().filter(|record| record.lacks_text);
        let warning = match (textless.next(), textless.count() + 1) {
            (Some(first), count) if count == records.len() => {
                let hint = "name the key of the spoken words `text`, or move the file away from the transcripts";
                return Err(Fault::new("no entry has a `text`", hint).at(self.line_of(first.place)));
            }
            (first, count) => first.map(|first| {
                format!("entries without a `text` were left out: {count}, from line {}", self.line_of(first.place))
            }),
        };
        let unused = records.iter().map(|record| record.unused.iter().map(|(key, value)| (&**key, &**value)));
        residue::check_fields(records.iter().map(|record| &record.unit), unused)?;
        let is_dated = records.iter().any(|record| record.is_dated);
        let (places, mut units): (Vec<_>, Vec<_>) =
            records.into_iter().map(|record| (record.place, record.unit)).unzip();
        draft::check_ids(&units, |position| self.line_of(places[position]))?;
        match times {
            _ if is_dated => time::count_from_first(&mut units),
            Times::Milliseconds => time::divide(&mut units, 1000.0),
            Times::Unstated => time::settle_unit(&mut units),
        }
        unmarked::take_names(&mut units);
        Ok(Draft { warnings: Vec::from_iter(warning), ..Draft::new(format, units) })
    }

    /// The channels of one recording share a clock.
    fn channels(self, channels: Vec<Value<'a>>) -> Result<Draft, Fault> {
        let several = channels.len() > 1;
        let mut all = Draft::new("JSON words", Vec::new());
        for channel in channels {
            let draft = self.object(channel.0)?;
            all.units.extend(draft.units.into_iter().map(|unit| Unit { id: draft::NO_ID, ..unit }));
            all.warnings.extend(draft.warnings);
            all.undivided |= draft.undivided;
        }
        if several {
            all.units.sort_by(|a, b| a.start.unwrap_or_default().total_cmp(&b.start.unwrap_or_default()));
        }
        Ok(all)
    }

    fn parse<T: Deserialize<'a>>(self, part: &'a str) -> Result<T, Fault> {
        serde_json::from_str(part).map_err(|error| self.fault(part, &error))
    }

    fn fault(self, part: &str, error: &serde_json::Error) -> Fault {
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
        let message = &message[..message.floor_char_boundary(200)];
        let fault = if error.is_eof() {
            Fault::new("the JSON is cut off before its end", "export or copy the transcript again")
        } else if error.is_data() {
            Fault::new(format!("this JSON is not laid out as a transcript: {message}"), "correct that value")
        } else {
            let cause = format!("this is not valid JSON: {message} at column {}", error.column());
            Fault::new(cause, "correct it there; JSON allows no comment, title, code fence or trailing comma")
        };
        fault.at(self.line_of(part) + error.line().saturating_sub(1))
    }

    fn line_of(self, part: &str) -> usize {
        let offset = part.as_ptr().addr().wrapping_sub(self.0.as_ptr().addr());
        line_after(self.0.get(..offset).unwrap_or_default())
    }
}

/// Services answer in JSON when a job fails too, and people save that answer.
fn check_job(object: &Object<'_>) -> Result<(), Fault> {
    let said = |key: &str| object.get(key)?.wording();
    let error = said("error").or_else(|| said("err_msg")).filter(|error| !error.is_empty());
    match error.or_else(|| said("status").filter(|status| listed("error failed queued processing", status))) {
        Some(reason) => Err(Fault::new(
            format!("this is a failed or unfinished transcription job, not a transcript: {}", quoted(&reason)),
            "run the transcription again and save its result",
        )),
        None => Ok(()),
    }
}

/// The longest list under any key, a few objects deep, whose entries have a text and a time or returning speakers.
fn other_list(object: &str, depth: usize) -> Option<&str> {
    const DEEPEST: usize = 3;
    let is_speech = |list: &&str| {
        let records: Vec<Record<'_>> = serde_json::from_str(list).unwrap_or_default();
        let units = || records.iter().map(|record| &record.unit).filter(|unit| !unit.text.is_empty());
        units().any(|unit| unit.start.is_some()) || unmarked::are_names(units().map(|unit| unit.speaker.as_deref()))
    };
    let values = Value(object).entries().into_values().map(|value| value.0);
    let lists = values.filter_map(|value| match value.starts_with('{') && depth < DEEPEST {
        true => other_list(value, depth + 1),
        false => Some(value).filter(is_speech),
    });
    lists.max_by_key(|list| list.len())
}

/// Joins words into speakers' turns or, where nobody is named, into sentences.
fn turns(words: Vec<Unit>) -> Vec<Unit> {
    let has_speakers = words.iter().any(|word| word.speaker.is_some());
    let mut turns: Vec<Unit> = Vec::new();
    for word in words.into_iter().filter(|word| !["", HESITATION].contains(&word.text.trim())) {
        let continues = |turn: &&mut Unit| {
            let paused = word.start.zip(turn.end).is_some_and(|(start, end)| start - end >= PAUSE);
            if has_speakers {
                word.speaker.is_none() || word.speaker == turn.speaker
            } else {
                !paused && !split::ends_sentence(&turn.text)
            }
        };
        match turns.last_mut().filter(continues) {
            Some(turn) => {
                draft::append(&mut turn.text, &word.text);
                (turn.start, turn.end) = (turn.start.or(word.start), word.end.or(turn.end));
            }
            None => turns.push(Unit { id: draft::NO_ID, text: word.text.trim().into(), ..word }),
        }
    }
    turns
}
