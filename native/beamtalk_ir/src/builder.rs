//! Finds the literal blocks that a ClassBuilder cascade gives as methods.

use beamtalk_syntax::ast::{Block, Expr, ExprKind, Literal, Message, Side};

use crate::selectors::literal_block;

#[derive(Debug, Clone, Copy)]
pub struct BuiltMethod<'a> {
    pub side: Side,
    pub selector: &'a str,
    pub block: &'a Block,
}

/// The method blocks among the messages to this receiver; none unless it is `x classBuilder`.
pub fn built_methods<'a>(receiver: &Expr, messages: &'a [Message]) -> Vec<BuiltMethod<'a>> {
    let ExprKind::Send(_, first) = &receiver.unparenthesised().kind else { return Vec::new() };
    if first.selector.text != "classBuilder" {
        return Vec::new();
    }
    let mut methods = Vec::new();
    for message in messages {
        let side = match message.selector.text.as_str() {
            "classMethods:" | "addClassMethod:body:" => Side::Class,
            "methods:" | "addMethod:body:" => Side::Instance,
            _ => continue,
        };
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
