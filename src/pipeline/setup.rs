//! The settings, resolved into the root inputs of a session's lanes.

use super::{
    extractor::{Extractor, Model},
    fingerprints::{Fingerprints, Versioned},
    roots::{LanePart, Root},
    steps::{LaneSteps, SceneSteps, SessionSteps, Steps, Wiring, is_threads},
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
            Holds, Lane, LaneRecord, NormalizeSettings, Role, reconcile,
            schema::{self, Citing},
            validate::ValidateSettings,
        },
        reference::Catalog,
        scene_chunker,
        scenes::Scene,
        threads,
    },
    names::Names,
    prompt::{Layout, Loader, Prompt, Schema, Subject},
};
use std::{borrow::Cow, sync::Arc};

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
        /// Says which of its names are one, in one pass, or which of its threads are.
        pub reconciler: Option<Extractor>,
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
    pub prompts: &'a Loader<'a>,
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

    /// In one pass no registry enters a prompt, so the lane's chunks wait for none.
    pub fn is_one_pass(&self) -> bool {
        self.extractor.layout() == Some(Layout::OnePass)
    }
}

impl SetupBuilder<'_> {
    pub fn session(&mut self, lanes: &[Arc<Lane>], steps: &Steps) -> Result<SessionSetup> {
        let settings = &self.campaign.settings;
        let lanes: Vec<_> = lanes.iter().map(|lane| self.lane(lane, steps.lanes[&lane.name])).collect::<Result<_>>()?;
        let needs_scenes = lanes.iter().any(|lane| *lane.chunker.given() == Chunker::Scenes);
        Ok(SessionSetup {
            sizes: Root::Chunks.input(settings.chunks.clone()),
            glossary: Root::Glossary.input(settings.glossary.iter().cloned().collect()),
            lanes,
            scene_chunker: steps
                .scene_chunker
                .filter(|_| needs_scenes)
                .map(|steps| self.scene_chunker(steps))
                .transpose()?,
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

    pub fn can_run(&self, lane: &Lane) -> bool {
        lane.builtin.is_some() || self.profile(&lane.name).is_some()
    }

    /// How the lane is wired under this choice of model.
    pub fn wiring(&self, lane: &Lane) -> Wiring {
        let layout = self.profile(&lane.name).map(|profile| profile.layout);
        // Only a manifest of the user's own can lack a list for one pass. A faulty one is reported when it is used.
        let manifest = |folder: &str| self.prompts.library.get(&format!("{folder}/prompt.toml"));
        let is_own = [&lane.name, "shared"].iter().any(|folder| matches!(manifest(folder), Some(Cow::Owned(_))));
        let is_listed = || {
            self.prompt(&lane.name, Subject::Transcript, Layout::OnePass).is_ok_and(|it| it.layout() == Layout::OnePass)
        };
        let one_pass = layout == Some(Layout::OnePass) && (!is_own || is_listed());
        let on_scenes = match lane.role {
            Role::Scenes => !one_pass,
            _ => self.settings(&lane.name).0.chunker == Some(Chunker::Scenes),
        };
        Wiring { on_scenes, one_pass, staged: !one_pass }
    }

    fn lane(&mut self, lane: &Arc<Lane>, steps: LaneSteps) -> Result<LaneSetup> {
        let (name, wiring, catalog) = (&lane.name, self.wiring(lane), self.catalog);
        let (settings, bumps) = self.settings(name);
        let chunker = if wiring.on_scenes { Chunker::Scenes } else { Chunker::Content };
        let subject = if lane.written_from().is_empty() { Subject::Transcript } else { Subject::Notes };
        let extractor = self.extractor(name, lane.is_declared, subject, |layout| {
            schema::private(lane, if layout == Layout::OnePass { Citing::Quotation } else { Citing::Ranges })
        })?;
        let reconciling = match lane.subjects() {
            Some(_) if wiring.one_pass => Some(("same-names", reconcile::response_schema(lane))),
            _ => is_threads(lane).then(|| ("same-threads", threads::link::response_schema())),
        };
        let reconciler =
            reconciling.map(|(folder, schema)| self.reconciler(name, &extractor, folder, schema)).transpose()?;
        let mut prints = Fingerprints::new(name, lane.is_declared, &mut self.policies);
        let catalog = (lane.holds(Holds::Spell))
            .then(|| prints.list(LanePart::Catalog.word(), "the official spells and [[spells]]", catalog.clone()));
        let mapping = prints.mapping(bumps);
        let normalize = prints.normalize(bumps, settings.normalize.settings());
        let validate = prints.validate(bumps, settings.validate.settings());
        let root = |part| Root::Lane(name.clone(), part);
        let checks = LaneChecks { lane: root(LanePart::Fields).input(lane.clone()), validate, catalog };
        Ok(LaneSetup {
            checks,
            chunker: root(LanePart::Chunker).input(chunker),
            extractor,
            reconciler,
            mapping,
            normalize,
            steps,
        })
    }

    fn scene_chunker(&mut self, steps: SceneSteps) -> Result<SceneChunkerSetup> {
        let name = scene_chunker::NAME;
        let (settings, bumps) = self.settings(name);
        let extractor = self.extractor(name, false, Subject::Transcript, |_| scene_chunker::response_schema())?;
        let mut prints = Fingerprints::new(name, false, &mut self.policies);
        let merging = SceneMerging { merge_within: settings.normalize.settings().merge_within };
        Ok(SceneChunkerSetup {
            extractor,
            mapping: prints.mapping(bumps),
            normalize: prints.normalize(bumps, merging),
            steps,
        })
    }

    fn extractor(
        &mut self,
        lane: &str,
        is_declared: bool,
        subject: Subject,
        schema: impl FnOnce(Layout) -> Schema,
    ) -> Result<Extractor> {
        let (profile, bumps) = (self.profile(lane).cloned(), self.settings(lane).1);
        let prompt = profile.as_ref().map(|profile| self.prompt(lane, subject, profile.layout)).transpose()?;
        self.profiles.extend(profile.clone());
        let mut prints = Fingerprints::new(lane, is_declared, &mut self.policies);
        let model = Model::new(profile);
        let model = prints.list("model", model.name.clone(), Root::Model.input(model));
        let policy = prints.extract(bumps);
        let prompt = prompt.map(|prompt| {
            let (layout, prompt) = (prompt.layout(), prints.content(LanePart::Prompt, prompt.manifest(), prompt));
            prints.note_settings(serde_json::json!({"layout": layout}));
            (prompt, prints.content(LanePart::ResponseSchema, "the private schema", Arc::new(schema(layout))))
        });
        Ok(Extractor { model, policy, prompt })
    }

    /// The lane's own model and bumps, with the prompt in `folder`.
    fn reconciler(&mut self, lane: &str, own: &Extractor, folder: &str, schema: Schema) -> Result<Extractor> {
        let prompt = self.prompt(folder, Subject::Notes, Layout::OnePass)?;
        let mut prints = Fingerprints::new(lane, false, &mut self.policies);
        let prompt = prints.content(LanePart::ReconcilePrompt, format!("prompts/{folder}"), prompt);
        let schema = Input::part("reconcile schema", Arc::new(schema), &prompt);
        Ok(Extractor { model: own.model.clone(), policy: own.policy.clone(), prompt: Some((prompt, schema)) })
    }

    /// Notes hold no transcript to share, so a prompt about them has one layout.
    fn prompt(&self, folder: &str, subject: Subject, layout: Layout) -> Result<Prompt> {
        Prompt::load(self.prompts, folder, subject, if subject == Subject::Notes { Layout::OnePass } else { layout })
            .map_err(|error| Error::usage(error).hinting("correct the file, or delete it to use the shipped one"))
    }

    fn settings(&self, lane: &str) -> (LaneSettings, Bumps) {
        let settings = &self.campaign.settings;
        (settings.lanes.get(lane).cloned().unwrap_or_default(), settings.bumps.get(lane).copied().unwrap_or_default())
    }
}
