//! A direct call to Erlang, typed by the function's spec.

use beamtalk_syntax::Diagnostic;

use super::needs::Wish;
use super::send::Sent;
use super::{Inference, Use};
use crate::classes::PLAIN;
use crate::codes::ERLANG_ARGUMENT;
use crate::erlang::Clause;
use crate::ty::{Cause, Member, Origin, Shape, Type};

impl<'a> Inference<'a, '_> {
    pub(super) fn erlang_call(&mut self, sent: Sent<'a, '_>, module: &'a str, function: &'a str) -> Type<'a> {
        let (checker, given) = (self.checker, self.arguments(sent.message));
        self.run_unknown_code(sent);
        let Some(clauses) = checker.specs.get(&(module.into(), function.into(), given.len())) else {
            if sent.usage == Use::Used && self.home.as_ref().is_some_and(|home| home.is_typed) {
                self.dynamic_value(sent, format!("{module}:{function}/{} has no spec", given.len()));
            }
            return Type::unknown(Cause::Erlang);
        };
        let takes = |clause: &'a Clause, place: usize| {
            !checker.fails(&given[place], &checker.erlang_parameter(&clause.parameters[place]).1)
        };
        let findings = self.out.findings.len();
        for (place, argument) in sent.message.arguments.iter().enumerate() {
            let parameters = || clauses.iter().map(|clause| checker.erlang_parameter(&clause.parameters[place]));
            if let Some(parameter) = self.needy_parameter(argument) {
                let accepted: Type = parameters().map(|(_, accepted)| accepted).collect();
                if accepted.is_all(|member| !member.is_dynamic() && !member.is("Object")) {
                    self.needs(parameter, Wish::Fit(accepted), Origin::Expression(self.source, argument.span));
                }
            } else if !clauses.iter().any(|clause| takes(clause, place)) {
                let (wanted, found): (Type, _) = (parameters().map(|(shown, _)| shown).collect(), &given[place]);
                let message = format!(
                    "{module}:{function}/{} wants {wanted} as argument {}, but this is {found}",
                    given.len(),
                    place + 1
                );
                let finding = Diagnostic::finding(ERLANG_ARGUMENT, message, argument.span)
                    .with_help(format!("`:help Erlang {module} {function}` shows its spec"));
                self.report(checker.found_from(finding, self.source, found));
            }
        }
        let fitting: Vec<&Clause> =
            clauses.iter().filter(|clause| (0..given.len()).all(|place| takes(clause, place))).collect();
        if fitting.is_empty() || self.out.findings.len() > findings {
            return Type::unknown(Cause::Erlang);
        }
        let value: Type = fitting.iter().map(|clause| checker.erlang_result(&clause.result)).collect();
        // A map that is made of an object, or is given the tag of one, is no Dictionary.
        let is_tagged = |member: &Member<'a>| match member.shape {
            Shape::Instance(class) => class != "Dictionary" && !PLAIN.contains(&class),
            shape => shape == Shape::Symbol("$beamtalk_class"),
        };
        if value.iter().any(|member| member.is("Dictionary")) && given.iter().flat_map(Type::iter).any(is_tagged) {
            return Type::unknown(Cause::Erlang);
        }
        self.flow.is_dead |= value.is_never();
        if value.is_dynamic() { value } else { value.with_origin(Origin::Spec(module, function)) }
    }
}
