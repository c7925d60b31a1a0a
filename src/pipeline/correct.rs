//! Lays a session's corrections over its lanes' files. It comes after everything that feeds a prompt.

use super::{Transcript, lane::AnyLane, recipe::Recipe};
use crate::{
    campaign::private_schema,
    engine::{Bytes, Input, Scope, inputs},
    publish::{Found, SessionFile},
};
use stages::{
    dnd::{
        corrections::{self, Corrected, Correction, Effects, Fields, LaneJudge},
        lane::{Known, Lane, Records, validate::ValidateSettings},
        reference::Table,
        spells::Catalog,
    },
    names::Names,
};

/// A lane's file, and what is in it.
pub type LaneFile = (Input<Bytes>, Input<Found>);

/// What all of a session's lanes are corrected with.
pub struct Corrector<'a> {
    pub scope: &'a Scope,
    pub recipe: &'a Recipe,
    pub corrections: &'a Input<Vec<Correction>>,
    pub transcript: &'a Input<Transcript>,
    pub table: &'a Input<Table>,
}

inputs! {
    /// All that a `correct` node takes besides its lane.
    pub struct Draft {
        file: Input<Bytes>,
        corrections: Input<Vec<Correction>>,
        effects: Input<Effects>,
        transcript: Input<Transcript>,
        table: Input<Table>,
        glossary: Input<Names>,
        registry: Input<Names>,
        catalog: Option<Input<Catalog>>,
    }
}

/// A lane's file, and the node that corrected it if one did.
type Done = (LaneFile, Option<Input<Corrected>>);

impl Corrector<'_> {
    /// `files` go with the recipe's lanes. Those that no correction bears on stay as they are, and cost no node.
    pub fn run(&self, files: Vec<Option<LaneFile>>) -> Vec<Option<LaneFile>> {
        let mut done: Vec<Option<Done>> = Vec::new();
        for (lane, file) in self.recipe.lanes.iter().zip(files) {
            let wiring = lane.wiring();
            let source = self.recipe.lanes.iter().position(|it| Some(it.wiring().lane.as_str()) == wiring.grounded_by);
            let corrected = file.and_then(|file| {
                let source = source.map_or(Some(None), |at| done[at].as_ref().map(Some))?;
                self.lane(&**lane, file, source).map_err(|error| self.scope.fail(&wiring.lane, error)).ok()
            });
            done.push(corrected);
        }
        done.into_iter().map(|done| done.map(|(file, _)| file)).collect()
    }

    fn lane(&self, lane: &dyn AnyLane, (file, found): LaneFile, source: Option<&Done>) -> anyhow::Result<Done> {
        let (scope, name, steps) = (self.scope, &lane.wiring().lane, *self.recipe.steps);
        let (source_file, source) = source.map_or((None, None), |((file, _), node)| (Some(file), node.as_ref()));
        let effects = source.map(Input::get).transpose()?.map(|source| source.effects.clone()).unwrap_or_default();
        let (session, records) = parse(&file)?;
        let Some(chosen) = corrections::concerning(name, &records, self.corrections.get()?.iter(), &effects) else {
            return Ok(((file, found), None));
        };
        let registry = source_file.map(parse).transpose()?.map(|(_, all)| corrections::registry(&all.records));
        let draft = Draft {
            file,
            corrections: Input::root(&format!("corrections:{session}"), chosen),
            effects: Input::part("effects", effects, &source),
            transcript: self.transcript.clone(),
            table: self.table.clone(),
            glossary: self.recipe.glossary.clone(),
            registry: Input::part("registry", registry.unwrap_or_default(), &source_file),
            catalog: lane.catalog().cloned(),
        };
        let corrected = lane.correct(scope, steps.correct, &draft)?;
        let extractor = found.get()?.extractor.clone();
        let heading = Input::part("heading", [session, name.clone(), extractor.clone()], &found);
        let file = scope.node(steps.publish_corrected, name, (&heading, &corrected), |(heading, corrected)| {
            let [session, lane, extractor] = heading.get()?;
            SessionFile::new(session, lane, extractor, corrected.get()?.records.clone()).to_bytes()
        })?;
        let Corrected { records: Records { records, rejected }, outcomes, .. } = corrected.get()?;
        let found =
            Found { extractor, records: records.len(), rejected: rejected.len(), corrections: outcomes.clone() };
        Ok(((file, scope.keep(found, &corrected)?), Some(corrected)))
    }
}

impl Draft {
    pub fn corrected<L: Lane>(&self, lane: &L, settings: &ValidateSettings) -> anyhow::Result<Corrected> {
        let known = Known {
            table: self.table.get()?,
            glossary: self.glossary.get()?,
            registry: self.registry.get()?,
            catalog: self.catalog.as_ref().map(Input::get).transpose()?,
        };
        let schema = lane.private_schema().unwrap_or_else(|| private_schema(lane.name()));
        let document = &self.transcript.get()?.document;
        let judge = LaneJudge::new(lane, &schema.json, settings, document, &known);
        Ok(corrections::correct(&judge, parse(&self.file)?.1, document, self.corrections.get()?, self.effects.get()?))
    }
}

fn parse(file: &Input<Bytes>) -> anyhow::Result<(String, Records<Fields>)> {
    let SessionFile { session, records, rejected, .. } = serde_json::from_slice(&file.get()?.0)?;
    Ok((session, Records { records, rejected }))
}
