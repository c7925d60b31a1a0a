//! A message's text. Seven lanes send the same transcript, so what is derived from it is derived once.

use serde::{Serialize, Serializer};
use std::{
    fmt,
    ops::Deref,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

/// Cheap to clone.
#[derive(Clone)]
pub struct Text(Arc<Inner>);

/// The texts rendered so far for one chunk.
#[derive(Debug, Default)]
pub struct Texts(Mutex<Vec<Text>>);

struct Inner {
    text: Arc<str>,
    digest: OnceLock<[u8; 32]>,
    json: OnceLock<Vec<u8>>,
}

impl Text {
    pub fn shared(&self) -> Arc<str> {
        self.0.text.clone()
    }

    pub fn blake3(&self) -> [u8; 32] {
        *self.0.digest.get_or_init(|| blake3::hash(self.as_bytes()).into())
    }

    /// As it stands between the quotes of a JSON string.
    pub fn escaped(&self) -> &[u8] {
        let json = self.0.json.get_or_init(|| {
            let mut json = Vec::with_capacity(self.len() * 9 / 8);
            serde_json::to_writer(&mut json, self).expect("any text can be JSON");
            json
        });
        &json[1..json.len() - 1]
    }
}

impl Texts {
    /// The text that `parts` make, which is an earlier one if that is the same.
    pub fn join(&self, parts: &[impl AsRef<str>]) -> Text {
        let parts = || parts.iter().map(AsRef::as_ref);
        let is_same = |known: &&Text| parts().try_fold(&***known, |rest, part| rest.strip_prefix(part)) == Some("");
        let mut texts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        texts.iter().find(is_same).cloned().unwrap_or_else(|| {
            let text = Text::from(parts().collect::<Vec<_>>().concat());
            texts.push(text.clone());
            text
        })
    }
}

impl<T: Into<Arc<str>>> From<T> for Text {
    fn from(text: T) -> Self {
        Self(Arc::new(Inner { text: text.into(), digest: OnceLock::new(), json: OnceLock::new() }))
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0.text
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}
