//! A request's `custom_id`, of at most 64 letters. It carries what is needed to judge a result, which repeats only the id.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use store::{Digest, Key};

pub struct Id {
    pub is_pack: bool,
    /// The question's key, or the digest of the pack's [`ExportedPack`](super::sent::ExportedPack).
    pub key: Key,
    pub attempt: u32,
    /// The output limit.
    pub limit: u32,
    /// The prompt's length, if the server might cut it. It is written in hundreds.
    pub letters: Option<u64>,
}

impl Id {
    const KEY_LETTERS: usize = 43;

    pub fn write(&self) -> String {
        let kind = if self.is_pack { 'p' } else { 'n' };
        let letters = self.letters.map(|letters| format!("-{}", letters / 100)).unwrap_or_default();
        format!("{kind}{}-{}-{}{letters}", BASE64.encode(self.key.0), self.attempt, self.limit)
    }

    pub fn read(id: &str) -> Option<Self> {
        let (key, numbers) = id.strip_prefix(['n', 'p'])?.split_at_checked(Self::KEY_LETTERS)?;
        let key = Key(Digest(BASE64.decode(key).ok()?.try_into().ok()?));
        let numbers = numbers.strip_prefix('-')?.split('-').map(|number| number.parse::<u32>().ok());
        let (attempt, limit, letters) = match numbers.collect::<Option<Vec<_>>>()?[..] {
            [attempt, limit] => (attempt, limit, None),
            [attempt, limit, hundreds] => (attempt, limit, Some(u64::from(hundreds) * 100)),
            _ => return None,
        };
        Some(Self { is_pack: id.starts_with('p'), key, attempt: u16::try_from(attempt).ok()?.into(), limit, letters })
    }
}
