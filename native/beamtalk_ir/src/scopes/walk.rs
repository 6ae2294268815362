//! Walks the syntax tree for scope analysis, in the order of evaluation.

use beamtalk_syntax::ast::{Arm, Block, Expr, ExprKind, Message, Name, Pattern, PatternKind, Side, Statement};

use super::problems::Problem;
use super::resolver::{RegionKind, Resolver, Surroundings};
use super::{LocalId, Origin};
use crate::builder::built_methods;
use crate::selectors::{Role, Target, Treatment, inlined, literal_block};

/// Selectors that put their last argument in a collection.
const STORING: &[&str] = &["add:", "addFirst:", "at:put:", "enqueue:"];

impl Resolver<'_> {
    pub fn statements(&mut self, body: &[Statement]) {
        for statement in body {
            if let Statement::Expr(expr) = statement {
                self.expr(expr);
            }
        }
    }

    pub fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Variable(name) => self.read_name(name),
            ExprKind::SelfRef => drop(self.read_self("self", expr.span)),
            ExprKind::Super => self.report(Problem::SuperAsValue, expr.span),
            ExprKind::Field(name) => drop(self.read_field(name)),
            ExprKind::Block(block) if self.built_methods.contains(&block.span) => self.built_method(block),
            ExprKind::Block(block) => self.block(block, Role::Closure),
            ExprKind::List(..) | ExprKind::Array(_) | ExprKind::Dictionary(_) => {
                expr.for_each_child(&mut |element| self.stored_expr(element));
            }
            ExprKind::Send(receiver, message) => self.send(receiver, message),
            ExprKind::Cast(receiver, message) => {
                self.receiver(receiver, Target::of(receiver, None));
                message.arguments.iter().for_each(|argument| self.expr(argument));
            }
            ExprKind::Cascade(receiver, messages) => self.cascade(receiver, messages),
            ExprKind::Assign { name, value, .. } => self.assignment(name, value),
            ExprKind::AssignField { name, value } => {
                self.stored_expr(value);
                if let Some(object) = self.read_self("self", name.span) {
                    self.effects().writes = true;
                    if !self.surroundings.has_state || !self.is_receiver(object) {
                        self.assign(object, name.span);
                    }
                }
            }
            ExprKind::Destructure { pattern, value } => {
                self.expr(value);
                self.pattern(pattern, &mut |this, name| {
                    let local = this.assignee(name, None);
                    this.assign(local, name.span);
                });
            }
            ExprKind::Return(value) => {
                self.expr(value);
                self.effects().returns = true;
            }
            ExprKind::Match { subject, arms, .. } => {
                self.expr(subject);
                self.record(expr.span, RegionKind::Branches, |this| arms.iter().for_each(|arm| this.arm(arm)));
            }
            ExprKind::Literal(_)
            | ExprKind::Interpolation(_)
            | ExprKind::ClassRef(_)
            | ExprKind::Parenthesised(_)
            | ExprKind::Error
            | ExprKind::Primitive { .. } => expr.for_each_child(&mut |child| self.expr(child)),
        }
    }

    fn stored_expr(&mut self, expr: &Expr) {
        self.expr(expr);
        if let Some(block) = literal_block(expr) {
            self.stored(block.span);
        }
    }

    fn assignment(&mut self, name: &Name, value: &Expr) {
        // A block may name the variable that it is assigned to.
        let early = literal_block(value).map(|block| self.assignee(name, Some(block.span)));
        self.stored_expr(value);
        let local = early.unwrap_or_else(|| self.assignee(name, None));
        self.assign(local, name.span);
    }

    fn block(&mut self, block: &Block, role: Role) {
        self.record(block.span, RegionKind::Block(role), |this| {
            for param in &block.params {
                let name = &param.name;
                if this.find(&name.text).is_some() && !name.text.starts_with('_') && name.text != "self" {
                    this.report(Problem::Shadows(name.text.clone()), name.span);
                }
                this.declare(name, Origin::BlockParam);
            }
            this.statements(&block.body);
        });
    }

    fn built_method(&mut self, block: &Block) {
        let outer = (self.surroundings, self.in_method);
        self.surroundings = Surroundings { own_class: None, fields: &[], has_state: true, ..self.surroundings };
        self.in_method = true;
        self.record(block.span, RegionKind::BuiltMethod, |this| {
            for (index, param) in block.params.iter().enumerate() {
                // Whatever the first parameter is called, `self` and `super` mean it.
                if index == 0 {
                    this.declare_receiver(&param.name);
                } else {
                    this.declare(&param.name, Origin::BlockParam);
                }
            }
            this.statements(&block.body);
        });
        (self.surroundings, self.in_method) = outer;
    }

    fn receiver(&mut self, receiver: &Expr, target: Target) {
        let span = receiver.unparenthesised().span;
        match target {
            Target::Super if !self.in_method => self.report(Problem::OutsideMethod("super"), span),
            Target::Super | Target::OwnClass => drop(self.read_self("super", span)),
            _ => self.expr(receiver),
        }
    }

    fn send(&mut self, receiver: &Expr, message: &Message) {
        let target = Target::of(receiver, self.surroundings.own_class);
        if inlined(target, message).is_none_or(|inlined| inlined.blocks[0].is_none()) {
            self.receiver(receiver, target);
        }
        self.message(target, message);
    }

    fn cascade(&mut self, receiver: &Expr, messages: &[Message]) {
        let class_methods = built_methods(receiver, messages).into_iter().filter(|built| built.side == Side::Class);
        self.built_methods.extend(class_methods.map(|built| built.block.span));
        let target = Target::of(receiver, self.surroundings.own_class).cascaded();
        self.receiver(receiver, target);
        messages.iter().for_each(|message| self.message(target, message));
    }

    fn message(&mut self, target: Target, message: &Message) {
        let selector = message.selector.text.as_str();
        if target.is_self_send(selector) && self.find("self").is_some_and(|local| self.is_receiver(local)) {
            self.effects().sends_to_self = true;
        }
        if let Some(inlined) = inlined(target, message) {
            let values = message.arguments.iter().zip(&inlined.blocks[1..]).filter(|(_, block)| block.is_none());
            values.for_each(|(argument, _)| self.expr(argument));
            let kind = if inlined.control.repeats() { RegionKind::Loop } else { RegionKind::Branches };
            self.record(message.selector.span, kind, |this| {
                inlined.blocks.iter().flatten().for_each(|block| this.block(block, inlined.control.role()));
            });
        } else if STORING.contains(&selector) {
            message.arguments.iter().for_each(|argument| self.stored_expr(argument));
        } else if target.row(selector).is_none_or(|row| row.treatment != Treatment::Receiver) {
            message.arguments.iter().for_each(|argument| self.expr(argument));
        }
    }

    fn arm(&mut self, arm: &Arm) {
        self.scope(|this| {
            let first_own: LocalId = this.scopes.locals.len();
            this.pattern(&arm.pattern, &mut |this, name| match this.find(&name.text) {
                // A name that is repeated is compared.
                Some(local) if local >= first_own => this.read(local, name.span),
                _ => drop(this.declare(name, Origin::Pattern)),
            });
            arm.guard.iter().for_each(|guard| this.expr(guard));
            this.expr(&arm.body);
        });
    }

    fn pattern(&mut self, pattern: &Pattern, bind: &mut impl FnMut(&mut Self, &Name)) {
        match &pattern.kind {
            PatternKind::Wildcard | PatternKind::Literal(_) => {}
            PatternKind::Variable(name) => bind(self, name),
            PatternKind::Typed(inner, _) => self.pattern(inner, bind),
            PatternKind::Constructor { arguments: parts, .. } | PatternKind::Tuple(parts) => {
                parts.iter().for_each(|part| self.pattern(part, bind));
            }
            PatternKind::Array(parts, rest) => {
                parts.iter().chain(rest.as_deref()).for_each(|part| self.pattern(part, bind));
            }
            PatternKind::Map(pairs) => pairs.iter().for_each(|(_, part)| self.pattern(part, bind)),
            PatternKind::Binary(segments) => {
                for segment in segments {
                    segment.size.iter().for_each(|size| self.expr(size));
                    self.pattern(&segment.target, bind);
                }
            }
        }
    }
}
