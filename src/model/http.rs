//! What every HTTP client here has in common.

use super::environment::is_loopback;
use reqwest::{Client, ClientBuilder, Url, redirect};
use std::{error::Error, iter};

/// For requests to the server at `url`, and no other.
pub fn client_for(url: &Url) -> ClientBuilder {
    // An error means that the program around us has installed a provider already.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds with a C compiler alone")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = Client::builder()
        .user_agent(concat!("notarius/", env!("CARGO_PKG_VERSION")))
        // A redirect would take the key and the transcript to a host that nobody chose.
        .redirect(redirect::Policy::none());
    if is_loopback(url) {
        builder = builder.no_proxy();
    }
    if url.scheme() == "http" {
        // Reading the system's certificates takes longer than a small run.
        builder = builder.tls_certs_only([]);
    }
    builder
}

pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}
