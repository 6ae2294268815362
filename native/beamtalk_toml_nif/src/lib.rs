//! Reads TOML, for package manifests and lock files.

use corosensei::stack::DefaultStack;
use rustler::{Binary, Encoder, Env, Term};
use toml::{Table, Value};

rustler::atoms! { float, datetime }

/// Dotted keys in inline tables can nest thousands deep, and a scheduler's own stack is small.
const STACK_BYTES: usize = 64 << 20;

/// An error is an offset in bytes and a message.
#[rustler::nif(schedule = "DirtyCpu")]
fn parse<'a>(env: Env<'a>, bytes: Binary) -> Result<Term<'a>, (usize, String)> {
    let text = std::str::from_utf8(&bytes).map_err(|error| {
        (
            error.valid_up_to(),
            format!("The text is not UTF-8: it has the byte 0x{:02X} here", bytes[error.valid_up_to()]),
        )
    })?;
    let stack = DefaultStack::new(STACK_BYTES).expect("there is address space for a stack");
    corosensei::on_stack(stack, || match text.parse::<Table>() {
        Ok(table) => Ok(encode(env, &Value::Table(table))),
        Err(error) => Err((error.span().map_or(0, |span| span.start), error.message().to_owned())),
    })
}

fn encode<'a>(env: Env<'a>, value: &Value) -> Term<'a> {
    match value {
        Value::String(text) => text.encode(env),
        Value::Integer(value) => value.encode(env),
        Value::Float(value) if value.is_finite() => value.encode(env),
        Value::Float(value) => (float(), value.to_string()).encode(env),
        Value::Boolean(value) => value.encode(env),
        Value::Datetime(time) => (datetime(), time.to_string()).encode(env),
        Value::Array(items) => items.iter().map(|item| encode(env, item)).collect::<Vec<_>>().encode(env),
        Value::Table(table) => {
            let pairs: Vec<_> = table.iter().map(|(key, value)| (key, encode(env, value))).collect();
            Term::map_from_pairs(env, &pairs).expect("the keys of a table differ")
        }
    }
}

rustler::init!("beamtalk_toml_nif");
