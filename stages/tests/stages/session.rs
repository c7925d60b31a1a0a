//! A small session that takes responses through `map`, `validate`, `normalize` and `validate`.

use crate::typed::{Records, TypedLane};
use notarius_stages::{
    chunk::Chunk,
    dnd::{
        lane::{self, Known, Merging, NormalizeSettings, Record, validate, validate::ValidateSettings},
        reference::Catalog,
        reference::{Member, Table},
    },
    document::{Document, Unit, UnitId},
    evidence::Positions,
    names::{Entry, Names},
};
use serde_json::{Value, json};
use std::sync::Arc;

pub const SCRIPT: &str = "\
Wren: Hesper Quill waves from the jetty, and a bandit draws steel.
Ilse: I cast Fire Bolt at the bandit.
Wren: That hits, and he is scorched.
Teo: I swing my hammer at him.
Wren: It surely misses.
Ilse: Another firebolt, then.
Wren: You find a Potion of Healing and twelve gold.
Teo: I hand the potion to Oda.
Wren: The Heron thanks you both.
Ilse: I wave my hands, and he falls about laughing.";

pub struct Session {
    pub document: Arc<Document>,
    pub table: Table,
    pub glossary: Names,
    pub registry: Names,
    pub catalog: Catalog,
    pub normalize: NormalizeSettings,
    pub validate: ValidateSettings,
}

impl Default for Session {
    fn default() -> Self {
        let member = |character: &str, player: &str| Member {
            character: character.into(),
            aliases: Vec::new(),
            player: Some(player.into()),
        };
        let party = vec![member("Oda Fenwright", "Ilse"), member("Brammelow", "Teo")];
        Self {
            document: document(SCRIPT.lines()),
            table: Table::new(vec!["Wren".into()], party, vec!["Yusuf".into()]),
            glossary: Names::default(),
            registry: names("Hesper Quill = the Heron; Potion of Healing"),
            catalog: Catalog::default(),
            normalize: NormalizeSettings::default(),
            validate: ValidateSettings::default(),
        }
    }
}

impl Session {
    /// Each reply lists the records of one chunk. Every chunk shows the whole session.
    pub fn run<L: TypedLane>(&self, lane: &L, replies: &[Vec<Value>]) -> Records<L::Fields> {
        let chunk = Chunk::whole(self.document.clone());
        self.respond(lane, replies.iter().map(|reply| (chunk.clone(), json!({&lane.lane().response_key: reply}))))
    }

    pub fn respond<L: TypedLane>(
        &self,
        lane: &L,
        responses: impl IntoIterator<Item = (Chunk, Value)>,
    ) -> Records<L::Fields> {
        let Self { table, glossary, registry, catalog, document, .. } = self;
        let known = Known { table, glossary, registry, catalog: Some(catalog) };
        let lane = &lane.lane();
        let chunks = responses.into_iter().map(|(chunk, response)| {
            let records = lane::map(lane, &response.to_string(), &chunk).unwrap();
            validate::mapped(lane, &self.validate, records, &chunk, &known, true)
        });
        let positions = Positions::of_units(&document.source_id, &document.units);
        let merging = Merging { lane, settings: &self.normalize, positions: &positions, known: &known, same: None };
        let merged = lane::normalize(&merging, &chunks.collect::<Vec<_>>());
        let records = validate::normalized(lane, &self.validate, merged, document, &known).unwrap();
        serde_json::from_value(json!(records)).unwrap()
    }

    /// What becomes of one record: `kept` and its warnings' codes, or `rejected` and the reason.
    pub fn verdict(&self, lane: &impl TypedLane, record: &Value) -> String {
        let found = self.run(lane, &[vec![record.clone()]]);
        match (&found.records[..], &found.rejected[..]) {
            ([kept], []) => kept.warnings.iter().fold("kept".into(), |text, warning| text + " " + &warning.code),
            ([], [rejected]) => format!("rejected {}", rejected.reason),
            _ => panic!("one record became {found:?}"),
        }
    }

    /// Checks the verdict on `base` with each set of fields replaced.
    pub fn check(&self, lane: &impl TypedLane, base: &Value, cases: &[(Value, &str)]) {
        for (change, wanted) in cases {
            assert_eq!(self.verdict(lane, &with(base, change)), *wanted, "{change}");
        }
    }

    /// The evidence of each record in line numbers, such as `2-3,6-6`.
    pub fn lines<F>(&self, records: &[Record<F>]) -> Vec<String> {
        let positions = Positions::of_units(&self.document.source_id, &self.document.units);
        let lines = |record: &Record<F>| {
            let spans = positions.spans(&record.source_refs);
            spans.map(|span| format!("{}-{}", span.start() + 1, span.end() + 1)).collect::<Vec<_>>().join(",")
        };
        records.iter().map(lines).collect()
    }
}

/// Unique, with gaps, and going down as often as up.
pub fn id(position: usize) -> UnitId {
    (position as i64 + 1) * 61_803 % 100_003
}

/// From `Speaker: text` lines.
pub fn document(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Arc<Document> {
    let units = lines.into_iter().enumerate().map(|(at, line)| {
        let (speaker, text) = line.as_ref().split_once(": ").unwrap();
        Unit { id: id(at), speaker: Some(speaker.into()), text: text.into(), ..Unit::default() }
    });
    Arc::new(Document { source_id: "s1".into(), units: units.collect() })
}

/// From `Name = alias, alias; Name`.
pub fn entries(list: &str) -> impl Iterator<Item = Entry> {
    list.split("; ").filter(|entry| !entry.is_empty()).map(|entry| {
        let (name, aliases) = entry.split_once(" = ").unwrap_or((entry, ""));
        Entry::new(name, aliases.split(", ").filter(|alias| !alias.is_empty()))
    })
}

pub fn names(list: &str) -> Names {
    entries(list).collect()
}

/// The inverse of [`entries`].
pub fn listed<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> String {
    let entries = entries.into_iter().map(|entry| match entry.aliases.is_empty() {
        true => entry.name.clone(),
        false => format!("{} = {}", entry.name, entry.aliases.join(", ")),
    });
    entries.collect::<Vec<_>>().join("; ")
}

/// The `source_refs` field for ranges of lines.
pub fn citing(ranges: &[(i64, i64)]) -> Value {
    let ranges = ranges.iter().map(|(start, end)| json!({"start_unit_id": start, "end_unit_id": end}));
    json!({"source_refs": ranges.collect::<Vec<_>>()})
}

pub fn with(base: &Value, change: &Value) -> Value {
    let mut record = base.as_object().unwrap().clone();
    record.extend(change.as_object().unwrap().clone());
    record.into()
}
