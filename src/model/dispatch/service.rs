//! One HTTP exchange with a profile's service.

use crate::model::{
    Failure, Profile, Provider,
    environment::{Endpoint, is_loopback},
    http::{client_for, root_cause},
    outcome::excerpt,
    wire::{self, Complaint, Received, Trouble},
};
use reqwest::{
    Client, Method, Request,
    header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue},
};
use std::{sync::Arc, time::Duration};

/// No reply is this large; a server that sends more is not listened to further.
const LARGEST_BODY: usize = 32 << 20;
/// A shorter key is a placeholder such as `none`, which a reply may hold by chance.
const SHORTEST_SECRET: usize = 12;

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
        !is_loopback(&self.endpoint.url)
    }

    pub async fn exchange(&self, body: Vec<u8>) -> Result<Received, Complaint> {
        let mut request = Request::new(Method::POST, self.endpoint.url.clone());
        *request.body_mut() = Some(body.into());
        let mut response = self.client.execute(request).await.map_err(broken)?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(broken)? {
            body.extend_from_slice(&chunk);
            if body.len() > LARGEST_BODY {
                return Err(Complaint { trouble: Trouble::Rejected, ..Complaint::passing("the reply is over 32 MB") });
            }
        }
        let status = response.status().as_u16();
        wire::read(wire::reader(self.profile.provider), status, &self.without_key(body)).map_err(|mut complaint| {
            complaint.message = format!("HTTP {status}: {}", complaint.message);
            heed(response.headers(), complaint)
        })
    }

    /// The complaint in the user's terms.
    pub fn failure(&self, complaint: &Complaint) -> Failure {
        let (host, name) = (self.endpoint.url.origin().ascii_serialization(), &self.profile.name);
        let variable = self.endpoint.key_variable;
        let words = match &self.endpoint.key {
            Some(key) if complaint.trouble == Trouble::BadKey => complaint.message.replace(key, "[key]"),
            _ => complaint.message.clone(),
        };
        let later = "run again later; every reply so far is kept";
        let (what, hint) = match complaint.trouble {
            Trouble::TooLong => return Failure::too_long(&excerpt(&words, 300)),
            Trouble::Busy => {
                ("is too busy", "run again later, perhaps with a lower `concurrency` in the profile".into())
            }
            Trouble::Glitch => ("keeps failing", later.into()),
            Trouble::Unreachable => {
                ("cannot be reached", "check that the server is running, and the profile's `base_url`".into())
            }
            Trouble::TimedOut => {
                ("did not answer in time", "raise the profile's `timeout`, or lower `concurrency`".into())
            }
            Trouble::Rejected => ("rejected the request", "the next run asks again".into()),
            Trouble::BadKey if self.endpoint.key.is_none() => ("wants a key", format!("put one in {variable}")),
            Trouble::BadKey => ("refused the key", format!("check {variable}, and that the key may use `{name}`")),
            Trouble::NoMoney => ("says that the credit or quota is used up", format!("add to it, or {later}")),
            Trouble::UnknownModel if self.profile.provider == Provider::Ollama => {
                ("does not have the model", format!("check the profile's `name`, or run `ollama pull {name}`"))
            }
            Trouble::UnknownModel => (
                "does not know the model or the path",
                format!("check the profile's `base_url`, and the name `{name}`"),
            ),
            Trouble::BadSetting => ("refused a setting", "check the profile's `temperature` and `reasoning`".into()),
            Trouble::Redirected => {
                ("answered with a redirect, which is never followed", "set `base_url` to the final address".into())
            }
        };
        let wait = complaint.delay.map(|delay| delay.as_secs()).filter(|seconds| *seconds > 0);
        let wait = wait.map(|seconds| format!(" and asks for a wait of {seconds} seconds")).unwrap_or_default();
        Failure::new(format!("{host} {what}{wait} ({})", excerpt(&words, 300))).hint(hint)
    }

    /// Some servers repeat the key that they were sent.
    fn without_key(&self, body: Vec<u8>) -> Vec<u8> {
        match (self.endpoint.key.as_deref(), str::from_utf8(&body)) {
            (Some(key), Ok(text)) if key.len() >= SHORTEST_SECRET && text.contains(key) => {
                text.replace(key, "[key]").into()
            }
            _ => body,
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
fn heed(headers: &HeaderMap, mut complaint: Complaint) -> Complaint {
    let text = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let number = |name, unit: f64| Duration::try_from_secs_f64(text(name)?.parse::<f64>().ok()? * unit).ok();
    let date = || {
        let then = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text("retry-after")?).ok()?;
        Some(jiff::Timestamp::now().duration_until(then).try_into().unwrap_or_default())
    };
    complaint.delay = number("retry-after-ms", 0.001).or(number("retry-after", 1.0)).or_else(date).or(complaint.delay);
    complaint.trouble = match (text("x-should-retry"), complaint.trouble) {
        (Some("false"), Trouble::Busy | Trouble::Glitch) => Trouble::Rejected,
        (Some("true"), Trouble::Rejected) => Trouble::Glitch,
        (_, trouble) => trouble,
    };
    complaint
}

fn broken(error: reqwest::Error) -> Complaint {
    let trouble = match (error.is_connect(), error.is_timeout()) {
        (true, _) => Trouble::Unreachable,
        (false, true) => Trouble::TimedOut,
        (false, false) => Trouble::Glitch,
    };
    Complaint { trouble, message: root_cause(&error), delay: None }
}
