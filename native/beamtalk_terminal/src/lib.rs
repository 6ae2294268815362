//! The NIFs of `beamtalk_terminal.erl`. Reading blocks, so it happens on a thread that answers by message.

mod descriptors;
mod editor;
mod interrupts;
mod keyboard;
mod plain;
mod programs;
mod streams;

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::thread;

use rustler::{Atom, Binary, Encoder, Env, LocalPid, NewBinary, NifUnitEnum, OwnedEnv, Resource, ResourceArc, Term};

use editor::{Completions, Editor};
use keyboard::{Input, Keyboard};
use plain::Plain;

rustler::atoms! { ok, error, input, eof, interrupted, none, interrupt, complete }

#[derive(NifUnitEnum)]
enum Stream {
    Stdout,
    Stderr,
}

enum Request {
    Read(String),
    Peek,
    Remember(String),
}

struct Terminal {
    requests: Sender<Request>,
    reading: Arc<AtomicBool>,
    offers: Sender<Completions>,
    /// Prints above the line being edited. There is none without an editor.
    above_prompt: Option<Sender<String>>,
}

#[rustler::resource_impl]
impl Resource for Terminal {}

impl Terminal {
    /// The reading thread lasts as long as this resource, so a request always arrives.
    fn request(&self, request: Request) -> Atom {
        let _ = self.requests.send(request);
        ok()
    }

    fn start_reading(&self, request: Request) -> Atom {
        if self.reading.swap(true, Ordering::SeqCst) { ok() } else { self.request(request) }
    }
}

#[rustler::nif]
fn is_terminal(stream: Stream) -> bool {
    match stream {
        Stream::Stdout => io::stdout().is_terminal(),
        Stream::Stderr => io::stderr().is_terminal(),
    }
}

#[rustler::nif]
fn is_interactive() -> bool {
    io::stdin().is_terminal()
}

#[rustler::nif]
fn catch_interrupts(pid: LocalPid) -> Atom {
    interrupts::catch(move || send(pid, |env| interrupt().encode(env)));
    ok()
}

#[rustler::nif]
fn release_interrupts() -> Atom {
    interrupts::release();
    ok()
}

#[rustler::nif(schedule = "DirtyIo")]
fn open(reader: LocalPid, completer: LocalPid, history: Option<String>) -> ResourceArc<Terminal> {
    let (offers, offered) = mpsc::channel();
    let ask = move |line: &str| {
        send(completer, |env| (complete(), line).encode(env));
        offered.recv().unwrap_or_default()
    };
    let editor = Editor::open(history.map(Into::into), Box::new(ask));
    let (mut keyboard, above_prompt): (Box<dyn Keyboard>, _) = match editor {
        Some((editor, above_prompt)) => (Box::new(editor), Some(above_prompt)),
        None => (Box::new(Plain::open()), None),
    };

    let (requests, requested) = mpsc::channel();
    let reading = Arc::new(AtomicBool::new(false));
    let terminal = Terminal { requests, reading: reading.clone(), offers, above_prompt };
    thread::spawn(move || {
        for request in requested {
            let event = match request {
                Request::Read(prompt) => keyboard.read(&prompt),
                Request::Peek => keyboard.peek(),
                Request::Remember(entry) => {
                    keyboard.remember(&entry);
                    continue;
                }
            };
            reading.store(false, Ordering::SeqCst);
            send(reader, |env| (input(), encode_input(&event, env)).encode(env));
        }
    });
    ResourceArc::new(terminal)
}

#[rustler::nif(schedule = "DirtyIo")]
fn read(terminal: ResourceArc<Terminal>, prompt: String) -> Atom {
    if terminal.above_prompt.is_none() && io::stdin().is_terminal() {
        write_to(Stream::Stdout, prompt.as_bytes());
    }
    terminal.start_reading(Request::Read(prompt))
}

#[rustler::nif]
fn peek(terminal: ResourceArc<Terminal>) -> Atom {
    terminal.start_reading(Request::Peek)
}

#[rustler::nif(schedule = "DirtyIo")]
fn echo(terminal: ResourceArc<Terminal>, prompt: Binary, line: Binary) -> Atom {
    if terminal.above_prompt.is_some() {
        write_to(Stream::Stdout, &[&prompt, &line[..], b"\n"].concat());
    }
    ok()
}

#[rustler::nif(schedule = "DirtyIo")]
fn write(terminal: ResourceArc<Terminal>, stream: Stream, text: Binary) -> Atom {
    match &terminal.above_prompt {
        Some(above_prompt) if terminal.reading.load(Ordering::SeqCst) => {
            above_prompt.send(String::from_utf8_lossy(&text).into()).map_or(error(), |()| ok())
        }
        _ => write_to(stream, &text),
    }
}

#[rustler::nif]
fn remember(terminal: ResourceArc<Terminal>, entry: Binary) -> Atom {
    terminal.request(Request::Remember(String::from_utf8_lossy(&entry).into()))
}

#[rustler::nif]
fn offer(terminal: ResourceArc<Terminal>, word: String, names: Vec<String>) -> Atom {
    let _ = terminal.offers.send(Completions { word, names });
    ok()
}

/// Answers the program's status, or -1 if it did not start or a signal ended it.
#[rustler::nif(schedule = "DirtyIo")]
fn run(command: String, file: String) -> i32 {
    programs::run(&command, &file).ok().flatten().unwrap_or(-1)
}

fn write_to(stream: Stream, bytes: &[u8]) -> Atom {
    let written = match stream {
        Stream::Stdout => streams::write_all(io::stdout().lock(), bytes),
        Stream::Stderr => streams::write_all(io::stderr().lock(), bytes),
    };
    written.map_or(error(), |()| ok())
}

fn encode_input<'a>(event: &Input, env: Env<'a>) -> Term<'a> {
    match event {
        Input::Text(bytes) => {
            let mut text = NewBinary::new(env, bytes.len());
            text.copy_from_slice(bytes);
            text.into()
        }
        Input::End => eof().encode(env),
        Input::Interrupted => interrupted().encode(env),
        Input::Nothing => none().encode(env),
    }
}

/// A process that has ended wants no message.
fn send(pid: LocalPid, message: impl for<'a> FnOnce(Env<'a>) -> Term<'a>) {
    let _ = OwnedEnv::new().send_and_clear(&pid, message);
}

rustler::init!("beamtalk_terminal");
