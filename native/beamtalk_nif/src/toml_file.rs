//! Reads TOML, for package manifests and lock files.

use beamtalk_ir::constant::Constant;
use beamtalk_syntax::LineIndex;
use toml::{Table, Value};

use crate::diagnostics::Source;

/// An error is a line, a column and a message.
pub fn parse(source: &Source) -> Result<Constant, (u32, u32, String)> {
    let at = |offset: u32, message: &str| {
        let (line, column) = LineIndex::new(&source.text).position(offset);
        (line, column, message.to_owned())
    };
    if let Some(error) = source.encoding_error() {
        return Err(at(error.span.start, &error.message));
    }
    match source.text.parse::<Table>() {
        Ok(table) => Ok(constant(Value::Table(table))),
        Err(error) => Err(at(error.span().map_or(0, |span| span.start as u32), error.message())),
    }
}

fn constant(value: Value) -> Constant {
    match value {
        Value::String(text) => Constant::Binary(text),
        Value::Integer(value) => Constant::integer(value),
        Value::Float(value) if value.is_finite() => Constant::Float(value),
        Value::Float(value) => Constant::tagged("float", Constant::Binary(value.to_string())),
        Value::Boolean(value) => Constant::boolean(value),
        Value::Datetime(time) => Constant::tagged("datetime", Constant::Binary(time.to_string())),
        Value::Array(items) => Constant::list(items.into_iter().map(constant)),
        Value::Table(table) => {
            Constant::Map(table.into_iter().map(|(key, value)| (Constant::Binary(key), constant(value))).collect())
        }
    }
}
