//! What one command is to do. Making a job touches nothing, and finds every fault of the settings.

use super::{
    Policy,
    blueprint::{Blueprint, blueprints},
    recipe::{Chef, Recipe},
    steps,
};
use crate::{
    Campaign, Error, Result,
    campaign::{Corrections, Found, Session, natural_key, passed_over},
    engine::{Graph, Input},
    model::{Address, Profile},
};
use stages::dnd::{
    reference::{Speakers, Table},
    spells::Catalog,
};
use std::{
    collections::{BTreeSet, HashMap, hash_map::Entry},
    sync::Arc,
};

/// Which part of a campaign to work on. The default is all of it, as its settings say.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Only these lanes, and those that they need.
    pub lanes: Vec<String>,
    /// Only these sessions.
    pub sessions: Vec<String>,
    /// This profile, or `builtin`, for every lane and session.
    pub model: Option<String>,
    /// Leave the shared reply cache out, even if that buys what it holds.
    pub no_remote: bool,
}

pub struct Job {
    /// The campaign's.
    pub name: Option<String>,
    pub graph: Graph,
    pub corrections: Corrections,
    /// Every session of the campaign, selected or not.
    pub sessions: Vec<SessionJob>,
    /// Those of a session that has no model of its own.
    pub policies: Arc<[Policy]>,
    pub profiles: Vec<Arc<Profile>>,
    /// The shared reply cache, if there is a model whose replies it could hold.
    pub remote: Option<Address>,
    /// Some lanes or sessions are left out.
    pub is_partial: bool,
    pub notices: Vec<String>,
}

pub struct SessionJob {
    pub session: Session,
    pub is_selected: bool,
    pub speakers: Speakers,
    pub table: Table,
    pub menu: Menu,
}

/// What is done to the sessions that share a choice of model.
#[derive(Clone)]
pub struct Menu {
    /// Of the selected lanes.
    pub recipe: Arc<Recipe>,
    /// The lanes that a full run publishes.
    pub lanes: Arc<[String]>,
    /// Of all those lanes.
    pub policies: Arc<[Policy]>,
}

impl Job {
    pub fn new(campaign: &Campaign, selection: &Selection) -> Result<Self> {
        Self::correcting(campaign, selection, campaign.corrections()?)
    }

    /// With `corrections` in place of the campaign's own.
    pub fn correcting(campaign: &Campaign, selection: &Selection, corrections: Corrections) -> Result<Self> {
        let mut job = Self { corrections, ..Self::over(campaign, selection, campaign.find_sessions()?)? };
        if let Some(unknown) =
            selection.sessions.iter().find(|id| job.sessions.iter().all(|job| job.session.id != **id))
        {
            return Err(Error::unknown("session", unknown, job.sessions.iter().map(|job| job.session.id.as_str())));
        }
        job.notices.extend(unmatched_ids(campaign, &job.sessions));
        Ok(job)
    }

    /// Enough to list the policies and draw the graph, which need no transcripts.
    pub fn outline(campaign: &Campaign, selection: &Selection) -> Result<Self> {
        Self::over(campaign, selection, Found::default())
    }

    /// Enough to keep every core and every slot of a model busy, and no more, so that memory is bounded.
    pub fn sessions_at_once(&self) -> usize {
        /// A chunk or two, which is several calls.
        const BYTES_PER_SLOT: u64 = 48_000;
        let fewest = 2 * rayon::current_num_threads();
        let Some(slots) = self.profiles.iter().map(|profile| profile.concurrency()).max() else { return fewest };
        let sizes = self.sessions.iter().filter(|job| job.is_selected).map(|job| job.session.size());
        let mut sizes: Vec<_> = sizes.collect();
        sizes.sort_unstable();
        let usual = sizes.get(sizes.len() / 2).copied().unwrap_or_default().max(1);
        ((slots as u64 * BYTES_PER_SLOT).div_ceil(usual) as usize).min(slots.min(128)).max(fewest)
    }

    fn over(campaign: &Campaign, selection: &Selection, found: Found) -> Result<Self> {
        let settings = &campaign.settings;
        if let Some(model) =
            selection.model.as_deref().filter(|&model| settings.extractors().all(|known| known != model))
        {
            return Err(Error::unknown("profile", model, settings.extractors()));
        }
        let (mut library, own_prompts) = campaign.prompts()?;
        let unused = own_prompts.iter().filter(|path| !campaign.names_prompt(&library, path));
        let mut notices: BTreeSet<_> =
            unused.map(|path| format!("prompts/{path} is not used: no manifest names it")).collect();
        let mut blueprints = blueprints(campaign, &mut library)?;
        check_enabled(campaign, &mut blueprints)?;
        let (graph, steps, lane_steps) = steps::graph(blueprints.iter().map(|lane| &lane.wiring));

        let mut wanted = BTreeSet::new();
        for lane in &selection.lanes {
            let names = blueprints.iter().map(|lane| lane.wiring.lane.as_str());
            let end = lane_steps.get(lane).ok_or_else(|| Error::unknown("lane", lane, names))?.validate_merged;
            wanted.extend(graph.upstream(end).filter_map(|step| graph.info(step).lane.clone()));
        }
        let catalog = Input::root("spells.catalog", Catalog::with_homebrew(settings.spells.iter().cloned().collect()));
        let mut menu = |model: Option<&str>| {
            let chef = || Chef {
                campaign,
                library: &library,
                catalog: &catalog,
                steps,
                model,
                policies: Vec::new(),
                profiles: Vec::new(),
            };
            let mut whole = chef();
            let (mut lanes, skipped): (Vec<_>, Vec<_>) =
                (blueprints.iter().map(|lane| (lane, lane_steps[&lane.wiring.lane])))
                    .partition(|(lane, _)| lane.rules.is_some() || whole.profile(&lane.wiring.lane).is_some());
            notices.extend(
                skipped
                    .iter()
                    .map(|(lane, _)| format!("the lane `{}` needs a model, so `builtin` skips it", lane.wiring.lane)),
            );
            let (mut recipe, names) =
                (whole.recipe(&lanes)?, lanes.iter().map(|(lane, _)| lane.wiring.lane.clone()).collect());
            if !wanted.is_empty() {
                lanes.retain(|(lane, _)| wanted.contains(&lane.wiring.lane));
                let mut part = chef();
                recipe = part.recipe(&lanes)?;
                whole.profiles = part.profiles;
            }
            Ok::<_, Error>((
                Menu { recipe: Arc::new(recipe), lanes: names, policies: whole.policies.into() },
                whole.profiles,
            ))
        };

        let mut menus = HashMap::from([(selection.model.as_deref(), menu(selection.model.as_deref())?)]);
        let (mut sessions, mut in_use) = (Vec::new(), BTreeSet::new());
        for session in found.sessions {
            let model = selection.model.as_deref().or_else(|| settings.sessions.get(&session.id)?.model.as_deref());
            if let Entry::Vacant(vacant) = menus.entry(model) {
                vacant.insert(menu(model)?);
            }
            let is_selected = selection.sessions.is_empty() || selection.sessions.contains(&session.id);
            in_use.extend(is_selected.then_some(model));
            let (speakers, table) = settings.people(&session.id);
            sessions.push(SessionJob { session, is_selected, speakers, table, menu: menus[&model].0.clone() });
        }
        let profiles: Vec<_> = in_use.iter().flat_map(|model| menus[model].1.clone()).collect();
        Ok(Self {
            name: settings.name.clone(),
            graph,
            corrections: Corrections::default(),
            policies: menus[&selection.model.as_deref()].0.policies.clone(),
            remote: settings.cache.remote.clone().filter(|_| !profiles.is_empty() && !selection.no_remote),
            profiles,
            is_partial: !wanted.is_empty() || sessions.iter().any(|session| !session.is_selected),
            sessions,
            notices: passed_over(&found.passed_over).into_iter().chain(notices).collect(),
        })
    }
}

/// Drops the lanes that are switched off, unless one that is on needs them.
fn check_enabled(campaign: &Campaign, lanes: &mut Vec<Blueprint>) -> Result<()> {
    let is_enabled = |lane: &str| campaign.settings.lanes.get(lane).and_then(|lane| lane.enabled).unwrap_or(true);
    lanes.retain(|lane| is_enabled(&lane.wiring.lane));
    for wiring in lanes.iter().map(|lane| &lane.wiring) {
        if let Some(needed) = wiring.grounded_by.filter(|needed| !is_enabled(needed)) {
            let error = campaign
                .settings_file
                .error_at(&["lanes", needed, "enabled"], format!("`{}` needs `{needed}`", wiring.lane));
            return Err(error.hinting(format!("switch `{}` off too, or `{needed}` on", wiring.lane)));
        }
    }
    Ok(())
}

/// Session ids in the settings that look like slips. One that is merely not recorded yet is none.
fn unmatched_ids(campaign: &Campaign, sessions: &[SessionJob]) -> Vec<String> {
    let settings = &campaign.settings;
    let letters = |id: &str| id.to_lowercase().replace(|c: char| c.is_ascii_digit(), "");
    let ids = || sessions.iter().map(|job| job.session.id.as_str());
    let bounds = settings.party.iter().flat_map(|member| [&member.from, &member.until]).flatten();
    let misspelt =
        |id: &&String| ids().all(|known| known != *id) && ids().any(|known| natural_key(known) == natural_key(id));
    let odd = bounds.chain(settings.sessions.keys()).filter(|id| ids().all(|known| letters(known) != letters(id)));
    let odd: BTreeSet<_> = odd.chain(settings.sessions.keys().filter(misspelt)).collect();
    odd.into_iter().map(|id| format!("the settings name the session `{id}`, but no transcript has that id")).collect()
}
