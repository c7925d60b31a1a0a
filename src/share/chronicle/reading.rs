//! Reads a run's published files into a [`Chronicle`].

use super::{BUILT_IN, Chronicle, Entry, ITEMS, Kind, Lane, Lines, NPCS, SPELLS, Session, Subject};
use crate::{
    Campaign, Result,
    campaign::{Corrections, private_schema},
    publish::{LinkedFile, SessionEntry, SessionFile},
    runs::Snapshot,
};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Map, Value};
use stages::{
    dnd::{corrections::Act, lane::Warning},
    evidence::Positions,
};
use std::collections::{BTreeSet, HashMap};

/// All that is needed of an event in a linked file.
#[derive(Deserialize)]
struct Event {
    id: String,
}

impl Chronicle {
    pub fn read(campaign: &Campaign, snapshot: &Snapshot) -> Result<Self> {
        let (published, corrections) = (&snapshot.manifest.sessions, campaign.corrections()?);
        let sessions = published.par_iter().map(|entry| session(campaign, snapshot, &corrections, entry));
        let sessions: Vec<_> = sessions.collect::<Result<_>>()?;
        let names: BTreeSet<_> = published.iter().flat_map(|session| session.lanes.keys()).collect();
        let mut lanes: Vec<_> = names.into_iter().map(|name| lane(campaign, name, &sessions)).collect();
        lanes.sort_by_key(|lane| BUILT_IN.iter().position(|name| *name == lane.name).unwrap_or(usize::MAX));

        let name = campaign.name().filter(|name| !name.trim().is_empty()).unwrap_or("Campaign journal").to_owned();
        let (subjects, duplicates, unapplied) = (Vec::new(), Vec::new(), corrections.unapplied(&snapshot.manifest));
        let files = published.iter().flat_map(|session| session.lanes.values());
        let extractors = files.map(|file| file.found.extractor.clone()).collect();
        let mut chronicle =
            Self { name, extractors, is_for_players: false, lanes, sessions, subjects, duplicates, unapplied };
        for (kind, name) in [(Kind::Npc, NPCS), (Kind::Item, ITEMS), (Kind::Spell, SPELLS)] {
            if let Some(linked) = snapshot.manifest.campaign.get(name) {
                chronicle.add_subjects(kind, snapshot.file(linked.digest)?);
            }
        }
        Ok(chronicle)
    }

    fn add_subjects(&mut self, kind: Kind, linked: LinkedFile<Event>) {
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
    snapshot: &Snapshot,
    corrections: &Corrections,
    published: &SessionEntry,
) -> Result<Session> {
    let id = published.id.clone();
    let document = snapshot.document(&id)?;
    let is_unread = document.is_none();
    let units = document.as_ref().map_or(&[][..], |document| &document.units);
    let (lines, positions) = (Lines::of_units(units), Positions::of_units(&id, units));
    let (mut entries, mut rejected, mut stale) = (Vec::new(), Vec::new(), Vec::new());
    for (lane, file) in &published.lanes {
        stale.extend((file.stale || is_unread).then(|| lane.clone()));
        let file: SessionFile<Map<String, Value>> = snapshot.file(file.digest)?;
        entries.extend(file.records.into_iter().map(|record| Entry::new(lane, record, &positions)));
        rejected.extend(file.rejected.into_iter().map(|mut rejected| {
            rejected.record.warnings.insert(0, Warning { code: rejected.reason, message: rejected.message });
            Entry { is_rejected: true, ..Entry::new(lane, rejected.record, &positions) }
        }));
    }
    let hidden_names = corrections.of_session(&id).into_iter().flat_map(|correction| match correction.act {
        Act::HideNamed(names) => names,
        _ => Vec::new(),
    });
    let hidden_names = hidden_names.collect();
    let mut session =
        Session { table: campaign.settings.people(&id).1, id, lines, entries, rejected, stale, hidden_names };
    session.sort_entries();
    Ok(session)
}

/// The fields come from the settings or the schema too, so that a lane with no records has them.
fn lane(campaign: &Campaign, name: &str, sessions: &[Session]) -> Lane {
    let declared = campaign.settings.lanes.get(name).and_then(|lane| lane.fields.as_ref());
    let mut fields: Vec<_> = declared.into_iter().flatten().map(|(field, _)| field.clone()).collect();
    if BUILT_IN.contains(&name) {
        let schema: Value = serde_json::from_str(&private_schema(name).json).unwrap_or_default();
        let top = &schema["properties"];
        let listed = top.as_object().and_then(|keys| keys.values().next()?["items"]["properties"].as_object());
        let keys = listed.or(top.as_object()).into_iter().flat_map(Map::keys);
        fields.extend(keys.filter(|key| *key != "source_refs").cloned());
    }
    for entry in sessions.iter().flat_map(|session| &session.entries).filter(|entry| entry.lane == name) {
        let new: Vec<_> = entry.fields.keys().filter(|field| !fields.contains(field)).cloned().collect();
        fields.extend(new);
    }
    Lane { name: name.to_owned(), fields }
}
