//! The settings, resolved into the root inputs of a session's lanes.

use super::{
    Policy,
    blueprint::Blueprint,
    extraction::{Extractor, Rules},
    lane::{AnyLane, MakeRegistry, TypedLane},
    policy::{Fingerprints, Tuned},
    steps::{LaneSteps, Steps},
};
use crate::{
    Campaign, Error, Result,
    campaign::{BUILTIN, Bumps, Chunker, LaneSettings, private_schema},
    engine::{Ambient, Input, inputs},
    model::Profile,
};
use stages::{
    chunk::Sizes,
    dnd::{
        lane::{Lane, validate::CHAIN},
        scene_chunker,
        scenes::Scenes,
        spells::Catalog,
    },
    names::Names,
    prompt::{Library, Prompt, Schema},
};
use std::sync::Arc;

inputs! {
    /// All that a session's group takes, apart from what is the session's own.
    pub struct Recipe {
        pub sizes: Input<Sizes>,
        pub glossary: Input<Names>,
        pub scene_chunker: Option<SceneChunker>,
        /// Each after the lane that grounds it.
        pub lanes: Vec<Box<dyn AnyLane>>,
        pub steps: Ambient<Steps>,
    }
}

inputs! {
    pub struct SceneChunker {
        pub extractor: Extractor,
        pub mapping: Input<Tuned<()>>,
        /// Its setting is `merge_within`.
        pub normalize: Input<Tuned<SceneMerging>>,
    }
}

#[derive(serde::Serialize)]
pub struct SceneMerging {
    pub merge_within: usize,
}

/// Makes one [`Recipe`].
pub struct Chef<'a> {
    pub campaign: &'a Campaign,
    pub library: &'a Library,
    pub catalog: &'a Input<Catalog>,
    pub steps: Steps,
    /// The profile that the command or the session puts in place of the lanes' own.
    pub model: Option<&'a str>,
    pub policies: Vec<Policy>,
    pub profiles: Vec<Arc<Profile>>,
}

impl Chef<'_> {
    pub fn recipe(&mut self, lanes: &[(&Blueprint, LaneSteps)]) -> Result<Recipe> {
        let settings = &self.campaign.settings;
        let needs_scenes = lanes.iter().any(|(lane, _)| lane.wiring.chunker == Chunker::Scenes);
        Ok(Recipe {
            sizes: Input::root("chunks", settings.chunks.clone()),
            glossary: Input::root("glossary", settings.glossary.iter().cloned().collect()),
            lanes: lanes.iter().map(|(lane, steps)| (lane.build)(self, lane, *steps)).collect::<Result<_>>()?,
            scene_chunker: needs_scenes.then(|| self.scene_chunker()).transpose()?,
            steps: Ambient(self.steps),
        })
    }

    /// The profile that answers for `lane`; `None` for the built-in rules.
    pub fn profile(&self, lane: &str) -> Option<&Arc<Profile>> {
        let settings = &self.campaign.settings;
        let of_lane = |lane| settings.lanes.get(lane).and_then(|lane| lane.model.as_deref());
        let own = of_lane(lane).or_else(|| of_lane(Scenes.name()).filter(|_| lane == scene_chunker::NAME));
        settings.models.get(self.model.or(own).or(settings.model.as_deref())?)
    }

    pub fn lane<L: Lane>(
        &mut self,
        lane: L,
        blueprint: &Blueprint,
        steps: LaneSteps,
        registry: Option<MakeRegistry<L::Fields>>,
    ) -> Result<Box<dyn AnyLane>> {
        let name = blueprint.wiring.lane.as_str();
        let (settings, bumps) = self.settings(name);
        let extractor = self.extractor(name, bumps, blueprint.rules, || {
            lane.private_schema().unwrap_or_else(|| private_schema(name))
        })?;
        let catalog = self.catalog.clone();
        let mut prints = self.fingerprints(name, blueprint.rules.is_some());
        let validators = CHAIN.map(|validator| (format!("{validator}_policy"), format!("validator.{validator}")));
        Ok(Box::new(TypedLane {
            catalog: blueprint
                .wiring
                .uses_catalog
                .then(|| prints.list("catalog", "the official spells and [[spells]]", catalog)),
            mapping: mapping(&mut prints, bumps),
            normalize: normalize(&mut prints, bumps, settings.normalize.settings()),
            validate: prints.policy("validate", "validate", &validators, bumps.validate, settings.validate.settings()),
            lane: Input::root(&format!("{name}.fields"), lane),
            chunker: Input::root(&format!("{name}.chunker"), blueprint.wiring.chunker),
            extractor,
            wiring: Ambient(blueprint.wiring.clone()),
            steps: Ambient((steps, self.steps.publish)),
            registry: Ambient(registry),
        }))
    }

    fn scene_chunker(&mut self) -> Result<SceneChunker> {
        let name = scene_chunker::NAME;
        let (settings, bumps) = self.settings(name);
        let extractor = self
            .extractor(name, bumps, Some(|briefing| Some(scene_chunker::builtin(briefing))), || private_schema(name))?;
        let mut prints = self.fingerprints(name, true);
        let merging = SceneMerging { merge_within: settings.normalize.settings().merge_within };
        Ok(SceneChunker {
            extractor,
            mapping: mapping(&mut prints, bumps),
            normalize: normalize(&mut prints, bumps, merging),
        })
    }

    fn extractor(
        &mut self,
        lane: &str,
        bumps: Bumps,
        rules: Option<Rules>,
        schema: impl FnOnce() -> Schema,
    ) -> Result<Extractor> {
        let (profile, library) = (self.profile(lane).cloned(), self.library);
        self.profiles.extend(profile.clone());
        let mut prints = self.fingerprints(lane, rules.is_some());
        let identity = profile.as_ref().map(|profile| profile.identity());
        let name = identity.as_ref().map_or(BUILTIN.to_owned(), |model| {
            model.revision.as_ref().map_or(model.name.clone(), |revision| format!("{}@{revision}", model.name))
        });
        let model = prints.list("model", &name, Input::root("model", (name.clone(), identity)));
        let policy = prints.policy("extract", "extract", &part("extract_policy", "extract"), bumps.extract, ());
        let asking = profile.map(|profile| {
            let prompt = Prompt::load(library, lane, profile.layout).map_err(|error| {
                Error::usage(error).hinting("correct the file, or delete it to use the shipped one")
            })?;
            let prompt = prints.content("prompt", format!("prompts/{lane}/prompt.toml"), prompt);
            prints.note_settings(serde_json::json!({"layout": profile.layout}));
            Ok::<_, Error>((
                prompt,
                prints.content("response_schema", "the private schema", Arc::new(schema())),
                Ambient(profile),
            ))
        });
        Ok(Extractor {
            model,
            policy,
            asking: asking.transpose()?,
            lane: Ambient(lane.to_owned()),
            rules: Ambient(rules),
        })
    }

    fn settings(&self, lane: &str) -> (LaneSettings, Bumps) {
        let settings = &self.campaign.settings;
        (settings.lanes.get(lane).cloned().unwrap_or_default(), settings.bumps.get(lane).copied().unwrap_or_default())
    }

    fn fingerprints<'a>(&'a mut self, lane: &'a str, is_built_in: bool) -> Fingerprints<'a> {
        Fingerprints { lane, family: if is_built_in { "dnd" } else { "declared" }, listed: &mut self.policies }
    }
}

fn mapping(prints: &mut Fingerprints, bumps: Bumps) -> Input<Tuned<()>> {
    prints.policy("mapping", "extract", &part("mapping_policy", "extract_mapping"), bumps.mapping, ())
}

fn normalize<S: serde::Serialize>(prints: &mut Fingerprints, bumps: Bumps, settings: S) -> Input<Tuned<S>> {
    prints.policy("normalize", "normalize", &part("normalize_policy", "normalize"), bumps.normalize, settings)
}

fn part(scoped: &str, value: &str) -> [(String, String); 1] {
    [(scoped.to_owned(), value.to_owned())]
}
