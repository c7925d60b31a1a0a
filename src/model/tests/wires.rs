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

            let answer = ask(&Desk::new().run(), &Question::new(request.clone(), &profile, 0));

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
        let mock = Mock::willing(provider);
        let profile = mock.profile(name);
        let answers = ask_all(&Desk::new().run(), &[question(&profile, 0, "a"), question(&profile, 0, "b")]);
        assert!(answers.iter().all(Result::is_ok), "{provider}: {answers:?}");
        mock.seen().iter().all(|seen| seen.marks() == [2])
    });
    assert_eq!(marked, [true, false, true, true, true, false, false, false]);
}

#[test]
fn sampling_settings_and_limits_reach_the_service() {
    let sent = |provider, settings: &str| {
        let mock = Mock::willing(provider);
        let profile = mock.profile(&format!("max_output_tokens = 700\n{settings}"));
        ask(&Desk::new().run(), &question(&profile, 0, "Count.")).unwrap();
        mock.seen().remove(0).body
    };
    let body = sent("openai", "name = 'gpt-6-luna'\nreasoning = 'none'\ntemperature = 0.5");
    assert_eq!(json!([body["max_completion_tokens"], body["temperature"]]), json!([700, 0.5]));
    assert_eq!(sent("anthropic", "reasoning = 'low'")["output_config"], json!({"effort": "low"}));
    assert_eq!(sent("anthropic", "reasoning = 'none'")["thinking"], json!({"type": "disabled"}));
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
        let spent = ask(&Desk::new().run(), &question(&profile, 0, "Count.")).unwrap().spent;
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
    assert_eq!(spent("openrouter", openai), (usage, 0.25));
    let thought = json!({"prompt_tokens": 2000, "completion_tokens": 90, "total_tokens": 2600});
    assert_eq!(spent("gemini", thought).0.output, 600);
    assert_eq!(spent("openai-compatible", Value::Null).0, Usage::default());
}

#[test]
fn a_prompt_beyond_ollama_s_default_window_is_read_whole_or_not_sent() {
    let mock = Mock::willing("ollama");
    let (models, long) = (Desk::new().run(), "Count the birds. ".repeat(2000));
    assert!(ask(&models, &question(&mock.profile(""), 0, &long)).is_ok());

    let failure = ask(&models, &question(&mock.profile("context_tokens = 8192"), 1, &long)).unwrap_err();
    assert!(failure.hint.unwrap().contains("max_bytes") && !failure.stopped);
    assert_eq!(mock.seen().len(), 1);
}

#[test]
fn a_reply_to_a_prompt_that_was_cut_in_silence_is_neither_used_nor_bought_again() {
    let (mock, desk) = (Mock::willing("openai-compatible"), Desk::new());
    let question = question(&mock.profile(""), 0, &"Count the birds. ".repeat(2000));
    for (retry_failed, calls) in [(false, 2), (false, 0), (true, 2)] {
        let failure = ask(&desk.run_with(Limits { retry_failed, ..Limits::default() }), &question).unwrap_err();
        assert!(failure.message.contains("read only part"), "{failure}");
        assert_eq!(failure.spent.calls, calls);
    }
}
