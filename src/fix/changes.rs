//! What a correction changed, in few words. `diff` has the whole of it.

use crate::{Result, engine, runs::PublishedRun};
use rayon::prelude::*;
use serde::Serialize;
use stages::dnd::lane::Records;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// How `out/` differs after a correction.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Changes {
    /// By lane, for those that differ.
    pub records: BTreeMap<String, RecordChanges>,
    /// The sessions in which records differ.
    pub sessions: Vec<String>,
    /// The names that no subject has any longer.
    pub names_gone: Vec<String>,
    /// The names that no subject had.
    pub names_new: Vec<String>,
    /// Whether the respelt transcripts differ.
    pub lines: bool,
}

/// How many of a lane's kept records differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct RecordChanges {
    /// Kept before and after, but not alike.
    pub changed: usize,
    /// Kept only now.
    pub added: usize,
    /// No longer kept.
    pub removed: usize,
}

impl Changes {
    /// The transcripts are compared only if the correction `is_spelling`.
    pub(super) fn between(was: &PublishedRun, now: &PublishedRun, is_spelling: bool) -> Result<Self> {
        let files = now.manifest.sessions.iter().flat_map(|it| it.lanes.iter().map(move |file| (&it.id, file)));
        let files = files.filter(|(id, (lane, file))| was.entry(id, lane).is_some_and(|old| old.digest != file.digest));
        let counted = Vec::from_iter(files).into_par_iter().map(|(session, (lane, _))| {
            let kept =
                |run: &PublishedRun| Ok::<_, crate::Error>(run.records(session, lane)?.unzip().1.unwrap_or_default());
            Ok((session, lane, RecordChanges::between(&kept(was)?, &kept(now)?)))
        });
        let mut changes = Self::default();
        for (session, lane, counts) in engine::in_parallel(|| counted.collect::<Result<Vec<_>>>())? {
            if counts != RecordChanges::default() {
                let RecordChanges { changed, added, removed } = changes.records.entry(lane.clone()).or_default();
                (*changed, *added, *removed) =
                    (*changed + counts.changed, *added + counts.added, *removed + counts.removed);
                changes.sessions.push(session.clone());
            }
        }
        changes.sessions.dedup();
        for lane in
            now.lanes().iter().filter(|lane| lane.subjects().is_some() && changes.records.contains_key(&lane.name))
        {
            let names = |run: &PublishedRun| {
                let subjects = run.linked(&lane.name)?.into_iter().flat_map(|file| file.records);
                Ok::<BTreeSet<_>, crate::Error>(subjects.map(|subject| subject.name).collect())
            };
            let (before, after) = (names(was)?, names(now)?);
            changes.names_gone.extend(before.difference(&after).cloned());
            changes.names_new.extend(after.difference(&before).cloned());
        }
        for session in now.manifest.sessions.iter().filter(|_| is_spelling) {
            changes.lines = changes.lines || was.respelt_digest(&session.id)? != now.respelt_digest(&session.id)?;
        }
        Ok(changes)
    }
}

impl RecordChanges {
    fn between(was: &Records, now: &Records) -> Self {
        let mut before: HashMap<_, _> = was.records.iter().map(|record| (&record.id, record)).collect();
        let (mut changed, mut new) = (0, Vec::new());
        for record in &now.records {
            match before.remove(&record.id) {
                Some(old) => changed += usize::from(old != record),
                None => new.push(record),
            }
        }
        // An extractor that reads respelt lines gives the same record another id.
        let mut gone: Vec<_> = before.into_values().collect();
        new.retain(|record| {
            let same = gone.iter().position(|old| old.source_refs.first() == record.source_refs.first());
            let old = same.map(|at| gone.swap_remove(at));
            changed += usize::from(old.is_some_and(|old| old.fields != record.fields));
            old.is_none()
        });
        Self { changed, added: new.len(), removed: gone.len() }
    }
}
