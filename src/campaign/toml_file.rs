//! A TOML file that people edit: errors name its lines, and changes keep its comments.

use crate::{Error, Result, error::suggestion};
use serde::de::DeserializeOwned;
use stages::read::{self, Source};
use std::{
    fmt::Display,
    fs, io,
    path::{Path, PathBuf},
};
use toml_edit::{Document, DocumentMut};

const LARGEST: u64 = 16 << 20;

/// A file that does not exist reads as empty.
#[derive(Clone, Debug)]
pub struct TomlFile {
    path: PathBuf,
    name: String,
    text: String,
}

impl TomlFile {
    pub fn read(dir: &Path, name: &str) -> Result<Self> {
        let path = dir.join(name);
        if fs::metadata(&path).is_ok_and(|file| file.len() > LARGEST) {
            return Err(Error::usage(format!("{name} is larger than {} MB", LARGEST >> 20))
                .hinting("check that it is the right file"));
        }
        let text = match fs::read(&path) {
            Ok(bytes) => read::text(Source { name, bytes: &bytes })?.into_owned(),
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            Err(error) => return Err(Error::usage(Error::io(&path, error))),
        };
        Ok(Self { path, name: name.to_owned(), text })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            let (message, offset) = (error.message().trim(), error.span().map(|span| span.start));
            // serde's wording is "unknown field `x`, expected one of `a`, `b`".
            let mut quoted = message.split('`').skip(1).step_by(2);
            match (message.split(" `").next(), quoted.next()) {
                (Some("unknown field"), Some(key)) => {
                    self.error(offset, format!("unknown setting `{key}`")).with_hint(suggestion(key, quoted))
                }
                (Some("unknown variant"), Some(word)) => {
                    self.error(offset, format!("unknown value `{word}`")).with_hint(suggestion(word, quoted))
                }
                _ => self.error(offset, message).hinting(self.remedy(offset)),
            }
        })
    }

    /// An error at the value that `path` leads to, or as near to it as the file goes. A number in
    /// `path` picks from a list.
    pub fn error_at(&self, path: &[&str], message: impl Display) -> Error {
        let offset = Document::parse(self.text.as_str()).ok().and_then(|document| {
            let items = path.iter().scan(document.as_item(), |item, key| {
                *item = item.get(key).or_else(|| item.get(key.parse::<usize>().ok()?))?;
                Some(item.span())
            });
            items.flatten().last().map(|span| span.start)
        });
        self.error(offset, message)
    }

    /// Rewrites the file with `change` made. Comments, order and line ends stay.
    pub fn edit<T>(&mut self, change: impl FnOnce(&mut DocumentMut) -> Result<T>) -> Result<T> {
        let mut document: DocumentMut = self.text.parse().map_err(|error| self.error(None, error))?;
        let changed = change(&mut document)?;
        let mut text = document.to_string();
        if self.text.contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        // Through a link, so that settings which several campaigns share stay shared.
        let path = fs::canonicalize(&self.path).unwrap_or_else(|_| self.path.clone());
        store::replace_file(&path, &text).map_err(|error| Error::io(&path, error))?;
        self.text = text;
        Ok(changed)
    }

    fn error(&self, offset: Option<usize>, message: impl Display) -> Error {
        let line =
            offset.map(|offset| self.text.as_bytes().iter().take(offset).filter(|&&byte| byte == b'\n').count() + 1);
        Error::usage(format!(
            "{}{}: {message}",
            self.name,
            line.map(|line| format!(", line {line}")).unwrap_or_default()
        ))
    }

    fn remedy(&self, offset: Option<usize>) -> String {
        let start = offset.and_then(|offset| self.text.get(..offset)?.rfind('\n')).map_or(0, |at| at + 1);
        let line = self.text[start..].lines().next().unwrap_or_default();
        if line.contains('\r') {
            "the lines end in a bare carriage return; save the file with LF or CRLF line ends".into()
        } else if line.contains(['“', '”', '‘', '’', '„', '«']) && !line.contains('"') {
            "the line has typographic quotes; use straight ones (\")".into()
        } else if line.contains('\u{a0}') {
            "the line has a no-break space; use an ordinary one".into()
        } else if !line.contains(['=', '[']) {
            "a line that is no setting must start with `#`".into()
        } else {
            format!("correct the line `{}`", line.trim().chars().take(70).collect::<String>())
        }
    }
}

/// `text` as a TOML string on one line, fit for a key, a value or a comment.
pub fn quoted(text: &str) -> String {
    // JSON's escapes are TOML's too, and leave out only this character.
    serde_json::Value::from(text).to_string().replace('\x7f', "\\u007f")
}
