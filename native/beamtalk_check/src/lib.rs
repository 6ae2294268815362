//! Errors and warnings that need only the syntax tree and the class hierarchy.

use beamtalk_ir::hierarchy::Hierarchy;
use beamtalk_syntax::{Diagnostic, ast};

pub struct Context<'a> {
    pub hierarchy: &'a dyn Hierarchy,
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
