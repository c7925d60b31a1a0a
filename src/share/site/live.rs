//! The site as a server shows it: one page at a time, inside the server's frame.

use super::{ASSETS, RecordForm, Runs, Site, faulty, href, overview_path, templates};
use crate::{
    Campaign, Result,
    share::{View, chronicle::Chronicle},
};
use minijinja::{Environment, Value, context};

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

    /// The page of the subject that the record with this id is filed under.
    pub fn page_of_subject(&self, record: &str) -> Option<String> {
        let site = self.site(self.view.clone().ok()?, None).ok()?;
        let mut entries = site.chronicle.sessions.iter().flat_map(|session| &session.entries);
        Some(site.subjects[entries.find(|entry| entry.id == record)?.subject?].clone())
    }

    /// A file that `report` would write.
    pub fn file(&self, path: &str, campaign: impl FnOnce() -> Result<Campaign>) -> Result<Option<String>> {
        let view = self.view.clone()?;
        let needs_runs = path == overview_path("Pipeline") && !self.frame.players;
        let runs = needs_runs.then(|| Runs::of(&campaign()?, &view.report)).transpose()?;
        let site = self.site(view, runs.as_ref())?;
        let source = site.files().into_iter().find(|file| file.0 == path);
        source.map(|(_, source)| site.text(path, source).map_err(faulty)).transpose()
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
        site.templates.add_global("live", self.frame.live.clone());
        Ok(site)
    }
}
