//! What is known of a value that is not a constant: the kinds of term that it can be.

use std::ops::{BitAnd, BitOr, Sub};

use crate::constant::Constant;
use crate::ir::{Op, Pattern, Test};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Kinds(u16);

impl Kinds {
    pub const NONE: Self = Self(0);
    pub const INTEGER: Self = Self(1);
    pub const FLOAT: Self = Self(1 << 1);
    const TRUE: Self = Self(1 << 2);
    const FALSE: Self = Self(1 << 3);
    const NIL: Self = Self(1 << 4);
    const SYMBOL: Self = Self(1 << 5);
    const EMPTY_LIST: Self = Self(1 << 6);
    const PROPER_CONS: Self = Self(1 << 7);
    const IMPROPER_CONS: Self = Self(1 << 8);
    pub const TUPLE: Self = Self(1 << 9);
    pub const MAP: Self = Self(1 << 10);
    pub const BINARY: Self = Self(1 << 11);
    pub const FUNCTION: Self = Self(1 << 12);
    /// Process identifiers, ports, references, and bit strings that are not whole bytes.
    const OTHER: Self = Self(1 << 13);
    pub const ANY: Self = Self((1 << 14) - 1);

    pub const NUMBER: Self = Self(Self::INTEGER.0 | Self::FLOAT.0);
    pub const BOOLEAN: Self = Self(Self::TRUE.0 | Self::FALSE.0);
    const CONS: Self = Self(Self::PROPER_CONS.0 | Self::IMPROPER_CONS.0);
    pub const PROPER_LIST: Self = Self(Self::EMPTY_LIST.0 | Self::PROPER_CONS.0);

    pub fn is_within(self, other: Self) -> bool {
        self - other == Self::NONE
    }

    pub fn overlaps(self, other: Self) -> bool {
        self & other != Self::NONE
    }

    /// The value, if only one is of these kinds.
    pub fn only_value(self) -> Option<Constant> {
        match self {
            Self::TRUE => Some(Constant::boolean(true)),
            Self::FALSE => Some(Constant::boolean(false)),
            Self::NIL => Some(Constant::nil()),
            Self::EMPTY_LIST => Some(Constant::list([])),
            _ => None,
        }
    }

    /// The kinds that a loop's parameter is likely to keep, if it has these at some point.
    pub fn family(self) -> Self {
        let families = [Self::INTEGER, Self::NUMBER, Self::BOOLEAN, Self::PROPER_LIST];
        families.into_iter().find(|family| self.is_within(*family)).unwrap_or(Self::ANY)
    }

    pub fn of(constant: &Constant) -> Self {
        match constant {
            Constant::Integer(_) => Self::INTEGER,
            Constant::Float(_) => Self::FLOAT,
            Constant::Atom(name) => match name.as_str() {
                "true" => Self::TRUE,
                "false" => Self::FALSE,
                "nil" => Self::NIL,
                _ => Self::SYMBOL,
            },
            Constant::Binary(_) => Self::BINARY,
            Constant::List(items) if items.is_empty() => Self::EMPTY_LIST,
            Constant::List(_) => Self::PROPER_CONS,
            Constant::Tuple(_) => Self::TUPLE,
            Constant::Map(_) => Self::MAP,
        }
    }

    /// Of what the operation answers, given those of its first and last arguments.
    pub fn of_result(op: &Op, first: Self, last: Self) -> Self {
        match op {
            Op::Arithmetic("div" | "rem" | "band" | "bor" | "bxor") => Self::INTEGER,
            Op::Arithmetic("/") => Self::FLOAT,
            Op::Arithmetic("+" | "-" | "*") if (first | last) == Self::INTEGER => Self::INTEGER,
            Op::Arithmetic("+" | "-" | "*") if first == Self::FLOAT || last == Self::FLOAT => Self::FLOAT,
            Op::Arithmetic(_) => Self::NUMBER,
            Op::Compare(_) => Self::BOOLEAN,
            Op::List if last.is_within(Self::PROPER_LIST) => Self::PROPER_CONS,
            Op::List => Self::CONS,
            Op::Call(function) => function.describe().result,
            Op::Tuple => Self::TUPLE,
            Op::Map | Op::PutField(_) => Self::MAP,
            Op::Concat => Self::BINARY,
            Op::MakeBlock(_) => Self::FUNCTION,
            _ => Self::ANY,
        }
    }

    /// The kinds that may fit the pattern, and those that always do.
    pub fn fitting(pattern: &Pattern) -> (Self, Self) {
        let always = |kinds| (kinds, kinds);
        match pattern {
            Pattern::Any => always(Self::ANY),
            Pattern::Is(Test::Number) => always(Self::NUMBER),
            Pattern::Is(Test::Integer) => always(Self::INTEGER),
            Pattern::Is(Test::Float) => always(Self::FLOAT),
            Pattern::Is(Test::List) => always(Self::EMPTY_LIST | Self::CONS),
            Pattern::Is(Test::Tuple) => always(Self::TUPLE),
            Pattern::Is(Test::Binary) => always(Self::BINARY),
            Pattern::Is(Test::Function) => always(Self::FUNCTION),
            Pattern::Is(Test::Arity(_)) => (Self::FUNCTION, Self::NONE),
            Pattern::Cons(..) => always(Self::CONS),
            Pattern::Map(pairs) if pairs.is_empty() => always(Self::MAP),
            Pattern::Map(_) => (Self::MAP, Self::NONE),
            Pattern::Tuple(_) => (Self::TUPLE, Self::NONE),
            Pattern::Segment { .. } => (Self::BINARY | Self::OTHER, Self::NONE),
            Pattern::Constant(constant) => match Self::of(constant) {
                kinds @ (Self::TRUE | Self::FALSE | Self::NIL | Self::EMPTY_LIST) => always(kinds),
                kinds => (kinds, Self::NONE),
            },
        }
    }
}

impl BitOr for Kinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Kinds {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Kinds {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
