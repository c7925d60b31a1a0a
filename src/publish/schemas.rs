//! Keeps the files in `schemas/` equal to what the types give. With `NOTARIUS_WRITE_SCHEMAS=1`, it writes them.

use super::{LinkedFile, Manifest, SessionFile, ThreadsFile, linked_path, pretty};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Value, json};
use stages::dnd::{
    self,
    lane::{
        JsonFields,
        schema::{self, Citing},
    },
    link, scene_chunker,
};
use std::{collections::BTreeMap, env, fs, path::Path};

fn of_type<T: JsonSchema>(title: &str) -> Value {
    let settings = SchemaSettings::draft2020_12().for_serialize();
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    schema["title"] = title.into();
    // A lane's own schema says which fields there are besides the common ones.
    for definition in ["/$defs/record", "/$defs/event"] {
        let definition = schema.pointer_mut(definition).and_then(Value::as_object_mut);
        definition.and_then(|definition| definition.shift_remove("additionalProperties"));
    }
    schema
}

fn all() -> BTreeMap<String, Value> {
    let mut all = BTreeMap::from([
        ("durable/manifest.json".into(), of_type::<Manifest>("out/manifest.json")),
        ("durable/session.json".into(), of_type::<SessionFile<JsonFields>>("What the files of all lanes share")),
        ("durable/campaign/linked.json".into(), of_type::<LinkedFile>("What the linked files share")),
        ("durable/campaign/threads.json".into(), of_type::<ThreadsFile>("out/campaign/threads.json")),
        (format!("private/{}.json", scene_chunker::NAME), json!(scene_chunker::response_schema().value)),
    ]);
    for lane in dnd::lanes() {
        all.insert(format!("private/{}.json", lane.name), json!(schema::private(lane, Citing::Ranges).value));
        if lane.written_from().is_empty() {
            all.insert(
                format!("private/one-pass/{}.json", lane.name),
                json!(schema::private(lane, Citing::Quotation).value),
            );
        }
        all.insert(format!("durable/{}.json", lane.name), schema::durable(lane));
        if link::is_linked(lane) {
            let events = dnd::lanes().iter().filter(|other| link::filed_under(other) == Some(&lane.name));
            let event = schema::durable_object(events.flat_map(|lane| link::event_fields(lane)));
            let within = |key: &str, items: Value| json!({key: {"items": items}});
            let appearance = json!({"properties": within("events", event)});
            let linked = json!({
                "$schema": "https://json-schema.org/draft/2020-12/schema",
                "title": format!("out/{}", linked_path(&lane.name)),
                "$ref": "linked.json",
                "properties": within("records", json!({"properties": within("appearances", appearance)})),
            });
            all.insert(format!("durable/{}", linked_path(&lane.name)), linked);
        }
    }
    all
}

#[test]
fn the_schemas_are_those_of_the_types() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("schemas");
    let wanted: BTreeMap<_, _> = all().iter().map(|(path, it)| (folder.join(path), pretty(it).unwrap())).collect();
    if env::var_os("NOTARIUS_WRITE_SCHEMAS").is_some() {
        fs::remove_dir_all(&folder).unwrap();
        wanted.iter().for_each(|(path, bytes)| store::replace_file(path, bytes).unwrap());
    }
    let files = walkdir::WalkDir::new(&folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let found: BTreeMap<_, _> = files.map(|file| (file.path().to_owned(), fs::read(file.path()).unwrap())).collect();
    let outdated: Vec<_> = wanted.keys().chain(found.keys()).filter(|it| wanted.get(*it) != found.get(*it)).collect();
    assert!(outdated.is_empty(), "{outdated:?} are outdated; run this test with NOTARIUS_WRITE_SCHEMAS=1");
}
