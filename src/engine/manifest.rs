//! A node's manifest: one list that gives both its key and, beside its predecessor's, its causes.

use super::{Cause, Handle};
use serde::{Deserialize, Serialize};
use std::{collections::HashSet, sync::Arc};
use store::{Digest, Key};

/// The name and digest of each input, in order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct NodeManifest(pub Vec<(Arc<str>, Digest)>);

impl NodeManifest {
    pub fn of(handles: &[&Handle]) -> Self {
        Self(handles.iter().map(|handle| (handle.name.clone(), handle.digest)).collect())
    }

    /// Why `handles` are not what this manifest lists, as far as they can say. `None` if they are.
    pub fn changes(&self, handles: &[&Handle]) -> Option<Vec<Cause>> {
        let listed = || self.0.iter().map(|(name, digest)| (name, *digest));
        let given = || handles.iter().map(|handle| (&handle.name, handle.digest));
        if listed().eq(given()) {
            return None;
        }
        let before: HashSet<_> = listed().collect();
        let mut differing = handles.iter().filter(|handle| !before.contains(&(&handle.name, handle.digest))).peekable();
        let mut causes = Vec::new();
        if differing.peek().is_none() {
            let names: HashSet<_> = given().map(|(name, _)| name).collect();
            let gone = listed().filter(|(name, _)| !names.contains(name));
            causes.extend(gone.map(|(name, _)| Cause::Removed { input: name.clone() }));
            // Or else the same values in another order or number.
            return Some(if causes.is_empty() { inherited(handles) } else { causes });
        }
        for handle in differing {
            match &handle.causes {
                None => {
                    let was = listed().find(|(name, _)| **name == handle.name).map(|(_, digest)| digest);
                    causes.push(Cause::Changed { input: handle.name.clone(), was, now: handle.digest });
                }
                Some(inherited) => causes.extend(inherited.iter().cloned()),
            }
        }
        Some(causes)
    }
}

/// The digest of all that a manifest lists. `kind` keeps the keys of nodes and groups apart.
pub(super) fn key_of(kind: &str, name: &str, shape: &[u64], handles: &[&Handle]) -> Key {
    let mut bytes = super::artifact::pack(&(kind, name, shape, Vec::from_iter(handles.iter().map(|it| &it.name))));
    // Appending the digests whole is several times faster than having them serialized byte by byte.
    handles.iter().for_each(|handle| bytes.extend_from_slice(&handle.digest.0));
    Key(Digest::of(&bytes))
}

/// The causes that `handles` carry from upstream.
pub(super) fn inherited(handles: &[&Handle]) -> Vec<Cause> {
    handles.iter().flat_map(|handle| handle.causes.iter().flat_map(|causes| causes.iter().cloned())).collect()
}
