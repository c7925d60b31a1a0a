//! What every lane is, and the stages that all lanes share: [`map`], [`validate`] and [`normalize`].

mod entities;
mod events;
mod fields;
mod ids;
mod known;
mod map;
mod namesakes;
mod normalize;
mod record;
pub mod validate;

pub use entities::{Entity, merge_entities};
pub(crate) use fields::{
    counting_number, kinds, known_kind, required, tidy_list, tidy_optional, tidy_text, whole_number,
};
pub(super) use ids::short_id;
pub use known::{Known, Renamer};
pub use map::{Claim, LineRange, map, respond};
pub(super) use namesakes::Namesakes;
pub use normalize::{NormalizeSettings, Reported, normalize};
pub use record::{Fault, Record, Records, Rejected, Warning};

use crate::{
    chunk::Chunk,
    dnd::reference::Briefing,
    evidence::{Cited, Positions},
    prompt::Schema,
};
use serde::{Serialize, de::DeserializeOwned};
use std::fmt::Debug;

/// One kind of record: its fields, and what is particular to it at each stage.
pub trait Lane: Serialize + Send + Sync + 'static {
    /// A record without its id, references and warnings.
    type Fields: Clone + Debug + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static;

    /// The lane's name in settings, prompts and outputs.
    fn name(&self) -> &str;

    /// The key under which a response lists its records.
    fn response_key(&self) -> &str;

    /// The private schema, for a lane that has none among the shipped ones.
    fn private_schema(&self) -> Option<Schema> {
        None
    }

    /// Whether a chunk whose registry slice is empty can hold no record, and so is not asked about.
    fn needs_registry_names(&self) -> bool {
        false
    }

    /// The response that the built-in rules give, if this lane has any.
    fn builtin(&self, briefing: &Briefing) -> Option<String>;

    /// The records of a response, whose references are still line numbers.
    fn claims(&self, response: &str, _chunk: &Chunk) -> serde_json::Result<Vec<Claim<Self::Fields>>> {
        map::listed(response, self.response_key())
    }

    /// Mapping: removes what is mere spelling, such as stray spaces or `""` for null.
    fn tidy(&self, fields: &mut Self::Fields);

    /// First validator: whether the fields make sense.
    fn check_shape(&self, fields: &Self::Fields, known: &Known) -> Result<(), Fault>;

    /// Second validator: whether the names are in the catalog or registry.
    fn check_membership(&self, _fields: &Self::Fields, _known: &Known) -> Result<(), Fault> {
        Ok(())
    }

    /// Fourth validator: what the cited text should hold and does not.
    fn missing_from(&self, _cited: &Cited, _fields: &Self::Fields, _known: &Known) -> Option<String> {
        None
    }

    /// Normalizing: gives each name its canonical form.
    fn rename(&self, _fields: &mut Self::Fields, _renamer: &mut Renamer) {}

    /// What makes two records the same event, given overlapping evidence. Never free text.
    fn identity(&self, fields: &Self::Fields) -> Vec<String>;

    /// Folds another report of the same thing into `kept`.
    fn absorb(&self, _kept: &mut Self::Fields, _other: Self::Fields) {}

    /// Whether a record is a thing, known by name wherever its evidence lies, and not an event.
    fn lists_entities(&self) -> bool {
        false
    }

    /// Normalizing: makes one record of all reports of the same thing.
    fn merge(
        &self,
        reports: Vec<Reported<Self::Fields>>,
        positions: &Positions,
        settings: &NormalizeSettings,
        _known: &Known,
    ) -> Vec<Record<Self::Fields>> {
        events::merge(self, reports, positions, settings.merge_within)
    }
}
