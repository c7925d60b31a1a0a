//! Root causes in a user's words. `run`, `plan`, `explain` and `diff` all say them this way.

use crate::{
    campaign::{Campaign, Order},
    engine::{Cause, Tally},
    pipeline::{Job, LaneGroup, LanePart, Root, Roots, THREADS_GROUP},
    publish::Policy,
};
use serde_json::Value;
use stages::dnd::{self, lane::LaneRecord, scenes::Scene};
use std::collections::{BTreeMap, BTreeSet};
use store::Digest;

/// The sentence for each cause of one walk. Like causes in several sessions or lanes share one.
pub struct Reasons<'a> {
    reruns: BTreeMap<&'a Cause, String>,
    undone: BTreeMap<&'a Cause, String>,
    /// The causes that are a change of model, and those that come with one and are no second change.
    of_model: BTreeSet<&'a Cause>,
    with_model: BTreeSet<&'a Cause>,
}

/// A sentence around its subject, so that sentences which differ only in that can be merged.
struct Phrase {
    frame: Frame,
    subject: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Frame {
    /// `SESSION: these words`
    Session(String),
    /// `these words in SESSION`, then `rest`
    InSession {
        words: String,
        rest: String,
    },
    /// `LANE.policy`, then `rest`
    Policy {
        policy: String,
        rest: String,
    },
    Whole(String),
}

struct Wording<'a> {
    campaign: &'a Campaign,
    run: u64,
    policies: &'a [Policy],
    details: Option<&'a BTreeMap<Cause, String>>,
    roots: Roots,
    /// The changes of party, by session.
    parties: BTreeMap<String, &'a Cause>,
    last_policies: Vec<Policy>,
}

const CATALOG_CHANGED: &str = "the spell catalog changed";
const MOST_SUBJECTS_NAMED: usize = 3;
/// With more different edits than this, the sessions are counted and the lines are not named.
const MOST_EDITS_NAMED: usize = 6;
/// How far back to look for the last run that had a policy, past runs of other sessions or lanes.
const RUNS_SEARCHED: usize = 30;

impl<'a> Reasons<'a> {
    /// For a walk of `job` that is, or would be, run number `run`.
    pub fn new(campaign: &Campaign, run: u64, job: &Job, tally: &'a Tally) -> Self {
        let reruns: BTreeSet<_> = tally.reruns.keys().flat_map(|causes| causes.iter()).collect();
        let all = || reruns.iter().copied().chain(&tally.recalled);
        // What is gone is known only to the last run. With no cause at all, its report need not be read.
        let last = all().next().and_then(|_| campaign.reports_before(run).next()).unwrap_or_default();
        let sessions = job.sessions.iter().map(|job| job.session.id.as_str());
        let policies = job.sessions.iter().flat_map(|job| job.work.policies.iter()).chain(&last.policies);
        let lanes: BTreeSet<_> = policies.map(Policy::lane).collect();
        let roots = Roots::of(sessions.chain(last.sessions.iter().map(|row| &*row.session)), lanes.iter().copied());

        let root = |cause: &Cause| match cause {
            Cause::Changed { input, .. } | Cause::Removed { input } => roots.get(input),
            _ => None,
        };
        let inputs: BTreeSet<_> = reruns.iter().filter_map(|cause| changed_input(cause)).collect();
        let undone = tally.recalled.iter().filter(|cause| match cause {
            // A root may also be missing because a run was told to leave its lane out.
            Cause::Removed { .. } => matches!(root(cause), Some(Root::Corrections(_))) && !reruns.contains(cause),
            _ => changed_input(cause).is_some_and(|name| !inputs.contains(name)),
        });
        let undone: Vec<_> = undone.collect();
        let changed = || all().filter(|cause| changed_input(cause).is_some());
        let parties = changed().filter_map(|cause| match root(cause)? {
            Root::Party(session) => Some((session.clone(), cause)),
            _ => None,
        });
        let of_model: BTreeSet<_> = changed().filter(|cause| root(cause) == Some(&Root::Model)).collect();
        let with_model = all().filter(|cause| !of_model.is_empty() && comes_with_a_model(cause, &roots));
        let (parties, with_model) = (parties.collect(), with_model.collect());

        let is_brief = tally.details.values().collect::<BTreeSet<_>>().len() <= MOST_EDITS_NAMED;
        let (policies, details) = (&job.policies, is_brief.then_some(&tally.details));
        let wording = Wording { campaign, run, policies, details, roots, parties, last_policies: last.policies };
        let worded = |causes: Vec<&'a Cause>| {
            let phrases: Vec<_> = causes.iter().map(|cause| wording.phrase(cause)).collect();
            causes.into_iter().zip(sentences(&phrases, job.order())).collect()
        };
        Self { undone: worded(undone), reruns: worded(reruns.into_iter().collect()), of_model, with_model }
    }

    /// Why the nodes with these causes ran.
    pub fn why(&self, causes: &[Cause]) -> Vec<String> {
        let (with_model, told): (Vec<_>, Vec<_>) = causes.iter().partition(|cause| self.with_model.contains(cause));
        let is_implied = !with_model.is_empty() && !told.iter().any(|cause| self.of_model.contains(cause));
        let implied = self.of_model.iter().filter(|_| is_implied).find_map(|cause| self.reruns.get(cause));
        let told = told.into_iter().chain(with_model.into_iter().filter(|_| is_implied && implied.is_none()));
        distinct(told.map(|cause| &self.reruns[cause]).chain(implied))
    }

    /// The changes for which nothing had to run.
    pub fn undone(&self) -> Vec<String> {
        distinct(self.undone.values())
    }
}

/// How the policies of two runs differ.
pub fn policy_changes(was: &[Policy], now: &[Policy]) -> Vec<String> {
    let by_name = |policies| <[Policy]>::iter(policies).rev().map(|policy| (&policy.name, policy)).collect();
    let (was, now): (BTreeMap<_, _>, BTreeMap<_, _>) = (by_name(was), by_name(now));
    let lanes = |policies: &BTreeMap<_, &Policy>| policies.values().map(|policy| policy.lane().to_owned()).collect();
    let (lanes_before, lanes_now): (BTreeSet<_>, BTreeSet<_>) = (lanes(&was), lanes(&now));
    let changed = now.iter().filter_map(|(name, now)| {
        let was = was.get(name).filter(|was| was.fingerprint != now.fingerprint)?;
        Some(policy_phrase(now.lane(), now.short_name(), Some([was, now])))
    });
    let added = lanes_now.difference(&lanes_before).map(|lane| new_lane(lane));
    let removed = lanes_before.difference(&lanes_now).map(|lane| lost_lane(lane));
    distinct(&sentences(&changed.chain(added).chain(removed).collect::<Vec<_>>(), Order::default()))
}

impl Wording<'_> {
    fn phrase(&self, cause: &Cause) -> Phrase {
        match cause {
            Cause::New { group } => match &group[..] {
                [] if self.campaign.reports_before(self.run).any(|report| report.trace.is_some()) => {
                    whole("the database was rebuilt")
                }
                [] if self.run > 1 => whole("no earlier run came to its end"),
                [] => whole("the first run"),
                [session] => {
                    Phrase { frame: Frame::Session("new, not run before".into()), subject: session.to_string() }
                }
                [_, group, ..] => match self.roots.lane_of_group(group) {
                    Some(lane) => self.unseen_lane(lane),
                    None => self.phrase(&Cause::Unfinished),
                },
            },
            Cause::Changed { input, was, now } => {
                self.change(input, *was, *now, self.details.and_then(|details| details.get(cause)))
            }
            Cause::Removed { input } => self.removal(input),
            Cause::Unfinished => whole("an earlier run failed here, was stopped, or left this out"),
            Cause::Evicted => whole("the store no longer had the result"),
        }
    }

    fn change(&self, input: &str, was: Option<Digest>, now: Digest, detail: Option<&String>) -> Phrase {
        let rest = detail.map(|detail| format!(": {detail}")).unwrap_or_default();
        let in_session = |what: &str, session: &String| Phrase {
            frame: Frame::InSession { words: format!("the {what} changed"), rest: rest.clone() },
            subject: session.clone(),
        };
        let policy = |lane: &str, short: &str| {
            // Every lane's model is a root of the same name.
            let is_meant = |policy: &Policy| policy.short_name() == short && (lane.is_empty() || policy.lane() == lane);
            policy_phrase(lane, short, self.policy_pair(is_meant, was, now).as_ref().map(<[_; 2]>::each_ref))
        };
        match self.roots.get(input) {
            Some(Root::Transcript(session) | Root::Session(session)) => Phrase {
                frame: Frame::Session(detail.map_or("the transcript changed", String::as_str).into()),
                subject: session.clone(),
            },
            // The party's players are speaker labels too.
            Some(Root::Speakers(session)) if let Some(party) = self.parties.get(session) => self.phrase(party),
            Some(Root::Speakers(session)) => in_session("speaker settings", session),
            Some(Root::Party(session)) => in_session("party", session),
            Some(Root::Corrections(Some(session))) => in_session("corrections", session),
            Some(Root::Code) => whole("a new build of Notarius"),
            Some(Root::Replies) => whole("stored replies were replaced or lost, or the shared cache changed"),
            Some(Root::Chunks) => whole("the [chunks] settings changed"),
            Some(Root::Lane(lane, _)) if was.is_none() => self.unseen_lane(lane),
            Some(Root::Lane(_, LanePart::Catalog)) => whole(format!("{CATALOG_CHANGED}{rest}")),
            Some(Root::Lane(lane, part)) => policy(lane, part.word()),
            Some(Root::Model) => policy("", "model"),
            Some(Root::Glossary | Root::Corrections(None)) | None => whole(format!("the {input} changed{rest}")),
        }
    }

    /// What is gone is a session's output, which bears the session's name, unless it is a root.
    fn removal(&self, input: &str) -> Phrase {
        match self.roots.get(input) {
            Some(Root::Corrections(Some(session))) => Phrase {
                frame: Frame::InSession { words: "the corrections changed".into(), rest: String::new() },
                subject: session.clone(),
            },
            Some(Root::Lane(lane, _)) => lost_lane(lane),
            _ => match self.roots.lane_of_group(input) {
                Some(lane) => lost_lane(lane),
                None => Phrase { frame: Frame::Session("removed".into()), subject: input.into() },
            },
        }
    }

    /// A lane that has no nodes in a session is new only if the last run's settings lacked it.
    fn unseen_lane(&self, lane: &str) -> Phrase {
        match self.last_policies.iter().any(|policy| policy.lane() == lane) {
            true => self.phrase(&Cause::Unfinished),
            false => new_lane(lane),
        }
    }

    fn earlier_policies(&self) -> impl Iterator<Item = Vec<Policy>> {
        self.campaign.reports_before(self.run).map(|report| report.policies)
    }

    /// The policy as it was and as it is.
    fn policy_pair(&self, is_meant: impl Fn(&Policy) -> bool, was: Option<Digest>, now: Digest) -> Option<[Policy; 2]> {
        let find =
            |policies: &[Policy], root| policies.iter().find(|policy| is_meant(policy) && policy.lists(root)).cloned();
        let (was, now) = (was?, find(self.policies, now)?);
        let further_back = || self.earlier_policies().take(RUNS_SEARCHED).find_map(|policies| find(&policies, was));
        Some([find(&self.last_policies, was).or_else(further_back)?, now])
    }
}

/// A model has prompts, lanes and questions that the built-in rules lack, and in one pass it cuts no scenes.
fn comes_with_a_model(cause: &Cause, roots: &Roots) -> bool {
    let needs_model = |name: &str| dnd::lanes().iter().any(|lane| lane.name == name && lane.builtin.is_none());
    match cause {
        Cause::New { group } => match &group[..] {
            [only] => **only == *THREADS_GROUP,
            [_, group, ..] => roots
                .lane_of_group(group)
                .is_some_and(|lane| needs_model(lane) || **group == LaneGroup::Names.name(lane)),
            [] => false,
        },
        Cause::Changed { input, was, .. } => match roots.get(input) {
            Some(Root::Lane(_, LanePart::Prompt | LanePart::ReconcilePrompt | LanePart::ResponseSchema)) => {
                was.is_none()
            }
            Some(Root::Lane(lane, LanePart::Chunker)) if lane == Scene::LANE => true,
            Some(Root::Lane(lane, _)) => was.is_none() && needs_model(lane),
            _ => false,
        },
        _ => false,
    }
}

fn new_lane(lane: &str) -> Phrase {
    whole(format!("the lane {lane} is new, or was not run before"))
}

fn lost_lane(lane: &str) -> Phrase {
    whole(format!("the lane {lane} was switched off or removed"))
}

/// `pair` is the policy as it was and as it is, if both are known.
fn policy_phrase(lane: &str, policy: &str, pair: Option<[&Policy; 2]>) -> Phrase {
    let rest = match (policy, pair) {
        ("model", Some([was, now])) if was.value != now.value => {
            return whole(format!("the model went from {} to {}", was.value, now.value));
        }
        ("model", Some([_, now])) => return whole(format!("the settings of the model {} changed", now.value)),
        ("model", None) => return whole("the model changed"),
        ("catalog", _) => return whole(CATALOG_CHANGED),
        (_, Some([was, now])) if was.settings != now.settings => {
            let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let settings =
                now.settings.as_object().into_iter().flatten().filter(|(key, now)| was.settings[key] != **now);
            let moves =
                settings.map(|(key, now)| format!("{key} went from {} to {}", plain(&was.settings[key]), plain(now)));
            format!(": {}", moves.collect::<Vec<_>>().join(", "))
        }
        (_, Some([was, now])) if was.bump < now.bump => " was bumped".to_owned(),
        (_, Some([was, now])) if was.bump > now.bump => ": a bump was taken back".to_owned(),
        (_, Some([was, now])) if was.value != now.value => format!(" went from {} to {}", was.value, now.value),
        _ => " changed".to_owned(),
    };
    Phrase { frame: Frame::Policy { policy: policy.into(), rest }, subject: lane.into() }
}

/// One for each phrase.
fn sentences(phrases: &[Phrase], order: Order) -> Vec<String> {
    let mut alike = BTreeMap::<_, Vec<&str>>::new();
    phrases.iter().for_each(|phrase| alike.entry(&phrase.frame).or_default().push(&phrase.subject));
    for subjects in alike.values_mut() {
        subjects.sort_by_cached_key(|&subject| (order.key(subject), subject));
        subjects.dedup();
    }
    let sentence = |Phrase { frame, subject }: &Phrase| {
        let (subjects, many) = (&alike[frame], alike[frame].len() > MOST_SUBJECTS_NAMED);
        let sessions = || if many { format!("{} sessions", subjects.len()) } else { subjects.join(", ") };
        match frame {
            Frame::Session(words) => format!("{}: {words}", sessions()),
            Frame::InSession { words, rest } => format!("{words} in {}{rest}", sessions()),
            Frame::Policy { policy, rest } if many => format!("`{policy}` of {} lanes{rest}", subjects.len()),
            Frame::Policy { policy, rest } => format!("{subject}.{policy}{rest}"),
            Frame::Whole(words) => words.clone(),
        }
    };
    phrases.iter().map(sentence).collect()
}

fn whole(words: impl Into<String>) -> Phrase {
    Phrase { frame: Frame::Whole(words.into()), subject: String::new() }
}

/// The name of a root that had one value and now has another.
fn changed_input(cause: &Cause) -> Option<&str> {
    match cause {
        Cause::Changed { input, was: Some(_), .. } => Some(input),
        _ => None,
    }
}

fn distinct<'a>(sentences: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    sentences.into_iter().collect::<BTreeSet<_>>().into_iter().cloned().collect()
}
