//! Finds the literal blocks that a ClassBuilder cascade gives as methods.

use beamtalk_syntax::ast::{Block, Expr, ExprKind, Literal, Message, Side};

use crate::selectors::{self, Mark};
use crate::sends::literal_block;

#[derive(Debug, Clone, Copy)]
pub struct BuiltMethod<'a> {
    pub side: Side,
    pub selector: &'a str,
    pub block: &'a Block,
}

/// The method blocks among the messages to this receiver; none unless it is `x classBuilder`.
pub(crate) fn built_methods<'a>(receiver: &Expr, messages: &'a [Message]) -> Vec<BuiltMethod<'a>> {
    let ExprKind::Send(_, first) = &receiver.unparenthesised().kind else { return Vec::new() };
    if !selectors::has(&first.selector.text, Mark::StartsBuilder) {
        return Vec::new();
    }
    let mut methods = Vec::new();
    for message in messages {
        let gives = |side: &Side| selectors::has(&message.selector.text, Mark::GivesMethods(*side));
        let Some(side) = [Side::Instance, Side::Class].into_iter().find(gives) else { continue };
        match message.arguments.as_slice() {
            [selector, block] => methods.extend(built_method(side, selector, block)),
            [table] => {
                if let ExprKind::Dictionary(pairs) = &table.unparenthesised().kind {
                    methods.extend(pairs.iter().filter_map(|(selector, block)| built_method(side, selector, block)));
                }
            }
            _ => {}
        }
    }
    methods
}

fn built_method<'a>(side: Side, selector: &'a Expr, block: &'a Expr) -> Option<BuiltMethod<'a>> {
    let ExprKind::Literal(Literal::Symbol(selector)) = &selector.unparenthesised().kind else { return None };
    Some(BuiltMethod { side, selector, block: literal_block(block)? })
}
