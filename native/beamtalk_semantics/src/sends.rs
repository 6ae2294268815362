//! What kind of send a message is. Every rule that depends on how a receiver is written is decided here.

use beamtalk_syntax::ast::{Block, ClassRef, Expr, ExprKind, Literal, Message};

use crate::selectors::{self, Control, Mark, Row, Shape, Treatment};

#[derive(Debug, Clone)]
pub struct Send<'a> {
    pub receiver: Receiver<'a>,
    pub kind: SendKind<'a>,
    /// The send, cast or cascade that has the message.
    pub within: &'a Expr,
}

#[derive(Debug, Clone)]
pub enum SendKind<'a> {
    Ordinary,
    /// A spawn from a class that is written by name, outside a class method. The actor is linked to its spawner.
    LinkedSpawn,
    Cast,
    /// `Erlang lists`: the selector is the module's name.
    NamesModule,
    ErlangCall {
        module: &'a str,
        function: &'a str,
    },
    /// Its literal blocks run in line.
    Inlined(Inlined<'a>),
    /// The row's treatment applies, with no block to inline.
    Special(&'static Row),
}

#[derive(Debug, Clone)]
pub struct Inlined<'a> {
    pub row: &'static Row,
    pub control: Control,
    /// The receiver and then each argument: the block, or `None` where the operand is evaluated as usual.
    pub blocks: Vec<Option<&'a Block>>,
}

/// What the way that a receiver is written says about a send.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Receiver<'a> {
    /// The object that is running. A block's parameter that is called `self` is `Other`.
    SelfRef,
    Super,
    /// The class that defines this class method, by name. It stands for `self`, with the lookup starting there.
    OwnClass(&'a ClassRef),
    Class(&'a ClassRef),
    ErlangModule(&'a str),
    /// It is an Integer when the program runs, but has Character's methods.
    Character,
    Block(&'a Block),
    Other,
}

impl<'a> Send<'a> {
    /// Whether it may run a method of the object that is running.
    pub fn is_self_send(&self) -> bool {
        let reaches_method = match self.kind {
            SendKind::Special(row) | SendKind::Inlined(Inlined { row, .. }) => {
                !row.is_never_looked_up() || matches!(row.treatment, Treatment::Intrinsic(_, true))
            }
            SendKind::Cast => false,
            _ => true,
        };
        self.receiver.is_own() && reaches_method
    }

    pub fn treatment(&self) -> Option<Treatment> {
        if let SendKind::Special(row) = self.kind { Some(row.treatment) } else { None }
    }

    pub fn evaluates_receiver(&self) -> bool {
        match &self.kind {
            SendKind::NamesModule | SendKind::ErlangCall { .. } => false,
            SendKind::Inlined(inlined) => inlined.blocks[0].is_none(),
            _ => true,
        }
    }

    pub fn evaluates_arguments(&self) -> bool {
        self.treatment() != Some(Treatment::Receiver)
    }

    /// Whether it runs its blocks where their writes to state cannot be handed back.
    pub fn closes_blocks(&self) -> bool {
        matches!(self.kind, SendKind::ErlangCall { .. }) || self.treatment() == Some(Treatment::Comparator)
    }
}

impl<'a> SendKind<'a> {
    pub(crate) fn of(receiver: Receiver<'a>, message: &'a Message, in_class_method: bool) -> Self {
        let selector = message.selector.text.as_str();
        let row = selectors::lookup(selector);
        let has = |mark| row.is_some_and(|row| row.has(mark));
        if let Some(row) = row.filter(|row| receiver.takes(row)) {
            return inlined(row, receiver, message).map_or(Self::Special(row), Self::Inlined);
        }
        let is_word = selector.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
        match receiver {
            Receiver::ErlangModule(module) if is_word && !has(Mark::ProxyProtocol) => {
                Self::ErlangCall { module, function: selector.split(':').next().unwrap_or(selector) }
            }
            Receiver::Class(class) if names_module(class, message) => Self::NamesModule,
            Receiver::Class(_) if has(Mark::Spawn) && !in_class_method => Self::LinkedSpawn,
            _ => Self::Ordinary,
        }
    }
}

impl<'a> Receiver<'a> {
    /// `own_class` is the defining class, inside a class method.
    pub(crate) fn of(receiver: &'a Expr, own_class: Option<&str>) -> Self {
        match &receiver.unparenthesised().kind {
            ExprKind::SelfRef => Self::SelfRef,
            ExprKind::Super => Self::Super,
            ExprKind::ClassRef(class) if class.package.is_none() && own_class == Some(&class.name.text) => {
                Self::OwnClass(class)
            }
            ExprKind::ClassRef(class) => Self::Class(class),
            ExprKind::Block(block) => Self::Block(block),
            ExprKind::Send(inner, message) if class_of(inner).is_some_and(|class| names_module(class, message)) => {
                Self::ErlangModule(&message.selector.text)
            }
            _ if is_character(receiver) => Self::Character,
            _ => Self::Other,
        }
    }

    pub fn is_own(self) -> bool {
        matches!(self, Self::SelfRef | Self::Super | Self::OwnClass(_))
    }

    /// The class that it names.
    pub fn class(self) -> Option<&'a ClassRef> {
        if let Self::Class(class) | Self::OwnClass(class) = self { Some(class) } else { None }
    }

    /// Whether the row's treatment applies to a send to this receiver.
    fn takes(self, row: &Row) -> bool {
        match self {
            _ if row.treatment == Treatment::Send => false,
            Self::Class(_) | Self::OwnClass(_) | Self::Super => row.is_never_looked_up(),
            Self::ErlangModule(_) => row.is_never_looked_up() || row.has(Mark::ProxyProtocol),
            Self::SelfRef | Self::Character | Self::Block(_) | Self::Other => true,
        }
    }
}

fn class_of(expr: &Expr) -> Option<&ClassRef> {
    if let ExprKind::ClassRef(class) = &expr.unparenthesised().kind { Some(class) } else { None }
}

fn names_module(class: &ClassRef, message: &Message) -> bool {
    let is_own = |row: &Row| row.has(Mark::ClassProtocol) || row.is_never_looked_up();
    class.name.text == "Erlang"
        && message.arguments.is_empty()
        && !selectors::lookup(&message.selector.text).is_some_and(is_own)
}

fn is_character(expr: &Expr) -> bool {
    match &expr.unparenthesised().kind {
        ExprKind::Literal(Literal::Character(_)) => true,
        ExprKind::Send(receiver, message) => selectors::lookup(&message.selector.text).is_some_and(|row| {
            row.has(Mark::MakesCharacter) && class_of(receiver).is_some_and(|class| class.name.text == "Character")
                || row.has(Mark::KeepsCharacter) && is_character(receiver)
        }),
        _ => false,
    }
}

fn inlined<'a>(row: &'static Row, receiver: Receiver<'a>, message: &'a Message) -> Option<Inlined<'a>> {
    let Treatment::Control(control) = row.treatment else { return None };
    let receiver = if let Receiver::Block(block) = receiver { Some(block) } else { None };
    let literals = std::iter::once(receiver).chain(message.arguments.iter().map(literal_block));
    let fit = |(shape, literal): (&Shape, Option<&'a Block>)| match shape.parameters() {
        None => Some(None),
        Some(counts) => literal.filter(|block| counts.contains(&block.params.len())).map(Some),
    };
    let blocks = row.operands.iter().zip(literals).map(fit).collect::<Option<_>>()?;
    // A lazy receiver runs the block after the send, when only a real closure can still return from the method.
    let may_return_late = matches!(control, Control::Iterate(iteration) if iteration.makes_collection())
        && message.arguments.iter().any(contains_return);
    (!may_return_late).then_some(Inlined { row, control, blocks })
}

/// The module and the function, if this is a direct call to Erlang.
pub fn erlang_call<'a>(receiver: &'a Expr, message: &'a Message) -> Option<(&'a str, &'a str)> {
    let receiver @ Receiver::ErlangModule(_) = Receiver::of(receiver, None) else { return None };
    let SendKind::ErlangCall { module, function } = SendKind::of(receiver, message, false) else { return None };
    Some((module, function))
}

pub fn literal_block(expr: &Expr) -> Option<&Block> {
    if let ExprKind::Block(block) = &expr.unparenthesised().kind { Some(block) } else { None }
}

fn contains_return(expr: &Expr) -> bool {
    let mut found = matches!(expr.kind, ExprKind::Return(_));
    expr.for_each_child(&mut |child| found = found || contains_return(child));
    found
}
