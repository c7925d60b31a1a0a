//! Times the store alone, under a made-up load that is shaped like a campaign of 46 sessions, and at ten times that.

use notarius_store::{Asked, Digest, Ending, Key, Reply, Result, Store, Usage};
use std::{ops::Range, path::Path, time::Instant};

fn main() -> Result<()> {
    let words: Vec<String> = (0..600_000).map(|at| format!("{:.5} ", key(usize::from(key(at).0.0[0])).0)).collect();
    let prose = words.concat();
    for scale in [1, 10] {
        println!("At {scale} times the load:");
        let folder = tempfile::tempdir().expect("a temporary folder");
        let (dir, results) = (folder.path(), 18_000 * scale);
        time("cold run", dir, 1, |store, _| compute(store, &prose, 0..results))?;
        time("replies", dir, 1, |store, _| journal(store, &prose, 6000 * scale))?;
        let size = |name: &str| dir.join(name).metadata().map_or(0, |file| file.len() / 1_000_000);
        println!("  values {} MB, index {} MB, journal {} MB", size("db/values"), size("db/db"), size("journal"));
        let unchanged = |store: &Store, _| (0..100).try_for_each(|number| store.result(key(number)).map(drop));
        time("unchanged run", dir, 21, unchanged)?;
        time("first reply read", dir, 21, |store, _| store.journal().replies(key(0)).map(drop))?;
        time("edit", dir, 200, |store, edit| compute(store, &prose, results + edit * 300..results + edit * 300 + 300))?;
        time("unchanged, after the edits", dir, 21, unchanged)?;
        time("verify", dir, 1, |store, _| store.verify().map(drop))?;
    }
    Ok(())
}

/// Prints the median time to open, do the work and close.
fn time(name: &str, dir: &Path, rounds: usize, work: impl Fn(&Store, usize) -> Result<()>) -> Result<()> {
    let mut times = Vec::new();
    for round in 0..rounds {
        let began = Instant::now();
        let store = Store::open(dir, |_| ())?;
        work(&store, round)?;
        store.close()?;
        times.push(began.elapsed());
    }
    times.sort();
    println!("  {name}: {:.1?}", times[rounds / 2]);
    Ok(())
}

fn compute(store: &Store, prose: &str, numbers: Range<usize>) -> Result<()> {
    for number in numbers {
        let length = match number {
            _ if number % 400 == 0 => 300_000,
            _ if number % 56 == 0 => 35_000,
            _ if number % 9 < 2 => 1000,
            _ => 0,
        };
        if length > 0 {
            let blob = excerpt(prose, number, length).as_bytes();
            store.put_blob(Digest::of(blob), blob)?;
        }
        store.result(key(number))?;
        store.put_result(key(number), excerpt(prose, number, 200).as_bytes())?;
    }
    Ok(())
}

/// Seven requests share a transcript, and all share nine more messages.
fn journal(store: &Store, prose: &str, calls: usize) -> Result<()> {
    let message = |seed, length| ("user".to_owned(), excerpt(prose, seed, length).into());
    (0..calls).try_for_each(|call| {
        let messages = (0..9).map(|seed| message(seed, 800)).chain([message(call / 7, 13_000)]).collect();
        let (text, model) = (excerpt(prose, call, 400).to_owned(), "made-up".to_owned());
        let reply = Reply {
            attempt: 0,
            text,
            ending: Ending::Complete,
            model,
            usage: Usage::default(),
            cost: None,
            share: None,
        };
        store.journal().append(key(call), &Asked { settings: "{}".into(), messages }, &reply)
    })
}

fn excerpt(prose: &str, seed: usize, length: usize) -> &str {
    &prose[(seed as u64 * 104_729 % (prose.len() - length) as u64) as usize..][..length]
}

fn key(number: usize) -> Key {
    Key(Digest::of(&number.to_le_bytes()))
}
