//! The campaign as linked Markdown files: an Obsidian vault, or plain ones.

mod heirs;
mod markup;
mod story;

pub use markup::Dialect;

use super::{
    chronicle::{Chapter, Chronicle, Entry, Kind, Part, Place, Session, clock, heading},
    file_names::Stems,
    folder::{Content, FolderUpdate},
    note::{Note, Property},
    story::Story,
};
use crate::{campaign::Corrections, numbers::counted};
use markup::{escaped, escaped_from, inert};
use rayon::prelude::*;
use stages::dnd::lane::Role;
use std::collections::{BTreeSet, HashMap, HashSet};
use story::Within;

const MOST_QUOTED: usize = 240;

pub fn write(chronicle: &Chronicle, dialect: Dialect, update: &FolderUpdate) {
    let notes = Notes::new(chronicle, dialect);
    let numbers = || (0..chronicle.sessions.len()).into_par_iter();
    let transcripts =
        numbers().filter(|_| chronicle.has_transcripts).map(|at| (&notes.transcripts[at], notes.transcript(at)));
    let sessions = numbers().map(|at| (&notes.sessions[at], notes.session(at))).chain(transcripts);
    let subjects = notes.subjects.par_iter().enumerate().map(|(at, path)| (path, notes.subject(at)));
    let threads = notes.threads.par_iter().enumerate().map(|(at, path)| (path, notes.thread(at)));
    let lanes = notes.lanes.par_iter().map(|(lane, path)| (path, notes.lane(lane)));
    let all = sessions.chain(subjects).chain(threads).chain(lanes).chain([(&notes.home, notes.home())]);
    all.for_each(|(path, note)| {
        let content = match dialect {
            Dialect::Obsidian => Content::Note(note),
            Dialect::Plain => Content::Whole(format!("{}\n", note.body.trim_end()).into_bytes()),
        };
        update.put(format!("{path}.md"), content);
    });
}

/// Has what the user wrote in the note of a subject that was merged, renamed or respelt move to its note of today.
pub fn move_words(chronicle: &Chronicle, corrections: &Corrections, update: &mut FolderUpdate) -> crate::Result<()> {
    let notes = Notes::new(chronicle, Dialect::Obsidian);
    let subjects: Vec<_> =
        chronicle.subjects.iter().zip(&notes.subjects).map(|(it, path)| (&*it.name, &**path)).collect();
    let folders: Vec<_> = Kind::all().map(|kind| kind.plural() + "/").collect();
    let earlier = update.earlier_paths().filter(|path| folders.iter().any(|folder| path.starts_with(folder)));
    let heirs = heirs::heirs(earlier.filter_map(|path| path.strip_suffix(".md")), &subjects, corrections);
    heirs.into_iter().try_for_each(|(from, to)| update.move_words(format!("{from}.md"), format!("{to}.md")))
}

/// Every path is without its extension.
struct Notes<'a> {
    chronicle: &'a Chronicle,
    story: Story<'a>,
    dialect: Dialect,
    home: String,
    sessions: Vec<String>,
    transcripts: Vec<String>,
    subjects: Vec<String>,
    threads: Vec<String>,
    lanes: Vec<(&'a str, String)>,
}

impl<'a> Notes<'a> {
    fn new(chronicle: &'a Chronicle, dialect: Dialect) -> Self {
        let mut stems = HashMap::<String, Stems>::new();
        let mut path = |folder: &str, name: &str| match (dialect, stems.entry(folder.to_owned()).or_default()) {
            (Dialect::Obsidian, stems) => format!("{folder}/{}", stems.claim(name)),
            (Dialect::Plain, stems) => format!("{}/{}", folder.to_lowercase(), stems.claim_slug(name)),
        };
        let (sessions, subjects) = (chronicle.sessions.iter(), chronicle.subjects.iter());
        let story = Story::of(chronicle);
        Self {
            chronicle,
            dialect,
            home: if dialect == Dialect::Obsidian { "Campaign" } else { "index" }.to_owned(),
            sessions: sessions.clone().map(|session| path("Sessions", &session.id)).collect(),
            transcripts: sessions.map(|session| path("Transcripts", &format!("{} transcript", session.id))).collect(),
            subjects: subjects.map(|subject| path(&subject.kind.plural(), &chronicle.filing_name(subject))).collect(),
            threads: story.threads.iter().map(|thread| path("Threads", thread.filing_name)).collect(),
            lanes: chronicle.own_lanes().map(|lane| (lane, path("Lanes", &heading(lane)))).collect(),
            story,
        }
    }

    fn home(&self) -> Note {
        let chronicle = self.chronicle;
        let mut body = format!("# {}\n\n{}\n", escaped(&chronicle.name), escaped(&chronicle.credit()));
        if let Some(at) = self.story.latest_session() {
            let link = self.dialect.link("", &self.sessions[at], None, &chronicle.sessions[at].full_title());
            body += &format!("\n## Last time: {link}\n{}", notices(&chronicle.sessions[at]));
            body += &self.recap(at, "###", Within::Home);
        }
        let next_time = self.sections(&self.story.next_time(), "###", Within::Home);
        body.extend((!next_time.is_empty()).then(|| format!("\n## Next time\n{next_time}")));
        let mut list = |title: &str, links: Vec<(&String, String)>| {
            body.extend((!links.is_empty()).then(|| format!("\n## {title}\n\n")));
            body.extend(links.iter().map(|(path, label)| format!("- {}\n", self.dialect.link("", path, None, label))));
        };
        list("Sessions", self.sessions.iter().zip(chronicle.sessions.iter().map(Session::full_title)).collect());
        let closed = self.threads.iter().zip(&self.story.threads).filter(|(_, thread)| !thread.is_open);
        list("Closed threads", closed.map(|(path, thread)| (path, thread.title.to_owned())).collect());
        for kind in Kind::all() {
            let subjects = chronicle.subjects_of(kind);
            list(
                &kind.plural(),
                subjects.map(|(at, subject)| (&self.subjects[at], chronicle.filing_name(subject))).collect(),
            );
        }
        list("Other records", self.lanes.iter().map(|(lane, path)| (path, heading(lane))).collect());
        Note { properties: vec![kind("campaign")], body }
    }

    fn session(&self, number: usize) -> Note {
        let session = &self.chronicle.sessions[number];
        let mut body = format!("# {}\n", escaped(&session.full_title()));
        if self.chronicle.has_transcripts {
            body += &format!("\n{}\n", self.link(&self.transcripts[number], "Transcript"));
        }
        body += &notices(session);
        body += &self.recap(number, "##", Within::Session);
        body += &self.sections(&self.story.moments(number), "##", Within::Session);
        let chapters = session.chapters();
        body.extend((!chapters.is_empty()).then_some("\n## Scenes\n"));
        body.extend(chapters.iter().map(|chapter| self.chapter(number, chapter)));
        let (mut properties, mut lists) = (vec![kind("session")], String::new());
        for kind in Kind::all().filter(|kind| ![Kind::CHARACTER, Kind::SPELL].contains(kind)) {
            let subjects = session.entries.iter().filter_map(|entry| entry.subject);
            let subjects: BTreeSet<_> = subjects.filter(|&at| self.chronicle.subjects[at].kind == kind).collect();
            let links = subjects.iter().map(|&at| self.link(&self.subjects[at], &self.chronicle.subjects[at].name));
            let links: Vec<_> = links.collect();
            lists.extend((!links.is_empty()).then(|| format!("\n**{}:** {}\n", kind.plural(), links.join(", "))));
            if !links.is_empty() || [Kind::NPC, Kind::ITEM].contains(&kind) {
                properties.push((kind.lane, Property::List(links)));
            }
        }
        body.extend((!lists.is_empty()).then(|| format!("\n## Who and what\n{lists}")));
        Note { properties, body }
    }

    /// A scene with its clues. All its records are folded away below them.
    fn chapter(&self, number: usize, chapter: &Chapter) -> String {
        let mut text = String::new();
        if let Some(scene) = chapter.scene.map(|at| self.chronicle.entry((number, at))) {
            let (title, kind) = (self.line(&scene.headline), escaped(&heading(scene.scene_kind())));
            text += &format!("\n### {title}\n\n{kind}{}\n", self.evidence(number, scene));
            text.extend(scene.details.iter().map(|summary| format!("\n{}\n", self.line(summary))));
        }
        text.extend(self.story.clues(number, chapter).map(|clues| self.list(&clues, Within::Session)));
        let events: String = chapter.events.iter().map(|&at| self.entry((number, at))).collect();
        text + &self.dialect.folded(&counted(chapter.events.len() as u64, "record"), &events)
    }

    fn transcript(&self, number: usize) -> Note {
        let Session { id, lines, .. } = &self.chronicle.sessions[number];
        let session = self.link(&self.sessions[number], id);
        let mut body = format!("# Transcript of {}\n\nRecords: {session}\n", escaped(id));
        for line in lines.iter() {
            let time = line.start.map(|start| format!(" {}", clock(start))).unwrap_or_default();
            let speaker = line.speaker.map(|speaker| format!(" **{}:**", escaped(speaker))).unwrap_or_default();
            let text = format!("`{}{time}`{speaker} {}", line.id, escaped(line.text));
            body.extend(["\n", &self.dialect.anchored(line.id, &text), "\n"]);
        }
        Note { properties: vec![kind("transcript"), ("session", Property::One(session))], body }
    }

    fn subject(&self, at: usize) -> Note {
        let (subject, dossier) = (&self.chronicle.subjects[at], self.story.dossier(at));
        let mut body = format!("# {}\n", escaped(&subject.name));
        for (lead, names) in [("Also called", &subject.aliases), ("Played by", &subject.players)] {
            body.extend((!names.is_empty()).then(|| format!("\n{lead} {}.\n", escaped(&names.join(", ")))));
        }
        body.extend(dossier.description.iter().map(|it| format!("\n{}\n", self.statement(it, Within::Other))));
        body += &self.sections(&dossier.sections, "##", Within::Other);
        // Events stay in the history, which would have holes without them.
        let statements = dossier.sections.iter().flat_map(|it| &it.statements);
        let notes = statements.filter(|it| matches!(self.chronicle.entry(it.place).lane.role, Role::Notes));
        let told: HashSet<_> = notes.chain(&dossier.description).map(|it| it.place).collect();
        body += &self.by_session(&Vec::from_iter(subject.entries.iter().copied().filter(|it| !told.contains(it))));
        let sessions = subject.by_session().map(|places| self.session_link(places[0].0));
        let properties = vec![
            kind(&subject.kind.singular().to_lowercase()),
            ("aliases", Property::List(subject.aliases.iter().map(|alias| inert(alias)).collect())),
            ("sessions", Property::List(sessions.collect())),
        ];
        Note { properties, body }
    }

    fn lane(&self, lane: &str) -> Note {
        let body = format!("# {}\n{}", heading(lane), self.by_session(&self.chronicle.places(lane)));
        Note { properties: vec![kind("lane")], body }
    }

    fn by_session(&self, places: &[Place]) -> String {
        let mut text = String::new();
        for places in places.chunk_by(|a, b| a.0 == b.0) {
            text += &format!("\n## {}\n\n", self.session_link(places[0].0));
            text.extend(places.iter().map(|&place| self.entry(place)));
        }
        text
    }

    fn entry(&self, place: Place) -> String {
        let entry = self.chronicle.entry(place);
        let mut text = format!("- {}{}\n", self.line(&entry.headline), self.evidence(place.0, entry));
        text.extend(entry.details.iter().map(|detail| format!("  - {}\n", self.line(detail))));
        let quote = entry.quote(&self.chronicle.sessions[place.0], MOST_QUOTED);
        if (entry.details.is_empty() || !self.chronicle.has_transcripts) && !quote.is_empty() {
            text += &format!("  > {}\n", escaped(&quote));
        }
        text
    }

    fn evidence(&self, number: usize, entry: &Entry) -> String {
        let session = &self.chronicle.sessions[number];
        let link = entry.first_line().map(|first| {
            let (line, citation) = (session.lines.at(first).id, entry.citation(session));
            match self.chronicle.has_transcripts {
                true => self.dialect.link("../", &self.transcripts[number], Some(line), &citation),
                false => citation,
            }
        });
        let hidden = entry.hidden.then(|| "*hidden from players*".to_owned());
        [link, entry.time(session), hidden].into_iter().flatten().map(|part| format!(" · {part}")).collect()
    }

    fn line(&self, parts: &[Part]) -> String {
        self.words(parts, Within::Other)
    }

    fn words(&self, parts: &[Part], within: Within) -> String {
        parts.iter().fold(String::new(), |line, part| {
            let opens_line = line.chars().all(|c| c.is_ascii_digit() || c == ' ');
            line + &match part.subject {
                Some(at) => self.dialect.link(within.up(), &self.subjects[at], None, &part.text),
                None => escaped_from(opens_line, &part.text),
            }
        })
    }

    fn session_link(&self, number: usize) -> String {
        self.link(&self.sessions[number], &self.chronicle.sessions[number].id)
    }

    /// From any note but the home.
    fn link(&self, path: &str, label: &str) -> String {
        self.dialect.link("../", path, None, label)
    }
}

/// Says which of a session's records are stale or missing.
fn notices(session: &Session) -> String {
    let stale = format!("Left from an earlier run, and may cite other lines: {}.", session.stale.join(", "));
    let notices = (!session.stale.is_empty()).then_some(stale).into_iter().chain(session.gap_notes());
    notices.map(|notice| format!("\n> {}\n", escaped(&notice))).collect()
}

fn kind(kind: &str) -> (&'static str, Property) {
    ("type", Property::One(kind.to_owned()))
}
