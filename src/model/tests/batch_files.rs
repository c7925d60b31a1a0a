//! Exported requests and imported results.

use super::*;

pub struct Wave {
    pub models: Models,
    pub questions: Vec<Question>,
}

impl Wave {
    fn new(scratch: &Scratch, settings: &str) -> Self {
        let profile = profile(&format!("provider = 'openai'\nname = 'gpt-6-luna'\n{settings}"));
        Self { models: scratch.run(), questions: questions(&profile, 3) }
    }

    pub fn export(&self) -> Vec<Value> {
        let requests = self.models.batch_requests(&self.questions).unwrap();
        requests
            .iter()
            .map(|request| serde_json::from_str(&self.models.export_line(request).unwrap()).unwrap())
            .collect()
    }

    pub fn import(&self, result: &Value) -> Imported {
        let open = self.models.batch_requests(&self.questions).unwrap();
        let open = open.into_iter().map(|request| (request.key(), request)).collect();
        self.models.import_result(BatchResult::read(result).unwrap().unwrap(), &open, &[]).unwrap()
    }
}

pub fn result(request: &Value, text: &str, finish_reason: &str) -> Value {
    let response = json!({"status_code": 200, "body": completion(text, finish_reason)});
    json!({"id": "batch_req_1", "custom_id": request["custom_id"], "response": response, "error": null})
}

#[test]
fn an_exported_line_is_a_request_that_the_service_accepts() {
    let line = Wave::new(&Scratch::new(), "max_output_tokens = 4000000000").export().remove(0);
    let id = line["custom_id"].as_str().unwrap();
    assert!(id.len() <= 64 && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)));
    assert_eq!(line["method"], "POST");

    let headers = [("content-type", "application/json"), ("authorization", "Bearer x")];
    let headers = headers.map(|(name, value)| (name.into(), value.into())).into();
    let path = line["url"].as_str().unwrap().into();
    let seen = Seen { number: 0, at: std::time::Instant::now(), path, headers, body: line["body"].clone() };
    assert_eq!(strictness::check("openai", &seen), Ok(()));
    assert!(seen.marks().is_empty() && seen.body.to_string().contains(SCHEMA));
}

#[test]
fn waves_of_partial_repeated_and_malformed_results_answer_everything() {
    let scratch = Scratch::new();
    let wave = Wave::new(&scratch, "");
    let first = wave.export();
    let results = [result(&first[2], GOOD, "stop"), result(&first[1], "No.", "stop")];
    assert!(results.iter().all(|result| matches!(wave.import(result), Imported::Stored(_))));
    assert!(results.iter().all(|result| wave.import(result) == Imported::Repeated));

    let [again, repair] = &wave.export()[..] else { panic!("not two requests") };
    assert_eq!(*again, first[0]);
    assert_ne!(repair["custom_id"], first[1]["custom_id"]);
    assert_eq!(repair["body"]["messages"][4]["role"], "assistant");
    for request in [repair, again] {
        wave.import(&result(request, GOOD, "stop"));
    }
    assert!(wave.export().is_empty());
    assert!(wave.questions.iter().all(|question| matches!(wave.models.recall(question), Ok(Recalled::Answer(_)))));
    assert_eq!(scratch.journal.asked(wave.questions[1].key(), 1).unwrap().unwrap().messages.len(), 6);
    assert_eq!(Wave { questions: Vec::new(), ..wave }.import(&results[0]), Imported::Repeated);
}

#[test]
fn a_response_may_be_the_bare_completion() {
    let wave = Wave::new(&Scratch::new(), "");
    wave.import(&json!({"custom_id": wave.export()[0]["custom_id"], "response": completion(GOOD, "stop")}));
    assert!(matches!(wave.models.recall(&wave.questions[0]), Ok(Recalled::Answer(_))));
}

#[test]
fn a_batch_costs_half() {
    let wave = Wave::new(&Scratch::new(), "price = { input = 100, output = 1000 }");
    let Imported::Stored(spend) = wave.import(&result(&wave.export()[0], GOOD, "stop")) else { panic!("not stored") };
    assert_eq!(spend.cost, Some(0.15));
}

#[test]
fn failed_and_unknown_results_store_nothing() {
    let wave = Wave::new(&Scratch::new(), "");
    let requests = wave.export();
    let id = &requests[0]["custom_id"];
    for failed in [
        json!({"custom_id": id, "response": null, "error": {"code": "batch_expired", "message": "oops"}}),
        json!({"custom_id": id, "response": {"status_code": 400, "body": {"error": {"message": "oops"}}}}),
        json!({"custom_id": id, "response": {"status_code": 400, "body": null}, "error": "oops"}),
        json!({"custom_id": id, "response": {"status_code": 400}, "error": {"error": {"message": "oops"}}}),
    ] {
        assert_eq!(wave.import(&failed), Imported::Failed("oops".into()));
    }
    let foreign = result(&json!({"custom_id": "request-1"}), GOOD, "stop");
    assert!(matches!(BatchResult::read(&foreign), Ok(None)));
    assert!(BatchResult::read(&requests[0]).is_err());
    assert_eq!(wave.export(), requests);
}

#[test]
fn a_truncated_result_is_judged_by_the_limit_that_was_exported() {
    let scratch = Scratch::new();
    let low = Wave::new(&scratch, "max_output_tokens = 90");
    let high = Wave::new(&scratch, "max_output_tokens = 900");
    for _ in 0..2 {
        high.import(&result(&low.export()[0], "{", "length"));
    }
    assert_eq!((low.export().len(), high.export().len()), (2, 3));
}

#[test]
fn a_good_result_is_kept_though_its_attempt_has_since_failed() {
    let wave = Wave::new(&Scratch::new(), "repairs = 0");
    let request = wave.export().remove(0);
    wave.import(&result(&request, "No.", "stop"));
    wave.import(&result(&request, GOOD, "stop"));
    assert!(matches!(wave.models.recall(&wave.questions[0]), Ok(Recalled::Answer(_))));
}
