//! Holds a value against an annotation, part by part, and says what is wrong.

use beamtalk_semantics::selectors::Control;
use beamtalk_semantics::sends::{Inlined, SendKind};
use beamtalk_syntax::Diagnostic;
use beamtalk_syntax::ast::{Block, Expr, ExprKind, Span, Statement};

use super::Inference;
use crate::checker::{Checker, MethodId};
use crate::codes::{BAD_ARGUMENT, BAD_ASSIGNMENT, BAD_RETURN, BLOCK_ARITY, PARTIAL_FIT};
use crate::display::{counted, method_name};
use crate::explain::{origin_of, suggesting_symbol};
use crate::relate::Fit;
use crate::ty::{Member, Shape, Type};

/// Who wants the type.
#[derive(Clone, Copy)]
pub enum Demand<'a> {
    /// A method, with the name of its parameter.
    Argument(MethodId<'a>, &'a str),
    Operand(&'a str),
    Answer(&'a str),
    Field(&'a str),
    Variable {
        name: &'a str,
        is_assertion: bool,
    },
    Condition,
    Tail,
}

pub struct Misfit<'a> {
    span: Span,
    found: Type<'a>,
    wanted: Type<'a>,
    fault: Fault<'a>,
    /// What the part is to the whole.
    part: &'static str,
}

enum Fault<'a> {
    Fails,
    Partly(Type<'a>),
    Arity { found: usize, wanted: usize },
    NoBranch,
}

impl<'a> Inference<'a, '_> {
    /// The expression has been inferred.
    pub(super) fn demand(&mut self, expr: &'a Expr, wanted: &Type<'a>, demand: Demand<'a>) {
        let misfits = self.misfits(expr, wanted);
        self.report_misfits(misfits, wanted, demand);
    }

    pub(super) fn demand_of_block(&mut self, block: &'a Block, wanted: &Type<'a>, demand: Demand<'a>) {
        let mut misfits = Vec::new();
        self.answer_misfits(block, wanted, "this", &mut misfits);
        self.report_misfits(misfits, wanted, demand);
    }

    pub(super) fn misfits(&self, expr: &'a Expr, wanted: &Type<'a>) -> Vec<Misfit<'a>> {
        let mut misfits = Vec::new();
        self.collect_misfits(expr, wanted, "this", &mut misfits);
        misfits
    }

    fn collect_misfits(&self, expr: &'a Expr, wanted: &Type<'a>, part: &'static str, misfits: &mut Vec<Misfit<'a>>) {
        if wanted.iter().any(|member| member.is_dynamic() || member.is("Object") && member.except.is_empty()) {
            return;
        }
        let expr = expr.unparenthesised();
        let found = self.type_of(expr);
        let misfit = |span, fault| Misfit { span, found: found.clone(), wanted: wanted.clone(), fault, part };
        let inner = |place: usize| self.wanted_part(&found, wanted, place);
        match &expr.kind {
            ExprKind::Send(_, message) if let Some(branches) = self.branches(message) => {
                for branch in branches {
                    match branch {
                        Some(block) => self.answer_misfits(block, wanted, part, misfits),
                        None if self.checker.fails(&Type::nil(), wanted) => {
                            misfits.push(misfit(message.selector.span, Fault::NoBranch))
                        }
                        None => {}
                    }
                }
            }
            ExprKind::Match { arms, .. } => {
                arms.iter().for_each(|arm| self.collect_misfits(&arm.body, wanted, part, misfits))
            }
            ExprKind::List(elements, None) | ExprKind::Array(elements) if let Some(element) = inner(0) => {
                elements.iter().for_each(|each| self.collect_misfits(each, &element, "this element", misfits));
            }
            ExprKind::Dictionary(pairs) if let (Some(key), Some(value)) = (inner(0), inner(1)) => {
                for pair in pairs {
                    self.collect_misfits(&pair.0, &key, "this key", misfits);
                    self.collect_misfits(&pair.1, &value, "this value", misfits);
                }
            }
            ExprKind::Block(block) if let Some(signature) = wanted.without_nil().only().filter(|it| it.is("Block")) => {
                match signature.arguments.split_last() {
                    Some((_, params)) if params.len() != block.params.len() => {
                        misfits
                            .push(misfit(block.span, Fault::Arity { found: block.params.len(), wanted: params.len() }));
                    }
                    Some((answer, _)) => self.answer_misfits(block, answer, "the block's answer", misfits),
                    None => {}
                }
            }
            _ => match self.checker.fit(&found, wanted) {
                Fit::Whole => {}
                Fit::Partly(outside) => misfits.push(misfit(expr.span, Fault::Partly(outside))),
                Fit::Fails => misfits.push(misfit(expr.span, Fault::Fails)),
            },
        }
    }

    /// The blocks of a conditional, with `None` for a branch that it lacks.
    fn branches(&self, message: &beamtalk_syntax::ast::Message) -> Option<[Option<&'a Block>; 2]> {
        let SendKind::Inlined(Inlined { control, blocks, .. }) = &self.analysis.send(message)?.kind else {
            return None;
        };
        match *control {
            Control::Conditional(one, other) | Control::NilTest(one @ Some(_), other @ Some(_)) => {
                Some([one, other].map(|operand| blocks[operand?]))
            }
            _ => None,
        }
    }

    /// What the elements of a literal must fit, if just one of the wanted members could be that literal.
    fn wanted_part(&self, literal: &Type<'a>, wanted: &Type<'a>, place: usize) -> Option<Type<'a>> {
        let bare = literal.cut(0);
        let candidates = wanted.filter(|member| !self.checker.fails(&bare, &member.clone().into()));
        let is_alike = |member: &&Member<'a>| {
            bare.is_all(|own| own.shape == member.shape || member.is("Collection") && !own.is("Dictionary"))
        };
        candidates.only().filter(is_alike)?.arguments.get(place).cloned()
    }

    fn answer_misfits(&self, block: &'a Block, wanted: &Type<'a>, part: &'static str, misfits: &mut Vec<Misfit<'a>>) {
        let answer = self.out.types.get(&block.span).and_then(|whole| whole.only()?.arguments.last());
        match block.body.iter().rev().find_map(Statement::as_expr) {
            _ if answer.is_none_or(Type::is_never) => {}
            Some(last) => self.collect_misfits(last, wanted, part, misfits),
            None if self.checker.fails(&Type::nil(), wanted) => {
                misfits.push(Misfit {
                    span: block.span,
                    found: Type::nil(),
                    wanted: wanted.clone(),
                    fault: Fault::Fails,
                    part,
                });
            }
            None => {}
        }
    }

    /// `declared` is the whole annotation. Answers whether it reported anything.
    pub(super) fn report_misfits(&mut self, misfits: Vec<Misfit<'a>>, declared: &Type<'a>, demand: Demand<'a>) -> bool {
        let before = self.out.findings.len();
        for misfit in misfits {
            let is_excused = match (&misfit.fault, demand) {
                (Fault::Partly(_), Demand::Variable { is_assertion, .. }) => is_assertion,
                (Fault::Partly(outside), _) => self.is_test() || outside.is_all(Member::is_nil) && self.is_trial(),
                _ => false,
            };
            if !is_excused {
                let finding = self.describe(&misfit, declared, demand);
                self.report(self.checker.wanted_from(
                    finding,
                    self.source,
                    origin_of(declared).unwrap_or_default(),
                    declared,
                ));
            }
        }
        self.out.findings.len() > before
    }

    fn describe(
        &self,
        Misfit { span, found, wanted, fault, part }: &Misfit<'a>,
        declared: &Type<'a>,
        demand: Demand<'a>,
    ) -> Diagnostic {
        let (code, wish) = match demand {
            Demand::Argument((class, side, selector), name) => {
                (BAD_ARGUMENT, format!("{} wants {declared} for '{name}'", method_name(class, side, selector)))
            }
            Demand::Operand(selector) => (BAD_ARGUMENT, format!("'{selector}' wants {declared}")),
            Demand::Condition => (BAD_ARGUMENT, format!("A loop's condition must be {declared}")),
            Demand::Tail => (BAD_ARGUMENT, format!("What follows the '|' must be a {declared}")),
            Demand::Answer(selector) => (BAD_RETURN, format!("'{selector}' is declared to answer {declared}")),
            Demand::Field(name) => (BAD_ASSIGNMENT, format!("The field '{name}' is declared to hold {declared}")),
            Demand::Variable { name, .. } => (BAD_ASSIGNMENT, format!("'{name}' is declared to hold {declared}")),
        };
        let finding = |code, fact: String| Diagnostic::finding(code, format!("{wish}, but {fact}"), *span);
        match fault {
            Fault::Fails => self.checker.found_from(
                self.advising(finding(code, format!("{part} is {found}")), found, wanted),
                self.source,
                found,
            ),
            Fault::Partly(outside) => {
                let help = match outside.is_all(Member::is_nil) {
                    true => "give it a default with `ifNil: [...]`, test it first, or add `| Nil` to the annotation",
                    false => "test it first, as with `isKindOf:` or `match:`, or widen the annotation",
                };
                let fact = if outside.only().is_some() && found.only().is_some() {
                    format!("{part} may be any {outside}")
                } else {
                    format!("{part} may be {outside}")
                };
                self.checker.found_from(finding(PARTIAL_FIT, fact).with_help(help), self.source, outside)
            }
            Fault::Arity { found, wanted } => {
                finding(BLOCK_ARITY, format!("this block has {}", counted(*found, "parameter")))
                    .with_help(format!("give it {}", counted(*wanted, "parameter")))
            }
            Fault::NoBranch => finding(code, "this answers nil when its block does not run".into())
                .with_help("write both branches, with `ifTrue: [...] ifFalse: [...]`"),
        }
    }

    pub(super) fn advising(&self, finding: Diagnostic, found: &Type<'a>, wanted: &Type<'a>) -> Diagnostic {
        let symbols: Vec<&str> =
            wanted.iter().filter_map(|it| if let Shape::Symbol(name) = it.shape { Some(name) } else { None }).collect();
        let wants = |class| wanted.iter().any(|member| member.is(class));
        let help = match found.only().map(|only| only.shape) {
            Some(Shape::Symbol(name)) if !symbols.is_empty() => {
                let (span, listed) =
                    (finding.span, symbols.iter().map(|name| format!("#{name}")).collect::<Vec<_>>().join(", "));
                let finding = finding.with_help(format!("write one of {listed}"));
                return if span.text(&self.source.text).starts_with('#') {
                    suggesting_symbol(finding, span, name, symbols.into_iter())
                } else {
                    finding
                };
            }
            Some(Shape::Instance("Integer")) if wants("Float") => "convert it with `asFloat`",
            Some(Shape::Instance("Float")) if wants("Integer") => "use `rounded` or `truncated`, or divide with `div:`",
            Some(Shape::Instance("String")) if wants("Integer") || wants("Number") => {
                "convert it with `asInteger` or `asFloat`"
            }
            Some(Shape::Instance("String")) if wants("Symbol") => "write a Symbol, or convert it with `asAtom`",
            Some(Shape::Instance("Result")) if !wants("Result") => {
                "take its value with `unwrap`, `valueOr:` or `ifOk:ifError:`"
            }
            Some(Shape::Instance("Array" | "Set" | "Interval")) if wants("List") => "convert it with `asList`",
            Some(Shape::Instance("List" | "Set" | "Interval")) if wants("Array") => "convert it with `asArray`",
            _ if found.is_all(Member::is_nil) => "give a value, or if the annotation is yours add `| Nil` to it",
            _ if wanted.without_nil().is_all(|it| it.is("Block")) && !found.iter().any(|it| it.is("Block")) => {
                "put it in a block: `[...]`"
            }
            _ if (wants("String") || wants("Binary")) && !wants("List") => {
                "convert it with `displayString`, or put it in a string: \"{...}\""
            }
            _ => {
                let help = self.checker.lacks_of_protocol(found, wanted).or_else(|| finding.help.clone());
                return Diagnostic { help, ..finding };
            }
        };
        finding.with_help(help)
    }
}

impl<'a> Checker<'a> {
    pub(crate) fn lacks_of_protocol(&self, found: &Type<'a>, wanted: &Type<'a>) -> Option<String> {
        let (Shape::Protocol(protocol), member) = (wanted.only()?.shape, found.only()?) else { return None };
        let missing: Vec<String> =
            self.missing_requirements(member, protocol).iter().map(|(it, _)| format!("'{it}'")).collect();
        Some(format!("to be {wanted}, {found} must define {}", missing.join(", ")))
    }
}
