//! One way to read a whole session: a file, a set of tracks, or a series of either.

use super::candidate::{Candidate, Speakers};
use super::runs::{LOW_SHARE, STRETCH, Talk};
use super::{Choice, Numbered};
use crate::read::names::{self, Part, Title};
use crate::read::{parts, words};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Fewer words than this are fillers or a stray line.
const FEW_WORDS: usize = 15;

pub struct Version<'a> {
    /// In the order of reading.
    pub files: Vec<Numbered<'a>>,
    pub are_tracks: bool,
}

impl<'a> Version<'a> {
    pub fn single(file: Numbered<'a>) -> Self {
        Self { files: vec![file], are_tracks: false }
    }

    /// Takes one file of each recording.
    pub fn arrange(files: Vec<Numbered<'a>>) -> Vec<Self> {
        let mut sets: BTreeMap<_, Vec<_>> = BTreeMap::new();
        files.into_iter().for_each(|file| sets.entry(parts::track_set(&file.1.path)).or_default().push(file));
        let mut series: Vec<Vec<Self>> = Vec::new();
        let mut takes: Vec<_> = sets.into_values().flat_map(Self::side_by_side).collect();
        takes.sort_by_cached_key(Self::order);
        for take in takes {
            match series.iter_mut().find(|parts| take.continues(parts)) {
                Some(parts) => parts.push(take),
                None => series.push(vec![take]),
            }
        }
        series.into_iter().map(Self::without_repeats).map(Self::joined).collect()
    }

    pub fn joined(parts: Vec<Self>) -> Self {
        Self { are_tracks: parts[0].are_tracks, files: parts.into_iter().flat_map(|part| part.files).collect() }
    }

    /// The place of the one to read: whole before cut short, then by what it adds to the bare words.
    pub fn best(versions: &[Self]) -> usize {
        let longest = versions.iter().map(Self::words).max().unwrap_or_default();
        let rank = |at: &usize| {
            let (version, first) = (&versions[*at], versions[*at].first());
            let mut others = versions[..*at].iter().chain(&versions[at + 1..]);
            let is_whole = !others.any(|other| version.overlaps(other) && version.lacks_talk_of(other));
            let has = |percent| version.words() * 100 >= longest * percent;
            let is_corrected = first.marks.standing > 0 && !names::is_document(first.name());
            let speakers = if version.are_tracks { Speakers::Named } else { first.content.speakers };
            (
                is_whole && version.has_numbered_tracks(),
                // Falling back from a damaged correction would undo it unnoticed.
                is_corrected && !first.content.is_readable,
                is_whole && first.content.is_readable && has(60),
                (speakers > Speakers::None, first.marks.standing.max(0), speakers, first.content.is_timed),
                (has(95), first.marks.standing, first.marks.version, !first.marks.is_copy, first.format()),
                Reverse(*at),
            )
        };
        (0..versions.len()).max_by_key(rank).unwrap_or_default()
    }

    /// Whether nothing of the session is lost by passing `other` over.
    pub fn supersedes(&self, other: &Self) -> bool {
        /// A recording that was stopped at once has fewer words than the first, and an evening more than the second.
        const FALSE_START: (usize, usize) = (200, 5000);
        let says_so = |version: &Self| names::says_transcript(version.first().name());
        let is_surer = says_so(self) && !says_so(other) && self.words() > 2 * other.words();
        let is_slight =
            other.words() == 0 || other.words() < FALSE_START.0 && (self.words() > FALSE_START.1 || is_surer);
        // Tracks with Craig's names are surely the session, even if they are too short to show it.
        is_slight
            || (self.overlaps(other) || self.has_numbered_tracks() && !other.are_tracks) && !self.lacks_talk_of(other)
    }

    /// Whether a stretch of the other's talk is missing, or one of its speakers.
    pub fn lacks_talk_of(&self, other: &Self) -> bool {
        // A short turn makes no run in its speaker's track, so only long stretches tell there.
        let least = if self.are_tracks { STRETCH } else { (other.words() / 20).clamp(FEW_WORDS, STRETCH) };
        self.longest_lacking_of(other) >= least || self.are_tracks && self.lacks_a_track_of(other)
    }

    pub fn places(&self) -> Vec<usize> {
        self.files.iter().map(|(at, _)| *at).collect()
    }

    fn longest_lacking_of(&self, other: &Self) -> usize {
        let own = self.talks();
        other.talks().iter().map(|talk| talk.lacking_in(&own)).max().unwrap_or_default()
    }

    /// A missing track leaves only short gaps, so each speaker's turns are compared as if they were a track.
    fn lacks_a_track_of(&self, other: &Self) -> bool {
        let own = self.talks();
        let is_lacking = |voice: &Talk| {
            let share: f64 = own.iter().map(|track| voice.runs.share_in(&track.runs)).sum();
            voice.words >= FEW_WORDS && share < LOW_SHARE || voice.lacking_in(&own) >= STRETCH
        };
        match other.first().content.speakers {
            // Without speakers, only the number of words can show it.
            Speakers::None => other.words() >= self.words() + STRETCH.max(self.words() / 10),
            _ => other.files.iter().flat_map(|(_, file)| file.content.voices.values()).any(is_lacking),
        }
    }

    /// Leaves out each part whose talk another holds, unless the settings name it. Of equal parts the first stays.
    fn without_repeats(mut parts: Vec<Self>) -> Vec<Self> {
        for at in (0..parts.len()).rev() {
            let part = parts.remove(at);
            let may_go = part.files.iter().all(|(_, file)| file.content.is_readable && !file.is_named);
            let holds_it = |other: &Self| other.overlaps(&part) && other.longest_lacking_of(&part) < FEW_WORDS;
            if !(may_go && parts.iter().any(holds_it)) {
                parts.insert(at, part);
            }
        }
        parts
    }

    /// Makes a set of those files of one folder that are tracks. Each of the others stands alone.
    fn side_by_side(files: Vec<Numbered<'a>>) -> Vec<Self> {
        let has_numbered = files.iter().any(|(_, file)| file.is_numbered_track() && !names::is_generic(file.name()));
        // Merge tools leave their result beside the tracks.
        let is_merged = |file: &Candidate| {
            let within = |other: &Candidate| other.words() < file.words() && other.overlaps(file);
            let held: Vec<_> = files.iter().filter(|(_, other)| within(other)).collect();
            held.len() > 1 && file.words() * 10 >= held.iter().map(|(_, other)| other.words()).sum::<usize>() * 9
        };
        // Beside the tracks that a program wrote, a text file with times in it is somebody's notes.
        let is_notes = |file: &Candidate| {
            names::is_typed(file.name())
                && files.iter().any(|(_, other)| !names::is_typed(other.name()) && other.may_be_track())
        };
        let (tracks, mut others): (Vec<Numbered<'_>>, Vec<_>) = files.iter().partition(|(_, file)| {
            has_numbered && file.is_numbered() || file.may_be_track() && !is_merged(file) && !is_notes(file)
        });
        let differ = |(_, file): &Numbered<'_>| {
            shape(&file.marks.base) != shape(&tracks[0].1.marks.base) || names::says_track(&file.marks.base)
        };
        let are_tracks = has_numbered
            || tracks.len() > 1 && tracks.iter().any(differ) && tracks.iter().any(|(_, file)| file.content.is_readable);
        let set = if are_tracks {
            Some(Self { files: tracks, are_tracks })
        } else {
            others.extend(tracks);
            None
        };
        others.into_iter().map(Self::single).chain(set).collect()
    }

    /// Whether this is the next part after `parts`: its name says so, or differs from theirs only by a counter.
    fn continues(&self, parts: &[Self]) -> bool {
        let last = &parts[parts.len() - 1];
        let (own, other) = (self.first(), last.first());
        let series =
            |version: &Self| Part::of(version.name()).map_or(version.name(), |part| part.series).to_lowercase();
        let is_next = match (other.part, own.part) {
            (Some(before), Some(place)) => before < place,
            (None, Some(place)) => {
                place == 2 && (series(self) == series(last) || series(self) == other.marks.base.to_lowercase())
            }
            (Some(_), None) => false,
            (None, None) => {
                let (title, before) = (Title::of(self.name()), Title::of(last.name()));
                let is_counted = shape(self.name()) == shape(last.name())
                    || own.is_numbered() && other.is_numbered() && !self.are_tracks;
                let is_same_evening = title.is_same_evening(&before) || !title.is_dated && !before.is_dated;
                is_counted && is_same_evening && series(self) != series(last)
            }
        };
        // Parts that are marked as such may well repeat each other's phrases.
        is_next && self.are_tracks == last.are_tracks && (other.part.is_some() || !self.overlaps(last))
    }

    fn order(&self) -> (u16, Vec<u64>, String) {
        let names = [self.first().folder(), if self.are_tracks { "" } else { &self.first().marks.base }];
        let numbers = names.iter().flat_map(|name| name.split(|c: char| !c.is_ascii_digit())).flat_map(str::parse);
        (self.first().part.unwrap_or_default(), numbers.collect(), self.name().to_lowercase())
    }

    /// A set of tracks, or a file that could be any, goes by its folder if its name does not tell it from others.
    fn name(&self) -> &str {
        let first = self.first();
        let is_telling =
            !self.are_tracks && (first.marks.base.contains(char::is_numeric) || !names::is_generic(&first.marks.base));
        if is_telling { &first.marks.base } else { names::split_path(first.folder()).1 }
    }

    fn has_numbered_tracks(&self) -> bool {
        self.are_tracks && self.files.iter().any(|(_, file)| file.is_numbered())
    }

    fn overlaps(&self, other: &Self) -> bool {
        let held = |(_, file): &Numbered<'_>| self.files.iter().any(|(_, own)| own.overlaps(file));
        other.files.iter().any(held)
    }

    fn first(&self) -> &'a Candidate {
        self.files[0].1
    }

    fn talks(&self) -> Vec<&'a Talk> {
        self.files.iter().map(|(_, file)| &file.content.talk).collect()
    }

    fn words(&self) -> usize {
        self.files.iter().map(|(_, file)| file.words()).sum()
    }
}

impl From<Version<'_>> for Choice {
    fn from(version: Version<'_>) -> Self {
        Self::Clear { files: version.places(), are_tracks: version.are_tracks }
    }
}

/// A name without its counters: its numbers, and the letter of `s04b`.
fn shape(name: &str) -> Vec<String> {
    let uncounted = name.strip_suffix(|c: char| ('a'..='d').contains(&c.to_ascii_lowercase()));
    words(uncounted.filter(|rest| rest.ends_with(|c: char| c.is_ascii_digit())).unwrap_or(name)).collect()
}
