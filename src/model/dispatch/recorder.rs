//! Puts replies on disk.
//!
//! A reply is appended as it arrives, after which it survives the process. A thread of its own syncs whatever has
//! been appended, after which it survives the machine. So many replies share one fsync, and no slot waits for it.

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
};
use store::{Asked, Key, Reply};
use tokio::sync::mpsc::UnboundedSender;

/// Bytes held back for the replies that are in flight when the disk fills. One takes about 10 KB with its request.
const RESERVE: u64 = 2 << 20;

/// Its thread ends when it is dropped.
pub struct Recorder {
    run: Arc<Run>,
    reserve: Option<File>,
    /// The names that the server has answered as, by the profile's settings.
    names: HashMap<Arc<str>, Vec<String>>,
    appended: Sender<Recorded>,
}

pub type Recorded = (Key, Result<(), Failure>);

impl Recorder {
    pub fn start(run: Arc<Run>, events: UnboundedSender<Event>) -> io::Result<Self> {
        let reserve = run.journal.reserve(RESERVE);
        if let Err(error) = &reserve
            && error.is_out_of_space()
        {
            run.stop(Failure::from(error));
        }
        let ((appended, to_sync), syncing) = (mpsc::channel(), run.clone());
        thread::Builder::new().name("journal-sync".into()).spawn(move || sync(&syncing, &to_sync, &events))?;
        Ok(Self { run, reserve: reserve.ok(), names: HashMap::new(), appended })
    }

    /// An [`Event::Recorded`] with the first key follows once one call's replies are synced, or have failed to be.
    pub fn record(&mut self, asked: &Asked, replies: &[(Key, Reply)]) {
        let (run, (key, reply)) = (&self.run, &replies[0]);
        let known = self.names.entry(asked.settings.clone()).or_insert_with(|| {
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
        let write = || run.journal.append_call(asked, replies).map_err(|error| Failure::from(&error));
        let result = write().or_else(|failure| {
            run.stop(failure);
            drop(self.reserve.take());
            write()
        });
        self.appended.send((*key, result)).expect("the thread that syncs outlives the recorder");
    }
}

fn sync(run: &Run, appended: &Receiver<Recorded>, events: &UnboundedSender<Event>) {
    while let Ok(first) = appended.recv() {
        let mut group: Vec<_> = iter::once(first).chain(appended.try_iter()).collect();
        if let Err(error) = run.journal.sync() {
            group.iter_mut().for_each(|(_, result)| *result = Err(Failure::from(&error)));
        }
        let _ = events.send(Event::Recorded(group));
    }
}
