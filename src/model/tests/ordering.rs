//! The order of calls, and which of them mark a prefix for the cache.

use super::*;

fn tasks(seen: &[Seen]) -> Vec<String> {
    seen.iter().map(Seen::task).collect()
}

#[test]
fn calls_go_by_priority_then_place() {
    let (mock, models) = (Mock::answering("anthropic"), Scratch::new().run());
    let profile = mock.profile("concurrency = 1");
    mock.hold_from(0);
    let first = release(&models, &[question(&profile, 0, "first")]);
    mock.wait_for(1);
    let mut asked = Vec::new();
    for priority in [2, 1] {
        let batch = models.batch(priority);
        asked.extend([5, 3].map(|place| batch.ask(question(&profile, place, &format!("{priority}.{place}")), place)));
        batch.release();
    }
    mock.hold_from(usize::MAX);
    block_on(futures::future::join(first, join_all(asked)));
    assert_eq!(tasks(&mock.seen()), ["first", "1.3", "1.5", "2.3", "2.5"]);
}

#[test]
fn an_answer_waits_for_those_released_with_it_and_for_no_others() {
    let (mock, models) = (Mock::answering("anthropic"), Scratch::new().run());
    let (profile, batch) = (mock.profile("concurrency = 1"), models.batch(0));
    let mut asked = questions(&profile, 4).into_iter().map(|question| batch.ask(question, 0).boxed());
    mock.hold_from(2);
    let first = asked.next().unwrap();
    batch.release();
    let mut later = Vec::from_iter(asked);
    batch.release();

    assert!(block_on(first).is_ok());
    while models.progress().done < 2 {
        std::thread::yield_now();
    }
    assert!((&mut later[0]).now_or_never().is_none());
    mock.hold_from(usize::MAX);
    assert!(block_on(join_all(later)).iter().all(Result::is_ok));
}

#[test]
fn a_chunk_s_first_call_answers_before_its_others_start_and_other_chunks_use_the_slots() {
    for provider in ["anthropic", "openai-compatible"] {
        let (mock, models) = (Mock::answering(provider), Scratch::new().run());
        let profile = mock.profile("concurrency = 4");
        let asked = [(0, "0a"), (0, "0b"), (0, "0c"), (1, "1a"), (1, "1b"), (2, "2a")];
        mock.hold_from(0);
        let results = release(&models, &asked.map(|(chunk, task)| question(&profile, chunk, task)));

        let mut started = tasks(&mock.wait_for(3));
        started.sort();
        assert_eq!(started, ["0a", "1a", "2a"]);
        assert_eq!((models.progress().in_flight, models.progress().queued), (3, 3));
        // Once the prefixes are written, the rest go together.
        mock.hold_from(3);
        mock.wait_for(6);
        mock.hold_from(usize::MAX);
        assert!(block_on(results).iter().all(Result::is_ok));
        assert_eq!(models.progress().done, 6);
    }
}

#[test]
fn a_boundary_is_sent_only_if_it_was_written_or_will_be_read() {
    let (mock, models) = (Mock::answering("anthropic"), Scratch::new().run());
    let profile = mock.profile("concurrency = 1");
    ask_all(
        &models,
        &[question(&profile, 0, "writes"), question(&profile, 0, "reads"), question(&profile, 1, "alone")],
    );
    ask_all(&models, &[question(&profile, 0, "reads later"), question(&profile, 1, "alone again")]);
    let marks: Vec<_> = mock.seen().iter().map(Seen::marks).collect();
    // The rules before the chunk are shared by all, but too short for any cache.
    assert_eq!(marks, [vec![2], vec![2], vec![], vec![2], vec![]]);
}

#[test]
fn calls_with_different_schema_parameters_share_no_prefix() {
    let mock = Mock::answering("anthropic");
    let with_schema = |json: &str| {
        let schema = Arc::new(Schema::new("birds", serde_json::from_str(json).unwrap()));
        Question::new(Request { schema, layout: Layout::LaneFirst, ..request(0, "Count.") }, &mock.profile(""), 0)
    };
    ask_all(&Scratch::new().run(), &[with_schema(SCHEMA), with_schema(r#"{"type":"object"}"#)]);
    assert_eq!(mock.seen().iter().map(|seen| seen.marks().len()).collect::<Vec<_>>(), [0, 0]);
}

#[test]
fn when_a_writer_fails_the_next_call_writes() {
    let mock = Mock::scripted("anthropic", [Response::error(400, "no")]);
    let profile = mock.profile("");
    let results = ask_all(&Scratch::new().run(), &["a", "b", "c"].map(|task| question(&profile, 0, task)));
    assert_eq!(results.iter().map(Result::is_ok).collect::<Vec<_>>(), [false, true, true]);
    assert_eq!(tasks(&mock.seen()), ["a", "b", "c"]);
    assert!(mock.seen().iter().all(|seen| seen.marks() == [2]));
}

#[test]
fn calls_stop_waiting_for_a_prefix_that_keeps_failing() {
    let (mock, models) = (Mock::start("anthropic", |_| Response::error(400, "no")), Scratch::new().run());
    let profile = mock.profile("");
    mock.hold_from(2);
    let results = release(&models, &["a", "b", "c", "d", "e"].map(|task| question(&profile, 0, task)));
    mock.wait_for(5);
    mock.hold_from(usize::MAX);
    assert!(block_on(results).iter().all(Result::is_err));
}
