//! Who gets an answer: only a request for this very address, with the token, that no other site sent.

use crate::{Error, Result};
use axum::{
    extract::{Request, State},
    http::{HeaderValue, StatusCode},
    middleware::Next,
    response::{IntoResponse, Response},
};

#[derive(Clone)]
pub struct Guard {
    port: u16,
    token: String,
}

const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; \
         form-action 'self'; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    // The address holds the token.
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
];

impl Guard {
    pub fn new(port: u16) -> Result<Self> {
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|error| Error::failed(format!("cannot make a token: {error}")))?;
        Ok(Self { port, token: format!("{:032x}", u128::from_be_bytes(random)) })
    }

    /// What every path starts with.
    pub fn root(&self) -> String {
        format!("/{}/", self.token)
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}{}", self.port, self.root())
    }

    fn refusal(&self, request: &Request) -> Option<&'static str> {
        let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let host = header("host").unwrap_or_default();
        // Another name for this address is how a web page would reach it.
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        if !["127.0.0.1", "localhost"].contains(&name) || port != self.port.to_string() {
            return Some("Notarius answers only at the address that `notarius serve` printed.");
        }
        if header("origin").is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
            return Some("Notarius does not answer other sites.");
        }
        // Digests are compared in constant time.
        let token = request.uri().path().split('/').nth(1).unwrap_or_default();
        (blake3::hash(token.as_bytes()) != blake3::hash(self.token.as_bytes()))
            .then_some("Open the whole address that `notarius serve` printed. It is new each time that it starts.")
    }
}

pub async fn check(State(guard): State<Guard>, request: Request, next: Next) -> Response {
    let mut response = match guard.refusal(&request) {
        Some(reason) => (StatusCode::FORBIDDEN, reason).into_response(),
        None => next.run(request).await,
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
