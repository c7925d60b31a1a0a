//! A node's manifest: one list that gives both its key and, beside its predecessor's, its causes.

use super::{Cause, Handle};
use serde::{Deserialize, Serialize};
use std::{collections::HashSet, sync::Arc};
use store::{Digest, Key};

/// The name and digest of each input, in order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Manifest(pub Vec<(Arc<str>, Digest)>);

impl Manifest {
    pub fn of(handles: &[&Handle]) -> Self {
        Self(handles.iter().map(|handle| (handle.name.clone(), handle.digest)).collect())
    }

    /// `kind` keeps the keys of nodes and groups apart.
    pub fn key(&self, kind: &str, name: &str) -> Key {
        Key(Digest::of(&super::artifact::pack(&(kind, name, self))))
    }

    /// Why `handles` are not what this manifest lists. Empty if they are.
    pub fn changes(&self, handles: &[&Handle]) -> Vec<Cause> {
        let listed = || self.0.iter().map(|(name, digest)| (name, *digest));
        let given = || handles.iter().map(|handle| (&handle.name, handle.digest));
        if listed().eq(given()) {
            return Vec::new();
        }
        let before: HashSet<_> = listed().collect();
        let mut causes = Vec::new();
        for handle in handles.iter().filter(|handle| !before.contains(&(&handle.name, handle.digest))) {
            match &handle.causes {
                None => {
                    let was = listed().find(|(name, _)| **name == handle.name).map(|(_, digest)| digest);
                    causes.push(Cause::Changed { input: handle.name.clone(), was, now: handle.digest });
                }
                // It changed in a run that did not get as far as this node.
                Some(inherited) if inherited.is_empty() => causes.push(Cause::Unfinished),
                Some(inherited) => causes.extend(inherited.iter().cloned()),
            }
        }
        if causes.is_empty() {
            let names: HashSet<_> = given().map(|(name, _)| name).collect();
            causes.extend(
                listed()
                    .filter(|(name, _)| !names.contains(name))
                    .map(|(name, _)| Cause::Removed { input: name.clone() }),
            );
        }
        // The same values in another order or number.
        if causes.is_empty() { inherited(handles) } else { causes }
    }
}

/// The causes that `handles` carry from upstream.
pub(super) fn inherited(handles: &[&Handle]) -> Vec<Cause> {
    let causes: Vec<_> =
        handles.iter().flat_map(|handle| handle.causes.iter().flat_map(|causes| causes.iter().cloned())).collect();
    if causes.is_empty() { vec![Cause::Unfinished] } else { causes }
}
