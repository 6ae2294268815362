//! The class hierarchy as it will be once the source is loaded.

use std::collections::HashMap;

use beamtalk_ir::hierarchy::{ClassFacts, Hierarchy, MethodFacts};
use beamtalk_ir::summary::Summary;
use beamtalk_ir::unit::Options;
use beamtalk_syntax::ast::{Class, ClassRef, FieldKind, File, Method, Side};

/// It is asked by written names, and keeps the source's definitions by run-time names.
pub struct Overlay<'a> {
    options: &'a Options,
    outside: &'a dyn Hierarchy,
    classes: HashMap<&'a str, &'a Class>,
    methods: HashMap<(String, Side, &'a str), &'a Method>,
}

impl<'a> Overlay<'a> {
    pub fn new(file: &'a File, options: &'a Options, outside: &'a dyn Hierarchy) -> Self {
        let classes = file.classes.iter().map(|class| (options.run_time_name(&class.name.text), class)).collect();
        let members =
            file.classes.iter().flat_map(|class| class.methods.iter().map(|each| (class.name.text.clone(), each)));
        let standalones = file.standalones.iter().map(|standalone| (standalone.class.written(), &standalone.method));
        let methods = members.chain(standalones).map(|(class, method)| {
            ((options.run_time_name(&class).to_owned(), method.side, method.signature.selector.text.as_str()), method)
        });
        Self { options, outside, classes, methods: methods.collect() }
    }
}

impl Hierarchy for Overlay<'_> {
    fn class(&self, written: &str) -> Option<ClassFacts> {
        let name = self.options.run_time_name(written);
        let Some(class) = self.classes.get(name) else {
            return self.outside.class(name).map(|facts| ClassFacts { name: written.to_owned(), ..facts });
        };
        let names = |of_class: bool| {
            let fields = class.fields.iter().filter(|field| (field.kind == FieldKind::ClassState) == of_class);
            fields.map(|field| field.name.text.clone()).collect()
        };
        Some(ClassFacts {
            name: written.to_owned(),
            superclass: class.superclass.as_ref().map(ClassRef::written),
            modifiers: class.modifiers,
            package: self.options.package.clone(),
            native: class.native.as_ref().map(|module| module.text.clone()),
            fields: names(false),
            class_vars: names(true),
        })
    }

    fn method(&self, written: &str, side: Side, selector: &str) -> Option<MethodFacts> {
        let class = self.options.run_time_name(written);
        match self.methods.get(&(class.to_owned(), side, selector)) {
            Some(method) => {
                let summary = Summary::of(&method.body);
                Some(MethodFacts {
                    modifiers: method.modifiers,
                    writes: summary.writes.iter().map(|name| name.text.clone()).collect(),
                    self_sends: summary.self_sends.into_iter().map(str::to_owned).collect(),
                })
            }
            None if self.classes.contains_key(class) => None,
            None => self.outside.method(class, side, selector),
        }
    }
}
