//! What a run leaves behind: a tree of its groups and nodes, each with its manifest.

use super::{
    Artifact, Bill,
    artifact::{Stored, unpack},
    manifest::NodeManifest,
};
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};
use store::{Digest, Key, Store};

/// What the store keeps under a group's key.
#[derive(Serialize, Deserialize)]
pub(super) struct GroupResult {
    pub trace: Digest,
    pub values: Vec<Stored>,
    pub lengths: Vec<usize>,
    /// For the hash of each step's name, its nodes within and what their answers are worth, so that they count as hits.
    pub within: Vec<(u64, u64, Bill)>,
}

/// The children of one group. It is stored as a blob, so unchanged groups share theirs across runs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Trace {
    /// By step and label.
    pub nodes: BTreeMap<(Arc<str>, Arc<str>), NodeTrace>,
    pub groups: BTreeMap<Arc<str>, GroupTrace>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct NodeTrace {
    pub manifest: NodeManifest,
    /// Its key and the digest of its output; `None` if it failed.
    pub done: Option<(Key, Digest)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct GroupTrace {
    /// Only the traces of 0.1.0 have it here. In the group's own trace, it is read only when the group has changed.
    manifest: NodeManifest,
    pub key: Key,
    pub trace: Digest,
}

impl GroupTrace {
    pub fn new(key: Key, trace: Digest) -> Self {
        Self { manifest: NodeManifest::default(), key, trace }
    }

    /// `own` is the group's trace.
    pub fn manifest<'a>(&'a self, own: Option<&'a Trace>) -> &'a NodeManifest {
        own.and_then(|own| own.nodes.get(&Default::default())).map_or(&self.manifest, |node| &node.manifest)
    }
}

impl Trace {
    /// A group's own manifest is kept as that of a node with no step and no label.
    pub fn set_manifest(&mut self, manifest: NodeManifest) {
        self.nodes.insert(Default::default(), NodeTrace { manifest, done: None });
    }

    pub fn load(store: &Store, digest: Digest) -> store::Result<Option<Self>> {
        Ok(unpack(&store.blob(digest)?))
    }
}

/// One group of a past run, for looking into.
pub struct Traced<'a> {
    store: &'a Store,
    digest: Digest,
    trace: Trace,
}

/// One finished node of a past run.
#[derive(Clone, Copy)]
pub struct TracedNode<'a> {
    store: &'a Store,
    /// What told it from the other nodes of its step.
    pub label: &'a str,
    /// The key of its result or, for a call, of its answer.
    pub key: Key,
    /// The digest of its output.
    pub output: Digest,
}

impl<'a> Traced<'a> {
    /// The run whose trace this is; `None` if the store has let it go.
    pub fn at(store: &'a Store, digest: Digest) -> store::Result<Option<Self>> {
        let trace = if store.has_blob(digest)? { Trace::load(store, digest)? } else { None };
        Ok(trace.map(|trace| Self { store, digest, trace }))
    }

    /// The last run that the store remembers.
    pub fn last(store: &'a Store) -> store::Result<Option<Self>> {
        store.pointer(super::LAST_TRACE)?.map_or(Ok(None), |digest| Self::at(store, digest))
    }

    /// The group of this name directly within this one.
    pub fn group(&self, name: &str) -> store::Result<Option<Traced<'a>>> {
        self.trace.groups.get(name).map_or(Ok(None), |group| Self::at(self.store, group.trace))
    }

    /// This group, or else the first one within it, that has nodes of the step so named.
    pub fn with_step(self, step: &str) -> store::Result<Option<Self>> {
        if self.nodes(step).next().is_some() {
            return Ok(Some(self));
        }
        let within = self.trace.groups.values().filter_map(|group| Self::at(self.store, group.trace).transpose());
        within.filter_map(|group| group.and_then(|group| group.with_step(step)).transpose()).next().transpose()
    }

    /// This group's own finished nodes of the step so named, by label.
    pub fn nodes(&self, step: &str) -> impl Iterator<Item = TracedNode<'_>> {
        let of_step = self.trace.nodes.iter().filter(move |((name, _), _)| **name == *step);
        of_step.filter_map(|((_, label), node)| {
            node.done.map(|(key, output)| TracedNode { store: self.store, label, key, output })
        })
    }

    /// Adds all that this group and those within it need from the store.
    pub fn mark_live(&self, results: &mut HashSet<Key>, blobs: &mut HashSet<Digest>) -> store::Result<()> {
        if !blobs.insert(self.digest) {
            return Ok(());
        }
        for (key, output) in self.trace.nodes.values().filter_map(|node| node.done) {
            results.insert(key);
            blobs.insert(output);
        }
        for group in self.trace.groups.values() {
            let own = Self::at(self.store, group.trace)?;
            // The roots that were kept to describe their next change.
            blobs.extend(group.manifest(own.as_ref().map(|own| &own.trace)).0.iter().map(|(_, digest)| digest));
            // A result for that key may have come from another run, whose trace is not being kept.
            let stored = self.store.result(group.key)?.and_then(|bytes| unpack::<GroupResult>(&bytes));
            if let Some(stored) = stored.filter(|stored| stored.trace == group.trace) {
                results.insert(group.key);
                blobs.extend(stored.values.iter().map(Stored::digest));
            }
            own.map_or(Ok(()), |own| own.mark_live(results, blobs))?;
        }
        Ok(())
    }
}

impl TracedNode<'_> {
    /// Its output; `None` for a call, or if the store has let it go.
    pub fn load<T: Artifact>(&self) -> anyhow::Result<Option<T>> {
        load_result(self.store, self.key)
    }
}

pub(super) fn load_result<T: Artifact>(store: &Store, key: Key) -> anyhow::Result<Option<T>> {
    store.result(key)?.and_then(|bytes| unpack::<Stored>(&bytes)).map(|stored| stored.load(store)).transpose()
}
