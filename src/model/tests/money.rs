//! Caps, prices and estimates.

use super::*;
use crate::model::dispatch::budget::{Budget, Reservation};

#[test]
fn max_calls_is_the_exact_number_of_requests() {
    let (mock, scratch) = (Mock::scripted("openai", [Response::error(429, "later")]), Scratch::new());
    let questions = questions(&mock.profile("concurrency = 32"), 40);
    let capped = |most| scratch.run_with(Limits { max_calls: Some(most), ..Limits::default() });

    let results = ask_all(&capped(10), &questions);
    assert_eq!((mock.seen().len(), results.iter().flatten().count()), (10, 9));
    assert!(results.iter().filter_map(|result| result.as_ref().err()).all(|failure| failure.stopped));

    let just_enough = capped(31);
    assert!(ask_all(&just_enough, &questions).iter().all(Result::is_ok));
    assert_eq!((just_enough.stopped(), just_enough.progress().spend.calls), (None, 31));
}

#[test]
fn max_cost_is_never_passed_however_many_calls_are_in_flight() {
    let mock = Mock::answering("openai");
    // A call costs $0.30, and could cost about $0.43.
    let profile = mock.profile("concurrency = 32\nmax_output_tokens = 100\nprice = { input = 100, output = 1000 }");
    let models = Scratch::new().run_with(Limits { max_cost: Some(2.0), ..Limits::default() });
    ask_all(&models, &questions(&profile, 40));
    assert_eq!(mock.seen().len(), 6);
    assert!((models.progress().spend.cost.unwrap() - 1.8).abs() < 1e-9);
    assert!(models.stopped().unwrap().hint.unwrap().contains("--max-cost"));
}

/// How many calls of $1 or of no known price a run would make, of 2,000. No test can call a remote host.
fn calls_allowed(limits: &Limits, remote: bool, dollars: Option<f64>) -> usize {
    let price = dollars.map(|output| Price { input: 0.0, output, cache_read: None, cache_write: None });
    let mut budget = Budget::new(limits);
    (0..2000).take_while(|_| budget.reserve(Reservation::new(remote, price, 0, 1_000_000)).is_ok()).count()
}

#[test]
fn calls_that_leave_the_machine_have_a_default_cap() {
    let none = &Limits::default();
    let (cost, calls) =
        (&Limits { max_cost: Some(20.0), ..none.clone() }, &Limits { max_calls: Some(900), ..none.clone() });
    assert_eq!([none, cost, calls].map(|limits| calls_allowed(limits, true, Some(1.0))), [5, 20, 5]);
    assert_eq!([none, cost, calls].map(|limits| calls_allowed(limits, true, None)), [500, 0, 900]);
    assert_eq!(calls_allowed(none, true, Some(0.0)), 500);
    assert_eq!([Some(1.0), None].map(|dollars| calls_allowed(none, false, dollars)), [2000, 2000]);
}

#[test]
fn a_profile_s_price_comes_before_the_list() {
    let cost = |settings: &str| {
        let question = question(&profile(&format!("provider = 'openrouter'\n{settings}")), 0, "Count.");
        Estimator::new(&Scratch::new().run()).estimate(&[question]).unwrap()[0].unwrap().cost
    };
    assert!(cost("name = 'claude-haiku-5-5'").is_some_and(|cost| cost > 0.0));
    assert_eq!(cost("name = 'anthropic/claude-haiku-5.5'"), cost("name = 'claude-haiku-5-5'"));
    assert_eq!(cost("name = 'claude-haiku-5-5'\nprice = { input = 0, output = 0 }"), Some(0.0));
    assert_eq!(cost("name = 'unheard-of'"), None);
}

#[test]
fn an_estimate_expects_a_chunk_to_be_cached_after_its_first_question() {
    let (profile, mut estimator) =
        (profile("provider = 'openai'\nname = 'gpt-6-luna'"), Estimator::new(&Scratch::new().run()));
    let [first, second, other] = [(0, "a"), (0, "b"), (1, "a")]
        .map(|(chunk, task)| estimator.estimate(&[question(&profile, chunk, task)]).unwrap()[0].unwrap());
    assert_eq!((first.usage.cache_read, other.usage.cache_read), (0, 0));
    assert!(second.usage.cache_read > second.usage.input * 9 && second.cost < first.cost);
}

#[test]
fn a_call_that_may_have_been_billed_counts_in_full_towards_the_cap() {
    let midway = json!({"choices": [{"finish_reason": "error", "error": {"code": 500}, "message": {"content": "{"}}]});
    for (response, may_be_billed) in [
        (Response::new(200, "{\"choices\": ["), true),
        (Response::ok(completion(GOOD, "stop")).breaking_off(), true),
        (Response::ok(midway), true),
        (Response::new(504, "<html>Gateway Timeout</html>"), true),
        (Response::new(429, ""), false),
    ] {
        let mock = Mock::scripted("openai", [response.header("retry-after", "0")]);
        let profile = mock.profile("max_output_tokens = 1000\nprice = { input = 0, output = 1000 }");
        let models = Scratch::new().run_with(Limits { max_cost: Some(1.5), ..Limits::default() });
        assert_eq!(ask(&models, &question(&profile, 0, "Count.")).is_err(), may_be_billed);
        assert_eq!(models.take_notices().concat().contains("$1.00"), may_be_billed);
    }
}

#[test]
fn runs_that_share_their_spending_are_capped_together_even_where_no_usage_is_reported() {
    let mock = Mock::start("openai", |_| Response::ok(json!({"choices": [{"message": {"content": GOOD}}]})));
    let profile = mock.profile("max_output_tokens = 1000\nprice = { input = 0, output = 1000 }");
    let shared = Limits { spending: Some(Spending::default()), ..Limits::default() };
    for question in questions(&profile, 4) {
        _ = ask(&Scratch::new().run_with(Limits { max_cost: Some(2.5), ..shared.clone() }), &question);
    }
    assert_eq!(mock.seen().len(), 2);
    assert_eq!([(); 2].map(|()| calls_allowed(&shared, true, Some(1.0))), [5, 0]);
}

#[test]
fn a_cloud_model_behind_a_local_ollama_needs_trust_and_has_a_default_cap() {
    let mock = Mock::answering("ollama");
    for name in ["large:120b-cloud", "large:cloud"] {
        let profile =
            mock.profile(&format!("name = '{name}'\nmax_output_tokens = 90\nprice = {{ input = 0, output = 2e4 }}"));
        let refusal = ask(&Scratch::new().run(), &question(&profile, 0, "Count.")).unwrap_err();
        assert!(refusal.hint.unwrap().contains("notarius trust https://ollama.com"));
        let (scratch, trust) = (Scratch::new(), settings::trusting(&["https://ollama.com"]));
        let models = Models::new(scratch.journal, Limits::default(), Environment::new([], Some(trust)));
        assert_eq!(ask_all(&models, &questions(&profile, 9)).iter().flatten().count(), 2);
    }
    assert_eq!(mock.seen().len(), 4);
}

#[test]
fn the_flex_tier_costs_half_and_so_does_a_batch_but_not_twice() {
    let (mock, settings) = (Mock::answering("openai"), "name = 'gpt-6-luna'\nservice_tier = 'flex'");
    let cost =
        |settings| ask(&Scratch::new().run(), &question(&mock.profile(settings), 0, "Count.")).unwrap().spent.cost;
    let flex = cost(settings);
    assert_eq!(mock.seen()[0].body["service_tier"], "flex");
    assert_eq!(flex, cost("name = 'gpt-6-luna'").map(|cost| cost / 2.0));

    let wave = batch_files::Wave { models: Scratch::new().run(), questions: questions(&mock.profile(settings), 1) };
    let request = wave.export().remove(0);
    assert!(request["body"].get("service_tier").is_none());
    assert!(
        matches!(wave.import(&batch_files::result(&request, GOOD, "stop")), Imported::Stored(spend) if spend.cost == flex)
    );
}

#[test]
fn an_estimate_knows_each_claude_s_tokenizer_and_shortest_cached_prefix() {
    let usage = |name: &str| {
        let question = question(&profile(&format!("provider = 'openrouter'\nname = '{name}'")), 0, "Count.");
        Estimator::new(&Scratch::new().run()).estimate(&[question]).unwrap()[0].unwrap().usage
    };
    let (old, new) = (usage("claude-opus-4-6-20260205"), usage("anthropic/claude-opus-4.7"));
    assert_eq!([old.prompt(), new.prompt()], [1949, 3118]);
    assert!(old.cache_write == 0 && new.cache_write > 2048);
}
