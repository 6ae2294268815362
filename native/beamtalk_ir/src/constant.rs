//! Erlang terms that are known while compiling.

use std::fmt;
use std::hash::{Hash, Hasher};

use beamtalk_syntax::ast::Literal;
use num_bigint::BigInt;

#[derive(Debug, Clone, PartialEq)]
pub enum Constant {
    Integer(BigInt),
    Float(f64),
    Atom(String),
    Binary(String),
    List(Vec<Constant>),
    Tuple(Vec<Constant>),
    /// No two keys are equal.
    Map(Vec<(Constant, Constant)>),
}

impl Hash for Constant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Integer(value) => value.hash(state),
            Self::Float(value) => value.to_bits().hash(state),
            Self::Atom(text) | Self::Binary(text) => text.hash(state),
            Self::List(items) | Self::Tuple(items) => items.hash(state),
            Self::Map(pairs) => pairs.hash(state),
        }
    }
}

/// The key under which an object's map holds the name of its class.
pub const CLASS_TAG: &str = "$beamtalk_class";

impl Constant {
    pub fn atom(name: &str) -> Self {
        Self::Atom(name.to_owned())
    }

    pub fn binary(text: &str) -> Self {
        Self::Binary(text.to_owned())
    }

    pub fn integer(value: impl Into<BigInt>) -> Self {
        Self::Integer(value.into())
    }

    pub fn boolean(value: bool) -> Self {
        Self::atom(if value { "true" } else { "false" })
    }

    pub fn nil() -> Self {
        Self::atom("nil")
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(items.into_iter().collect())
    }

    pub fn tagged(tag: &str, value: Self) -> Self {
        Self::Tuple(vec![Self::atom(tag), value])
    }

    /// A map with atoms for keys.
    pub fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Map(fields.into_iter().map(|(key, value)| (Self::atom(key), value)).collect())
    }

    /// Whether `==` on this type agrees with both of Erlang's equalities on every supported release.
    pub fn is_exact(&self) -> bool {
        matches!(self, Self::Integer(_) | Self::Atom(_) | Self::Binary(_))
    }
}

impl From<&Literal> for Constant {
    fn from(literal: &Literal) -> Self {
        match literal {
            Literal::Integer(value) => Self::Integer(value.clone()),
            Literal::Float(value) => Self::Float(*value),
            Literal::String(text) => Self::binary(text),
            Literal::Symbol(name) => Self::atom(name),
            Literal::Character(character) => Self::integer(u32::from(*character)),
        }
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Atom(name) if matches!(name.as_str(), "nil" | "true" | "false") => f.write_str(name),
            Self::Atom(name) => write!(f, "#{name}"),
            Self::Binary(text) => write!(f, "{text:?}"),
            Self::List(items) => write!(f, "#({})", commas(items)),
            Self::Tuple(items) => write!(f, "{{{}}}", commas(items)),
            Self::Map(pairs) => {
                write!(f, "#{{{}}}", commas(pairs.iter().map(|(key, value)| format!("{key} => {value}"))))
            }
        }
    }
}

pub(crate) fn commas(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
