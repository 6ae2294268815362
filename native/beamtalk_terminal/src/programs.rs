//! Runs a program, such as an editor, on the VM's own terminal. One that the VM starts has none.

use std::io::{self, IsTerminal};
use std::process::{Command, Stdio};

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};

/// `command` is for the shell, and the file is its last argument.
pub fn run(command: &str, file: &str) -> io::Result<Option<i32>> {
    let input = if io::stdin().is_terminal() { Stdio::inherit() } else { Stdio::null() };
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{command} \"$1\""), "sh", file]).stdin(input);

    // The VM ignores this signal, which would make the system drop the program's status.
    let default = SigAction::new(SigHandler::SigDfl, SaFlags::empty(), SigSet::empty());
    // SAFETY: the default action runs no code, and the other is the one that was installed before.
    let displaced = unsafe { sigaction(Signal::SIGCHLD, &default) }?;
    let status = shell.status();
    unsafe { sigaction(Signal::SIGCHLD, &displaced) }?;
    Ok(status?.code())
}
