//! What is made of a paid reply, and that it is paid for once.

use super::*;

pub const RETRY: Limits = Limits { max_calls: None, max_cost: None, retry_failed: true, spending: None };

#[test]
fn an_answer_is_on_disk_when_it_resolves_and_is_never_bought_again() {
    let (mock, scratch) = (Mock::answering("openai-compatible"), Scratch::new());
    let question = question(&mock.profile(""), 0, "Count.");
    assert_eq!(scratch.run().recall(&question).unwrap(), Recalled::Missing);
    let bought = ask(&scratch.run(), &question).unwrap();
    assert_eq!((bought.spent.calls, bought.spent.usage), (1, bought.worth.usage));

    let copy = Scratch::new();
    std::fs::copy(scratch.folder.path().join("journal"), copy.folder.path().join("journal")).unwrap();
    let free = Answer { spent: Spend::default(), is_new: false, ..bought };
    assert_eq!(copy.run().recall(&question).unwrap(), Recalled::Answer(free.clone()));
    assert_eq!(ask(&copy.run_with(RETRY), &question), Ok(free));
    assert_eq!(mock.seen().len(), 1);
    assert_eq!(&*copy.journal.asked(question.key(), 0).unwrap().unwrap().messages[3].1, "Count.");
}

#[test]
fn askers_of_one_question_share_one_call_and_the_first_pays() {
    let mock = Mock::answering("openai-compatible");
    let answers = ask_all(&Scratch::new().run(), &vec![question(&mock.profile(""), 0, "Count."); 3]);
    assert_eq!(answers.into_iter().map(|answer| answer.unwrap().spent.calls).collect::<Vec<_>>(), [1, 0, 0]);
    assert_eq!(mock.seen().len(), 1);
}

#[test]
fn an_answer_that_leaves_no_doubt_needs_no_repair() {
    let quoting = r#"{"birds":[{"name":"</think> ```","count":null}]}"#;
    for (reply, json) in [
        (format!("<think>Maybe {{}}?</think>\n{GOOD}"), GOOD),
        (format!("Maybe ```none```?</think>\n```json\n{GOOD}\n```\n"), GOOD),
        (format!("Here they are:\n```\n{GOOD}\n```\nAnything else?"), GOOD),
        (quoting.to_owned(), quoting),
        (format!("Here is the {{short}} list:\n{GOOD}"), GOOD),
        (format!("{GOOD}\nSee [1] and [3]."), GOOD),
        (format!("<thinking>{{\"birds\": []}}</thinking>{GOOD}"), GOOD),
        (format!("[THINK]{{\"birds\": []}}[/THINK]{GOOD}"), GOOD),
        (format!("{GOOD}\n{GOOD}"), GOOD),
        (format!("```json\n{GOOD}\n```\nOnce more:\n```json\n{GOOD}\n```"), GOOD),
        (format!("For the schema {SCHEMA}: {GOOD}"), GOOD),
        (r#"[{"name":"wren","count":2}]"#.into(), GOOD),
        (r#"{"birds":[{"name":"wren","count":"2",},],}"#.into(), GOOD),
        (r#"{"birds":[{"name":"wren","count":2,"sure":true}],"note":"Done."}"#.into(), GOOD),
        (r#"{"birds":[{"name":"wren","count":2}],"birds":[]}"#.into(), GOOD),
        (r#"{"birds":[{"name":"wren","count":2}]"#.into(), GOOD),
        (
            r#"{"birds":[{"name":7}],"birds":[{"name":"owl"}]}"#.into(),
            r#"{"birds":[{"name":"7","count":null},{"name":"owl","count":null}]}"#,
        ),
        ("{}".into(), r#"{"birds":[]}"#),
    ] {
        let mock = Mock::start("openai-compatible", move |seen| seen.reply(&reply));
        let answer = ask(&Scratch::new().run(), &question(&mock.profile("repairs = 0"), 0, "Count."));
        assert_eq!(answer.map(|answer| answer.json).as_deref(), Ok(json));
    }
}

#[test]
fn a_repair_request_names_the_defect() {
    for (reply, defect) in [
        ("", "not one valid JSON object"),
        ("<think>```{\"birds\":[]}```", "not one valid JSON object"),
        ("See [1] and [3].", "not one valid JSON object"),
        (r#"Either {"birds":[]} or {"birds":[{"name":"owl"}]}"#, "not one valid JSON object"),
        (r#"{"birds":[{"name":"owl"}]}, {"name":"jay"}]}"#, "not one valid JSON object"),
        (r#"{"birds":[{"name":"owl"}], {"name":"jay"}]}"#, "not one valid JSON object"),
        (r#"{"birds":[], "birds":[{"name":"owl" "count":1}]}"#, "not one valid JSON object"),
        (r#"{"birds":[{"name":"owl","count":1,"name":"jay","count":2}]}"#, "not one valid JSON object"),
        (r#"{"birds":[],"more":[{"name":"owl","count":1}]}"#, "records under the unknown field `more`"),
        ("7", "the reply must be of type object"),
        (r#"{"fowl":[{"name":"owl","count":1}]}"#, "the reply lacks the field `birds`"),
        (r#"{"birds":[{"count":1}]}"#, "birds[0] lacks the field `name`"),
        (r#"{"birds":[{"name":"owl","number":1}]}"#, "unknown field `number`"),
        (r#"{"birds":[{"name":"wren","count":1.5}]}"#, "birds[0].count must be of type integer or null"),
    ] {
        let mock = Mock::scripted("openai-compatible", [Response::ok(completion(reply, "stop"))]);
        let answer = ask(&Scratch::new().run(), &question(&mock.profile(""), 0, "Count.")).unwrap();
        assert_eq!((answer.json.as_str(), answer.spent.calls, answer.worth.calls), (GOOD, 2, 2));
        assert!(mock.seen()[1].task().contains(defect), "{}", mock.seen()[1].task());
    }
}

#[test]
fn repairs_are_bounded_and_their_failure_stands_until_a_retry_is_asked_for() {
    let mock = Mock::start("anthropic", |seen| seen.reply(if seen.number < 7 { "No." } else { GOOD }));
    let (scratch, question) = (Scratch::new(), question(&mock.profile(""), 0, "Count."));
    let failure = ask(&scratch.run(), &question).unwrap_err();
    assert_eq!((failure.stopped, failure.spent.calls), (false, 3));
    assert_eq!(
        scratch.run().recall(&question).unwrap(),
        Recalled::Failed(Failure { spent: Spend::default(), ..failure })
    );
    assert_eq!(ask(&scratch.run(), &question).unwrap_err().spent.calls, 0);

    let retrying = scratch.run_with(RETRY);
    assert_eq!(retrying.recall(&question).unwrap(), Recalled::Missing);
    assert_eq!(ask(&retrying, &question).unwrap_err().spent.calls, 3);
    assert_eq!(ask(&retrying, &question).unwrap_err().spent.calls, 0, "one run retries once");
    assert_eq!(mock.seen()[3].body, mock.seen()[0].body, "a retry starts afresh");

    let answer = ask(&scratch.run_with(RETRY), &question).unwrap();
    assert_eq!((answer.spent.calls, answer.worth.calls), (2, 8));
    assert!(matches!(scratch.run().recall(&question).unwrap(), Recalled::Answer(_)));
}

#[test]
fn a_repair_that_a_stop_prevented_is_made_by_the_next_run() {
    let mock = Mock::scripted("openai-compatible", [Response::ok(completion("No.", "stop"))]);
    let (scratch, question) = (Scratch::new(), question(&mock.profile(""), 0, "Count."));
    assert!(ask(&scratch.run_with(Limits { max_calls: Some(1), ..Limits::default() }), &question).unwrap_err().stopped);
    assert_eq!(ask(&scratch.run(), &question).unwrap().spent.calls, 1);
    assert_eq!(mock.seen()[1].roles(), ["system", "user", "assistant", "user"]);
}

#[test]
fn a_reply_that_is_cut_off_twice_is_asked_for_again_only_under_a_higher_limit() {
    let text = json!([{"type": "text", "text": "{\"birds\":"}]);
    for (provider, reply) in [
        ("openai", completion("{\"birds\":", "length")),
        ("anthropic", json!({"content": text, "stop_reason": "max_tokens", "usage": {"output_tokens": 90}})),
        ("ollama", json!({"message": {"content": ""}, "done": true, "done_reason": "length", "eval_count": 90})),
    ] {
        let (mock, scratch) = (Mock::scripted(provider, vec![Response::ok(reply); 2]), Scratch::new());
        let under = |limit| question(&mock.profile(&format!("max_output_tokens = {limit}")), 0, "Count.");
        assert!(ask(&scratch.run(), &under(90)).unwrap_err().hint.unwrap().contains("max_output_tokens"), "{provider}");
        assert!(ask(&scratch.run(), &under(90)).is_err() && ask(&scratch.run(), &under(50)).is_err());
        assert_eq!(mock.seen().len(), 2);
        assert_ne!(mock.seen()[0].body, mock.seen()[1].body);
        assert_eq!(ask(&scratch.run(), &under(91)).unwrap().worth.calls, 3);
    }
}

#[test]
fn a_reply_that_ends_with_the_window_is_not_blamed_on_the_output_limit() {
    let mock = Mock::scripted("openai-compatible", vec![Response::ok(completion("{", "length")); 2]);
    let failure = ask(&Scratch::new().run(), &question(&mock.profile(""), 0, "Count.")).unwrap_err();
    assert!(failure.hint.unwrap().contains("larger window"));
}

#[test]
fn a_second_refusal_stands() {
    for (provider, reply) in [
        ("openai", json!({"choices": [{"finish_reason": "stop", "message": {"content": null, "refusal": "No."}}]})),
        ("gemini", json!({"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]})),
        ("anthropic", json!({"content": [], "stop_reason": "refusal"})),
    ] {
        let (mock, scratch) = (Mock::scripted(provider, vec![Response::ok(reply); 2]), Scratch::new());
        let question = question(&mock.profile(""), 0, "Count.");
        for _ in 0..2 {
            assert!(ask(&scratch.run(), &question).unwrap_err().message.contains("refused"), "{provider}");
        }
        assert_eq!(mock.seen().len(), 2);
        assert!(ask(&scratch.run_with(RETRY), &question).is_ok());
    }
}

#[test]
fn another_model_under_the_same_profile_is_noticed_once_even_across_runs() {
    let mock = Mock::start("openai-compatible", |seen| {
        let mut reply = completion(GOOD, "stop");
        reply["model"] = json!(if seen.number < 2 { "first.gguf" } else { "second.gguf" });
        Response::ok(reply)
    });
    let (scratch, questions) = (Scratch::new(), questions(&mock.profile(""), 4));
    let notices = |questions: &[Question]| {
        let models = scratch.run();
        ask_all(&models, questions);
        models.take_notices()
    };
    assert!(notices(&questions[..1]).is_empty() && notices(&questions[..2]).is_empty());
    let [notice] = &notices(&questions)[..] else { panic!("not one notice") };
    assert!(notice.contains("first.gguf") && notice.contains("second.gguf"));
    assert!(notices(&[question(&mock.profile("revision = '2'"), 0, "Count.")]).is_empty());
}

#[test]
fn a_whole_number_with_a_decimal_point_is_an_integer() {
    let mock = Mock::start("openai", |seen| seen.reply(&GOOD.replace('2', "2.0")));
    assert_eq!(ask(&Scratch::new().run(), &question(&mock.profile("repairs = 0"), 0, "Count.")).unwrap().json, GOOD);
}

#[test]
fn odd_figures_and_empty_fields_do_not_cost_the_reply() {
    let choices = json!([{"message": {"content": GOOD, "refusal": false}, "error": ""}]);
    let usage = json!({"prompt_tokens": "2100", "completion_tokens": 90.0, "total_tokens": -1, "cost": -5});
    let content = json!([{"type": "text", "text": GOOD}]);
    for (provider, reply) in [
        ("openrouter", json!({"choices": choices, "usage": usage, "error": {"message": null}})),
        ("anthropic", json!({"content": content, "usage": {"input_tokens": 2100.0, "output_tokens": "90"}})),
        ("ollama", json!({"message": {"content": GOOD}, "prompt_eval_count": "2100", "eval_count": 90.0})),
    ] {
        let mock = Mock::scripted(provider, [Response::new(200, format!("\u{feff}{reply}"))]);
        let Spend { calls, usage, cost, .. } =
            ask(&Scratch::new().run(), &question(&mock.profile(""), 0, "Count.")).unwrap().spent;
        assert_eq!((calls, usage.input, usage.output, cost), (1, 2100, 90, None), "{provider}");
    }
}

#[test]
fn the_replies_of_the_first_release_read_as_they_did() {
    use store::{Asked, Ending, Usage};
    let (mock, scratch) = (Mock::answering("openai"), Scratch::new());
    let [repaired, cut_off] = &questions(&mock.profile(""), 2)[..] else { panic!("not two questions") };
    for (question, attempt, text, ending) in [
        (repaired, 0, r#"None: {"birds":[]}"#, Ending::Complete),
        (repaired, 1, GOOD, Ending::Complete),
        (cut_off, 0, "{", Ending::Truncated { limit: 16_384 }),
    ] {
        let (text, model, usage) = (text.into(), "small".into(), Usage::default());
        let reply = Reply { attempt, text, ending, model, usage, cost: None, share: None };
        scratch.journal.append(question.key(), &Asked::default(), &reply).unwrap();
    }
    let answer = ask(&scratch.run(), repaired).unwrap();
    assert_eq!((answer.json.as_str(), answer.worth.calls), (GOOD, 2));
    assert!(ask(&scratch.run(), cut_off).unwrap_err().is_gap);
    assert!(mock.seen().is_empty());
}
