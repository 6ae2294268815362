//! What a parameter without an annotation is sure to be sent, or to be passed on as.

use beamtalk_semantics::analysis::METHOD_SELF;
use beamtalk_syntax::Diagnostic;
use beamtalk_syntax::ast::{Expr, ExprKind};

use super::Inference;
use super::flow::Slot;
use crate::codes::ARGUMENT_LACKS;
use crate::display::method_name;
use crate::lookup::{Callee, Sort, Support};
use crate::ty::{Member, Note, Origin, Type};

/// A chain of methods that pass a parameter on could otherwise gather any number.
const MAX_NEEDS: usize = 32;

#[derive(Clone, PartialEq)]
pub struct Need<'a> {
    parameter: usize,
    wish: Wish<'a>,
    note: Note<'a>,
}

#[derive(Clone, PartialEq)]
pub enum Wish<'a> {
    Selector(&'a str),
    Fit(Type<'a>),
}

impl<'a> Inference<'a, '_> {
    /// Which parameter the expression is, if what happens to it here is sure to.
    pub(super) fn needy_parameter(&self, expr: &'a Expr) -> Option<usize> {
        let is_sure =
            self.is_sure && self.unsure_depth == 0 && matches!(expr.unparenthesised().kind, ExprKind::Variable(_));
        let Slot::Local(local) = self.slot(expr).filter(|_| is_sure)? else { return None };
        self.variables[local].is_open_to_needs.then(|| local - METHOD_SELF - 1)
    }

    pub(super) fn needs(&mut self, parameter: usize, wish: Wish<'a>, origin: Origin<'a>) {
        let need = Need { parameter, wish, note: Note { origin, alias: None } };
        if self.out.needs.len() < MAX_NEEDS && !self.out.needs.contains(&need) {
            self.out.needs.push(need);
        }
    }

    pub(super) fn needs_of(&self, callee: &Callee<'a>, place: usize) -> Vec<Need<'a>> {
        let body = (callee.sort == Sort::Written).then(|| self.checker.inferred(callee.id)).flatten();
        body.iter().flat_map(|body| &body.needs).filter(|need| need.parameter == place).cloned().collect()
    }

    /// A need that the first member does not meet, if no member meets them all.
    pub(super) fn unmet<'n>(&self, found: &Type<'a>, needs: &'n [Need<'a>]) -> Option<&'n Need<'a>> {
        let unmet = |member: &Member<'a>| {
            needs.iter().find(|need| match &need.wish {
                Wish::Selector(selector) => self.checker.reach(member, selector).support == Support::None,
                Wish::Fit(wanted) => self.checker.fails(&member.clone().into(), wanted),
            })
        };
        found.iter().map(unmet).collect::<Option<Vec<_>>>()?.first().copied()
    }

    /// For an argument that none of these methods has an annotation for. Answers whether it reported anything.
    pub(super) fn meet_needs(&mut self, argument: &'a Expr, place: usize, callees: &[&Callee<'a>]) -> bool {
        let (found, passed_on) = (self.type_of(argument), self.needy_parameter(argument));
        if found.is_never() || found.is_dynamic() && passed_on.is_none() {
            return false;
        }
        let mut each = callees
            .iter()
            .filter(|callee| !matches!(callee.sort, Sort::Stub { .. }))
            .map(|callee| self.needs_of(callee, place));
        let mut needs = each.next().unwrap_or_default();
        each.for_each(|others| needs.retain(|need| others.contains(need)));
        if let Some(parameter) = passed_on {
            needs.into_iter().for_each(|need| self.needs(parameter, need.wish, need.note.origin));
            return false;
        }
        let Some(need) = self.unmet(&found, &needs) else { return false };
        let ((class, side, selector), name) = (callees[0].id, callees[0].params[place].0);
        let method = method_name(class, side, selector);
        let (message, label) = match &need.wish {
            Wish::Selector(sent) => (
                format!("{method} sends '{sent}' to '{name}', and {found} does not understand it"),
                format!("'{sent}' is sent here"),
            ),
            Wish::Fit(wanted) => (
                format!("{method} passes '{name}' on as {wanted}, but this is {found}"),
                format!("{wanted} is needed here"),
            ),
        };
        let finding = Diagnostic::finding(ARGUMENT_LACKS, message, argument.span);
        let finding = if callees[0].params.len() > 1 {
            finding.with_help("are the arguments in the right order?")
        } else {
            finding
        };
        self.report(match need.note.origin {
            Origin::Expression(source, span) => self.checker.pointing(finding, self.source, (source, span), label),
            _ => finding,
        });
        true
    }
}
