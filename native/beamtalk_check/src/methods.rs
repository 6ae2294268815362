//! Checks a method against the class that it stands in.

use beamtalk_semantics::interface::Type;
use beamtalk_semantics::selectors::{self, Control, Mark, Row, Treatment};
use beamtalk_semantics::{DefinedMethod, Input, Kind, LIBRARY, summary};
use beamtalk_syntax::ast::{Expr, ExprKind, Literal, Method, Side, Span, Statement, TypeKind};

use crate::bodies::Scope;
use crate::checker::Checker;
use crate::problem::{Error, Warning};

const ERLANG_RESERVED_WORDS: [&str; 29] = [
    "after", "and", "andalso", "band", "begin", "bnot", "bor", "bsl", "bsr", "bxor", "case", "catch", "cond", "div",
    "else", "end", "fun", "if", "let", "maybe", "not", "of", "or", "orelse", "receive", "rem", "try", "when", "xor",
];

impl Checker<'_> {
    pub fn method(&mut self, defined: &DefinedMethod) {
        let (class, method) = (&defined.owner.name, defined.syntax);
        method.expects.iter().for_each(|expect| self.expect(expect));
        self.parameters(&method.signature.params);
        self.method_types(class, method);
        self.statements(&method.body, Scope::of_method(defined));
        if summary::is_delegate(method) {
            self.delegation(class, method);
        }
        if method.side == Side::Class {
            self.supervision(class, method);
        }
        if !self.in_library() {
            self.overriding(class, method);
            self.nil_answer(class, method);
            self.print_on(class, method);
        }
    }

    fn overriding(&mut self, class: &str, method: &Method) {
        let selector = &method.signature.selector;
        if selectors::lookup(&selector.text).is_some_and(|row| matches!(row.treatment, Treatment::Equality(_))) {
            return self.report(Error::EqualityMethod(selector.text.clone()), selector.span);
        }
        let Some(facts) = self.class(class) else { return };
        if facts.package.as_deref() == Some(LIBRARY) {
            return self.library_extension(class, method);
        }
        let inherited =
            facts.superclass.as_ref().and_then(|above| self.hierarchy.lookup(above, method.side, &selector.text));
        // Every Value class has a `new` and a `new:` of its own, which a written one replaces.
        let is_generated = |owner: &str| owner == "Value" && method.side == Side::Class;
        if let Some((owner, facts)) = inherited
            && facts.modifiers.sealed
            && owner.name != class
            && !is_generated(&owner.name)
        {
            let problem = Error::SealedMethod { owner: owner.name.clone(), selector: selector.text.clone() };
            self.report(problem, selector.span);
        } else {
            self.unreached(&selector.text, selector.span);
        }
    }

    /// It may have the name of a sealed method, since the library may have gained that after the program was written.
    fn library_extension(&mut self, class: &str, method: &Method) {
        let selector = &method.signature.selector;
        let is_bypassed = |row: &Row| method.side == Side::Instance && row.bypasses(class);
        // A running system refuses such a patch.
        if self.unit.options.input == Input::File && selectors::lookup(&selector.text).is_some_and(is_bypassed) {
            self.report(Warning::NeverReached(selector.text.clone()), selector.span);
        } else if method.side == Side::Class || selectors::has(&selector.text, Mark::ForeignEquality) {
            self.unreached(&selector.text, selector.span);
        }
    }

    /// Warns of a method or a getter that no direct send will reach.
    pub fn unreached(&mut self, selector: &str, span: Span) {
        let is_ignored = |row: &Row| match row.treatment {
            // The messages of a block are really sent to any other receiver.
            Treatment::Control(control) => matches!(control, Control::NilTest(..)),
            _ => row.is_never_looked_up(),
        };
        if selectors::lookup(selector).is_some_and(is_ignored) {
            self.report(Warning::NeverReached(selector.into()), span);
        } else if selectors::has(selector, Mark::ForeignEquality) {
            self.report(Warning::ForeignEquality(selector.into()), span);
        }
    }

    fn nil_answer(&mut self, class: &str, method: &Method) {
        let Some(returns) = &method.signature.returns else { return };
        let mut annotations = method.signature.params.iter().filter_map(|param| param.annotation.as_ref());
        let is_pointless = matches!(&returns.kind, TypeKind::Named(name, _) if name.text == "Nil")
            && method.side == Side::Instance
            && !annotations.any(|annotation| annotation.names().iter().any(|name| name.text == "Block"))
            && !summary::is_self_send(method, "subclassResponsibility")
            && self.is_immutable(class)
            && !self.holds_a_handle(class)
            && self.class(class).is_some_and(|facts| facts.package.as_deref() != Some(LIBRARY));
        if is_pointless {
            self.report(Error::ValueAnswersNil(method.signature.selector.text.clone()), returns.span);
        }
    }

    /// Whether a field is declared as an actor, a socket, a file or the like, through which a method has effects.
    fn holds_a_handle(&self, class: &str) -> bool {
        let ancestry = self.hierarchy.ancestry(class);
        let mut types = ancestry.iter().flat_map(|facts| &facts.fields).filter_map(|field| field.annotation.as_ref());
        types.any(|annotation| self.is_handle(annotation))
    }

    fn is_handle(&self, annotation: &Type) -> bool {
        match annotation {
            Type::Named(name, _) => self.class(name).is_some_and(|facts| match self.kind(name) {
                Some(Kind::Actor) => true,
                Some(Kind::Object) => facts.native.is_some(),
                Some(Kind::Value) | None => false,
            }),
            Type::Union(parts) | Type::Intersection(parts) => parts.iter().any(|part| self.is_handle(part)),
            Type::ClassOf(_) | Type::Symbol(_) | Type::Difference(_) => false,
        }
    }

    fn delegation(&mut self, class: &str, method: &Method) {
        if self.class(class).is_none_or(|facts| facts.native.is_none()) {
            return;
        }
        let selector = &method.signature.selector;
        let function = selector.text.split(':').next().unwrap_or_default();
        if ERLANG_RESERVED_WORDS.contains(&function) && self.kind(class) != Some(Kind::Actor) && !self.in_library() {
            self.report(Error::ReservedFunction(function.into()), selector.span);
        }
        if method.signature.returns.is_none() {
            self.report(Warning::UntypedDelegate(selector.text.clone()), selector.span);
        }
    }

    fn supervision(&mut self, class: &str, method: &Method) {
        let Some(answer) = answer(method) else { return };
        match (method.signature.selector.text.as_str(), &answer.kind) {
            ("supervisionPolicy", ExprKind::Literal(Literal::Symbol(policy)))
                if matches!(policy.as_str(), "permanent" | "transient" | "temporary") => {}
            ("supervisionPolicy", ExprKind::Literal(_)) => {
                self.report(Error::BadPolicy(self.text(answer.span).into()), answer.span);
            }
            ("children", ExprKind::List(children, _) | ExprKind::Array(children))
                if self.descends_from(class, "Supervisor") =>
            {
                children.iter().for_each(|child| self.supervised_child(child));
            }
            ("childClass", _) if self.descends_from(class, "DynamicSupervisor") => self.supervised_child(answer),
            _ => {}
        }
    }

    fn supervised_child(&mut self, child: &Expr) {
        let ExprKind::ClassRef(class) = &child.kind else { return };
        let class = class.written();
        if self.kind(&class) == Some(Kind::Actor) && !self.overrides(&class, "supervisionPolicy") {
            self.report(Warning::DefaultPolicy(class), child.span);
        }
    }
}

/// The expression whose value the method's last statement gives.
fn answer(method: &Method) -> Option<&Expr> {
    let last = method.body.iter().rev().find_map(Statement::as_expr)?;
    Some(if let ExprKind::Return(value) = &last.kind { value.unparenthesised() } else { last.unparenthesised() })
}
