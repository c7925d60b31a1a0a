//! Errors: which are retried, which fail one call, and which stop the run.

use super::*;
use std::time::Duration;

#[test]
fn passing_errors_are_retried_and_only_the_answer_is_stored() {
    let soon = |response: Response| response.header("retry-after", "0.001");
    let midway = json!({"choices": [{"finish_reason": "error", "error": {"code": 502}, "message": {"content": "{"}}]});
    let statuses = [408, 409, 429, 500, 503, 529].map(|status| Response::error(status, "later"));
    for error in statuses.into_iter().chain([
        soon(Response::new(502, "<html>Bad Gateway</html>")),
        soon(Response::ok(json!({"error": {"code": 429, "message": "slow down"}}))),
        soon(Response::ok(midway)),
        soon(Response::ok(json!({"choices": [{"finish_reason": "stop", "message": {"content": ""}}]}))),
        Response::new(429, json!([{"error": {"code": 429, "details": [{"retryDelay": "0.001s"}]}}])),
        Response::new(429, "").header("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT"),
        Response::error(400, "odd").header("x-should-retry", "true"),
        soon(Response::new(402, json!({"error": {"metadata": {"limit_source": "openrouter_in_flight_budget"}}}))),
    ]) {
        let mock = Mock::scripted("openrouter", [error.clone(), error]);
        let answer = ask(&Scratch::new().run(), &question(&mock.profile(""), 0, "Count.")).unwrap();
        assert_eq!((answer.spent.calls, answer.worth.calls), (3, 1));
    }
}

#[test]
fn a_server_s_delay_holds_back_every_call() {
    let mock = Mock::scripted("openai", [Response::new(429, "").header("retry-after", "0.2")]);
    assert!(ask_all(&Scratch::new().run(), &questions(&mock.profile("concurrency = 1"), 2)).iter().all(Result::is_ok));
    let seen = mock.seen();
    assert!(seen[1].at - seen[0].at >= Duration::from_millis(200));
}

#[test]
fn trouble_that_every_call_would_meet_stops_the_run_after_one() {
    let error = |status, error: Value| Response::new(status, json!({"error": error}));
    let daily = json!([{"error": {"code": 429, "details": [{"violations": [{"quotaId": "RequestsPerDay"}]}]}}]);
    for (provider, response, words) in [
        ("openai", Response::error(401, "no"), "refused the key"),
        ("gemini", Response::error(400, "API key not valid."), "refused the key"),
        ("openai", Response::error(404, "no"), "does not know the model"),
        ("ollama", error(404, json!("model not found")), "does not have the model"),
        ("openrouter", Response::error(400, "x/y is not a valid model ID"), "does not know the model"),
        ("openai", error(429, json!({"type": "insufficient_quota"})), "used up"),
        ("openai", error(429, json!({"code": "project_spend_limit_exceeded"})), "used up"),
        ("anthropic", error(429, json!({"details": {"error_code": "enforced_spend_limit_reached"}})), "used up"),
        ("anthropic", Response::error(400, "You have reached your specified API usage limits."), "used up"),
        ("openrouter", error(200, json!({"code": 402, "message": "no"})), "used up"),
        ("openrouter", error(200, json!({"code": "402"})), "used up"),
        ("openai", error(200, json!({"code": "invalid_api_key"})), "refused the key"),
        ("openai", error(200, json!({"code": "model_not_found"})), "does not know the model"),
        ("anthropic", Response::error(400, "max_tokens: 16384 > 8192"), "refused a setting"),
        ("openrouter", Response::error(403, "Key limit exceeded"), "used up"),
        ("gemini", Response::new(429, daily), "used up"),
        ("openai", error(400, json!({"code": "unsupported_value"})), "refused a setting"),
        ("openai", Response::new(429, "").header("retry-after", "3600"), "3600"),
    ] {
        let (mock, models) = (Mock::scripted(provider, [response]), Scratch::new().run());
        for result in ask_all(&models, &questions(&mock.profile("concurrency = 1"), 3)) {
            let failure = result.unwrap_err();
            assert!(failure.stopped && failure.message.contains(words), "{provider}: {failure}");
        }
        assert!(models.stopped().is_some());
        assert_eq!(mock.seen().len(), 1);
    }
}

#[test]
fn trouble_with_one_prompt_fails_that_call_alone_and_is_not_stored() {
    let error = |status, error: Value| Response::new(status, json!({"error": error}));
    for (provider, response, words) in [
        ("openai", Response::error(400, "odd\u{1b}[2J"), "odd [2J"),
        ("openai", Response::error(500, "odd").header("x-should-retry", "false"), "odd"),
        ("openrouter", Response::error(403, "Your input was flagged"), "flagged"),
        ("openai", error(400, json!({"code": "context_length_exceeded"})), "too long"),
        ("anthropic", Response::error(400, "prompt is too long: 9 tokens"), "too long"),
        ("anthropic", Response::new(413, ""), "too long"),
        ("openai-compatible", error(400, json!({"code": 400, "type": "exceed_context_size_error"})), "too long"),
    ] {
        let (mock, models) = (Mock::scripted(provider, [response]), Scratch::new().run());
        let questions = questions(&mock.profile("concurrency = 1"), 2);
        let [Err(failure), Ok(_)] = &ask_all(&models, &questions)[..] else { panic!("{provider}: {words}") };
        assert!(!failure.stopped && failure.message.contains(words), "{provider}: {failure}");
        assert_eq!(models.recall(&questions[0]).unwrap(), Recalled::Missing);
        assert_eq!(mock.seen().len(), 2);
    }
}

#[test]
fn a_call_that_always_breaks_the_server_is_given_up_alone() {
    let mock = Mock::start("openai", |seen| match seen.task().as_str() {
        "task 0" => Response::error(500, "oops"),
        _ => seen.reply(GOOD),
    });
    let models = Scratch::new().run();
    let results = ask_all(&models, &questions(&mock.profile(""), 5));
    assert_eq!(results[0].as_ref().unwrap_err().spent.calls, 6);
    assert!(results[1..].iter().all(Result::is_ok) && models.stopped().is_none());
}

#[test]
fn a_server_that_fails_every_call_stops_the_run_early() {
    for status in [500, 503] {
        let (mock, models) = (Mock::start("openai", move |_| Response::error(status, "oops")), Scratch::new().run());
        let results = ask_all(&models, &questions(&mock.profile("concurrency = 4"), 200));
        assert!(results[199].as_ref().unwrap_err().stopped);
        assert!(mock.seen().len() < 100, "{}", mock.seen().len());
    }
}

#[test]
fn refusals_in_the_same_unforeseen_words_stop_the_run_unless_something_was_answered() {
    for (answered, calls) in [(0, 5), (1, 30)] {
        let mock = Mock::start("openai", move |seen| match seen.number {
            number if number < answered => seen.reply(GOOD),
            number => Response::error(400, &format!("We do not care for request r{number}")),
        });
        let models = Scratch::new().run();
        ask_all(&models, &questions(&mock.profile("concurrency = 1"), 30));
        assert_eq!((mock.seen().len(), models.stopped().is_some()), (calls, answered == 0));
    }
}

#[test]
fn a_server_that_is_down_stops_the_run() {
    // Bound, so that the port is ours, but not listening.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let profile =
        profile(&format!("provider = 'ollama'\nname = 'a'\nbase_url = 'http://{}'", socket.local_addr().unwrap()));
    let models = Scratch::new().run();
    for result in ask_all(&models, &questions(&profile, 50)) {
        assert!(result.is_err_and(|failure| failure.stopped && failure.message.contains("cannot be reached")));
    }
    assert_eq!(models.progress().spend.calls, 0);
}

#[test]
fn a_call_that_times_out_is_tried_once_more() {
    let mock = Mock::answering("openai");
    mock.hold_from(0);
    let failure = ask(&Scratch::new().run(), &question(&mock.profile("timeout = 0.2"), 0, "Count.")).unwrap_err();
    assert!(failure.hint.unwrap().contains("`timeout`"));
    assert_eq!(failure.spent.calls, 2);
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Mock::answering("anthropic");
    let moved = Response::new(307, "").header("location", &format!("{}/v1/messages", elsewhere.url));
    let mock = Mock::scripted("anthropic", [moved]);
    let failure = ask(&Scratch::new().run(), &question(&mock.profile(""), 0, "Count.")).unwrap_err();
    assert!(failure.stopped && failure.message.contains("redirect"));
    assert!(elsewhere.seen().is_empty());
}

#[test]
fn a_key_that_the_server_repeats_reaches_neither_message_nor_journal() {
    let escaped = |status, body: Value| Response::new(status, body.to_string().replace("sk-", r"sk\u002d"));
    let script = [escaped(200, completion(KEY, "stop")), escaped(400, json!({"error": format!("{KEY} is wrong")}))];
    let (mock, scratch) = (Mock::scripted("openai", script), Scratch::new());
    let question = question(&mock.profile(""), 0, "Count.");
    let failure = ask(&scratch.run(), &question).unwrap_err();
    assert!(failure.message.contains("is wrong"));
    assert!(!format!("{failure:?}{:?}", scratch.journal.replies(question.key())).contains(KEY));
}

#[test]
fn a_stop_abandons_the_calls_in_flight_and_keeps_what_arrived() {
    let (mock, scratch) = (Mock::answering("openai"), Scratch::new());
    let (models, questions) = (scratch.run(), questions(&mock.profile("concurrency = 1"), 4));
    mock.hold_from(1);
    let results = release(&models, &questions);
    mock.wait_for(2);
    models.stop("interrupted");

    let results = block_on(results);
    assert!(results[0].is_ok());
    assert!(results[1..].iter().all(|result| result.as_ref().is_err_and(|failure| failure.message == "interrupted")));
    assert!(ask(&models, &questions[0]).is_ok() && ask(&models, &questions[3]).unwrap_err().stopped);
    assert_eq!((models.progress().in_flight, models.progress().queued, mock.seen().len()), (0, 0, 2));
}

#[test]
fn dropping_the_models_waits_for_no_call() {
    let (mock, models) = (Mock::answering("openai"), Scratch::new().run());
    mock.hold_from(0);
    let results = release(&models, &questions(&mock.profile(""), 1));
    mock.wait_for(1);
    drop(models);
    assert!(block_on(results)[0].as_ref().unwrap_err().stopped);
}
