//! Reads a run's published files into a [`Chronicle`].

use super::{Chronicle, Entry, Kind, Lines, Session, Subject};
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
use std::collections::HashMap;

impl Chronicle {
    pub fn read(campaign: &Campaign, run: &PublishedRun) -> Result<Self> {
        let (published, corrections) = (&run.manifest.sessions, campaign.corrections()?);
        let glossary = campaign.settings.glossary.iter().cloned().collect();
        let order = Order::of(published.iter().map(|entry| &*entry.id));
        let sessions = published.par_iter().map(|entry| session(campaign, run, &corrections, &glossary, entry, order));
        let sessions: Vec<_> = sessions.collect::<Result<_>>()?;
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
            entries.iter_mut().for_each(|entry| entry.thread = owners.get(&(&*id, &entry.id)).copied());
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

fn session(
    campaign: &Campaign,
    run: &PublishedRun,
    corrections: &Corrections,
    glossary: &Names,
    published: &SessionEntry,
    order: Order,
) -> Result<Session> {
    let id = published.id.clone();
    let document = run.document(&id)?;
    let is_unread = document.is_none();
    let units = document.as_ref().map_or(&[][..], |document| &document.units);
    let (lines, positions) = (Lines::of_units(units), Positions::of_units(&id, units));
    let (mut entries, mut rejected, mut stale, mut gaps) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut title = None;
    for (lane, file) in &published.lanes {
        stale.extend((file.stale || is_unread).then(|| lane.clone()));
        let Some((lane, file)) = run.records(&id, lane)? else { continue };
        title = title.or(file.title);
        gaps.extend(file.gaps.into_iter().map(|gap| (lane.name.clone(), gap)));
        let records = file.records.into_iter().enumerate();
        entries.extend(records.map(|(position, record)| Entry { position, ..Entry::new(&lane, record, &positions) }));
        rejected.extend(file.rejected.into_iter().map(|mut rejected| {
            rejected.record.warnings.insert(0, Warning { code: rejected.reason, message: rejected.message });
            Entry { is_rejected: true, ..Entry::new(&lane, rejected.record, &positions) }
        }));
    }
    let settled =
        Settled::new(&corrections.of_session(&id), corrections.respeller(), glossary, &document.unwrap_or_default());
    let hidden_names = settled.hidden_names().map(<[_]>::to_vec).collect();
    let mut session = Session {
        table: campaign.settings.people(&id, order).1,
        id,
        order,
        title,
        lines,
        entries,
        rejected,
        stale,
        gaps,
        hidden_names,
    };
    session.sort_entries();
    Ok(session)
}
