//! Walks statements and expressions, and checks those that are not sends or patterns.

use std::collections::{HashMap, HashSet};

use beamtalk_ir::builder;
use beamtalk_syntax::ast::{
    Block, Expr, ExprKind, Message, Method, Name, Param, Side, Span, Statement, Type, TypeKind,
};
use beamtalk_syntax::nearest;

use crate::checker::Checker;
use crate::classes::updater;
use crate::creation;
use crate::problem::{Error, Warning};

const INTRINSICS: &str = "basicNew basicNewWith blockValue blockValue1 blockValue2 blockValue3 blockValueWithArguments \
    whileTrue whileFalse repeat onDo ensure class hash respondsTo fieldNames fieldAt fieldAtPut dynamicSend \
    dynamicSendWithArgs error ifNil ifNotNil ifNilIfNotNil ifNotNilIfNil erlangApply erlangModuleLookup \
    classBuilderRegister loggerDebug loggerInfo loggerWarn loggerError loggerDebugMeta loggerInfoMeta loggerWarnMeta \
    loggerErrorMeta";

/// Where an expression stands. The default is outside any method.
#[derive(Default)]
pub struct Scope<'a> {
    pub method: Option<&'a Method>,
    /// The class of `self`, if the source shows it.
    pub owner: Option<(&'a str, Side)>,
    /// Each name that the method binds, with its class if every binding shows the same one.
    pub variables: HashMap<&'a str, Option<String>>,
}

impl<'a> Scope<'a> {
    pub fn of_method(class: &'a str, method: &'a Method) -> Self {
        let mut scope = Scope { method: Some(method), owner: Some((class, method.side)), variables: HashMap::new() };
        scope.bind_parameters(&method.signature.params);
        for statement in method.body.iter().filter_map(Statement::as_expr) {
            statement.walk(&mut |expr| scope.bind_names_of(expr));
        }
        scope
    }

    fn bind_names_of(&mut self, expr: &'a Expr) {
        let patterns = match &expr.kind {
            ExprKind::Block(block) => return self.bind_parameters(&block.params),
            ExprKind::Assign { name, annotation, value } => {
                return self.bind(name, named_class(annotation).or_else(|| creation::created_class(value)));
            }
            ExprKind::Destructure { pattern, .. } => vec![pattern],
            ExprKind::Match { arms, .. } => arms.iter().map(|arm| &arm.pattern).collect(),
            _ => return,
        };
        patterns.iter().flat_map(|pattern| pattern.names()).for_each(|name| self.bind(name, None));
    }

    fn bind_parameters(&mut self, params: &'a [Param]) {
        params.iter().for_each(|param| self.bind(&param.name, named_class(&param.annotation)));
    }

    fn bind(&mut self, name: &'a Name, class: Option<String>) {
        let known = self.variables.entry(&name.text).or_insert_with(|| class.clone());
        known.take_if(|known| Some(&*known) != class.as_ref());
    }
}

fn named_class(annotation: &Option<Type>) -> Option<String> {
    match &annotation.as_ref()?.kind {
        TypeKind::Named(name, _) => Some(name.text.clone()),
        _ => None,
    }
}

impl Checker<'_> {
    pub fn statements(&mut self, statements: &[Statement], scope: &Scope) {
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

    pub fn expression(&mut self, expr: &Expr, scope: &Scope) {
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

    fn messages(&mut self, receiver: &Expr, messages: &[Message], scope: &Scope) {
        self.expression(receiver, scope);
        let built = builder::built_methods(receiver, messages);
        for method in built.iter().filter(|method| method.side == Side::Class) {
            self.built_class_method(method);
        }
        // In a method given to a ClassBuilder, `self` is not the enclosing method's.
        let in_built_method = Scope { method: scope.method, ..Scope::default() };
        for message in messages {
            self.send(receiver, message, scope);
            if message.selector.text == "asType:" {
                continue;
            }
            let gives_methods = built.iter().any(|method| message.span().contains(method.block.span));
            let scope = if gives_methods { &in_built_method } else { scope };
            message.arguments.iter().for_each(|argument| self.expression(argument, scope));
        }
    }

    fn block(&mut self, block: &Block, scope: &Scope) {
        self.parameters(&block.params);
        let with_own_self = Scope { method: scope.method, ..Scope::default() };
        let rebinds_self = block.params.iter().any(|param| param.name.text == "self");
        self.statements(&block.body, if rebinds_self { &with_own_self } else { scope });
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

    fn assignment(&mut self, name: &Name, annotation: Option<&Type>, value: &Expr, scope: &Scope) {
        self.new_name(name);
        let copies_itself = matches!(&value.kind, ExprKind::Variable(read) if read.text == name.text);
        if copies_itself && annotation.is_none() && !self.declares_field(name, scope) {
            self.report(Warning::SelfAssignment(name.text.clone()), name.span.to(value.span));
        }
    }

    /// A bare name reads such a field, so assigning it to itself makes a variable.
    fn declares_field(&self, name: &Name, scope: &Scope) -> bool {
        scope.owner.and_then(|(class, _)| self.class(class)).is_some_and(|class| class.fields.contains(&name.text))
    }

    fn field_assignment(&mut self, name: &Name, value: &Expr, span: Span, scope: &Scope) {
        self.field_use(name, scope);
        let field = name.text.clone();
        match scope.owner {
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

    fn field_use(&mut self, Name { text: name, span }: &Name, scope: &Scope) {
        let Some((class, side)) = scope.owner else { return };
        let Some(ancestry) = self.whole_ancestry(class) else { return };
        let fields = || ancestry.iter().flat_map(|class| &class.fields).map(String::as_str);
        let class_vars = || ancestry.iter().flat_map(|class| &class.class_vars).map(String::as_str);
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

    fn primitive(&mut self, intrinsic: bool, name: Option<&str>, span: Span, scope: &Scope) {
        match name {
            None if intrinsic => self.report(Error::NamelessIntrinsic, span),
            Some(name) if intrinsic && !self.in_library() && !INTRINSICS.split(' ').any(|known| known == name) => {
                let nearest = nearest(name, INTRINSICS.split(' '));
                self.report(Error::UnknownIntrinsic { name: name.into(), nearest }, span);
            }
            _ => {}
        }
        if !self.context.allow_primitives {
            self.report(Error::PrimitiveOutsideLibrary, span);
        } else if scope.method.is_none() {
            self.report(Error::PrimitiveOutsideMethod, span);
        }
    }
}
