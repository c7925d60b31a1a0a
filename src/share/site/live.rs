//! The site as a server shows it: one page at a time, inside the server's frame.

use super::{ASSETS, RecordForm, Runs, Site, faulty, href, overview_path, templates};
use crate::{
    Campaign, Error, Result,
    share::{
        View,
        chronicle::{Chronicle, Subject, shortened},
    },
    spellings::{Example, Heard, Proposal},
};
use minijinja::{Environment, Value, context};
use stages::dnd::lane::Role;

pub struct LiveSite<'a> {
    /// If there is no run to show, this says why, and only the server's own pages can be made.
    shown: Result<(&'a View, Site<'a>)>,
    frame: Frame,
}

pub struct Frame {
    /// The address of the site's top folder. It needs no escaping.
    pub top: String,
    pub players: bool,
    /// What the templates know as `live`.
    pub live: Value,
}

const SCRIPT: (&str, &str) = ("assets/live.js", include_str!("../../../web/live.js"));

impl<'a> LiveSite<'a> {
    pub fn new(view: Result<&'a View>, frame: Frame) -> Self {
        Self { shown: view.map(|view| (view, framed(&view.chronicle, &frame))), frame }
    }

    pub fn asset(path: &str) -> Option<&'static str> {
        ASSETS.into_iter().chain([SCRIPT]).find(|asset| asset.0 == path).map(|(_, text)| text)
    }

    pub fn chronicle(&self) -> Result<&'a Chronicle> {
        Ok(self.site()?.chronicle)
    }

    pub fn record_form(&self, form: &RecordForm) -> Result<Value> {
        Ok(self.site()?.record_form(form))
    }

    pub fn has(&self, path: &str) -> bool {
        self.site().is_ok_and(|site| site.files().iter().any(|file| file.0 == path))
    }

    /// `id` is what a merge takes: a subject's id, or a character's name.
    pub fn page_of_subject(&self, id: &str) -> Option<String> {
        let site = self.site().ok()?;
        Some(site.subjects[site.chronicle.subjects.iter().position(|subject| id_or_name(subject) == id)?].clone())
    }

    /// Each with a few of its lines, cut to the words around what was heard.
    pub fn proposals(&self, proposals: &[Proposal]) -> Result<Value> {
        const MOST_LINES: usize = 2;
        const AROUND: usize = 70;
        let site = self.site()?;
        let line = |Example { session, unit, text, span: [start, end], .. }: &Example| {
            let backwards = |text: &str| text.chars().rev().collect::<String>();
            let link =
                site.chronicle.session_number(session).map(|at| href(format!("{}#L{unit}", site.transcript_path(at))));
            context! {
                session, unit, href => link.ok(),
                before => backwards(&shortened(&backwards(&text[..*start]), AROUND)),
                words => &text[*start..*end],
                after => shortened(&text[*end..], AROUND),
            }
        };
        let proposals = proposals.iter().map(|Proposal { name, count, heard, .. }| {
            let heard = heard.iter().map(|Heard { text, count, ordinary, examples, .. }| {
                context! { text, count, ordinary, examples => examples.iter().take(MOST_LINES).map(line).collect::<Value>() }
            });
            context! { name, count, heard => heard.collect::<Value>() }
        });
        Ok(proposals.collect())
    }

    /// A file that `report` would write.
    pub fn file(&self, path: &str, campaign: impl FnOnce() -> Result<Campaign>) -> Result<Option<String>> {
        let (view, site) = self.shown.as_ref().map_err(Error::clone)?;
        let source = match path == overview_path("Pipeline") && !self.frame.players {
            true => Some(Runs::of(&campaign()?, &view.report)?.source()),
            false => site.files().into_iter().find(|file| file.0 == path).map(|(_, source)| source),
        };
        let text = source.map(|source| site.text(path, source).map_err(faulty)).transpose()?;
        text.iter().try_for_each(|text| view.check(path, text.as_bytes()))?;
        Ok(text)
    }

    /// A page that only the server has.
    pub fn own_page(&self, template: &str, title: &str, page: Value) -> Result<String> {
        let render = |templates: &Environment| {
            let page = context! { up => href(&self.frame.top), title, section => title, page };
            templates.get_template(template).and_then(|template| template.render(page)).map_err(faulty)
        };
        if let Ok(site) = self.site() {
            return render(&site.templates);
        }
        let mut bare = templates();
        bare.add_global("campaign", "Notarius");
        bare.add_global("credit", "");
        bare.add_global("menu", Vec::<Value>::new());
        bare.add_global("players", self.frame.players);
        bare.add_global("live", self.frame.live.clone());
        render(&bare)
    }

    fn site(&self) -> Result<&Site<'a>> {
        self.shown.as_ref().map(|(_, site)| site).map_err(Error::clone)
    }
}

/// The site, with what its forms offer to choose from.
fn framed<'a>(chronicle: &'a Chronicle, frame: &Frame) -> Site<'a> {
    let subjects = chronicle.subjects.iter().filter(|it| !it.is_guest);
    let subjects = subjects.map(|it| Value::from((it.kind.singular(), id_or_name(it), chronicle.filing_name(it))));
    // Scenes cover the session already, and a recap rests on other records.
    let lanes = chronicle.lanes.iter().filter(|lane| !matches!(lane.role, Role::Scenes | Role::Recap(_)));
    let lanes: Value = lanes.map(|lane| lane.name.as_str()).collect();
    let mut site = Site::new(chronicle);
    site.templates
        .add_global("live", context! { subjects => subjects.collect::<Value>(), lanes, ..frame.live.clone() });
    site
}

fn id_or_name(subject: &Subject) -> &str {
    subject.id.as_deref().unwrap_or(&subject.name)
}
