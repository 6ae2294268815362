//! Checks what a file declares, each class's header and its fields.

use std::collections::{HashMap, HashSet};

use beamtalk_semantics::{DefinedClass, DefinedField, Input, Kind};
use beamtalk_syntax::ast::{Class, Field, FieldKind, Side};

use crate::bodies::Scope;
use crate::checker::Checker;
use crate::problem::{Error, Warning};

impl Checker<'_> {
    pub fn declarations(&mut self) {
        let file = self.file;
        if self.unit.options.input != Input::Script {
            self.one_declaration();
        }
        for span in &file.stray_docs {
            self.report(Warning::StrayDoc, *span);
        }
        for class in &self.unit.classes {
            self.header(class.syntax);
            self.fields(class);
        }
        if !matches!(self.unit.options.input, Input::Method { .. }) {
            file.standalones.iter().for_each(|standalone| self.class_reference(&standalone.class));
        }

        let mut defined = HashSet::new();
        for method in self.unit.methods() {
            self.method(method);
            let (class, side, selector) = (&method.owner.name, method.syntax.side, &method.syntax.signature.selector);
            if !defined.insert((class, side, &selector.text)) {
                let class = if side == Side::Class { format!("{class} class") } else { class.clone() };
                self.report(Error::DuplicateMethod { class, selector: selector.text.clone() }, selector.span);
            }
        }
    }

    fn one_declaration(&mut self) {
        let file = self.file;
        for class in file.classes.iter().skip(1) {
            self.report(Error::SecondClass, class.name.span);
        }
        for protocol in file.protocols.iter().skip(1) {
            self.report(Error::SecondProtocol, protocol.name.span);
        }
        if let (Some(class), Some(protocol)) = (file.classes.first(), file.protocols.first()) {
            self.report(Error::ClassAndProtocol, class.name.span.max(protocol.name.span));
        }
    }

    fn header(&mut self, class: &Class) {
        let name = &class.name.text;
        if name == "Self" {
            self.report(Error::NamedSelf, class.name.span);
        }
        if let Some(superclass) = &class.superclass {
            let written = superclass.written();
            self.class_reference(superclass);
            if self.descends_from(&written, name) {
                self.report(Error::OwnAncestor(name.clone()), superclass.span());
            } else if !self.in_library() && self.class(&written).is_some_and(|facts| facts.modifiers.sealed) {
                self.report(Error::SealedClass(written), superclass.span());
            }
        }
        if let (Some(scope), Some(kind @ (Kind::Value | Kind::Actor))) = (&class.handle_scope, self.kind(name)) {
            self.report(Warning::NeedlessHandleScope(kind, name.clone()), scope.span);
        }
    }

    fn fields(&mut self, DefinedClass { syntax: class, fields, .. }: &DefinedClass) {
        let kind = self.kind(&class.name.text);
        let mut declared: HashMap<(bool, String), &str> = HashMap::new();
        for DefinedField { syntax: field, analysis } in fields {
            let name = &field.name.text;
            field.expects.iter().for_each(|expect| self.expect(expect));
            field.default.iter().for_each(|default| self.expression(default, Scope::outside_method(analysis)));
            self.new_name(&field.name);
            if let Some(kind) = kind {
                self.field_keyword(class, kind, field);
            }
            let has_updater = field.kind == FieldKind::Field;
            if has_updater && !self.in_library() {
                self.unreached(name, field.name.span);
            }
            let key = if has_updater { updater(name) } else { name.clone() };
            match declared.insert((field.kind == FieldKind::ClassState, key), name) {
                Some(first) if has_updater => {
                    let clash =
                        Error::SameUpdater { first: first.into(), second: name.clone(), selector: updater(name) };
                    self.report(clash, field.name.span);
                }
                Some(_) => self.report(Warning::DuplicateField(name.clone()), field.name.span),
                None => {}
            }
        }
    }

    fn field_keyword(&mut self, class: &Class, kind: Kind, field: &Field) {
        let name = class.name.text.clone();
        let is_exception = self.descends_from(&name, "Exception");
        let problem = match (field.kind, kind) {
            (FieldKind::State, Kind::Actor) if class.native.is_some() => Error::NativeState(name),
            (FieldKind::ClassState, _) | (FieldKind::State, Kind::Actor) | (FieldKind::Field, Kind::Value) => return,
            // The library's handles keep fields in their maps.
            (_, Kind::Object) if self.in_library() => return,
            (FieldKind::Field, _) if is_exception && matches!(field.name.text.as_str(), "error" | "stacktrace") => {
                Error::ExceptionField(field.name.text.clone())
            }
            (FieldKind::Field, _) if is_exception => return,
            (FieldKind::State, _) if is_exception => {
                Error::WrongFieldKeyword { class: name, kind: Kind::Value, keyword: "state:" }
            }
            (FieldKind::State, _) => Error::WrongFieldKeyword { class: name, kind, keyword: "state:" },
            (FieldKind::Field, _) => Error::WrongFieldKeyword { class: name, kind, keyword: "field:" },
        };
        self.report(problem, field.span.to(field.name.span));
    }
}

/// The selector that answers a copy of a Value with this field changed.
pub fn updater(field: &str) -> String {
    format!("with{}{}:", field[..1].to_ascii_uppercase(), &field[1..])
}
