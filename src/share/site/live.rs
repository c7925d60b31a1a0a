//! The site as a server shows it: one page at a time, inside the server's frame.

use super::{ASSETS, RecordForm, Runs, Site, faulty, href, overview_path, templates};
use crate::{
    Campaign, Result,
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
    view: Result<&'a View>,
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
        Self { view, frame }
    }

    pub fn asset(path: &str) -> Option<&'static str> {
        ASSETS.into_iter().chain([SCRIPT]).find(|asset| asset.0 == path).map(|(_, text)| text)
    }

    pub fn chronicle(&self) -> Result<&'a Chronicle> {
        Ok(&self.view.clone()?.chronicle)
    }

    pub fn record_form(&self, form: &RecordForm) -> Result<Value> {
        Ok(self.site(self.view.clone()?, None)?.record_form(form))
    }

    pub fn has(&self, path: &str) -> bool {
        let site = self.view.clone().and_then(|view| self.site(view, None));
        site.is_ok_and(|site| site.files().iter().any(|file| file.0 == path))
    }

    /// `id` is what a merge takes: a subject's id, or a character's name.
    pub fn page_of_subject(&self, id: &str) -> Option<String> {
        let site = self.site(self.view.clone().ok()?, None).ok()?;
        Some(site.subjects[site.chronicle.subjects.iter().position(|subject| id_or_name(subject) == id)?].clone())
    }

    /// Each with a few of its lines, cut to the words around what was heard.
    pub fn proposals(&self, proposals: &[Proposal]) -> Result<Value> {
        const MOST_LINES: usize = 2;
        const AROUND: usize = 70;
        let site = self.site(self.view.clone()?, None)?;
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
        let view = self.view.clone()?;
        let needs_runs = path == overview_path("Pipeline") && !self.frame.players;
        let runs = needs_runs.then(|| Runs::of(&campaign()?, &view.report)).transpose()?;
        let site = self.site(view, runs.as_ref())?;
        let source = site.files().into_iter().find(|file| file.0 == path);
        let text = source.map(|(_, source)| site.text(path, source).map_err(faulty)).transpose()?;
        text.iter().try_for_each(|text| view.check(path, text.as_bytes()))?;
        Ok(text)
    }

    /// A page that only the server has.
    pub fn own_page(&self, template: &str, title: &str, page: Value) -> Result<String> {
        let render = |templates: &Environment| {
            let page = context! { up => href(&self.frame.top), title, section => title, page };
            templates.get_template(template).and_then(|template| template.render(page)).map_err(faulty)
        };
        if let Ok(view) = self.view {
            return render(&self.site(view, None)?.templates);
        }
        let mut bare = templates().map_err(faulty)?;
        bare.add_global("campaign", "Notarius");
        bare.add_global("credit", "");
        bare.add_global("menu", Vec::<Value>::new());
        bare.add_global("players", self.frame.players);
        bare.add_global("live", self.frame.live.clone());
        render(&bare)
    }

    fn site<'s>(&self, view: &'s View, runs: Option<&'s Runs>) -> Result<Site<'s>> {
        let mut site = Site::new(&view.chronicle, runs).map_err(faulty)?;
        let Chronicle { subjects, lanes, .. } = &view.chronicle;
        let subjects =
            subjects.iter().map(|it| Value::from((it.kind.singular(), id_or_name(it), view.chronicle.filing_name(it))));
        // Scenes cover the session already, and a recap rests on other records.
        let lanes = lanes
            .iter()
            .filter(|lane| !matches!(lane.role, Role::Scenes | Role::Recap(_)))
            .map(|lane| lane.name.as_str());
        let live = context! { subjects => subjects.collect::<Value>(), lanes => lanes.collect::<Value>(), ..self.frame.live.clone() };
        site.templates.add_global("live", live);
        Ok(site)
    }
}

fn id_or_name(subject: &Subject) -> &str {
    subject.id.as_deref().unwrap_or(&subject.name)
}
