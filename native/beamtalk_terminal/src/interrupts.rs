//! Borrows SIGINT from the VM, whose own handler would open its break menu or end it.

use std::io::{self, PipeWriter, Read, Write};
use std::sync::{LazyLock, Mutex};
use std::thread;

use nix::libc::c_int;
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};

struct Catcher {
    notify: Box<dyn Fn() + Send>,
    displaced: SigAction,
}

/// The last one gets the signal. There are several only when one REPL is opened from another.
static CATCHERS: Mutex<Vec<Catcher>> = Mutex::new(Vec::new());

/// A handler may do little more than write to a pipe, so a thread at its other end does the notifying.
static SIGNALS: LazyLock<PipeWriter> = LazyLock::new(|| {
    let (mut signals, writer) = io::pipe().expect("the process can open a pipe");
    thread::spawn(move || {
        while signals.read_exact(&mut [0]).is_ok() {
            if let Some(catcher) = CATCHERS.lock().unwrap().last() {
                (catcher.notify)();
            }
        }
    });
    writer
});

extern "C" fn on_signal(_: c_int) {
    let _ = (&*SIGNALS).write(&[0]);
}

pub fn catch(notify: impl Fn() + Send + 'static) {
    LazyLock::force(&SIGNALS);
    let action = SigAction::new(SigHandler::Handler(on_signal), SaFlags::SA_RESTART, SigSet::empty());
    // SAFETY: the handler makes one `write` call, on a pipe that exists already.
    if let Ok(displaced) = unsafe { sigaction(Signal::SIGINT, &action) } {
        CATCHERS.lock().unwrap().push(Catcher { notify: Box::new(notify), displaced });
    }
}

pub fn release() {
    if let Some(catcher) = CATCHERS.lock().unwrap().pop() {
        // SAFETY: this puts back the action that was installed before.
        let _ = unsafe { sigaction(Signal::SIGINT, &catcher.displaced) };
    }
}
