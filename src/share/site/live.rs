//! The site as a server shows it: one page at a time, inside the server's frame.

use super::{ASSETS, Runs, Site, faulty, href, overview_path, templates};
use crate::{Campaign, Result, share::View};
use minijinja::{Environment, Value, context};

pub struct LiveSite<'a> {
    /// `None` if there is no run to show.
    view: Option<&'a View>,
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
    pub fn new(view: Option<&'a View>, frame: Frame) -> Self {
        Self { view, frame }
    }

    pub fn asset(path: &str) -> Option<&'static str> {
        ASSETS.into_iter().chain([SCRIPT]).find(|asset| asset.0 == path).map(|(_, text)| text)
    }

    /// A file that `report` would write.
    pub fn file(&self, path: &str, campaign: impl FnOnce() -> Result<Campaign>) -> Result<Option<String>> {
        let Some(view) = self.view else { return Ok(None) };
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
        if let Some(view) = self.view {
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
