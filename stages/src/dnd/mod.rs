//! The D&D domain: what a campaign knows ([`mod@reference`]), what all lanes share ([`lane`]), and one
//! folder for each lane.

pub mod corrections;
pub mod declared;
pub mod lane;
pub mod link;
pub mod reference;
pub mod scene_chunker;
pub mod score;
pub mod spellings;
mod talk;

pub use talk::vocabulary;

/// Each line gives a lane's folder, which is also its name, then its record type and any other public types.
macro_rules! lanes {
    ($($name:ident: $record:ident $(, $other:ident)*;)+) => {
        $(
            pub mod $name;

            impl lane::LaneRecord for $name::$record {
                const LANE: &str = stringify!($name);
            }
        )+

        /// The built-in lanes, each after those that it needs.
        pub fn lanes() -> &'static [std::sync::Arc<lane::Lane>] {
            static LANES: std::sync::OnceLock<Vec<std::sync::Arc<lane::Lane>>> = std::sync::OnceLock::new();
            LANES.get_or_init(|| vec![$($name::lane().into()),+])
        }

        /// The types of the built-in lanes' records.
        pub mod records {
            $(pub use super::$name::{$record $(, $other)*};)+
        }
    };
}

lanes! {
    npcs: Npc, Relationship;
    spells: SpellCast;
    combat_turns: CombatTurn, TurnKind;
    npc_interactions: Interaction, InteractionKind;
    items: Item;
    item_occurrences: Occurrence, OccurrenceKind;
    scenes: Scene, SceneKind;
    places: Place;
    factions: Faction;
    facts: Fact, FactKind;
    threads: ThreadStep, ThreadKind, ThreadChange;
    moments: Moment;
    recap: Sentence;
}
