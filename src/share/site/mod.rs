//! The static site. Its templates, style and script are in `web/`.
//!
//! Every page but `index.html` lies one folder down, so an entry is rendered once and fits them all.

mod dag;
mod lists;
mod pipeline;
mod search;
mod sessions;

pub use pipeline::Runs;

use super::{
    chronicle::{Chronicle, Entry, Kind, Part, Place, heading},
    file_names::Stems,
    folder::{Content, FolderUpdate},
};
use crate::{Error, Result};
use include_dir::{Dir, include_dir};
use minijinja::{Environment, UndefinedBehavior, Value, context, syntax::SyntaxConfig};
use rayon::prelude::*;
use stages::dnd::lane::Warning;
use stages::read::names::Title;
use std::collections::HashMap;

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/web/templates");
const ASSETS: [(&str, &str); 2] = [
    ("assets/journal.css", include_str!("../../../web/journal.css")),
    ("assets/journal.js", include_str!("../../../web/journal.js")),
];

const MOST_QUOTED: usize = 180;

/// With no `runs`, there is no pipeline page.
pub fn write(chronicle: &Chronicle, runs: Option<Runs>, update: &FolderUpdate) -> Result<()> {
    let site = Site::new(chronicle).map_err(faulty)?;
    let sessions = (0..chronicle.sessions.len()).into_par_iter();
    let subjects = (0..chronicle.subjects.len()).into_par_iter().map(|at| site.subject(at));
    let overviews = site.overviews().into_par_iter().chain(runs.map(|runs| runs.page()));
    let pages = sessions.flat_map_iter(|at| [site.session(at), site.transcript(at)]).chain(subjects).chain(overviews);
    let put = |(path, text): (String, String)| update.put(path, Content::Whole(text.into_bytes()));
    pages.try_for_each(|page| site.render(page).map(put)).map_err(faulty)?;
    site.search_data().chain(ASSETS.map(|(path, text)| (path.to_owned(), text.to_owned()))).for_each(put);
    Ok(())
}

struct Site<'a> {
    chronicle: &'a Chronicle,
    templates: Environment<'static>,
    /// The stem of each session's files.
    sessions: Vec<String>,
    titles: Vec<Title>,
    /// Paths from the top folder.
    subjects: Vec<String>,
    lanes: Vec<(&'a str, String)>,
    /// Each session's entries as HTML.
    cards: Vec<Vec<Value>>,
}

struct Page {
    path: String,
    template: &'static str,
    title: String,
    /// The label of its part of the menu.
    section: String,
    content: Value,
}

type Rendered<T> = Result<T, minijinja::Error>;

impl<'a> Site<'a> {
    fn new(chronicle: &'a Chronicle) -> Rendered<Self> {
        let mut stems = HashMap::<String, Stems>::new();
        let mut stem = |folder: &str, name: &str| stems.entry(folder.to_owned()).or_default().claim_slug(name);
        let sessions = chronicle.sessions.iter().map(|session| stem("sessions", &session.id)).collect();
        let lanes = chronicle.own_lanes().map(|lane| (lane, format!("lanes/{}.html", stem("lanes", lane)))).collect();
        let subjects = chronicle.subjects.iter().map(|subject| {
            let folder = subject.kind.plural().to_lowercase();
            format!("{folder}/{}.html", stem(&folder, &chronicle.filing_name(subject)))
        });
        let subjects = subjects.collect();
        let titles = Title::of_all(chronicle.sessions.iter().map(|session| &*session.id));
        let mut site =
            Self { chronicle, templates: templates()?, sessions, titles, subjects, lanes, cards: Vec::new() };
        site.templates.add_global("campaign", chronicle.name.as_str());
        site.templates.add_global("credit", chronicle.credit());
        site.templates.add_global("players", chronicle.is_for_players);
        site.templates.add_global("menu", site.menu());
        let sessions = chronicle.sessions.par_iter().enumerate();
        let cards =
            sessions.map(|(at, session)| session.all_entries().map(|entry| site.render_card(at, entry)).collect());
        site.cards = cards.collect::<Rendered<_>>()?;
        Ok(site)
    }

    fn menu(&self) -> Value {
        let overview = |label: &str| (label.to_owned(), overview_path(label));
        let lanes = self.lanes.iter().map(|(lane, path)| (heading(lane), path.clone()));
        let own = ["Review", "Pipeline"].into_iter().filter(|_| !self.chronicle.is_for_players).map(overview);
        let items = [("Journal".to_owned(), "index.html".to_owned())].into_iter();
        let items = items.chain(["NPCs", "Spells", "Fights", "Items"].map(overview)).chain(lanes).chain(own);
        items.map(|(label, path)| context! { label, href => href(path) }).collect()
    }

    fn render(&self, Page { path, template, title, section, content }: Page) -> Rendered<(String, String)> {
        let up = href(if path.contains('/') { "../" } else { "" });
        let html = self.templates.get_template(template)?.render(context! { up, title, section, page => content })?;
        Ok((path, html))
    }

    fn render_card(&self, session: usize, entry: &Entry) -> Rendered<Value> {
        let of = &self.chronicle.sessions[session];

        let messages = |doubts| {
            let those = entry.warnings.iter().filter(|warning| is_doubt(warning) == doubts);
            those.map(|warning| warning.message.as_str()).collect::<Value>()
        };
        let card = context! {
            id => &entry.id,
            lane => &entry.lane.name,
            headline => self.parts(&entry.headline),
            details => entry.details.iter().map(|detail| self.parts(detail)).collect::<Value>(),
            quote => entry.details.is_empty().then(|| entry.quote(of, MOST_QUOTED)),
            evidence => self.evidence(session, entry),
            hidden => entry.hidden,
            is_rejected => entry.is_rejected,
            warnings => messages(true),
            repairs => messages(false),
            field => entry.lane.fields.first().map(|field| &field.name),
        };
        Ok(Value::from_safe_string(self.templates.get_template("entry.html")?.render(context! { entry => card })?))
    }

    /// A session's rejected entries follow its kept ones.
    fn card(&self, (session, at): Place) -> Value {
        self.cards[session][at].clone()
    }

    fn parts(&self, parts: &[Part]) -> Value {
        parts.iter().map(|part| Value::from((&part.text, part.subject.map(|at| href(&self.subjects[at]))))).collect()
    }

    fn evidence(&self, session: usize, entry: &Entry) -> Option<Value> {
        let of = &self.chronicle.sessions[session];
        let link = self.evidence_path(session, entry)?;
        Some(context! { href => href(link), citation => entry.citation(of), time => entry.time(of) })
    }

    /// The script highlights all that the record cites. Without it, the first line is still found.
    fn evidence_path(&self, session: usize, entry: &Entry) -> Option<String> {
        let first = self.chronicle.sessions[session].lines.at(entry.first_line()?).id;
        Some(format!("{}?record={}#L{first}", self.transcript_path(session), record_key(entry)))
    }

    fn session_path(&self, session: usize) -> String {
        format!("sessions/{}.html", self.sessions[session])
    }

    fn transcript_path(&self, session: usize) -> String {
        format!("transcripts/{}.html", self.sessions[session])
    }

    fn session_link(&self, session: usize) -> Value {
        context! { label => &self.chronicle.sessions[session].id, href => href(self.session_path(session)) }
    }

    fn subject_link(&self, subject: usize) -> Value {
        context! { label => &self.chronicle.subjects[subject].name, href => href(&self.subjects[subject]) }
    }
}

impl Page {
    /// One of the pages that the menu lists.
    fn overview(title: &str, template: &'static str, content: Value) -> Self {
        Self { path: overview_path(title), template, title: title.to_owned(), section: title.to_owned(), content }
    }
}

fn overview_path(title: &str) -> String {
    format!("campaign/{}.html", title.to_lowercase())
}

fn section_of(kind: Kind) -> String {
    if kind == Kind::CHARACTER { "Journal".to_owned() } else { kind.plural() }
}

/// Notes of routine tidying would drown the warnings that need a look.
fn is_doubt(warning: &Warning) -> bool {
    !["merged_records", "reordered_source_refs", "duplicate_source_refs", "canonicalized_name"]
        .contains(&&*warning.code)
}

/// A record's id, as it may stand in a URL.
fn record_key(entry: &Entry) -> String {
    entry.id.chars().filter(char::is_ascii_alphanumeric).collect()
}

/// Paths are made of [`Stems`], numbers and our own words, so they need no escaping.
fn href(path: impl Into<String>) -> Value {
    Value::from_safe_string(path.into())
}

fn templates() -> Rendered<Environment<'static>> {
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    templates.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    templates.add_filter("heading", |name: &str| heading(name));
    templates.add_filter("grouped", grouped);
    templates.add_filter("counted", |count: u64, noun: &str| {
        format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
    });
    for file in TEMPLATES.files() {
        templates.add_template(file.path().to_str().unwrap_or_default(), file.contents_utf8().unwrap_or_default())?;
    }
    Ok(templates)
}

/// `12345` as `12,345`.
fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

fn faulty(error: minijinja::Error) -> Error {
    Error::failed(format!("cannot render the site: {error}"))
}
