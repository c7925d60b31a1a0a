//! A place in a walk: the whole pipeline or one group of it, and the notes that it keeps of its nodes.

use super::{
    Artifact, Bill, Cause, Counts, Failure, Handle, Input, Inputs, Refusal, Shared, Step,
    artifact::{Stored, pack},
    lock,
    manifest::{NodeManifest, inherited},
    trace::{Trace, load_result},
};
use serde::Serialize;
use serde_json::Value;
use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};
use store::{Digest, Store};

/// Where nodes and groups are run. Clones are the same scope.
#[derive(Clone)]
pub struct Scope(Arc<Inner>);

/// A node gave no output. Why is in the [`Tally`](super::Tally); the rest of the walk can go on.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("an earlier step failed")]
pub struct Blocked;

struct Inner {
    shared: Arc<Shared>,
    path: Vec<Arc<str>>,
    /// The last run's trace of this place, or else the outermost group that is new.
    before: Result<Trace, Vec<Arc<str>>>,
    /// Why the group could not be recalled.
    entered: Arc<[Cause]>,
    notes: Mutex<Notes>,
}

#[derive(Default)]
pub(super) struct Notes {
    pub trace: Trace,
    /// The nodes within, nested ones included, and what their answers are worth.
    pub within: BTreeMap<Step, (u64, Bill)>,
    /// Something within failed or was left out, so the whole must not be stored as a result.
    pub partial: bool,
}

pub(super) struct Closed {
    pub trace: Digest,
    pub within: BTreeMap<Step, (u64, Bill)>,
    pub partial: bool,
}

impl Scope {
    /// Says that this walk leaves out some of this scope's work on purpose. The scope is then not
    /// stored as a whole, and remembers the last run's nodes for what it left out.
    pub(crate) fn leave_partial(&self) {
        self.notes().partial = true;
    }

    /// Reports a failure of `group` that no node owns, such as a file that cannot be opened.
    pub(crate) fn fail(&self, group: &str, error: anyhow::Error) -> Blocked {
        self.file_error(self.path_to(&group.into()), None, error)
    }

    /// Stores a value made from `whole`, so that a group can return it.
    pub fn keep<T: Artifact>(&self, value: T, whole: &impl Inputs) -> anyhow::Result<Input<T>> {
        let template = Input::part("kept", (), whole).handle;
        self.store_output(template, value)
    }

    /// The output that a node of this scope had in the last run, if the store can still give it.
    pub(crate) fn output_before<T: Artifact>(&self, step: Step, label: &str) -> Option<T> {
        let (key, _) = self.before()?.nodes.get(&self.place(step, label))?.done?;
        load_result(&self.shared().store, key).ok()?
    }

    /// If `root` is among the reasons why this group runs, keeps what `describe` says of its change from that digest.
    pub(crate) fn describe_change<T>(&self, root: &Input<T>, describe: impl FnOnce(Digest) -> Option<String>) {
        let change = self.0.entered.iter().find_map(|cause| match cause {
            Cause::Changed { input, was: Some(was), .. } if *input == root.handle.name => Some((cause, *was)),
            _ => None,
        });
        let unsaid = change.filter(|(cause, _)| !lock(&self.shared().tally).details.contains_key(cause));
        if let Some((cause, words)) = unsaid.and_then(|(cause, was)| Some((cause, describe(was)?))) {
            lock(&self.shared().tally).details.insert(cause.clone(), words);
        }
    }

    /// As [`Self::describe_change`], from the JSON that an [`Input::root`] was and is. Keeps it for the next run.
    pub(crate) fn describe_values<T: Serialize>(
        &self,
        root: &Input<T>,
        describe: fn(&Value, &Value) -> Option<String>,
    ) -> anyhow::Result<()> {
        let (store, value) = (&self.shared().store, root.get()?);
        if self.writable().is_some() && !store.has_blob(root.digest())? {
            store.put_blob(root.digest(), &serde_json::to_vec(value)?)?;
        }
        self.describe_change(root, |was| {
            describe(&serde_json::from_slice(&store.blob(was).ok()?).ok()?, &serde_json::to_value(value).ok()?)
        });
        Ok(())
    }

    pub(super) fn root(shared: Arc<Shared>, before: Option<Digest>) -> store::Result<Self> {
        let before = before.map_or(Ok(None), |digest| Trace::load(&shared.store, digest))?.ok_or(Vec::new());
        Ok(Self(Arc::new(Inner { shared, path: Vec::new(), before, entered: [].into(), notes: Mutex::default() })))
    }

    pub(super) fn child(&self, name: &Arc<str>, before: Option<Trace>, entered: Arc<[Cause]>) -> Self {
        let (shared, path) = (self.0.shared.clone(), self.path_to(name));
        let before = before.ok_or_else(|| self.0.before.as_ref().err().unwrap_or(&path).clone());
        Self(Arc::new(Inner { shared, path, before, entered, notes: Mutex::default() }))
    }

    /// Stores this scope's trace.
    pub(super) fn close(&self) -> store::Result<Closed> {
        let Notes { mut trace, within, partial } = std::mem::take(&mut *self.notes());
        if let Some(before) = self.before().filter(|_| partial) {
            let mut whole = before.clone();
            whole.nodes.append(&mut trace.nodes);
            whole.groups.append(&mut trace.groups);
            trace = whole;
        }
        let bytes = pack(&trace);
        let digest = Digest::of(&bytes);
        self.writable().map_or(Ok(()), |store| store.put_blob(digest, &bytes))?;
        Ok(Closed { trace: digest, within, partial })
    }

    pub(super) fn shared(&self) -> &Shared {
        &self.0.shared
    }

    pub(super) fn notes(&self) -> std::sync::MutexGuard<'_, Notes> {
        lock(&self.0.notes)
    }

    pub(super) fn before(&self) -> Option<&Trace> {
        self.0.before.as_ref().ok()
    }

    pub(super) fn writable(&self) -> Option<&Store> {
        Some(&*self.shared().store).filter(|_| !self.shared().options.dry)
    }

    pub(super) fn place(&self, step: Step, label: &str) -> (Arc<str>, Arc<str>) {
        (self.shared().graph.info(step).name.clone(), label.into())
    }

    pub(super) fn path_to(&self, name: &Arc<str>) -> Vec<Arc<str>> {
        self.0.path.iter().chain([name]).cloned().collect()
    }

    pub(super) fn outermost(&self) -> Option<Arc<str>> {
        self.0.path.first().cloned()
    }

    /// Why `handles` are not those of the predecessor whose manifest is `before`. Empty if they are.
    pub(super) fn causes(&self, before: Option<&NodeManifest>, handles: &[&Handle]) -> Arc<[Cause]> {
        let changes = match (&self.0.before, before) {
            (Err(group), _) => Some(vec![Cause::New { group: group.clone() }]),
            (Ok(_), Some(before)) => before.changes(handles),
            // A node that is new here may have been brought in by a root that it shares with its group.
            (Ok(_), None) => {
                let is_own = |cause: &&Cause| matches!(cause, Cause::Changed { input, .. } if handles.iter().any(|handle| handle.name == *input));
                let own: Vec<_> = self.0.entered.iter().filter(is_own).cloned().collect();
                Some(if own.is_empty() { inherited(handles) } else { own })
            }
        };
        let Some(mut causes) = changes else { return [].into() };
        // A function that takes the place of a call has code for the first time, which is no change of code.
        let code = &self.shared().code.name;
        causes.retain(|cause| !matches!(cause, Cause::Changed { input, was: None, .. } if input == code));
        // A root that is new to this node or group, but not to the one around it, has not changed.
        let entered = |name: &Arc<str>| {
            self.0.entered.iter().any(|it| matches!(it, Cause::Changed { input, .. } if input == name))
        };
        let is_known = |cause: &Cause| matches!(cause, Cause::Changed { input, was: None, .. } if !entered(input));
        let is_direct = |cause: &Cause| !inherited(handles).contains(cause);
        causes.retain(|cause| self.0.path.is_empty() || !(is_known(cause) && is_direct(cause)));
        if causes.is_empty() {
            // A root of the group can choose which values its nodes get, without being one of them.
            let roots = self.0.entered.iter().filter(|cause| matches!(cause, Cause::Changed { was: Some(_), .. }));
            causes.extend(roots.cloned());
        }
        if causes.is_empty() {
            // The inputs changed in a run that did not get as far as this.
            causes.push(Cause::Unfinished);
        }
        causes.sort();
        causes.dedup();
        causes.into()
    }

    pub(super) fn store_output<T: Artifact>(&self, template: Handle, value: T) -> anyhow::Result<Input<T>> {
        let stored = Stored::put(self.writable(), &value)?;
        let handle = Handle { digest: stored.digest(), stored: Some(stored), ..template };
        Ok(match self.writable() {
            Some(_) => Input::stored(handle, &self.shared().store, Some(value)),
            None => Input::ready(handle, value),
        })
    }

    /// Adds nodes of `step` to the tally, and to their `causes` if they ran.
    pub(super) fn count(&self, step: Step, counts: Counts, causes: Option<&Arc<[Cause]>>) {
        let (mut tally, place) = (lock(&self.shared().tally), (self.outermost(), step));
        if let Some(causes) = causes {
            *tally.reruns.entry(causes.clone()).or_default().entry(place.clone()).or_default() += counts;
        }
        *tally.counts.entry(place).or_default() += counts;
    }

    /// Notes changes that led to a result which the store already had.
    pub(super) fn count_recalled(&self, causes: &[Cause]) {
        if !causes.is_empty() {
            lock(&self.shared().tally).recalled.extend(causes.iter().cloned());
        }
    }

    pub(super) fn record_error(&self, step: Option<Step>, error: anyhow::Error) -> Blocked {
        self.file_error(self.0.path.clone(), step, error)
    }

    /// A blocked node is no news, and a broken store ends the walk.
    fn file_error(&self, group: Vec<Arc<str>>, step: Option<Step>, error: anyhow::Error) -> Blocked {
        self.leave_partial();
        match error.downcast::<store::Error>() {
            Ok(error) => _ = lock(&self.shared().broken).get_or_insert(error),
            Err(error) if error.is::<Blocked>() => {}
            Err(error) => {
                let hint = error.downcast_ref::<Refusal>().and_then(|refusal| refusal.hint.clone());
                lock(&self.shared().tally).failures.push(Failure { group, step, message: format!("{error:#}"), hint });
            }
        }
        Blocked
    }
}

impl Notes {
    pub fn add(&mut self, step: Step, nodes: u64, worth: Bill) {
        let within = self.within.entry(step).or_default();
        within.0 += nodes;
        within.1 += worth;
    }
}
