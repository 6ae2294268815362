//! ThreadedIr: a whole method as nested bodies over variables that are bound once.
//!
//! Every assignment makes a new version. Versions meet only at labels, so one construct, the jump, carries a
//! conditional's results, a loop's parameters, a handler's view of the protected block and a method's answer.

mod kinds;
mod runtime_fn;
mod signature;
mod text;
mod traverse;

use beamtalk_semantics::analysis::LocalId;
use beamtalk_syntax::ast::Span;
pub use kinds::Kinds;
pub use runtime_fn::{Description, Effect, RuntimeFn};
pub use signature::{Count, Signature, StateUse};
pub use text::Place;

use crate::constant::Constant;

/// The name of the function for a REPL input, which answers a value and the session's variables.
pub const STATEMENTS: &str = "statements";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(pub u32);

/// What a variable is a version of.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Prefix {
    Temporary,
    /// A variable or `self`, with its name.
    Local(LocalId, String),
    State,
    ClassVars,
}

impl Prefix {
    /// Only the newest version of such a variable may be used, even by the passes.
    pub fn is_state(&self) -> bool {
        matches!(self, Self::State | Self::ClassVars)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Var(Var),
    Constant(Constant),
}

impl Value {
    pub fn atom(name: &str) -> Self {
        Constant::atom(name).into()
    }

    pub fn integer(value: usize) -> Self {
        Constant::integer(value).into()
    }

    pub fn nil() -> Self {
        Constant::nil().into()
    }

    pub fn var(&self) -> Option<Var> {
        match self {
            Self::Var(var) => Some(*var),
            Self::Constant(_) => None,
        }
    }

    pub fn constant(&self) -> Option<&Constant> {
        match self {
            Self::Var(_) => None,
            Self::Constant(constant) => Some(constant),
        }
    }
}

impl From<Var> for Value {
    fn from(var: Var) -> Self {
        Self::Var(var)
    }
}

impl From<Constant> for Value {
    fn from(constant: Constant) -> Self {
        Self::Constant(constant)
    }
}

/// A method, a field's default or a series of top-level statements, with the functions that make its closures.
#[derive(Debug, Clone, PartialEq)]
pub struct Method {
    /// For people: `Counter>>bump`.
    pub title: String,
    /// The name that it is exported by.
    pub name: String,
    pub span: Span,
    pub entry: Function,
    /// Indexed by `Op::MakeBlock`. Pruning empties the place of one that nothing calls.
    pub makers: Vec<Option<Function>>,
    /// The makers of inlined blocks that are so seldom needed that they are compiled only then.
    pub spare_makers: Vec<usize>,
    pub prefixes: Vec<Prefix>,
    pub label_count: u32,
    /// The selectors of the self-sends that end one of its bodies and are no part of a recursion.
    pub one_way_sends: Vec<String>,
}

impl Method {
    pub fn prefix(&self, var: Var) -> &Prefix {
        &self.prefixes[var.0 as usize]
    }

    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        std::iter::once(&self.entry).chain(self.makers.iter().flatten())
    }

    pub fn functions_mut(&mut self) -> impl Iterator<Item = &mut Function> {
        std::iter::once(&mut self.entry).chain(self.makers.iter_mut().flatten())
    }
}

#[derive(Debug, Clone, PartialEq, Default)]
pub struct Function {
    pub params: Vec<Var>,
    /// A jump here returns: with the answer, and then the state if the last parameter is the state.
    pub exit: Label,
    pub body: Body,
}

impl Default for Label {
    fn default() -> Self {
        Self(u32::MAX)
    }
}

#[derive(Debug, Clone, PartialEq, Default)]
pub struct Body {
    pub stmts: Vec<Stmt>,
    pub end: End,
}

impl From<End> for Body {
    fn from(end: End) -> Self {
        Self { stmts: Vec::new(), end }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Stmt {
    Bind {
        results: Vec<Var>,
        op: Op,
        args: Vec<Value>,
        span: Span,
    },
    /// Runs `body`. A jump to `label` binds `results` and goes on with the next statement.
    Join {
        label: Label,
        results: Vec<Var>,
        body: Body,
    },
    /// A join whose `handler` runs if `body` raises. Neither may jump to a label outside it.
    Try {
        label: Label,
        results: Vec<Var>,
        body: Body,
        caught: [Var; 3],
        handler: Body,
    },
    /// `result` is in scope in the function, which may thus call itself.
    Closure {
        result: Var,
        function: Function,
    },
}

#[derive(Debug, Clone, PartialEq, Default)]
pub enum End {
    Jump(Label, Vec<Value>),
    /// The last arm fits whatever the others do not.
    Case(Value, Vec<Arm>),
    /// Binds `params` to `args` and runs `body`; a jump to `label` runs it again.
    Loop {
        label: Label,
        params: Vec<Var>,
        args: Vec<Value>,
        body: Box<Body>,
    },
    /// Follows an operation that always raises.
    #[default]
    Unreachable,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Arm {
    pub pattern: Pattern,
    pub body: Body,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Pattern {
    Any,
    Is(Test),
    Constant(Constant),
    Tuple(Vec<Part>),
    Cons(Var, Var),
    Map(Vec<(Constant, Part)>),
    /// The first segment of a bit string, and the rest.
    Segment {
        format: SegmentFormat,
        size: Value,
        value: Var,
        rest: Var,
    },
}

impl Pattern {
    pub fn atom(name: &str) -> Self {
        Self::Constant(Constant::atom(name))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    Bind(Var),
    Constant(Constant),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Test {
    Number,
    Integer,
    Float,
    List,
    Tuple,
    Binary,
    Function,
    /// A function of so many parameters.
    Arity(usize),
}

impl Test {
    /// Erlang's name for the test.
    pub fn bif(self) -> &'static str {
        match self {
            Self::Number => "is_number",
            Self::Integer => "is_integer",
            Self::Float => "is_float",
            Self::List => "is_list",
            Self::Tuple => "is_tuple",
            Self::Binary => "is_binary",
            Self::Function | Self::Arity(_) => "is_function",
        }
    }
}

/// In Erlang's words.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct SegmentFormat {
    pub kind: &'static str,
    pub signedness: &'static str,
    pub endianness: &'static str,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Op {
    Copy,
    Tuple,
    /// The last argument is the tail.
    List,
    /// Keys and values in turn.
    Map,
    /// Joins binaries.
    Concat,
    /// One of Erlang's arithmetic operators.
    Arithmetic(&'static str),
    /// One of Erlang's comparison operators.
    Compare(&'static str),
    Call(RuntimeFn),
    /// The arguments are those of the link module's function.
    Send(String, Route),
    /// Calls the first argument with the rest.
    Apply,
    /// The class or global that the argument names.
    Class,
    MakeBlock(usize),
    /// From a map, on behalf of an object.
    GetField(String),
    /// A map with a new value.
    PutField(String),
    /// A closure's write, on behalf of an object, to the published state.
    PutPublishedField(String),
    /// Puts the state, and the operands of the coming call, where other code finds them.
    Publish,
    /// The state as other code has left it.
    TakeState,
    /// Turns the third thing that a `Try` caught into a list of frames.
    Stacktrace,
    /// Takes the class, reason and frames of what was caught, as a tuple.
    RaiseAgain,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// To any receiver.
    Other,
    /// To `self` or `super`, with no state at hand.
    Own,
    /// To `self` or `super`, passing the state and answering the next version.
    Passing,
    /// To `self` from a closure, on the published state.
    Published,
}
