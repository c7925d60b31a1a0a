//! A quick first test of whether a word is in a set.

use crate::chunk::WordId;

/// One bit for each word of a set, which spares most other words a search.
pub(super) struct Sieve(Box<[u64; SLOTS]>);

const SLOTS: usize = 512;

impl Sieve {
    #[inline]
    pub fn may_hold(&self, id: WordId) -> bool {
        let (slot, mask) = bit(id);
        self.0[slot] & mask != 0
    }
}

impl FromIterator<WordId> for Sieve {
    fn from_iter<I: IntoIterator<Item = WordId>>(ids: I) -> Self {
        let mut bits = Box::new([0; SLOTS]);
        ids.into_iter().map(bit).for_each(|(slot, mask)| bits[slot] |= mask);
        Self(bits)
    }
}

#[inline]
fn bit(id: WordId) -> (usize, u64) {
    ((id.0 >> 40) as usize % SLOTS, 1 << (id.0 % 64))
}
