//! Each lane as a value that knows the type of its records, so that tests can look at fields.

use notarius_stages::dnd::{
    self, declared,
    lane::{FieldType, JsonFields, Lane, LaneRecord, Record, Rejected},
    records::*,
    reference::Registry,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::{fmt::Debug, sync::Arc};

pub trait TypedLane {
    type Fields: Clone + Debug + PartialEq + Serialize + DeserializeOwned;

    fn lane(&self) -> Arc<Lane>;

    fn untyped(&self, records: &[Record<Self::Fields>]) -> dnd::lane::Records {
        dnd::lane::Records::read(&self.lane(), &json!({"records": records, "rejected": []}).to_string()).unwrap()
    }

    fn registry(&self, records: &[Record<Self::Fields>]) -> Registry {
        self.lane().registry(&self.untyped(records).records)
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Records<F> {
    pub records: Vec<Record<F>>,
    pub rejected: Vec<Rejected<F>>,
}

macro_rules! typed {
    ($($lane:ident: $fields:ty),+) => {
        $(pub struct $lane;

        impl TypedLane for $lane {
            type Fields = $fields;

            fn lane(&self) -> Arc<Lane> {
                dnd::lanes().iter().find(|lane| lane.name == <$fields>::LANE).unwrap().clone()
            }
        })+
    };
}
typed!(Npcs: Npc, Spells: SpellCast, CombatTurns: CombatTurn, NpcInteractions: Interaction, Items: Item);
typed!(ItemOccurrences: Occurrence, Scenes: Scene);

pub struct Declared(Arc<Lane>);

impl Declared {
    /// `fields` lists pairs of a name and a type.
    pub fn new(name: &str, fields: Value, identity: Option<Vec<String>>) -> Self {
        let fields: Vec<(String, FieldType)> = serde_json::from_value(fields).unwrap();
        Self(declared::lane(name, &fields, identity).unwrap().into())
    }
}

impl TypedLane for Declared {
    type Fields = JsonFields;

    fn lane(&self) -> Arc<Lane> {
        self.0.clone()
    }
}
