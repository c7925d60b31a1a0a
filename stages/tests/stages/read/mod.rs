//! The transcript readers.

mod captions;
mod choosing;
mod discord;
mod formats;
mod json;
mod lines;
mod names;
mod producers;
mod properties;
mod refusals;
mod tracks;

use notarius_stages::read::{self, ReadError, Reading, Source};

fn attempt(bytes: impl AsRef<[u8]>) -> Result<Reading, ReadError> {
    read::file(Source { name: "night", bytes: bytes.as_ref() })
}

#[track_caller]
fn reading(bytes: impl AsRef<[u8]>) -> Reading {
    attempt(bytes).unwrap()
}

/// Each unit as `speaker|text`.
fn turns(reading: &Reading) -> Vec<String> {
    reading.units.iter().map(|unit| format!("{}|{}", unit.speaker.as_deref().unwrap_or_default(), unit.text)).collect()
}

#[track_caller]
fn said(text: impl AsRef<[u8]>) -> Vec<String> {
    turns(&reading(text))
}

fn starts(reading: &Reading) -> Vec<Option<f64>> {
    reading.units.iter().map(|unit| unit.start).collect()
}

fn ids(reading: &Reading) -> Vec<i64> {
    reading.units.iter().map(|unit| unit.id).collect()
}

/// WebVTT with a cue a second.
fn webvtt(cues: &[impl AsRef<str>]) -> String {
    let cue = |(at, text): (usize, &str)| format!("\n00:{at:02}.000 --> 00:{:02}.000\n{text}\n", at + 1);
    std::iter::once("WEBVTT\n".into()).chain(cues.iter().map(AsRef::as_ref).enumerate().map(cue)).collect()
}
