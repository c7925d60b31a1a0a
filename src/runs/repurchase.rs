//! The stop before a run buys again what was paid for, for a reason that the user may not have meant.
//!
//! [`Readings`] show at no cost whether that could happen. Only then does a dry run find out whether it would.

use super::{
    dry_run,
    readings::{Basis, Place, Reading, Readings},
};
use crate::{
    Campaign, Error, Result,
    engine::{Bill, Cause, Counts, Tally},
    model::{Environment, Limits, Models},
    pipeline::{Job, Root},
};
use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};
use store::Store;

/// A change of settings, or damage to the journal, may cost this many calls without a question.
const MOST_CALLS_UNASKED: u64 = 50;
/// A journal that lacks more than one in so many of its replies is lost, and not merely damaged.
const DAMAGED_ONE_IN: u64 = 10;

/// A run is about to ask a model again about lines that it has read. It displays as the cause and the cost.
#[derive(Debug)]
pub struct Repurchase {
    /// Why.
    pub reasons: BTreeSet<RepurchaseReason>,
    /// What the whole run is expected to cost.
    pub estimate: Bill,
    is_accepted: AtomicBool,
}

/// Why stored replies no longer serve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum RepurchaseReason {
    /// The journal was deleted or swapped, or `out/` came without it.
    LostJournal,
    /// Another version of Notarius asks in other words.
    Upgrade,
    /// The party or the speakers changed.
    Party,
    /// The glossary or the spells changed.
    Glossary,
    /// The chunk settings changed.
    Chunks,
}

/// Why one lane of one session may be asked again.
struct Suspicion {
    reasons: Vec<RepurchaseReason>,
    /// Only the build differs, which most often changes no request.
    is_faint: bool,
}

impl Repurchase {
    /// Lets the run go on.
    pub fn accept(&self) {
        self.is_accepted.store(true, Ordering::Relaxed);
    }

    /// For work that asks for the same replies as a run, but is none.
    pub(crate) fn of(campaign: &Campaign, store: &Arc<Store>, job: &Arc<Job>) -> Result<Option<Self>> {
        Self::foresee(campaign, store, job, &Readings::load(campaign, store, job)?)
    }

    /// `None` if the run needs no consent.
    pub(super) fn foresee(
        campaign: &Campaign,
        store: &Arc<Store>,
        job: &Arc<Job>,
        readings: &Readings,
    ) -> Result<Option<Self>> {
        let mut suspicions = suspicions(job, readings);
        let costs_money = !suspicions.is_empty() && job.costs_money();
        suspicions.retain(|_, suspicion| costs_money || !suspicion.reasons.iter().all(|reason| reason.is_a_setting()));
        if suspicions.is_empty() {
            return Ok(None);
        }
        let models = Models::new(store.journal().clone(), Limits::default(), Environment::of_user());
        let tally = dry_run(campaign, store, job, &models, Arc::new(|_| {}))?;
        let asked = asked_again(job, &tally, &suspicions);

        let calls_for = |is_meant: fn(RepurchaseReason) -> bool| {
            calls(asked.iter().filter(|(place, _)| suspicions[*place].reasons.iter().copied().any(is_meant)))
        };
        let questions = of_calls(job, &tally.counts).filter(|(place, _)| suspicions.contains_key(place));
        let (questions, missing) =
            questions.fold((0, 0), |sum, (_, counts)| (sum.0 + counts.nodes, sum.1 + counts.computed));
        let is_due = |reason: &RepurchaseReason| match reason {
            RepurchaseReason::Upgrade => true,
            RepurchaseReason::LostJournal => {
                missing * DAMAGED_ONE_IN > questions
                    || calls_for(|reason| reason == RepurchaseReason::LostJournal) > MOST_CALLS_UNASKED
            }
            _ => costs_money && calls_for(RepurchaseReason::is_a_setting) > MOST_CALLS_UNASKED,
        };
        let reasons: BTreeSet<_> = asked.keys().flat_map(|place| &suspicions[place].reasons).copied().collect();
        let reasons: BTreeSet<_> = reasons.into_iter().filter(is_due).collect();
        let estimate = tally.counts.values().copied().sum::<Counts>().spent;
        Ok((!reasons.is_empty()).then(|| Self { reasons, estimate, is_accepted: AtomicBool::new(false) }))
    }

    /// An error unless it was accepted.
    pub(super) fn require_consent(&self) -> Result<()> {
        let other_way = match self.reasons.first() {
            Some(RepurchaseReason::LostJournal) => {
                "`notarius store import FILE` takes the replies from a copy of the journal; or "
            }
            Some(RepurchaseReason::Upgrade) | None => "the records so far can still be read and shared; ",
            Some(_) => "undoing the change costs nothing; or ",
        };
        match self.is_accepted.load(Ordering::Relaxed) {
            true => Ok(()),
            false => Err(Error::failed(self).hinting(format!("{other_way}`notarius run --yes` goes ahead"))),
        }
    }
}

impl RepurchaseReason {
    fn is_a_setting(self) -> bool {
        !matches!(self, Self::LostJournal | Self::Upgrade)
    }
}

impl fmt::Display for Repurchase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reasons = self.reasons.iter().map(|reason| match reason {
            RepurchaseReason::LostJournal => "the journal that held the replies is not here",
            RepurchaseReason::Upgrade => "after an upgrade of Notarius the requests are not the same",
            RepurchaseReason::Party => "the party or speaker settings changed",
            RepurchaseReason::Glossary => "the glossary or the spells changed",
            RepurchaseReason::Chunks => "the chunk settings changed",
        });
        let (reasons, calls) = (reasons.collect::<Vec<_>>().join(", and "), self.estimate.calls);
        write!(f, "this would ask the model again about lines that it has read:\n{reasons}.\n")?;
        let cost = self.estimate.cost.map(|cost| format!(" and ${:.2}", cost.max(0.01))).unwrap_or_default();
        write!(f, "That is about {calls} {}{cost}.", if calls == 1 { "call" } else { "calls" })
    }
}

fn suspicions(job: &Job, Readings { now, before, .. }: &Readings) -> BTreeMap<Place, Suspicion> {
    let compared = now.iter().filter_map(|(place, now)| Some((place.clone(), suspicion(before.get(place)?, now)?)));
    let mut found: BTreeMap<_, _> = compared.collect();
    // An upgrade may also bring a lane, which reads the same lines.
    let upgraded = found.iter().filter(|(_, suspicion)| suspicion.reasons.contains(&RepurchaseReason::Upgrade));
    let upgraded: BTreeSet<_> = upgraded.map(|((session, _), _)| session.clone()).collect();
    let is_new = |name: &String| before.keys().all(|(_, lane)| lane != name);
    for lane in job.lanes.iter().filter(|lane| !upgraded.is_empty() && !lane.is_declared && is_new(&lane.name)) {
        let places = upgraded.iter().map(|session| (session.clone(), lane.name.clone()));
        found.extend(
            places.map(|place| (place, Suspicion { reasons: vec![RepurchaseReason::Upgrade], is_faint: false })),
        );
    }
    found
}

/// `None` if nothing differs, or if the user asked for new replies: by another model, a bump or a prompt of their own.
fn suspicion(before: &Reading, now: &Reading) -> Option<Suspicion> {
    use RepurchaseReason::*;
    let differs =
        |part: fn(Basis) -> store::Digest| before.basis.zip(now.basis).map(|(before, now)| part(before) != part(now));
    let (is_new_build, is_new_prompt) = (differs(|basis| basis.build), differs(|basis| basis.prompt));
    let is_own_prompt = is_new_prompt == Some(true) && is_new_build == Some(false);
    if before == now || before.model != now.model || differs(|basis| basis.asker) == Some(true) || is_own_prompt {
        return None;
    }
    let settings =
        [(Party, differs(|it| it.party)), (Glossary, differs(|it| it.glossary)), (Chunks, differs(|it| it.chunks))];
    let mut reasons: Vec<_> = settings.into_iter().filter_map(|(reason, differs)| differs?.then_some(reason)).collect();
    let is_faint = reasons.is_empty() && !before.is_journal_lost && is_new_prompt == Some(false);
    if before.is_journal_lost {
        reasons.push(LostJournal);
    } else if is_faint || is_new_prompt != Some(false) {
        reasons.push(Upgrade);
    }
    Some(Suspicion { reasons, is_faint })
}

/// The open questions of the suspected lanes, without those that an edit to the transcript explains.
fn asked_again(job: &Job, tally: &Tally, suspicions: &BTreeMap<Place, Suspicion>) -> BTreeMap<Place, Counts> {
    let mut asked = BTreeMap::<_, Counts>::new();
    for (causes, cells) in &tally.reruns {
        for (place, counts) in of_calls(job, cells).filter(|(_, counts)| counts.computed > 0) {
            let transcript = Root::Transcript(place.0.clone()).name();
            let is_edit = |cause: &Cause| matches!(cause, Cause::Changed { input, .. } if **input == transcript);
            if suspicions.get(&place).is_some_and(|suspicion| !(suspicion.is_faint && causes.iter().any(is_edit))) {
                *asked.entry(place).or_default() += counts;
            }
        }
    }
    asked
}

/// The counts of the nodes that a model answers.
fn of_calls<'a>(job: &'a Job, cells: &'a crate::engine::Cells) -> impl Iterator<Item = (Place, Counts)> + 'a {
    cells.iter().filter_map(|((session, step), counts)| {
        let is_call = counts.spent != Bill::default() || counts.saved != Bill::default();
        let place = (session.as_deref()?.to_owned(), job.steps.graph.info(*step).lane.clone()?);
        is_call.then_some((place, *counts))
    })
}

/// A pack's call is counted with one of its lanes, which may not be among these. So a session takes at least as many
/// calls as any one lane has questions.
fn calls<'a>(asked: impl Iterator<Item = (&'a Place, &'a Counts)>) -> u64 {
    let mut by_session = BTreeMap::<_, (u64, u64)>::new();
    for ((session, _), counts) in asked {
        let (calls, most_questions) = by_session.entry(session).or_default();
        (*calls, *most_questions) = (*calls + counts.spent.calls, counts.computed.max(*most_questions));
    }
    by_session.values().map(|(calls, most_questions)| calls.max(most_questions)).sum()
}
