//! What the spellings make of one lane's records. A spelling that changes nothing in them leaves no trace here,
//! and so does not have them corrected again.

use crate::dnd::{
    lane::{Holds, Records},
    spellings::Respeller,
};
use serde::{Deserialize, Serialize};
use std::{borrow::Cow, collections::BTreeMap};

/// Each map has only what changes, by what it was.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Respelt {
    names: BTreeMap<String, String>,
    texts: BTreeMap<String, String>,
}

impl Respelt {
    pub fn of(records: &Records, respeller: &Respeller) -> Self {
        let fields = records.all().flat_map(|record| record.fields.texts()).filter(|(holds, _)| *holds != Holds::Value);
        let warnings = records.all().flat_map(|record| &record.warnings).map(|warning| warning.message.as_str());
        let prose = warnings.chain(records.title.as_deref()).map(|text| (Holds::Text, text));
        let mut all = Self::default();
        for (holds, text) in fields.chain(prose) {
            let (respelt, changes) = match holds.is_name() {
                true => (respeller.name(text), &mut all.names),
                false => (respeller.text(text), &mut all.texts),
            };
            if respelt != text {
                changes.insert(text.to_owned(), Cow::into_owned(respelt));
            }
        }
        all
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.texts.is_empty()
    }

    /// `None` if the name stays as it is.
    pub(super) fn name(&self, name: &str) -> Option<&str> {
        self.names.get(name).map(String::as_str)
    }

    pub(super) fn apply_to(&self, text: &mut String) {
        self.texts.get(text).inspect(|respelt| text.clone_from(respelt));
    }
}
