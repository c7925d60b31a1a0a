//! Puts replies on disk, away from the thread that makes the calls.
//!
//! One thread appends, after which a reply survives the process; another syncs whatever has been appended, after
//! which it survives the machine. So a slow disk delays no append, and many replies share one fsync.

use super::Event;
use crate::model::{Failure, Run, outcome::excerpt};
use std::{
    collections::HashMap,
    fs::File,
    io, iter,
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    thread,
    time::Duration,
};
use store::{Asked, Journal, Key, Reply};
use tokio::sync::mpsc::UnboundedSender;

/// Bytes held back for the replies that are in flight when the disk fills. One takes about 10 KB with its request.
const RESERVE: usize = 2 << 20;

/// An fsync costs CPU too, so a fast server's replies are left to gather for this long after each.
const BETWEEN_SYNCS: Duration = Duration::from_millis(2);

pub struct Entry {
    pub key: Key,
    pub asked: Asked,
    pub reply: Reply,
}

pub type Recorded = (Key, Result<(), Failure>);

/// The threads end when the returned sender is dropped.
pub fn start(run: Arc<Run>, events: UnboundedSender<Event>) -> io::Result<Sender<Entry>> {
    let ((entries, to_append), (appended, to_sync)) = (mpsc::channel(), mpsc::channel());
    let journal = run.journal.clone();
    let reserve = journal.reserve(RESERVE);
    if let Err(error) = &reserve
        && error.is_out_of_space()
    {
        run.stop(Failure::from(error));
    }
    thread::Builder::new()
        .name("journal-append".into())
        .spawn(move || append(&run, reserve.ok(), to_append, &appended))?;
    thread::Builder::new().name("journal-sync".into()).spawn(move || sync(&journal, &to_sync, &events))?;
    Ok(entries)
}

fn append(run: &Run, mut reserve: Option<File>, entries: Receiver<Entry>, appended: &Sender<Recorded>) {
    let mut names: HashMap<Arc<str>, Vec<String>> = HashMap::new();
    for Entry { key, asked, reply } in entries {
        let known = names.entry(asked.settings.clone()).or_insert_with(|| {
            Vec::from_iter(run.journal.latest(&asked.settings).ok().flatten().map(|last| last.model))
        });
        if !known.contains(&reply.model) {
            if let Some(earlier) = known.last() {
                run.status().notices.push(format!(
                    "the server answered as `{}`, but earlier replies under this profile came from `{}`; if the \
                     model has changed, set a new `revision` in the profile to keep their replies apart",
                    excerpt(&reply.model, 100),
                    excerpt(earlier, 100)
                ));
            }
            known.push(reply.model.clone());
        }
        let write = || run.journal.append(key, &asked, &reply).map_err(|error| Failure::from(&error));
        let result = write().or_else(|failure| {
            run.stop(failure);
            drop(reserve.take());
            write()
        });
        let _ = appended.send((key, result));
    }
}

fn sync(journal: &Journal, appended: &Receiver<Recorded>, events: &UnboundedSender<Event>) {
    while let Ok(first) = appended.recv() {
        let mut group: Vec<_> = iter::once(first).chain(appended.try_iter()).collect();
        if let Err(error) = journal.sync() {
            group.iter_mut().for_each(|(_, result)| *result = Err(Failure::from(&error)));
        }
        let _ = events.send(Event::Recorded(group));
        thread::sleep(BETWEEN_SYNCS);
    }
}
