//! Where a remote is, and whether the user lets a campaign use it.

use super::object;
use crate::model::{
    Environment, Failure,
    aws_variables::ENDPOINTS,
    environment::{Untrusted, is_loopback},
    profile::parse_url,
};
use object_store::path::Path;
use reqwest::Url;
use serde::Deserialize;
use std::{fmt, path::PathBuf};
use store::Key;

/// `[cache] remote`. It names no server: that is the user's own setting, so a campaign cannot choose one.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Address {
    /// Without a closing slash.
    url: String,
    pub(super) place: Place,
}

#[derive(Clone, Debug)]
pub(super) enum Place {
    Folder(PathBuf),
    Bucket { name: String, prefix: Path },
}

impl Address {
    /// A bucket off this machine must be trusted, since it may be anyone's. Missing credentials are no obstacle here.
    pub fn check_trust(&self, environment: &Environment) -> Result<(), Untrusted> {
        match self.place {
            Place::Bucket { .. } if !endpoint(environment)?.as_ref().is_some_and(is_loopback) => {
                environment.require_trust(&self.url, "replies")
            }
            _ => Ok(()),
        }
    }

    pub(super) fn unusable(&self, reason: impl fmt::Display, remedy: &str) -> Failure {
        Failure::new(format!("cannot use the shared cache {self}: {reason}")).hint(format!(
            "{remedy}; every reply so far is kept. `--no-remote` goes on without the cache, and may buy what it holds"
        ))
    }

    pub(super) fn bad_object(&self, key: Key, flaw: &str) -> Failure {
        Failure::new(format!("the shared reply {self}/{} is damaged: {flaw}", object::name(key)))
            .hint("restore or delete that object, and run again; `--no-remote` goes on without the shared cache")
    }
}

/// The S3-compatible server that the user has named, if any.
pub(super) fn endpoint(environment: &Environment) -> Result<Option<Url>, Untrusted> {
    let stated = ENDPOINTS.into_iter().find_map(|name| Some((name, environment.variable(name)?)));
    let parsed = stated.map(|(name, text)| {
        parse_url(text, &["http", "https"]).map_err(|_| Untrusted {
            message: format!("{name} must be a URL that starts with https:// or http://, with no password, `?` or `#`"),
            hint: "correct it, or unset it to use Amazon S3".into(),
        })
    });
    parsed.transpose()
}

impl TryFrom<String> for Address {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        const FORMS: &str = "`remote` must be like \"s3://bucket/prefix\" or \"file:///full/path/of/folder\"";
        let url = Url::parse(&text).map_err(|_| FORMS)?;
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() || url.fragment().is_some() {
            return Err("`remote` must hold no user name, password, `?` or `#`; credentials go in the AWS_* variables");
        }
        let in_name = |byte: u8| byte.is_ascii_alphanumeric() || b".-_".contains(&byte);
        let place = match (url.scheme(), url.host_str(), url.port()) {
            ("s3", _, Some(_)) => return Err("`remote` names a bucket, not a server; that goes in AWS_ENDPOINT_URL"),
            ("s3", Some(name), None) if name.starts_with(char::is_alphanumeric) && name.bytes().all(in_name) => {
                Place::Bucket { name: name.into(), prefix: Path::from_url_path(url.path()).map_err(|_| FORMS)? }
            }
            // Given a host, Windows would sign in to it as the user.
            ("file", None, _) => Place::Folder(url.to_file_path().map_err(|()| FORMS)?),
            _ => return Err(FORMS),
        };
        Ok(Self { url: url.as_str().trim_end_matches('/').to_owned(), place })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.url)
    }
}
