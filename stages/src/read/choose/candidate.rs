//! One file that may hold a session, read in full so that it can be compared with others.

use super::{
    Kind,
    kind::LONG_WORDS,
    runs::{HIGH_SHARE, LONG, LOW_SHARE, RUN, STRETCH, Talk},
};
use crate::document::Unit;
use crate::read::names::{self, Marks, Part};
use crate::read::{Source, is_anonymous, listed, possibly_silent, tracks, words};
use std::collections::BTreeMap;

/// Whisper writes every format at once. The earlier here, the more of the times a format keeps.
const PREFERRED: [&str; 4] = ["json", "vtt", "srt", "tsv"];

/// A file as far as choosing needs it.
pub struct Candidate {
    /// With `/` between its parts.
    pub(super) path: String,
    pub(super) kind: Kind,
    /// The settings name this very file.
    pub(super) is_named: bool,
    pub(super) marks: Marks,
    pub(super) part: Option<u16>,
    pub(super) content: Content,
}

#[derive(Default)]
pub(super) struct Content {
    pub is_readable: bool,
    pub is_timed: bool,
    pub is_one_voice: bool,
    pub is_chat: bool,
    pub speakers: Speakers,
    /// What is said under each label.
    pub voices: BTreeMap<String, Talk>,
    pub talk: Talk,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Speakers {
    #[default]
    None,
    Anonymous,
    Named,
}

impl Candidate {
    /// `bytes` is `None` for a file that cannot be loaded.
    pub fn new(path: &str, bytes: Option<&[u8]>, kind: Kind, is_named: bool) -> Self {
        let (folder, name) = names::split_path(path);
        let marks = folder.rsplit('/').take(2).fold(Marks::of(names::recording(name)), Marks::within);
        let part = Part::of(&marks.base).or_else(|| Part::of(names::split_path(folder).1)).map(|part| part.place);
        let reading = bytes.and_then(|bytes| possibly_silent(Source { name, bytes }).ok());
        let content = reading.map(|reading| {
            let is_numbered = names::numbered_track(name).is_some();
            let says_chat =
                || words(&marks.base).any(|word| word.ends_with("chat") || listed("rolls dice chatlog", &word));
            Content {
                is_one_voice: tracks::unfit(&reading.units, is_numbered).is_none(),
                is_chat: !is_numbered && (reading.format.contains("chat") || says_chat() || name.ends_with(".log")),
                ..Content::of(&reading.units)
            }
        });
        Self { path: path.into(), kind, is_named, marks, part, content: content.unwrap_or_default() }
    }

    /// Whether the names alone show the two to be a raw and a corrected edition.
    pub fn is_edition_of(&self, other: &Self) -> bool {
        self.has_base_of(other) && (self.marks.is_edition || other.marks.is_edition)
    }

    /// Whether either holds a good part of what the other does.
    pub fn shares_talk_with(&self, other: &Self) -> bool {
        // Two evenings' tracks may well hold the same few words.
        let is_telling = |file: &Self| {
            file.words() >= LONG
                || !file.content.is_chat && !file.may_be_track()
                || self.has_base_of(other) && !file.is_numbered() && self.folder() == other.folder()
        };
        (is_telling(self) || is_telling(other)) && self.overlaps(other)
    }

    /// Whether it has times and no more than one speaker, as a track has.
    pub fn is_one_voice(&self) -> bool {
        self.content.is_one_voice
    }

    /// Its speakers' labels.
    pub fn speakers(&self) -> Vec<String> {
        self.content.voices.keys().cloned().collect()
    }

    /// Whether it reads as people talk, and for too long to be taken for somebody's notes.
    pub fn is_much_talk(&self) -> bool {
        self.kind >= Kind::Speech && self.words() >= if self.kind >= Kind::Dialogue { STRETCH } else { LONG_WORDS }
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.content.talk.runs.overlaps(&other.content.talk.runs)
    }

    pub(super) fn words(&self) -> usize {
        self.content.talk.words
    }

    /// Whether it is one speaker's timed track, by its name and by what it holds.
    pub(super) fn is_numbered_track(&self) -> bool {
        self.is_numbered() && self.content.is_one_voice
    }

    /// Whether two files of one session hold the same stretch of the same voices.
    pub(super) fn is_copy_of(&self, other: &Self) -> bool {
        let (own, others) = (&self.content.talk, &other.content.talk);
        let shares = [own.runs.share_in(&others.runs), others.runs.share_in(&own.runs)];
        if self.part != other.part {
            false
        } else if self.has_base_of(other) {
            let is_beside = self.folder() == other.folder();
            let is_marked = self.marks.is_edition || other.marks.is_edition || is_beside && self.is_numbered();
            is_marked || own.words == 0 || others.words == 0 || shares.iter().any(|share| *share >= LOW_SHARE)
        } else if self.may_be_track() && other.may_be_track() {
            // Each microphone at a table picks up the others.
            !self.is_numbered() && own.words > 2 * RUN && shares.iter().all(|share| *share >= HIGH_SHARE)
        } else {
            self.overlaps(other)
                && own.words.min(others.words) * 4 >= own.words.max(others.words) * 3
                && !self.is_numbered()
                && !other.is_numbered()
        }
    }

    pub(super) fn name(&self) -> &str {
        names::split_path(&self.path).1
    }

    pub(super) fn folder(&self) -> &str {
        names::split_path(&self.path).0
    }

    pub(super) fn is_numbered(&self) -> bool {
        names::numbered_track(&self.marks.base).is_some_and(|user| !names::says_transcript(user))
    }

    /// A damaged track counts, so that its speaker is not left out in silence.
    pub(super) fn may_be_track(&self) -> bool {
        let is_damaged = !self.content.is_readable && self.kind >= Kind::Dialogue;
        let name = Part::of(&self.marks.base).map_or(&*self.marks.base, |part| part.series);
        (self.content.is_one_voice || is_damaged) && (!names::is_generic(name) || self.is_numbered())
    }

    /// Higher for a format that keeps more.
    pub(super) fn format(&self) -> usize {
        PREFERRED.iter().rev().position(|kind| *kind == names::extension(self.name())).map_or(0, |at| at + 1)
    }

    fn has_base_of(&self, other: &Self) -> bool {
        self.marks.base.to_lowercase() == other.marks.base.to_lowercase()
    }
}

impl Content {
    fn of(units: &[Unit]) -> Self {
        let labels = || units.iter().filter_map(|unit| unit.speaker.as_deref());
        let speakers = match (labels().count(), labels().filter(|label| is_anonymous(label)).count()) {
            (all, _) if all * 2 <= units.len() => Speakers::None,
            (all, anonymous) if anonymous * 2 > all => Speakers::Anonymous,
            _ => Speakers::Named,
        };
        let is_timed = units.iter().any(|unit| unit.start.is_some());
        let mut turns = BTreeMap::<_, Vec<_>>::new();
        for unit in units {
            unit.speaker.iter().for_each(|label| turns.entry(label).or_default().push(unit));
        }
        let voices = turns.into_iter().map(|(label, turns)| (label.clone(), Talk::of(turns))).collect();
        Self { is_readable: true, is_timed, speakers, voices, talk: Talk::of(units), ..Self::default() }
    }

    pub fn is_plain(&self) -> bool {
        self.is_readable && !self.is_timed && self.speakers == Speakers::None
    }
}
