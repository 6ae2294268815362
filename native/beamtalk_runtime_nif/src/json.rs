//! Reads JSON straight into Erlang terms, making no atoms.

use rustler::types::atom;
use rustler::{BigInt, Binary, Encoder, Env, Term};
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use std::fmt;

/// Keeps the recursion well inside a dirty scheduler's stack.
const MAX_DEPTH: usize = 512;
/// Reading an integer takes quadratic time.
const MAX_DIGITS: usize = 100_000;

#[rustler::nif]
fn json_parse_small<'a>(env: Env<'a>, text: Binary<'a>) -> Result<Term<'a>, String> {
    parse(env, &text)
}

#[rustler::nif(schedule = "DirtyCpu")]
fn json_parse_large<'a>(env: Env<'a>, text: Binary<'a>) -> Result<Term<'a>, String> {
    parse(env, &text)
}

fn parse<'a>(env: Env<'a>, text: &[u8]) -> Result<Term<'a>, String> {
    let mut input = serde_json::Deserializer::from_slice(text);
    input.disable_recursion_limit();
    let reader = Reader { env, depth: 0 };
    let item = reader.deserialize(&mut input).and_then(|item| input.end().map(|()| item));
    item.map(Item::term).map_err(|error| error.to_string())
}

/// serde_json presents a number that does not fit 64 bits, or has a fraction, as a map whose one value is its text.
/// Only that text arrives as an owned `String`, which tells it from any object that the input could hold.
#[derive(Clone, Copy)]
enum Item<'a> {
    Value(Term<'a>),
    NumberText(Term<'a>),
}

impl<'a> Item<'a> {
    fn term(self) -> Term<'a> {
        let (Item::Value(term) | Item::NumberText(term)) = self;
        term
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    env: Env<'a>,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn value<E>(self, value: impl Encoder) -> Result<Item<'a>, E> {
        Ok(Item::Value(value.encode(self.env)))
    }

    fn inner(self) -> Self {
        Reader { depth: self.depth + 1, ..self }
    }

    fn check_depth<E: Error>(self, limit: usize) -> Result<(), E> {
        if self.depth < limit { Ok(()) } else { Err(E::custom(format_args!("nested more than {MAX_DEPTH} deep"))) }
    }

    fn number<E: Error>(self, text: &str) -> Result<Term<'a>, E> {
        if text.contains(['.', 'e', 'E']) {
            let float = text.parse::<f64>().ok().filter(|float| float.is_finite());
            Ok(float.ok_or_else(|| E::custom("number out of range"))?.encode(self.env))
        } else if text.trim_start_matches('-').len() > MAX_DIGITS {
            Err(E::custom(format_args!("integer of more than {MAX_DIGITS} digits")))
        } else {
            Ok(text.parse::<BigInt>().map_err(E::custom)?.encode(self.env))
        }
    }

    /// The last of two members with one key wins. Before OTP 28, many such members can make a malformed map in place
    /// of a failure, and only its size shows that.
    fn object(self, keys: &[Term<'a>], values: &[Term<'a>]) -> Term<'a> {
        let map = Term::map_from_term_arrays(self.env, keys, values).ok();
        map.filter(|map| map.map_size().is_ok_and(|size| size == keys.len())).unwrap_or_else(|| {
            let put = |map: Term<'a>, (key, value)| map.map_put(key, value).expect("the fold starts from a map");
            keys.iter().zip(values).fold(Term::map_new(self.env), put)
        })
    }
}

impl<'de, 'a> DeserializeSeed<'de> for Reader<'a> {
    type Value = Item<'a>;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Item<'a>, D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de, 'a> Visitor<'de> for Reader<'a> {
    type Value = Item<'a>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Item<'a>, E> {
        self.value(atom::nil())
    }

    fn visit_bool<E>(self, value: bool) -> Result<Item<'a>, E> {
        self.value(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<Item<'a>, E> {
        self.value(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<Item<'a>, E> {
        self.value(value)
    }

    fn visit_str<E>(self, text: &str) -> Result<Item<'a>, E> {
        self.value(text)
    }

    fn visit_string<E: Error>(self, text: String) -> Result<Item<'a>, E> {
        self.number(&text).map(Item::NumberText)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Item<'a>, A::Error> {
        self.check_depth(MAX_DEPTH)?;
        let mut elements = Vec::new();
        while let Some(element) = array.next_element_seed(self.inner())? {
            elements.push(element.term());
        }
        self.value(elements)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Item<'a>, A::Error> {
        // One level of grace, because this may turn out to be a number.
        self.check_depth(MAX_DEPTH + 1)?;
        let (mut keys, mut values) = (Vec::new(), Vec::new());
        while let Some((key, value)) = object.next_entry_seed(self.inner(), self.inner())? {
            match value {
                Item::NumberText(number) => return Ok(Item::Value(number)),
                Item::Value(value) => values.push(value),
            }
            keys.push(key.term());
        }
        self.check_depth(MAX_DEPTH)?;
        self.value(self.object(&keys, &values))
    }
}
