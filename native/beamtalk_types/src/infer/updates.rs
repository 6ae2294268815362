//! Updates of what never changes, whose result must be kept.

use std::rc::Rc;

use beamtalk_syntax::Diagnostic;
use beamtalk_syntax::ast::{ExprKind, Side};

use super::flow::Slot;
use super::receivers::Reached;
use super::send::Sent;
use super::{Inference, Use};
use crate::codes::DISCARDED_UPDATE;
use crate::lookup::{Callee, Sort, Target};
use crate::ty::{Member, Shape, Type};

impl<'a> Inference<'a, '_> {
    /// Reports an update that is dropped, and marks the value of one that `self` gets.
    pub(super) fn updated(&mut self, sent: Sent<'a, '_>, targets: &[Target<'a>], value: Type<'a>) -> Type<'a> {
        let is_own = sent.receiver.is_all(|member| member.is_self || member.is_update);
        if !(is_own || sent.usage == Use::Dropped)
            || targets.is_empty()
            || !targets.iter().all(|target| self.is_update(&target.callee, &target.bindings.this))
        {
            return value;
        } else if sent.usage != Use::Dropped {
            return value.map(|member| Member { is_update: true, ..member });
        }
        self.report_dropped(sent, &sent.receiver.without_nil().cut(0));
        value
    }

    /// For `self.count + 1` as a statement, and for a send to what is not known that can only be an update.
    pub(super) fn check_is_kept(&mut self, sent: Sent<'a, '_>, reached: &Reached<'a>) -> Option<()> {
        let slot =
            self.slot(sent.written).filter(|_| sent.usage == Use::Dropped && !sent.message.arguments.is_empty())?;
        let is_state = matches!(slot, Slot::Field(_)) && self.home.as_ref().is_some_and(|home| home.has_state);
        let is_sum = is_state && matches!(sent.selector, "+" | "-" | "*" | "++");
        let is_lost = |callee: &Rc<Callee<'a>>| match callee.is_library {
            true => is_sum,
            false => self.is_update(callee, &Member::instance(callee.id.0)),
        };
        if sent.receiver.is_all(Member::is_number) && reached.targets.iter().all(|it| it.callee.is_library) && is_sum {
            self.report_dropped(sent, &Type::instance("Number"));
        } else if is_sum || self.checker.common_methods(sent.selector).next().is_none() {
            let all = self.candidates(sent);
            if !all.is_empty() && all.iter().all(is_lost) && !self.checker.sources.have_symbol(sent.selector) {
                let kind = if let [only] = &all[..] { only.id.0 } else { "Value" };
                self.report_dropped(sent, &Type::instance(kind));
            }
        }
        None
    }

    fn report_dropped(&mut self, sent: Sent<'a, '_>, kind: &Type<'a>) {
        let text = sent.written.span.text(&self.source.text);
        let message =
            format!("The result of '{}' is dropped, so it does nothing: a {kind} never changes", sent.selector);
        let finding = Diagnostic::finding(DISCARDED_UPDATE, message, sent.message.selector.span);
        let within = self.analysis.send(sent.message).map(|send| &send.within.kind);
        let is_assignable = match self.slot(sent.written) {
            Some(Slot::Field(_)) => self.home.as_ref().is_some_and(|home| home.has_state || home.is_test),
            slot => slot.is_some(),
        } && matches!(sent.written.kind, ExprKind::Variable(_) | ExprKind::Field(_));
        self.report(if matches!(within, Some(ExprKind::Cascade(..))) {
            finding.with_help(
                "each part of a cascade goes to the same receiver: send the next message to the result, as in \
                 `(x add: 1) add: 2`",
            )
        } else if is_assignable {
            let start = beamtalk_syntax::ast::Span { end: sent.written.span.start, ..sent.written.span };
            let rest = sent.message.span().text(&self.source.text);
            let rest = if rest.contains('\n') { sent.selector } else { rest };
            finding
                .with_help(format!("keep the new value: `{text} := {text} {rest}`"))
                .with_fix(format!("Assign it to {text}"), [(start, format!("{text} := "))])
        } else {
            finding.with_help("it answers a changed copy: assign that, or answer it")
        });
    }

    fn is_update(&self, callee: &Callee<'a>, this: &Member<'a>) -> bool {
        let (checker, (owner, side, selector)) = (self.checker, callee.id);
        let this = Type::from(this.clone()).cut(0);
        let is_alike = |answer: &Type<'a>| {
            answer.is_all(|it| matches!(it.shape, Shape::Instance(_)) && !it.is("Object"))
                && !checker.fails(&this, &answer.cut(0))
        };
        if callee.sort != Sort::Written || side == Side::Class || !checker.descends(owner, "Value") {
            callee.sort == Sort::Copier
        } else if callee.is_library && checker.is_collection(owner) {
            let takes_block =
                callee.params.iter().flat_map(|(_, it)| it).any(|it| it.iter().any(|member| member.is("Block")));
            callee.returns.as_ref().is_some_and(is_alike) && (!takes_block || matches!(selector, "sort:" | "sortBy:"))
        } else {
            let body = callee.returns.as_ref().is_none_or(is_alike).then(|| checker.inferred(callee.id)).flatten();
            body.is_some_and(|body| {
                body.answer.is_all(|it| it.is_self || it.is_update) && body.answer.iter().any(|it| it.is_update)
            })
        }
    }
}
