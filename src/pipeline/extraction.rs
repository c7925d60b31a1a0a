//! The `extract` stage: the one boundary behind which the built-in rules and the models stand.

use super::{
    Ask, Services,
    pieces::{Piece, Pieces},
    policy::Tuned,
    slices::Slices,
};
use crate::{
    engine::{Ambient, Blocked, Bytes, Input, Scope, Step, inputs},
    model::{Identity, Profile, Question},
};
use anyhow::{Context, anyhow};
use stages::{
    chunk::Excerpt,
    dnd::{
        declared::Declared,
        reference::{Briefing, Table},
    },
    names::Names,
    prompt::{Layout, Prompt, Schema},
};
use std::sync::{Arc, LazyLock};

pub type Rules = fn(&Briefing) -> Option<String>;

inputs! {
    /// Who answers for one lane.
    pub struct Extractor {
        /// As outputs name it, and what else tells its answers from another's.
        pub model: Input<(String, Option<Identity>)>,
        pub policy: Input<Tuned<()>>,
        /// `None` for the built-in rules.
        pub asking: Option<(Input<Prompt>, Input<Arc<Schema>>, Ambient<Arc<Profile>>)>,
        pub lane: Ambient<String>,
        pub rules: Ambient<Option<Rules>>,
    }
}

inputs! {
    /// What a session gives one lane's extractor to read.
    pub struct Material {
        pub pieces: Pieces,
        pub table: Input<Table>,
        pub glossary: Input<Slices>,
        pub registry: Option<Input<Slices>>,
        pub catalog: Option<Input<Slices>>,
        /// With the session's place in the campaign.
        pub services: Ambient<(Arc<Services>, usize)>,
    }
}

inputs! {
    /// One chunk's share of the [`Material`].
    pub struct Brief {
        excerpt: Input<Excerpt>,
        pub table: Input<Table>,
        pub glossary: Input<Names>,
        pub registry: Option<Input<Names>>,
        catalog: Option<Input<Names>>,
        place: Ambient<usize>,
    }
}

static NO_NAMES: LazyLock<Names> = LazyLock::new(Names::default);

impl Material {
    pub fn briefs(&self, extractor: &Extractor) -> anyhow::Result<Vec<(&Piece, Brief)>> {
        let layout = extractor.asking.as_ref().map_or(Layout::default(), |(.., profile)| profile.layout);
        let sliced = |slices: Option<&Input<Slices>>, name| {
            slices.map(|slices| Slices::for_prompts(slices, name, layout)).transpose()
        };
        let glossary = Slices::for_prompts(&self.glossary, "glossary slice", layout)?;
        let (registry, catalog) =
            (sliced(self.registry.as_ref(), "registry slice")?, sliced(self.catalog.as_ref(), "catalog slice")?);
        let briefs = self.pieces.get()?.iter().zip(glossary).enumerate().map(|(at, (piece, glossary))| {
            let own = |slices: &Option<Vec<Input<Names>>>| slices.as_ref().map(|slices| slices[at].clone());
            let (excerpt, table) = (piece.excerpt.clone(), self.table.clone());
            (
                piece,
                Brief {
                    excerpt,
                    table,
                    glossary,
                    registry: own(&registry),
                    catalog: own(&catalog),
                    place: Ambient(at),
                },
            )
        });
        Ok(briefs.collect())
    }

    /// The private response for one chunk.
    pub async fn extract(
        &self,
        scope: &Scope,
        step: Step,
        label: &str,
        extractor: &Extractor,
        brief: &Brief,
    ) -> Result<Input<Bytes>, Blocked> {
        let Some((prompt, schema, profile)) = &extractor.asking else {
            return scope.node(step, label, (extractor, brief), |(extractor, brief)| {
                let briefing = brief.briefing()?;
                let response = extractor.rules.and_then(|rules| rules(&briefing));
                Ok(Bytes(response.with_context(|| format!("{} needs a model", *extractor.lane))?.into_bytes()))
            });
        };
        let inputs = (extractor, Ambient((prompt, schema, &**profile)), brief, &self.services);
        let asked = scope.call(
            step,
            label,
            inputs,
            |(extractor, Ambient((prompt, schema, profile)), brief, services), call| {
                let briefing = brief.briefing()?;
                let request =
                    briefing.request(&extractor.lane, prompt.get()?, schema.get()?).map_err(|fault| anyhow!(fault))?;
                let question = Question::new(request, profile, extractor.policy.get()?.bump);
                let (services, session) = &services.0;
                let guess =
                    &|| extractor.rules.and_then(|rules| rules(&briefing)).unwrap_or_else(Declared::empty_response);
                Ok(services.oracle.ask(Ask { question, session: *session, chunk: *brief.place, call, guess }))
            },
        );
        asked.await
    }
}

impl Brief {
    fn briefing(&self) -> anyhow::Result<Briefing<'_>> {
        Ok(Briefing {
            excerpt: self.excerpt.get()?,
            table: self.table.get()?,
            glossary: self.glossary.get()?,
            registry: or_no_names(self.registry.as_ref())?,
            catalog: or_no_names(self.catalog.as_ref())?,
        })
    }
}

pub fn or_no_names(names: Option<&Input<Names>>) -> anyhow::Result<&Names> {
    names.map_or(Ok(&NO_NAMES), Input::get)
}
