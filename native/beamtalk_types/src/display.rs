//! Types as an annotation would say them.

use std::fmt::{Display, Formatter, Result};

use beamtalk_syntax::ast::Side;

use crate::ty::{Member, NIL, Shape, Type};

/// A run-time name without its package.
pub fn plain(name: &str) -> &str {
    name.rsplit('@').next().unwrap_or(name)
}

pub fn method_name(class: &str, side: Side, selector: &str) -> String {
    let arrow = if selector.starts_with(char::is_alphabetic) { ">>" } else { " >> " };
    format!("{}{}{arrow}{selector}", plain(class), if side == Side::Class { " class" } else { "" })
}

/// As in "2 parameters".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Display for Shape<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match *self {
            Shape::Dynamic => write!(out, "Dynamic"),
            Shape::Instance(NIL) => write!(out, "Nil"),
            Shape::Instance("True") => write!(out, "true"),
            Shape::Instance("False") => write!(out, "false"),
            Shape::Instance(name) | Shape::Protocol(name) | Shape::Variable(name, _) => write!(out, "{}", plain(name)),
            Shape::Symbol(name) if name.chars().all(|c| c.is_ascii_alphanumeric() || "_:".contains(c)) => {
                write!(out, "#{name}")
            }
            Shape::Symbol(name) => write!(out, "#'{name}'"),
            Shape::Class(name) => write!(out, "{} class", plain(name)),
        }
    }
}

impl Display for Member<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{}", self.shape)?;
        let is_sized = self.is("Block") || self.is("Tuple");
        if self.arguments.iter().any(|argument| is_sized || !argument.is_dynamic()) {
            write!(out, "({})", self.arguments.iter().map(Type::to_string).collect::<Vec<_>>().join(", "))?;
        }
        self.protocols.iter().try_for_each(|protocol| write!(out, " & {}", plain(protocol)))?;
        self.except.iter().try_for_each(|shape| write!(out, " \\ {shape}"))
    }
}

impl Display for Type<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let is_boolean = ["True", "False"].iter().all(|class| self.iter().any(|member| member.is(class)));
        let is_whole = |alias: &(&str, usize)| {
            self.iter().filter(|member| member.note.alias.as_ref() == Some(alias)).count() == alias.1
        };
        let mut parts: Vec<String> = Vec::new();
        for member in self.iter().filter(|member| !member.is_nil()).chain(self.iter().filter(|member| member.is_nil()))
        {
            let part = match member.note.alias.filter(is_whole) {
                Some((alias, _)) => plain(alias).into(),
                None if is_boolean && (member.is("True") || member.is("False")) => "Boolean".into(),
                None => member.to_string(),
            };
            if !parts.contains(&part) {
                parts.push(part);
            }
        }
        write!(out, "{}", if parts.is_empty() { "Never".into() } else { parts.join(" | ") })
    }
}
