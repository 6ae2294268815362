//! The one decoder of facts. It passes over other keys, so a declaration from a manifest will do for its interface.

use beamtalk_semantics::interface::{Alias, Class, Field, Method, Param, Protocol, Signature, Type, TypeParam};
use beamtalk_semantics::summary::Conduct;
use beamtalk_semantics::{Fact, Key, MethodKey};
use beamtalk_syntax::ast::{Modifiers, Side};
use rustler::types::tuple::get_tuple;
use rustler::{Error, NifResult, Term};

use crate::terms::{Decode, field, required};

pub fn decode_fact(key: &Key, term: Term) -> NifResult<Fact> {
    match key {
        Key::Class(_) => Decode::decode(term).map(Fact::Class),
        Key::Protocol(_) => Decode::decode(term).map(Fact::Protocol),
        Key::Alias(_) => Decode::decode(term).map(Fact::Alias),
        Key::Method(_) => Decode::decode(term).map(Fact::Method),
        Key::Conduct(_) => Decode::decode(term).map(Fact::Conduct),
        Key::ClassNames => Err(Error::BadArg),
    }
}

/// The atom that an atom is, or that a tuple starts with, and the rest of that tuple.
pub fn tagged(term: Term) -> NifResult<(String, Vec<Term>)> {
    let parts = get_tuple(term).unwrap_or(vec![term]);
    let (tag, rest) = parts.split_first().ok_or(Error::BadArg)?;
    Ok((String::decode(*tag)?, rest.to_vec()))
}

fn list<'a, T: Decode<'a>>(map: Term<'a>, key: &str) -> NifResult<Vec<T>> {
    field(map, key).map(Option::unwrap_or_default)
}

impl Decode<'_> for Key {
    fn decode(term: Term) -> NifResult<Self> {
        let (tag, parts) = tagged(term)?;
        let method = |class, side, selector| -> NifResult<_> {
            Ok(MethodKey {
                class: String::decode(class)?,
                side: Side::decode(side)?,
                selector: String::decode(selector)?,
            })
        };
        match (tag.as_str(), &parts[..]) {
            ("class", &[name]) => String::decode(name).map(Self::Class),
            ("protocol", &[name]) => String::decode(name).map(Self::Protocol),
            ("alias", &[name]) => String::decode(name).map(Self::Alias),
            ("method", &[class, side, selector]) => method(class, side, selector).map(Self::Method),
            ("conduct", &[class, side, selector]) => method(class, side, selector).map(Self::Conduct),
            ("class_names", []) => Ok(Self::ClassNames),
            _ => Err(Error::BadArg),
        }
    }
}

impl Decode<'_> for Class {
    fn decode(map: Term) -> NifResult<Self> {
        Ok(Self {
            name: required(map, "name")?,
            type_params: list(map, "type_params")?,
            superclass: field(map, "superclass")?,
            superclass_arguments: list(map, "superclass_arguments")?,
            modifiers: required(map, "modifiers")?,
            package: field(map, "package")?,
            native: field(map, "native")?,
            handle_scope: field(map, "handle_scope")?,
            fields: list(map, "fields")?,
            class_vars: list(map, "class_vars")?,
        })
    }
}

impl Decode<'_> for TypeParam {
    fn decode(term: Term) -> NifResult<Self> {
        Decode::decode(term).map(|(name, bound)| Self { name, bound })
    }
}

impl Decode<'_> for Field {
    fn decode(map: Term) -> NifResult<Self> {
        Ok(Self { name: required(map, "name")?, annotation: field(map, "type")?, required: required(map, "required")? })
    }
}

impl Decode<'_> for Method {
    fn decode(map: Term) -> NifResult<Self> {
        Ok(Self { modifiers: required(map, "modifiers")?, signature: Decode::decode(map)? })
    }
}

impl Decode<'_> for Signature {
    fn decode(map: Term) -> NifResult<Self> {
        Ok(Self {
            side: required(map, "side")?,
            selector: required(map, "selector")?,
            params: list(map, "params")?,
            returns: field(map, "return_type")?,
        })
    }
}

impl Decode<'_> for Param {
    fn decode(term: Term) -> NifResult<Self> {
        Decode::decode(term).map(|(name, annotation)| Self { name, annotation })
    }
}

impl Decode<'_> for Protocol {
    fn decode(map: Term) -> NifResult<Self> {
        Ok(Self {
            name: required(map, "name")?,
            type_params: list(map, "type_params")?,
            extending: field(map, "extending")?,
            requirements: list(map, "requirements")?,
        })
    }
}

impl Decode<'_> for Alias {
    fn decode(map: Term) -> NifResult<Self> {
        let (name, internal) = (required(map, "name")?, required(map, "internal")?);
        Ok(Self { name, internal, definition: required(map, "definition")? })
    }
}

impl Decode<'_> for Conduct {
    fn decode(map: Term) -> NifResult<Self> {
        Ok(Self { writes: list(map, "writes")?, self_sends: list(map, "self_sends")? })
    }
}

impl Decode<'_> for Type {
    fn decode(term: Term) -> NifResult<Self> {
        let (tag, parts) = tagged(term)?;
        match (tag.as_str(), &parts[..]) {
            ("named", &[name, arguments]) => Ok(Self::Named(Decode::decode(name)?, Decode::decode(arguments)?)),
            ("class_of", &[name]) => Decode::decode(name).map(Self::ClassOf),
            ("symbol", &[name]) => Decode::decode(name).map(Self::Symbol),
            ("union", &[parts]) => Decode::decode(parts).map(Self::Union),
            ("intersection", &[parts]) => Decode::decode(parts).map(Self::Intersection),
            ("difference", &[parts]) => Decode::decode(parts).map(Self::Difference),
            _ => Err(Error::BadArg),
        }
    }
}

impl Decode<'_> for Side {
    fn decode(term: Term) -> NifResult<Self> {
        match String::decode(term)?.as_str() {
            "instance" => Ok(Self::Instance),
            "class" => Ok(Self::Class),
            _ => Err(Error::BadArg),
        }
    }
}

impl Decode<'_> for Modifiers {
    fn decode(term: Term) -> NifResult<Self> {
        let names = Vec::<String>::decode(term)?;
        let has = |modifier: &str| names.iter().any(|name| name == modifier);
        Ok(Self { is_abstract: has("abstract"), sealed: has("sealed"), typed: has("typed"), internal: has("internal") })
    }
}
