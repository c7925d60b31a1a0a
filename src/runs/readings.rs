//! What each lane of each session was last read under by a model, kept in `.notarius/readings.json`.
//!
//! It tells, without a walk, whether a run could ask again about lines that were paid for. It lies outside the
//! database and the journal, since losing either is one of the things that it must outlast.

use crate::{
    Campaign, Error, Result,
    campaign::BUILTIN,
    pipeline::{Job, LanePart, Root},
    publish::{MANIFEST, Manifest},
};
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::PathBuf,
};
use store::{Digest, Hasher, Mark, Store};

/// A session and a lane.
pub type Place = (String, String);

pub struct Readings {
    path: PathBuf,
    /// The file says all that `before` does.
    is_saved: bool,
    journal: Mark,
    /// What the selected lanes that have a model would be read under now.
    pub now: BTreeMap<Place, Reading>,
    pub before: BTreeMap<Place, Reading>,
}

/// Everything but the transcript that decides whether a lane's stored replies still serve.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Reading {
    /// The model's name, as outputs give it.
    pub model: String,
    /// The journal that holds the replies is not the one that is here now.
    pub is_journal_lost: bool,
    /// `None` where all that is known comes from a manifest.
    pub basis: Option<Basis>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Basis {
    pub build: Digest,
    /// The model's settings and the lane's `extract` bump.
    pub asker: Digest,
    /// With the schema.
    pub prompt: Digest,
    pub party: Digest,
    /// With the catalog.
    pub glossary: Digest,
    pub chunks: Digest,
}

#[derive(Default, Serialize, Deserialize)]
struct File {
    journal: Mark,
    /// A lane, what it was read under, and the sessions in which it was.
    readings: Vec<(String, Reading, Vec<String>)>,
}

impl Readings {
    pub fn load(campaign: &Campaign, store: &Store, job: &Job) -> Result<Self> {
        let (path, now) = (store.dir().join("readings.json"), current(job));
        // A run with no model needs none, but it replaces the manifest, which may be all that tells of earlier readings.
        let is_missing = !path.exists();
        let bytes = if now.is_empty() { Vec::new() } else { fs::read(&path).unwrap_or_default() };
        let File { journal, readings } = serde_json::from_slice(&bytes).unwrap_or_default();
        let is_lost = !store.journal().reaches(journal)?;
        let mut before = BTreeMap::new();
        for (lane, mut reading, sessions) in readings {
            reading.is_journal_lost |= is_lost;
            before.extend(sessions.into_iter().map(|session| ((session, lane.clone()), reading.clone())));
        }
        let journal = if is_lost { Mark::default() } else { journal };
        let mut readings = Self { path, is_saved: !is_lost && !is_missing, journal, now, before };
        if is_missing || readings.now.keys().any(|place| !readings.before.contains_key(place)) {
            // With readings here, what they lack was read in another copy. Without, it was read by an earlier version.
            let is_journal_lost = !bytes.is_empty() || store.journal().is_empty()?;
            readings.add_published(campaign, store, is_journal_lost);
        }
        Ok(readings)
    }

    /// Notes the lanes that a run has finished, and forgets those that it has left undone.
    pub fn save(mut self, store: &Store, manifest: &Manifest) -> Result<()> {
        let journal = store.journal().mark()?.unwrap_or(self.journal);
        if self.is_saved && (self.now.is_empty() || journal == self.journal && self.now == self.before) {
            return Ok(());
        }
        let fresh: BTreeSet<_> = fresh_lanes(manifest).map(|(session, lane, _)| (session, lane)).collect();
        for (place, reading) in self.now {
            match fresh.contains(&(&place.0, &place.1)) {
                true => self.before.insert(place, reading),
                false => self.before.remove(&place),
            };
        }
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for ((session, lane), reading) in self.before {
            alike.entry((lane, reading)).or_default().push(session);
        }
        let readings = alike.into_iter().map(|((lane, reading), sessions)| (lane, reading, sessions)).collect();
        let file = File { journal, readings };
        let bytes = serde_json::to_vec(&file).map_err(Error::failed)?;
        store::replace_file(&self.path, bytes).map_err(|error| Error::io(&self.path, error))
    }

    /// A manifest also shows what was read: by a version that kept no readings, or in another copy of the campaign.
    fn add_published(&mut self, campaign: &Campaign, store: &Store, is_journal_lost: bool) {
        let paths = [campaign.out_dir().join(MANIFEST), store.dir().join("published.json")];
        let manifest = paths.iter().find_map(|path| serde_json::from_slice::<Manifest>(&fs::read(path).ok()?).ok());
        let Some(manifest) = manifest else { return };
        self.is_saved = false;
        for (session, lane, model) in fresh_lanes(&manifest).filter(|(.., model)| *model != BUILTIN) {
            let reading = || Reading { model: model.clone(), is_journal_lost, basis: None };
            self.before.entry((session.clone(), lane.clone())).or_insert_with(reading);
        }
    }
}

/// The session, lane and model of each file that is not stale.
fn fresh_lanes(manifest: &Manifest) -> impl Iterator<Item = (&String, &String, &String)> {
    manifest.sessions.iter().flat_map(|session| {
        let fresh = session.lanes.iter().filter(|(_, file)| !file.stale);
        fresh.map(|(lane, file)| (&session.id, lane, &file.summary.extractor))
    })
}

fn current(job: &Job) -> BTreeMap<Place, Reading> {
    let (build, mut readings) = (Digest::of(env!("NOTARIUS_CODE_DIGEST").as_bytes()), BTreeMap::new());
    // Sessions that share a choice of model share their setup, so it is digested once for them all.
    let mut by_setup = BTreeMap::new();
    for session in job.sessions.iter().filter(|session| session.is_selected && !job.profiles.is_empty()) {
        let (id, work) = (&session.session.id, &session.work);
        let lanes = by_setup.entry(std::sync::Arc::as_ptr(&work.setup)).or_insert_with(|| {
            let lanes = work.setup.lanes.iter().filter(|lane| lane.extractor.model.given().name != BUILTIN);
            Vec::from_iter(lanes.map(|lane| {
                let name = &lane.lane().name;
                let policies: Vec<_> = work.policies.iter().filter(|policy| policy.name.starts_with(name)).collect();
                let digest = |roots: &[Digest], parts: &[LanePart]| {
                    let is_part = |short: &str| parts.iter().any(|part| part.word() == short);
                    let listed = policies.iter().filter(|it| it.lane() == name && is_part(it.short_name()));
                    let mut hasher = Hasher::default();
                    roots
                        .iter()
                        .chain(listed.map(|policy| &policy.fingerprint))
                        .for_each(|root| _ = hasher.field(root));
                    hasher.finish()
                };
                let basis = Basis {
                    build,
                    asker: digest(&[lane.extractor.model.digest()], &[LanePart::Extract]),
                    prompt: digest(&[], &[LanePart::Prompt, LanePart::ResponseSchema]),
                    party: build,
                    glossary: digest(&[work.setup.glossary.digest()], &[LanePart::Catalog]),
                    chunks: digest(&[work.setup.sizes.digest(), lane.chunker.digest()], &[]),
                };
                (name, &lane.extractor.model.given().name, basis)
            }))
        });
        let party = Root::Party(id.clone()).input((&session.speakers, &session.table)).digest();
        for &(lane, model, basis) in &*lanes {
            let reading =
                Reading { model: model.clone(), is_journal_lost: false, basis: Some(Basis { party, ..basis }) };
            readings.insert((id.clone(), lane.clone()), reading);
        }
    }
    readings
}
