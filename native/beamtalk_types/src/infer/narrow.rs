//! What a test says about a variable, where it holds and where it does not.

use beamtalk_semantics::selectors::Control;
use beamtalk_semantics::sends::{Inlined, SendKind};
use beamtalk_syntax::Diagnostic;
use beamtalk_syntax::ast::{Block, Expr, ExprKind, Literal, Message, Span, Statement};

use super::flow::Flow;
use super::{Inference, Use};
use crate::codes::NEVER_TRUE;
use crate::explain::suggesting_symbol;
use crate::lookup::Support;
use crate::ty::{Member, Shape, Type};

pub struct Outcomes<'a> {
    pub value: Type<'a>,
    pub yes: Flow<'a>,
    pub no: Flow<'a>,
}

/// An expression, with its type where the test holds and where it does not.
type Split<'a> = (&'a Expr, Type<'a>, Type<'a>);

impl<'a> Inference<'a, '_> {
    /// Evaluates an expression that decides between two ways. The caller picks the flow to go on with.
    pub(super) fn test(&mut self, expr: &'a Expr) -> Outcomes<'a> {
        let mut flows = None;
        let value = self.recorded(expr, |this| {
            let Outcomes { value, yes, no } = this.outcomes(expr);
            flows = Some((yes, no));
            value
        });
        let (yes, no) = flows.unwrap_or_else(|| (self.flow.clone(), self.flow.clone()));
        Outcomes { value, yes, no }
    }

    pub(super) fn test_block(&mut self, block: &'a Block) -> Outcomes<'a> {
        let mut last = None;
        let value = self.branch(block, &[], |this| {
            let mut statements = block.body.iter().filter_map(Statement::as_expr);
            let Some(test) = statements.next_back() else { return Type::nil() };
            statements.for_each(|statement| drop(this.expr(statement, Use::Dropped)));
            let outcomes = last.insert(this.test(test));
            if outcomes.yes.is_dead && outcomes.no.is_dead { Type::never() } else { outcomes.value.clone() }
        });
        last.map_or_else(|| self.undecided(value.clone()), |outcomes| Outcomes { value: value.clone(), ..outcomes })
    }

    fn undecided(&self, value: Type<'a>) -> Outcomes<'a> {
        Outcomes { value, yes: self.flow.clone(), no: self.flow.clone() }
    }

    fn outcomes(&mut self, expr: &'a Expr) -> Outcomes<'a> {
        let (receiver, message) = match &expr.kind {
            ExprKind::Parenthesised(inner) => return self.test(inner),
            ExprKind::Send(receiver, message) => (&**receiver, message),
            _ => {
                let value = self.value(expr, Use::Used);
                self.note_condition(expr);
                return self.undecided(value);
            }
        };
        match self.analysis.send(message).map(|send| &send.kind) {
            Some(SendKind::Inlined(Inlined { control: Control::Logical(runs_for), blocks, .. }))
                if let Some(block) = blocks[1] =>
            {
                self.logical(receiver, message, *runs_for, block, Use::Used)
            }
            Some(SendKind::Special(_)) if message.selector.text == "not" => {
                let Outcomes { value, yes, no } = self.test(receiver);
                self.flow = yes.join(&no);
                Outcomes { value: self.message(receiver, &value, message, Use::Used), yes: no, no: yes }
            }
            _ => {
                let value = self.value(expr, Use::Used);
                self.note_condition(expr);
                let Some((subject, holds, fails)) = self.split(receiver, message) else { return self.undecided(value) };
                let slot = self.slot(subject);
                Outcomes { value, yes: self.narrowed(slot, holds), no: self.narrowed(slot, fails) }
            }
        }
    }

    pub(super) fn split(&self, receiver: &'a Expr, message: &'a Message) -> Option<Split<'a>> {
        let swapped = |(subject, holds, fails)| (subject, fails, holds);
        let value = self.type_of(receiver);
        match (message.selector.text.as_str(), &message.arguments[..]) {
            ("isNil", []) => Some((receiver, self.nil_part(&value), value.without_nil())),
            ("notNil", []) => Some((receiver, value.without_nil(), self.nil_part(&value))),
            ("==" | "=:=", [other]) => self.equality(receiver, other).or_else(|| self.equality(other, receiver)),
            ("/=" | "=/=", [other]) => {
                self.equality(receiver, other).or_else(|| self.equality(other, receiver)).map(swapped)
            }
            ("isKindOf:", [class]) => Some(match self.instances_of(class) {
                Some(kind) => (receiver, self.checker.intersect(&value, &kind), self.checker.subtract(&value, &kind)),
                None => (receiver, Type::dynamic(), value),
            }),
            ("respondsTo:", [selector]) => Some(match &selector.unparenthesised().kind {
                ExprKind::Literal(Literal::Symbol(selector)) => {
                    let support = |member: &Member<'a>| self.checker.reach(member, selector).support;
                    let able = value.filter(|member| support(member) != Support::None).loose();
                    let others = value.filter(|member| member.is_dynamic() || support(member) != Support::All);
                    (receiver, if able.is_never() { Type::dynamic() } else { able }, others)
                }
                _ => (receiver, Type::dynamic(), value),
            }),
            ("isInteger" | "isFloat" | "isNumber" | "isString" | "isSymbol", []) => {
                let kind = Type::instance(&message.selector.text["is".len()..]);
                Some((receiver, self.checker.intersect(&value, &kind), self.checker.subtract(&value, &kind)))
            }
            (test @ ("ok" | "isOk" | "isError"), []) if value.without_nil().is_all(|member| member.is("Result")) => {
                let value = value.without_nil();
                Some((receiver, value.with_outcome(test == "isError"), value.with_outcome(test != "isError")))
            }
            _ => None,
        }
    }

    /// It is firm only if the value's is.
    pub(super) fn nil_part(&self, value: &Type<'a>) -> Type<'a> {
        self.checker
            .intersect(value, &Type::nil())
            .map(|nil| Member { is_firm: nil.is_firm && value.iter().any(Member::is_nil), ..nil })
    }

    /// The instances of a class that is known exactly.
    pub(super) fn instances_of(&self, class: &Expr) -> Option<Type<'a>> {
        match self.type_of(class).only()? {
            Member { shape: Shape::Class(name), is_exact: true, .. } => {
                Some(self.checker.named(name, Default::default()).loose())
            }
            _ => None,
        }
    }

    fn equality(&self, subject: &'a Expr, other: &'a Expr) -> Option<Split<'a>> {
        let checker = self.checker;
        if let ExprKind::Literal(Literal::Symbol(name)) = &other.unparenthesised().kind {
            let (value, one) = (self.type_of(subject), Member::atom(name).into());
            let same = if name == "nil" { self.nil_part(&value) } else { checker.intersect(&value, &one) };
            return Some((
                subject,
                same,
                if name == "nil" { value.without_nil() } else { checker.subtract(&value, &one) },
            ));
        }
        let ExprKind::Send(subject, message) = &subject.unparenthesised().kind else { return None };
        let kind = self.instances_of(other).filter(|_| message.selector.text == "class")?;
        let value = self.type_of(subject);
        let is_leaf =
            kind.is_all(|it| matches!(it.shape, Shape::Instance(class) if checker.subclasses(class).is_empty()));
        let exactly = checker.intersect(&value, &kind).map(|member| Member { is_exact: true, ..member });
        Some((subject, exactly, if is_leaf { checker.subtract(&value, &kind) } else { value }))
    }

    /// Reports a comparison of which one side is firm and shares no value with the other.
    pub(super) fn never_true(
        &mut self,
        subject: &'a Expr,
        other: &Type<'a>,
        at: Span,
        literal: Option<Span>,
        is_numeric: bool,
    ) -> bool {
        let declared = self.unnarrowed(subject);
        let bare = |side: &Type<'a>| {
            side.cut(0).map(|it| if is_numeric && it.is_number() { Member::instance("Number") } else { it })
        };
        let is_firm = |side: &Type<'a>| side.is_all(|member| member.is_firm);
        let is_exempt = |side: &Type<'a>| side.iter().all(Member::is_nil);
        let (left, right) = (bare(&declared), bare(other));
        let are_apart = self.checker.fails(&left, &right) && self.checker.fails(&right, &left);
        if self.is_denied
            || !(is_firm(&declared) || is_firm(other))
            || is_exempt(&declared)
            || is_exempt(other)
            || !are_apart
        {
            return false;
        }
        let message = format!("This comparison always has the same outcome: {declared} and {other} share no value");
        let mut finding = self.checker.found_from(Diagnostic::finding(NEVER_TRUE, message, at), self.source, &declared);
        if let (Some(span), Some(Member { shape: Shape::Symbol(name), .. })) = (literal, other.only()) {
            let symbols =
                declared.iter().filter_map(|it| if let Shape::Symbol(name) = it.shape { Some(name) } else { None });
            finding = suggesting_symbol(finding, span, name, symbols);
        }
        self.report(finding);
        true
    }
}
