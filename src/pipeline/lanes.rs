//! A session's lanes, run in waves. A wave asks all that can be asked, so that its questions can travel together,
//! and the next one begins when they are answered.

use super::{
    Transcript,
    chunks::{self, Reports},
    extractor::Extractor,
    material::Material,
    merge::{self, Merged, ToMerge},
    notes,
    pieces::Pieces,
    setup::SessionSetup,
    slices::{self, PeopleSlices, Slices},
};
use crate::{
    campaign::Chunker,
    engine::{Blocked, Input, Scope, Step},
};
use futures::future::{OptionFuture, join_all, join3};
use stages::{
    chunk::Cuts,
    dnd::{
        lane::reconcile::SameNames,
        reference::{Registry, Table},
    },
};
use std::{collections::HashMap, sync::Mutex};
use store::lock;

/// `None` until the work has been tried.
type Tried<T> = Option<Result<T, Blocked>>;

/// One way of cutting the session, with each chunk's share of the glossary.
struct Cut {
    /// Tells its nodes from those of the other ways.
    label: &'static str,
    pieces: Pieces,
    glossary: Input<Slices>,
    /// `None` where only the built-in rules read it.
    people: Option<Input<PeopleSlices>>,
    /// The chunks of the scene chunker about which the replies were of no use.
    gaps: Reports,
    /// The slices of each registry, made once however many lanes ask.
    registries: Mutex<HashMap<Step, Result<Input<Slices>, Blocked>>>,
}

struct Progress<'a> {
    scope: &'a Scope,
    setup: &'a SessionSetup,
    table: &'a Input<Table>,
    /// For the models, if any is asked.
    by_content: Option<Cut>,
    /// For the built-in rules, which have no limit on what they read, and weigh names and fights over the session.
    whole: Option<Cut>,
    by_scenes: Tried<Cut>,
    /// These three go with the setup's lanes.
    reports: Vec<Tried<Reports>>,
    same: Vec<Tried<Option<Input<Vec<SameNames>>>>>,
    merged: Vec<Tried<Merged>>,
}

/// For each lane of `setup`, its records, unless it failed.
pub async fn run(
    scope: &Scope,
    setup: &SessionSetup,
    table: &Input<Table>,
    transcript: &Input<Transcript>,
) -> Result<Vec<Option<Merged>>, Blocked> {
    let (steps, lanes) = (setup.steps, setup.lanes.len());
    let on_content = setup.lanes.iter().filter(|lane| *lane.chunker.given() == Chunker::Content);
    let extractors = on_content.map(|lane| &lane.extractor).chain(setup.scene_chunker.iter().map(|it| &it.extractor));
    let by_content = extractors.clone().any(|extractor| extractor.prompt.is_some()).then(|| {
        let cuts = scope.node(steps.chunk, "", (transcript, &setup.sizes), |(transcript, sizes)| {
            Ok(Cuts::by_content(&transcript.get()?.document, sizes.get()?))
        })?;
        Cut::new(scope, setup, steps.glossary, "content", Pieces::new(transcript.clone(), cuts), Some(table))
    });
    let whole = extractors.clone().any(|extractor| extractor.prompt.is_none()).then(|| {
        let cuts = scope.node(steps.chunk, "whole", transcript, |it| Ok(Cuts::none(&it.get()?.document)))?;
        Cut::new(scope, setup, steps.glossary, "whole", Pieces::new(transcript.clone(), cuts), None)
    });
    let (by_content, whole) = (by_content.transpose()?, whole.transpose()?);
    let (reports, same, merged) = (vec![None; lanes], vec![None; lanes], vec![None; lanes]);
    let mut progress = Progress { scope, setup, table, by_content, whole, by_scenes: None, reports, same, merged };
    while progress.ask_a_wave().await {
        for at in 0..lanes {
            if progress.merged[at].is_none() {
                progress.merged[at] = progress.merge(at).await;
            }
        }
    }
    Ok(progress.merged.into_iter().map(|merged| merged?.ok()).collect())
}

impl Cut {
    fn new(
        scope: &Scope,
        setup: &SessionSetup,
        step: Step,
        label: &'static str,
        pieces: Pieces,
        table: Option<&Input<Table>>,
    ) -> Result<Self, Blocked> {
        let glossary = slices::of_glossary(scope, step, label, &pieces, &setup.glossary)?;
        let people = table.map(|table| slices::of_table(scope, step, label, &pieces, table)).transpose()?;
        Ok(Self { label, pieces, glossary, people, gaps: Vec::new(), registries: Mutex::default() })
    }
}

impl Progress<'_> {
    /// False if there was nothing left to ask.
    async fn ask_a_wave(&mut self) -> bool {
        let scenes = OptionFuture::from(self.by_scenes.is_none().then(|| self.cut_scenes()));
        let lanes = || 0..self.reports.len();
        let reports = lanes().map(|at| OptionFuture::from(self.reports[at].is_none().then(|| self.report(at))));
        let same = lanes().map(|at| OptionFuture::from(self.same[at].is_none().then(|| self.reconcile(at))));
        // The names come first, so that in a request which has both, the recap can follow their spellings.
        let (scenes, same, reports) = join3(scenes, join_all(same), join_all(reports)).await;
        let any = scenes.is_some() | fill(&mut self.same, same) | fill(&mut self.reports, reports);
        self.by_scenes = self.by_scenes.take().or(scenes);
        any
    }

    async fn cut_scenes(&self) -> Result<Cut, Blocked> {
        let chunker = self.setup.scene_chunker.as_ref().ok_or(Blocked)?;
        let read = self.read_by(&chunker.extractor)?;
        let (cuts, gaps) = chunks::cut_scenes(self.scope, chunker, &self.setup.sizes, self.material(read)).await?;
        let mut readers = self.setup.lanes.iter().filter(|lane| *lane.chunker.given() == Chunker::Scenes);
        let table = readers.any(|lane| lane.extractor.prompt.is_some()).then_some(self.table);
        let cut = Cut::new(self.scope, self.setup, chunker.steps.glossary, "scenes", read.pieces.cut_at(cuts), table)?;
        Ok(Cut { gaps, ..cut })
    }

    /// `None` if the lane at `at` has to wait for another wave.
    async fn report(&self, at: usize) -> Tried<Reports> {
        let setup = &self.setup.lanes[at];
        if !setup.lane().written_from().is_empty() {
            return self.recap(at).await;
        }
        let (cut, registry) = (self.cut(at)?, if setup.is_one_pass() { Ok(None) } else { self.registry(at)? });
        let reports = async {
            let (cut, registry) = (cut?, registry?);
            let (scope, pieces, mut material) = (self.scope, &cut.pieces, self.material(cut));
            if let Some((step, catalog)) = setup.steps.catalog.zip(setup.checks.catalog.as_ref()) {
                material.catalog = Some(slices::of_catalog(scope, step, pieces, catalog)?);
            }
            if let Some((source, registry)) = self.source(at).zip(registry) {
                let step = self.setup.lanes[source].steps.registry_slice.ok_or(Blocked)?;
                let slice = || slices::of_registry(scope, step, cut.label, pieces, registry);
                material.registry = Some(lock(&cut.registries).entry(step).or_insert_with(slice).clone()?);
            }
            let mut reports = chunks::report(scope, setup, material, registry).await?;
            reports.extend(cut.gaps.iter().cloned());
            Ok(reports)
        };
        Some(reports.await)
    }

    async fn recap(&self, at: usize) -> Tried<Reports> {
        let (setup, mut sources) = (&self.setup.lanes[at], Vec::new());
        for (other, merged) in self.setup.lanes.iter().zip(&self.merged) {
            if setup.lane().is_written_from(other.lane()) {
                let Ok((records, ..)) = merged.as_ref()? else { return Some(Err(Blocked)) };
                sources.push((&other.checks.lane, records));
            }
        }
        let Ok(cut) = self.read_by(&setup.extractor) else { return Some(Err(Blocked)) };
        Some(notes::recap(self.scope, setup, sources, &cut.pieces.cuts).await)
    }

    async fn reconcile(&self, at: usize) -> Tried<Option<Input<Vec<SameNames>>>> {
        let setup = &self.setup.lanes[at];
        let Some(reconciler) = setup.reconciler.as_ref().zip(setup.steps.reconcile) else { return Some(Ok(None)) };
        Some(match self.reports[at].as_ref()? {
            Ok(reports) => notes::reconcile(self.scope, setup, reconciler, reports).await,
            Err(Blocked) => Err(Blocked),
        })
    }

    /// `None` if the lane at `at` has to wait for another wave.
    async fn merge(&self, at: usize) -> Tried<Merged> {
        let (reports, cut, registry) = (self.reports[at].as_ref()?, self.cut(at)?, self.registry(at)?);
        let same = self.same[at].as_ref()?;
        let merged = async {
            let same = same.as_ref().map_err(|_| Blocked)?.as_ref();
            let Cut { pieces: Pieces { transcript, cuts, .. }, glossary, .. } = cut?;
            let (reports, registry) = (reports.as_ref().map_err(|_| Blocked)?, registry?);
            let given = ToMerge { reports, transcript, cuts, table: self.table, glossary, registry, same };
            merge::run(self.scope, &self.setup.lanes[at], given).await
        };
        Some(merged.await)
    }

    fn cut(&self, at: usize) -> Tried<&Cut> {
        match self.setup.lanes[at].chunker.given() {
            Chunker::Content => Some(self.read_by(&self.setup.lanes[at].extractor)),
            Chunker::Scenes => self.by_scenes.as_ref().map(|cut| cut.as_ref().map_err(|_| Blocked)),
        }
    }

    fn read_by(&self, extractor: &Extractor) -> Result<&Cut, Blocked> {
        if extractor.prompt.is_some() { &self.by_content } else { &self.whole }.as_ref().ok_or(Blocked)
    }

    /// The place of the lane that grounds the one at `at`.
    fn source(&self, at: usize) -> Option<usize> {
        self.setup.position(self.setup.lanes[at].lane().grounded_by()?)
    }

    /// The registry that grounds the lane at `at`, if one does.
    fn registry(&self, at: usize) -> Tried<Option<&Input<Registry>>> {
        let Some(source) = self.source(at) else { return Some(Ok(None)) };
        Some(self.merged[source].as_ref()?.as_ref().map(|(_, registry, _)| registry.as_ref()).map_err(|_| Blocked))
    }

    fn material(&self, Cut { pieces, glossary, people, .. }: &Cut) -> Material {
        let (pieces, table, glossary) = (pieces.clone(), self.table.clone(), glossary.clone());
        Material { pieces, table, glossary, registry: None, catalog: None, people: people.clone() }
    }
}

/// Takes in what a wave has done, and tells whether that is anything.
fn fill<T>(all: &mut [Tried<T>], done: Vec<Option<Tried<T>>>) -> bool {
    let done = all.iter_mut().zip(done).filter_map(|(place, done)| Some(place.insert(done??)));
    done.count() > 0
}
