//! Each provider's requests and replies.

use super::*;
use store::Usage;

const SERVICES: [(&str, &str); 8] = [
    ("openai", "name = 'gpt-6-luna'"),
    ("openai", "name = 'gpt-4o'"),
    ("anthropic", ""),
    ("openrouter", "name = 'anthropic/claude-haiku-5.5'"),
    ("openrouter", "name = 'openai/gpt-6-luna'"),
    ("gemini", ""),
    ("ollama", ""),
    ("openai-compatible", ""),
];

#[test]
fn every_service_accepts_first_requests_and_repairs_in_both_layouts() {
    for (provider, name) in SERVICES {
        for (layout, reasoning) in [(Layout::TranscriptFirst, "none"), (Layout::LaneFirst, "low")] {
            let mock = Mock::start(provider, |seen| seen.reply(if seen.number == 0 { "Gladly." } else { GOOD }));
            let request = Request { layout, ..request(0, "Count.") };
            let whole: Vec<_> = request.messages.iter().map(|message| &*message.text).collect();
            let profile = mock.profile(&format!("{name}\nreasoning = '{reasoning}'"));

            let answer = ask(&Scratch::new().run(), &Question::new(request.clone(), &profile, 0));

            assert_eq!(answer.map(|answer| answer.json).as_deref(), Ok(GOOD), "{provider}");
            let [first, repair] = &mock.seen()[..] else { panic!("{provider} was not asked twice") };
            assert_eq!(first.text(), whole.join("\n\n"), "{provider}");
            assert!(repair.text().starts_with(&format!("{}\n\nGladly.\n\n", first.text())), "{provider}");
            assert!(repair.roles().ends_with(&["user", "assistant", "user"]), "{provider}");
            let with_schema = layout == Layout::LaneFirst || matches!(provider, "ollama" | "openai-compatible");
            assert_eq!(first.body.to_string().contains(SCHEMA), with_schema, "{provider} in {layout:?}");
        }
    }
}

#[test]
fn a_shared_boundary_is_marked_only_for_services_that_take_markers() {
    let marked = SERVICES.map(|(provider, name)| {
        let mock = Mock::answering(provider);
        let profile = mock.profile(name);
        let answers = ask_all(&Scratch::new().run(), &[question(&profile, 0, "a"), question(&profile, 0, "b")]);
        assert!(answers.iter().all(Result::is_ok), "{provider}: {answers:?}");
        mock.seen().iter().all(|seen| seen.marks() == [2])
    });
    assert_eq!(marked, [true, false, true, true, true, false, false, false]);
}

#[test]
fn sampling_settings_and_limits_reach_the_service() {
    let sent = |provider, settings: &str| {
        let mock = Mock::answering(provider);
        let profile = mock.profile(&format!("max_output_tokens = 700\n{settings}"));
        ask(&Scratch::new().run(), &question(&profile, 0, "Count.")).unwrap();
        mock.seen().remove(0).body
    };
    let body = sent("openai", "name = 'gpt-6-luna'\nreasoning = 'none'\ntemperature = 0.5");
    assert_eq!(json!([body["max_completion_tokens"], body["temperature"]]), json!([700, 0.5]));
    assert_eq!(sent("anthropic", "reasoning = 'low'")["output_config"], json!({"effort": "low"}));
    assert_eq!(sent("anthropic", "reasoning = 'none'")["thinking"], json!({"type": "disabled"}));
    let body = sent("anthropic", "name = 'claude-sonnet-5-5'\nreasoning = 'none'");
    assert_eq!(body["thinking"], json!({"type": "between_tools"}));
    assert_eq!(sent("openrouter", "reasoning = 'low'")["reasoning"], json!({"effort": "low"}));
    let body = sent("ollama", "reasoning = 'none'\ntemperature = 0\ncontext_tokens = 9000");
    assert_eq!(body["options"], json!({"num_ctx": 9000, "num_predict": 700, "temperature": 0.0}));
    assert_eq!(body["think"], false);
}

#[test]
fn each_service_s_token_counts_become_the_same_four_figures() {
    let spent = |provider, usage: Value| {
        let mut reply = match provider {
            "anthropic" => json!({"content": [{"type": "text", "text": GOOD}], "stop_reason": "end_turn"}),
            _ => completion(GOOD, "stop"),
        };
        reply["usage"] = usage;
        let mock = Mock::scripted(provider, [Response::ok(reply)]);
        let profile = mock.profile("price = { input = 2, output = 10, cache_read = 1, cache_write = 3 }");
        let spent = ask(&Scratch::new().run(), &question(&profile, 0, "Count.")).unwrap().spent;
        (spent.usage, spent.cost.unwrap())
    };
    let usage = Usage { input: 100, cache_read: 2000, cache_write: 400, output: 90 };
    let details = json!({"cached_tokens": 2000, "cache_write_tokens": 400});
    let mut openai = json!({"prompt_tokens": 2500, "completion_tokens": 90, "prompt_tokens_details": details});
    assert_eq!(spent("openai", openai.clone()), (usage, 0.0043));
    let anthropic = json!({
        "input_tokens": 100, "cache_read_input_tokens": 2000, "cache_creation_input_tokens": 400, "output_tokens": 90,
    });
    assert_eq!(spent("anthropic", anthropic), (usage, 0.0043));
    openai["cost"] = json!(0.25);
    openai["cost_details"] = json!({"upstream_inference_cost": 2});
    assert_eq!(spent("openrouter", openai.clone()), (usage, 0.25));
    openai["is_byok"] = json!(true);
    assert_eq!(spent("openrouter", openai), (usage, 2.25));
    let camel = spent("gemini", json!({"promptTokens": 2000, "completionTokens": 90, "totalTokens": 2100})).0;
    assert_eq!((camel.input, camel.output), (2000, 100));
    let thought = json!({"prompt_tokens": 2000, "completion_tokens": 90, "total_tokens": 2600});
    assert_eq!(spent("gemini", thought).0.output, 600);
    assert_eq!(spent("openai-compatible", Value::Null).0, Usage::default());
}

#[test]
fn a_prompt_beyond_ollama_s_default_window_is_read_whole_or_not_sent() {
    let mock = Mock::answering("ollama");
    let (models, long) = (Scratch::new().run(), "Count the birds. ".repeat(2000));
    assert!(ask(&models, &question(&mock.profile(""), 0, &long)).is_ok());

    let failure = ask(&models, &question(&mock.profile("context_tokens = 8192"), 1, &long)).unwrap_err();
    assert!(failure.hint.unwrap().contains("max_bytes") && !failure.stopped);
    assert_eq!(mock.seen().len(), 1);
}

#[test]
fn a_reply_to_a_prompt_that_was_cut_in_silence_is_neither_used_nor_bought_again() {
    let (mock, scratch) = (Mock::answering("openai-compatible"), Scratch::new());
    let question = question(&mock.profile(""), 0, &"Count the birds. ".repeat(2000));
    for (retry_failed, calls) in [(false, 2), (false, 0), (true, 2)] {
        let failure = ask(&scratch.run_with(Limits { retry_failed, ..Limits::default() }), &question).unwrap_err();
        assert!(failure.message.contains("read only part"), "{failure}");
        assert_eq!(failure.spent.calls, calls);
    }
}

#[test]
fn a_server_that_cuts_every_prompt_stops_the_run_and_its_window_is_named() {
    let mut reply = completion(GOOD, "stop");
    reply["usage"]["prompt_tokens"] = json!(2048);
    let mock = Mock::start("openai-compatible", move |_| Response::ok(reply.clone()));
    let (profile, scratch) = (mock.profile("concurrency = 1"), Scratch::new());
    let questions = Vec::from_iter((0..40).map(|more| question(&profile, 0, &"Count the birds. ".repeat(2000 + more))));
    let run = scratch.run();
    assert!(ask_all(&run, &questions).iter().all(Result::is_err));
    assert!(mock.seen().len() < 15 && run.stopped().unwrap().message.contains("2048"));
}

#[test]
fn a_slight_cut_is_found_too_both_live_and_in_a_batch() {
    for window in [4096, 3500] {
        // Like a real tokenizer, it gets less than four letters into a token.
        let reply = move |letters: usize| {
            let mut reply = completion(GOOD, "stop");
            reply["usage"]["prompt_tokens"] = json!((letters * 2 / 7).min(window));
            reply
        };
        let mock = Mock::start("openai-compatible", move |seen| Response::ok(reply(seen.text().len())));
        let profile = mock.profile("concurrency = 1");
        let questions =
            [100, 1500, 1400, 450, 200].map(|words| question(&profile, 0, &"Count the birds. ".repeat(words)));
        let usable = [true, false, false, false, true];
        assert_eq!(ask_all(&Scratch::new().run(), &questions).iter().map(Result::is_ok).collect::<Vec<_>>(), usable);

        let scratch = Scratch::new();
        let exporting = batch_files::Wave { models: scratch.run(), questions: questions.to_vec() };
        let edited = batch_files::Wave { models: scratch.run(), questions: Vec::new() };
        for request in exporting.export() {
            let body = reply(request["body"]["messages"].to_string().len() - 1000);
            edited.import(&json!({"custom_id": request["custom_id"], "response": body}));
        }
        assert_eq!(
            questions.map(|question| matches!(scratch.run().recall(&question), Ok(Recalled::Answer(_)))),
            usable
        );
    }
}

#[test]
fn an_answer_is_taken_from_the_reasoning_only_if_it_is_there_in_place_of_the_content() {
    for (reasoning, calls) in [(GOOD.to_owned(), 1), (format!("Perhaps {GOOD}"), 2)] {
        let mut reply = completion("", "stop");
        reply["choices"][0]["message"]["reasoning_content"] = json!(reasoning);
        let mock = Mock::scripted("openai-compatible", [Response::ok(reply)]);
        assert_eq!(ask(&Scratch::new().run(), &question(&mock.profile(""), 0, "Count.")).unwrap().spent.calls, calls);
    }
}

#[test]
fn a_reply_that_anthropic_could_not_hold_to_the_schema_is_paid_for_and_not_used() {
    let content = json!([{"type": "text", "text": r#"{"birds":[]}"#}]);
    let void = json!({"content": content, "stop_reason": "schema_enforcement_failed", "usage": {"output_tokens": 9}});
    let mock = Mock::scripted("anthropic", [Response::ok(void)]);
    let answer = ask(&Scratch::new().run(), &question(&mock.profile(""), 0, "Count.")).unwrap();
    assert_eq!((answer.json.as_str(), answer.worth.usage.output), (GOOD, 99));
}
