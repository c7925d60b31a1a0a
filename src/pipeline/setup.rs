//! The settings, resolved into the root inputs of a session's lanes.

use super::{
    extractor::{Extractor, Model},
    fingerprints::{Fingerprints, Versioned},
    roots::{LanePart, Root},
    steps::{LaneSteps, SceneSteps, SessionSteps, Steps},
};
use crate::{
    Error, Result,
    campaign::{Bumps, Campaign, Chunker, LaneSettings},
    engine::Input,
    inputs,
    model::Profile,
    publish::Policy,
};
use serde::Serialize;
use stages::{
    chunk::Sizes,
    dnd::{
        lane::{
            Holds, Lane, LaneRecord, NormalizeSettings, Role,
            schema::{self, Citing},
            validate::ValidateSettings,
        },
        reference::Catalog,
        scene_chunker,
        scenes::Scene,
    },
    names::Names,
    prompt::{Library, Prompt, Schema},
};
use std::sync::Arc;

inputs! {
    /// All that a session's group takes, apart from what is the session's own.
    pub struct SessionSetup {
        pub sizes: Input<Sizes>,
        pub glossary: Input<Names>,
        pub scene_chunker: Option<SceneChunkerSetup>,
        /// Each after the lanes that it needs.
        pub lanes: Vec<LaneSetup>,
        pub steps: SessionSteps,
    }
}

inputs! {
    pub struct LaneSetup {
        pub checks: LaneChecks,
        pub chunker: Input<Chunker>,
        pub extractor: Extractor,
        pub mapping: Input<Versioned<()>>,
        pub normalize: Input<Versioned<NormalizeSettings>>,
        pub steps: LaneSteps,
    }
}

inputs! {
    /// A lane, and what it validates its records with.
    pub struct LaneChecks {
        pub lane: Input<Arc<Lane>>,
        pub validate: Input<Versioned<ValidateSettings>>,
        pub catalog: Option<Input<Catalog>>,
    }
}

inputs! {
    pub struct SceneChunkerSetup {
        pub extractor: Extractor,
        pub mapping: Input<Versioned<()>>,
        pub normalize: Input<Versioned<SceneMerging>>,
        pub steps: SceneSteps,
    }
}

#[derive(Serialize)]
pub struct SceneMerging {
    pub merge_within: usize,
}

/// Makes one [`SessionSetup`], and lists the policies and profiles that it uses.
pub struct SetupBuilder<'a> {
    pub campaign: &'a Campaign,
    pub library: &'a Library,
    pub catalog: &'a Input<Catalog>,
    /// The profile that the command or the session puts in place of the lanes' own.
    pub model: Option<&'a str>,
    pub policies: Vec<Policy>,
    pub profiles: Vec<Arc<Profile>>,
}

impl SessionSetup {
    /// The place of the lane with this name.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.lanes.iter().position(|setup| setup.lane().name == name)
    }
}

impl LaneSetup {
    pub fn lane(&self) -> &Arc<Lane> {
        self.checks.lane.given()
    }
}

impl SetupBuilder<'_> {
    pub fn session(&mut self, lanes: &[Arc<Lane>], steps: &Steps) -> Result<SessionSetup> {
        let settings = &self.campaign.settings;
        let needs_scenes = lanes.iter().any(|lane| self.chunker(lane) == Chunker::Scenes);
        Ok(SessionSetup {
            sizes: Root::Chunks.input(settings.chunks.clone()),
            glossary: Root::Glossary.input(settings.glossary.iter().cloned().collect()),
            lanes: lanes.iter().map(|lane| self.lane(lane, steps.lanes[&lane.name])).collect::<Result<_>>()?,
            scene_chunker: needs_scenes.then(|| self.scene_chunker(steps.scene_chunker)).transpose()?,
            steps: steps.session,
        })
    }

    /// The profile that answers for `lane`; `None` for the built-in rules.
    pub fn profile(&self, lane: &str) -> Option<&Arc<Profile>> {
        let settings = &self.campaign.settings;
        let of_lane = |lane| settings.lanes.get(lane).and_then(|lane| lane.model.as_deref());
        let own = of_lane(lane).or_else(|| of_lane(Scene::LANE).filter(|_| lane == scene_chunker::NAME));
        settings.models.get(self.model.or(own).or(settings.model.as_deref())?)
    }

    pub fn chunker(&self, lane: &Lane) -> Chunker {
        match lane.role {
            Role::Scenes => Chunker::Scenes,
            _ => self.settings(&lane.name).0.chunker.unwrap_or_default(),
        }
    }

    fn lane(&mut self, lane: &Arc<Lane>, steps: LaneSteps) -> Result<LaneSetup> {
        let (name, chunker, catalog) = (&lane.name, self.chunker(lane), self.catalog);
        let (settings, bumps) = self.settings(name);
        let extractor = self.extractor(name, lane.is_declared, || schema::private(lane, Citing::Ranges))?;
        let mut prints = Fingerprints::new(name, lane.is_declared, &mut self.policies);
        let catalog = (lane.holds(Holds::Spell))
            .then(|| prints.list(LanePart::Catalog.word(), "the official spells and [[spells]]", catalog.clone()));
        let mapping = prints.mapping(bumps);
        let normalize = prints.normalize(bumps, settings.normalize.settings());
        let validate = prints.validate(bumps, settings.validate.settings());
        let root = |part| Root::Lane(name.clone(), part);
        let checks = LaneChecks { lane: root(LanePart::Fields).input(lane.clone()), validate, catalog };
        Ok(LaneSetup { checks, chunker: root(LanePart::Chunker).input(chunker), extractor, mapping, normalize, steps })
    }

    fn scene_chunker(&mut self, steps: SceneSteps) -> Result<SceneChunkerSetup> {
        let name = scene_chunker::NAME;
        let (settings, bumps) = self.settings(name);
        let extractor = self.extractor(name, false, scene_chunker::response_schema)?;
        let mut prints = Fingerprints::new(name, false, &mut self.policies);
        let merging = SceneMerging { merge_within: settings.normalize.settings().merge_within };
        Ok(SceneChunkerSetup {
            extractor,
            mapping: prints.mapping(bumps),
            normalize: prints.normalize(bumps, merging),
            steps,
        })
    }

    fn extractor(&mut self, lane: &str, is_declared: bool, schema: impl FnOnce() -> Schema) -> Result<Extractor> {
        let (profile, library, bumps) = (self.profile(lane).cloned(), self.library, self.settings(lane).1);
        self.profiles.extend(profile.clone());
        let mut prints = Fingerprints::new(lane, is_declared, &mut self.policies);
        let model = Model::new(profile.clone());
        let model = prints.list("model", model.name.clone(), Root::Model.input(model));
        let policy = prints.extract(bumps);
        let Some(profile) = profile else { return Ok(Extractor { model, policy, prompt: None }) };
        let prompt = Prompt::load(library, lane, profile.layout)
            .map_err(|error| Error::usage(error).hinting("correct the file, or delete it to use the shipped one"))?;
        let prompt = prints.content(LanePart::Prompt, prompt.manifest(), prompt);
        prints.note_settings(serde_json::json!({"layout": profile.layout}));
        let schema = prints.content(LanePart::ResponseSchema, "the private schema", Arc::new(schema()));
        Ok(Extractor { model, policy, prompt: Some((prompt, schema)) })
    }

    fn settings(&self, lane: &str) -> (LaneSettings, Bumps) {
        let settings = &self.campaign.settings;
        (settings.lanes.get(lane).cloned().unwrap_or_default(), settings.bumps.get(lane).copied().unwrap_or_default())
    }
}
