//! Recall: faults are planted one at a time in our own programs. `--nocapture` shows how many of each kind are found.

use std::sync::Arc;

use beamtalk_syntax::ast::{Expr, ExprKind, Literal, Method, Span, Statement};
use beamtalk_types::erlang::Specs;
use beamtalk_types::{Checker, Source, Sources};

use crate::{LIBRARY_WORLD, source, sources_under, with_declarations};

const PACKAGES: [&str; 5] =
    ["examples/routes", "examples/ticket_office", "bench/ordinary", "bench/programs", "test/conformance/system"];

/// Of each kind in each package, evenly spread.
const SAMPLE: usize = 12;

type Edit = (Span, String);
type Kind = (&'static str, fn(&Method, &Expr) -> Option<Edit>, usize);

/// Each with the least percentage that must be found.
const KINDS: [Kind; 8] = [
    ("a misspelt selector", misspelt, 90),
    ("another class's selector", misplaced, 65),
    ("text for a number in arithmetic", text_for_number, 90),
    ("an update that is not assigned", unassigned, 60),
    ("a block with a parameter too many", extra_parameter, 75),
    ("an answer of the wrong type", wrong_answer, 90),
    ("a number for a text argument", number_for_text, 65),
    ("a keyword left out", keyword_missing, 65),
];

fn misspelt(_: &Method, expr: &Expr) -> Option<Edit> {
    let ExprKind::Send(_, message) = &expr.kind else { return None };
    let Span { start, end } = message.parts[0];
    (end - start > 4).then(|| (Span { start: start + 1, end: start + 2 }, String::new()))
}

fn misplaced(_: &Method, expr: &Expr) -> Option<Edit> {
    let ExprKind::Send(_, message) = &expr.kind else { return None };
    message.arguments.is_empty().then(|| (message.selector.span, "offsetMinutes".into()))
}

fn text_for_number(_: &Method, expr: &Expr) -> Option<Edit> {
    let ExprKind::Send(_, message) = &expr.kind else { return None };
    let operand = message.arguments.first().filter(|_| ["+", "-", "*", "/", "%"].contains(&&*message.selector.text))?;
    matches!(operand.kind, ExprKind::Literal(Literal::Integer(_))).then(|| (operand.span, "\"1\"".into()))
}

fn unassigned(method: &Method, expr: &Expr) -> Option<Edit> {
    let (ExprKind::Assign { name, value, .. } | ExprKind::AssignField { name, value }) = &expr.kind else {
        return None;
    };
    let ExprKind::Send(receiver, message) = &value.kind else { return None };
    let is_own = matches!(&receiver.kind, ExprKind::Variable(read) | ExprKind::Field(read) if read.text == name.text);
    (is_own && message.selector.text.ends_with(':') && expr.span.end < method.span.end)
        .then(|| (Span { end: value.span.start, ..expr.span }, String::new()))
}

fn extra_parameter(_: &Method, expr: &Expr) -> Option<Edit> {
    let ExprKind::Send(_, message) = &expr.kind else { return None };
    let ExprKind::Block(block) = &message.arguments.last()?.kind else { return None };
    let end = block.params.last().filter(|param| param.annotation.is_none())?.name.span.end;
    Some((Span { start: end, end }, " :_extra".into()))
}

fn wrong_answer(method: &Method, expr: &Expr) -> Option<Edit> {
    let is_particular =
        method.signature.returns.as_ref()?.names().iter().all(|name| !["Object", "Dynamic"].contains(&&*name.text));
    (is_particular && method.body.last()?.span() == expr.span).then(|| (expr.span, "#[#wrong] readStream".into()))
}

fn number_for_text(_: &Method, expr: &Expr) -> Option<Edit> {
    let ExprKind::Send(_, message) = &expr.kind else { return None };
    let text = message.arguments.iter().find(|each| matches!(each.kind, ExprKind::Literal(Literal::String(_))))?;
    (!message.selector.text.starts_with("assert")).then(|| (text.span, "42".into()))
}

fn keyword_missing(_: &Method, expr: &Expr) -> Option<Edit> {
    let ExprKind::Send(_, message) = &expr.kind else { return None };
    let [.., kept, last] = &message.arguments[..] else { return None };
    let is_other_selector = ["if", "at:", "assert:", "detect:"].iter().any(|it| message.selector.text.starts_with(it));
    (!is_other_selector).then(|| (Span { start: kept.span.end, end: last.span.end }, String::new()))
}

fn edits(file: &Source, plant: fn(&Method, &Expr) -> Option<Edit>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (_, method) in file.methods() {
        let mut unjudged = Vec::new();
        for statement in method.body.iter().filter_map(Statement::as_expr) {
            statement.walk(&mut |expr| {
                // What is meant to fail, and the names of Erlang's functions, are no matter of types.
                let text = expr.span.text(&file.text);
                if ["self should:", "Erlang ", "(Erlang "].iter().any(|start| text.starts_with(start)) {
                    unjudged.push(expr.span);
                }
                edits.extend(
                    plant(method, expr)
                        .filter(|_| method.expects.is_empty() && !unjudged.iter().any(|it| it.contains(expr.span))),
                );
            });
        }
    }
    edits
}

#[test]
fn planted_faults_are_found() {
    let mut counts = [(0, 0); KINDS.len()];
    for package in PACKAGES {
        let all = sources_under(package, "subject");
        let (world, mut sources) = (with_declarations(LIBRARY_WORLD.clone(), &all), Sources::default());
        all.iter().for_each(|file| sources.set(&file.options.file, Some(file.clone())));
        let complaints = |file: &Arc<Source>| {
            let mut sources = sources.clone();
            sources.set(&file.options.file, Some(file.clone()));
            let unit = beamtalk_semantics::Unit::resolve(&file.text, &file.file, &file.options, &world);
            let others = beamtalk_check::check(&unit);
            let errors = others.fatal.iter().chain(&others.excusable).filter(|it| it.is_error()).count();
            errors + Checker::new(&world, &sources, &Specs::default()).findings(file).len()
        };
        let before: Vec<usize> = all.iter().map(complaints).collect();
        for ((_, plant, _), (found, planted)) in KINDS.iter().zip(&mut counts) {
            let places = all
                .iter()
                .zip(&before)
                .flat_map(|(file, before)| edits(file, *plant).into_iter().map(move |edit| (file, before, edit)));
            let places: Vec<_> = places.collect();
            for (file, before, (span, new)) in places.iter().step_by(places.len().div_ceil(SAMPLE).max(1)) {
                let text = [&file.text[..span.start as usize], new, &file.text[span.end as usize..]].concat();
                *planted += 1;
                *found += usize::from(complaints(&source(&file.options.file, text, "subject")) > **before);
            }
        }
    }
    KINDS.iter().zip(counts).for_each(|((name, ..), (found, planted))| println!("{name}: {found} of {planted}"));
    for ((name, _, least), (found, planted)) in KINDS.iter().zip(counts) {
        assert!(planted > 0 && 100 * found >= least * planted, "{name}: {found} of {planted}");
    }
}
