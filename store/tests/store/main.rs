//! The store through its public API, on real files.

mod damage;
#[cfg(unix)]
mod full_disk;
mod journal;
mod journal_damage;
mod journal_format;
mod support;
mod transfer;
mod upkeep;
mod values;
