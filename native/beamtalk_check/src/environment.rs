//! What the checks know of the world outside the source, beyond its classes.

use beamtalk_syntax::Severity;

/// Each default is the answer of a caller that knows nothing.
pub trait Environment {
    fn is_protocol(&self, _name: &str) -> bool {
        false
    }

    fn alias(&self, _name: &str) -> Option<AliasFacts> {
        None
    }

    /// Unlike the hierarchy, this is not hidden by a class of the same name in the source.
    fn is_library_class(&self, _name: &str) -> bool {
        false
    }

    /// Whether a workspace has bound this name.
    fn is_global(&self, _name: &str) -> bool {
        false
    }

    /// What to say wherever a class is written in this way, such as `Parser` or `json@Parser`.
    fn note(&self, _written: &str) -> Option<Note> {
        None
    }

    fn erlang_module(&self, _name: &str) -> ErlangModule {
        ErlangModule::Unknown
    }

    /// The candidates for a misspelt class name.
    fn class_names(&self) -> Vec<String> {
        Vec::new()
    }
}

/// The environment that knows nothing.
pub struct Isolated;

impl Environment for Isolated {}

#[derive(Debug, Clone, PartialEq)]
pub struct AliasFacts {
    pub internal: bool,
    /// The type as it is written.
    pub definition: String,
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
    /// Nothing can be said about it.
    Unknown,
    Missing,
    /// Each function with its arity.
    Exports(Vec<(String, usize)>),
}
