//! Every place where a file names a variable, a field, a type or a selector.

use std::collections::HashMap;

use beamtalk_semantics::analysis::{Analysis, Binding, LocalId, METHOD_SELF, Origin};
use beamtalk_semantics::sends::{SendKind, erlang_call};
use beamtalk_semantics::{DefinedClass, DefinedMethod, Unit, World};
use beamtalk_syntax::ast::{
    ClassRef, Expr, ExprKind, FieldKind, Literal, Message, Name, Param, Pattern, PatternKind, Side, Signature, Span,
    Statement, Type, TypeParam,
};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    Variable {
        declaration: Span,
        is_parameter: bool,
    },
    /// `class` is the farthest ancestor that declares it.
    Field {
        class: String,
        side: Side,
        name: String,
    },
    /// A class, a protocol or an alias.
    Type(String),
    Selector(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Definition,
    /// For a selector, a Symbol that stands for it.
    Read,
    Write,
    /// To the receiver that is there.
    Send(Span),
}

#[derive(Debug, Clone)]
pub struct Mention {
    pub subject: Subject,
    pub role: Role,
    /// The name, or each keyword.
    pub parts: Vec<Span>,
}

pub(crate) fn mentions(unit: &Unit, world: &World) -> Vec<Mention> {
    let mut walk = Walk { text: unit.source, world, found: Vec::new(), owner: None, declarations: HashMap::new() };
    unit.classes.iter().for_each(|class| walk.class(class));
    unit.methods().for_each(|method| walk.method(method));
    unit.file.standalones.iter().for_each(|each| walk.class_ref(&each.class));
    for protocol in &unit.file.protocols {
        walk.type_name(&protocol.name, Role::Definition);
        protocol.extending.iter().for_each(|parent| walk.type_name(parent, Role::Read));
        walk.bounds(&protocol.type_params);
        protocol.requirements.iter().for_each(|each| walk.signature(&each.signature));
    }
    for alias in &unit.file.aliases {
        walk.type_name(&alias.name, Role::Definition);
        walk.annotation(Some(&alias.definition));
    }
    walk.enter(None);
    walk.statements(&unit.file.statements, &unit.statements);
    // A repair may have made up a name.
    walk.found.retain(|each| each.parts.iter().all(|part| part.start < part.end));
    walk.found.sort_by_key(|each| each.parts[0].start);
    walk.found
}

pub(crate) fn field_subject(world: &World, class: &str, side: Side, name: &str) -> Subject {
    let declaring = world.ancestry(class).into_iter().rfind(|each| each.variables(side).any(|own| own == name));
    Subject::Field { class: declaring.map_or(class, |each| &each.name).into(), side, name: name.into() }
}

struct Walk<'a> {
    text: &'a str,
    world: &'a World,
    found: Vec<Mention>,
    /// The class and side of the method that is being walked, and where its variables are first named.
    owner: Option<(String, Side)>,
    declarations: HashMap<LocalId, Span>,
}

impl Walk<'_> {
    fn add(&mut self, subject: Subject, role: Role, span: Span) {
        self.found.push(Mention { subject, role, parts: vec![span] });
    }

    fn enter(&mut self, owner: Option<(String, Side)>) {
        self.owner = owner;
        self.declarations.clear();
    }

    fn class(&mut self, DefinedClass { syntax: class, fields, .. }: &DefinedClass) {
        self.type_name(&class.name, Role::Definition);
        class.superclass.iter().for_each(|parent| self.class_ref(parent));
        class.superclass_arguments.iter().for_each(|argument| self.annotation(Some(argument)));
        self.bounds(&class.type_params);
        for field in fields {
            let name = &field.syntax.name;
            let side = if field.syntax.kind == FieldKind::ClassState { Side::Class } else { Side::Instance };
            self.add(field_subject(self.world, &class.name.text, side, &name.text), Role::Definition, name.span);
            self.annotation(field.syntax.annotation.as_ref());
            self.enter(None);
            field
                .syntax
                .default
                .iter()
                .for_each(|default| default.walk(&mut |expr| self.expression(expr, &field.analysis)));
        }
    }

    fn bounds(&mut self, params: &[TypeParam]) {
        params.iter().filter_map(|param| param.bound.as_ref()).for_each(|bound| self.type_name(bound, Role::Read));
    }

    fn method(&mut self, DefinedMethod { syntax, owner, analysis, .. }: &DefinedMethod) {
        self.enter(Some((owner.name.clone(), syntax.side)));
        self.signature(&syntax.signature);
        for (param, local) in syntax.signature.params.iter().zip(METHOD_SELF + 1..) {
            self.declarations.insert(local, param.name.span);
            self.add(
                Subject::Variable { declaration: param.name.span, is_parameter: true },
                Role::Definition,
                param.name.span,
            );
        }
        self.statements(&syntax.body, analysis);
    }

    fn signature(&mut self, signature: &Signature) {
        let subject = Subject::Selector(signature.selector.text.clone());
        self.found.push(Mention { subject, role: Role::Definition, parts: signature.parts.clone() });
        signature.params.iter().for_each(|param| self.annotation(param.annotation.as_ref()));
        self.annotation(signature.returns.as_ref());
    }

    fn annotation(&mut self, annotation: Option<&Type>) {
        annotation.iter().flat_map(|each| each.names()).for_each(|name| self.type_name(name, Role::Read));
    }

    fn class_ref(&mut self, class: &ClassRef) {
        self.type_name(&Name { text: class.written(), span: class.span() }, Role::Read);
    }

    fn type_name(&mut self, name: &Name, role: Role) {
        let package = name.span.text(self.text).rfind('@').map_or(0, |sign| sign as u32 + 1);
        self.add(Subject::Type(name.text.clone()), role, Span { start: name.span.start + package, ..name.span });
    }

    fn statements(&mut self, statements: &[Statement], analysis: &Analysis) {
        for statement in statements.iter().filter_map(Statement::as_expr) {
            statement.walk(&mut |expr| self.expression(expr, analysis));
        }
    }

    fn expression(&mut self, expr: &Expr, analysis: &Analysis) {
        match &expr.kind {
            ExprKind::Variable(name) => self.variable(name, Role::Read, analysis),
            ExprKind::Assign { name, annotation, .. } => {
                self.variable(name, Role::Write, analysis);
                self.annotation(annotation.as_ref());
            }
            ExprKind::Field(name) => self.field(name, Role::Read, analysis),
            ExprKind::AssignField { name, .. } => self.field(name, Role::Write, analysis),
            ExprKind::ClassRef(class) => self.class_ref(class),
            ExprKind::Block(block) => {
                for Param { name, annotation } in &block.params {
                    self.variable(name, Role::Write, analysis);
                    self.annotation(annotation.as_ref());
                }
            }
            ExprKind::Destructure { pattern, .. } => self.pattern(pattern, analysis),
            ExprKind::Match { arms, .. } => arms.iter().for_each(|arm| self.pattern(&arm.pattern, analysis)),
            _ => {
                if let Some((receiver, messages)) = expr.messages() {
                    messages.iter().for_each(|message| self.message(receiver, message, analysis));
                }
            }
        }
    }

    fn pattern(&mut self, whole: &Pattern, analysis: &Analysis) {
        whole.walk(&mut |pattern| match &pattern.kind {
            PatternKind::Variable(name) => self.variable(name, Role::Write, analysis),
            PatternKind::Typed(_, class) | PatternKind::Constructor { class, .. } => self.type_name(class, Role::Read),
            _ => {}
        });
    }

    fn variable(&mut self, name: &Name, role: Role, analysis: &Analysis) {
        match analysis.binding(name) {
            Some(Binding::Local(local)) if !analysis.locals[local].is_receiver() => {
                let declaration = *self.declarations.entry(local).or_insert(name.span);
                let is_parameter = matches!(analysis.locals[local].origin, Origin::MethodParam | Origin::BlockParam);
                let role = if declaration == name.span { Role::Definition } else { role };
                self.add(Subject::Variable { declaration, is_parameter }, role, name.span);
            }
            Some(Binding::Field(_)) => self.field(name, role, analysis),
            _ => {}
        }
    }

    fn field(&mut self, name: &Name, role: Role, analysis: &Analysis) {
        if let (Some((class, side)), Some(METHOD_SELF)) = (&self.owner, analysis.local(name)) {
            self.add(field_subject(self.world, class, *side, &name.text), role, name.span);
        }
    }

    fn message(&mut self, receiver: &Expr, message: &Message, analysis: &Analysis) {
        let names_module = analysis.send(message).is_some_and(|send| matches!(send.kind, SendKind::NamesModule));
        if names_module || erlang_call(receiver, message).is_some() {
            return;
        }
        let selector = message.selector.text.as_str();
        let (subject, parts) = (Subject::Selector(selector.into()), message.parts.clone());
        self.found.push(Mention { subject, role: Role::Send(receiver.span), parts });
        let Some(argument) = message.arguments.first().map(Expr::unparenthesised) else { return };
        match selector.split(':').next().unwrap_or_default() {
            "perform" | "respondsTo" | ">>" => self.selector_symbol(argument),
            "new" | "spawnWith" => self.field_keys(receiver, argument),
            "fieldAt" if receiver.kind == ExprKind::SelfRef => {
                self.owner.clone().into_iter().for_each(|(class, side)| self.field_symbol(&class, side, argument));
            }
            _ => {}
        }
    }

    fn selector_symbol(&mut self, symbol: &Expr) {
        let Some((name, Span { mut start, .. })) = self.symbol(symbol) else { return };
        let parts = name.split_inclusive(':').map(|keyword| {
            let part = Span { start, end: start + keyword.len() as u32 };
            start = part.end;
            part
        });
        self.found.push(Mention { subject: Subject::Selector(name.into()), role: Role::Read, parts: parts.collect() });
    }

    /// The keys in `Till spawnWith: #{#total => 0}`.
    fn field_keys(&mut self, receiver: &Expr, argument: &Expr) {
        let class = match (&receiver.unparenthesised().kind, &self.owner) {
            (ExprKind::ClassRef(class), _) => class.written(),
            (ExprKind::SelfRef | ExprKind::Super, Some((class, Side::Class))) => class.clone(),
            _ => return,
        };
        if let ExprKind::Dictionary(pairs) = &argument.kind {
            pairs.iter().for_each(|(key, _)| self.field_symbol(&class, Side::Instance, key));
        }
    }

    fn field_symbol(&mut self, class: &str, side: Side, symbol: &Expr) {
        if let Some((name, span)) = self.symbol(symbol) {
            self.add(field_subject(self.world, class, side, name), Role::Read, span);
        }
    }

    /// A Symbol's name, and where that is without `#` or quotes.
    fn symbol<'e>(&self, expr: &'e Expr) -> Option<(&'e str, Span)> {
        let ExprKind::Literal(Literal::Symbol(name)) = &expr.kind else { return None };
        let start =
            expr.span.start + expr.span.text(self.text).find(name.as_str()).filter(|_| !name.is_empty())? as u32;
        Some((name, Span { start, end: start + name.len() as u32 }))
    }
}
