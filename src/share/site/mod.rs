//! The static site. Its templates, style and script are in `web/`.
//!
//! Every page but `index.html` lies one folder down, so an entry is rendered once and fits them all.

mod cards;
mod dag;
mod fights;
mod form;
mod lists;
mod live;
mod pipeline;
mod review;
mod search;
mod sessions;
mod story;

pub use form::RecordForm;
pub use live::{Frame, LiveSite};
pub use pipeline::{Runs, bill, dollars, reruns};

use super::{
    chronicle::{Chronicle, Kind, heading},
    file_names::Stems,
    folder::{Content, FolderUpdate},
    story::Story,
};
use crate::{Error, Result, numbers};
use include_dir::{Dir, include_dir};
use minijinja::{Environment, UndefinedBehavior, Value, context, syntax::SyntaxConfig};
use rayon::prelude::*;
use stages::read::names::Title;
use std::{
    collections::HashMap,
    sync::{LazyLock, OnceLock},
};

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/web/templates");
const ASSETS: [(&str, &str); 4] = [
    ("assets/journal.css", include_str!("../../../web/journal.css")),
    ("assets/journal.js", include_str!("../../../web/journal.js")),
    ("assets/matching.js", include_str!("../../../web/matching.js")),
    ("assets/search.js", include_str!("../../../web/search.js")),
];

/// With no `runs`, there is no pipeline page.
pub fn write(chronicle: &Chronicle, runs: Option<Runs>, update: &FolderUpdate) -> Result<()> {
    let site = Site::new(chronicle);
    let mut files = site.files();
    files.extend(runs.map(|runs| (overview_path("Pipeline"), runs.source())));
    files.into_par_iter().try_for_each(|(path, source)| {
        let text = site.text(&path, source).map_err(faulty)?;
        update.put(path, Content::Whole(text.into_bytes()));
        Ok(())
    })
}

struct Site<'a> {
    chronicle: &'a Chronicle,
    story: Story<'a>,
    templates: Environment<'static>,
    /// The stem of each session's files.
    sessions: Vec<String>,
    titles: Vec<Title>,
    /// Paths from the top folder.
    subjects: Vec<String>,
    threads: Vec<String>,
    lanes: Vec<(&'a str, String)>,
    /// Each session's entries as HTML, once a page has needed them.
    cards: Vec<Vec<OnceLock<Value>>>,
}

/// How a file is made. Nothing is made until it is asked for, so that a server pays for one page only.
enum Source<'s> {
    Page(Box<dyn FnOnce() -> Page + Send + 's>),
    Text(Box<dyn FnOnce() -> String + Send + 's>),
}

struct Page {
    template: &'static str,
    title: String,
    /// The label of its part of the menu.
    section: String,
    content: Value,
}

type Rendered<T> = Result<T, minijinja::Error>;

impl<'a> Site<'a> {
    fn new(chronicle: &'a Chronicle) -> Self {
        let mut stems = HashMap::<String, Stems>::new();
        let mut stem = |folder: &str, name: &str| stems.entry(folder.to_owned()).or_default().claim_slug(name);
        let sessions = chronicle.sessions.iter().map(|session| stem("sessions", &session.id)).collect();
        let lanes = chronicle.own_lanes().map(|lane| (lane, format!("lanes/{}.html", stem("lanes", lane)))).collect();
        let subjects = chronicle.subjects.iter().map(|subject| {
            let folder = subject.kind.plural().to_lowercase();
            format!("{folder}/{}.html", stem(&folder, &chronicle.filing_name(subject)))
        });
        let subjects = subjects.collect();
        let story = Story::of(chronicle);
        let threads =
            story.threads.iter().map(|it| format!("threads/{}.html", stem("threads", it.filing_name))).collect();
        let cards = chronicle.sessions.iter().map(|session| vec![OnceLock::new(); session.all_entries().count()]);
        let titles = Title::of_all(chronicle.sessions.iter().map(|session| &*session.id));
        let mut site = Self {
            chronicle,
            story,
            templates: templates(),
            sessions,
            titles,
            subjects,
            threads,
            lanes,
            cards: cards.collect(),
        };
        site.templates.add_global("campaign", chronicle.name.as_str());
        site.templates.add_global("credit", chronicle.credit());
        site.templates.add_global("players", chronicle.is_for_players);
        site.templates.add_global("transcripts", chronicle.has_transcripts);
        site.templates.add_global("menu", site.menu());
        site
    }

    /// Every file of the site but the pipeline page, by its path.
    fn files(&self) -> Vec<(String, Source<'_>)> {
        let mut files = vec![
            ("index.html".to_owned(), Source::page(|| self.home())),
            (overview_path("Fights"), Source::page(|| self.fights())),
            (overview_path("Search"), Source::page(|| self.search())),
            ("search/records.js".to_owned(), Source::text(|| self.record_data())),
        ];
        for kind in self.indexed_kinds() {
            files.push((overview_path(&kind.plural()), Source::page(move || self.index(kind))));
        }
        if !self.threads.is_empty() {
            files.push((overview_path("Threads"), Source::page(|| self.all_threads())));
        }
        for (at, path) in self.threads.iter().enumerate() {
            files.push((path.clone(), Source::page(move || self.thread(at))));
        }
        for (lane, path) in &self.lanes {
            files.push((path.clone(), Source::page(move || self.lane(lane))));
        }
        for at in 0..self.sessions.len() {
            files.push((self.session_path(at), Source::page(move || self.session(at))));
        }
        for at in (0..self.sessions.len()).filter(|_| self.chronicle.has_transcripts) {
            files.push((self.transcript_path(at), Source::page(move || self.transcript(at))));
            files.push((self.line_data_path(at), Source::text(move || self.line_data(at))));
        }
        for (at, path) in self.subjects.iter().enumerate() {
            files.push((path.clone(), Source::page(move || self.subject(at))));
        }
        if !self.chronicle.is_for_players {
            files.push((overview_path("Review"), Source::page(|| self.review())));
        }
        files.extend(ASSETS.map(|(path, text)| (path.to_owned(), Source::text(|| text.to_owned()))));
        files
    }

    /// The kinds that have a list of their own. Those that only a model finds have none while it would be empty.
    fn indexed_kinds(&self) -> impl Iterator<Item = Kind> {
        Kind::all().filter(|&kind| match kind {
            Kind::CHARACTER => false,
            Kind::NPC | Kind::ITEM | Kind::SPELL => true,
            _ => self.chronicle.subjects_of(kind).next().is_some(),
        })
    }

    fn menu(&self) -> Value {
        let overview = |label: &str| (label.to_owned(), overview_path(label));
        let lanes = self.lanes.iter().map(|(lane, path)| (heading(lane), path.clone()));
        let own = ["Review", "Pipeline"].into_iter().filter(|_| !self.chronicle.is_for_players).map(overview);
        let items = [("Journal".to_owned(), "index.html".to_owned())].into_iter();
        let threads = (!self.threads.is_empty()).then(|| overview("Threads"));
        let kinds = self.indexed_kinds().map(|kind| overview(&kind.plural()));
        let items = items.chain(threads).chain(kinds).chain([overview("Fights")]).chain(lanes).chain(own);
        items.map(|(label, path)| context! { label, href => href(path) }).collect()
    }

    fn text(&self, path: &str, source: Source) -> Rendered<String> {
        match source {
            Source::Text(make) => Ok(make()),
            Source::Page(make) => {
                let Page { template, title, section, content } = make();
                let up = href(if path.contains('/') { "../" } else { "" });
                self.templates.get_template(template)?.render(context! { up, title, section, page => content })
            }
        }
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

impl<'s> Source<'s> {
    fn page(make: impl FnOnce() -> Page + Send + 's) -> Self {
        Self::Page(Box::new(make))
    }

    fn text(make: impl FnOnce() -> String + Send + 's) -> Self {
        Self::Text(Box::new(make))
    }
}

impl Page {
    /// One of the pages that the menu lists.
    fn overview(title: &str, template: &'static str, content: Value) -> Self {
        Self { template, title: title.to_owned(), section: title.to_owned(), content }
    }
}

fn overview_path(title: &str) -> String {
    format!("campaign/{}.html", title.to_lowercase())
}

fn section_of(kind: Kind) -> String {
    if kind == Kind::CHARACTER { "Journal".to_owned() } else { kind.plural() }
}

/// Paths are made of [`Stems`], numbers and our own words, so they need no escaping.
fn href(path: impl Into<String>) -> Value {
    Value::from_safe_string(path.into())
}

/// A server makes a site for each request, so the templates are compiled only once.
fn templates() -> Environment<'static> {
    static COMPILED: LazyLock<Environment> = LazyLock::new(|| compile().expect("the templates are valid"));
    COMPILED.clone()
}

fn compile() -> Rendered<Environment<'static>> {
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    templates.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    templates.add_filter("heading", |name: &str| heading(name));
    templates.add_filter("capital", capital);
    templates.add_filter("sentence", sentence);
    templates.add_global("live", ());
    templates.add_filter("grouped", numbers::number);
    templates.add_filter("counted", numbers::counted);
    for file in TEMPLATES.files() {
        templates.add_template(file.path().to_str().unwrap_or_default(), file.contents_utf8().unwrap_or_default())?;
    }
    Ok(templates)
}

/// A message as the terminal words it, with a capital and a full stop.
fn sentence(message: &str) -> String {
    capital(message) + if message.ends_with(|c| !".?!".contains(c)) { "." } else { "" }
}

/// A message that starts with a file's name or a session's id is left as it is.
fn capital(message: &str) -> String {
    match message.split_once(' ') {
        Some((word, rest)) if word.chars().all(char::is_alphabetic) => format!("{} {rest}", heading(word)),
        _ => message.to_owned(),
    }
}

fn faulty(error: minijinja::Error) -> Error {
    Error::failed(format!("cannot render the site: {error}"))
}
