//! Errors and warnings that need only the syntax tree and the class hierarchy.
//!
//! Those that need to know which variable a name means come from scope analysis, in `beamtalk_ir`.

mod bodies;
mod checker;
mod classes;
mod creation;
mod environment;
mod expect;
mod habits;
mod methods;
mod patterns;
mod problem;
mod references;
mod sends;
mod types;

use beamtalk_ir::hierarchy::Hierarchy;
use beamtalk_syntax::{Diagnostic, ast};

pub use environment::{AliasFacts, Environment, ErlangModule, Isolated, Note};
pub use expect::silence;

pub struct Context<'a> {
    /// It includes the class that the source defines.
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
    /// One method, given as a file with one standalone method.
    Method,
}

/// Every error and warning in the file, in the order of the source and before `@expect` is applied.
pub fn check(file: &ast::File, context: &Context) -> Vec<Diagnostic> {
    let mut checker = checker::Checker::new(file, context);
    checker.declarations();
    checker.types();
    checker.statements(&file.statements, &bodies::Scope::default());
    checker.finish()
}
