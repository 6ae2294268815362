//! Finds writes to state in blocks that run where the new state cannot be handed back.

use beamtalk_semantics::analysis::{LocalId, METHOD_SELF, Origin};
use beamtalk_semantics::sends::{Send, SendKind, literal_block};
use beamtalk_syntax::ast::{Block, Expr, ExprKind, Message, Side, Span, Statement};
use beamtalk_syntax::{Category, Diagnostic};

use crate::bodies::Scope;
use crate::checker::Checker;

/// Longer code is not quoted in a message.
const QUOTED_BYTES: usize = 80;

struct Escape {
    variable: String,
    at: Span,
    /// The `self` that has the variable.
    object: LocalId,
}

impl Checker<'_> {
    pub fn escaping_writes(&mut self, send: &Send, message: &Message, scope: Scope) {
        for block in message.arguments.iter().filter_map(literal_block) {
            if let Some(Escape { variable, at, object }) = self.first_escape(block, scope) {
                let is_actor = scope.method_of(Some(object)).is_some_and(|method| method.syntax.side == Side::Instance);
                let state = if is_actor { "actor state" } else { "class state" };
                let source = self.unit.source;
                let subject = quotable(source, at).map_or("The code".into(), |text| format!("`{text}`"));
                let example = hoisted(source, span(send, message), at).map(|text| format!(": `{text}`"));
                let error = Diagnostic::error(
                    Category::State,
                    format!("{subject} inside this block cannot thread {state}"),
                    at,
                )
                .with_label(format!("mutates `{variable}` in a closure that runs outside this method's state"))
                .with_help(format!("bind the value before the block{}", example.unwrap_or_default()));
                self.found.excusable.push(error);
            }
        }
    }

    fn first_escape(&self, block: &Block, scope: Scope) -> Option<Escape> {
        let outer = &scope.analysis.state_effects(block).uses;
        let has_state = |object: LocalId| scope.analysis.locals[object].origin == Origin::Receiver { has_state: true };
        let mut escapes = Vec::new();
        for statement in block.body.iter().filter_map(Statement::as_expr) {
            statement.walk(&mut |expr| escapes.extend(self.writes_of(expr, scope)));
        }
        escapes.retain(|escape| outer.contains(&escape.object) && has_state(escape.object));
        escapes.into_iter().min_by_key(|escape| escape.at)
    }

    /// What the expression itself assigns, or the methods that it sends to `self`.
    fn writes_of(&self, expr: &Expr, scope: Scope) -> Vec<Escape> {
        let (receiver, messages) = match &expr.kind {
            ExprKind::AssignField { name, .. } => {
                let escape = |object| Escape { variable: name.text.clone(), at: expr.span, object };
                return scope.analysis.local(name).map(escape).into_iter().collect();
            }
            ExprKind::Send(receiver, message) => (receiver, std::slice::from_ref(message)),
            ExprKind::Cascade(receiver, messages) => (receiver, &messages[..]),
            _ => return Vec::new(),
        };
        let Some(method) = scope.method_of(scope.analysis.local(receiver.unparenthesised())) else { return Vec::new() };
        let write = |message: &Message| {
            let send = scope.analysis.send(message).filter(|send| send.is_self_send())?;
            let selector = &message.selector.text;
            let is_sent = !matches!(send.kind, SendKind::Inlined(_));
            let variable =
                is_sent.then(|| self.hierarchy.first_write(&method.owner.name, method.syntax.side, selector))??;
            Some(Escape { variable, at: span(send, message), object: METHOD_SELF })
        };
        messages.iter().filter_map(write).collect()
    }
}

fn span(send: &Send, message: &Message) -> Span {
    if matches!(send.within.kind, ExprKind::Cascade(..)) { message.span() } else { send.within.span }
}

fn quotable(source: &str, span: Span) -> Option<&str> {
    source.get(span.start as usize..span.end as usize).filter(|text| text.len() <= QUOTED_BYTES && !text.contains('\n'))
}

/// The send with the expression moved in front of it, unless that would take it away from a block's parameter.
fn hoisted(source: &str, send: Span, at: Span) -> Option<String> {
    let (whole, moved) = (quotable(source, send)?, quotable(source, at)?);
    let before = source.get(send.start as usize..at.start as usize)?;
    let after = source.get(at.end as usize..send.end as usize)?;
    let mut params = before.split(':').skip(1).filter_map(|text| text.split(is_separator).next());
    if params.any(|param| !param.is_empty() && has_word(moved, param)) {
        return None;
    }
    let (before, after) = before.strip_suffix('(').zip(after.strip_prefix(')')).unwrap_or((before, after));
    let name = ["n", "value", "result"].into_iter().find(|name| !has_word(whole, name))?;
    Some(format!("{name} := {moved}. {before}{name}{after}"))
}

fn is_separator(character: char) -> bool {
    !character.is_alphanumeric() && character != '_'
}

fn has_word(text: &str, word: &str) -> bool {
    text.split(is_separator).any(|each| each == word)
}
