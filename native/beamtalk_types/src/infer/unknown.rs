//! A send to a `Dynamic` receiver, held against every known method of that selector.

use std::rc::Rc;

use beamtalk_syntax::Diagnostic;
use beamtalk_syntax::ast::{Expr, Side};

use super::Inference;
use super::send::Sent;
use crate::codes::PARTIAL_FIT;
use crate::display::method_name;
use crate::generics::Bindings;
use crate::lookup::Callee;
use crate::ty::{Member, Type};

impl<'a> Inference<'a, '_> {
    /// Empty if the receiver is known, or may well have a method that is not.
    pub(super) fn candidates(&self, sent: Sent<'a, '_>) -> Vec<Rc<Callee<'a>>> {
        let all = sent.receiver.is_dynamic().then(|| self.checker.implementors(sent.selector)).flatten();
        all.filter(|all| all.iter().any(|callee| callee.id.1 == Side::Instance)).unwrap_or_default()
    }

    /// Reports each number, text or block that no known method takes. Other objects may be for a client's method.
    pub(super) fn check_against_candidates(&mut self, sent: Sent<'a, '_>) {
        for (place, argument) in sent.message.arguments.iter().enumerate() {
            if let Some(finding) = self.refused_by_all(sent, place, argument) {
                self.report(finding);
            }
        }
    }

    fn refused_by_all(&self, sent: Sent<'a, '_>, place: usize, argument: &'a Expr) -> Option<Diagnostic> {
        let (checker, found) = (self.checker, self.type_of(argument));
        found.is_all(|it| it.is_number() || it.is("String") || it.is("Block") || it.is_singleton()).then_some(())?;
        // Of a block only the arity counts.
        let found = found.map(|it| Member { arguments: vec![Type::dynamic(); it.arguments.len()], ..it });
        let wanted_by = |callee: &Rc<Callee<'a>>| {
            let bindings = Bindings::new(Member::instance(callee.id.0), &[], &[]);
            Some(checker.demanded(callee.params.get(place)?.1.as_ref()?, &bindings))
        };
        let may_refuse =
            |callee: &Rc<Callee<'a>>| wanted_by(callee).is_none_or(|wanted| checker.fails(&found, &wanted));
        checker.common_methods(sent.selector).all(|callee| may_refuse(&callee)).then_some(())?;
        let all = Some(self.candidates(sent)).filter(|all| all.iter().all(may_refuse))?;
        let (first, is_named) = (all.first()?, sent.selector.ends_with(':'));
        let is_lacking = |callee: &Rc<Callee<'a>>| self.unmet(&found, &self.needs_of(callee, place)).is_some();
        // A Symbol may be the selector of a method that is built when the program runs.
        if !all.iter().all(|it| wanted_by(it).is_some() || is_lacking(it))
            || is_named && checker.sources.have_symbol(sent.selector)
        {
            return None;
        }
        let (name, (class, side, selector)) = (first.params[place].0, first.id);
        let wanted = all.iter().map(wanted_by).collect::<Option<Type>>();
        let message = match &wanted {
            Some(wanted) => format!("Every known '{selector}' wants {wanted} for '{name}', but this is {found}"),
            None => format!("No known '{selector}' can take this {found} for '{name}'"),
        };
        let finding = Diagnostic::finding(PARTIAL_FIT, message, argument.span)
            .with_help(format!("the receiver's class is not known; see {}", method_name(class, side, selector)));
        Some(checker.found_from(self.advising(finding, &found, &wanted.unwrap_or_default()), self.source, &found))
    }
}
