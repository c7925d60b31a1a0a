//! What every lane is, and the stages that all lanes share: [`map`], [`validate`] and [`normalize`].
//!
//! A lane declares its record with [`fields!`], saying what each field holds, and builds a [`Lane`] from it.
//! Tidying, the common checks, grounding, linking, corrections and schemas follow from that. What is particular
//! to the lane goes in its [`RecordRules`].

mod definition;
mod entities;
pub(super) mod events;
mod field;
mod fields;
mod ids;
mod known;
mod map;
mod namesakes;
mod normalize;
mod quotation;
pub mod reconcile;
mod record;
pub mod schema;
pub mod validate;
mod values;
mod wording;

pub use definition::{Lane, LaneRecord, Role, Subjects};
pub use field::{Field, FieldType, Holds};
pub(crate) use fields::{FieldSet, canonicalize_names, fields};
pub use fields::{Fields, JsonFields, RESERVED, RecordRules};
pub(super) use ids::short_id;
pub use known::{Known, Renamer};
pub use map::{Claim, LineRange, map, respond};
pub(super) use namesakes::{Namesakes, is_kind_of};
pub use normalize::{Merging, NormalizeSettings, Reported, normalize};
pub use quotation::is_quoted_in;
pub use record::{Fault, Gap, Record, Records, Rejected, Warning};
pub(crate) use values::{FieldValue, kinds, whole_number};
pub use wording::{Wording, Words, heading, spoken};
