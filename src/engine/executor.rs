//! The threads that a pipeline runs on, so that a pure node needs no hop between threads.

use rayon::{ThreadPool, ThreadPoolBuilder};
use std::{sync::LazyLock, thread};

/// Not rayon's global pool: a caller may have all of its threads waiting for us.
static POOL: LazyLock<ThreadPool> =
    LazyLock::new(|| ThreadPoolBuilder::new().build().expect("the system lets a process start threads"));

/// Starts `future` on the engine's threads. While it waits for a call, it holds no thread. Dropping the
/// returned future cancels it.
pub fn spawn<T: Send + 'static>(future: impl Future<Output = T> + Send + 'static) -> impl Future<Output = T> + Send {
    let schedule = |runnable: async_task::Runnable| POOL.spawn_fifo(|| _ = runnable.run());
    let (runnable, task) = async_task::Builder::new().propagate_panic(true).spawn(|()| future, schedule);
    runnable.schedule();
    task
}

/// Runs `work`, and the parallel iterators in it, on the engine's threads.
///
/// A thread of its own waits for the result. A rayon thread would take up its pool's other jobs meanwhile, and
/// one of those may wait for the store that this one holds.
pub(crate) fn in_parallel<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    beside(|| (), work).1
}

/// Runs `here` on this thread, and meanwhile `there` as [`in_parallel`] would.
pub(crate) fn beside<A, B: Send>(here: impl FnOnce() -> A, there: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|threads| {
        let there = threads.spawn(|| POOL.install(there));
        (here(), there.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

pub(crate) fn thread_count() -> usize {
    POOL.current_num_threads()
}
