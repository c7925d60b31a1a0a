//! The two kinds of node: a pure function, and a call whose answer is bought.

use super::{
    Artifact, Bill, Blocked, Cause, Counts, Handle, Input, InputList, Inputs, Scope, Step,
    artifact::{Stored, pack, unpack},
    manifest::{NodeManifest, inherited, key_of},
    trace::NodeTrace,
};
use std::{
    any::Any,
    collections::BTreeSet,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::{Duration, Instant},
};
use store::{Digest, Key};

/// What the engine knows of a call that is about to be made.
#[derive(Clone, Debug)]
pub struct Call {
    /// Some input rests on a guessed answer, so a real run may ask something else.
    pub guessed: bool,
    /// The key of the last run's answer in this place.
    pub before: Option<Key>,
    /// The outermost group that the call is made in.
    pub group: Option<Arc<str>>,
    /// The walk's [`Options::service`](super::Options::service). Only calls can reach it.
    pub service: Option<Arc<dyn Any + Send + Sync>>,
}

/// The answer to a call.
#[derive(Clone, Debug)]
pub struct Fetched<T> {
    /// The answer.
    pub value: T,
    /// The key under which the service keeps it.
    pub key: Key,
    /// It was bought in this walk. Otherwise the node is a hit.
    pub is_new: bool,
    /// What it cost now.
    pub spent: Bill,
    /// What it cost whenever it was bought.
    pub worth: Bill,
    /// How long the service took.
    pub waited: Duration,
    /// It only stands in for a real answer, so that a dry walk can go on.
    pub guessed: bool,
}

/// An error with a hint, and with what was paid for nothing. Any node may return one.
#[derive(Clone, Debug, Default, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    /// What happened.
    pub message: String,
    /// What to try next.
    pub hint: Option<String>,
    /// What the attempt cost.
    pub spent: Bill,
    /// For a call: an answer came and is of no use, so the pipeline may go on without it.
    pub is_final: bool,
}

/// A node from its lookup until it is counted.
struct Visit<'a> {
    scope: &'a Scope,
    step: Step,
    place: (Arc<str>, Arc<str>),
    manifest: NodeManifest,
    before: Option<&'a NodeTrace>,
    causes: Arc<[Cause]>,
    guessed: bool,
}

impl Scope {
    /// The output of `run`, from the store if it has it. `run` cannot capture anything, so `inputs`
    /// is all that it sees. `label` tells this node from the others of its step in this scope; it
    /// enters no key, and serves to find the node's predecessor.
    pub fn node<I: Inputs, T: Artifact>(
        &self,
        step: Step,
        label: &str,
        inputs: I,
        run: fn(I) -> anyhow::Result<T>,
    ) -> Result<Input<T>, Blocked> {
        let InputList { handles, shape } = InputList::of(&[&self.shared().code], &inputs);
        let visit = Visit::new(self, step, label, &handles)?;
        let key = key_of("node", &visit.place.0, &shape, &handles);
        let store = &self.shared().store;
        // A result for a guessed answer says nothing of the real one.
        let found = if visit.guessed { Ok(None) } else { store.result(key) };
        match found.map(|found| found.and_then(|bytes| unpack::<Stored>(&bytes))) {
            Err(error) => Err(visit.failed(error.into())),
            Ok(Some(stored)) => {
                let handle = Handle { stored: Some(stored.clone()), ..visit.output(stored.digest()) };
                self.count_recalled(&visit.causes);
                visit.done(key, handle.digest, Counts { hits: 1, ..Counts::default() }, Bill::default());
                Ok(Input::stored(handle, store, None))
            }
            Ok(None) if self.shared().is_halted() => Err(visit.failed(Blocked.into())),
            Ok(None) => {
                let began = Instant::now();
                let ran = catch_unwind(AssertUnwindSafe(|| run(inputs)));
                let ran = ran.unwrap_or_else(|_| Err(anyhow::anyhow!("the stage panicked, which is a bug in it")));
                let stored = ran.and_then(|value| {
                    let output = self.store_output(visit.output(key.0), value)?;
                    if let (Some(store), Some(stored)) = (self.writable(), &output.handle.stored) {
                        store.put_result(key, &pack(stored))?;
                    }
                    Ok(output)
                });
                match stored {
                    Err(error) => Err(visit.failed(error)),
                    Ok(output) => {
                        let counts =
                            Counts { computed: 1, seconds: began.elapsed().as_secs_f64(), ..Counts::default() };
                        visit.done(key, output.digest(), counts, Bill::default());
                        Ok(output)
                    }
                }
            }
        }
    }

    /// A node whose answer `fetch` recalls or buys. Its key is the service's, and holds no code
    /// digest, so that an upgrade buys nothing again; `inputs` explain why it was bought. The inner error is a
    /// [final](Refusal::is_final) refusal, which counts as a failure too.
    pub async fn call<T: Artifact, F: Future<Output = anyhow::Result<Fetched<T>>>>(
        &self,
        step: Step,
        label: &str,
        inputs: impl Inputs,
        fetch: impl FnOnce(Call) -> anyhow::Result<F>,
    ) -> Result<Result<Input<T>, Refusal>, Blocked> {
        let mut visit = Visit::new(self, step, label, &InputList::of(&[], &inputs).handles)?;
        if self.shared().is_halted() {
            return Err(visit.failed(Blocked.into()));
        }
        let before = visit.before.and_then(|node| node.done).map(|(key, _)| key);
        let service = self.shared().options.service.clone();
        let call = Call { guessed: visit.guessed, before, group: self.outermost(), service };
        let fetched = async {
            let fetched = fetch(call)?.await?;
            anyhow::Ok((Digest::of(&fetched.value.encode()?), fetched))
        };
        match fetched.await {
            Err(error) => {
                let refusal = error.downcast_ref::<Refusal>().filter(|refusal| refusal.is_final).cloned();
                let blocked = visit.failed(error);
                refusal.map(Err).ok_or(blocked)
            }
            Ok((digest, Fetched { value, key, is_new, spent, worth, waited, guessed })) => {
                visit.guessed |= guessed;
                let was = visit.before.and_then(|node| node.done).filter(|&done| done.0 == key && done.1 != digest);
                if let Some((_, was)) = was {
                    visit.causes =
                        [Cause::Changed { input: self.shared().answers.name.clone(), was: Some(was), now: digest }]
                            .into();
                }
                let output = Input::ready(visit.output(digest), value);
                let counts = match is_new {
                    false => Counts { hits: 1, saved: worth, ..Counts::default() },
                    true => Counts { computed: 1, seconds: waited.as_secs_f64(), spent, ..Counts::default() },
                };
                visit.done(key, digest, counts, worth);
                Ok(Ok(output))
            }
        }
    }
}

impl<'a> Visit<'a> {
    fn new(scope: &'a Scope, step: Step, label: &str, handles: &[&Handle]) -> Result<Self, Blocked> {
        let graph = &scope.shared().graph;
        let mut origins = handles.iter().filter_map(|handle| handle.origin);
        if let Some(origin) = origins.find(|&origin| !graph.feeds(origin, step)) {
            let [origin, name] = [origin, step].map(|step| &graph.info(step).name);
            let error = anyhow::anyhow!("`{name}` reads the output of `{origin}`, but the graph has no such path");
            return Err(scope.record_error(Some(step), error));
        }
        let place = scope.place(step, label);
        let before = scope.before().and_then(|trace| trace.nodes.get(&place));
        let mut causes = scope.causes(before.map(|node| &node.manifest), handles);
        if causes.is_empty() && before.is_some_and(|node| node.done.is_none()) {
            causes = [Cause::Unfinished].into();
        }
        let guessed: Vec<_> = handles.iter().copied().filter(|handle| handle.guessed).collect();
        if causes.is_empty() {
            causes = inherited(&guessed).into_iter().collect::<BTreeSet<_>>().into_iter().collect();
        }
        let guessed = !guessed.is_empty();
        Ok(Self { scope, step, place, manifest: NodeManifest::of(handles), before, causes, guessed })
    }

    fn output(&self, digest: Digest) -> Handle {
        Handle {
            name: self.place.0.clone(),
            digest,
            causes: Some(self.causes.clone()),
            guessed: self.guessed,
            origin: Some(self.step),
            stored: None,
        }
    }

    fn done(self, key: Key, output: Digest, counts: Counts, worth: Bill) {
        let as_before = self.before.and_then(|node| node.done).is_some_and(|(_, before)| before == output);
        self.scope.notes().add(self.step, 1, worth);
        self.count(Some((key, output)), Counts { unchanged: counts.computed * u64::from(as_before), ..counts });
    }

    fn failed(self, error: anyhow::Error) -> Blocked {
        let spent = error.downcast_ref::<Refusal>().map(|refusal| refusal.spent).unwrap_or_default();
        let blocked = self.scope.record_error(Some(self.step), error);
        self.count(None, Counts { failed: 1, spent, ..Counts::default() });
        blocked
    }

    fn count(self, done: Option<(Key, Digest)>, counts: Counts) {
        let causes =
            (counts.hits == 0).then(|| if self.causes.is_empty() { [Cause::Evicted].into() } else { self.causes });
        self.scope.count(self.step, Counts { nodes: 1, ..counts }, causes.as_ref());
        self.scope.notes().trace.nodes.insert(self.place, NodeTrace { manifest: self.manifest, done });
    }
}
