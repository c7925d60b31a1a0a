//! One HTTP exchange with a profile's service.

use crate::model::{
    Failure, Profile, Provider,
    environment::{Endpoint, is_loopback},
    http::{client_for, root_cause},
    outcome::excerpt,
    wire::{self, ErrorKind, Received, ServiceError},
};
use encoding_rs::UTF_8;
use reqwest::{
    Client, Method, Request,
    header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue},
};
use std::{sync::Arc, time::Duration};

/// No reply is this large; a server that sends more is not listened to further.
const LARGEST_BODY: usize = 32 << 20;
/// A shorter key is a placeholder such as `anything`, which a reply may hold by chance.
const SHORTEST_IN_REPLY: usize = 12;
/// A shorter key, such as `x`, would be found inside a message's words.
const SHORTEST_IN_MESSAGE: usize = 6;

pub struct Service {
    pub profile: Arc<Profile>,
    endpoint: Endpoint,
    client: Client,
}

impl Service {
    pub fn new(profile: Arc<Profile>, endpoint: Endpoint) -> Result<Self, Failure> {
        let builder = client_for(&endpoint.url)
            .default_headers(headers(profile.provider, endpoint.key.as_deref()))
            .connect_timeout(Duration::from_secs(10).min(profile.time_limit()))
            .timeout(profile.time_limit());
        let client = builder.build().map_err(|error| {
            Failure::new(format!("cannot set up a connection: {}", root_cause(&error)))
                .hint("check that the system's root certificates are installed")
        })?;
        Ok(Self { profile, endpoint, client })
    }

    pub fn is_remote(&self) -> bool {
        !is_loopback(&self.endpoint.url) || self.profile.is_ollama_cloud()
    }

    pub async fn exchange(&self, body: Vec<u8>) -> Result<Received, ServiceError> {
        let mut request = Request::new(Method::POST, self.endpoint.url.clone());
        *request.body_mut() = Some(body.into());
        let mut response = self.client.execute(request).await.map_err(broken)?;
        let (status, mut body) = (response.status().as_u16(), Vec::new());
        while let Some(chunk) =
            response.chunk().await.map_err(|error| ServiceError { status: Some(status), ..broken(error) })?
        {
            body.extend_from_slice(&chunk);
            if body.len() > LARGEST_BODY {
                return Err(ServiceError::unfinished(ErrorKind::Rejected, "the reply is over 32 MB"));
            }
        }
        let (body, _) = UTF_8.decode_with_bom_removal(&body);
        match wire::read(wire::reader(self.profile.provider), status, body.as_bytes()) {
            Ok(mut received) => {
                received.texts().for_each(|text| self.hide_key(text, SHORTEST_IN_REPLY));
                Ok(received)
            }
            Err(mut error) => {
                let shortest = if error.kind == ErrorKind::BadKey { 1 } else { SHORTEST_IN_MESSAGE };
                self.hide_key(&mut error.message, shortest);
                error.message = format!("HTTP {status}: {}", error.message);
                Err(with_retry_headers(response.headers(), error))
            }
        }
    }

    /// The error in the user's terms.
    pub fn failure(&self, error: &ServiceError) -> Failure {
        let (host, name) = (self.endpoint.url.origin().ascii_serialization(), &self.profile.name);
        let variable = self.endpoint.key_variable;
        let words = excerpt(&error.message, 300);
        let later = "run again later; every reply so far is kept";
        let (what, hint) = match error.kind {
            ErrorKind::TooLong => return Failure::too_long(&words),
            ErrorKind::Busy => {
                ("is too busy", "run again later, perhaps with a lower `concurrency` in the profile".into())
            }
            ErrorKind::Transient => ("keeps failing", later.into()),
            ErrorKind::Garbled => {
                ("gives replies that cannot be read", "check the profile's `provider` and `base_url`".into())
            }
            ErrorKind::Unreachable if error.message.contains("certificate") => {
                ("cannot be trusted", "check the profile's `base_url`, and add a private CA to the system's".into())
            }
            ErrorKind::Unreachable => {
                ("cannot be reached", "check that the server is running, and the profile's `base_url`".into())
            }
            ErrorKind::TimedOut => {
                ("did not answer in time", "raise the profile's `timeout`, or lower `concurrency`".into())
            }
            ErrorKind::Rejected => ("rejected the request", "the next run asks again".into()),
            ErrorKind::BadKey if self.endpoint.key.is_none() => ("wants a key", format!("put one in {variable}")),
            ErrorKind::BadKey => ("refused the key", format!("check {variable}, and that the key may use `{name}`")),
            ErrorKind::NoMoney => ("says that the credit or quota is used up", format!("add to it, or {later}")),
            ErrorKind::UnknownModel if self.profile.provider == Provider::Ollama => {
                ("does not have the model", format!("check the profile's `name`, or run `ollama pull {name}`"))
            }
            ErrorKind::UnknownModel => (
                "does not know the model or the path",
                format!("check the profile's `base_url`, and the name `{name}`"),
            ),
            ErrorKind::BadSetting => (
                "refused a setting",
                "check the profile's `temperature`, `reasoning`, `service_tier` and `max_output_tokens`".into(),
            ),
            ErrorKind::Redirected => {
                ("answered with a redirect, which is never followed", "set `base_url` to the final address".into())
            }
        };
        let wait = error.delay.map(|delay| delay.as_secs()).filter(|seconds| *seconds > 0);
        let wait = wait.map(|seconds| format!(" and asks for a wait of {seconds} seconds")).unwrap_or_default();
        Failure::new(format!("{host} {what}{wait} ({words})")).hint(hint)
    }

    /// Some servers repeat the key that they were sent. It is sought in decoded text, since JSON may escape any letter.
    fn hide_key(&self, text: &mut String, shortest: usize) {
        if let Some(key) = self.endpoint.key.as_deref().filter(|key| key.len() >= shortest && text.contains(key)) {
            *text = text.replace(key, "[key]");
        }
    }
}

fn headers(provider: Provider, key: Option<&str>) -> HeaderMap {
    let mut headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
    let (name, scheme) = if provider == Provider::Anthropic {
        headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
        (HeaderName::from_static("x-api-key"), "")
    } else {
        (AUTHORIZATION, "Bearer ")
    };
    if let Some(mut value) = key.and_then(|key| HeaderValue::try_from(format!("{scheme}{key}")).ok()) {
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    headers
}

/// Applies what the headers say about trying again.
fn with_retry_headers(headers: &HeaderMap, mut error: ServiceError) -> ServiceError {
    let text = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let number = |name, unit: f64| Duration::try_from_secs_f64(text(name)?.parse::<f64>().ok()? * unit).ok();
    let date = || {
        let then = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text("retry-after")?).ok()?;
        Some(jiff::Timestamp::now().duration_until(then).try_into().unwrap_or_default())
    };
    error.delay = number("retry-after-ms", 0.001).or(number("retry-after", 1.0)).or_else(date).or(error.delay);
    error.kind = match (text("x-should-retry"), error.kind) {
        (Some("false"), ErrorKind::Busy | ErrorKind::Transient | ErrorKind::Garbled) => ErrorKind::Rejected,
        (Some("true"), ErrorKind::Rejected) => ErrorKind::Transient,
        (_, kind) => kind,
    };
    error
}

fn broken(error: reqwest::Error) -> ServiceError {
    let kind = match (error.is_connect(), error.is_timeout()) {
        (true, _) => ErrorKind::Unreachable,
        (false, true) => ErrorKind::TimedOut,
        (false, false) => ErrorKind::Transient,
    };
    ServiceError::unfinished(kind, root_cause(&error))
}
