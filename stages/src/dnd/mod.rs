//! The D&D domain: what a campaign knows ([`mod@reference`]), what all lanes share ([`lane`]), and one
//! folder for each lane.

pub mod combat_turns;
pub mod corrections;
pub mod declared;
pub mod item_occurrences;
pub mod items;
pub mod lane;
pub mod link;
pub mod npc_interactions;
pub mod npcs;
pub mod reference;
pub mod scene_chunker;
pub mod scenes;
pub mod score;
pub mod spellings;
pub mod spells;
mod talk;
