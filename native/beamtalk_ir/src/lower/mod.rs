//! Lowers a method to ThreadedIr. It must have no errors, so lowering cannot fail.
//!
//! Locals and state are threaded by one mechanism: a [`Slot`] has a current version, and a [`Target`] lists the slots
//! that a jump to it carries. A block that needs a closure is lowered once more, into a *maker*: a function from the
//! captured values to the closure. So the code has a fixed number of copies of a block, however deep it lies.

mod closure;
mod control;
mod coverage;
mod debug;
mod entry;
mod expr;
mod fast_path;
mod flow;
mod growing;
mod loops;
mod pattern;
mod protect;
mod send;
mod threaded;
mod variables;

use std::collections::{HashMap, HashSet};

use beamtalk_semantics::Unit;
use beamtalk_semantics::analysis::{Analysis, LocalId, Node, NodeId};
use beamtalk_semantics::builder::BuiltMethod;
use beamtalk_semantics::selectors::Role;
use beamtalk_semantics::sends::Send;
use beamtalk_syntax::ast::{Message, Side, Span};

pub use coverage::counted_lines;
pub use debug::steps;
pub use entry::{Lowered, lower_default, lower_method, lower_statements};

use crate::constant::Constant;
use crate::ir::{Function, Label, Prefix, Value, Var};

/// What lowering needs besides the code itself.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub unit: &'a Unit<'a>,
    /// What a ClassBuilder is told about a literal block that it gets as a method.
    pub describe: fn(&Unit, &Analysis, &BuiltMethod) -> Constant,
}

/// Something that has versions, or that a closure takes along.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Slot {
    Local(LocalId),
    State,
    /// A closure's copies of those fields that it reads and only `initialize` assigns; for a class, its node.
    Copies,
    /// Identifies the activation that `^` in a closure leaves.
    Token,
    /// The defining class and side, where `super` starts.
    Key,
    /// In debugged code, the run of the method that the debugger knows it by.
    Activation,
}

#[derive(Debug, Clone)]
struct Target {
    label: Label,
    slots: Vec<Slot>,
}

/// Where `^` goes.
#[derive(Debug, Clone, Default)]
enum Exit {
    Jump(Target),
    /// Out of a protected block, which passes it on.
    Protected(Target),
    /// Out of a REPL input, with the session's variables.
    Session(Label),
    /// Out of a closure, to the activation with the token.
    #[default]
    Throw,
}

/// The method whose `self`, fields and `^` the code means.
#[derive(Debug, Clone, Default)]
struct Home {
    /// `None` outside a method.
    receiver: Option<LocalId>,
    /// Whether it is a block for a ClassBuilder, whose class is known only when the program runs.
    is_built: bool,
    side: Side,
    /// Whether it takes and answers the state.
    is_stateful: bool,
    /// Whether `self` is a test case, whose runner is told of each assignment.
    is_test: bool,
}

/// The function that is being lowered.
#[derive(Debug, Default)]
struct Frame {
    values: HashMap<Slot, Value>,
    /// Captured variables, which are known to be cells.
    cells: HashSet<LocalId>,
    home: Home,
    exit: Exit,
    /// Inside a protected block: its slots, and their versions where it began.
    protected: Option<(Vec<Slot>, Vec<Value>)>,
    /// In the closure for a block that is also inlined, that block's role. Such a copy inlines only weaker roles.
    copy_of: Option<Role>,
    /// Whether short code matters more than speed, as in a draft and where code seldom runs, but never in a loop.
    is_terse: bool,
    /// The Lists that the enclosing loops are appending to, and the variables that any loop so far has.
    growing: Vec<growing::Growing>,
    has_grown: HashSet<LocalId>,
}

struct Lowering<'a> {
    context: Context<'a>,
    analysis: &'a Analysis<'a>,
    frame: Frame,
    /// The source that the operations being made belong to.
    span: Span,
    prefixes: Vec<Prefix>,
    label_count: u32,
    makers: Vec<Option<Function>>,
    spare_makers: Vec<usize>,
    /// By block.
    maker_of: HashMap<NodeId, usize>,
    debugging: debug::Debugging,
}

impl<'a> Lowering<'a> {
    fn local<'n>(&self, name: impl Into<Node<'n>>) -> LocalId {
        self.analysis.local(name).expect("an undefined name is an error")
    }

    fn resolved(&self, message: &Message) -> &'a Send<'a> {
        self.analysis.send(message).expect("every message that is evaluated has been resolved")
    }

    fn new_var(&mut self, prefix: Prefix) -> Var {
        self.prefixes.push(prefix);
        Var(self.prefixes.len() as u32 - 1)
    }

    fn temporary(&mut self) -> Var {
        self.new_var(Prefix::Temporary)
    }

    fn new_label(&mut self) -> Label {
        self.label_count += 1;
        Label(self.label_count - 1)
    }

    fn current(&self, slot: Slot) -> Value {
        self.frame.values[&slot].clone()
    }

    fn has(&self, slot: Slot) -> bool {
        self.frame.values.contains_key(&slot)
    }

    fn versions(&self, slots: &[Slot]) -> Vec<Value> {
        slots.iter().map(|slot| self.current(*slot)).collect()
    }

    fn new_version(&mut self, slot: Slot) -> Var {
        let prefix = match slot {
            Slot::Local(local) => Prefix::Local(local, self.analysis.locals[local].name.to_owned()),
            Slot::State if self.frame.home.side == Side::Class => Prefix::ClassVars,
            Slot::State => Prefix::State,
            Slot::Copies | Slot::Token | Slot::Key | Slot::Activation => Prefix::Temporary,
        };
        self.new_var(prefix)
    }

    /// Makes a new version of the slot the current one. The caller binds it.
    fn advance(&mut self, slot: Slot) -> Var {
        let version = self.new_version(slot);
        self.frame.values.insert(slot, version.into());
        version
    }

    fn advance_all(&mut self, slots: &[Slot]) -> Vec<Var> {
        slots.iter().map(|slot| self.advance(*slot)).collect()
    }

    fn at<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, span);
        let lowered = lower(self);
        self.span = outer;
        lowered
    }

    fn in_frame<T>(&mut self, frame: Frame, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame, frame);
        let lowered = lower(self);
        self.frame = outer;
        lowered
    }
}
