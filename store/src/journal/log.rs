//! One file of frames, indexed: reads entries and texts, and appends them.

use super::frame::{self, Frame, Kind, Scanned};
use crate::{Asked, Digest, Hashed, Key, Reply, compression, files::Span};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};
use std::{
    fs::File,
    io::{self, Seek, SeekFrom, Write},
    sync::Arc,
};

/// With its share of the texts.
const USUAL_BYTES_PER_KEY: u64 = 1500;

pub struct Log {
    file: Arc<File>,
    index: Index,
    /// Where an unfinished last frame starts. It must go before the next is written.
    torn: Option<u64>,
    /// Where damage was met, until somebody takes these to report them.
    pub damaged: Vec<u64>,
}

/// A reply, and its request with a digest in place of each text. Frames hold a JSON array of these.
#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub reply: Reply,
    settings: Digest,
    messages: Messages,
    /// A text that holds `messages` as JSON, in their place. The entries of one call share it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    message_list: Option<Digest>,
}

/// Each one's role, and the digest of its text.
type Messages = Vec<(String, Digest)>;

/// What is written in one step: a frame of entries for each key, and the texts that they name.
#[derive(Default)]
pub struct Batch {
    pub frames: Vec<(Key, Vec<Entry>)>,
    pub texts: Vec<(Digest, Arc<str>)>,
}

#[derive(Default)]
struct Index {
    texts: HashMap<Digest, Span>,
    replies: HashMap<Key, SmallVec<[Span; 1]>>,
    /// The keys in the order in which they got replies.
    order: Vec<Key>,
    generation: u32,
}

impl Log {
    pub fn scan(file: Arc<File>) -> io::Result<Self> {
        let mut index = Index::default();
        index.replies.reserve((file.metadata()?.len() / USUAL_BYTES_PER_KEY) as usize);
        let Scanned { torn, damaged } = frame::scan(&file, |span, frame| index.note(span, &frame))?;
        if let Some(end) = torn {
            index.replies.values_mut().for_each(|spans| spans.retain(|span| span.offset < end));
            index.replies.retain(|_, spans| !spans.is_empty());
        }
        Ok(Self { file, index, torn, damaged: damaged.iter().map(|stretch| stretch.start).collect() })
    }

    pub fn generation(&self) -> u32 {
        self.index.generation
    }

    pub fn is_torn(&self) -> bool {
        self.torn.is_some()
    }

    /// Where the next frame would be written.
    pub fn end(&self) -> io::Result<u64> {
        self.torn.map_or_else(|| Ok(self.file.metadata()?.len()), Ok)
    }

    pub fn is_empty(&self) -> bool {
        self.index.replies.is_empty() && self.index.texts.is_empty()
    }

    pub fn has(&self, key: Key) -> bool {
        self.index.replies.contains_key(&key)
    }

    /// Sorted, so that equal replies give equal exports.
    pub fn keys(&self) -> Vec<Key> {
        let mut keys: Vec<Key> = self.index.replies.keys().copied().collect();
        keys.sort_unstable();
        keys
    }

    /// The entries that stand under `key`, by attempt.
    pub fn entries(&mut self, key: Key) -> io::Result<Vec<Entry>> {
        let (mut entries, mut buffer) = (Vec::<Entry>::new(), Vec::new());
        for &span in self.index.replies.get(&key).into_iter().flatten() {
            let frame = Frame::read(&self.file, span, &mut buffer)?.filter(|frame| frame.id == key.0);
            match frame.and_then(|frame| serde_json::from_slice::<Vec<Entry>>(frame.payload).ok()) {
                Some(found) => entries.extend(found),
                None => self.damaged.push(span.offset),
            }
        }
        entries.sort_by_key(|entry| entry.reply.attempt);
        entries.dedup_by_key(|entry| entry.reply.attempt);
        Ok(entries)
    }

    /// The last reply that was given under these settings.
    pub fn latest(&mut self, settings: Digest) -> io::Result<Option<Reply>> {
        if !self.index.texts.contains_key(&settings) {
            return Ok(None);
        }
        for at in (0..self.index.order.len()).rev() {
            if let Some(entry) = self.entries(self.index.order[at])?.pop().filter(|entry| entry.settings == settings) {
                return Ok(Some(entry.reply));
            }
        }
        Ok(None)
    }

    /// `None` if one of its texts was lost.
    pub fn asked(&mut self, entry: Entry) -> io::Result<Option<Asked>> {
        let (Some(listed), mut messages) = (self.messages(&entry)?, Vec::new()) else { return Ok(None) };
        for (role, digest) in listed {
            let Some(text) = self.text(digest)? else { return Ok(None) };
            messages.push((role, Hashed { digest, text }));
        }
        Ok(self.text(entry.settings)?.map(|settings| Asked { settings, messages }))
    }

    /// Writes the texts that are new, then the frames of entries. On failure nothing is added.
    pub fn write(&mut self, kind: Kind, batch: &Batch) -> io::Result<()> {
        let mut texts: Vec<_> = batch.texts.iter().filter(|(id, _)| !self.index.texts.contains_key(id)).collect();
        texts.sort_unstable_by_key(|(id, _)| id);
        texts.dedup_by_key(|(id, _)| id);
        let texts: Vec<_> = texts.iter().map(|(id, text)| (*id, compression::compress(text.as_bytes()))).collect();
        let payloads = batch.frames.iter().map(|(_, entries)| serde_json::to_vec(entries));
        let mut payloads = payloads.collect::<Result<Vec<_>, _>>()?;
        payloads.iter_mut().rev().skip(1).for_each(|payload| payload.push(frame::CONTINUED));

        let generation = self.generation();
        let mut frames: Vec<_> =
            texts.iter().map(|(id, payload)| Frame { kind: Kind::Text, id: *id, payload, generation }).collect();
        let generation = generation.wrapping_add((kind == Kind::Replacement).into());
        let keyed = batch.frames.iter().zip(&payloads);
        frames.extend(keyed.map(|((key, _), payload)| Frame { kind, id: key.0, payload, generation }));

        let (mut bytes, mut spans) = (Vec::new(), Vec::new());
        for frame in &frames {
            let start = bytes.len();
            frame.encode(&mut bytes)?;
            spans.push(Span { offset: start as u64, length: bytes.len() - start });
        }
        let start = self.extend(&bytes)?;
        for (span, frame) in spans.into_iter().zip(&frames) {
            self.index.note(Span { offset: start + span.offset, ..span }, frame);
        }
        Ok(())
    }

    /// Copies what stands under `key` in `source`, all or nothing, and counts the replies.
    pub fn copy(&mut self, source: &mut Self, key: Key) -> io::Result<usize> {
        let (entries, mut texts) = (source.entries(key)?, Vec::new());
        for entry in &entries {
            let messages = source.messages(entry)?.into_iter().flatten().map(|(_, digest)| digest);
            let named = messages.chain(entry.message_list).chain([entry.settings]);
            for digest in named.filter(|digest| !self.index.texts.contains_key(digest)) {
                texts.extend(source.text(digest)?.map(|text| (digest, text)));
            }
        }
        let count = entries.len();
        if count > 0 {
            self.write(Kind::Replies, &Batch { frames: vec![(key, entries)], texts })?;
        }
        Ok(count)
    }

    pub fn text(&mut self, digest: Digest) -> io::Result<Option<Arc<str>>> {
        let Some(&span) = self.index.texts.get(&digest) else { return Ok(None) };
        let text = Frame::read(&self.file, span, &mut Vec::new())?
            .and_then(|frame| compression::decompress(frame.payload))
            .filter(|bytes| Digest::of(bytes) == digest)
            .and_then(|bytes| String::from_utf8(bytes).ok());
        if text.is_none() {
            self.index.texts.remove(&digest);
            self.damaged.push(span.offset);
        }
        Ok(text.map(Arc::from))
    }

    /// `None` if their list was lost.
    fn messages(&mut self, entry: &Entry) -> io::Result<Option<Messages>> {
        let Some(list) = entry.message_list else { return Ok(Some(entry.messages.clone())) };
        Ok(self.text(list)?.and_then(|list| serde_json::from_str(&list).ok()))
    }

    /// Appends all of the bytes or none, and says where they start.
    fn extend(&mut self, bytes: &[u8]) -> io::Result<u64> {
        let mut file = &*self.file;
        if let Some(end) = self.torn {
            file.set_len(end)?;
        }
        let start = file.seek(SeekFrom::End(0))?;
        let written = file.write_all(bytes);
        self.torn = (written.is_err() && file.set_len(start).is_err()).then_some(start);
        written.map(|()| start)
    }
}

impl Batch {
    /// One frame without entries, under a key that no request has.
    pub fn blank() -> Self {
        Self { frames: vec![(Key(Digest::of(&[])), Vec::new())], texts: Vec::new() }
    }

    /// Also takes in the request's texts.
    pub fn entry(&mut self, asked: &Asked, reply: &Reply) -> Entry {
        let settings = self.name(&asked.settings.clone().into());
        let messages = asked.messages.iter().map(|(role, text)| (role.clone(), self.name(text))).collect();
        Entry { reply: reply.clone(), settings, messages, message_list: None }
    }

    /// A frame for each of the replies that one call gave.
    pub fn of_call(asked: &Asked, replies: &[&(Key, Reply)]) -> Self {
        let mut batch = Self::default();
        let Some((_, first)) = replies.first() else { return batch };
        let Entry { settings, mut messages, mut message_list, .. } = batch.entry(asked, first);
        if replies.len() > 1 {
            let list = serde_json::to_string(&std::mem::take(&mut messages)).expect("the list is plain data");
            message_list = Some(batch.name(&list.into()));
        }
        let entry = |reply: &Reply| Entry { reply: reply.clone(), settings, messages: messages.clone(), message_list };
        Self { frames: replies.iter().map(|(key, reply)| (*key, vec![entry(reply)])).collect(), ..batch }
    }

    fn name(&mut self, Hashed { digest, text }: &Hashed) -> Digest {
        self.texts.push((*digest, text.clone()));
        *digest
    }
}

impl Index {
    fn note(&mut self, span: Span, frame: &Frame<'_>) {
        self.generation = frame.generation;
        match frame.kind {
            Kind::Text => drop(self.texts.insert(frame.id, span)),
            Kind::Replies if frame.payload == b"[]" => {}
            Kind::Replies => self.replies.entry(Key(frame.id)).or_default().push(span),
            Kind::Replacement => drop(self.replies.insert(Key(frame.id), smallvec![span])),
        }
        self.order.extend((frame.kind != Kind::Text).then_some(Key(frame.id)));
    }
}
