//! Where a profile's requests may go, and which key may go with them.

use super::{Failure, Profile, Provider, Trust, aws_variables, profile::parse_url};
use reqwest::Url;
use std::{collections::HashMap, env, net::IpAddr};

const OTHER_KEY: &str = "NOTARIUS_API_KEY";
const OLLAMA_HOST: &str = "OLLAMA_HOST";
const OLLAMA_CLOUD: &str = "https://ollama.com";

/// The user's keys and trusted URLs. It has no `Debug`, so that no key can be printed by accident.
#[derive(Clone, Default)]
pub struct Environment {
    variables: HashMap<String, String>,
    trust: Option<Trust>,
    /// Why there is no list of trusted URLs. It matters only to a profile that needs one.
    trust_error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Untrusted {
    pub message: String,
    pub hint: String,
}

/// A service that may be called.
pub(super) struct Endpoint {
    pub url: Url,
    pub key: Option<String>,
    /// Where the key comes from, or would.
    pub key_variable: &'static str,
}

impl Environment {
    pub fn of_user() -> Self {
        let names = Provider::ALL.into_iter().filter_map(Provider::key_variable).chain([OTHER_KEY, OLLAMA_HOST]);
        let names = names.chain(aws_variables::VARIABLES.into_iter().flatten().copied());
        let variables = names.filter_map(|name| Some((name, env::var(name).ok()?)));
        match Trust::load() {
            Ok(trust) => Self::new(variables, Some(trust)),
            Err(error) => Self { trust_error: Some(error.to_string()), ..Self::new(variables, None) },
        }
    }

    /// With these environment variables in place of the process's own.
    pub fn new<'a>(variables: impl IntoIterator<Item = (&'a str, String)>, trust: Option<Trust>) -> Self {
        let trimmed = variables.into_iter().map(|(name, value)| (name.to_owned(), value.trim().to_owned()));
        Self { variables: trimmed.filter(|(_, value)| !value.is_empty()).collect(), trust, trust_error: None }
    }

    /// A missing key is no obstacle here, since a run that makes no call needs none.
    pub fn permits(&self, profile: &Profile) -> Result<(), Untrusted> {
        self.base_url(profile).map(drop)
    }

    /// As [`Self::permits`], for a run that makes calls.
    pub fn can_call(&self, profile: &Profile) -> Result<(), Failure> {
        self.endpoint(profile).map(drop)
    }

    /// Whether the profile has a price, or its calls leave the machine at an unknown one.
    pub fn costs_money(&self, profile: &Profile) -> bool {
        let is_remote = || profile.is_ollama_cloud() || !self.base_url(profile).is_ok_and(|url| is_loopback(&url));
        profile.known_price().map_or_else(is_remote, |price| price.input + price.output > 0.0)
    }

    pub(super) fn endpoint(&self, profile: &Profile) -> Result<Endpoint, Failure> {
        let mut url = self.base_url(profile)?;
        let own_variable = profile.provider.key_variable().filter(|_| is_own_host(profile.provider, &url));
        let key_variable = own_variable.unwrap_or(OTHER_KEY);
        let key = self.variables.get(key_variable).cloned();
        if key.is_none() && own_variable.is_some() {
            return Err(Failure::new(format!("{key_variable} is not set"))
                .hint("put your key for the service in that environment variable, and run again"));
        }
        if key.as_ref().is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(Failure::new(format!("{key_variable} holds a character that no key has"))
                .hint("copy the key again, with nothing around it"));
        }
        url.set_path(&path(profile.provider, url.path()));
        Ok(Endpoint { url, key, key_variable })
    }

    fn base_url(&self, profile: &Profile) -> Result<Url, Untrusted> {
        if profile.is_ollama_cloud() {
            self.require_trust(OLLAMA_CLOUD, &format!("transcripts for the cloud model `{}`", profile.name))?;
        }
        let Some(stated) = &profile.base_url else { return self.usual_url(profile.provider) };
        let url = parse_url(stated, &["http", "https"])
            .map_err(|rule| Untrusted { message: format!("`base_url` {rule}"), hint: "correct the profile".into() })?;
        if !is_loopback(&url) && !is_own_host(profile.provider, &url) {
            self.require_trust(url.as_str(), "transcripts")?;
        }
        Ok(url)
    }

    pub(super) fn require_trust(&self, url: &str, what: &str) -> Result<(), Untrusted> {
        if self.trust.as_ref().is_some_and(|trust| trust.covers(url)) {
            return Ok(());
        }
        Err(Untrusted {
            message: format!("the settings would send {what} to {url}, which you have not trusted"),
            hint: self
                .trust_error
                .clone()
                .unwrap_or_else(|| format!("if you know that server, run `notarius trust {url}` once")),
        })
    }

    pub(super) fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    /// `OLLAMA_HOST` is the user's own setting, so it needs no trust.
    fn usual_url(&self, provider: Provider) -> Result<Url, Untrusted> {
        let Some(host) = self.variables.get(OLLAMA_HOST).filter(|_| provider == Provider::Ollama) else {
            return Ok(default_url(provider));
        };
        let address = match (host.contains("://"), host.rsplit(']').next().is_some_and(|rest| rest.contains(':'))) {
            (true, _) => host.clone(),
            (false, true) if host.starts_with(':') => format!("http://localhost{host}"),
            (false, true) => format!("http://{host}"),
            (false, false) => format!("http://{host}:11434"),
        };
        // The same variable tells the server where to listen, often on every address.
        let address = address.replace("//0.0.0.0", "//127.0.0.1").replace("//[::]", "//[::1]");
        parse_url(&address, &["http", "https"]).map_err(|rule| Untrusted {
            message: format!("{OLLAMA_HOST} {rule}"),
            hint: "correct it, or set `base_url` in the profile".into(),
        })
    }
}

impl From<Untrusted> for Failure {
    fn from(Untrusted { message, hint }: Untrusted) -> Self {
        Self::new(message).hint(hint)
    }
}

pub(super) fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or("");
    host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
}

fn default_url(provider: Provider) -> Url {
    Url::parse(provider.default_url()).expect("a provider's own URL is valid")
}

fn is_own_host(provider: Provider, url: &Url) -> bool {
    url.origin() == default_url(provider).origin()
}

/// Takes a bare host, a base or the whole address, since services' manuals give all three.
fn path(provider: Provider, stated: &str) -> String {
    let route = match provider {
        Provider::Anthropic => "/messages",
        Provider::Ollama => "/api/chat",
        _ => "/chat/completions",
    };
    match stated.trim_end_matches('/').trim_end_matches(route) {
        base if provider == Provider::Ollama => {
            format!("{}{route}", base.trim_end_matches("/v1").trim_end_matches("/api"))
        }
        "" if !stated.contains(route) => format!("{}{route}", default_url(provider).path()),
        base => format!("{base}{route}"),
    }
}
