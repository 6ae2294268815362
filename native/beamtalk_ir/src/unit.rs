//! One source, with the options and the class hierarchy that it is compiled against.

use std::collections::{HashMap, HashSet};

use beamtalk_syntax::LineIndex;
use beamtalk_syntax::ast::{ClassRef, Side};

use crate::hierarchy::{Hierarchy, Kind};

pub const LIBRARY: &str = "stdlib";

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub module: String,
    pub file: String,
    pub package: Option<String>,
    /// The module's name will be reused, so its blocks take a lease.
    pub pooled: bool,
    /// Whether a source that has only patches is made into a draft.
    pub drafts: bool,
    /// From a written name to the run-time name, where they differ.
    pub class_names: HashMap<String, String>,
    /// Those of the REPL session.
    pub variables: Vec<String>,
    pub globals: Vec<String>,
}

impl Options {
    pub fn run_time_name<'a>(&'a self, written: &'a str) -> &'a str {
        self.class_names.get(written).map_or(written, String::as_str)
    }
}

pub struct Unit<'a> {
    pub source: &'a str,
    pub lines: LineIndex<'a>,
    pub options: &'a Options,
    pub hierarchy: &'a dyn Hierarchy,
    /// A draft has less code, which the Erlang compiler finishes sooner. It means the same and runs slower.
    pub is_draft: bool,
}

/// The class that a method is compiled for.
#[derive(Debug, Clone)]
pub struct Owner {
    pub name: String,
    pub written: String,
    pub kind: Kind,
    /// Inherited ones included.
    pub fields: Vec<String>,
    pub has_class_vars: bool,
    pub native: Option<String>,
}

impl<'a> Unit<'a> {
    pub fn new(source: &'a str, options: &'a Options, hierarchy: &'a dyn Hierarchy) -> Self {
        Self { source, lines: LineIndex::new(source), options, hierarchy, is_draft: false }
    }

    pub fn is_library(&self) -> bool {
        self.options.package.as_deref() == Some(LIBRARY)
    }

    pub fn class_name(&self, class: &ClassRef) -> String {
        self.options.run_time_name(&class.written()).to_owned()
    }

    pub fn owner(&self, written: &str) -> Owner {
        let ancestry = self.hierarchy.ancestry(written);
        Owner {
            name: self.options.run_time_name(written).to_owned(),
            written: written.to_owned(),
            kind: self.hierarchy.kind(written),
            has_class_vars: ancestry.iter().any(|class| !class.class_vars.is_empty()),
            native: ancestry.first().and_then(|class| class.native.clone()),
            fields: ancestry.into_iter().flat_map(|class| class.fields).collect(),
        }
    }

    /// Whether a self-send of `from` may come to one of `to`. A long search answers yes, to bound a patch's cost.
    pub(crate) fn may_lead_to(&self, class: &str, side: Side, from: &str, to: &str) -> bool {
        const SEARCHED_METHODS: usize = 16;
        let (mut pending, mut seen) = (vec![from.to_owned()], HashSet::new());
        while let Some(selector) = pending.pop() {
            if selector == to || seen.len() == SEARCHED_METHODS {
                return true;
            }
            if seen.insert(selector.clone())
                && let Some((_, method)) = self.hierarchy.lookup(class, side, &selector)
            {
                pending.extend(method.self_sends);
            }
        }
        false
    }

    /// A field or class variable that a self-send assigns, itself or by further self-sends.
    pub(crate) fn first_write(&self, class: &str, side: Side, selector: &str) -> Option<String> {
        let (mut pending, mut seen) = (vec![selector.to_owned()], HashSet::new());
        while let Some(selector) = pending.pop() {
            if seen.insert(selector.clone())
                && let Some((_, method)) = self.hierarchy.lookup(class, side, &selector)
            {
                if let Some(variable) = method.writes.into_iter().next() {
                    return Some(variable);
                }
                pending.extend(method.self_sends);
            }
        }
        None
    }
}
