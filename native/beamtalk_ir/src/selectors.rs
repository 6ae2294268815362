//! The selector table: every selector that the compiler does not simply send.
//!
//! Scope analysis and lowering both ask [`inlined`], so they cannot disagree on which blocks are closures.

use beamtalk_syntax::ast::{Block, ClassRef, Expr, ExprKind, Literal, Message};

use crate::ir::Test;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Treatment {
    /// Erlang's operator if the receiver passes the test, and otherwise a send.
    Arithmetic(&'static str, Test),
    Ordering(&'static str),
    Not,
    /// Never a send, like the next three.
    Equality(&'static str),
    /// Compares the receiver with `nil` by this operator.
    NilCheck(&'static str),
    /// Answers the receiver without evaluating the arguments.
    Receiver,
    /// The function in `beamtalk_intrinsics`, and whether it may run the program's code.
    Intrinsic(&'static str, bool),
    /// Runs in line when its blocks are literal.
    Control(Control),
    /// Calls its block in no defined order, so the block's writes to state cannot be threaded.
    Comparator,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Control {
    Apply,
    /// The operand that runs for `true`, and the one for `false`. The receiver is operand 0.
    Conditional(Option<usize>, Option<usize>),
    /// `and:` and `or:`: the receiver for which the block runs.
    Logical(bool),
    /// The operand that runs for `nil`, and the one for anything else.
    NilTest(Option<usize>, Option<usize>),
    /// Goes on while the receiver answers this.
    While(bool),
    Repeat,
    TimesRepeat,
    ToDo,
    OnDo,
    Ensure,
    Iterate(Iteration),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Iteration {
    Do,
    Inject,
    Collect,
    /// Keeps the elements for which the block answers this.
    Filter(bool),
    /// Stops, with this answer, at the first element for which the block gives it.
    Find(bool),
    Count,
    Detect,
}

/// What becomes of a literal block.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// It only ever runs in line.
    Inline,
    /// It runs in line; a receiver of another class gets a closure whose variables are lent for that send.
    Lent,
    /// It runs in line; a receiver of another class gets a closure that it may keep.
    Kept,
    Closure,
}

/// How many parameters a literal block must have for an operand to be inlined.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// Not a block: it is evaluated as usual.
    Value,
    Block(usize),
    /// None or one.
    OptionalParam,
}

#[derive(Debug, Clone, Copy)]
pub struct Row {
    pub selector: &'static str,
    pub treatment: Treatment,
    /// For a control selector, the receiver and then each argument.
    pub operands: &'static [Shape],
    /// For a control selector that is never looked up, the intrinsic that serves blocks that are not literal.
    pub intrinsic: Option<&'static str>,
}

const fn row(selector: &'static str, treatment: Treatment) -> Row {
    Row { selector, treatment, operands: &[], intrinsic: None }
}

const fn control(selector: &'static str, control: Control, operands: &'static [Shape]) -> Row {
    Row { operands, ..row(selector, Treatment::Control(control)) }
}

const fn fixed(selector: &'static str, kind: Control, operands: &'static [Shape], intrinsic: &'static str) -> Row {
    Row { intrinsic: Some(intrinsic), ..control(selector, kind, operands) }
}

pub const TABLE: &[Row] = {
    use Control::*;
    use Shape::{Block as B, OptionalParam as Optional, Value as V};
    use Treatment::{Arithmetic, Comparator, Equality, Intrinsic, NilCheck, Not, Ordering, Receiver};
    &[
        row("+", Arithmetic("+", Test::Number)),
        row("-", Arithmetic("-", Test::Number)),
        row("*", Arithmetic("*", Test::Number)),
        row("/", Arithmetic("/", Test::Number)),
        row("%", Arithmetic("rem", Test::Number)),
        row("div:", Arithmetic("div", Test::Integer)),
        row("bitAnd:", Arithmetic("band", Test::Integer)),
        row("bitOr:", Arithmetic("bor", Test::Integer)),
        row("bitXor:", Arithmetic("bxor", Test::Integer)),
        row("<", Ordering("<")),
        row(">", Ordering(">")),
        row("<=", Ordering("=<")),
        row(">=", Ordering(">=")),
        row("not", Not),
        row("==", Equality("==")),
        row("/=", Equality("/=")),
        row("=:=", Equality("=:=")),
        row("=/=", Equality("=/=")),
        row("isNil", NilCheck("=:=")),
        row("notNil", NilCheck("=/=")),
        row("yourself", Receiver),
        row("asType:", Receiver),
        row("class", Intrinsic("class", false)),
        row("hash", Intrinsic("hash", false)),
        row("respondsTo:", Intrinsic("respondsTo", false)),
        row("error:", Intrinsic("error", false)),
        row("fieldNames", Intrinsic("fieldNames", true)),
        row("fieldAt:", Intrinsic("fieldAt", true)),
        row("fieldAt:put:", Intrinsic("fieldAtPut", true)),
        row("perform:", Intrinsic("dynamicSend", true)),
        row("perform:withArguments:", Intrinsic("dynamicSendWithArgs", true)),
        control("value", Apply, &[B(0)]),
        control("value:", Apply, &[B(1), V]),
        control("value:value:", Apply, &[B(2), V, V]),
        control("value:value:value:", Apply, &[B(3), V, V, V]),
        control("ifTrue:", Conditional(Some(1), None), &[V, B(0)]),
        control("ifFalse:", Conditional(None, Some(1)), &[V, B(0)]),
        control("ifTrue:ifFalse:", Conditional(Some(1), Some(2)), &[V, B(0), B(0)]),
        control("and:", Logical(true), &[V, B(0)]),
        control("or:", Logical(false), &[V, B(0)]),
        fixed("ifNil:", NilTest(Some(1), None), &[V, B(0)], "ifNil"),
        fixed("ifNotNil:", NilTest(None, Some(1)), &[V, Optional], "ifNotNil"),
        fixed("ifNil:ifNotNil:", NilTest(Some(1), Some(2)), &[V, B(0), Optional], "ifNilIfNotNil"),
        fixed("ifNotNil:ifNil:", NilTest(Some(2), Some(1)), &[V, Optional, B(0)], "ifNotNilIfNil"),
        fixed("whileTrue:", While(true), &[B(0), B(0)], "whileTrue"),
        fixed("whileFalse:", While(false), &[B(0), B(0)], "whileFalse"),
        fixed("repeat", Repeat, &[B(0)], "repeat"),
        fixed("on:do:", OnDo, &[B(0), V, Optional], "onDo"),
        fixed("ensure:", Ensure, &[B(0), B(0)], "ensure"),
        control("timesRepeat:", TimesRepeat, &[V, B(0)]),
        control("to:do:", ToDo, &[V, V, B(1)]),
        control("to:by:do:", ToDo, &[V, V, V, B(1)]),
        control("do:", Iterate(Iteration::Do), &[V, B(1)]),
        control("inject:into:", Iterate(Iteration::Inject), &[V, V, B(2)]),
        control("collect:", Iterate(Iteration::Collect), &[V, B(1)]),
        control("select:", Iterate(Iteration::Filter(true)), &[V, B(1)]),
        control("reject:", Iterate(Iteration::Filter(false)), &[V, B(1)]),
        control("anySatisfy:", Iterate(Iteration::Find(true)), &[V, B(1)]),
        control("allSatisfy:", Iterate(Iteration::Find(false)), &[V, B(1)]),
        control("count:", Iterate(Iteration::Count), &[V, B(1)]),
        control("detect:ifNone:", Iterate(Iteration::Detect), &[V, B(1), B(0)]),
        row("sort:", Comparator),
        row("sortBy:", Comparator),
    ]
};

pub fn lookup(selector: &str) -> Option<&'static Row> {
    TABLE.iter().find(|row| row.selector == selector)
}

impl Row {
    /// Whether a direct send reaches no method, whatever the receiver.
    pub fn is_never_looked_up(&self) -> bool {
        use Treatment::{Equality, Intrinsic, NilCheck, Receiver};
        self.intrinsic.is_some() || matches!(self.treatment, Equality(_) | NilCheck(_) | Receiver | Intrinsic(..))
    }

    /// Whether compiled code bypasses the method that this library class has for the selector.
    pub fn bypasses(&self, class: &str) -> bool {
        let classes: &[&str] = match self.treatment {
            _ if self.is_never_looked_up() => return true,
            Treatment::Arithmetic(..) | Treatment::Ordering(_) => &["Integer", "Float", "Number"],
            Treatment::Not | Treatment::Control(Control::Conditional(..) | Control::Logical(_)) => {
                &["True", "False", "Boolean"]
            }
            Treatment::Control(Control::Apply) => &["Block"],
            Treatment::Control(Control::TimesRepeat | Control::ToDo) => &["Integer"],
            Treatment::Control(Control::Iterate(iteration)) if iteration.makes_collection() => &["List"],
            Treatment::Control(Control::Iterate(_)) => &["List", "Array", "Set", "Interval", "Collection"],
            _ => &[],
        };
        classes.contains(&class)
    }
}

impl Control {
    pub fn role(self) -> Role {
        match self {
            Self::Conditional(..) | Self::Logical(_) | Self::TimesRepeat | Self::ToDo => Role::Lent,
            Self::Iterate(_) => Role::Kept,
            Self::Apply | Self::NilTest(..) | Self::While(_) | Self::Repeat | Self::OnDo | Self::Ensure => Role::Inline,
        }
    }

    pub fn repeats(self) -> bool {
        matches!(self, Self::While(_) | Self::Repeat | Self::TimesRepeat | Self::ToDo | Self::Iterate(_))
    }
}

impl Iteration {
    /// Such a result has the receiver's species, so only a List's is made in line; a Stream's is lazy.
    pub fn makes_collection(self) -> bool {
        matches!(self, Self::Collect | Self::Filter(_))
    }
}

/// What the way that a receiver is written says about a send.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Target<'a> {
    SelfRef,
    Super,
    /// The class that defines this class method, by name.
    OwnClass,
    Class(&'a ClassRef),
    ErlangModule(&'a str),
    Character,
    Block(&'a Block),
    Other,
}

impl<'a> Target<'a> {
    /// `own_class` is the written name of the defining class, inside a class method.
    pub fn of(receiver: &'a Expr, own_class: Option<&str>) -> Self {
        match &receiver.unparenthesised().kind {
            ExprKind::SelfRef => Self::SelfRef,
            ExprKind::Super => Self::Super,
            ExprKind::ClassRef(class) if class.package.is_none() && own_class == Some(&class.name.text) => {
                Self::OwnClass
            }
            ExprKind::ClassRef(class) => Self::Class(class),
            ExprKind::Block(block) => Self::Block(block),
            ExprKind::Send(inner, message) if names_module(inner, message) => {
                Self::ErlangModule(&message.selector.text)
            }
            _ if is_character(receiver) => Self::Character,
            _ => Self::Other,
        }
    }

    /// The same receiver when it is evaluated once for several messages.
    #[must_use]
    pub fn cascaded(self) -> Self {
        if matches!(self, Self::Block(_)) { Self::Other } else { self }
    }

    /// Whether the selector goes to the object that is running.
    pub fn is_self_send(self, selector: &str) -> bool {
        let reaches_method = self
            .row(selector)
            .is_none_or(|row| !row.is_never_looked_up() || matches!(row.treatment, Treatment::Intrinsic(_, true)));
        matches!(self, Self::SelfRef | Self::Super | Self::OwnClass) && reaches_method
    }

    /// The Erlang function that the selector names.
    pub fn erlang_function(self, selector: &str) -> Option<&str> {
        let is_word = selector.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
        let is_own = matches!(selector, "printString" | "displayString" | "asString" | "inspect");
        let is_call = matches!(self, Self::ErlangModule(_)) && is_word && !is_own && self.row(selector).is_none();
        selector.split(':').next().filter(|_| is_call)
    }

    /// The row that applies to a send of the selector to this receiver.
    pub fn row(self, selector: &str) -> Option<&'static Row> {
        let row = lookup(selector)?;
        let applies = match self {
            Self::Class(_) | Self::OwnClass | Self::ErlangModule(_) => row.is_never_looked_up() && selector != "error:",
            Self::Super => row.is_never_looked_up(),
            Self::SelfRef | Self::Character | Self::Block(_) | Self::Other => true,
        };
        applies.then_some(row)
    }
}

fn is_class(expr: &Expr, name: &str) -> bool {
    matches!(&expr.unparenthesised().kind, ExprKind::ClassRef(class) if class.name.text == name)
}

/// Whether this send is `Erlang someModule`.
pub fn names_module(receiver: &Expr, message: &Message) -> bool {
    const CLASS_PROTOCOL: &[&str] = &[
        "new",
        "spawn",
        "methods",
        "superclass",
        "subclasses",
        "allSubclasses",
        "class_name",
        "module_name",
        "printString",
        "displayString",
        "inspect",
    ];
    let selector = message.selector.text.as_str();
    message.arguments.is_empty()
        && is_class(receiver, "Erlang")
        && !CLASS_PROTOCOL.contains(&selector)
        && !lookup(selector).is_some_and(Row::is_never_looked_up)
}

fn is_character(expr: &Expr) -> bool {
    match &expr.unparenthesised().kind {
        ExprKind::Literal(Literal::Character(_)) => true,
        ExprKind::Send(receiver, message) => match message.selector.text.as_str() {
            "value:" => is_class(receiver, "Character"),
            "uppercase" | "lowercase" => is_character(receiver),
            _ => false,
        },
        _ => false,
    }
}

/// A send whose blocks run in line.
#[derive(Debug, Clone)]
pub struct Inlined<'a> {
    pub control: Control,
    /// The receiver and then each argument: the block, or `None` where the operand is evaluated as usual.
    pub blocks: Vec<Option<&'a Block>>,
}

pub fn inlined<'a>(target: Target<'a>, message: &'a Message) -> Option<Inlined<'a>> {
    let row = target.row(&message.selector.text)?;
    let Treatment::Control(control) = row.treatment else { return None };
    let receiver = if let Target::Block(block) = target { Some(block) } else { None };
    let literals = std::iter::once(receiver).chain(message.arguments.iter().map(literal_block));
    let fit = |(shape, literal): (&Shape, Option<&'a Block>)| match shape {
        Shape::Value => Some(None),
        Shape::Block(count) => literal.filter(|block| block.params.len() == *count).map(Some),
        Shape::OptionalParam => literal.filter(|block| block.params.len() <= 1).map(Some),
    };
    let blocks = row.operands.iter().zip(literals).map(fit).collect::<Option<_>>()?;
    // A lazy receiver runs the block after the send, when only a real closure can still return from the method.
    let may_return_late = matches!(control, Control::Iterate(iteration) if iteration.makes_collection())
        && message.arguments.iter().any(contains_return);
    (!may_return_late).then_some(Inlined { control, blocks })
}

pub fn literal_block(expr: &Expr) -> Option<&Block> {
    match &expr.unparenthesised().kind {
        ExprKind::Block(block) => Some(block),
        _ => None,
    }
}

fn contains_return(expr: &Expr) -> bool {
    let mut found = matches!(expr.kind, ExprKind::Return(_));
    expr.for_each_child(&mut |child| found = found || contains_return(child));
    found
}
