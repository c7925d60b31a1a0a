//! Giving back the space of what no recent run needs.

use super::run::recovering;
use crate::{Campaign, Result, engine::Traced, publish::Manifest};
use serde::Serialize;
use std::collections::HashSet;
use store::{Digest, History, Reclaimed, Store};

/// The last finished run, which the next builds on, and the one that `diff` compares it with.
const SNAPSHOTS_KEPT: usize = 2;
const REPORTS_KEPT: usize = 50;

#[derive(Debug, Default, Serialize)]
pub struct Collected {
    /// The runs whose results and outputs remain, oldest first.
    pub runs_kept: Vec<u64>,
    pub reports_dropped: usize,
    #[serde(flatten)]
    pub reclaimed: Reclaimed,
}

/// Keeps every reply, so that whatever goes can be computed again without a call.
pub fn collect_garbage(campaign: &Campaign, store: &Store) -> Result<Collected> {
    let numbers = campaign.run_numbers()?;
    let finished = numbers.iter().rev().filter_map(|&run| {
        let report = campaign.report(Some(run)).ok()?;
        Some((run, report.trace.zip(report.manifest)?))
    });
    let (mut runs_kept, snapshots): (Vec<_>, Vec<_>) = finished.take(SNAPSHOTS_KEPT).unzip();
    runs_kept.reverse();

    // First, since the copy that follows needs room.
    let history = History::at(campaign.store_dir());
    let old: Vec<_> = numbers.iter().rev().skip(REPORTS_KEPT).filter(|run| !runs_kept.contains(run)).collect();
    let freed = old.iter().map(|&&run| history.remove(run)).sum::<store::Result<u64>>()?;

    let mut reclaimed = recovering(store, || keep_only(store, &snapshots))?;
    reclaimed.bytes_before += freed;
    Ok(Collected { runs_kept, reports_dropped: old.len(), reclaimed })
}

/// Each snapshot is a trace and a manifest.
fn keep_only(store: &Store, snapshots: &[(Digest, Digest)]) -> store::Result<Reclaimed> {
    let (mut results, mut blobs) = (HashSet::new(), HashSet::new());
    // The last walk may belong to a run that could not publish.
    let traces = snapshots.iter().map(|&(trace, _)| Traced::at(store, trace)).chain([Traced::last(store)]);
    for trace in traces.filter_map(store::Result::transpose) {
        trace?.mark_live(&mut results, &mut blobs)?;
    }
    for &(_, digest) in snapshots {
        if store.has_blob(digest)? {
            let manifest = serde_json::from_slice::<Manifest>(&store.blob(digest)?);
            blobs.extend(manifest.iter().flat_map(Manifest::files).map(|(_, file)| file).chain([digest]));
        }
    }
    store.gc(&results, &blobs)
}
