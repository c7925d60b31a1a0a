//! The order of one service's calls, chosen so that a shared prefix is written once and then read.

use crate::model::{pack::Prefix, provider::Caching};
use std::{
    collections::{BTreeMap, HashMap},
    time::Instant,
};
use store::{Digest, Key};

/// After this many calls have failed to write a prefix, no call waits for it: they would fail one at a time.
const FAILED_WRITES: u32 = 2;

pub struct Queue {
    caching: Caching,
    ready: BTreeMap<Rank, Queued>,
    prefixes: HashMap<Digest, State>,
}

/// The lowest goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    pub priority: usize,
    pub place: usize,
    pub arrival: usize,
}

/// A call in flight, and the cached prefixes that it reads or writes.
pub struct Started {
    /// The indices of the messages to mark.
    pub marks: Vec<usize>,
    pub began: Instant,
    /// The marked prefixes, and whether this call is the one to write each.
    prefixes: Vec<(Digest, bool)>,
}

impl Queue {
    pub fn new(caching: Caching) -> Self {
        Self { caching, ready: BTreeMap::new(), prefixes: HashMap::new() }
    }

    pub fn push(&mut self, rank: Rank, key: Key, prefixes: &[Prefix]) {
        for prefix in prefixes {
            self.prefixes.entry(prefix.digest).or_default().queued += 1;
        }
        self.ready.insert(rank, Queued { key, prefixes: prefixes.to_vec() });
    }

    /// The first call that has nothing to wait for. Those before it are set aside until their prefix is written.
    pub fn peek(&mut self, now: Instant) -> Option<Key> {
        loop {
            let call = self.ready.first_key_value()?.1;
            let Some(awaited) = self.awaited(call, now) else { return Some(call.key) };
            self.prefixes.get_mut(&awaited)?.waiting.extend(self.ready.pop_first());
        }
    }

    /// Takes the call that [`peek`](Self::peek) named.
    pub fn start(&mut self, now: Instant) -> Started {
        let mut started = Started { marks: Vec::new(), began: now, prefixes: Vec::new() };
        for prefix in self.ready.pop_first().into_iter().flat_map(|(_, call)| call.prefixes) {
            let state = self.prefixes.entry(prefix.digest).or_default();
            state.queued -= 1;
            let warm = state.is_warm(now);
            // Writing costs extra, which only a later read pays back.
            if warm || state.queued > 0 || !self.caching.marked {
                state.writers += u32::from(!warm);
                started.prefixes.push((prefix.digest, !warm));
                started.marks.push(prefix.message);
            }
        }
        started
    }

    pub fn finish_call(&mut self, started: &Started, answered: bool) {
        for &(digest, writes) in &started.prefixes {
            let state = self.prefixes.entry(digest).or_default();
            state.writers -= u32::from(writes);
            if answered {
                state.warm_until = state.warm_until.max(Some(started.began + self.caching.lifetime));
                state.failed_writes = 0;
            } else {
                state.failed_writes += u32::from(writes);
            }
            self.ready.extend(state.waiting.drain(..));
        }
    }

    /// Drops the calls that have not started.
    pub fn clear(&mut self) {
        self.ready.clear();
        self.prefixes.values_mut().for_each(|state| state.waiting.clear());
    }

    /// The longest prefix of this call that another is writing, if reading it would save enough.
    fn awaited(&self, call: &Queued, now: Instant) -> Option<Digest> {
        // Where nothing is billed for a write, a few tokens are not worth the wait.
        let worthwhile = if self.caching.marked { 64 } else { 512 };
        let (mut cached, mut awaited) = (0, None);
        for prefix in &call.prefixes {
            let state = &self.prefixes[&prefix.digest];
            if state.is_warm(now) {
                (cached, awaited) = (prefix.tokens, None);
            } else if state.writers > 0 && state.failed_writes < FAILED_WRITES && prefix.tokens - cached >= worthwhile {
                awaited = Some(prefix.digest);
            }
        }
        awaited
    }
}

struct Queued {
    key: Key,
    prefixes: Vec<Prefix>,
}

#[derive(Default)]
struct State {
    /// Calls that hold this prefix and have not started.
    queued: u32,
    writers: u32,
    failed_writes: u32,
    warm_until: Option<Instant>,
    waiting: Vec<(Rank, Queued)>,
}

impl State {
    fn is_warm(&self, now: Instant) -> bool {
        self.warm_until.is_some_and(|until| now < until)
    }
}
