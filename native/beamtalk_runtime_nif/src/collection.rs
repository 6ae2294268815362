//! Terms that report when the garbage collector has dropped the last copy of them.

use rustler::{Atom, Env, LocalPid, NifUntaggedEnum, Resource, ResourceArc, Term};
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

    fn take(&self) -> Vec<i64> {
        std::mem::take(&mut *self.collected())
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

#[derive(NifUntaggedEnum)]
enum Id {
    Name(Atom),
    Number(i64),
}

#[derive(NifUntaggedEnum)]
enum Server {
    /// A process that is started again under this name hears of the tokens of its predecessor.
    Registered(Atom),
    Process(LocalPid),
}

struct Notifier {
    server: Server,
    id: Id,
}

#[rustler::resource_impl]
impl Resource for Notifier {
    const IMPLEMENTS_DESTRUCTOR: bool = true;

    fn destructor(self, env: Env<'_>) {
        let server = match self.server {
            Server::Registered(name) => env.whereis_pid(name),
            Server::Process(pid) => Some(pid),
        };
        // A process that has ended no longer wants to know.
        if let Some(server) = server {
            let _ = env.send(&server, (atoms::collected(), self.id));
        }
    }
}

#[rustler::nif]
fn new_tracker() -> ResourceArc<Tracker> {
    Tracker::default().into()
}

/// Answers a token for `id`, and the ids of this tracker's tokens that were collected since the last call.
#[rustler::nif]
fn track(tracker: &Tracker, id: i64) -> (ResourceArc<Token>, Vec<i64>) {
    (Token { tracker: tracker.clone(), id }.into(), tracker.take())
}

#[rustler::nif]
fn collected(tracker: &Tracker) -> Vec<i64> {
    tracker.take()
}

#[rustler::nif]
fn notify_when_collected(server: Server, id: Id) -> ResourceArc<Notifier> {
    Notifier { server, id }.into()
}

#[rustler::nif]
fn is_token(term: Term<'_>) -> bool {
    term.decode::<&Token>().is_ok() || term.decode::<&Notifier>().is_ok()
}
