//! The hot stages, on one thread, over the whole campaign.

use crate::generate::transcripts;
use stages::{
    chunk::{Chunk, Cuts, Sizes},
    dnd::{
        self,
        lane::{self, Known, Lane, Merging, NormalizeSettings, Role, validate},
        reference::{Briefing, Catalog, Table},
    },
    document::Document,
    names::Names,
    read::{self, Source},
};
use std::{fs, path::Path, sync::Arc};

pub fn time(dir: &Path) -> anyhow::Result<()> {
    let files = transcripts(dir)?.into_iter().map(|path| Ok((path.display().to_string(), fs::read(path)?)));
    let files = files.collect::<anyhow::Result<Vec<_>>>()?;
    let documents: Vec<_> = each("read", &files, |(name, bytes)| {
        Ok(Arc::new(Document { source_id: name.clone(), units: read::file(Source { name, bytes })?.units }))
    })?;
    let cuts =
        each("chunk", &documents, |document| Ok((document.clone(), Cuts::by_content(document, &Sizes::default()))))?;
    let chunks = cuts
        .iter()
        .flat_map(|(document, cuts)| cuts.spans.iter().map(|span| Chunk::new(document.clone(), span.clone())));
    let chunks: Vec<_> = chunks.collect();
    let excerpts = each("number and fold the lines", &chunks, |chunk| {
        let excerpt = chunk.excerpt();
        excerpt.folded();
        Ok(excerpt)
    })?;
    let catalog = Catalog::default();
    let spells = each("slice the catalog", &excerpts, |excerpt| Ok(catalog.named_in(excerpt.folded())))?;

    let (table, none) = (&Table::default(), &Names::default());
    let outlines: Vec<_> = excerpts.iter().map(|_| Default::default()).collect();
    let briefings = excerpts.iter().zip(&spells).zip(&outlines).map(|((excerpt, catalog), outline)| Briefing {
        excerpt,
        table,
        glossary: none,
        registry: none,
        catalog,
        outline,
    });
    let work: Vec<_> = chunks.iter().zip(briefings).collect();
    let known = Known { table, glossary: none, registry: none, catalog: Some(&catalog) };
    let mut lanes = dnd::lanes().iter().filter(|lane| lane.builtin.is_some() && !matches!(lane.role, Role::Scenes));
    lanes.try_for_each(|lane| time_lane(lane, &work, &cuts, &known))
}

fn time_lane(
    lane: &Lane,
    work: &[(&Chunk, Briefing)],
    cuts: &[(Arc<Document>, Cuts)],
    known: &Known,
) -> anyhow::Result<()> {
    let name = &lane.name;
    let responses = each(&format!("{name}: builtin"), work, |(chunk, briefing)| {
        Ok((*chunk, lane.builtin.as_ref().map(|rules| rules(briefing)).unwrap_or_default()))
    })?;
    let checked = each(&format!("{name}: map, validate"), &responses, |(chunk, response)| {
        Ok((
            chunk.source_id(),
            validate::mapped(lane, &Default::default(), lane::map(lane, response, chunk)?, chunk, known, true),
        ))
    })?;
    let sessions: Vec<_> = checked.chunk_by(|a, b| a.0 == b.0).zip(cuts).collect();
    let merged = each(&format!("{name}: normalize"), &sessions, |(chunks, (_, cuts))| {
        let records = chunks.iter().map(|(_, records)| records);
        let (settings, positions) = (&NormalizeSettings::default(), &cuts.positions());
        Ok(lane::normalize(&Merging { lane, settings, positions, known, same: None }, records))
    });
    merged.map(drop)
}

fn each<A, B>(name: &str, inputs: &[A], work: impl Fn(&A) -> anyhow::Result<B>) -> anyhow::Result<Vec<B>> {
    crate::time(name, 3, |_| Ok(()), || inputs.iter().map(&work).collect())
}
