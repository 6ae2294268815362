//! The options of a call.

use std::collections::HashMap;

use beamtalk_semantics::{ErlangModule, Input, Note, Options};
use beamtalk_syntax::Severity;
use rustler::{Error, MapIterator, NifResult, Term};

use crate::terms::{Decode, field};

impl<'a> Decode<'a> for Options {
    fn decode(map: Term<'a>) -> NifResult<Self> {
        Ok(Self {
            input: field(map, "input")?.unwrap_or_default(),
            module: field(map, "module")?.unwrap_or("bt@unnamed".into()),
            file: field(map, "file")?.unwrap_or("source".into()),
            package: field(map, "package")?,
            allow_primitives: field(map, "primitives")?.unwrap_or(false),
            names_functions: field(map, "names_functions")?.unwrap_or(false),
            drafts: field(map, "drafts")?.unwrap_or(false),
            cover: field(map, "cover")?.unwrap_or(false),
            debug: field(map, "debug")?.unwrap_or(false),
            lints: field(map, "lints")?.unwrap_or(false),
            class_names: field(map, "class_names")?.unwrap_or_default(),
            notes: field(map, "name_notes")?.unwrap_or_default(),
            variables: field(map, "variables")?.unwrap_or_default(),
            globals: field(map, "globals")?.unwrap_or_default(),
            erlang_modules: field(map, "erlang_modules")?.unwrap_or_default(),
        })
    }
}

impl<'a, T: Decode<'a>> Decode<'a> for HashMap<String, T> {
    fn decode(map: Term<'a>) -> NifResult<Self> {
        let pairs = MapIterator::new(map).ok_or(Error::BadArg)?;
        pairs.map(|(key, value)| Ok((String::decode(key)?, T::decode(value)?))).collect()
    }
}

impl Decode<'_> for Input {
    fn decode(term: Term) -> NifResult<Self> {
        if let Ok((tag, class, side)) = term.decode::<(Term, Term, Term)>() {
            let (class, side) = (Decode::decode(class)?, Decode::decode(side)?);
            return Ok(if String::decode(tag)? == "frame" {
                Self::Frame { class, side }
            } else {
                Self::Method { class, side }
            });
        }
        match String::decode(term)?.as_str() {
            "file" => Ok(Self::File),
            "repl" => Ok(Self::Repl),
            "script" => Ok(Self::Script),
            _ => Err(Error::BadArg),
        }
    }
}

impl Decode<'_> for Note {
    fn decode(term: Term) -> NifResult<Self> {
        let (severity, message, help): (Term, String, Term) = term.decode()?;
        let severity = if String::decode(severity)? == "error" { Severity::Error } else { Severity::Warning };
        Ok(Self { severity, message, help: help.decode().ok() })
    }
}

impl Decode<'_> for ErlangModule {
    fn decode(term: Term) -> NifResult<Self> {
        if term.is_atom() {
            return Ok(Self::Missing);
        }
        let exports = term.decode::<Vec<(Term, usize)>>()?.into_iter();
        exports.map(|(name, arity)| Ok((String::decode(name)?, arity))).collect::<NifResult<_>>().map(Self::Exports)
    }
}
