//! The output of `read`.

use crate::engine::Artifact;
use stages::document::{Document, Unit};
use std::{borrow::Cow, sync::Arc};

/// The speakers are people, and ignored ones are gone.
#[derive(Debug)]
pub struct Transcript {
    pub document: Arc<Document>,
    pub warnings: Vec<String>,
}

/// This is most of what the store holds, and JSON would take several times as long to write and read.
impl Artifact for Transcript {
    fn encode(&self) -> anyhow::Result<Cow<'_, [u8]>> {
        let units =
            self.document.units.iter().map(|Unit { id, speaker, text, start, end }| (id, speaker, text, start, end));
        Ok(postcard::to_stdvec(&(&self.document.source_id, units.collect::<Vec<_>>(), &self.warnings))?.into())
    }

    fn decode(bytes: Vec<u8>) -> anyhow::Result<Self> {
        let (source_id, units, warnings): (_, Vec<_>, _) = postcard::from_bytes(&bytes)?;
        let units = units.into_iter().map(|(id, speaker, text, start, end)| Unit { id, speaker, text, start, end });
        Ok(Self { document: Arc::new(Document { source_id, units: units.collect() }), warnings })
    }
}
