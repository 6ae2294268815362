//! Checks what classes and methods declare, apart from their bodies.

use std::rc::Rc;

use beamtalk_semantics::summary;
use beamtalk_syntax::Diagnostic;
use beamtalk_syntax::ast::{self, ExprKind, Side, Signature, Span, TypeKind};

use crate::Source;
use crate::checker::Checker;
use crate::classes::{ROOTS, is_library};
use crate::codes::{BAD_OVERRIDE, BAD_TYPE, MISSING_ANNOTATION, UNIMPLEMENTED};
use crate::display::{counted, method_name, plain};
use crate::explain::origin_of;
use crate::lookup::{Callee, Sort};
use crate::relate::Fit;
use crate::sources::for_each_expr;
use crate::ty::{Origin, Type};
use crate::written::Scope;

const BUILT_IN: [&str; 6] = ["Never", "Dynamic", "Self", "Nil", "true", "false"];

pub fn check<'a>(checker: &Checker<'a>, source: &'a Source) -> Vec<Diagnostic> {
    let mut all = Declarations { checker, source, found: Vec::new() };
    source.file.classes.iter().for_each(|class| all.class(class));
    source.methods().for_each(|(class, method)| all.method(class, method));
    source.file.aliases.iter().for_each(|alias| all.annotation(&alias.definition));
    source
        .file
        .protocols
        .iter()
        .flat_map(|protocol| &protocol.requirements)
        .for_each(|each| all.signature(&each.signature));
    for_each_expr(&source.file, &mut |expr| match &expr.kind {
        ExprKind::Assign { annotation: Some(annotation), .. } => all.annotation(annotation),
        ExprKind::Block(block) => {
            block.params.iter().flat_map(|param| &param.annotation).for_each(|each| all.annotation(each))
        }
        _ => {}
    });
    all.found
}

struct Declarations<'a, 'c> {
    checker: &'c Checker<'a>,
    source: &'a Source,
    found: Vec<Diagnostic>,
}

impl<'a> Declarations<'a, '_> {
    fn class(&mut self, class: &'a ast::Class) {
        let name = class.name.text.as_str();
        if let Some(parent) = &class.superclass {
            self.arguments(&parent.name.text, &class.superclass_arguments, parent.span());
        }
        for field in &class.fields {
            match &field.annotation {
                Some(annotation) => self.annotation(annotation),
                None if self.checker.is_typed(name) => {
                    let example = format!("{} :: Type", field.name.text);
                    self.missing(name, &format!("The field '{}'", field.name.text), field.name.span, &example);
                }
                None => {}
            }
        }
        if !class.modifiers.is_abstract && self.checker.subclasses(name).is_empty() {
            self.unimplemented(class);
        }
    }

    fn unimplemented(&mut self, class: &'a ast::Class) {
        let (checker, name) = (self.checker, class.name.text.as_str());
        let mut stubs = Vec::new();
        for side in [Side::Instance, Side::Class].into_iter().filter(|side| !checker.is_open(name, *side)) {
            for owner in checker.ancestry(name).iter().skip(1).filter(|owner| !ROOTS.contains(&owner.name.as_str())) {
                let is_stub =
                    |it: &Rc<Callee>| it.id.0 == owner.name && it.sort == Sort::Stub { is_for_subclass: true };
                let selectors = checker.written_selectors(&owner.name, side).into_iter();
                stubs.extend(
                    selectors.filter_map(|each| Some(checker.inherited((name, side, each)).filter(is_stub)?.id)),
                );
            }
        }
        let Some(first) = stubs.first() else { return };
        let listed = stubs.iter().map(|(_, _, selector)| format!("'{selector}'")).collect::<Vec<_>>().join(", ");
        let message =
            format!("{} does not define {listed}, which {} leaves to its subclasses", plain(name), plain(first.0));
        let help = format!("define {}, or make the class `abstract`", method_name(name, first.1, first.2));
        let mut finding = Diagnostic::finding(UNIMPLEMENTED, message, class.name.span).with_help(help);
        for (source, stub) in stubs.iter().filter_map(|id| checker.syntax(*id)) {
            finding = checker.pointing(finding, self.source, (source, stub.signature.span), "left open here".into());
        }
        self.found.push(finding);
    }

    fn method(&mut self, class: &'a str, method: &'a ast::Method) {
        let signature = &method.signature;
        self.signature(signature);
        let is_extension_of_library =
            !self.source.options.is_library() && self.checker.class(class).is_some_and(is_library);
        if self.checker.is_typed(class) && !is_extension_of_library && summary::primitive(method).is_none() {
            for param in signature.params.iter().filter(|param| param.annotation.is_none()) {
                let name = &param.name;
                self.missing(
                    class,
                    &format!("The parameter '{}'", name.text),
                    name.span,
                    &format!("{} :: Type", name.text),
                );
            }
            if signature.returns.is_none() {
                let answer = self.checker.body(self.source, class, method).answer.clone();
                let example = format!("-> {}", if answer.is_dynamic() { "Type".into() } else { answer.to_string() });
                self.missing(
                    class,
                    &format!("The result of '{}'", signature.selector.text),
                    signature.selector.span,
                    &example,
                );
            }
        }
        if method.side == Side::Instance && signature.selector.text != "initialize" {
            self.overriding(class, signature);
        }
    }

    fn missing(&mut self, class: &str, subject: &str, span: Span, example: &str) {
        let message = format!("{subject} has no annotation, and {} is a typed class", plain(class));
        let help = format!("write `{example}`, or `Dynamic` for the type if it may be anything");
        self.found.push(Diagnostic::finding(MISSING_ANNOTATION, message, span).with_help(help));
    }

    fn overriding(&mut self, class: &'a str, signature: &'a Signature) -> Option<()> {
        let checker = self.checker;
        let parent = checker.class(class)?.superclass.as_deref()?;
        let inherited =
            checker.inherited((parent, Side::Instance, &signature.selector.text)).filter(|it| !it.is_library)?;
        let bindings = checker.bindings(&checker.own_instance(class), inherited.id.0);
        let name = method_name(inherited.id.0, Side::Instance, inherited.id.2);
        let params =
            signature.params.iter().zip(&inherited.params).map(|(own, (_, other))| (&own.annotation, other, true));
        for (annotation, declared, is_parameter) in params.chain([(&signature.returns, &inherited.returns, false)]) {
            let (Some(annotation), Some(declared)) = (annotation, declared) else { continue };
            let own = checker.annotated(annotation, checker.scope(class, Origin::Nowhere));
            let wanted = checker.demanded(declared, &bindings);
            let message = match checker.fit(&own, &wanted) {
                Fit::Fails if is_parameter && checker.fails(&wanted, &own) => {
                    format!("This override takes {own}, but senders of {name} give it {wanted}")
                }
                Fit::Fails | Fit::Partly(_) if !is_parameter => {
                    format!("This override answers {own}, but {name} promises {wanted}")
                }
                _ => continue,
            };
            let help = format!("write `{wanted}` here, or widen the annotation of {name}");
            let finding = Diagnostic::finding(BAD_OVERRIDE, message, annotation.span).with_help(help);
            self.found.push(checker.wanted_from(
                finding,
                self.source,
                origin_of(declared).unwrap_or_default(),
                &wanted,
            ));
        }
        None
    }

    fn signature(&mut self, signature: &'a Signature) {
        let params = signature.params.iter().flat_map(|param| &param.annotation);
        params.chain(&signature.returns).for_each(|annotation| self.annotation(annotation));
    }

    fn annotation(&mut self, annotation: &'a ast::Type) {
        match &annotation.kind {
            TypeKind::Named(name, arguments) => {
                self.misspelt(name);
                self.arguments(&name.text, arguments, annotation.span);
            }
            TypeKind::ClassOf(name) => self.misspelt(name),
            TypeKind::Union(parts) | TypeKind::Intersection(parts) | TypeKind::Difference(parts) => {
                parts.iter().for_each(|part| self.annotation(part));
            }
            TypeKind::Symbol(_) => {}
        }
    }

    /// An unknown name may be of a class that is loaded later, unless it is one edit away from a known one.
    fn misspelt(&mut self, name: &'a ast::Name) {
        let (checker, file, text) = (self.checker, &self.source.file, name.text.as_str());
        if text.len() < 4
            || checker.class(text).is_some()
            || checker.alias(text).is_some()
            || checker.protocol(text).is_some()
            || BUILT_IN.contains(&text)
        {
            return;
        }
        let classes = file
            .classes
            .iter()
            .map(|class| class.name.text.as_str())
            .chain(self.source.methods().map(|(class, _)| class));
        let of_classes = classes.filter_map(|class| checker.class(class)).flat_map(|class| &class.type_params);
        let of_protocols =
            file.protocols.iter().filter_map(|it| checker.protocol(&it.name.text)).flat_map(|it| &it.type_params);
        let params = of_classes.chain(of_protocols).map(|param| param.name.as_str());
        let known = checker.world.subjects().map(plain).chain(BUILT_IN).chain(params);
        let close = known.filter(|each| each.len().abs_diff(plain(text).len()) <= 1);
        if let Some((1, near)) = close.map(|each| (strsim::osa_distance(each, plain(text)), each)).min() {
            let message = format!("No type is called '{}', so nothing is checked against it", plain(text));
            let finding =
                Diagnostic::finding(BAD_TYPE, message, name.span).with_help(format!("did you mean '{near}'?"));
            self.found.push(finding.with_fix(format!("Write {near}"), [(name.span, near.to_owned())]));
        }
    }

    fn arguments(&mut self, name: &'a str, arguments: &'a [ast::Type], span: Span) {
        arguments.iter().for_each(|argument| self.annotation(argument));
        let checker = self.checker;
        let Some(class) = checker.class(name).filter(|_| !arguments.is_empty() && !matches!(name, "Block" | "Tuple"))
        else {
            return;
        };
        let (params, name) = (&class.type_params, plain(name));
        if params.len() != arguments.len() {
            let names: Vec<&str> = params.iter().map(|param| param.name.as_str()).collect();
            let example = if names.is_empty() { name.into() } else { format!("{name}({})", names.join(", ")) };
            let message =
                format!("{name} takes {}, but is given {}", counted(params.len(), "type argument"), arguments.len());
            return self
                .found
                .push(Diagnostic::finding(BAD_TYPE, message, span).with_help(format!("its form is `{example}`")));
        }
        for (param, argument) in params.iter().zip(arguments) {
            let bound = param.bound.as_ref().map_or_else(Type::dynamic, |bound| checker.named(bound, Scope::default()));
            let given = checker.annotated(argument, Scope::default());
            if checker.fails(&given, &bound) {
                let message = format!("The parameter {} of {name} must be {bound}, and {given} is not", param.name);
                let finding = Diagnostic::finding(BAD_TYPE, message, argument.span);
                self.found.push(Diagnostic { help: checker.lacks_of_protocol(&given, &bound), ..finding });
            }
        }
    }
}
