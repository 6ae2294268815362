//! What the caller says about a source, beyond its text and the declarations around it.

use std::collections::HashMap;

use beamtalk_syntax::Severity;
use beamtalk_syntax::ast::Side;

/// The package of the class library.
pub const LIBRARY: &str = "stdlib";

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub input: Input,
    pub module: String,
    pub file: String,
    pub package: Option<String>,
    pub allow_primitives: bool,
    /// Whether a source that need not be fast yet is made into a draft.
    pub drafts: bool,
    /// Whether the code is for the debugger.
    pub debug: bool,
    /// Whether the code counts its statements.
    pub cover: bool,
    /// Whether a method's function has the method's name. Each name takes an export that the VM never frees.
    pub names_functions: bool,
    /// Whether the linter's findings are reported too.
    pub lints: bool,
    /// From a written name to the run-time name, where they differ.
    pub class_names: HashMap<String, String>,
    /// What to say wherever a class is written in this way, such as `Parser` or `json@Parser`.
    pub notes: HashMap<String, Note>,
    /// Those of the REPL session.
    pub variables: Vec<String>,
    pub globals: Vec<String>,
    /// Nothing is said about calls to a module that is left out.
    pub erlang_modules: HashMap<String, ErlangModule>,
}

#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub enum Input {
    #[default]
    File,
    /// May also have top-level statements.
    Repl,
    /// May also have any number of classes.
    Script,
    /// The text of one method.
    Method { class: String, side: Side },
    /// Statements that stand in a paused method. They become a method that takes a cell for each of the `variables`.
    Frame { class: String, side: Side },
}

/// A verdict of the package system on a class name: an unknown package, an ambiguity, an indirect dependency.
#[derive(Debug, Clone, PartialEq)]
pub struct Note {
    pub severity: Severity,
    pub message: String,
    pub help: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ErlangModule {
    Missing,
    /// Each function with its arity.
    Exports(Vec<(String, usize)>),
}

impl Options {
    pub fn is_library(&self) -> bool {
        self.package.as_deref() == Some(LIBRARY)
    }
}

/// How much work goes into the code. Every tier of a source means the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tier {
    /// Less code, which the Erlang compiler finishes sooner.
    Draft,
    Full,
    /// It calls the debugger before each statement.
    Debug,
}

impl Tier {
    pub fn name(self) -> &'static str {
        match self {
            Self::Draft => "draft",
            Self::Full => "full",
            Self::Debug => "debug",
        }
    }
}
