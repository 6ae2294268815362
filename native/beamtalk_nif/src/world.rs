//! The options of a call, and what the caller has answered about the world outside the source.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use beamtalk_check::{AliasFacts, Environment, ErlangModule, Note};
use beamtalk_driver::{Input, World};
use beamtalk_ir::hierarchy::{ClassFacts, Hierarchy, MethodFacts};
use beamtalk_ir::manifest::side_name;
use beamtalk_ir::unit::{LIBRARY, Options};
use beamtalk_syntax::Severity;
use beamtalk_syntax::ast::{Modifiers, Side};
use rustler::types::tuple::{get_tuple, make_tuple};
use rustler::{Error, MapIterator, NifResult, Term};

use crate::terms::{Decode, atom, field};

pub struct Request {
    pub options: Options,
    pub input: Input,
    pub allow_primitives: bool,
    pub passes: bool,
    notes: HashMap<String, Note>,
}

impl<'a> Decode<'a> for Request {
    fn decode(map: Term<'a>) -> NifResult<Self> {
        let options = Options {
            module: field(map, "module")?.unwrap_or("bt@unnamed".into()),
            file: field(map, "file")?.unwrap_or("source".into()),
            package: field(map, "package")?,
            pooled: field(map, "pooled")?.unwrap_or(false),
            drafts: field(map, "drafts")?.unwrap_or(false),
            class_names: field(map, "class_names")?.unwrap_or_default(),
            variables: field(map, "variables")?.unwrap_or_default(),
            globals: field(map, "globals")?.unwrap_or_default(),
        };
        Ok(Self {
            options,
            input: field(map, "input")?.unwrap_or_default(),
            allow_primitives: field(map, "primitives")?.unwrap_or(false),
            passes: field(map, "passes")?.unwrap_or(true),
            notes: field(map, "name_notes")?.unwrap_or_default(),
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
        let parts = get_tuple(term).unwrap_or(vec![term]).into_iter().map(String::decode);
        let parts = parts.collect::<NifResult<Vec<_>>>()?;
        match parts.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["file"] => Ok(Self::File),
            ["repl"] => Ok(Self::Repl),
            ["method", class, "instance"] => Ok(Self::Method { class: class.into(), side: Side::Instance }),
            ["method", class, "class"] => Ok(Self::Method { class: class.into(), side: Side::Class }),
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

impl Decode<'_> for Modifiers {
    fn decode(term: Term) -> NifResult<Self> {
        let names = Vec::<String>::decode(term)?;
        let has = |modifier: &str| names.iter().any(|name| name == modifier);
        Ok(Self { is_abstract: has("abstract"), sealed: has("sealed"), typed: has("typed"), internal: has("internal") })
    }
}

impl Decode<'_> for ClassFacts {
    fn decode(map: Term) -> NifResult<Self> {
        let names = |key| {
            let fields: Vec<Term> = field(map, key)?.unwrap_or_default();
            fields.into_iter().map(|each| field(each, "name")?.ok_or(Error::BadArg)).collect::<NifResult<_>>()
        };
        Ok(Self {
            name: field(map, "name")?.ok_or(Error::BadArg)?,
            superclass: field(map, "superclass")?,
            modifiers: field(map, "modifiers")?.unwrap_or_default(),
            package: field(map, "package")?,
            native: field(map, "native")?,
            fields: names("fields")?,
            class_vars: names("class_vars")?,
        })
    }
}

impl Decode<'_> for MethodFacts {
    fn decode(map: Term) -> NifResult<Self> {
        let writes: Vec<Term> = field(map, "writes")?.unwrap_or_default();
        let writes = writes.into_iter().map(|site| String::decode(site.decode::<(Term, Term)>()?.0));
        Ok(Self {
            modifiers: field(map, "modifiers")?.unwrap_or_default(),
            writes: writes.collect::<NifResult<_>>()?,
            self_sends: field(map, "self_sends")?.unwrap_or_default(),
        })
    }
}

impl Decode<'_> for AliasFacts {
    fn decode(map: Term) -> NifResult<Self> {
        let definition = field(map, "definition")?.ok_or(Error::BadArg)?;
        Ok(Self { internal: field(map, "internal")?.unwrap_or(false), definition })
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

/// A NIF cannot call Erlang, so a question without an answer is noted, and the caller comes back with one.
pub struct Answers<'r, 'a> {
    request: &'r Request,
    known: Term<'a>,
    classes: RefCell<HashMap<String, Option<ClassFacts>>>,
    open: RefCell<HashSet<Vec<String>>>,
}

impl<'r, 'a> Answers<'r, 'a> {
    pub fn new(request: &'r Request, known: Term<'a>) -> Self {
        Self { request, known, classes: RefCell::default(), open: RefCell::default() }
    }

    pub fn into_questions(self) -> Vec<Term<'a>> {
        self.open.borrow().iter().map(|words| self.question(words)).collect()
    }

    fn question(&self, words: &[impl AsRef<str>]) -> Term<'a> {
        let env = self.known.get_env();
        match words.iter().map(|word| atom(env, word.as_ref())).collect::<Vec<_>>()[..] {
            [only] => only,
            ref several => make_tuple(env, several),
        }
    }

    fn ask<T: Decode<'a>>(&self, words: &[&str]) -> Option<T> {
        let Ok(answer) = self.known.map_get(self.question(words)) else {
            self.open.borrow_mut().insert(words.iter().map(ToString::to_string).collect());
            return None;
        };
        let decoded = (crate::none() != answer).then(|| T::decode(answer));
        decoded.map(|decoded| decoded.unwrap_or_else(|_| panic!("the answer to {words:?} is malformed")))
    }
}

impl World for Answers<'_, '_> {
    fn has_open_questions(&self) -> bool {
        !self.open.borrow().is_empty()
    }
}

impl Hierarchy for Answers<'_, '_> {
    fn class(&self, name: &str) -> Option<ClassFacts> {
        self.classes.borrow_mut().entry(name.to_owned()).or_insert_with(|| self.ask(&["class", name])).clone()
    }

    fn method(&self, class: &str, side: Side, selector: &str) -> Option<MethodFacts> {
        self.ask(&["method", class, side_name(side), selector])
    }
}

impl Environment for Answers<'_, '_> {
    fn is_protocol(&self, name: &str) -> bool {
        self.ask::<Term>(&["protocol", self.request.options.run_time_name(name)]).is_some()
    }

    fn alias(&self, name: &str) -> Option<AliasFacts> {
        self.ask(&["alias", name])
    }

    fn is_library_class(&self, name: &str) -> bool {
        self.class(name).is_some_and(|class| class.package.as_deref() == Some(LIBRARY))
    }

    fn is_global(&self, name: &str) -> bool {
        self.request.options.globals.iter().any(|global| global == name)
    }

    fn note(&self, written: &str) -> Option<Note> {
        self.request.notes.get(written).cloned()
    }

    fn erlang_module(&self, name: &str) -> ErlangModule {
        self.ask(&["erlang_module", name]).unwrap_or(ErlangModule::Unknown)
    }

    fn class_names(&self) -> Vec<String> {
        // Suggestions are not worth asking for until it is certain that a name is unknown.
        if self.has_open_questions() { Vec::new() } else { self.ask(&["class_names"]).unwrap_or_default() }
    }
}
