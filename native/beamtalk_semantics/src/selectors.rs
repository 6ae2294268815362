//! The selector table: every selector that the compiler knows anything about.

use std::ops::RangeInclusive;

use beamtalk_syntax::ast::Side;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Treatment {
    /// An ordinary send. The row is there for its marks or its operands.
    Send,
    /// Erlang's operator if the receiver is of the domain, and otherwise a send.
    Arithmetic(&'static str, Domain),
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
    /// The function in `beamtalk_intrinsics` that runs Object's method on the spot, unless a class overrides it.
    Default(&'static str),
    /// Runs in line when its blocks are literal.
    Control(Control),
    /// Calls its block in no defined order, so the block's writes to state cannot be threaded.
    Comparator,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Domain {
    Numbers,
    Integers,
}

/// Something else that is known of a selector.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    /// To a class: makes an instance that is no actor.
    New,
    /// To a class: starts an actor and answers it.
    Spawn,
    /// To a class: starts an actor under a name.
    SpawnNamed,
    /// The class `Erlang` answers it, so it names no module.
    ClassProtocol,
    /// An Erlang module answers it as an object, so it names no function.
    ProxyProtocol,
    /// Equality in other Smalltalks. A method can have the name, but no expression sends it.
    ForeignEquality,
    /// Puts its arguments in a collection.
    Stores,
    /// To a List: answers it with more at its end.
    Appends,
    /// To the class `Character`: answers a Character.
    MakesCharacter,
    /// To a Character: answers another.
    KeepsCharacter,
    StartsBuilder,
    /// To a ClassBuilder: takes literal blocks as methods.
    GivesMethods(Side),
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
    /// It runs in line; a receiver of another class gets a closure that shares its variables for that send only.
    Brief,
    /// It runs in line; a receiver of another class gets a closure that it may keep.
    Kept,
    Closure,
}

/// What an operand should be, if it is a literal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Value,
    Symbol,
    String,
    /// A block with so many parameters.
    Block(usize),
    /// A block with none or one.
    OptionalParam,
}

impl Shape {
    /// How many parameters a block may have here. `None` if the operand is no block.
    pub fn parameters(self) -> Option<RangeInclusive<usize>> {
        match self {
            Self::Block(count) => Some(count..=count),
            Self::OptionalParam => Some(0..=1),
            Self::Value | Self::Symbol | Self::String => None,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Row {
    pub selector: &'static str,
    pub treatment: Treatment,
    /// The receiver and then each argument, or nothing. A control selector is inlined if its blocks fit.
    pub operands: &'static [Shape],
    /// The operand for which a literal that does not fit is an error.
    pub strict: Option<usize>,
    marks: &'static [Mark],
    /// For a control selector that is never looked up, the intrinsic that serves blocks that are not literal.
    intrinsic: Option<&'static str>,
}

const fn row(selector: &'static str, treatment: Treatment) -> Row {
    Row { selector, treatment, operands: &[], strict: None, marks: &[], intrinsic: None }
}

const fn marked(selector: &'static str, marks: &'static [Mark]) -> Row {
    row(selector, Treatment::Send).marked(marks)
}

const fn taking(selector: &'static str, operands: &'static [Shape]) -> Row {
    row(selector, Treatment::Send).taking(operands)
}

const fn control(selector: &'static str, control: Control, operands: &'static [Shape]) -> Row {
    Row { operands, ..row(selector, Treatment::Control(control)) }
}

const fn fixed(selector: &'static str, kind: Control, operands: &'static [Shape], intrinsic: &'static str) -> Row {
    Row { intrinsic: Some(intrinsic), ..control(selector, kind, operands) }
}

pub const TABLE: &[Row] = {
    use Control::*;
    use Mark::*;
    use Shape::{Block as B, OptionalParam as Optional, String, Symbol, Value as V};
    use Treatment::{Arithmetic, Comparator, Default, Equality, Intrinsic, NilCheck, Not, Ordering, Receiver};
    &[
        row("+", Arithmetic("+", Domain::Numbers)),
        row("-", Arithmetic("-", Domain::Numbers)),
        row("*", Arithmetic("*", Domain::Numbers)),
        row("/", Arithmetic("/", Domain::Numbers)),
        row("%", Arithmetic("rem", Domain::Numbers)),
        row("div:", Arithmetic("div", Domain::Integers)),
        row("bitAnd:", Arithmetic("band", Domain::Integers)),
        row("bitOr:", Arithmetic("bor", Domain::Integers)),
        row("bitXor:", Arithmetic("bxor", Domain::Integers)),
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
        row("hash", Default("sendHash")).marked(&[ClassProtocol, ProxyProtocol]),
        row("error:", Default("sendError")),
        row("respondsTo:", Intrinsic("respondsTo", false)).taking(&[V, Symbol]),
        row("fieldNames", Intrinsic("fieldNames", true)),
        row("fieldAt:", Intrinsic("fieldAt", true)).taking(&[V, Symbol]),
        row("fieldAt:put:", Intrinsic("fieldAtPut", true)).taking(&[V, Symbol, V]),
        row("perform:", Intrinsic("dynamicSend", true)),
        row("perform:withArguments:", Intrinsic("dynamicSendWithArgs", true)),
        control("value", Apply, &[B(0)]),
        control("value:", Apply, &[B(1), V]).marked(&[MakesCharacter]),
        control("value:value:", Apply, &[B(2), V, V]),
        control("value:value:value:", Apply, &[B(3), V, V, V]),
        control("ifTrue:", Conditional(Some(1), None), &[V, B(0)]),
        control("ifFalse:", Conditional(None, Some(1)), &[V, B(0)]),
        control("ifTrue:ifFalse:", Conditional(Some(1), Some(2)), &[V, B(0), B(0)]),
        control("and:", Logical(true), &[V, B(0)]),
        control("or:", Logical(false), &[V, B(0)]),
        fixed("ifNil:", NilTest(Some(1), None), &[V, B(0)], "ifNil"),
        fixed("ifNotNil:", NilTest(None, Some(1)), &[V, Optional], "ifNotNil").strict(1),
        fixed("ifNil:ifNotNil:", NilTest(Some(1), Some(2)), &[V, B(0), Optional], "ifNilIfNotNil").strict(2),
        fixed("ifNotNil:ifNil:", NilTest(Some(2), Some(1)), &[V, Optional, B(0)], "ifNotNilIfNil").strict(1),
        fixed("whileTrue:", While(true), &[B(0), B(0)], "whileTrue").strict(1),
        fixed("whileFalse:", While(false), &[B(0), B(0)], "whileFalse").strict(1),
        fixed("repeat", Repeat, &[B(0)], "repeat"),
        fixed("on:do:", OnDo, &[B(0), V, Optional], "onDo").strict(2),
        fixed("ensure:", Ensure, &[B(0), B(0)], "ensure").strict(1),
        control("timesRepeat:", TimesRepeat, &[V, B(0)]).strict(1),
        control("to:do:", ToDo, &[V, V, B(1)]).strict(2),
        control("to:by:do:", ToDo, &[V, V, V, B(1)]).strict(3),
        control("do:", Iterate(Iteration::Do), &[V, B(1)]).strict(1),
        control("inject:into:", Iterate(Iteration::Inject), &[V, V, B(2)]).strict(2),
        control("collect:", Iterate(Iteration::Collect), &[V, B(1)]).strict(1),
        control("select:", Iterate(Iteration::Filter(true)), &[V, B(1)]).strict(1),
        control("reject:", Iterate(Iteration::Filter(false)), &[V, B(1)]).strict(1),
        control("anySatisfy:", Iterate(Iteration::Find(true)), &[V, B(1)]).strict(1),
        control("allSatisfy:", Iterate(Iteration::Find(false)), &[V, B(1)]).strict(1),
        control("count:", Iterate(Iteration::Count), &[V, B(1)]),
        control("detect:ifNone:", Iterate(Iteration::Detect), &[V, B(1), B(0)]),
        row("sortBy:", Comparator).taking(&[V, B(2)]),
        taking("sort:", &[V, B(2)]),
        taking("eachWithIndex:", &[V, B(2)]),
        taking("keysAndValuesDo:", &[V, B(2)]),
        taking("doWithKey:", &[V, B(2)]),
        taking("detect:", &[V, B(1)]),
        taking("groupBy:", &[V, B(1)]),
        taking("partition:", &[V, B(1)]),
        taking("takeWhile:", &[V, B(1)]),
        taking("dropWhile:", &[V, B(1)]),
        taking("classNamed:", &[V, Symbol]),
        taking("startsWith:", &[V, String]),
        taking("endsWith:", &[V, String]),
        taking("splitOn:", &[V, String]),
        marked("=", &[ForeignEquality]),
        marked("~=", &[ForeignEquality]),
        marked("add:", &[Stores, Appends]),
        marked("++", &[Appends]),
        marked("addFirst:", &[Stores]),
        marked("at:put:", &[Stores]),
        marked("enqueue:", &[Stores]),
        marked("new", &[New, ClassProtocol]),
        marked("new:", &[New]),
        marked("spawn", &[Spawn, ClassProtocol]),
        marked("spawnWith:", &[Spawn]),
        marked("spawnAs:", &[SpawnNamed]),
        marked("spawnWith:as:", &[SpawnNamed]),
        marked("methods", &[ClassProtocol]),
        marked("superclass", &[ClassProtocol]),
        marked("subclasses", &[ClassProtocol]),
        marked("allSubclasses", &[ClassProtocol]),
        marked("class_name", &[ClassProtocol]),
        marked("module_name", &[ClassProtocol]),
        marked("printString", &[ClassProtocol, ProxyProtocol]),
        marked("displayString", &[ClassProtocol, ProxyProtocol]),
        marked("inspect", &[ClassProtocol, ProxyProtocol]),
        marked("asString", &[ProxyProtocol]),
        marked("uppercase", &[KeepsCharacter]),
        marked("lowercase", &[KeepsCharacter]),
        marked("classBuilder", &[StartsBuilder]),
        marked("methods:", &[GivesMethods(Side::Instance)]),
        marked("addMethod:body:", &[GivesMethods(Side::Instance)]),
        marked("classMethods:", &[GivesMethods(Side::Class)]),
        marked("addClassMethod:body:", &[GivesMethods(Side::Class)]),
    ]
};

pub fn lookup(selector: &str) -> Option<&'static Row> {
    TABLE.iter().find(|row| row.selector == selector)
}

pub fn has(selector: &str, mark: Mark) -> bool {
    lookup(selector).is_some_and(|row| row.has(mark))
}

impl Row {
    const fn marked(self, marks: &'static [Mark]) -> Self {
        Self { marks, ..self }
    }

    const fn strict(self, operand: usize) -> Self {
        Self { strict: Some(operand), ..self }
    }

    /// These operands, strictly for the first argument.
    const fn taking(self, operands: &'static [Shape]) -> Self {
        Self { operands, ..self.strict(1) }
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.marks.contains(&mark)
    }

    /// The function in `beamtalk_intrinsics` that compiled code calls for it.
    pub fn intrinsic_name(&self) -> Option<&'static str> {
        match self.treatment {
            Treatment::Intrinsic(name, _) | Treatment::Default(name) => Some(name),
            _ => self.intrinsic,
        }
    }

    /// Whether a direct send reaches no method, whatever the receiver.
    pub fn is_never_looked_up(&self) -> bool {
        use Treatment::{Equality, Intrinsic, NilCheck, Receiver};
        self.intrinsic.is_some() || matches!(self.treatment, Equality(_) | NilCheck(_) | Receiver | Intrinsic(..))
    }

    /// Whether compiled code bypasses the method that this library class has for the selector.
    pub fn bypasses(&self, class: &str) -> bool {
        let classes: &[&str] = match self.treatment {
            _ if self.is_never_looked_up() => return true,
            Treatment::Default(_) => return true,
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
            Self::Conditional(..) | Self::Logical(_) | Self::TimesRepeat | Self::ToDo => Role::Brief,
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
