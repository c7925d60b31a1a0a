//! What the engine's causes can name: the inputs that come from outside the pipeline, and its groups.

use crate::engine::Input;
use serde::Serialize;
use std::collections::HashMap;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Root {
    /// A session's group, and its outputs.
    Session(String),
    Transcript(String),
    Speakers(String),
    Party(String),
    /// The corrections of one session, or with none the spellings and what the link follows.
    Corrections(Option<String>),
    Chunks,
    Glossary,
    /// Whichever model the node's lane has.
    Model,
    Lane(String, LanePart),
    /// The engine's own roots.
    Code,
    Replies,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LanePart {
    Fields,
    Chunker,
    Catalog,
    Prompt,
    /// The prompt that asks which of its names or threads are one.
    ReconcilePrompt,
    ResponseSchema,
    Extract,
    Mapping,
    Normalize,
    Validate,
}

/// The groups that a lane has within a session.
#[derive(Clone, Copy)]
pub enum LaneGroup {
    Reports,
    Names,
    Merged,
}

impl LaneGroup {
    const ALL: [Self; 3] = [Self::Reports, Self::Names, Self::Merged];

    pub fn name(self, lane: &str) -> String {
        format!("{lane}{}", ["", "/names", "/merged"][self as usize])
    }
}

/// Gives back the [`Root`] behind a name in a cause.
pub struct Roots {
    by_name: HashMap<String, Root>,
    /// The lane of each group within a session.
    groups: HashMap<String, String>,
}

impl Root {
    /// Traces and run reports keep these names, so they must not change.
    pub fn name(&self) -> String {
        match self {
            Self::Session(id) => id.clone(),
            Self::Transcript(id) => format!("transcript:{id}"),
            Self::Speakers(id) => format!("speakers:{id}"),
            Self::Party(id) => format!("party:{id}"),
            Self::Corrections(Some(id)) => format!("corrections:{id}"),
            Self::Corrections(None) => "corrections".into(),
            Self::Chunks => "chunks".into(),
            Self::Glossary => "glossary".into(),
            Self::Model => "model".into(),
            Self::Lane(lane, part) => format!("{lane}.{}", part.word()),
            Self::Code => "code".into(),
            Self::Replies => "answers".into(),
        }
    }

    pub fn input<T: Serialize>(&self, value: T) -> Input<T> {
        Input::root(&self.name(), value)
    }
}

impl LanePart {
    const ALL: [Self; 10] = {
        use LanePart::*;
        [Fields, Chunker, Catalog, Prompt, ReconcilePrompt, ResponseSchema, Extract, Mapping, Normalize, Validate]
    };

    pub fn word(self) -> &'static str {
        match self {
            Self::Fields => "fields",
            Self::Chunker => "chunker",
            Self::Catalog => "catalog",
            Self::Prompt => "prompt",
            Self::ReconcilePrompt => "reconcile_prompt",
            Self::ResponseSchema => "response_schema",
            Self::Extract => "extract",
            Self::Mapping => "mapping",
            Self::Normalize => "normalize",
            Self::Validate => "validate",
        }
    }
}

impl Roots {
    /// All that these sessions and lanes have.
    pub fn of<'a>(sessions: impl Iterator<Item = &'a str>, lanes: impl Iterator<Item = &'a str> + Clone) -> Self {
        use Root::*;
        let of_sessions = sessions.flat_map(|id| {
            [Session, Transcript, Speakers, Party, |id| Corrections(Some(id))].map(|root| root(id.to_owned()))
        });
        let groups = lanes.clone().flat_map(|lane| LaneGroup::ALL.map(|group| (group.name(lane), lane.into())));
        let groups = groups.collect();
        let of_lanes = lanes.flat_map(|lane| LanePart::ALL.map(|part| Lane(lane.to_owned(), part)));
        let all = of_sessions.chain(of_lanes).chain([Corrections(None), Chunks, Glossary, Model, Code, Replies]);
        Self { by_name: all.map(|root| (root.name(), root)).collect(), groups }
    }

    pub fn get(&self, name: &str) -> Option<&Root> {
        self.by_name.get(name)
    }

    pub fn lane_of_group(&self, name: &str) -> Option<&str> {
        self.groups.get(name).map(String::as_str)
    }
}
