//! Who answers for a lane, and the one way in which a chunk, a session or the campaign asks a model.

use super::{Ask, Services, fingerprints::Versioned};
use crate::{
    campaign::BUILTIN,
    engine::{Blocked, Bytes, Input, Inputs, Refusal, Scope, Step},
    inputs,
    model::{Profile, Question},
};
use anyhow::Context;
use serde::{Serialize, Serializer};
use stages::prompt::{Layout, Prompt, Request, Schema};
use std::sync::Arc;

inputs! {
    pub struct Extractor {
        pub model: Input<Model>,
        pub policy: Input<Versioned<()>>,
        /// `None` for the built-in rules.
        pub prompt: Option<(Input<Prompt>, Input<Arc<Schema>>)>,
    }
}

/// A profile, or the built-in rules. Its digest covers what decides an answer, and not how the service is reached.
pub struct Model {
    /// As outputs name it.
    pub name: String,
    profile: Option<Arc<Profile>>,
}

/// One question of a step.
pub struct Asking<'a> {
    pub step: Step,
    /// Tells the node from the others of its step.
    pub label: &'a str,
    /// Within a session, calls with a lower place go first.
    pub place: usize,
    pub render: &'a (dyn Fn(&Prompt, &Arc<Schema>) -> anyhow::Result<Request> + Sync),
    /// A plausible answer that costs nothing, with which a dry run goes on.
    pub guess: &'a (dyn Fn() -> String + Sync),
}

/// The answer, or why the replies that were paid for are of no use.
pub type Reply = Result<Input<Bytes>, Refusal>;

impl Extractor {
    /// `None` for the built-in rules.
    pub fn layout(&self) -> Option<Layout> {
        self.prompt.as_ref().map(|(prompt, _)| prompt.given().layout())
    }

    /// Equal digests do not show this, since two profiles may reach one model at different hosts.
    pub fn has_profile_of(&self, other: &Self) -> bool {
        let profile = |of: &Self| of.model.given().profile.as_ref().map(Arc::as_ptr);
        profile(self) == profile(other)
    }

    /// `about` is what the request is rendered from. It enters no key, since the request itself is the key, and
    /// serves to tell why a call was made.
    pub async fn ask(&self, scope: &Scope, about: impl Inputs, asking: Asking<'_>) -> Result<Reply, Blocked> {
        let Asking { step, label, place, render, guess } = asking;
        let asked = scope.call(step, label, (self, about), |call| {
            let ((prompt, schema), profile) =
                self.prompt.as_ref().zip(self.model.get()?.profile.as_ref()).context("this step needs a model")?;
            let question = Question::new(render(prompt.get()?, schema.get()?)?, profile, self.policy.get()?.bump);
            let services = call.service.clone().and_then(|service| service.downcast::<Services>().ok());
            Ok(services.context("the walk has no model")?.asker.ask(Ask { question, place, call, guess }))
        });
        asked.await
    }
}

impl Model {
    pub fn new(profile: Option<Arc<Profile>>) -> Self {
        let name = profile.as_ref().map_or(BUILTIN.to_owned(), |profile| match &profile.revision {
            Some(revision) => format!("{}@{revision}", profile.name),
            None => profile.name.clone(),
        });
        Self { name, profile }
    }
}

impl Serialize for Model {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.name, self.profile.as_ref().map(|profile| profile.identity())).serialize(serializer)
    }
}
