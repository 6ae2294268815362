//! The texts whose bodies the checker can read. Of other code it knows the interfaces alone.

use std::collections::BTreeSet;
use std::sync::Arc;

use beamtalk_semantics::sends::erlang_call;
use beamtalk_semantics::{MethodKey, Options};
use beamtalk_syntax::Diagnostic;
use beamtalk_syntax::ast::{self, Expr, ExprKind, File, Literal, Side, Statement};
use rpds::HashTrieMapSync;
use rustc_hash::FxHashSet;

use crate::senders::Senders;

/// A file, an input, one method or one declaration.
pub struct Source {
    pub text: String,
    pub options: Options,
    pub file: File,
    pub(crate) has_syntax_errors: bool,
    symbols: FxHashSet<String>,
    /// Each module, function and arity that it calls directly.
    pub erlang_calls: BTreeSet<(String, String, usize)>,
}

impl Source {
    /// The tree has run-time names.
    pub fn new(text: String, options: Options, (file, errors): (File, Vec<Diagnostic>)) -> Self {
        let (mut symbols, mut erlang_calls) = (FxHashSet::default(), BTreeSet::new());
        for_each_expr(&file, &mut |expr| match &expr.kind {
            ExprKind::Literal(Literal::Symbol(name)) => drop(symbols.insert(name.clone())),
            ExprKind::Send(receiver, message) => {
                let call = erlang_call(receiver, message);
                erlang_calls.extend(call.map(|(module, name)| (module.into(), name.into(), message.arguments.len())));
            }
            _ => {}
        });
        Self { text, options, file, has_syntax_errors: !errors.is_empty(), symbols, erlang_calls }
    }

    /// Each method with the name of its class.
    pub fn methods(&self) -> impl Iterator<Item = (&str, &ast::Method)> {
        let members =
            self.file.classes.iter().flat_map(|class| class.methods.iter().map(|own| (&*class.name.text, own)));
        members.chain(self.file.standalones.iter().map(|each| (&*each.class.name.text, &each.method)))
    }
}

pub(crate) fn for_each_expr<'a>(file: &'a File, visit: &mut impl FnMut(&'a Expr)) {
    let members = file.classes.iter().flat_map(|class| &class.methods);
    let bodies = members.chain(file.standalones.iter().map(|each| &each.method)).flat_map(|method| &method.body);
    let defaults = file.classes.iter().flat_map(|class| &class.fields).filter_map(|field| field.default.as_ref());
    bodies.chain(&file.statements).filter_map(Statement::as_expr).chain(defaults).for_each(|expr| expr.walk(visit));
}

pub(crate) fn method_key(class: &str, side: Side, selector: &str) -> MethodKey {
    MethodKey { class: class.into(), side, selector: selector.into() }
}

fn key_of((class, method): (&str, &ast::Method)) -> MethodKey {
    method_key(class, method.side, &method.signature.selector.text)
}

/// A clone shares all that it has not changed.
#[derive(Clone, Default)]
pub struct Sources {
    named: HashTrieMapSync<String, Arc<Source>>,
    classes: HashTrieMapSync<String, Arc<Source>>,
    /// With the name of the source.
    methods: HashTrieMapSync<MethodKey, (String, Arc<Source>)>,
    pub(crate) senders: Senders,
}

impl Sources {
    /// `name` is the caller's for this text, and `None` takes it away. Of two definitions the later holds.
    pub fn set(&mut self, name: &str, source: Option<Arc<Source>>) {
        if let Some(old) = self.named.get(name).cloned() {
            let is_old = |held: Option<&Arc<Source>>| held.is_some_and(|held| Arc::ptr_eq(held, &old));
            for class in &old.file.classes {
                if is_old(self.classes.get(&class.name.text)) {
                    self.classes.remove_mut(&class.name.text);
                }
            }
            for key in old.methods().map(key_of) {
                if is_old(self.methods.get(&key).map(|(_, source)| source)) {
                    self.methods.remove_mut(&key);
                }
            }
            self.senders.remove(name, &old);
            self.named.remove_mut(name);
        }
        let Some(source) = source else { return };
        source.file.classes.iter().for_each(|class| self.classes.insert_mut(class.name.text.clone(), source.clone()));
        source.methods().for_each(|method| self.methods.insert_mut(key_of(method), (name.into(), source.clone())));
        self.senders.add(name, &source);
        self.named.insert_mut(name.into(), source);
    }

    pub fn get(&self, name: &str) -> Option<&Source> {
        self.named.get(name).map(Arc::as_ref)
    }

    /// In no order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Source)> {
        self.named.iter().map(|(name, source)| (name.as_str(), source.as_ref()))
    }

    pub(crate) fn have_symbol(&self, name: &str) -> bool {
        self.iter().any(|(_, source)| source.symbols.contains(name))
    }

    pub(crate) fn class(&self, name: &str) -> Option<(&Source, &ast::Class)> {
        let source = self.classes.get(name)?;
        Some((source, source.file.classes.iter().rfind(|class| class.name.text == name)?))
    }

    pub(crate) fn of_method(&self, class: &str, side: Side, selector: &str) -> Option<&Source> {
        self.named_method(class, side, selector).map(|(_, source)| source)
    }

    pub(crate) fn named_method(&self, class: &str, side: Side, selector: &str) -> Option<(&str, &Source)> {
        self.methods.get(&method_key(class, side, selector)).map(|(name, source)| (name.as_str(), source.as_ref()))
    }
}
