//! `notarius.toml`. Every setting is optional, and an unknown one is an error.

use super::{Order, Patterns, TomlFile};
use crate::{
    Result,
    error::suggestion,
    model::{Address, Profile},
};
use serde::{Deserialize, Deserializer, Serialize};
use stages::{
    chunk::Sizes,
    dnd::lane::{
        FieldType, NormalizeSettings,
        validate::{ValidateSettings, Verdict},
    },
    names::Entry,
};
use std::{collections::BTreeMap, sync::Arc};

/// The extractor that needs no profile.
pub const BUILTIN: &str = "builtin";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub name: Option<String>,
    pub model: Option<String>,
    /// Where the transcripts lie, in place of `sessions/`.
    pub transcripts: Option<Patterns>,
    pub gm: Labels,
    pub guests: Labels,
    pub ignore: Labels,
    /// From a transcript's label to a person.
    pub speakers: BTreeMap<String, String>,
    pub party: Vec<PartyMember>,
    pub glossary: Vec<Entry>,
    pub spells: Vec<Entry>,
    pub sessions: BTreeMap<String, SessionSettings>,
    pub models: BTreeMap<String, Arc<Profile>>,
    pub cache: Cache,
    pub chunks: Sizes,
    pub lanes: BTreeMap<String, LaneSettings>,
    /// By lane. Those of a lane that is gone do no harm, and count again if it comes back.
    pub bumps: BTreeMap<String, Bumps>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cache {
    pub remote: Option<Address>,
}

/// One speaker label, or a list of them.
#[derive(Clone, Debug, Default)]
pub struct Labels(pub Vec<String>);

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PartyMember {
    /// The labels of one person. The first is how prompts and reports name them.
    #[serde(default)]
    pub player: Labels,
    pub character: String,
    #[serde(default)]
    pub aliases: Vec<String>,
    #[serde(default, deserialize_with = "session_id")]
    pub from: Option<String>,
    #[serde(default, deserialize_with = "session_id")]
    pub until: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SessionSettings {
    pub model: Option<String>,
    /// In place of the campaign's.
    pub gm: Option<Labels>,
    pub guests: Labels,
    /// Even an empty list says that no other session's `ignore` was meant for this one.
    pub ignore: Option<Labels>,
    pub speakers: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LaneSettings {
    pub enabled: Option<bool>,
    pub model: Option<String>,
    pub chunker: Option<Chunker>,
    pub normalize: Normalize,
    pub validate: Validate,
    pub task: Option<String>,
    #[serde(deserialize_with = "in_file_order")]
    pub fields: Option<Vec<(String, FieldType)>>,
    pub identity: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Chunker {
    #[default]
    Content,
    Scenes,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Bumps {
    pub extract: u32,
    pub mapping: u32,
    pub normalize: u32,
    pub validate: u32,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Normalize {
    pub merge_within: Option<usize>,
    pub near_misses: Option<bool>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Validate {
    pub unknown_names: Option<Verdict>,
    pub unrelated_evidence: Option<Verdict>,
}

impl Settings {
    pub fn from_file(file: &TomlFile) -> Result<Self> {
        let settings: Self = file.parse()?;
        settings.check_models(file)?;
        settings.check_names(file)?;
        settings.check_people(file)?;
        settings.check_sizes(file)?;
        Ok(settings)
    }

    /// The names that `model` can take.
    pub fn extractors(&self) -> impl Iterator<Item = &str> {
        self.models.keys().map(String::as_str).chain([BUILTIN])
    }

    fn check_models(&self, file: &TomlFile) -> Result<()> {
        for (name, profile) in &self.models {
            if name == BUILTIN {
                return Err(file
                    .error_at(&["models", name], "`builtin` names the built-in rules")
                    .hinting("give the profile another name"));
            }
            profile.check().map_err(|(key, problem)| file.error_at(&["models", name, key], problem))?;
        }
        let by_session = self.sessions.iter().map(|(id, session)| (vec!["sessions", id, "model"], &session.model));
        let by_lane = self.lanes.iter().map(|(name, lane)| (vec!["lanes", name, "model"], &lane.model));
        for (path, model) in [(vec!["model"], &self.model)].into_iter().chain(by_session).chain(by_lane) {
            if let Some(model) = model.as_deref().filter(|&model| self.extractors().all(|known| known != model)) {
                let message = format!("there is no profile `{model}` under [models]");
                return Err(file.error_at(&path, message).with_hint(suggestion(model, self.extractors())));
            }
        }
        Ok(())
    }

    fn check_names(&self, file: &TomlFile) -> Result<()> {
        for (list, entries) in [("glossary", &self.glossary), ("spells", &self.spells)] {
            if let Some(at) = entries.iter().position(|entry| entry.spellings().any(|name| name.trim().is_empty())) {
                return Err(file
                    .error_at(&[list, &at.to_string(), "name"], "a name or alias is blank")
                    .hinting("fill it in, or remove it"));
            }
        }
        for (at, member) in self.party.iter().enumerate() {
            let error = |key, message| file.error_at(&["party", &at.to_string(), key], message);
            if member.aliases.iter().chain([&member.character]).any(|name| name.trim().is_empty()) {
                return Err(
                    error("character", "a character's name or alias is blank").hinting("fill it in, or remove it")
                );
            }
            if member
                .from
                .as_deref()
                .zip(member.until.as_deref())
                .is_some_and(|(from, until)| Order::is_reversed(from, until))
            {
                return Err(error("until", "`until` comes before `from`")
                    .hinting("swap them; both are session ids, and both are included"));
            }
        }
        Ok(())
    }

    fn check_sizes(&self, file: &TomlFile) -> Result<()> {
        let Sizes { max_bytes, min_bytes, context_lines } = self.chunks;
        let require = |key, holds: bool, rule| {
            if holds { Ok(()) } else { Err(file.error_at(&["chunks", key], format!("`{key}` must be {rule}"))) }
        };
        require("max_bytes", (500..=2_000_000).contains(&max_bytes), "from 500 to 2000000")?;
        require("min_bytes", min_bytes.is_none_or(|min| (100..=max_bytes).contains(&min)), "from 100 to `max_bytes`")?;
        require("context_lines", context_lines <= 200, "at most 200")
    }
}

impl SessionSettings {
    pub fn ignores(&self) -> bool {
        self.ignore.as_ref().is_some_and(|labels| !labels.0.is_empty())
    }
}

impl Normalize {
    pub fn settings(&self) -> NormalizeSettings {
        let default = NormalizeSettings::default();
        NormalizeSettings {
            merge_within: self.merge_within.unwrap_or(default.merge_within),
            near_misses: self.near_misses.unwrap_or(default.near_misses),
        }
    }
}

impl Validate {
    pub fn settings(&self) -> ValidateSettings {
        let default = ValidateSettings::default();
        ValidateSettings {
            unknown_names: self.unknown_names.unwrap_or(default.unknown_names),
            unrelated_evidence: self.unrelated_evidence.unwrap_or(default.unrelated_evidence),
        }
    }
}

impl<'de> Deserialize<'de> for Labels {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected a speaker's label in quotes, or a list of them")]
        enum Written {
            One(String),
            Several(Vec<String>),
        }
        Ok(Self(match Written::deserialize(deserializer)? {
            Written::One(label) => vec![label],
            Written::Several(labels) => labels,
        }))
    }
}

/// Sessions are often just numbered, and then `from = 3` is what people write.
fn session_id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    match toml::Value::deserialize(deserializer)? {
        toml::Value::String(id) => Ok(Some(id)),
        id @ (toml::Value::Integer(_) | toml::Value::Datetime(_)) => Ok(Some(id.to_string())),
        _ => Err(serde::de::Error::custom("expected a session's id in quotes")),
    }
}

fn in_file_order<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<(String, FieldType)>>, D::Error> {
    let fields = BTreeMap::<toml::Spanned<String>, FieldType>::deserialize(deserializer)?;
    let mut fields: Vec<_> = fields.into_iter().collect();
    fields.sort_by_key(|(name, _)| name.span().start);
    Ok(Some(fields.into_iter().map(|(name, kind)| (name.into_inner(), kind)).collect()))
}
