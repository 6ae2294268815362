//! Checks one message by its selector and by how its receiver and arguments are written.

use beamtalk_semantics::builder::BuiltMethod;
use beamtalk_semantics::selectors::{self, Control, Shape, Treatment};
use beamtalk_semantics::sends::{Receiver, Send, SendKind};
use beamtalk_semantics::{ErlangModule, Kind};
use beamtalk_syntax::ast::{Block, Expr, ExprKind, Literal, Message, Name, Side, Span};

use crate::bodies::Scope;
use crate::checker::Checker;
use crate::problem::{Error, Warning};

impl Checker<'_> {
    pub fn send(&mut self, receiver: &Expr, send: &Send, message: &Message, scope: Scope) {
        if send.closes_blocks() {
            self.escaping_writes(send, message, scope);
        }
        match send.kind {
            SendKind::ErlangCall { module, function } => return self.erlang_call(module, function, message),
            SendKind::NamesModule => return self.erlang_module(message),
            _ if matches!(send.receiver, Receiver::Super) => self.super_initialize(receiver, message, scope),
            _ => self.creation(send.receiver, message, scope),
        }
        self.method_visibility(receiver, send.receiver, &message.selector, scope);
        self.foreign_send(receiver, message);
        let Some(row) = selectors::lookup(&message.selector.text) else { return };
        if let Treatment::Control(Control::Conditional(..)) = row.treatment {
            self.constant_condition(receiver);
        }
        let Some(operand) = row.strict else { return };
        let (argument, shape) = (&message.arguments[operand - 1], row.operands[operand]);
        match &argument.kind {
            ExprKind::Block(block) => self.literal_block(&message.selector, block, shape),
            ExprKind::Literal(literal) => self.literal_argument(&message.selector, literal, argument.span, shape),
            _ => {}
        }
    }

    fn erlang_module(&mut self, Message { selector: module, .. }: &Message) {
        if self.unit.options.erlang_modules.get(&module.text) == Some(&ErlangModule::Missing) {
            self.report(Warning::UnresolvedModule(module.text.clone()), module.span);
        }
    }

    fn erlang_call(&mut self, module: &str, function: &str, message: &Message) {
        let Some(ErlangModule::Exports(exports)) = self.unit.options.erlang_modules.get(module) else { return };
        let mut arities: Vec<usize> =
            exports.iter().filter(|export| export.0 == function).map(|export| export.1).collect();
        let count = message.arguments.len();
        if arities.contains(&count) {
            return;
        } else if arities.is_empty() {
            // A name that is like no other may be of a function that another release has.
            let names = exports.iter().map(|export| &export.0);
            if let Some(near) = names.filter(|name| strsim::osa_distance(name, function) == 1).min().cloned() {
                let problem = Warning::UnresolvedFunction { module: module.into(), function: function.into(), near };
                self.report(problem, message.selector.span);
            }
            return;
        }
        arities.sort_unstable();
        let known = arities.iter().map(|arity| format!("{function}/{arity}")).collect::<Vec<_>>().join(", ");
        let found = if count == 1 { "1 argument".to_owned() } else { format!("{count} arguments") };
        let problem = Warning::ErlangArity { module: module.into(), function: function.into(), found, known };
        self.report(problem, message.selector.span);
    }

    fn super_initialize(&mut self, receiver: &Expr, message: &Message, scope: Scope) {
        if let Some(method) = scope.method_of(scope.analysis.local(receiver.unparenthesised()))
            && [method.selector(), &message.selector.text] == ["initialize"; 2]
            && (method.syntax.side, method.owner.kind) == (Side::Instance, Kind::Actor)
        {
            self.report(Warning::SuperInitialize, receiver.span.to(message.selector.span));
        }
    }

    fn literal_block(&mut self, selector: &Name, block: &Block, shape: Shape) {
        let found = block.params.len();
        if shape.parameters().is_some_and(|counts| !counts.contains(&found)) {
            let (expected, example) = match shape {
                Shape::Block(0) => ("no parameters", "[...]"),
                Shape::Block(1) => ("1 parameter", "[:each | ...]"),
                Shape::Block(_) => ("2 parameters", "[:a :b | ...]"),
                _ => ("0 or 1 parameters", "[:x | ...]"),
            };
            self.report(
                Error::BlockParameters { selector: selector.text.clone(), expected, found, example },
                block.span,
            );
        }
    }

    pub fn built_method(&mut self, BuiltMethod { side, selector, block }: &BuiltMethod) {
        self.unreached(selector, block.span);
        let is_operator = !selector.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
        let expected = 1 + if is_operator { 1 } else { selector.matches(':').count() };
        let found = block.params.len();
        if *side == Side::Class && found != expected {
            self.report(Error::BuiltMethodParameters { selector: selector.to_string(), expected, found }, block.span);
        }
    }

    fn literal_argument(&mut self, selector: &Name, literal: &Literal, span: Span, shape: Shape) {
        let (written, wants_symbol, wants_string) = (self.text(span), shape == Shape::Symbol, shape == Shape::String);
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
        self.report(problem, span);
    }

    fn constant_condition(&mut self, receiver: &Expr) {
        if let ExprKind::Literal(Literal::Symbol(value)) = &receiver.unparenthesised().kind
            && matches!(value.as_str(), "true" | "false")
        {
            self.report(Warning::ConstantCondition(value.clone()), receiver.span);
        }
    }
}
