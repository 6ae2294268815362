//! The meaning of one body: which variable each name is, what kind each send is, and what each block touches.

mod effects;
mod nodes;
mod problems;
mod resolver;
mod walk;

use std::collections::BTreeMap;

use beamtalk_syntax::Diagnostic;
use beamtalk_syntax::ast::{Block, Expr, Message, Name, Type};
use rustc_hash::{FxHashMap, FxHashSet};

pub use effects::StateEffects;
pub use nodes::{Node, NodeId, Nodes};

use crate::builder::BuiltMethod;
use crate::sends::{Receiver, Send, literal_block};

/// Numbered in order of declaration.
pub type LocalId = usize;

/// In a method, its `self`. The parameters follow.
pub const METHOD_SELF: LocalId = 0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The `self` of a method. If its variables live in no process, assigning one makes it a changed copy.
    Receiver {
        has_state: bool,
    },
    MethodParam,
    BlockParam,
    Assignment,
    Pattern,
    /// A REPL variable that this input makes.
    NewInSession,
    /// A REPL variable from an earlier input.
    Session,
}

/// One place that gives a variable a value: a parameter, an assignment or a pattern.
#[derive(Debug, Clone, Copy, Default)]
pub struct Source<'a> {
    pub annotation: Option<&'a Type>,
    /// The right side of a plain assignment.
    pub value: Option<&'a Expr>,
}

#[derive(Debug, Clone)]
pub struct Local<'a> {
    pub name: &'a str,
    pub origin: Origin,
    /// The name that declares it, if that is in the body.
    pub declaration: Option<NodeId>,
    pub sources: Vec<Source<'a>>,
    is_read: bool,
    /// Times count the steps of the walk, which is in the order of evaluation.
    last_assigned: usize,
    /// From when a closure that may be kept can exist, and from when one that lasts for a send.
    captured_from: Option<usize>,
    briefly_captured_from: Option<usize>,
}

impl<'a> Local<'a> {
    pub fn is_receiver(&self) -> bool {
        matches!(self.origin, Origin::Receiver { .. })
    }

    pub fn is_in_session(&self) -> bool {
        matches!(self.origin, Origin::Session | Origin::NewInSession)
    }

    /// Whether it may be assigned while a closure holds it, so that the two must share a cell.
    pub fn is_shared(&self) -> bool {
        self.origin == Origin::Session || self.is_assigned_since(self.captured_from) && self.only_block().is_none()
    }

    /// The same for a closure that an inlined send makes for an unusual receiver.
    pub fn is_briefly_shared(&self) -> bool {
        self.is_assigned_since(self.briefly_captured_from) && self.only_block().is_none()
    }

    /// Whether the block is all that this variable ever holds. It then knows itself without a cell.
    pub fn only_holds(&self, block: &Block) -> bool {
        self.only_block().is_some_and(|only| std::ptr::eq(only, block))
    }

    pub fn holds(&self, block: &Block) -> bool {
        self.sources.iter().filter_map(|source| literal_block(source.value?)).any(|held| std::ptr::eq(held, block))
    }

    fn only_block(&self) -> Option<&'a Block> {
        let [Source { value, .. }] = self.sources[..] else { return None };
        literal_block(value?).filter(|_| self.origin == Origin::Assignment)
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

/// Of a method, a field's default or a series of statements. Arguments that are never evaluated are left out.
#[derive(Debug, Default)]
pub struct Analysis<'a> {
    pub nodes: Nodes<'a>,
    pub locals: Vec<Local<'a>>,
    /// `self`, `super`, the name in `self.name` and a class that names itself mean `self`.
    pub bindings: FxHashMap<NodeId, Binding>,
    /// By message.
    pub sends: BTreeMap<NodeId, Send<'a>>,
    /// By block, `match:` and the message of an inlined send.
    effects: FxHashMap<NodeId, StateEffects>,
    /// By block.
    built_methods: FxHashMap<NodeId, BuiltMethod<'a>>,
    interpolated_characters: FxHashSet<NodeId>,
    /// Of the whole body.
    pub whole: StateEffects,
    pub problems: Vec<Diagnostic>,
}

impl<'a> Analysis<'a> {
    /// `None` for a name that means nothing, which is among the problems.
    pub fn binding<'n>(&self, node: impl Into<Node<'n>>) -> Option<Binding> {
        self.bindings.get(&self.nodes.id(node)?).copied()
    }

    /// The variable that a name means or, for a field, the `self` that has it.
    pub fn local<'n>(&self, node: impl Into<Node<'n>>) -> Option<LocalId> {
        match self.binding(node)? {
            Binding::Local(local) | Binding::Field(local) => Some(local),
            Binding::Global => None,
        }
    }

    /// Whether this is where the variable is first named.
    pub fn declares(&self, name: &Name) -> bool {
        self.local(name).is_some_and(|local| self.locals[local].declaration == self.nodes.id(name))
    }

    pub fn send(&self, message: &Message) -> Option<&Send<'a>> {
        self.sends.get(&self.nodes.id(message)?)
    }

    /// How an expression in a string receives `displayString`.
    pub fn interpolated(&self, expr: &Expr) -> Receiver<'a> {
        let is_character = self.nodes.id(expr).is_some_and(|id| self.interpolated_characters.contains(&id));
        if is_character { Receiver::Character } else { Receiver::Other }
    }

    pub fn state_effects<'n>(&self, subtree: impl Into<Node<'n>>) -> &StateEffects {
        let effects = self.nodes.id(subtree).and_then(|id| self.effects.get(&id));
        effects.expect("it is a block, a match or an inlined send of this body")
    }

    /// The method that a ClassBuilder cascade makes of the block.
    pub fn built_method(&self, block: &Block) -> Option<&BuiltMethod<'a>> {
        self.built_methods.get(&self.nodes.id(block)?)
    }
}
