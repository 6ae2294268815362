//! `match:` and destructuring.

use beamtalk_syntax::Diagnostic;
use beamtalk_syntax::ast::{Arm, Expr, Pattern, PatternKind, Span};

use super::flow::Flow;
use super::narrow::Outcomes;
use super::{Inference, Use, of_literal};
use crate::codes::{MISSING_CASE, UNPROVEN_MATCH};
use crate::ty::{Member, Type};

fn is_irrefutable(pattern: &Pattern) -> bool {
    matches!(pattern.kind, PatternKind::Wildcard | PatternKind::Variable(_))
}

impl<'a> Inference<'a, '_> {
    pub(super) fn matching(
        &mut self,
        subject: &'a Expr,
        keyword: Span,
        arms: &'a [Arm],
        is_asserted: bool,
        usage: Use,
    ) -> Type<'a> {
        let (whole, slot) = (self.expr(subject, Use::Used), self.slot(subject));
        self.note_condition(subject);
        let (mut left, mut value, mut after) = (whole.clone(), Type::never(), None::<Flow>);
        let mut result_arms = Vec::new();
        for Arm { pattern, guard, body } in arms {
            let possible = self.possible(pattern);
            self.never_true(subject, &possible, pattern.span, Some(pattern.span), false);
            let matched = if possible.is_dynamic() { left.clone() } else { self.checker.intersect(&left, &possible) };
            let matched = match &pattern.kind {
                PatternKind::Constructor { selector, .. } => matched.with_outcome(selector.text != "ok:"),
                _ => matched,
            };
            let (mut next, entered) = (self.flow.clone(), self.narrowed(slot, matched.clone()));
            self.flow = entered;
            self.bind_pattern(pattern, &matched);
            self.unsurely(|this| {
                if let Some(guard) = guard {
                    let Outcomes { yes, no, .. } = this.guard(guard);
                    (this.flow, next) = (yes, next.join(&no));
                }
                value = value.union(&this.answered(body, usage));
            });
            let ended = std::mem::replace(&mut self.flow, next);
            after = Some(after.map_or(ended.clone(), |after| after.join(&ended)));
            if guard.is_none() {
                left = self.left_by(pattern, &left, &mut result_arms);
            }
        }
        self.flow = after.unwrap_or_else(|| self.flow.clone());
        self.left_over(&whole, &left, arms, keyword, is_asserted);
        value
    }

    fn guard(&mut self, guard: &'a Expr) -> Outcomes<'a> {
        match beamtalk_semantics::sends::literal_block(guard) {
            Some(block) => self.test_block(block),
            None => self.test(guard),
        }
    }

    /// All that a pattern could fit.
    fn possible(&self, pattern: &'a Pattern) -> Type<'a> {
        match &pattern.kind {
            PatternKind::Literal(literal) => of_literal(literal).into(),
            PatternKind::Typed(_, class) => self.checker.named(&class.text, Default::default()).loose(),
            PatternKind::Constructor { class, .. } => self.checker.named(&class.text, Default::default()).loose(),
            PatternKind::Binary(_) => Type::instance("Binary"),
            PatternKind::List(..) => Type::instance("List"),
            // Other objects than the obvious ones are made of tuples, lists and maps.
            PatternKind::Wildcard
            | PatternKind::Variable(_)
            | PatternKind::Tuple(_)
            | PatternKind::Array(..)
            | PatternKind::Map(_) => Type::dynamic(),
        }
    }

    /// What is left of a type once all that a pattern is sure to fit has gone.
    fn left_by(&self, pattern: &'a Pattern, left: &Type<'a>, result_arms: &mut Vec<&'a str>) -> Type<'a> {
        let possible = self.possible(pattern);
        let is_sure = match &pattern.kind {
            PatternKind::Wildcard | PatternKind::Variable(_) => return Type::never(),
            PatternKind::Literal(_) => possible.is_all(Member::is_singleton),
            PatternKind::Typed(..) => true,
            PatternKind::Constructor { selector, arguments, .. } if arguments.iter().all(is_irrefutable) => {
                result_arms.push(&selector.text);
                if !["ok:", "error:"].iter().all(|arm| result_arms.contains(arm)) {
                    return left.with_outcome(selector.text == "ok:");
                }
                true
            }
            _ => false,
        };
        if is_sure { self.checker.subtract(left, &possible) } else { left.clone() }
    }

    fn left_over(&mut self, whole: &Type<'a>, left: &Type<'a>, arms: &'a [Arm], keyword: Span, is_asserted: bool) {
        let could_fit = |member: &Member<'a>, arm: &'a Arm| {
            let is_taken_apart =
                matches!(arm.pattern.kind, PatternKind::Tuple(_) | PatternKind::Array(..) | PatternKind::Map(_));
            !(is_taken_apart && member.is_singleton()
                || self.checker.fails(&member.clone().into(), &self.possible(&arm.pattern)))
        };
        let is_unmet = |member: &Member<'a>| {
            whole.iter().any(|own| own.shape == member.shape && !arms.iter().any(|arm| could_fit(own, arm)))
        };
        let missing = left.filter(|member| member.is_firm && (member.is_singleton() || is_unmet(member)));
        let finding = if !missing.is_never() {
            let arm = |member: &Member| match member.is_singleton() {
                true => format!("`{} -> ...`", if member.is_nil() { "nil".into() } else { member.to_string() }),
                false => format!("`x :: {} -> ...`", member.shape),
            };
            let help =
                format!("add {}, or end with `_ -> ...`", missing.iter().map(arm).collect::<Vec<_>>().join(" and "));
            Diagnostic::finding(MISSING_CASE, format!("This match of {whole} has no arm for {missing}"), keyword)
                .with_help(help)
        } else if is_asserted && !left.is_never() {
            let message = format!("These arms cannot be shown to cover the subject: {left} is left");
            Diagnostic::finding(UNPROVEN_MATCH, message, keyword)
                .with_help("give the subject a type that lists its cases, end with `_ -> ...`, or write `match:`")
        } else {
            return;
        };
        self.report(self.checker.found_from(finding, self.source, whole));
    }

    /// Gives the names in a pattern their parts of a value that fits it.
    pub(super) fn bind_pattern(&mut self, pattern: &'a Pattern, value: &Type<'a>) {
        let of_class = |class: &str| value.filter(|member| member.is(class) || !member.is_singleton());
        match &pattern.kind {
            PatternKind::Variable(name) => {
                if let Some(slot) = self.slot_of(name) {
                    self.narrowed(Some(slot), Type::never());
                    self.assign(slot, value.clone(), name.span);
                }
            }
            PatternKind::Typed(inner, _) => {
                self.bind_pattern(inner, &self.checker.intersect(value, &self.possible(pattern)))
            }
            PatternKind::Constructor { selector, arguments, .. } => {
                let part = self.part_of(&of_class("Result"), "Result", usize::from(selector.text != "ok:"));
                // An arm for a reason looks into the Error that wraps it.
                let is_whole = |argument: &Pattern| selector.text == "ok:" || is_irrefutable(argument);
                arguments.iter().for_each(|each| {
                    self.bind_pattern(each, &if is_whole(each) { part.clone() } else { Type::dynamic() })
                });
            }
            PatternKind::Tuple(parts) => {
                let tuples =
                    of_class("Tuple").filter(|it| !it.is("Tuple") || [0, parts.len()].contains(&it.arguments.len()));
                for (place, part) in parts.iter().enumerate() {
                    let element = self.part_of(&tuples, "Tuple", place);
                    // The other parts of the pattern may pick among several tuples.
                    self.bind_pattern(part, &if parts.iter().all(is_irrefutable) { element } else { element.loose() });
                }
            }
            PatternKind::Array(parts, rest) => {
                let element = self.part_of(&of_class("Array"), "Collection", 0).loose();
                parts.iter().for_each(|part| self.bind_pattern(part, &element));
                rest.iter().for_each(|rest| self.bind_pattern(rest, &Type::dynamic()));
            }
            PatternKind::List(parts, tail) => {
                let element = self.part_of(&of_class("List"), "Collection", 0).loose();
                parts.iter().for_each(|part| self.bind_pattern(part, &element));
                let rest = Member::holding("List", [element]).into();
                tail.iter().for_each(|tail| self.bind_pattern(tail, &rest));
            }
            PatternKind::Map(pairs) => {
                let element = self.part_of(&of_class("Dictionary"), "Dictionary", 1).loose();
                pairs.iter().for_each(|(_, part)| self.bind_pattern(part, &element));
            }
            PatternKind::Binary(segments) => {
                for segment in segments {
                    segment.size.iter().for_each(|size| drop(self.expr(size, Use::Used)));
                    self.bind_pattern(&segment.target, &Type::dynamic());
                }
            }
            PatternKind::Wildcard | PatternKind::Literal(_) => {}
        }
    }
}
