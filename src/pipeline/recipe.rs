//! The settings, resolved into the root inputs of a session's lanes.

use super::{
    Policy,
    extraction::{Extractor, Rules},
    identity::Identify,
    lane::{AnyLane, MakeRegistry, TypedLane},
    policy::{Fingerprints, Tuned},
    steps::{LaneSteps, Steps, Wiring},
};
use crate::{
    Campaign, Error, Result,
    campaign::{BUILTIN, Bumps, Chunker, LaneSettings, private_schema},
    engine::{Ambient, Input, inputs},
    error::suggestion,
    model::Profile,
};
use stages::{
    chunk::Sizes,
    dnd::{
        combat_turns::CombatTurns,
        declared::{Declared, is_plain_name},
        item_occurrences::ItemOccurrences,
        items::Items,
        lane::{Lane, validate::CHAIN},
        npc_interactions::NpcInteractions,
        npcs::Npcs,
        scene_chunker,
        scenes::Scenes,
        spells::{Catalog, Spells},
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

/// A lane that the campaign has, before a model is chosen for it.
pub struct Blueprint {
    pub wiring: Wiring,
    pub rules: Option<Rules>,
    pub identify: Identify,
    build: Box<Build>,
}

type Build = dyn Fn(&mut Chef<'_>, &Blueprint, LaneSteps) -> Result<Box<dyn AnyLane>>;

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

/// The seven lanes and the campaign's own, whose prompts are added to `library`.
pub fn blueprints(campaign: &Campaign, library: &mut Library) -> Result<Vec<Blueprint>> {
    let mut lanes = vec![
        Blueprint::new(Npcs, Some(|briefing| Npcs.builtin(briefing)), None, Some(Npcs::registry)),
        Blueprint::new(Spells, Some(|briefing| Spells.builtin(briefing)), Some("npcs"), None),
        Blueprint::new(CombatTurns, Some(|briefing| CombatTurns.builtin(briefing)), Some("npcs"), None),
        Blueprint::new(NpcInteractions, Some(|briefing| NpcInteractions.builtin(briefing)), Some("npcs"), None),
        Blueprint::new(Items, Some(|briefing| Items.builtin(briefing)), None, Some(Items::registry)),
        Blueprint::new(ItemOccurrences, Some(|briefing| ItemOccurrences.builtin(briefing)), Some("items"), None),
        Blueprint::new(Scenes, Some(|briefing| Scenes.builtin(briefing)), None, None),
    ];
    let built_in: Vec<_> =
        lanes.iter().map(|lane| lane.wiring.lane.clone()).chain([scene_chunker::NAME.to_owned()]).collect();
    for (name, settings) in &campaign.settings.lanes {
        let error = |key: &str, message: String| campaign.settings_file.error_at(&["lanes", name, key], message);
        if built_in.contains(name) {
            if let Some(key) = idle_setting(name, settings) {
                return Err(error(key, format!("`{key}` does not apply to `{name}`")).hinting("remove it"));
            }
        } else if let Some(fields) = &settings.fields {
            if !is_plain_name(name) || ["shared", "declared"].contains(&name.as_str()) {
                return Err(error("fields", format!("`{name}` cannot name a lane"))
                    .hinting("use up to 40 lower-case letters, digits and `_`, and neither `shared` nor `declared`"));
            }
            let lane = Declared::new(name, fields.clone(), settings.identity.clone())
                .map_err(|(key, message)| error(key, message))?;
            add_prompt(library, &lane, settings.task.as_deref()).map_err(|message| error("task", message))?;
            lanes.push(Blueprint::new(lane, None, None, None));
        } else {
            let hint = suggestion(name, built_in.iter().map(String::as_str)).unwrap_or_default();
            return Err(error("task", format!("there is no lane `{name}`"))
                .hinting(format!("{hint} (a lane of your own needs `fields`)")));
        }
    }
    for lane in &mut lanes {
        lane.wiring.chunker =
            campaign.settings.lanes.get(&lane.wiring.lane).and_then(|lane| lane.chunker).unwrap_or(lane.wiring.chunker);
    }
    Ok(lanes)
}

impl Blueprint {
    fn new<L: Lane + Clone>(
        lane: L,
        rules: Option<Rules>,
        grounded_by: Option<&'static str>,
        registry: Option<MakeRegistry<L::Fields>>,
    ) -> Self {
        let wiring = Wiring {
            lane: lane.name().to_owned(),
            chunker: if lane.name() == Scenes.name() { Chunker::Scenes } else { Chunker::Content },
            grounded_by,
            has_registry: registry.is_some(),
            uses_catalog: lane.name() == Spells.name(),
        };
        Self {
            wiring,
            rules,
            identify: Identify::new(lane.clone()),
            build: Box::new(move |chef, blueprint, steps| chef.lane(lane.clone(), blueprint, steps, registry)),
        }
    }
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

    fn lane<L: Lane>(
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
            normalize: prints.policy(
                "normalize",
                "normalize",
                &part("normalize_policy", "normalize"),
                bumps.normalize,
                settings.normalize.settings(),
            ),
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
            normalize: prints.policy(
                "normalize",
                "normalize",
                &part("normalize_policy", "normalize"),
                bumps.normalize,
                merging,
            ),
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

fn part(scoped: &str, value: &str) -> [(String, String); 1] {
    [(scoped.to_owned(), value.to_owned())]
}

/// A setting that would do nothing for this built-in lane, which the user would want to hear.
fn idle_setting(lane: &str, settings: &LaneSettings) -> Option<&'static str> {
    let (is_chunker, is_scenes) = (lane == scene_chunker::NAME, lane == Scenes.name());
    let validate = &settings.validate;
    let idle = [
        ("fields", settings.fields.is_some()),
        ("task", settings.task.is_some()),
        ("identity", settings.identity.is_some()),
        ("chunker", settings.chunker.is_some_and(|chunker| is_chunker || (is_scenes && chunker == Chunker::Content))),
        ("enabled", is_chunker && settings.enabled.is_some()),
        ("validate", is_chunker && validate.unknown_names.or(validate.unrelated_evidence).is_some()),
    ];
    idle.into_iter().find(|(_, is_idle)| *is_idle).map(|(key, _)| key)
}

/// A declared lane's prompt is the `declared` folder, its task and its fields, under any files of its own.
fn add_prompt(library: &mut Library, lane: &Declared, task: Option<&str>) -> Result<(), String> {
    let name = lane.name();
    let task = match (task.filter(|task| !task.trim().is_empty()), library.contains_key(&format!("{name}/task.md"))) {
        (None, false) => return Err(format!("`{name}` needs a `task`, or the file prompts/{name}/task.md")),
        (Some(task), false) if task.contains("{{") => {
            return Err(format!("a `task` cannot hold `{{{{`; slots belong in prompts/{name}/task.md"));
        }
        (task, _) => format!("Task: {}", task.unwrap_or_default()),
    };
    let common =
        library.iter().filter_map(|(path, text)| Some((path.strip_prefix("declared/")?.to_owned(), text.clone())));
    let files: Vec<_> = common
        .chain([("task.md".to_owned(), task.into()), ("fields.md".to_owned(), lane.field_guide().into())])
        .collect();
    for (file, text) in files {
        library.entry(format!("{name}/{file}")).or_insert(text);
    }
    Ok(())
}
