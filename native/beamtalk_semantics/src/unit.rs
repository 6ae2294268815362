//! One source, with the meaning of everything in it.

use std::rc::Rc;

use beamtalk_syntax::ast::{self, File};
use beamtalk_syntax::{Diagnostic, LineIndex};
use rustc_hash::FxHashMap;

use crate::Tier;
use crate::analysis::{Analysis, Origin};
use crate::hierarchy::{Hierarchy, Owner};
use crate::interface::Class;
use crate::options::{Input, Options};
use crate::summary::Summary;
use crate::world::{Fact, Key, MethodKey, World};

pub struct Unit<'a> {
    pub source: &'a str,
    pub lines: LineIndex<'a>,
    pub options: &'a Options,
    pub file: &'a File,
    /// The world as it will be once the source is loaded.
    pub hierarchy: Hierarchy,
    pub classes: Vec<DefinedClass<'a>>,
    /// The methods after `>>` that are no member of one of `classes`.
    pub extensions: Vec<DefinedMethod<'a>>,
    /// Of the top-level statements.
    pub statements: Analysis<'a>,
}

pub struct DefinedClass<'a> {
    pub syntax: &'a ast::Class,
    pub owner: Rc<Owner>,
    /// Class variables too.
    pub fields: Vec<DefinedField<'a>>,
    pub methods: Vec<DefinedMethod<'a>>,
}

pub struct DefinedField<'a> {
    pub syntax: &'a ast::Field,
    /// Of its default. Without one it is empty.
    pub analysis: Analysis<'a>,
}

pub struct DefinedMethod<'a> {
    pub syntax: &'a ast::Method,
    pub owner: Rc<Owner>,
    /// Where `Name >>`, or else the method itself, starts.
    pub header: u32,
    pub analysis: Analysis<'a>,
    pub summary: Summary<'a>,
}

impl<'a> Unit<'a> {
    /// Any tree has a meaning, even one with errors.
    pub fn resolve(source: &'a str, file: &'a File, options: &'a Options, world: &World) -> Self {
        let mut hierarchy = Hierarchy::new(with_declarations(world.clone(), file, options));
        let mut classes: Vec<_> = file.classes.iter().map(|class| DefinedClass::new(class, &hierarchy)).collect();
        // In a file, `>>` for its own class is another way to write a member. At the prompt it is always a patch.
        let joinable = file.classes.iter().enumerate().filter(|_| matches!(options.input, Input::File | Input::Script));
        let joinable: FxHashMap<&str, usize> = joinable.map(|(place, class)| (&*class.name.text, place)).collect();
        let (mut extensions, mut owners) = (Vec::new(), FxHashMap::default());
        let params = if matches!(options.input, Input::Frame { .. }) { Origin::Session } else { Origin::MethodParam };
        for ast::Standalone { class, method } in &file.standalones {
            let name = class.written();
            let methods = joinable.get(&*name).map_or(&mut extensions, |place| &mut classes[*place].methods);
            let owner = owners.entry(name).or_insert_with_key(|name| Rc::new(hierarchy.owner(name)));
            methods.push(DefinedMethod::new(method, owner, class.span().start, params));
        }
        for method in classes.iter().flat_map(|class| &class.methods).chain(&extensions) {
            method.add_to(&mut hierarchy.world);
        }
        let statements = Analysis::of_statements(&file.statements, options);
        Self { source, lines: LineIndex::new(source), options, file, hierarchy, classes, extensions, statements }
    }

    /// Members first, then extensions.
    pub fn methods(&self) -> impl Iterator<Item = &DefinedMethod<'a>> {
        self.classes.iter().flat_map(|class| &class.methods).chain(&self.extensions)
    }

    /// Of every method, every field's default and the statements.
    pub fn analyses(&self) -> impl Iterator<Item = &Analysis<'a>> {
        let defaults = self.classes.iter().flat_map(|class| &class.fields).map(|field| &field.analysis);
        defaults.chain(self.methods().map(|method| &method.analysis)).chain([&self.statements])
    }

    /// What is wrong with the names in it.
    pub fn problems(&self) -> impl Iterator<Item = &Diagnostic> {
        self.analyses().flat_map(|analysis| &analysis.problems)
    }

    /// Patches are compiled again in full once they have taken effect. Statements with no block run only once.
    pub fn tier(&self) -> Tier {
        if self.options.debug {
            return Tier::Debug;
        }
        let is_brief = if self.extensions.is_empty() {
            !self.statements.nodes.has_block()
        } else {
            self.file.statements.is_empty()
        };
        if self.options.drafts && self.classes.is_empty() && is_brief { Tier::Draft } else { Tier::Full }
    }

    pub fn into_world(self) -> World {
        self.hierarchy.world
    }
}

/// A class that is defined again keeps none of its methods.
fn with_declarations(mut world: World, file: &File, options: &Options) -> World {
    for class in &file.classes {
        let interface = Class::of(class, options.package.as_deref());
        world.forget_methods(&interface.name);
        world.set(Key::Class(interface.name.clone()), Some(Fact::Class(interface)));
    }
    for protocol in &file.protocols {
        world.set(Key::Protocol(protocol.name.text.clone()), Some(Fact::Protocol(protocol.into())));
    }
    for alias in &file.aliases {
        world.set(Key::Alias(alias.name.text.clone()), Some(Fact::Alias(alias.into())));
    }
    world
}

impl<'a> DefinedClass<'a> {
    fn new(syntax: &'a ast::Class, hierarchy: &Hierarchy) -> Self {
        let owner = Rc::new(hierarchy.owner(&syntax.name.text));
        let field = |syntax: &'a ast::Field| DefinedField { syntax, analysis: Analysis::of_default(syntax) };
        let methods = syntax
            .methods
            .iter()
            .map(|method| DefinedMethod::new(method, &owner, method.span.start, Origin::MethodParam));
        Self { syntax, fields: syntax.fields.iter().map(field).collect(), methods: methods.collect(), owner }
    }
}

impl<'a> DefinedMethod<'a> {
    fn new(syntax: &'a ast::Method, owner: &Rc<Owner>, header: u32, params: Origin) -> Self {
        let analysis = Analysis::of_method(syntax, owner, params);
        Self { syntax, owner: Rc::clone(owner), header, summary: Summary::of(&syntax.body, &analysis), analysis }
    }

    pub fn selector(&self) -> &'a str {
        &self.syntax.signature.selector.text
    }

    fn add_to(&self, world: &mut World) {
        let key =
            MethodKey { class: self.owner.name.clone(), side: self.syntax.side, selector: self.selector().into() };
        world.set(Key::Method(key.clone()), Some(Fact::Method(self.syntax.into())));
        world.set(Key::Conduct(key), Some(Fact::Conduct(self.summary.conduct())));
    }
}
