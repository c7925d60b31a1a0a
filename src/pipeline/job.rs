//! What one command is to do. Making a job touches nothing, and finds every fault of the settings.

use super::{
    LanePart, Root,
    setup::{SessionSetup, SetupBuilder},
    steps::{Steps, Wiring},
};
use crate::{
    Error, Result,
    campaign::{
        Campaign, Corrections, Found, Order, PrivateTalk, Remembered, Session, Treated, natural_key, passed_over,
    },
    engine::{self, Input},
    model::{Address, Environment, Profile},
    publish::Policy,
};
use stages::dnd::{
    lane::{Lane, LaneRecord},
    reference::{Catalog, Speakers, Table},
    spellings::Respeller,
    spells::SpellCast,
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
    /// Those that are switched on.
    pub lanes: Vec<Arc<Lane>>,
    pub steps: Steps,
    pub corrections: Corrections,
    /// `None` if there are no spellings.
    pub respeller: Option<Input<Respeller>>,
    /// Every session of the campaign, selected or not.
    pub sessions: Vec<SessionJob>,
    /// Those of a session that has no model of its own.
    pub policies: Arc<[Policy]>,
    pub profiles: Vec<Arc<Profile>>,
    /// The shared reply cache, if there is a model whose replies it could hold.
    pub remote: Option<Address>,
    /// Some lanes or sessions are left out.
    pub is_partial: bool,
    /// The built-in lanes that need a model, and that some session has none for.
    pub left_out: BTreeSet<String>,
    pub notices: Vec<String>,
    /// For a run to keep.
    pub private_talk: PrivateTalk,
    pub remembered: Remembered,
}

pub struct SessionJob {
    pub session: Session,
    pub is_selected: bool,
    pub speakers: Speakers,
    pub table: Table,
    pub work: Work,
}

/// What is done to the sessions that share a choice of model.
#[derive(Clone)]
pub struct Work {
    /// Of the selected lanes.
    pub setup: Arc<SessionSetup>,
    /// The lanes that a full run publishes.
    pub lanes: Arc<[Arc<Lane>]>,
    /// Of all those lanes.
    pub policies: Arc<[Policy]>,
    /// Whether a model answers for any of them.
    pub has_model: bool,
}

impl Job {
    pub fn new(campaign: &Campaign, selection: &Selection) -> Result<Self> {
        Self::correcting(campaign, selection, campaign.corrections()?)
    }

    /// With `corrections` in place of the campaign's own.
    pub fn correcting(campaign: &Campaign, selection: &Selection, corrections: Corrections) -> Result<Self> {
        let mut job = Self::over(campaign, selection, engine::in_parallel(|| campaign.find_sessions())?)?;
        job.corrections = corrections.among(job.sessions.iter().map(|job| job.session.id.as_str()));
        let respeller = Some(job.corrections.respeller()).filter(|respeller| !respeller.is_empty());
        job.respeller = respeller.map(|respeller| Root::Corrections(None).input(respeller.clone()));
        if let Some(unknown) =
            selection.sessions.iter().find(|id| job.sessions.iter().all(|job| job.session.id != **id))
        {
            return Err(Error::unknown("session", unknown, job.sessions.iter().map(|job| job.session.id.as_str())));
        }
        let treated = job.sessions.iter().map(|SessionJob { session, is_selected, work, .. }| Treated {
            session,
            is_selected: *is_selected,
            goes_to_a_model: work.has_model && selection.model.is_none(),
        });
        job.private_talk = campaign.check_private_sessions(&Vec::from_iter(treated))?;
        job.notices.extend(unmatched_ids(campaign, &job.sessions));
        Ok(job)
    }

    /// Enough to list the policies and draw the graph, which need no transcripts.
    pub fn outline(campaign: &Campaign, selection: &Selection) -> Result<Self> {
        Self::over(campaign, selection, Found::default())
    }

    /// That of the campaign's sessions.
    pub fn order(&self) -> Order {
        self.sessions.first().map(|job| job.session.order).unwrap_or_default()
    }

    pub fn costs_money(&self) -> bool {
        let environment = Environment::of_user();
        self.profiles.iter().any(|profile| environment.costs_money(profile))
    }

    /// Enough to keep every core and every slot of a model busy, and no more, so that memory is bounded.
    pub fn sessions_at_once(&self) -> usize {
        /// A chunk or two, which is several calls.
        const BYTES_PER_SLOT: u64 = 48_000;
        let fewest = 2 * engine::thread_count();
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
        let lanes = campaign.enabled_lanes()?;
        let (library, unused) = campaign.prompts(&lanes)?;
        let mut notices: BTreeSet<_> =
            unused.iter().map(|path| format!("prompts/{path} is not used: no manifest names it")).collect();
        let catalog = Catalog::with_homebrew(settings.spells.iter().cloned().collect());
        let catalog = &Root::Lane(SpellCast::LANE.into(), LanePart::Catalog).input(catalog);
        let prompts = &stages::prompt::Loader::new(&library);
        let builder =
            |model| SetupBuilder { campaign, prompts, catalog, model, policies: Vec::new(), profiles: Vec::new() };
        // One graph serves all sessions, though some have a model of their own.
        let own_models = settings.sessions.values().filter_map(|session| session.model.as_deref());
        let models: Vec<_> = [None].into_iter().chain(own_models.map(Some)).collect();
        let builders: Vec<_> = models.iter().map(|&model| builder(selection.model.as_deref().or(model))).collect();
        let wired = lanes.iter().filter(|lane| builders.iter().any(|builder| builder.can_run(lane))).map(|lane| {
            (&**lane, builders.iter().map(|builder| builder.wiring(lane)).fold(Wiring::default(), Wiring::or))
        });
        let steps = Steps::new(&wired.collect::<Vec<_>>());
        let mut wanted = BTreeSet::new();
        for lane in &selection.lanes {
            let unknown = || Error::unknown("lane", lane, lanes.iter().map(|lane| lane.name.as_str()));
            wanted.insert(lanes.iter().find(|known| known.name == *lane).ok_or_else(unknown)?.name.clone());
            let upstream = steps.lanes.get(lane).into_iter().flat_map(|own| steps.graph.upstream(own.validate_merged));
            wanted.extend(upstream.filter_map(|step| steps.graph.info(step).lane.clone()));
        }

        let mut left_out = BTreeSet::new();
        let mut work_of = |model| {
            let mut whole = builder(model);
            let (mut possible, skipped): (Vec<_>, Vec<_>) = lanes.iter().cloned().partition(|lane| whole.can_run(lane));
            let (skipped, story): (Vec<_>, Vec<_>) = skipped.iter().partition(|lane| lane.is_declared);
            left_out.extend(story.iter().map(|lane| lane.name.clone()));
            notices.extend(
                skipped.iter().map(|lane| format!("the lane `{}` needs a model, so `builtin` skips it", lane.name)),
            );
            let (mut setup, all) = (whole.session(&possible, &steps)?, possible.as_slice().into());
            let has_model = !whole.profiles.is_empty();
            if !wanted.is_empty() {
                possible.retain(|lane| wanted.contains(&lane.name));
                let mut part = builder(model);
                setup = part.session(&possible, &steps)?;
                whole.profiles = part.profiles;
            }
            let work = Work { setup: Arc::new(setup), lanes: all, policies: whole.policies.into(), has_model };
            Ok::<_, Error>((work, whole.profiles))
        };
        let mut by_model = HashMap::from([(selection.model.as_deref(), work_of(selection.model.as_deref())?)]);
        let (mut sessions, mut in_use) = (Vec::new(), BTreeSet::new());
        for session in found.sessions {
            let model = selection.model.as_deref().or_else(|| settings.sessions.get(&session.id)?.model.as_deref());
            if let Entry::Vacant(vacant) = by_model.entry(model) {
                vacant.insert(work_of(model)?);
            }
            let is_selected = selection.sessions.is_empty() || selection.sessions.contains(&session.id);
            in_use.extend(is_selected.then_some(model));
            let (speakers, table) = settings.people(&session.id, session.order);
            sessions.push(SessionJob { session, is_selected, speakers, table, work: by_model[&model].0.clone() });
        }
        let profiles: Vec<_> = in_use.iter().flat_map(|model| by_model[model].1.clone()).collect();
        Ok(Self {
            name: settings.name.clone(),
            lanes,
            steps,
            corrections: Corrections::default(),
            respeller: None,
            private_talk: PrivateTalk::default(),
            remembered: found.remembered,
            policies: by_model[&selection.model.as_deref()].0.policies.clone(),
            remote: settings.cache.remote.clone().filter(|_| !profiles.is_empty() && !selection.no_remote),
            profiles,
            is_partial: !wanted.is_empty() || sessions.iter().any(|session| !session.is_selected),
            sessions,
            left_out,
            notices: passed_over(&found.passed_over).into_iter().chain(notices).collect(),
        })
    }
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
