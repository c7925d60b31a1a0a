//! Caps, prices and estimates.

use super::*;
use crate::model::dispatch::budget::{Budget, Claim};

#[test]
fn max_calls_is_the_exact_number_of_requests() {
    let (mock, desk) = (Mock::scripted("openai", [Response::error(429, "later")]), Desk::new());
    let questions = questions(&mock.profile("concurrency = 32"), 40);
    let capped = |most| desk.run_with(Limits { max_calls: Some(most), ..Limits::default() });

    let results = ask_all(&capped(10), &questions);
    assert_eq!((mock.seen().len(), results.iter().flatten().count()), (10, 9));
    assert!(results.iter().filter_map(|result| result.as_ref().err()).all(|failure| failure.stopped));

    let just_enough = capped(31);
    assert!(ask_all(&just_enough, &questions).iter().all(Result::is_ok));
    assert_eq!((just_enough.stopped(), just_enough.progress().spend.calls), (None, 31));
}

#[test]
fn max_cost_is_never_passed_however_many_calls_are_in_flight() {
    let mock = Mock::willing("openai");
    // A call costs $0.30, and could cost about $0.43.
    let profile = mock.profile("concurrency = 32\nmax_output_tokens = 100\nprice = { input = 100, output = 1000 }");
    let models = Desk::new().run_with(Limits { max_cost: Some(2.0), ..Limits::default() });
    ask_all(&models, &questions(&profile, 40));
    assert_eq!(mock.seen().len(), 6);
    assert!((models.progress().spend.cost.unwrap() - 1.8).abs() < 1e-9);
    assert!(models.stopped().unwrap().hint.unwrap().contains("--max-cost"));
}

/// How many calls of $1 or of no known price a run would make, of 2,000. No test can call a remote host.
fn calls_allowed(limits: Limits, remote: bool, dollars: Option<f64>) -> usize {
    let price = dollars.map(|output| Price { input: 0.0, output, cache_read: None, cache_write: None });
    let mut budget = Budget::new(limits);
    (0..2000).take_while(|_| budget.reserve(Claim::new(remote, price, 0, 1_000_000)).is_ok()).count()
}

#[test]
fn calls_that_leave_the_machine_have_a_default_cap() {
    let none = Limits::default();
    let (cost, calls) = (Limits { max_cost: Some(20.0), ..none }, Limits { max_calls: Some(900), ..none });
    assert_eq!([none, cost, calls].map(|limits| calls_allowed(limits, true, Some(1.0))), [5, 20, 5]);
    assert_eq!([none, cost, calls].map(|limits| calls_allowed(limits, true, None)), [500, 0, 900]);
    assert_eq!(calls_allowed(none, true, Some(0.0)), 500);
    assert_eq!([Some(1.0), None].map(|dollars| calls_allowed(none, false, dollars)), [2000, 2000]);
}

#[test]
fn a_profile_s_price_comes_before_the_list() {
    let cost = |settings: &str| {
        let question = question(&profile(&format!("provider = 'openrouter'\n{settings}")), 0, "Count.");
        Estimator::new(&Desk::new().run()).estimate(&[question]).unwrap()[0].unwrap().cost
    };
    assert!(cost("name = 'claude-haiku-5-5'").is_some_and(|cost| cost > 0.0));
    assert_eq!(cost("name = 'anthropic/claude-haiku-5.5'"), cost("name = 'claude-haiku-5-5'"));
    assert_eq!(cost("name = 'claude-haiku-5-5'\nprice = { input = 0, output = 0 }"), Some(0.0));
    assert_eq!(cost("name = 'unheard-of'"), None);
}

#[test]
fn an_estimate_expects_a_chunk_to_be_cached_after_its_first_question() {
    let (profile, mut estimator) =
        (profile("provider = 'openai'\nname = 'gpt-6-luna'"), Estimator::new(&Desk::new().run()));
    let [first, second, other] = [(0, "a"), (0, "b"), (1, "a")]
        .map(|(chunk, task)| estimator.estimate(&[question(&profile, chunk, task)]).unwrap()[0].unwrap());
    assert_eq!((first.usage.cache_read, other.usage.cache_read), (0, 0));
    assert!(second.usage.cache_read > second.usage.input * 9 && second.cost < first.cost);
}

#[test]
fn a_success_that_cannot_be_read_counts_towards_the_cap() {
    let mock = Mock::scripted("openai", [Response::new(200, "{\"choices\": [").header("retry-after", "0")]);
    let profile = mock.profile("max_output_tokens = 1000\nprice = { input = 0, output = 1000 }");
    let models = Desk::new().run_with(Limits { max_cost: Some(1.5), ..Limits::default() });
    assert!(ask(&models, &question(&profile, 0, "Count.")).unwrap_err().message.contains("cap"));
    assert_eq!(mock.seen().len(), 1);
}
