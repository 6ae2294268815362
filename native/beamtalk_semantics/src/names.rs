//! Gives every class, protocol and alias in a tree its run-time name, so that no later stage sees a written one.

use std::collections::HashMap;

use beamtalk_syntax::ast::{
    Class, ClassRef, Expr, ExprKind, File, Message, Method, Name, Param, Pattern, PatternKind, Signature, Statement,
    TextPart, Type, TypeKind, TypeParam,
};

/// `names` goes from a written name to the run-time name, where they differ.
pub fn resolve(file: &mut File, names: &HashMap<String, String>) {
    if !names.is_empty() {
        Resolver { names }.file(file);
    }
}

pub fn resolve_method(method: &mut Method, names: &HashMap<String, String>) {
    Resolver { names }.method(method);
}

struct Resolver<'a> {
    names: &'a HashMap<String, String>,
}

impl Resolver<'_> {
    fn name(&self, name: &mut Name) {
        if let Some(run_time) = self.names.get(&name.text) {
            name.text.clone_from(run_time);
        }
    }

    fn class_ref(&self, class: &mut ClassRef) {
        if let Some(run_time) = self.names.get(&class.written()) {
            *class = ClassRef { package: None, name: Name { text: run_time.clone(), span: class.span() } };
        }
    }

    /// Nothing is its own parent, so in `Error subclass: Error` the first is the library's.
    fn parent(&self, parent: &mut Name, child: &Name) {
        match self.names.get(&format!("stdlib@{}", parent.text)) {
            Some(hidden) if parent.text == child.text => parent.text.clone_from(hidden),
            _ => self.name(parent),
        }
    }

    fn file(&self, file: &mut File) {
        file.classes.iter_mut().for_each(|class| self.class(class));
        for protocol in &mut file.protocols {
            protocol.extending.iter_mut().for_each(|parent| self.parent(parent, &protocol.name));
            self.name(&mut protocol.name);
            self.bounds(&mut protocol.type_params);
            protocol.requirements.iter_mut().for_each(|requirement| self.signature(&mut requirement.signature));
        }
        for alias in &mut file.aliases {
            self.name(&mut alias.name);
            self.annotation(&mut alias.definition);
        }
        for standalone in &mut file.standalones {
            self.class_ref(&mut standalone.class);
            self.method(&mut standalone.method);
        }
        self.statements(&mut file.statements);
    }

    fn class(&self, class: &mut Class) {
        match &mut class.superclass {
            Some(ClassRef { package: None, name }) => self.parent(name, &class.name),
            Some(qualified) => self.class_ref(qualified),
            None => {}
        }
        self.name(&mut class.name);
        class.superclass_arguments.iter_mut().for_each(|argument| self.annotation(argument));
        self.bounds(&mut class.type_params);
        for field in &mut class.fields {
            field.annotation.iter_mut().for_each(|annotation| self.annotation(annotation));
            field.default.iter_mut().for_each(|default| self.expr(default));
        }
        class.methods.iter_mut().for_each(|method| self.method(method));
    }

    fn bounds(&self, params: &mut [TypeParam]) {
        params.iter_mut().filter_map(|param| param.bound.as_mut()).for_each(|bound| self.name(bound));
    }

    fn method(&self, method: &mut Method) {
        self.signature(&mut method.signature);
        self.statements(&mut method.body);
    }

    fn signature(&self, signature: &mut Signature) {
        self.params(&mut signature.params);
        signature.returns.iter_mut().for_each(|returns| self.annotation(returns));
    }

    fn params(&self, params: &mut [Param]) {
        params.iter_mut().filter_map(|param| param.annotation.as_mut()).for_each(|each| self.annotation(each));
    }

    fn annotation(&self, annotation: &mut Type) {
        match &mut annotation.kind {
            TypeKind::Named(name, arguments) => {
                self.name(name);
                arguments.iter_mut().for_each(|argument| self.annotation(argument));
            }
            TypeKind::ClassOf(name) => self.name(name),
            TypeKind::Union(parts) | TypeKind::Intersection(parts) | TypeKind::Difference(parts) => {
                parts.iter_mut().for_each(|part| self.annotation(part));
            }
            TypeKind::Symbol(_) => {}
        }
    }

    fn statements(&self, statements: &mut [Statement]) {
        for statement in statements {
            if let Statement::Expr(expr) = statement {
                self.expr(expr);
            }
        }
    }

    fn message(&self, message: &mut Message) {
        message.arguments.iter_mut().for_each(|argument| self.expr(argument));
    }

    fn expr(&self, expr: &mut Expr) {
        match &mut expr.kind {
            ExprKind::ClassRef(class) => self.class_ref(class),
            ExprKind::Interpolation(parts) => {
                for part in parts {
                    if let TextPart::Expr(inner) = part {
                        self.expr(inner);
                    }
                }
            }
            ExprKind::Block(block) => {
                self.params(&mut block.params);
                self.statements(&mut block.body);
            }
            ExprKind::List(elements, tail) => {
                elements.iter_mut().chain(tail.as_deref_mut()).for_each(|element| self.expr(element));
            }
            ExprKind::Array(elements) | ExprKind::Tuple(elements) => {
                elements.iter_mut().for_each(|element| self.expr(element))
            }
            ExprKind::Dictionary(pairs) => {
                pairs.iter_mut().flat_map(|(key, value)| [key, value]).for_each(|each| self.expr(each));
            }
            ExprKind::Parenthesised(inner) | ExprKind::Return(inner) | ExprKind::AssignField { value: inner, .. } => {
                self.expr(inner);
            }
            ExprKind::Send(receiver, message) | ExprKind::Cast(receiver, message) => {
                self.expr(receiver);
                self.message(message);
            }
            ExprKind::Cascade(receiver, messages) => {
                self.expr(receiver);
                messages.iter_mut().for_each(|message| self.message(message));
            }
            ExprKind::Assign { annotation, value, .. } => {
                annotation.iter_mut().for_each(|annotation| self.annotation(annotation));
                self.expr(value);
            }
            ExprKind::Destructure { pattern, value } => {
                self.pattern(pattern);
                self.expr(value);
            }
            ExprKind::Match { subject, arms, .. } => {
                self.expr(subject);
                for arm in arms {
                    self.pattern(&mut arm.pattern);
                    arm.guard.iter_mut().chain([&mut arm.body]).for_each(|each| self.expr(each));
                }
            }
            ExprKind::Literal(_)
            | ExprKind::Variable(_)
            | ExprKind::SelfRef
            | ExprKind::Super
            | ExprKind::Field(_)
            | ExprKind::Primitive { .. }
            | ExprKind::Error => {}
        }
    }

    fn pattern(&self, pattern: &mut Pattern) {
        match &mut pattern.kind {
            PatternKind::Typed(_, class) => self.name(class),
            PatternKind::Constructor { class, arguments, .. } => {
                self.name(class);
                arguments.iter_mut().for_each(|argument| self.pattern(argument));
            }
            PatternKind::List(parts, tail) => {
                parts.iter_mut().chain(tail.as_deref_mut()).for_each(|part| self.pattern(part));
            }
            PatternKind::Tuple(parts) | PatternKind::Array(parts, _) => {
                parts.iter_mut().for_each(|part| self.pattern(part));
            }
            PatternKind::Map(pairs) => pairs.iter_mut().for_each(|(_, part)| self.pattern(part)),
            PatternKind::Wildcard | PatternKind::Variable(_) | PatternKind::Literal(_) | PatternKind::Binary(_) => {}
        }
    }
}
