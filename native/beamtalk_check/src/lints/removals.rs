//! Marks that can go: `^`, parentheses and periods. Layout gives them meaning in odd places, so the parser decides.

use std::mem::{Discriminant, discriminant};

use beamtalk_semantics::Unit;
use beamtalk_semantics::sends::SendKind;
use beamtalk_syntax::ast::{Expr, ExprKind, File, Method, Span, Statement};
use beamtalk_syntax::token::Kind;
use beamtalk_syntax::{Category, Diagnostic, edited, lex, parse};

use super::{expressions, finding};

/// Past so many bytes of trial parses, what is still undecided is not reported.
const TRIAL_BYTES: usize = 4 << 20;

pub fn findings(unit: &Unit) -> Vec<Diagnostic> {
    let mut candidates = periods(unit.source);
    for method in unit.methods() {
        let body = &method.syntax.body;
        candidates.extend(final_return(unit.source, body));
        let names_module = |expr: &Expr| match &expr.kind {
            ExprKind::Send(_, message) => {
                method.analysis.send(message).is_some_and(|send| matches!(send.kind, SendKind::NamesModule))
            }
            _ => false,
        };
        let needless = parentheses(body).into_iter().filter(|(_, inner)| !names_module(inner));
        candidates.extend(needless.map(|(outer, inner)| needless_parens(unit.source, outer, inner.span)));
    }
    if candidates.is_empty() {
        return candidates;
    }
    let original = parse(unit.source).0;
    let mut trial = Trial {
        source: unit.source,
        shape: shape(&original),
        safe: Vec::new(),
        budget: TRIAL_BYTES + unit.source.len(),
    };
    trial.keep_safe(&candidates);
    trial.safe
}

fn removal(category: Category, message: &str, title: &str, span: Span, cuts: &[Span]) -> Diagnostic {
    let fix = cuts.iter().map(|cut| (*cut, String::new()));
    finding(category, message, span).with_help(title.to_lowercase()).with_fix(title, fix)
}

/// The mark at `start`, with the blanks after it.
fn mark_and_blanks(source: &str, start: u32) -> Span {
    let rest = source[start as usize + 1..].trim_start_matches([' ', '\t']);
    Span { start, end: (source.len() - rest.len()) as u32 }
}

fn periods(source: &str) -> Vec<Diagnostic> {
    let tokens = lex(source).tokens;
    let ends = |at: usize| tokens.get(at + 1).is_none_or(|next| next.starts_line() || next.kind == Kind::CloseBracket);
    let needless = tokens.iter().enumerate().filter(|(at, token)| token.kind == Kind::Dot && ends(*at));
    let message = "This `.` is not needed, since no statement follows it on the line";
    needless
        .map(|(_, dot)| removal(Category::NeedlessPeriod, message, "Remove the period", dot.span, &[dot.span]))
        .collect()
}

fn final_return(source: &str, body: &[Statement]) -> Option<Diagnostic> {
    let last = expressions(body).next_back().filter(|last| matches!(last.kind, ExprKind::Return(_)))?;
    let (caret, cut) = (Span { end: last.span.start + 1, ..last.span }, mark_and_blanks(source, last.span.start));
    let message = "This `^` is not needed: a method answers its last statement";
    Some(removal(Category::FinalReturn, message, "Remove the ^", caret, &[cut]))
}

fn needless_parens(source: &str, outer: Span, inner: Span) -> Diagnostic {
    let closer = Span { start: outer.end - 1, end: outer.end };
    let is_blank = Span { start: inner.end, end: closer.start }.text(source).trim().is_empty();
    let cuts =
        [mark_and_blanks(source, outer.start), if is_blank { Span { start: inner.end, ..closer } } else { closer }];
    removal(Category::NeedlessParens, "These parentheses are not needed", "Remove the parentheses", outer, &cuts)
}

/// Each pair that may be needless, with what it holds.
fn parentheses(body: &[Statement]) -> Vec<(Span, &Expr)> {
    let (mut wholes, mut keys, mut found): (Vec<Span>, Vec<Span>, _) = (Vec::new(), Vec::new(), Vec::new());
    wholes.extend(expressions(body).map(|expr| expr.span));
    for statement in expressions(body) {
        statement.walk(&mut |expr| match &expr.kind {
            ExprKind::Block(block) => wholes.extend(expressions(&block.body).map(|expr| expr.span)),
            ExprKind::Assign { value, .. }
            | ExprKind::AssignField { value, .. }
            | ExprKind::Destructure { value, .. } => {
                wholes.push(value.span);
            }
            ExprKind::Dictionary(pairs) => keys.extend(pairs.iter().map(|(key, _)| key.span)),
            ExprKind::Parenthesised(inner)
                if !keys.contains(&expr.span) && (is_primary(inner) || wholes.contains(&expr.span)) =>
            {
                found.push((expr.span, &**inner));
            }
            _ => {}
        });
    }
    found
}

fn is_primary(expr: &Expr) -> bool {
    use ExprKind::{Array, Dictionary, Field, Interpolation, List, Literal, Parenthesised, SelfRef, Variable};
    matches!(
        expr.kind,
        Literal(_)
            | Interpolation(_)
            | List(..)
            | Array(_)
            | Dictionary(_)
            | Variable(_)
            | SelfRef
            | Field(_)
            | Parenthesised(_)
    )
}

struct Trial<'a> {
    source: &'a str,
    shape: Vec<Part>,
    safe: Vec<Diagnostic>,
    budget: usize,
}

impl Trial<'_> {
    /// Nearly all are safe, so they are tried together, and halved only if that changes the tree.
    fn keep_safe(&mut self, candidates: &[Diagnostic]) {
        let Some(left) = self.budget.checked_sub(self.source.len()) else { return };
        self.budget = left;
        let edits = self.safe.iter().chain(candidates).flat_map(|each| &each.fixes[0].edits);
        let (file, errors) = parse(&edited(self.source, edits));
        if errors.is_empty() && shape(&file) == self.shape {
            self.safe.extend_from_slice(candidates);
        } else if candidates.len() > 1 {
            let (first, second) = candidates.split_at(candidates.len() / 2);
            self.keep_safe(first);
            self.keep_safe(second);
        }
    }
}

/// An expression's sort, its selectors, and how many are directly inside it. `None` starts a body.
type Part = Option<(Discriminant<ExprKind>, String, usize)>;

/// The tree without its parentheses, its places and its methods' last `^`.
fn shape(file: &File) -> Vec<Part> {
    let members = file.classes.iter().flat_map(|class| &class.methods);
    let methods = members.chain(file.standalones.iter().map(|each| &each.method));
    let defaults = file.classes.iter().flat_map(|class| &class.fields).map(|field| field.default.iter().collect());
    let mut parts = Vec::new();
    for body in methods.map(answering).chain(defaults).chain([expressions(&file.statements).collect()]) {
        parts.push(None);
        for statement in body {
            statement.walk(&mut |expr| parts.extend(part(expr).map(Some)));
        }
    }
    parts
}

fn answering(method: &Method) -> Vec<&Expr> {
    let mut body: Vec<&Expr> = expressions(&method.body).collect();
    if let Some(last) = body.last_mut()
        && let ExprKind::Return(value) = &last.kind
    {
        *last = value;
    }
    body
}

fn part(expr: &Expr) -> Part {
    let mut children = 0;
    expr.for_each_child(&mut |_| children += 1);
    let words = match (&expr.kind, expr.messages()) {
        (ExprKind::Parenthesised(_), _) => return None,
        (ExprKind::Literal(literal), _) => format!("{literal:?}"),
        (_, Some((_, messages))) => messages.iter().map(|message| format!("{} ", message.selector.text)).collect(),
        _ => String::new(),
    };
    Some((discriminant(&expr.kind), words, children))
}
