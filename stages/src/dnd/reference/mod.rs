//! What a campaign knows besides its transcripts, and the slices of it that a prompt gets.

mod briefing;
mod calls;
mod catalog;
pub mod coins;
pub mod glossary;
mod registry;
mod script;
mod speakers;
mod table;
mod voices;

pub use briefing::Briefing;
pub use calls::{Call, calls};
pub use catalog::Catalog;
pub use registry::Registry;
pub use script::{People, script};
pub use speakers::Speakers;
pub use table::{Member, PARTY, Table};
pub use voices::{Voice, is_joint, likely_gm, voices};
