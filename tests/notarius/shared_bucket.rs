//! Copies of one campaign that share their replies through a bucket.

use crate::{
    shared_cache::another_opinion,
    table::{Said, Table},
};
use std::{env, thread};
use test_server::Response;

const CREDENTIALS: [(&str, &str); 2] = [("AWS_ACCESS_KEY_ID", "an-id"), ("AWS_SECRET_ACCESS_KEY", "a-secret")];

fn sharing(remote: &str) -> Table {
    let table = Table::with_model();
    table.add_settings(&format!("[cache]\nremote = '{remote}'"));
    table
}

/// With these variables in place of the user's own.
fn say(table: &Table, args: &[&str], endpoint: &str, variables: &[(&str, &str)]) -> Said {
    let mut command = table.command(args);
    env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"AWS_")).for_each(|(name, _)| {
        command.env_remove(name);
    });
    command.env("AWS_ENDPOINT_URL", endpoint).envs(variables.iter().copied());
    Said::from(command.output().unwrap())
}

/// A server that gives each request line the status and body that `answer` chooses.
fn server(answer: fn(&str) -> (u16, &'static str)) -> String {
    test_server::serve(move |request| {
        let (status, body) = answer(&format!("{} {}", request.method, request.path));
        Response::new(status, body).header("etag", "\"1\"")
    })
}

fn empty_bucket(request: &str) -> (u16, &'static str) {
    if request.contains("list-type") { (200, "<ListBucketResult></ListBucketResult>") } else { (404, "") }
}

#[test]
fn a_bucket_that_cannot_do_its_job_stops_the_run_before_any_call() {
    const DENIED: &str = "<Error><Code>AccessDenied</Code><Sent>an-id</Sent></Error>";
    let cases = [
        (server(|_| (404, "<Error><Code>NoSuchBucket</Code></Error>")), "NoSuchBucket"),
        (server(|_| (503, "")), "503"),
        (server(|line| if line.starts_with("PUT") { (403, DENIED) } else { empty_bucket(line) }), "AccessDenied"),
        (server(|line| if line.starts_with("PUT") { (200, "") } else { empty_bucket(line) }), "overwrite"),
        (server(|line| if line.starts_with("PUT") { (501, "") } else { empty_bucket(line) }), "conditional writes"),
    ];
    let table = sharing("s3://club/replies");
    for (endpoint, reason) in cases {
        let said = say(&table, &["run"], &endpoint, &CREDENTIALS);
        assert!(said.status == 1 && said.err.contains(reason) && said.err.contains("--no-remote"), "{said:?}");
        assert!(!said.err.contains("an-id"));
        assert_eq!(table.model.take_calls(), []);
    }
}

#[test]
fn missing_or_garbled_credentials_are_named() {
    let (table, [id, secret]) = (sharing("s3://club/replies"), CREDENTIALS);
    for (variables, named) in [(&[id][..], secret.0), (&[(id.0, "an\nid"), secret], id.0)] {
        let said = say(&table, &["run"], &server(empty_bucket), variables);
        assert!(said.status == 1 && said.err.contains(&format!("replies: {named}")), "{said:?}");
        assert_eq!(table.model.take_calls(), []);
    }
}

#[test]
fn a_bucket_off_this_machine_must_be_trusted_first() {
    // The test's own server, in a spelling that does not pass for loopback. Without credentials it is never contacted.
    let endpoint = server(empty_bucket).replace("127.0.0.1", "[::ffff:127.0.0.1]");
    let table = sharing("s3://club/replies");
    table.write("../config/trust.toml", "urls = ['s3://club/rep']");
    let said = say(&table, &["run"], &endpoint, &[]);
    assert!(said.status == 2 && !table.path(".notarius").exists(), "{said:?}");
    for said in [said, say(&table, &["batch", "export", "wave.jsonl"], &endpoint, &[])] {
        assert!(said.err.contains("`notarius trust s3://club/replies`"), "{said:?}");
    }

    table.write("../config/trust.toml", "urls = ['s3://club']");
    assert!(say(&table, &["run"], &endpoint, &[]).err.contains("AWS_ACCESS_KEY_ID is not set"));
}

/// `.ci/s3` runs it. The bucket must be empty.
#[test]
#[ignore = "needs an S3-compatible server: set NOTARIUS_TEST_BUCKET, AWS_ENDPOINT_URL and the AWS_* credentials"]
fn copies_agree_through_a_real_server() {
    let variable = |name| env::var(name).unwrap_or_else(|_| panic!("{name} is not set"));
    let (bucket, endpoint) = (variable("NOTARIUS_TEST_BUCKET"), variable("AWS_ENDPOINT_URL"));
    let [id, secret] = CREDENTIALS.map(|(name, _)| variable(name));
    let credentials = [(CREDENTIALS[0].0, id.as_str()), (CREDENTIALS[1].0, secret.as_str())];
    let run = |table: &Table, args: &[&str]| {
        let said = say(table, &[&["run"], args].concat(), &endpoint, &credentials);
        assert_eq!(said.status, 0, "{said:?}");
        table.model.take_calls().len()
    };

    let first = sharing(&format!("s3://{bucket}/the club/replies"));
    let (second, late) = (first.cold_copy(), first.cold_copy());
    let refused = say(&first, &["run"], &endpoint, &[credentials[0], CREDENTIALS[1]]);
    assert!(refused.status == 1 && refused.err.contains("SignatureDoesNotMatch"), "{refused:?}");
    assert_ne!(run(&first, &[]), 0);
    assert_eq!(run(&second, &[]), 0);
    assert_eq!(second.outputs(), first.outputs());

    late.model.script(another_opinion);
    run(&late, &["--no-remote"]);
    assert_ne!(late.outputs(), first.outputs());
    assert_eq!(run(&late, &[]), 0);
    assert_eq!(late.outputs(), first.outputs());

    let racers = [(); 2].map(|()| sharing(&format!("s3://{bucket}/race")));
    racers[1].model.script(another_opinion);
    thread::scope(|threads| racers.iter().for_each(|table| _ = threads.spawn(|| run(table, &[]))));
    assert_eq!(racers[0].outputs(), racers[1].outputs());

    let lost = sharing(&format!("s3://{bucket}-mistyped"));
    assert_eq!((say(&lost, &["run"], &endpoint, &credentials).status, lost.model.take_calls()), (1, vec![]));
}
