//! Runs a pipeline's futures on rayon, so that a pure node needs no hop between threads.

/// Starts `future` on rayon's pool. While it waits for a call, it holds no thread. Dropping the
/// returned future cancels it.
pub fn spawn<T: Send + 'static>(future: impl Future<Output = T> + Send + 'static) -> impl Future<Output = T> + Send {
    let schedule = |runnable: async_task::Runnable| rayon::spawn_fifo(|| _ = runnable.run());
    let (runnable, task) = async_task::Builder::new().propagate_panic(true).spawn(|()| future, schedule);
    runnable.schedule();
    task
}
