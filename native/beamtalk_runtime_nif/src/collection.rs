//! Terms that report when the garbage collector has dropped the last copy of them.

use rustler::{Env, LocalPid, Resource, ResourceArc};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

mod atoms {
    rustler::atoms! { collected }
}

/// The ids of collected tokens. A process that runs users' code asks for them, since a message would reach that code.
#[derive(Clone, Default)]
struct Tracker(Arc<Mutex<Vec<i64>>>);

impl Tracker {
    fn collected(&self) -> MutexGuard<'_, Vec<i64>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[rustler::resource_impl]
impl Resource for Tracker {}

struct Token {
    tracker: Tracker,
    id: i64,
}

impl Drop for Token {
    fn drop(&mut self) {
        self.tracker.collected().push(self.id);
    }
}

#[rustler::resource_impl]
impl Resource for Token {}

struct Notifier {
    pid: LocalPid,
    id: i64,
}

#[rustler::resource_impl]
impl Resource for Notifier {
    const IMPLEMENTS_DESTRUCTOR: bool = true;

    fn destructor(self, env: Env<'_>) {
        // A process that has ended no longer wants to know.
        let _ = env.send(&self.pid, (atoms::collected(), self.id));
    }
}

#[rustler::nif]
fn new_tracker() -> ResourceArc<Tracker> {
    Tracker::default().into()
}

/// Answers a token for `id`, and the ids of this tracker's tokens that were collected since the last call.
#[rustler::nif]
fn track(tracker: &Tracker, id: i64) -> (ResourceArc<Token>, Vec<i64>) {
    let collected = std::mem::take(&mut *tracker.collected());
    (Token { tracker: tracker.clone(), id }.into(), collected)
}

#[rustler::nif]
fn notify_when_collected(pid: LocalPid, id: i64) -> ResourceArc<Notifier> {
    Notifier { pid, id }.into()
}
