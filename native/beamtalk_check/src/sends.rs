//! Checks one message by its selector and by how its receiver and arguments are written.

use std::ops::RangeInclusive;

use beamtalk_ir::builder::BuiltMethod;
use beamtalk_ir::hierarchy::Kind;
use beamtalk_ir::selectors::{self, Target};
use beamtalk_syntax::ast::{Expr, ExprKind, Literal, Message, Side};

use crate::bodies::Scope;
use crate::checker::Checker;
use crate::environment::ErlangModule;
use crate::problem::{Error, Warning};

/// The parameters that a literal block must have.
struct Parameters {
    counts: RangeInclusive<usize>,
    in_words: &'static str,
    example: &'static str,
}

const NONE: Parameters = Parameters { counts: 0..=0, in_words: "no parameters", example: "[...]" };
const OPTIONAL: Parameters = Parameters { counts: 0..=1, in_words: "0 or 1 parameters", example: "[:x | ...]" };
const ONE: Parameters = Parameters { counts: 1..=1, in_words: "1 parameter", example: "[:each | ...]" };
const TWO: Parameters = Parameters { counts: 2..=2, in_words: "2 parameters", example: "[:a :b | ...]" };

/// Which argument of the selector is a block, and what it takes.
fn block_argument(selector: &str) -> Option<(usize, Parameters)> {
    Some(match selector {
        "whileTrue:" | "whileFalse:" | "timesRepeat:" | "ensure:" => (0, NONE),
        "ifNotNil:" | "ifNotNil:ifNil:" => (0, OPTIONAL),
        "ifNil:ifNotNil:" | "on:do:" => (1, OPTIONAL),
        "do:" | "collect:" | "select:" | "reject:" | "detect:" | "anySatisfy:" | "allSatisfy:" | "groupBy:"
        | "partition:" | "takeWhile:" | "dropWhile:" => (0, ONE),
        "to:do:" => (1, ONE),
        "to:by:do:" => (2, ONE),
        "eachWithIndex:" | "keysAndValuesDo:" | "doWithKey:" | "sort:" | "sortBy:" => (0, TWO),
        "inject:into:" => (1, TWO),
        _ => return None,
    })
}

impl Checker<'_> {
    pub fn send(&mut self, receiver: &Expr, message: &Message, scope: &Scope) {
        let selector = &message.selector;
        let target = Target::of(receiver, None);
        match (target, target.erlang_function(&selector.text)) {
            (Target::ErlangModule(module), Some(function)) => return self.erlang_call(module, function, message),
            _ if selectors::names_module(receiver, message) => return self.erlang_module(message),
            (Target::Class(class), _) => self.creation(&class.written(), message, scope),
            (Target::Super, _) if selector.text == "initialize" => self.super_initialize(receiver, message, scope),
            _ => {}
        }
        self.method_visibility(receiver, selector, scope);
        self.literal_block(message);
        self.literal_argument(message);
        self.constant_condition(receiver, message);
        self.foreign_send(receiver, message);
    }

    fn erlang_module(&mut self, Message { selector: module, .. }: &Message) {
        if self.context.environment.erlang_module(&module.text) == ErlangModule::Missing {
            self.report(Warning::UnresolvedModule(module.text.clone()), module.span);
        }
    }

    fn erlang_call(&mut self, module: &str, function: &str, message: &Message) {
        let ErlangModule::Exports(exports) = self.context.environment.erlang_module(module) else { return };
        let mut arities: Vec<usize> =
            exports.iter().filter(|export| export.0 == function).map(|export| export.1).collect();
        let count = message.arguments.len();
        if arities.is_empty() || arities.contains(&count) {
            return;
        }
        arities.sort_unstable();
        let known = arities.iter().map(|arity| format!("{function}/{arity}")).collect::<Vec<_>>().join(", ");
        let found = if count == 1 { "1 argument".to_owned() } else { format!("{count} arguments") };
        let problem = Warning::ErlangArity { module: module.into(), function: function.into(), found, known };
        self.report(problem, message.selector.span);
    }

    fn super_initialize(&mut self, receiver: &Expr, message: &Message, scope: &Scope) {
        if let (Some((class, Side::Instance)), Some(method)) = (scope.owner, scope.method)
            && method.signature.selector.text == "initialize"
            && self.kind(class) == Some(Kind::Actor)
        {
            self.report(Warning::SuperInitialize, receiver.span.to(message.selector.span));
        }
    }

    fn literal_block(&mut self, message: &Message) {
        let Some((position, Parameters { counts, in_words, example })) = block_argument(&message.selector.text) else {
            return;
        };
        if let ExprKind::Block(block) = &message.arguments[position].kind
            && !counts.contains(&block.params.len())
        {
            let (selector, found) = (message.selector.text.clone(), block.params.len());
            self.report(Error::BlockParameters { selector, expected: in_words, found, example }, block.span);
        }
    }

    pub fn built_class_method(&mut self, BuiltMethod { selector, block, .. }: &BuiltMethod) {
        let is_operator = !selector.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
        let expected = 1 + if is_operator { 1 } else { selector.matches(':').count() };
        let found = block.params.len();
        if found != expected {
            self.report(Error::BuiltMethodParameters { selector: selector.to_string(), expected, found }, block.span);
        }
    }

    fn literal_argument(&mut self, Message { selector, arguments, .. }: &Message) {
        let Some(Expr { kind: ExprKind::Literal(literal), span }) = arguments.first() else { return };
        let written = self.text(*span);
        let wants_symbol =
            matches!(selector.text.as_str(), "respondsTo:" | "fieldAt:" | "fieldAt:put:" | "classNamed:");
        let wants_string = matches!(selector.text.as_str(), "startsWith:" | "endsWith:" | "splitOn:");
        let (class, instead) = match literal {
            Literal::String(text) if wants_symbol => ("Symbol", Some(format!("#{text}"))),
            Literal::Integer(_) | Literal::Float(_) | Literal::Character(_) if wants_symbol => ("Symbol", None),
            Literal::Symbol(text) if wants_string && written.starts_with('#') => {
                ("String", Some(format!("\"{text}\"")))
            }
            Literal::Character(_) if wants_string => ("String", Some(format!("{written} asString"))),
            Literal::Integer(_) | Literal::Float(_) if wants_string => ("String", Some(format!("\"{written}\""))),
            _ => return,
        };
        let problem = Error::LiteralArgument { selector: selector.text.clone(), class, found: written.into(), instead };
        self.report(problem, *span);
    }

    fn constant_condition(&mut self, receiver: &Expr, message: &Message) {
        if let ExprKind::Literal(Literal::Symbol(value)) = &receiver.unparenthesised().kind
            && matches!(value.as_str(), "true" | "false")
            && matches!(message.selector.text.as_str(), "ifTrue:" | "ifFalse:" | "ifTrue:ifFalse:")
        {
            self.report(Warning::ConstantCondition(value.clone()), receiver.span);
        }
    }
}
