//! JSON transcripts: finds the list that holds the speech.

mod amazon;
mod chat;
mod record;
mod scan;
mod value;

use super::draft::{self, Draft};
use super::fault::{Fault, line_after, quoted};
use super::{residue, split, time, unmarked};
use crate::document::Unit;
use record::Record;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::collections::BTreeMap;
use value::Value;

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
    let mut values = serde_json::Deserializer::from_str(&text).into_iter::<Root<'_>>();
    let root = values.next().ok_or_else(Fault::no_speech)?.map_err(|error| json.fault(&text, &error))?;
    if text[values.byte_offset()..].trim().is_empty() {
        return json.root(root, &text);
    }
    if root.segments.is_some() {
        let fault =
            Fault::new("more text follows the end of the JSON", "keep one transcript in a file, and nothing else");
        return Err(fault.at(json.line_of(text[values.byte_offset()..].trim_start())));
    }
    let records: Result<_, _> = serde_json::Deserializer::from_str(&text).into_iter().collect();
    json.segments("JSON lines", records.map_err(|error| json.fault(&text, &error))?, Times::Unstated)
}

/// The keys under which producers keep their speech. Only the usual one is parsed at once.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object that holds a transcript")]
struct Root<'a> {
    #[serde(borrow, alias = "Segments")]
    segments: Option<Vec<Record<'a>>>,
    /// whisper.cpp.
    transcription: Option<&'a RawValue>,
    /// AssemblyAI, Deepgram.
    utterances: Option<&'a RawValue>,
    /// insanely-fast-whisper repeats its chunks here, with who says them. Others list only the names.
    speakers: Option<&'a RawValue>,
    /// Amazon Transcribe.
    audio_segments: Option<&'a RawValue>,
    /// Its older results have only words, and apart from them who speaks when.
    transcripts: Option<&'a RawValue>,
    items: Option<&'a RawValue>,
    speaker_labels: Option<&'a RawValue>,
    /// Whisper under Transformers.
    chunks: Option<&'a RawValue>,
    /// The output of `notarius read`.
    units: Option<&'a RawValue>,
    messages: Option<&'a RawValue>,
    /// Marks the messages as Discord's.
    guild: Option<&'a RawValue>,
    /// Deepgram nests its words as `results.channels[].alternatives[].words`.
    results: Option<&'a RawValue>,
    channels: Option<&'a RawValue>,
    alternatives: Option<&'a RawValue>,
    words: Option<&'a RawValue>,
    transcript: Option<&'a RawValue>,
    text: Option<&'a RawValue>,
    /// These two mark AssemblyAI, whose times are milliseconds.
    audio_url: Option<&'a RawValue>,
    audio_duration: Option<&'a RawValue>,
    status: Value<'a>,
    error: Value<'a>,
    err_msg: Value<'a>,
}

#[derive(Clone, Copy)]
enum Times {
    Milliseconds,
    Unstated,
}

/// The whole text, by which any slice of it finds its line.
#[derive(Clone, Copy)]
struct Json<'a>(&'a str);

impl<'a> Json<'a> {
    /// `text` is what `root` was parsed from.
    fn root(self, root: Root<'a>, text: &'a str) -> Result<Draft, Fault> {
        root.check_job()?;
        let in_milliseconds = root.audio_url.or(root.audio_duration).is_some();
        let times = if in_milliseconds { Times::Milliseconds } else { Times::Unstated };
        let is_silent = root.segments.is_some();
        if let Some(segments) = root.segments.filter(|segments| !segments.is_empty()) {
            return self.segments("JSON segments", segments, Times::Unstated);
        }
        if let Some(messages) = filled(root.messages).filter(|_| root.guild.is_some()) {
            return Ok(chat::read(self.parse(messages)?));
        }
        let diarized = root.speakers.filter(|list| root.chunks.is_some() && list.get().contains("\"text\""));
        let lists = [
            root.utterances,
            root.audio_segments,
            diarized,
            root.transcription,
            root.chunks,
            root.units,
            root.messages,
            root.transcript,
        ];
        if let Some(list) = lists.into_iter().find_map(filled) {
            return self.segments("JSON segments", self.parse(list)?, times);
        }
        if let Some(results) = root.results.filter(|results| results.get().starts_with('{')) {
            return self.nested(results);
        }
        if let Some(items) = filled(root.items).filter(|_| root.transcripts.is_some()) {
            let ranges = root.speaker_labels.map(|labels| self.parse(labels.get())).transpose()?;
            return Ok(Draft::new("JSON words", turns(amazon::words(self.parse(items)?, ranges))));
        }
        if let Some(channels) = filled(root.channels) {
            return self.channels(self.parse(channels)?);
        }
        if let Some(alternatives) = filled(root.alternatives) {
            return self.nested(self.parse::<Vec<_>>(alternatives)?[0]);
        }
        if let Some(words) = filled(root.words) {
            let words = self.segments("JSON words", self.parse(words)?, times)?;
            return Ok(Draft { units: turns(words.units), ..words });
        }
        if let Some(list) = other_list(text, 0) {
            return self.segments("JSON segments", self.parse(list)?, times);
        }
        if let Some(text) = root.text.or(root.transcript).filter(|text| text.get().starts_with('"')) {
            let units = vec![draft::unit(None, &self.parse::<String>(text.get())?, None, None)];
            return Ok(Draft { undivided: true, ..Draft::new("JSON text", units) });
        }
        if is_silent || lists.iter().chain([&root.words]).flatten().any(|list| list.get().starts_with('[')) {
            return Ok(Draft::new("JSON segments", Vec::new()));
        }
        Err(Fault::new(
            "this JSON is not a transcript: it has no list of `segments`, `utterances`, `words` or `messages`",
            "move it away from the transcripts, or put its lines in a list named `segments`",
        ))
    }

    fn nested(self, object: &'a RawValue) -> Result<Draft, Fault> {
        self.root(self.parse(object.get())?, object.get())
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
        if records.iter().all(|record| record.unit.speaker.is_none()) {
            residue::check_fields(records.iter().map(|record| record.unused.iter().copied()))?;
        }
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
    fn channels(self, channels: Vec<&'a RawValue>) -> Result<Draft, Fault> {
        let several = channels.len() > 1;
        let mut all = Draft::new("JSON words", Vec::new());
        for channel in channels {
            let draft = self.nested(channel)?;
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

impl Root<'_> {
    /// Services answer in JSON when a job fails too, and people save that answer.
    fn check_job(&self) -> Result<(), Fault> {
        let unfinished = |status: &&str| ["error", "failed", "queued", "processing"].contains(status);
        let error = self.error.as_str().or(self.err_msg.as_str()).filter(|error| !error.is_empty());
        match error.or(self.status.as_str().filter(unfinished)) {
            Some(reason) if self.segments.is_none() => Err(Fault::new(
                format!("this is a failed or unfinished transcription job, not a transcript: {}", quoted(reason)),
                "run the transcription again and save its result",
            )),
            _ => Ok(()),
        }
    }
}

/// The text of a value that is a list with something in it.
fn filled(value: Option<&RawValue>) -> Option<&str> {
    value.map(RawValue::get).filter(|text| text.strip_prefix('[').is_some_and(|rest| rest.trim() != "]"))
}

/// The longest list under any key, a few objects deep, whose entries have a text and a time or returning speakers.
fn other_list(object: &str, depth: usize) -> Option<&str> {
    const DEEPEST: usize = 3;
    let is_speech = |list: &&str| {
        let records: Vec<Record<'_>> = serde_json::from_str(list).unwrap_or_default();
        let units = || records.iter().map(|record| &record.unit).filter(|unit| !unit.text.is_empty());
        units().any(|unit| unit.start.is_some()) || unmarked::are_names(units().map(|unit| unit.speaker.as_deref()))
    };
    let values = serde_json::from_str::<BTreeMap<String, &RawValue>>(object).ok()?.into_values().map(RawValue::get);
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
    for word in words.into_iter().filter(|word| !word.text.trim().is_empty()) {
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
