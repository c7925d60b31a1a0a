//! Reads a run's published files into a [`Chronicle`].

use super::{Chronicle, Entry, Kind, Lines, Session, Subject, guests};
use crate::{
    Result,
    campaign::{Campaign, Corrections, Order},
    publish::{LinkedFile, SessionEntry},
    runs::PublishedRun,
};
use rayon::prelude::*;
use stages::{
    dnd::{corrections::Settled, lane::Warning, threads::link::Thread},
    evidence::Positions,
    names::Names,
};
use std::{collections::HashMap, sync::Arc};
use store::Digest;

impl Chronicle {
    /// The lines that are still those of an `earlier` chronicle are shared with it, and not read again.
    pub fn read(campaign: &Campaign, run: &PublishedRun, earlier: Option<&Self>) -> Result<Self> {
        let (published, corrections) = (&run.manifest.sessions, campaign.corrections()?);
        let earlier = earlier.iter().flat_map(|it| &it.sessions).filter_map(|it| Some((it.lines.source?, &it.lines)));
        let reader = SessionReader {
            campaign,
            run,
            corrections: &corrections,
            glossary: campaign.settings.glossary.iter().cloned().collect(),
            order: Order::of(published.iter().map(|entry| &*entry.id)),
            earlier: earlier.collect(),
        };
        let sessions: Vec<_> = published.par_iter().map(|entry| reader.session(entry)).collect::<Result<_>>()?;
        let is_published = |name: &String| published.iter().any(|session| session.lanes.contains_key(name));
        let mut lanes: Vec<_> = run.lanes().iter().filter(|lane| is_published(&lane.name)).cloned().collect();
        // The settings may have changed since the run, and the records' own lanes then come first.
        for entry in sessions.iter().flat_map(Session::all_entries).filter(|entry| entry.lane.is_declared) {
            match lanes.iter_mut().find(|lane| lane.name == entry.lane.name) {
                Some(lane) => lane.clone_from(&entry.lane),
                None => lanes.push(entry.lane.clone()),
            }
        }
        let name = campaign.name().filter(|name| !name.trim().is_empty()).unwrap_or(Self::UNNAMED).to_owned();
        let (subjects, duplicates, unapplied) = (Vec::new(), Vec::new(), corrections.unapplied(&run.manifest));
        let files = published.iter().flat_map(|session| session.lanes.values());
        let extractors = files.map(|file| file.summary.extractor.clone()).collect();
        let mut chronicle = Self {
            name,
            extractors,
            is_for_players: false,
            has_transcripts: true,
            lanes,
            sessions,
            subjects,
            duplicates,
            unapplied,
        };
        for kind in Kind::all().filter(|kind| *kind != Kind::CHARACTER) {
            run.linked(kind.lane)?.into_iter().for_each(|linked| chronicle.add_subjects(kind, linked));
        }
        chronicle.join_threads(&run.threads()?);
        Ok(chronicle)
    }

    fn join_threads(&mut self, threads: &[Thread]) {
        let steps = threads.iter().zip(0..).flat_map(|(thread, at)| thread.history.iter().map(move |step| (step, at)));
        let owners: HashMap<_, _> = steps.map(|(step, at)| ((&step.session, &step.id), at)).collect();
        for Session { id, entries, .. } in &mut self.sessions {
            for entry in entries {
                entry.thread = owners.get(&(&*id, &entry.id)).copied();
                let is_last = |thread: &&Thread| thread.history.last().is_some_and(|last| last.id == entry.id);
                entry.closed_by =
                    entry.thread.map(|at| &threads[at]).filter(is_last).and_then(|it| it.closed_by.clone());
            }
        }
    }

    fn add_subjects(&mut self, kind: Kind, linked: LinkedFile) {
        let mut owners = HashMap::new();
        for (subject, at) in linked.records.iter().zip(self.subjects.len()..) {
            for appearance in &subject.appearances {
                let ids = appearance.records.iter().chain(appearance.events.iter().map(|event| &event.id));
                owners.extend(ids.map(|id| ((appearance.session.as_str(), id.as_str()), at)));
            }
        }
        for session in &mut self.sessions {
            for entry in &mut session.entries {
                entry.subject = entry.subject.or_else(|| owners.get(&(&*session.id, &*entry.id)).copied());
            }
        }
        let subjects = linked.records.into_iter();
        self.subjects.extend(subjects.map(|it| Subject { id: Some(it.id), ..Subject::new(kind, it.name, it.aliases) }));
        self.duplicates.extend(linked.likely_duplicates);
    }
}

/// What is the same for all sessions.
struct SessionReader<'a> {
    campaign: &'a Campaign,
    run: &'a PublishedRun<'a>,
    corrections: &'a Corrections,
    glossary: Names,
    order: Order,
    earlier: HashMap<Digest, &'a Arc<Lines>>,
}

impl SessionReader<'_> {
    fn session(&self, published: &SessionEntry) -> Result<Session> {
        let (id, run, order) = (published.id.clone(), self.run, self.order);
        let lines = self.lines(&id)?;
        let positions = Positions::new(&id, lines.iter().map(|line| line.id));
        let (mut entries, mut rejected, mut stale, mut gaps) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut title = None;
        for (lane, file) in &published.lanes {
            stale.extend((file.stale || lines.source.is_none()).then(|| lane.clone()));
            let Some((lane, file)) = run.records(&id, lane)? else { continue };
            title = title.or(file.title);
            gaps.extend(file.gaps.into_iter().map(|gap| (lane.name.clone(), gap)));
            let records = file.records.into_iter().enumerate();
            entries
                .extend(records.map(|(position, record)| Entry { position, ..Entry::new(&lane, record, &positions) }));
            rejected.extend(file.rejected.into_iter().map(|mut rejected| {
                rejected.record.warnings.insert(0, Warning { code: rejected.reason, message: rejected.message });
                Entry { is_rejected: true, ..Entry::new(&lane, rejected.record, &positions) }
            }));
        }
        let (table, hidden_names) = (self.campaign.settings.people(&id, order).1, self.hidden_names(&id)?);
        let guests = guests::characters(&entries, &lines, &table);
        let mut session =
            Session { id, order, title, table, guests, lines, entries, rejected, stale, gaps, hidden_names };
        session.sort_entries();
        Ok(session)
    }

    /// They have no source if the transcript could not be read.
    fn lines(&self, id: &str) -> Result<Arc<Lines>> {
        let source = self.run.respelt_digest(id)?;
        if let Some(&lines) = source.and_then(|source| self.earlier.get(&source)) {
            return Ok(lines.clone());
        }
        let lines = self.run.document(id)?.map(|document| Lines::of_units(&document.units, source));
        Ok(Arc::new(lines.unwrap_or_else(|| Lines::of_units(&[], None))))
    }

    fn hidden_names(&self, id: &str) -> Result<Vec<Vec<String>>> {
        let own = self.corrections.of_session(id);
        // The lines only tell whether this is a session that a correction knows by another id.
        let document = if own.iter().any(|it| it.is_orphan) { self.run.document(id)? } else { None };
        let settled = Settled::new(&own, self.corrections.respeller(), &self.glossary, &document.unwrap_or_default());
        Ok(settled.hidden_names().map(<[_]>::to_vec).collect())
    }
}
