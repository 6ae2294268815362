//! Line editing, history and completion in a terminal, by rustyline.

use std::cell::{Cell, RefCell};
use std::fs;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::mpsc::{self, Sender};
use std::thread;

use nix::libc;
use nix::sys::signal::{self, SigHandler, Signal};
use nix::sys::termios::{self, SetArg};
use rustyline::completion::{Completer, Pair};
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Context, ExternalPrinter};

use crate::descriptors::LowPair;
use crate::keyboard::{Input, Keyboard, has_unread_bytes};
use crate::plain::Plain;
use crate::streams;

const HISTORY_ENTRIES: usize = 2000;

#[derive(Default)]
pub struct Completions {
    pub word: String,
    pub names: Vec<String>,
}

type Complete = Box<dyn Fn(&str) -> Completions + Send>;

pub struct Editor {
    editor: rustyline::Editor<Helper, FileHistory>,
    history: Option<PathBuf>,
    reserved: Option<LowPair>,
    /// Reads a line for which rustyline could get no descriptors.
    plain: Plain,
}

impl Editor {
    /// The editor and the way to print above its line; `None` unless input and output are a terminal that can edit.
    pub fn open(history: Option<PathBuf>, complete: Complete) -> Option<(Self, Sender<String>)> {
        // The printer has a pair of its own, for as long as the editor lasts.
        drop(LowPair::reserve()?);
        let config = Config::builder().completion_type(CompletionType::List).max_history_size(HISTORY_ENTRIES).ok()?;
        let mut editor = rustyline::Editor::with_config(config.build()).ok()?;
        let mut printer = editor.create_external_printer().ok()?;
        editor.set_helper(Some(Helper { complete, give_up: Cell::new(false), line: RefCell::default() }));

        // The prompt works as well when its history cannot be kept.
        if let Some(history) = &history {
            let _ = history.parent().map(fs::create_dir_all);
            let _ = editor.load_history(history);
        }

        restore_terminal_at_exit();
        // SAFETY: the default action runs no code of ours. The VM's `+Bi` had turned Ctrl-Z off along with Ctrl-C.
        let _ = unsafe { signal::signal(Signal::SIGTSTP, SigHandler::SigDfl) };

        let (above_prompt, texts) = mpsc::channel();
        thread::spawn(move || texts.into_iter().try_for_each(|text| printer.print(text)));
        Some((Self { editor, history, reserved: LowPair::reserve(), plain: Plain::open() }, above_prompt))
    }

    fn helper(&self) -> &Helper {
        self.editor.helper().expect("the helper is set when the editor opens")
    }

    fn edit(&mut self, prompt: &str, start: &str) -> Input {
        let Some(outcome) = self.read_line(prompt, start) else {
            if self.helper().give_up.take() {
                return Input::Nothing;
            }
            let _ = streams::write_all(io::stdout().lock(), format!("\r\x1b[K{prompt}").as_bytes());
            return self.plain.read(prompt);
        };
        match outcome {
            Ok(text) => Input::Text(text.into_bytes()),
            Err(ReadlineError::Interrupted) => Input::Interrupted,
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                eprintln!("Error: the terminal sent text that is not UTF-8");
                Input::Interrupted
            }
            Err(_) => Input::End,
        }
    }

    /// `None` if there are no low descriptors. rustyline panics if another thread takes them in the moment between.
    fn read_line(&mut self, prompt: &str, start: &str) -> Option<rustyline::Result<String>> {
        drop(self.reserved.take().or_else(LowPair::reserve)?);
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| self.editor.readline_with_initial(prompt, (start, ""))));
        self.reserved = LowPair::reserve();
        outcome.ok()
    }

    /// Takes back the rows that a finished read of one line has filled.
    fn erase(&mut self, line: &str) {
        let columns = self.editor.dimensions().map_or(usize::MAX, |(columns, _)| usize::from(columns).max(1));
        let rows = 1 + line.chars().count() / columns;
        let _ = write!(io::stdout(), "\x1b[{rows}A\r\x1b[J").and_then(|()| io::stdout().flush());
    }
}

impl Keyboard for Editor {
    fn read(&mut self, prompt: &str) -> Input {
        self.edit(prompt, "")
    }

    /// rustyline does not tell whether it holds keys that it has read ahead. But it handles those before any signal,
    /// so a read that is interrupted from the start ends with a line exactly if one was waiting.
    fn peek(&mut self) -> Input {
        let giving_up = !has_unread_bytes();
        self.helper().give_up.set(giving_up);
        let mut input = self.edit("", "");
        if giving_up && matches!(input, Input::Interrupted) {
            let begun = self.helper().line.take();
            self.erase(&begun);
            input = if begun.is_empty() { Input::Nothing } else { self.edit("", &begun) };
        }
        if let Input::Text(text) = &input
            && !text.contains(&b'\n')
        {
            self.erase(&String::from_utf8_lossy(text));
        }
        input
    }

    fn remember(&mut self, entry: &str) {
        if let (Ok(_), Some(history)) = (self.editor.add_history_entry(entry), &self.history) {
            let _ = self.editor.append_history(history);
        }
    }
}

struct Helper {
    complete: Complete,
    give_up: Cell<bool>,
    line: RefCell<String>,
}

impl Completer for Helper {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        let Completions { word, names } = (self.complete)(&line[..cursor]);
        let pairs = names.into_iter().map(|name| Pair { display: name.clone(), replacement: name });
        Ok((cursor - word.len(), pairs.collect()))
    }
}

/// Shows no hint. It is the one call that rustyline makes when a read begins and whenever the line changes.
impl rustyline::hint::Hinter for Helper {
    type Hint = String;

    fn hint(&self, line: &str, _: usize, _: &Context) -> Option<String> {
        line.clone_into(&mut self.line.borrow_mut());
        if self.give_up.take() {
            let _ = signal::raise(Signal::SIGINT);
        }
        None
    }
}

impl rustyline::highlight::Highlighter for Helper {}
impl rustyline::validate::Validator for Helper {}
impl rustyline::Helper for Helper {}

/// The VM may halt while a line is being edited, and it restores only the modes that it changed itself.
fn restore_terminal_at_exit() {
    static MODES: OnceLock<libc::termios> = OnceLock::new();

    extern "C" fn restore() {
        const BRACKETED_PASTE_OFF: &[u8] = b"\x1b[?2004l";
        if let Some(&modes) = MODES.get()
            && termios::tcgetattr(io::stdin()).is_ok_and(|now| now.local_flags.bits() != modes.c_lflag)
        {
            let _ = termios::tcsetattr(io::stdin(), SetArg::TCSANOW, &modes.into());
            let _ = nix::unistd::write(io::stdout(), &[BRACKETED_PASTE_OFF, b"\n"].concat());
        }
    }

    if let Ok(modes) = termios::tcgetattr(io::stdin())
        && MODES.set(modes.into()).is_ok()
    {
        // SAFETY: this library is never unloaded, so the function outlasts the process.
        unsafe { libc::atexit(restore) };
    }
}
