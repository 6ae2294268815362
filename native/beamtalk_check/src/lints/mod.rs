//! The findings that only `beamtalk lint` and an editor show. A rule stays silent when it is unsure.

mod removals;

use beamtalk_semantics::analysis::{Analysis, Binding};
use beamtalk_semantics::{DefinedMethod, Kind, LIBRARY, Unit};
use beamtalk_syntax::ast::{Block, Expr, ExprKind, Message, Name, Side, Span, Statement, TextPart};
use beamtalk_syntax::{Category, Code, Diagnostic, Severity};

const ARITHMETIC: [&str; 6] = ["+", "-", "*", "/", "%", "**"];

/// For a source that parses, before `@expect` is applied. `said` is what the checks have reported.
pub fn lints(unit: &Unit, said: &[Diagnostic]) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for method in unit.methods() {
        let mut linter = Linter { unit, method: Some(method), analysis: &method.analysis, found: &mut found };
        linter.unused_values(&method.syntax.body);
        expressions(&method.syntax.body).for_each(|expr| linter.expression(expr));
    }
    for field in unit.classes.iter().flat_map(|class| &class.fields) {
        let mut linter = Linter { unit, method: None, analysis: &field.analysis, found: &mut found };
        field.syntax.default.iter().for_each(|default| linter.expression(default));
    }
    let is_said = |finding: &Diagnostic| {
        let about_the_same = said.iter().filter(|other| other.is_error() || other.category == Category::NoEffect);
        about_the_same.map(|other| other.span).any(|span| span.contains(finding.span) || finding.span.contains(span))
    };
    found.retain(|finding| !is_said(finding));
    found.extend(removals::findings(unit));
    found
}

fn finding(category: Category, message: impl ToString, span: Span) -> Diagnostic {
    Diagnostic::finding(Code { name: category.name(), category, severity: Severity::Lint }, message, span)
}

fn expressions(body: &[Statement]) -> impl DoubleEndedIterator<Item = &Expr> {
    body.iter().filter_map(Statement::as_expr)
}

struct Linter<'a> {
    unit: &'a Unit<'a>,
    method: Option<&'a DefinedMethod<'a>>,
    analysis: &'a Analysis<'a>,
    found: &'a mut Vec<Diagnostic>,
}

impl Linter<'_> {
    fn expression(&mut self, whole: &Expr) {
        whole.walk(&mut |expr| match &expr.kind {
            ExprKind::Block(block) => self.unused_values(&block.body),
            ExprKind::Interpolation(parts) => {
                for part in parts {
                    if let TextPart::Expr(inner) = part {
                        self.inspect_text(inner);
                    }
                }
            }
            ExprKind::Send(receiver, message) if message.selector.text == "++" => {
                self.inspect_text(receiver);
                self.inspect_text(&message.arguments[0]);
            }
            _ => {
                if let Some((runner, blocks)) = blocks_run_elsewhere(expr) {
                    blocks.iter().for_each(|block| self.away_block(runner, block));
                }
            }
        });
    }

    fn unused_values(&mut self, body: &[Statement]) {
        let before_last = expressions(body).count().saturating_sub(1);
        let reached = expressions(body).take(before_last).take_while(|expr| !matches!(expr.kind, ExprKind::Return(_)));
        for expr in reached.filter(|expr| is_only_a_value(expr)) {
            let unused = finding(Category::UnusedValue, "This value is not used", expr.span);
            self.found.push(unused.with_help("the statement has no effect: assign it, return it or remove it"));
        }
    }

    fn inspect_text(&mut self, operand: &Expr) {
        if let ExprKind::Send(_, Message { selector, .. }) = &operand.unparenthesised().kind
            && selector.text == "inspect"
            && self.unit.methods().all(|method| method.selector() != "inspect")
        {
            let message = "`inspect` answers an Inspector, and not text";
            let text = finding(Category::InspectText, message, selector.span).with_help("send `printString`");
            self.found.push(text.with_fix("Send printString", [(selector.span, "printString".into())]));
        }
    }

    fn away_block(&mut self, runner: &str, block: &Block) {
        expressions(&block.body).for_each(|expr| self.away(runner, block, expr));
    }

    fn away(&mut self, runner: &str, block: &Block, expr: &Expr) {
        match &expr.kind {
            _ if blocks_run_elsewhere(expr).is_some() => return,
            ExprKind::AssignField { name, .. } => self.foreign_write(runner, format!("self.{}", name.text), expr, name),
            ExprKind::Assign { name, .. } if self.is_outer(name, block) => {
                self.foreign_write(runner, name.text.clone(), expr, name);
            }
            ExprKind::Destructure { pattern, .. } => {
                for name in pattern.names() {
                    if self.is_outer(name, block) {
                        self.foreign_write(runner, name.text.clone(), expr, name);
                    }
                }
            }
            ExprKind::Send(..) | ExprKind::Cascade(..) if runner == "Parallel" => self.parallel_self(expr),
            _ => {}
        }
        expr.for_each_child(&mut |child| self.away(runner, block, child));
    }

    fn is_outer(&self, name: &Name, block: &Block) -> bool {
        let Some(Binding::Local(local)) = self.analysis.binding(name) else { return false };
        let declaration = self.analysis.locals[local].declaration;
        declaration.is_none_or(|node| !block.span.contains(self.analysis.nodes.node(node).span()))
    }

    fn foreign_write(&mut self, runner: &str, target: String, assignment: &Expr, name: &Name) {
        let message = format!("{runner} runs this block in another process, where assigning `{target}` raises");
        let write = finding(Category::ForeignWrite, message, assignment.span.to(name.span));
        self.found.push(write.with_help("have an actor change its own state, by a cast such as `self update: value!`"));
    }

    fn parallel_self(&mut self, send: &Expr) {
        let in_actor =
            |method: &&DefinedMethod| method.owner.kind == Kind::Actor && method.syntax.side == Side::Instance;
        let (Some(method), Some((receiver, messages))) = (self.method.filter(in_actor), send.messages()) else {
            return;
        };
        if receiver.unparenthesised().kind != ExprKind::SelfRef {
            return;
        }
        for Message { selector, .. } in messages {
            // Many of the library's methods run in the sender.
            let reached = self.unit.hierarchy.lookup(&method.owner.name, Side::Instance, &selector.text);
            if reached.is_some_and(|(class, _)| class.package.as_deref() != Some(LIBRARY)) {
                let message = format!("The actor is waiting for Parallel, so it cannot answer `{}`", selector.text);
                let stuck = finding(Category::ParallelSelf, message, receiver.span.to(selector.span));
                self.found.push(stuck.with_help("send it before, and let the block use the result"));
            }
        }
    }
}

fn is_only_a_value(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(_) | ExprKind::Variable(_) | ExprKind::SelfRef | ExprKind::Field(_) | ExprKind::Block(_) => {
            return true;
        }
        ExprKind::Send(_, message) if ARITHMETIC.contains(&message.selector.text.as_str()) => {}
        ExprKind::Parenthesised(_)
        | ExprKind::Interpolation(_)
        | ExprKind::List(..)
        | ExprKind::Array(_)
        | ExprKind::Dictionary(_) => {}
        _ => return false,
    }
    let mut are_values = true;
    expr.for_each_child(&mut |child| are_values &= is_only_a_value(child));
    are_values
}

/// For a send to `Timer` or `Parallel`: that name, and the blocks that are written as arguments or as their elements.
fn blocks_run_elsewhere(expr: &Expr) -> Option<(&str, Vec<&Block>)> {
    let (receiver, messages) = expr.messages()?;
    let ExprKind::ClassRef(class) = &receiver.unparenthesised().kind else { return None };
    if class.package.is_some() || !matches!(class.name.text.as_str(), "Timer" | "Parallel") {
        return None;
    }
    let arguments = messages.iter().flat_map(|message| &message.arguments).map(Expr::unparenthesised);
    let given = arguments.flat_map(|argument| match &argument.kind {
        ExprKind::List(elements, _) | ExprKind::Array(elements) => &elements[..],
        _ => std::slice::from_ref(argument),
    });
    Some((&class.name.text, given.filter_map(beamtalk_semantics::sends::literal_block).collect()))
}
