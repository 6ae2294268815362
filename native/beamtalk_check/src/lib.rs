//! Errors and warnings that need only the syntax tree and the class hierarchy.

mod environment;

use beamtalk_ir::hierarchy::Hierarchy;
use beamtalk_syntax::{Diagnostic, ast};

pub use environment::{AliasFacts, Environment, ErlangModule, Isolated, Note};

pub struct Context<'a> {
    pub hierarchy: &'a dyn Hierarchy,
    /// [`Isolated`] will do where nothing more is known.
    pub environment: &'a dyn Environment,
    pub source: &'a str,
    pub package: Option<&'a str>,
    pub allow_primitives: bool,
    pub input: Input,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Input {
    File,
    Repl,
    Method,
}

pub fn check(_file: &ast::File, _context: &Context) -> Vec<Diagnostic> {
    Vec::new()
}

pub fn silence(_file: &ast::File, diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    diagnostics
}
