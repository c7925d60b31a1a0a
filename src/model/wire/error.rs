//! A service's error, and what kind it is. The status alone does not say: a 429 may be an empty
//! account, a 400 a bad key, and a 200 either.

use super::figure;
use serde_json::Value;
use std::time::Duration;

pub struct ServiceError {
    pub kind: ErrorKind,
    /// The HTTP status, or the one that an error inside a success states. `None` if there is neither.
    pub status: Option<u16>,
    /// The service's own words, unchecked.
    pub message: String,
    /// How long the service asks us to wait.
    pub delay: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ErrorKind {
    // These may pass.
    Busy,
    Transient,
    /// A success that holds neither a reply nor an error.
    Garbled,
    Unreachable,
    TimedOut,
    // These belong to one call.
    TooLong,
    Rejected,
    // These would meet every call.
    BadKey,
    NoMoney,
    UnknownModel,
    BadSetting,
    Redirected,
}

const NO_MONEY: &[&str] = &[
    "insufficient_quota",
    "credit_balance_exhausted",
    "spend_limit_exceeded",
    "usage_limit_exceeded",
    "enforced_spend_limit_reached",
    "you have reached your specified",
    "credit balance is too low",
    "perday",
    "key limit exceeded",
];
const TOO_LONG: &[&str] = &[
    "context_length_exceeded",
    "exceed_context_size_error",
    "prompt is too long",
    "context length",
    "context size",
    "context window",
    "exceeds the maximum number of tokens",
    "schema is too complex",
    "grammar is too large",
];
const BAD_KEY: &[&str] = &[
    "invalid_api_key",
    "authentication_error",
    "api_key_invalid",
    "api key not valid",
    "valid api key",
    "api key expired",
];
const UNKNOWN_MODEL: &[&str] = &["model_not_found", "not a valid model"];
const BAD_SETTING: &[&str] = &[
    "unsupported_parameter",
    "unsupported_value",
    "does not support thinking",
    "max_tokens: ",
    "max_tokens is too large",
];

impl ServiceError {
    /// For an exchange that brought neither a reply nor an error from the service.
    pub fn unfinished(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, status: None, message: message.into(), delay: None }
    }

    /// Whether the model may have done the work: the service did not say that it turned the request down, or it is a
    /// gateway that lost touch with the model.
    pub fn may_be_billed(&self) -> bool {
        self.status.is_none_or(|status| matches!(status, 200..300 | 502 | 504 | 520..=524))
    }

    /// The body may be an object, Gemini's array of one, or a proxy's page.
    pub fn in_body(status: u16, body: &[u8]) -> Self {
        let value: Value = serde_json::from_slice(body).unwrap_or_else(|_| String::from_utf8_lossy(body).into());
        let value = value.get(0).unwrap_or(&value);
        let error = Self::new(status, value);
        let is_garbled = status == 200 && !is_stated(&value["error"]) && !value["message"].is_string();
        if is_garbled { Self { kind: ErrorKind::Garbled, ..error } } else { error }
    }

    pub fn new(status: u16, value: &Value) -> Self {
        let error = value.get("error").filter(|error| is_stated(error)).unwrap_or(value);
        let whole = error.to_string();
        let message = error["message"].as_str().or(error.as_str()).unwrap_or(&whole).to_owned();
        let stated = figure(&error["code"]).map(|code| code as u16).filter(|code| (400..600).contains(code));
        let status = stated.filter(|_| status == 200).unwrap_or(status);

        let whole = whole.to_lowercase();
        let says = |signs: &[&str]| signs.iter().any(|sign| whole.contains(sign));
        let kind = match status {
            300..400 => ErrorKind::Redirected,
            401 => ErrorKind::BadKey,
            402 if says(&["openrouter_in_flight_budget"]) => ErrorKind::Busy,
            402 => ErrorKind::NoMoney,
            403 if says(&["moderation", "flagged"]) => ErrorKind::Rejected,
            _ if says(NO_MONEY) => ErrorKind::NoMoney,
            403 | 407 => ErrorKind::BadKey,
            404 | 405 => ErrorKind::UnknownModel,
            413 => ErrorKind::TooLong,
            429 | 503 | 529 => ErrorKind::Busy,
            _ if says(TOO_LONG) => ErrorKind::TooLong,
            408 | 409 => ErrorKind::Transient,
            200 | 400..500 if says(BAD_KEY) => ErrorKind::BadKey,
            200 | 400..500 if says(UNKNOWN_MODEL) => ErrorKind::UnknownModel,
            200 | 400..500 if says(BAD_SETTING) => ErrorKind::BadSetting,
            400..500 => ErrorKind::Rejected,
            _ => ErrorKind::Transient,
        };
        let mut details = error["details"].as_array().into_iter().flatten();
        let seconds = details.find_map(|detail| detail["retryDelay"].as_str()?.strip_suffix('s')?.parse().ok());
        let delay = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        Self { kind, status: Some(status), message, delay }
    }
}

/// Some servers write an empty `error` beside a good reply.
pub fn is_stated(error: &Value) -> bool {
    match error {
        Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.is_empty(),
        Value::Object(fields) => fields.values().any(is_stated),
        _ => true,
    }
}
