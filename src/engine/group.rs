//! Groups: parts of a pipeline that cost one lookup when nothing that they take has changed.

use super::{
    Blocked, Cause, Counts, Handle, InputList, Inputs, Outputs, Scope,
    artifact::{pack, unpack},
    lock,
    manifest::{NodeManifest, key_of},
    outputs::{Parts, Source},
    trace::{GroupResult, GroupTrace, Trace},
};
use std::sync::Arc;
use store::{Digest, Key};

/// What is known of a group before the store is asked for it.
struct Entry {
    key: Key,
    /// What its outputs have in common if they come from the store.
    template: Handle,
    /// Its trace of the last run, if that was needed to tell what has changed.
    before: Option<Trace>,
}

impl Scope {
    /// The outputs of `body`, from the store if it has them. `body` cannot capture anything, so
    /// `inputs` is all that it sees. If anything within fails, the group is not stored; `body` may
    /// still return what it has. `name` must be unique within this scope.
    pub async fn group<I: Inputs, O: Outputs, B: FnOnce(Scope, I) -> F, F: Future<Output = anyhow::Result<O>>>(
        &self,
        name: &str,
        inputs: I,
        body: B,
    ) -> Result<O, Blocked> {
        const { assert!(size_of::<B>() == 0, "a group's body must get all that it uses through its inputs") };
        let name: Arc<str> = name.into();
        let broken = |error: store::Error| self.record_error(None, error.into());
        let list = InputList::of(&[&self.shared().code, &self.shared().answers], &inputs);
        let Entry { key, template, before } = self.enter(&name, &list).map_err(broken)?;
        let causes = template.causes.clone().unwrap_or_default();
        let (outputs, trace) = match self.recall(key, template).map_err(broken)? {
            Some((outputs, trace)) => {
                self.count_recalled(&causes);
                (Ok(outputs), trace)
            }
            None => {
                let before =
                    before.map_or_else(|| self.trace_before(&name), |trace| Ok(Some(trace))).map_err(broken)?;
                let scope = self.child(&name, before, causes.clone());
                scope.notes().trace.set_manifest(NodeManifest::of(&list.handles));
                let mut outputs = body(scope.clone(), inputs).await.map_err(|error| scope.record_error(None, error));
                let mut parts = Parts::default();
                outputs.iter_mut().for_each(|outputs| outputs.take_apart(&mut parts));
                // An unchanged value may stand where another stood, and then the group's causes tell why.
                let unexplained =
                    parts.handles.iter_mut().filter(|it| it.causes.as_deref().is_some_and(<[_]>::is_empty));
                unexplained.for_each(|handle| handle.causes = Some(causes.clone()));
                let trace = self.remember(&scope, key, &name, parts).map_err(broken)?;
                (outputs, trace)
            }
        };
        self.notes().trace.groups.insert(name, GroupTrace::new(key, trace));
        outputs
    }

    fn enter(&self, name: &Arc<str>, InputList { handles, shape }: &InputList) -> store::Result<Entry> {
        let (key, mut before) = (key_of("group", name, shape, handles), None);
        let causes = match self.before().map(|trace| trace.groups.get(name)) {
            None => self.causes(None, handles),
            Some(None) => [Cause::New { group: self.path_to(name) }].into(),
            Some(Some(group)) if group.key == key => [].into(),
            Some(Some(group)) => {
                before = self.trace_before(name)?;
                self.causes(Some(group.manifest(before.as_ref())), handles)
            }
        };
        let guessed = handles.iter().any(|handle| handle.guessed);
        let template = Handle { causes: Some(causes), guessed, ..Handle::root(name, self.shared().code.digest) };
        Ok(Entry { key, template, before })
    }

    fn trace_before(&self, name: &str) -> store::Result<Option<Trace>> {
        let group = self.before().and_then(|trace| trace.groups.get(name));
        group.map_or(Ok(None), |group| Trace::load(&self.shared().store, group.trace))
    }

    fn recall<O: Outputs>(&self, key: Key, template: Handle) -> store::Result<Option<(O, Digest)>> {
        let shared = self.shared();
        let Some(result) =
            shared.store.result(key)?.filter(|_| !template.guessed).and_then(|bytes| unpack::<GroupResult>(&bytes))
        else {
            return Ok(None);
        };
        let outermost = self.outermost().or_else(|| Some(template.name.clone()));
        let (lengths, values) = (result.lengths.into_iter(), result.values.into_iter());
        let Some(outputs) = O::put_together(&mut Source { store: &shared.store, template, lengths, values }) else {
            return Ok(None);
        };
        let (mut notes, mut tally) = (self.notes(), lock(&shared.tally));
        for (name_hash, nodes, worth) in result.within {
            let Some(step) = shared.graph.find(name_hash) else { continue };
            notes.add(step, nodes, worth);
            *tally.counts.entry((outermost.clone(), step)).or_default() +=
                Counts { nodes, hits: nodes, saved: worth, ..Counts::default() };
        }
        Ok(Some((outputs, result.trace)))
    }

    /// Closes `scope`, stores its result if it is whole, and returns its trace.
    fn remember(&self, scope: &Scope, key: Key, name: &Arc<str>, mut parts: Parts<'_>) -> store::Result<Digest> {
        // As they are named when recalled, since names enter keys.
        parts.handles.iter_mut().for_each(|handle| handle.name = name.clone());
        let closed = scope.close()?;
        let mut notes = self.notes();
        notes.partial |= closed.partial;
        closed.within.iter().for_each(|(&step, &(nodes, worth))| notes.add(step, nodes, worth));
        drop(notes);

        let values: Option<Vec<_>> = parts.handles.iter().map(|handle| handle.stored.clone()).collect();
        if let (Some(store), Some(values), false) = (self.writable(), values, closed.partial) {
            let within = closed.within.into_iter().map(|(step, (nodes, worth))| (step.name_hash, nodes, worth));
            let result = GroupResult { trace: closed.trace, values, lengths: parts.lengths, within: within.collect() };
            store.put_result(key, &pack(&result))?;
        }
        Ok(closed.trace)
    }
}
