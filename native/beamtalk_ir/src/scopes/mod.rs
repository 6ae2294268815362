//! Scope analysis: which variable each name means, which variables closures share, and what each block touches.

mod effects;
mod problems;
mod resolver;
mod walk;

use std::collections::HashMap;

use beamtalk_syntax::ast::Span;

pub use effects::StateEffects;
pub use resolver::{Surroundings, resolve_expr, resolve_method, resolve_statements};

/// Numbered in order of declaration.
pub type LocalId = usize;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The `self` of a method.
    Receiver,
    MethodParam,
    BlockParam,
    Assignment,
    Pattern,
    /// A REPL variable that this input makes.
    NewInSession,
    /// A REPL variable from an earlier input.
    Session,
}

#[derive(Debug, Clone)]
pub struct Local {
    pub name: String,
    pub origin: Origin,
    /// The name at its declaration.
    pub span: Span,
    is_read: bool,
    assignment_count: usize,
    /// Times count the steps of the walk, which is in the order of evaluation.
    last_assigned: usize,
    /// From when a closure that may be kept can exist, and from when one that is lent for a send.
    captured_from: Option<usize>,
    lent_from: Option<usize>,
    /// The literal blocks that are assigned to it.
    blocks: Vec<Span>,
    is_declared_with_block: bool,
}

impl Local {
    pub fn is_in_session(&self) -> bool {
        matches!(self.origin, Origin::Session | Origin::NewInSession)
    }

    /// Whether it may be assigned while a closure holds it, so that the two must share a cell.
    pub fn is_shared(&self) -> bool {
        self.origin == Origin::Session || self.is_assigned_since(self.captured_from) && self.only_block().is_none()
    }

    /// The same for a closure that an inlined send makes for an unusual receiver.
    pub fn is_lent(&self) -> bool {
        self.is_assigned_since(self.lent_from) && self.only_block().is_none()
    }

    /// The block that is all that this variable ever holds. That block knows itself without a cell.
    pub fn only_block(&self) -> Option<Span> {
        let is_constant = self.is_declared_with_block && self.assignment_count == 1 && !self.is_in_session();
        self.blocks.first().copied().filter(|_| is_constant)
    }

    pub fn holds(&self, block: Span) -> bool {
        self.blocks.contains(&block)
    }

    fn is_assigned_since(&self, time: Option<usize>) -> bool {
        time.is_some_and(|time| self.is_in_session() || self.last_assigned >= time)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    Local(LocalId),
    /// The bare name of a field of this `self`.
    Field(LocalId),
    Global,
}

#[derive(Debug, Default)]
pub struct Scopes {
    pub locals: Vec<Local>,
    /// By the span of a name. `self`, `super`, the name in `self.name` and a class that names itself mean `self`.
    bindings: HashMap<Span, Binding>,
    /// By the span of a block, of a `match:`, or of the selector of an inlined send.
    effects: HashMap<Span, StateEffects>,
    /// Of all the code that was resolved.
    pub whole: StateEffects,
}

impl Scopes {
    pub fn binding(&self, name: Span) -> Binding {
        self.bindings[&name]
    }

    pub fn local(&self, name: Span) -> LocalId {
        match self.binding(name) {
            Binding::Local(local) | Binding::Field(local) => local,
            Binding::Global => unreachable!("only a name that is read can be a global"),
        }
    }

    pub fn state_effects(&self, subtree: Span) -> &StateEffects {
        &self.effects[&subtree]
    }
}
