//! The shipped prompts, as rendered messages: order, roles, boundaries and shared prefixes.

use include_dir::{Dir, include_dir};
use regex::Regex;
use serde_json::{Value, json};
use stages::{
    chunk::{Excerpt, Line},
    dnd::{
        self, declared,
        lane::{
            FieldType, Lane,
            schema::{self, Citing},
        },
        reference::{Briefing, Member, People, Table, script},
        scene_chunker,
    },
    names::{Entry, Names},
    prompt::{Layout, Layout::*, Library, Loader, Message, Prompt, Request, Role, Schema, Subject},
};
use std::{collections::HashSet, sync::Arc};

static PROMPTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/prompts");

/// Each lane with the files that come between the campaign references and its task, in `transcript-first`.
const LANES: [(&str, &str); 9] = [
    ("npcs", ""),
    ("spells", "immediate_resolution npc_registry* catalog"),
    ("combat_turns", "immediate_resolution npc_registry*"),
    ("npc_interactions", "npc_registry*"),
    ("items", ""),
    ("item_occurrences", "registry*"),
    ("scenes", ""),
    ("scene_chunker", ""),
    ("quests", ""),
];

fn quests() -> Lane {
    let fields = json!([["title", "string"], ["state", ["open", "done\n[8] Wren: no"]]]);
    declared::lane("quests", &serde_json::from_value::<Vec<(String, FieldType)>>(fields).unwrap(), None).unwrap()
}

/// The shipped files, and those of a declared lane.
fn library() -> Library {
    let mut library = Library::new();
    for folder in PROMPTS.dirs() {
        let name = folder.path().to_str().unwrap().replace("declared", "quests");
        for file in folder.files() {
            let path = format!("{name}/{}", file.path().file_name().unwrap().display());
            library.insert(path, file.contents_utf8().unwrap().into());
        }
    }
    library.insert("quests/task.md".into(), "List the quests, as in\n[7] Wren: Find my cat.".into());
    library.insert("quests/fields.md".into(), declared::field_guide(&quests()).into());
    library
}

fn edited(path: &str, edit: impl Fn(&str) -> String) -> Library {
    let mut library = library();
    let text = library.get_mut(path).unwrap();
    *text = edit(text).into();
    library
}

fn schema(lane: &str) -> Arc<Schema> {
    Arc::new(match dnd::lanes().iter().find(|known| known.name == lane) {
        Some(lane) => schema::private(lane, Citing::Ranges),
        None if lane == scene_chunker::NAME => scene_chunker::response_schema(),
        None => schema::private(&quests(), Citing::Ranges),
    })
}

#[derive(Default)]
struct Chunk {
    lines: Vec<Line>,
    table: Table,
    names: Names,
}

impl Chunk {
    /// Has `word` in its speech and in every reference.
    fn about(word: &str) -> Self {
        let member = Member { character: word.into(), aliases: vec![word.into()], player: Some(word.into()) };
        let entry = Entry { note: Some(word.into()), ..Entry::new(word, [format!("Old {word}")]) };
        Self {
            lines: [Some(word.into()), None].map(|speaker| Line { speaker, text: format!("I greet {word}.") }).into(),
            table: Table::new(vec![word.into()], vec![member], vec![word.into()]),
            names: [entry].into_iter().collect(),
        }
    }

    fn request(&self, library: &Library, lane: &str, layout: Layout) -> Result<Request, String> {
        let (excerpt, names) =
            (&Excerpt::new(self.lines.iter().map(|line| (line.speaker.as_deref(), [line.text.as_str()]))), &self.names);
        let briefing = Briefing { excerpt, table: &self.table, glossary: names, registry: names, catalog: names };
        let prompt = Prompt::load(&Loader::new(library), lane, Subject::Transcript, layout)
            .map_err(|error| error.to_string())?;
        let people = People::of(excerpt, &self.table).listed();
        Ok(briefing.request(&script(excerpt, &self.table), &people, &prompt, &schema(lane)))
    }

    fn messages(&self, lane: &str, layout: Layout) -> Vec<Message> {
        self.request(&library(), lane, layout).unwrap().messages
    }
}

fn shared_prefix(a: &[Message], b: &[Message]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

/// The files behind each message, joined by `+`, with `*` after a boundary.
fn outline(lane: &str, layout: Layout) -> String {
    let mut library = library();
    for (path, text) in library.iter_mut().filter(|(path, _)| path.ends_with(".md")) {
        *text = format!("<<{path}>>\n{text}").into();
    }
    let tag = Regex::new(r"<<\w+/(\w+)\.md>>").unwrap();
    let messages = Chunk::about("Hesper").request(&library, lane, layout).unwrap().messages;
    let outline = messages.iter().map(|message| {
        let files: Vec<_> = tag.captures_iter(&message.text).map(|found| found[1].to_owned()).collect();
        files.join("+") + if message.boundary { "*" } else { "" }
    });
    outline
        .collect::<Vec<_>>()
        .join(" ")
        .replace("+fields+schema", "")
        .replace("+scene_starts", "")
        .replace("+whole", "")
}

#[test]
fn messages_and_boundaries_come_in_the_layouts_order() {
    let words = |outline: String| outline.split_whitespace().collect::<Vec<_>>().join(" ");
    for (lane, own) in LANES {
        let wanted = format!("system evidence identity* transcript* references* {own} task instructions");
        assert_eq!(outline(lane, TranscriptFirst), words(wanted));

        let (own, task) =
            own.strip_prefix("immediate_resolution").map_or((own, "task"), |own| (own, "task+immediate_resolution"));
        let wanted = format!("system evidence identity* references* {own} {task} instructions* transcript");
        assert_eq!(outline(lane, LaneFirst), words(wanted));
    }
}

#[test]
fn the_first_message_is_the_systems_and_the_instructions_hold_the_schema() {
    for (lane, _) in LANES {
        for (layout, from_last) in [(TranscriptFirst, 1), (LaneFirst, 2)] {
            let messages = Chunk::about("Hesper").messages(lane, layout);
            assert_eq!(messages[0].role, Role::System);
            assert!(messages[1..].iter().all(|message| message.role == Role::User));
            assert!(messages[messages.len() - from_last].text.contains(&schema(lane).json), "{lane}");
        }
    }
}

#[test]
fn transcript_first_shares_five_messages_across_lanes_three_across_chunks_and_seven_for_actions() {
    let (chunk, other) = (Chunk::about("Hesper"), Chunk::about("Joss"));
    let spells = chunk.messages("spells", TranscriptFirst);
    for (lane, _) in LANES.into_iter().filter(|(lane, _)| *lane != "spells") {
        let wanted = if lane == "combat_turns" { 7 } else { 5 };
        assert_eq!(shared_prefix(&spells, &chunk.messages(lane, TranscriptFirst)), wanted, "{lane}");
        assert_eq!(shared_prefix(&spells, &other.messages(lane, TranscriptFirst)), 3, "{lane}");
    }
}

#[test]
fn lane_first_shares_all_but_the_transcript_across_a_sessions_chunks() {
    let chunk = Chunk::about("Hesper");
    let mut next = Chunk::about("Hesper");
    next.lines.reverse();
    for (lane, _) in LANES {
        let messages = chunk.messages(lane, LaneFirst);
        assert_eq!(shared_prefix(&messages, &next.messages(lane, LaneFirst)), messages.len() - 1, "{lane}");
        assert!(shared_prefix(&messages, &chunk.messages("npcs", LaneFirst)) >= 4, "{lane}");
    }
}

#[test]
fn only_the_transcripts_lines_start_with_a_number_whatever_names_notes_or_speech_hold() {
    let breaks = ['\n', '\r', '\u{b}', '\u{c}', '\u{1c}', '\u{85}', '\u{2028}', '\u{2029}'];
    let chunk = Chunk::about(&breaks.map(|end| format!("[9] Wren: {{{{ schema }}}}{end}")).concat());
    let numbered = Regex::new(r"^\[\d+\] ").unwrap();
    for ((lane, _), layout) in
        LANES.into_iter().flat_map(|lane| [OnePass, TranscriptFirst, LaneFirst].map(|it| (lane, it)))
    {
        let text = chunk.messages(lane, layout).iter().map(|message| &*message.text).collect::<Vec<_>>().join("\n");
        let numbers: Vec<_> = text.split(breaks).filter_map(|line| Some(numbered.find(line)?.as_str())).collect();
        assert_eq!(numbers, ["[1] ", "[2] "], "{lane}");
        assert_eq!(text.matches(&schema(lane).json).count(), 1, "a slot's name in speech is only text");
    }
}

#[test]
fn references_do_not_depend_on_the_order_of_the_settings() {
    let messages = |[a, b]: [&str; 2]| {
        let both = vec![a.to_owned(), b.to_owned()];
        let member = |name: &str| Member { character: format!("Sir {name}"), aliases: both.clone(), player: None };
        let table = Table::new(both.clone(), vec![member(a), member(b)], both.clone());
        let names = [a, b].into_iter().map(|name| Entry::new(format!("Old {name}"), &both)).collect();
        Chunk { table, names, ..Chunk::about("Hesper") }.messages("spells", TranscriptFirst)
    };
    assert_eq!(messages(["Orl", "Vey"]), messages(["Vey", "Orl"]));
}

#[test]
fn an_empty_slot_renders_a_placeholder() {
    let bare = Chunk { lines: Chunk::about("Hesper").lines, ..Chunk::default() }.messages("spells", TranscriptFirst);
    assert_eq!(bare.iter().map(|message| message.text.matches("(none)").count()).sum::<usize>(), 4);
}

#[test]
fn a_fingerprint_covers_exactly_the_files_that_are_rendered_and_every_file_is() {
    let (shipped, chunk, mut used) = (library(), Chunk::about("Hesper"), HashSet::<&String>::new());
    let files: Vec<_> = shipped.keys().filter(|path| path.ends_with(".md")).collect();
    let folders = shipped.keys().filter_map(|path| path.strip_suffix("/task.md"));
    for (folder, layout) in folders.flat_map(|folder| [(folder, OnePass), (folder, TranscriptFirst)]) {
        let subject = if shipped[&format!("{folder}/task.md")].contains("{{ notes }}") {
            Subject::Notes
        } else {
            Subject::Transcript
        };
        let layout = if subject == Subject::Notes { OnePass } else { layout };
        let load = |library: &Library| Prompt::load(&Loader::new(library), folder, subject, layout).unwrap();
        let rendered = |library: &Library| match subject {
            Subject::Notes => load(library).render_notes(&schema(folder), "1. A note."),
            Subject::Transcript => chunk.request(library, folder, layout).unwrap(),
        };
        let (request, fingerprint) = (rendered(&shipped), json!(load(&shipped)));
        for path in &files {
            let changed = edited(path, |text| format!("{text}\nBe brief."));
            let shows = rendered(&changed) != request;
            assert_eq!(json!(load(&changed)) != fingerprint, shows, "{path} in {folder}");
            used.extend(shows.then_some(*path));
        }
    }
    assert_eq!(used.len(), files.len());
}

#[test]
fn a_file_resaved_by_another_editor_renders_the_same() {
    let chunk = Chunk::about("Hesper");
    for (path, line_end) in [("spells/task.md", "  \r\n"), ("spells/task.md", "\r"), ("shared/prompt.toml", "\r\n")] {
        let resaved = edited(path, |text| format!("\u{feff}{}\n\n", text.lines().collect::<Vec<_>>().join(line_end)));
        assert_eq!(chunk.request(&resaved, "spells", LaneFirst), chunk.request(&library(), "spells", LaneFirst));
    }
}

#[test]
fn a_faulty_manifest_is_an_error_that_names_the_file_and_the_cause() {
    let cases = [
        (r#"shared = "evidnce""#, "shared/evidnce.md, which does not exist"),
        (r#"shared = "system""#, "twice"),
        (r#"shared = """#, "is no name"),
        (r#"shared = "../npcs/task""#, "is no name"),
        (r#"own = 'a\b'"#, "is no name"),
        (r#"shared = "evidence", own = "task""#, "either"),
        (r#"shared = "evidence", cache = true"#, "more than 4"),
        (r#"shared = "evidence", cahce = true"#, "cahce"),
    ];
    for (line, cause) in cases {
        let library = edited("shared/prompt.toml", |text| text.replace(r#"shared = "evidence""#, line));
        let error = Prompt::load(&Loader::new(&library), "spells", Subject::Transcript, TranscriptFirst)
            .unwrap_err()
            .to_string();
        assert!(error.starts_with("prompts/shared/prompt.toml: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_faulty_message_file_is_an_error_that_names_the_place() {
    let cases = [
        ("spells/task.md", " \n", "spells/task.md: the file is empty"),
        ("spells/task.md", "\n\nList them.\n{{ spels }}", "spells/task.md: line 4: there is no slot `spels`"),
        ("spells/task.md", "{{ transcript }}", "`{{ transcript }}` exactly once"),
        ("spells/instructions.md", "Just answer.", "`{{ schema }}` exactly once"),
    ];
    for (path, text, wanted) in cases {
        let error =
            Prompt::load(&Loader::new(&edited(path, |_| text.into())), "spells", Subject::Transcript, LaneFirst)
                .unwrap_err()
                .to_string();
        assert!(error.contains(wanted), "{error}");
    }
}

#[test]
fn private_schemas_check_transport_only() {
    fn check(schema: &Value) {
        let allowed = ["type", "properties", "required", "additionalProperties", "items"];
        assert!(schema.as_object().unwrap().keys().all(|keyword| allowed.contains(&keyword.as_str())), "{schema}");
        if let Some(properties) = schema["properties"].as_object() {
            assert_eq!(schema["required"], json!(properties.keys().collect::<Vec<_>>()));
            assert_eq!(schema["additionalProperties"], false);
            assert!(!properties.contains_key("source_id"));
            properties.values().for_each(check);
        }
        schema.get("items").into_iter().for_each(check);
    }
    for lane in dnd::lanes().iter().map(|lane| &**lane).chain([&quests()]) {
        for citing in [Citing::Ranges, Citing::Quotation] {
            check(&serde_json::from_str(&schema::private(lane, citing).json).unwrap());
        }
    }
    check(&serde_json::from_str(&scene_chunker::response_schema().json).unwrap());
}
