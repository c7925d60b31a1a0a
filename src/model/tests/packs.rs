//! Several questions in one request.

use super::{
    batch_files::{Wave, result},
    replies::RETRY,
    *,
};
use std::fs;

const LANES: [&str; 6] = ["birds", "bees", "moths", "newts", "voles", "hares"];
const PROVIDERS: [&str; 6] = ["openai", "anthropic", "openrouter", "gemini", "ollama", "openai-compatible"];

/// Shared rules, the lane's task and schema, then a shared chunk.
fn lane(profile: &Arc<Profile>, chunk: usize, key: &str, nullable_fields: usize) -> Question {
    let mut schema: Value = serde_json::from_str(&SCHEMA.replace("birds", key)).unwrap();
    for field in 1..nullable_fields {
        schema["properties"][key]["items"]["properties"][format!("more{field}")] = json!({"type": ["string", "null"]});
    }
    let message = |role, text: String, boundary, own| Message { role, text: text.into(), boundary, own };
    let messages = vec![
        message(Role::System, "Only the notes are evidence.\n".repeat(150), false, false),
        message(Role::User, format!("Count {key}."), false, true),
        message(Role::User, format!("List {key}."), true, true),
        message(Role::User, format!("[1] ORLA: Hedge {chunk} is busy.\n").repeat(150), false, false),
    ];
    Question::new(Request { messages, schema: Arc::new(Schema::new(key, schema)), layout: Layout::OnePass }, profile, 0)
}

fn lanes(profile: &Arc<Profile>, chunk: usize) -> Vec<Question> {
    LANES.map(|key| lane(profile, chunk, key, 1)).into()
}

fn keys(schema: &Value) -> Vec<&str> {
    schema["properties"].as_object().unwrap().keys().map(String::as_str).collect()
}

fn answer_for(keys: &[&str]) -> String {
    Value::from_iter(keys.iter().map(|&key| (key, json!([{"name": key, "count": 1}])))).to_string()
}

/// Answers every lane that is asked for, unless `instead` has another response for the request's keys.
fn mock(provider: &'static str, instead: impl Fn(&[&str]) -> Option<Response> + Send + Sync + 'static) -> Mock {
    Mock::start(provider, move |seen| {
        let keys = keys(seen.schema());
        instead(&keys).unwrap_or_else(|| seen.reply(&answer_for(&keys)))
    })
}

/// The keys of each request, sorted, since requests that are in flight together arrive in any order.
fn asked(mock: &Mock) -> Vec<String> {
    let mut asked: Vec<_> = mock.seen().iter().map(|seen| keys(seen.schema()).join(" ")).collect();
    asked.sort();
    asked
}

fn total(spends: impl Iterator<Item = Spend>) -> Spend {
    let mut total = Spend::default();
    spends.for_each(|spend| total += spend);
    total
}

fn assert_all_answered(results: &[Result<Answer, Failure>]) {
    let answers: Vec<_> = results.iter().map(|result| result.clone().unwrap().json).collect();
    assert_eq!(answers, LANES.map(|key| answer_for(&[key])));
}

#[test]
fn the_lanes_of_a_chunk_are_one_request_to_every_provider_and_share_its_bill() {
    for provider in PROVIDERS {
        let (mock, scratch) = (mock(provider, |_| None), Scratch::new());
        let questions = lanes(&mock.profile("price = { input = 100, output = 1000 }"), 0);
        let results = ask_all(&scratch.run(), &questions);
        assert_all_answered(&results);
        assert_eq!(asked(&mock), [LANES.join(" ")], "{provider}");

        let tasks = LANES.map(|key| format!("Count {key}.\n\nList {key}.")).join("\n\n");
        let [rules, .., chunk] = &questions[0].request.messages[..] else { panic!("too few messages") };
        let prompt = format!("{}\n\n{tasks}\n\n{}", &*rules.text, &*chunk.text);
        assert_eq!(mock.seen()[0].text(), prompt);
        let stored = scratch.journal.asked(questions[3].key(), 0).unwrap().unwrap().messages;
        assert_eq!(stored.iter().map(|(_, text)| &**text).collect::<Vec<_>>().join("\n\n"), prompt);

        let (bought, recalled) = (results.iter().flatten(), ask_all(&scratch.run(), &questions));
        assert!(bought.clone().all(|answer| answer.is_new) && recalled.iter().flatten().all(|answer| !answer.is_new));
        let worth = total(recalled.iter().flatten().map(|answer| answer.worth));
        for Spend { calls, usage, cost, .. } in [total(bought.map(|answer| answer.spent)), worth] {
            assert_eq!((calls, usage.input, usage.output), (1, 2100, 90));
            assert!((cost.unwrap() - 0.3).abs() < 1e-9);
        }
    }
}

#[test]
fn only_open_questions_with_one_profile_one_chunk_and_their_own_keys_travel_together() {
    let (mock, scratch) = (mock("openai", |_| None), Scratch::new());
    let (profile, other) = (mock.profile(""), mock.profile("name = 'large'"));
    ask(&scratch.run(), &lane(&profile, 0, "bees", 1)).unwrap();
    let questions = [
        lane(&profile, 0, "birds", 1),
        lane(&profile, 1, "newts", 1),
        lane(&profile, 0, "bees", 1),
        lane(&other, 0, "voles", 1),
        lane(&profile, 0, "birds", 2),
        lane(&profile, 0, "moths", 1),
        lane(&profile, 0, "moths", 1),
    ];
    assert!(ask_all(&scratch.run(), &questions).iter().all(Result::is_ok));
    assert_eq!(asked(&mock), ["bees", "birds", "birds moths", "newts", "voles"]);
}

#[test]
fn a_pack_keeps_to_the_profile_s_cap_and_the_service_s_limits() {
    let sizes = |provider, settings: &str, nullable_fields| {
        let mock = mock(provider, |keys| (keys.len() > 5).then(|| Response::error(400, "prompt is too long")));
        let questions = LANES.map(|key| lane(&mock.profile(settings), 0, key, nullable_fields));
        assert!(ask_all(&Scratch::new().run(), &questions).iter().all(Result::is_ok));
        asked(&mock).iter().map(|keys| keys.split(' ').count()).collect::<Vec<_>>()
    };
    assert_eq!(sizes("openai", "lanes_per_call = 4", 1), [4, 2]);
    assert_eq!(sizes("anthropic", "", 4), [4, 2]);
    assert_eq!(sizes("openai", "", 4), [3, 6, 3]);
}

#[test]
fn packs_share_one_cached_prefix_that_ends_after_the_last_task() {
    let mock = mock("anthropic", |_| None);
    let profile = mock.profile("");
    let questions: Vec<_> = (0..3).flat_map(|chunk| lanes(&profile, chunk)).collect();
    let shares = Estimator::new(&Scratch::new().run()).estimate(&questions).unwrap();
    let Spend { calls, usage, .. } = total(shares.into_iter().flatten());
    assert!(calls == 3 && usage.cache_write > 0 && usage.cache_read == 2 * usage.cache_write, "{usage:?}");
    ask_all(&Scratch::new().run(), &questions);
    assert_eq!(mock.seen().iter().map(Seen::marks).collect::<Vec<_>>(), [[12]; 3]);
}

#[test]
fn only_the_members_whose_part_is_of_no_use_are_asked_again() {
    let whole = answer_for(&LANES);
    let moths = r#"{"name":"moths","count":1}"#;
    for (text, ending, again) in [
        (whole[..whole.find(moths).unwrap() + 9].to_owned(), "length", &["moths", "newts voles hares"][..]),
        (whole.replace(moths, r#"{"count":1}"#), "stop", &["moths"]),
        (whole.replace(moths, r#"{"name":"a "grey" one","count":1}"#), "stop", &["moths"]),
        (whole.replace(moths, &format!("{moths}], {moths}")), "stop", &["moths"]),
        (answer_for(&LANES[..5]), "stop", &["hares"]),
        (format!("{whole}\n\n\n"), "length", &[]),
        (LANES.map(|key| answer_for(&[key])).join("\n"), "stop", &[]),
        ("[]".into(), "stop", &["birds bees moths", "newts voles hares"]),
        (whole.clone(), "content_filter", &["birds bees moths", "newts voles hares"]),
    ] {
        let reply = Response::ok(completion(&text, ending));
        let mock = mock("openai", move |keys| (keys.len() == LANES.len()).then(|| reply.clone()));
        let results = ask_all(&Scratch::new().run(), &lanes(&mock.profile("repairs = 0"), 0));
        assert_all_answered(&results);
        let mut asked = asked(&mock);
        assert_eq!(total(results.iter().flatten().map(|answer| answer.worth)).calls, asked.len() as u64);
        asked.retain(|keys| *keys != LANES.join(" "));
        assert_eq!(asked, again, "{text}");
    }
}

#[test]
fn wherever_a_reply_is_cut_or_loses_a_mark_no_part_is_taken_with_a_record_missing() {
    let schemas = LANES[..3].iter().map(|key| serde_json::from_str(&SCHEMA.replace("birds", key)).unwrap());
    let schemas: Vec<Value> = schemas.collect();
    let records = json!([{"name": "a \"bees\": [] }", "count": 12}, {"name": "b", "count": null}]);
    let answer = Value::from_iter(LANES[..3].iter().map(|&key| (key, records.clone())));
    for whole in [answer.to_string(), format!("Here:\n```json\n{answer:#}\n```")] {
        let marks = || whole.match_indices(['[', ']', '{', '}', ',', ':', '"']).map(|(at, _)| whole.split_at(at));
        let cut = (0..whole.len()).map(|end| whole[..end].to_owned());
        let dropped = marks().map(|(before, after)| format!("{before}{}", &after[1..]));
        let added = marks().flat_map(|(before, after)| ["]", "}", "]}"].map(|mark| format!("{before}{mark}{after}")));
        for text in cut.chain(dropped).chain(added) {
            for (key, part) in LANES.iter().zip(reading::split(&text, &Vec::from_iter(&schemas))) {
                if let reading::Part::Sound(part) = part {
                    let kept = serde_json::from_str::<Value>(&part).unwrap()[key].as_array().map(Vec::len);
                    assert_eq!(kept, Some(2), "{key} in {text}");
                }
            }
        }
    }
}

#[test]
fn a_lane_that_always_fails_leaves_a_gap_of_its_own_and_is_not_asked_again() {
    let mut looping = completion("{\"", "length");
    looping["usage"]["completion_tokens"] = json!(16_384);
    let mock = mock("openai", move |keys| keys.contains(&"bees").then(|| Response::ok(looping.clone())));
    let (scratch, questions) = (Scratch::new(), lanes(&mock.profile(""), 0));
    for _ in 0..2 {
        let failures: Vec<_> = ask_all(&scratch.run(), &questions).into_iter().filter_map(Result::err).collect();
        assert!(matches!(&failures[..], [Failure { is_gap: true, stopped: false, .. }]), "{failures:?}");
        assert!(!failures[0].hint.as_ref().unwrap().contains("max_output_tokens"));
        let all = LANES.join(" ");
        assert_eq!(asked(&mock), ["bees", "birds", "birds bees moths", &all, "moths", "newts voles hares"]);
    }
    ask_all(&scratch.run_with(RETRY), &questions);
    assert_eq!(mock.seen().len(), 8);
}

#[test]
fn a_pack_that_gets_no_answer_leaves_no_gap() {
    let mock = mock("openai", |_| Some(Response::error(400, "no")));
    let results = ask_all(&Scratch::new().run(), &lanes(&mock.profile(""), 0));
    let failures: Vec<_> = results.into_iter().map(Result::unwrap_err).collect();
    assert!(failures.iter().all(|failure| !failure.is_gap));
    assert_eq!(total(failures.iter().map(|failure| failure.spent)).calls, 1);
}

#[test]
fn a_write_that_is_cut_short_anywhere_stores_every_member_or_none() {
    let (mock, scratch) = (mock("openai", |_| None), Scratch::new());
    let questions = lanes(&mock.profile(""), 0);
    ask_all(&scratch.run(), &questions);
    let (whole, path) = (fs::read(scratch.folder.path().join("journal")).unwrap(), scratch.folder.path().join("cut"));
    let frames = (0..whole.len()).filter(|&at| Journal::starts(&whole[at..]));
    for length in frames.flat_map(|start| [start, start + 2, start + 55]).chain([whole.len() - 1, whole.len()]) {
        fs::write(&path, &whole[..length]).unwrap();
        let stored = Journal::open(&path).unwrap().keys().unwrap().len();
        assert_eq!(stored, if length == whole.len() { LANES.len() } else { 0 }, "at {length}");
    }
    fs::write(&path, &whole[..whole.len() - 1]).unwrap();
    let resumed = Scratch { journal: Arc::new(Journal::open(&path).unwrap()), ..Scratch::new() };
    assert_all_answered(&ask_all(&resumed.run(), &questions));
    assert_eq!(fs::read(&path).unwrap(), whole);
}

#[test]
fn a_shared_cache_gives_each_member_apart_and_the_rest_still_travel_together() {
    let (mock, folder) = (mock("openai", |_| None), TempDir::new().unwrap());
    let address = Address::try_from(reqwest::Url::from_file_path(folder.path()).unwrap().to_string()).unwrap();
    let questions = lanes(&mock.profile(""), 0);
    let on_a_new_machine = |questions: &[Question]| {
        let scratch = Scratch::new();
        let models = scratch.run();
        models.share_through(&address, scratch.folder.path()).unwrap();
        ask_all(&models, questions)
    };
    on_a_new_machine(&questions[1..3]);
    let results = on_a_new_machine(&questions);
    assert_all_answered(&results);
    assert_eq!(results.iter().flatten().filter(|answer| answer.is_new).count(), 4);
    assert_all_answered(&on_a_new_machine(&questions));
    assert_eq!(asked(&mock), ["bees moths", "birds newts voles hares"]);
}

#[test]
fn an_exported_pack_is_imported_whatever_has_become_of_its_questions() {
    let (scratch, profile) = (Scratch::new(), profile("provider = 'openai'\nname = 'gpt-6-luna'"));
    let wave = Wave { models: scratch.run(), questions: lanes(&profile, 0) };
    let [request] = &wave.export()[..] else { panic!("not one request") };
    assert_eq!(keys(&request["body"]["response_format"]["json_schema"]["schema"]), LANES);
    let cut_off = result(request, answer_for(&LANES[..5]).trim_end_matches('}'), "length");

    let edited = Wave { models: scratch.run(), questions: lanes(&profile, 1) };
    assert!(matches!(edited.import(&cut_off), Imported::Stored(Spend { calls: 1, .. })));
    assert_eq!([edited.import(&cut_off), wave.import(&cut_off)], [Imported::Repeated, Imported::Repeated]);
    assert_eq!(scratch.journal.asked(wave.questions[0].key(), 0).unwrap().unwrap().messages.len(), 14);
    let [rest] = &wave.export()[..] else { panic!("not one request") };
    wave.import(&result(rest, &answer_for(&["hares"]), "stop"));
    assert_all_answered(&ask_all(&scratch.run(), &wave.questions));

    let elsewhere = |chunk| Wave { models: Scratch::new().run(), questions: lanes(&profile, chunk) }.import(&cut_off);
    assert!(matches!([elsewhere(0), elsewhere(1)], [Imported::Stored(_), Imported::Unknown]));
}
