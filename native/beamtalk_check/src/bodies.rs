//! Walks statements and expressions, and checks those that are not sends or patterns.

use std::collections::HashSet;

use beamtalk_semantics::analysis::{Analysis, Binding, LocalId, METHOD_SELF};
use beamtalk_semantics::selectors::{Row, TABLE};
use beamtalk_semantics::{DefinedMethod, summary};
use beamtalk_syntax::ast::{Block, Expr, ExprKind, Message, Name, Param, Side, Span, Statement, Type};
use beamtalk_syntax::nearest;

use crate::checker::Checker;
use crate::classes::updater;
use crate::problem::{Error, Warning};

/// The body that an expression stands in.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub method: Option<&'a DefinedMethod<'a>>,
    pub analysis: &'a Analysis<'a>,
}

impl<'a> Scope<'a> {
    pub fn of_method(method: &'a DefinedMethod<'a>) -> Self {
        Self { method: Some(method), analysis: &method.analysis }
    }

    pub fn outside_method(analysis: &'a Analysis<'a>) -> Self {
        Self { method: None, analysis }
    }

    /// The method, if this variable is its `self`.
    pub fn method_of(self, object: Option<LocalId>) -> Option<&'a DefinedMethod<'a>> {
        self.method.filter(|_| object == Some(METHOD_SELF))
    }

    /// The class and side of such a `self`.
    pub fn owner_of(self, object: Option<LocalId>) -> Option<(&'a str, Side)> {
        self.method_of(object).map(|method| (method.owner.name.as_str(), method.syntax.side))
    }
}

impl Checker<'_> {
    pub fn statements(&mut self, statements: &[Statement], scope: Scope) {
        for statement in statements {
            match statement {
                Statement::Expect(expect) => self.expect(expect),
                Statement::Expr(expr) => {
                    self.expression(expr, scope);
                    self.commented_divisor(expr, scope);
                }
            }
        }
        let expressions = statements.iter().filter_map(Statement::as_expr);
        if let Some(dead) = expressions.skip_while(|expr| !matches!(expr.kind, ExprKind::Return(_))).nth(1) {
            self.report(Warning::Unreachable, dead.span);
        }
    }

    pub fn expression(&mut self, expr: &Expr, scope: Scope) {
        match &expr.kind {
            ExprKind::Block(block) => return self.block(block, scope),
            ExprKind::Send(receiver, message) => return self.messages(receiver, std::slice::from_ref(message), scope),
            ExprKind::Cascade(receiver, messages) => return self.messages(receiver, messages, scope),
            ExprKind::Cast(receiver, message) => {
                self.cast(receiver, scope);
                return self.messages(receiver, std::slice::from_ref(message), scope);
            }
            ExprKind::ClassRef(class) => self.class_reference(class),
            ExprKind::Interpolation(parts) => self.interpolated_counts(parts),
            ExprKind::Field(name) => self.field_use(name, scope),
            ExprKind::AssignField { name, value } => self.field_assignment(name, value, expr.span, scope),
            ExprKind::Assign { name, annotation, value } => self.assignment(name, annotation.as_ref(), value, scope),
            ExprKind::Destructure { pattern, .. } => self.destructuring(pattern),
            ExprKind::Match { arms, .. } => self.arms(arms, expr.span),
            ExprKind::Primitive { intrinsic, name } => self.primitive(*intrinsic, name.as_deref(), expr.span, scope),
            _ => {}
        }
        expr.for_each_child(&mut |child| self.expression(child, scope));
    }

    fn messages(&mut self, receiver: &Expr, messages: &[Message], scope: Scope) {
        self.expression(receiver, scope);
        for message in messages {
            let send = scope.analysis.send(message).expect("every message that is evaluated has been resolved");
            self.send(receiver, send, message, scope);
            if send.evaluates_arguments() {
                message.arguments.iter().for_each(|argument| self.expression(argument, scope));
            }
        }
    }

    fn block(&mut self, block: &Block, scope: Scope) {
        if let Some(built) = scope.analysis.built_method(block) {
            self.built_method(built);
        }
        self.parameters(&block.params);
        self.statements(&block.body, scope);
    }

    pub fn parameters(&mut self, params: &[Param]) {
        let mut seen = HashSet::new();
        for Param { name, .. } in params {
            self.new_name(name);
            if !name.text.starts_with('_') && !seen.insert(&name.text) {
                self.report(Error::DuplicateParameter(name.text.clone()), name.span);
            }
        }
    }

    pub fn new_name(&mut self, name: &Name) {
        if name.text.starts_with("__") {
            self.report(Error::ReservedName(name.text.clone()), name.span);
        }
    }

    fn assignment(&mut self, name: &Name, annotation: Option<&Type>, value: &Expr, scope: Scope) {
        self.new_name(name);
        // The bare name of a field is not the variable, so assigning that makes one.
        let is_same = |read| matches!(scope.analysis.binding(read), same @ Some(Binding::Local(_)) if same == scope.analysis.binding(name));
        if annotation.is_none() && matches!(&value.kind, ExprKind::Variable(read) if is_same(read)) {
            self.report(Warning::SelfAssignment(name.text.clone()), name.span.to(value.span));
        }
    }

    fn field_assignment(&mut self, name: &Name, value: &Expr, span: Span, scope: Scope) {
        self.field_use(name, scope);
        let field = name.text.clone();
        match scope.owner_of(scope.analysis.local(name)) {
            Some((class, Side::Instance)) if self.is_immutable(class) => {
                let problem = Error::AssignsValueField { class: class.into(), updater: updater(&field), field };
                self.report(problem, span.to(name.span));
            }
            _ if matches!(&value.kind, ExprKind::Field(read) if read.text == field) => {
                self.report(Warning::SelfAssignment(format!("self.{field}")), span);
            }
            _ => {}
        }
    }

    fn field_use(&mut self, field: &Name, scope: Scope) {
        let Some((class, side)) = scope.owner_of(scope.analysis.local(field)) else { return };
        let Some(ancestry) = self.whole_ancestry(class) else { return };
        let Name { text: name, span } = field;
        let fields = || ancestry.iter().flat_map(|class| class.variables(Side::Instance));
        let class_vars = || ancestry.iter().flat_map(|class| class.variables(Side::Class));
        let is_class_var = class_vars().any(|declared| declared == name);
        let (class, name) = (class.to_owned(), name.clone());
        match side {
            Side::Class if is_class_var => {}
            Side::Class => {
                self.report(Error::NotAClassVariable { nearest: nearest(&name, class_vars()), class, name }, *span);
            }
            Side::Instance if fields().any(|declared| declared == name) => {}
            Side::Instance if is_class_var => self.report(Warning::ClassVariableInInstance { class, name }, *span),
            // A subclass, `new:` or Erlang may supply any field, so only a likely misspelling is worth a warning.
            Side::Instance => {
                if let nearest @ Some(_) = nearest(&name, fields()) {
                    self.report(Warning::UnknownField { class, name, nearest }, *span);
                }
            }
        }
    }

    fn primitive(&mut self, intrinsic: bool, name: Option<&str>, span: Span, scope: Scope) {
        // Outside the library the compiler knows only those that compiled code calls, and the methods behind them.
        let known = || TABLE.iter().filter(|row| row.intrinsic_name().is_some()).flat_map(intrinsic_names);
        match name {
            None if intrinsic => self.report(Error::NamelessIntrinsic, span),
            Some(name) if intrinsic && !self.in_library() && !known().any(|known| known == name) => {
                self.report(Error::UnknownIntrinsic { name: name.into(), nearest: nearest(name, known()) }, span);
            }
            _ => {}
        }
        if !self.unit.options.allow_primitives {
            self.report(Error::PrimitiveOutsideLibrary, span);
        } else if scope.method.is_none() {
            self.report(Error::PrimitiveOutsideMethod, span);
        } else if scope.method.is_some_and(|method| summary::primitive(method.syntax).is_none()) {
            self.report(Error::PrimitiveBesideCode, span);
        }
    }
}

fn intrinsic_names(row: &Row) -> impl Iterator<Item = &'static str> {
    row.intrinsic_name().into_iter().chain(row.selector.split(':').next())
}
