//! Walks the syntax tree for the analysis, in the order of evaluation.

use beamtalk_syntax::ast::{Arm, Block, Expr, ExprKind, Message, Name, Pattern, PatternKind, Side, Statement, Type};

use super::problems::Problem;
use super::resolver::{RegionKind, Resolver, Surroundings};
use super::{LocalId, Origin, Source};
use crate::builder::built_methods;
use crate::selectors::{self, Mark, Role, Treatment};
use crate::sends::{Receiver, Send, SendKind, literal_block};

impl<'a> Resolver<'a, '_> {
    pub fn statements(&mut self, body: &'a [Statement]) {
        body.iter().filter_map(Statement::as_expr).for_each(|expr| self.expr(expr));
    }

    pub fn expr(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Variable(name) => self.read_name(name),
            ExprKind::SelfRef => drop(self.read_self("self", expr)),
            ExprKind::Super => self.report(Problem::SuperAsValue, expr.span),
            ExprKind::Field(name) => drop(self.read_field(name)),
            ExprKind::Block(block) => match self.analysis.built_method(block) {
                Some(built) if built.side == Side::Class => self.built_class_method(block),
                _ => self.block(block, Role::Closure),
            },
            ExprKind::List(..) | ExprKind::Array(_) | ExprKind::Tuple(_) | ExprKind::Dictionary(_) => {
                expr.for_each_child(&mut |element| self.stored_expr(element));
            }
            ExprKind::Interpolation(_) => expr.for_each_child(&mut |part| self.interpolated(part)),
            ExprKind::Send(receiver, message) => self.send(expr, receiver, message),
            ExprKind::Cast(written, message) => {
                // A cast is never a self-send, so a class that names itself is just that class.
                let receiver = Receiver::of(written, None);
                self.receiver(written, receiver);
                self.message(Send { receiver, kind: SendKind::Cast, within: expr }, message);
            }
            ExprKind::Cascade(receiver, messages) => self.cascade(expr, receiver, messages),
            ExprKind::Assign { name, annotation, value } => self.assignment(name, annotation.as_ref(), value),
            ExprKind::AssignField { name, value } => {
                self.stored_expr(value);
                if let Some(object) = self.read_self("self", name) {
                    self.effects().writes = true;
                    if self.analysis.locals[object].origin != (Origin::Receiver { has_state: true }) {
                        self.assign(object, name);
                    }
                }
            }
            ExprKind::Destructure { pattern, value } => {
                self.expr(value);
                self.pattern(pattern, &mut |this, name| {
                    let local = this.assignee(name, Source::default());
                    this.assign(local, name);
                });
            }
            ExprKind::Return(value) => {
                self.expr(value);
                self.effects().returns = true;
            }
            ExprKind::Match { subject, arms, .. } => {
                self.expr(subject);
                self.record(expr, RegionKind::Branches, |this| arms.iter().for_each(|arm| this.arm(arm)));
            }
            ExprKind::Parenthesised(inner) => self.expr(inner),
            ExprKind::Literal(_) | ExprKind::ClassRef(_) | ExprKind::Primitive { .. } | ExprKind::Error => {}
        }
    }

    fn stored_expr(&mut self, expr: &'a Expr) {
        self.expr(expr);
        if let Some(block) = literal_block(expr) {
            self.stored(block);
        }
    }

    fn interpolated(&mut self, part: &'a Expr) {
        self.expr(part);
        if matches!(Receiver::of(part, None), Receiver::Character) {
            self.analysis.interpolated_characters.insert(self.analysis.nodes.number(part));
        }
    }

    fn assignment(&mut self, name: &'a Name, annotation: Option<&'a Type>, value: &'a Expr) {
        let source = Source { annotation, value: Some(value) };
        // A block may name the variable that it is assigned to.
        let early = literal_block(value).map(|_| self.assignee(name, source));
        self.stored_expr(value);
        let local = early.unwrap_or_else(|| self.assignee(name, source));
        self.assign(local, name);
    }

    fn block(&mut self, block: &'a Block, role: Role) {
        self.record(block, RegionKind::Block(role), |this| {
            for param in &block.params {
                let name = &param.name;
                if this.find(&name.text).is_some() && !name.text.starts_with('_') && name.text != "self" {
                    this.report(Problem::Shadows(name.text.clone()), name.span);
                }
                this.declare_param(param, Origin::BlockParam);
            }
            this.statements(&block.body);
        });
    }

    fn built_class_method(&mut self, block: &'a Block) {
        let outer = self.surroundings;
        self.surroundings = Surroundings { side: Some(Side::Class), own_class: None, fields: &[], ..outer };
        self.record(block, RegionKind::BuiltMethod, |this| {
            let mut params = block.params.iter();
            // Whatever the first parameter is called, `self` and `super` mean it.
            if let Some(first) = params.next() {
                let receiver = this.declare_param(first, Origin::Receiver { has_state: true });
                this.show("self", receiver);
            }
            params.for_each(|param| _ = this.declare_param(param, Origin::BlockParam));
            this.statements(&block.body);
        });
        self.surroundings = outer;
    }

    fn classify(&self, written: &'a Expr) -> Receiver<'a> {
        match Receiver::of(written, self.surroundings.own_class) {
            Receiver::SelfRef if !self.sees_receiver() => Receiver::Other,
            receiver => receiver,
        }
    }

    fn resolve(&self, within: &'a Expr, receiver: Receiver<'a>, message: &'a Message) -> Send<'a> {
        Send { receiver, kind: SendKind::of(receiver, message, self.surroundings.side == Some(Side::Class)), within }
    }

    fn receiver(&mut self, written: &'a Expr, receiver: Receiver) {
        let bare = written.unparenthesised();
        match receiver {
            Receiver::Super if self.surroundings.side.is_none() => {
                self.report(Problem::OutsideMethod("super"), bare.span)
            }
            Receiver::Super | Receiver::OwnClass(_) => drop(self.read_self("super", bare)),
            _ => self.expr(written),
        }
    }

    fn send(&mut self, within: &'a Expr, written: &'a Expr, message: &'a Message) {
        let send = self.resolve(within, self.classify(written), message);
        if !matches!(&send.kind, SendKind::Inlined(inlined) if inlined.blocks[0].is_some()) {
            self.receiver(written, send.receiver);
        }
        self.message(send, message);
    }

    fn cascade(&mut self, within: &'a Expr, written: &'a Expr, messages: &'a [Message]) {
        for built in built_methods(written, messages) {
            self.analysis.built_methods.insert(self.analysis.nodes.number(built.block), built);
        }
        let receiver = match self.classify(written) {
            // It is made once for all the messages, so it is a real closure.
            Receiver::Block(_) => Receiver::Other,
            receiver => receiver,
        };
        self.receiver(written, receiver);
        messages.iter().for_each(|message| self.message(self.resolve(within, receiver, message), message));
    }

    fn message(&mut self, send: Send<'a>, message: &'a Message) {
        // A class method must not move into its class's process just because it can raise an error.
        let is_incidental =
            self.surroundings.side == Some(Side::Class) && matches!(send.treatment(), Some(Treatment::Default(_)));
        if send.is_self_send() && self.sees_receiver() && !is_incidental {
            self.effects().sends_to_self = true;
        }
        if let SendKind::Inlined(inlined) = &send.kind {
            let values = message.arguments.iter().zip(&inlined.blocks[1..]).filter(|(_, block)| block.is_none());
            values.for_each(|(argument, _)| self.expr(argument));
            let kind = if inlined.control.repeats() { RegionKind::Loop } else { RegionKind::Branches };
            self.record(message, kind, |this| {
                inlined.blocks.iter().flatten().for_each(|block| this.block(block, inlined.control.role()));
            });
        } else if selectors::has(&message.selector.text, Mark::Stores) {
            message.arguments.iter().for_each(|argument| self.stored_expr(argument));
        } else if send.evaluates_arguments() {
            message.arguments.iter().for_each(|argument| self.expr(argument));
        }
        self.analysis.sends.insert(self.analysis.nodes.number(message), send);
    }

    fn arm(&mut self, arm: &'a Arm) {
        self.scope(|this| {
            let first_own: LocalId = this.analysis.locals.len();
            this.pattern(&arm.pattern, &mut |this, name| match this.find(&name.text) {
                // A name that is repeated is compared.
                Some(local) if local >= first_own => this.read(local, name),
                _ => this.declare_in_pattern(name),
            });
            arm.guard.iter().for_each(|guard| this.expr(guard));
            this.expr(&arm.body);
        });
    }

    fn pattern(&mut self, pattern: &'a Pattern, bind: &mut impl FnMut(&mut Self, &'a Name)) {
        match &pattern.kind {
            PatternKind::Wildcard | PatternKind::Literal(_) => {}
            PatternKind::Variable(name) => bind(self, name),
            PatternKind::Typed(inner, _) => self.pattern(inner, bind),
            PatternKind::Constructor { arguments: parts, .. } | PatternKind::Tuple(parts) => {
                parts.iter().for_each(|part| self.pattern(part, bind));
            }
            PatternKind::Array(parts, rest) | PatternKind::List(parts, rest) => {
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
