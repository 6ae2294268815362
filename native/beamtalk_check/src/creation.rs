//! Checks the making of instances of a class that is written as the receiver.

use beamtalk_semantics::Kind;
use beamtalk_semantics::interface::Class;
use beamtalk_semantics::selectors::{self, Mark};
use beamtalk_semantics::sends::Receiver;
use beamtalk_syntax::ast::{ClassRef, Expr, ExprKind, Message};

use crate::bodies::Scope;
use crate::checker::Checker;
use crate::problem::Error;

const BUILT_IN: [&str; 9] =
    ["Integer", "Float", "String", "Symbol", "True", "False", "UndefinedObject", "Block", "CompiledMethod"];

impl Checker<'_> {
    pub fn creation(&mut self, receiver: Receiver, message: &Message, scope: Scope) {
        let selector = message.selector.text.as_str();
        let creates = [Mark::New, Mark::Spawn, Mark::SpawnNamed].into_iter().any(|mark| selectors::has(selector, mark));
        let Some(class) = &receiver.class().filter(|_| creates).map(ClassRef::written) else { return };
        let Some(facts) = self.class(class) else { return };
        // Outside a method the mistake is left to raise, as programs at the prompt expect.
        let refusal = (scope.method.is_some() && !self.in_library()).then(|| self.refusal(facts, selector, receiver));
        refusal.flatten().into_iter().for_each(|refusal| self.report(refusal, message.selector.span));
    }

    fn refusal(&self, facts: &Class, selector: &str, receiver: Receiver) -> Option<Error> {
        let (class, is_new) = (facts.name.as_str(), selectors::has(selector, Mark::New));
        let (name, sent) = (class.to_owned(), selector.to_owned());
        if is_new && BUILT_IN.contains(&class) {
            return Some(Error::NewBuiltIn { class: name, selector: sent });
        }
        let kind = self.kind(class);
        let refusal = match kind {
            _ if facts.modifiers.is_abstract && !(is_new && kind == Some(Kind::Actor)) => Error::CreatesAbstract(name),
            _ if !is_new => return None,
            Some(Kind::Actor) => {
                let instead = if selector == "new" { "spawn" } else { "spawnWith:" };
                Error::NewActor { class: name, selector: sent, instead }
            }
            _ if facts.native.is_some() && facts.fields.is_empty() => Error::NewNative { class: name, selector: sent },
            // In its own class method, a class's name stands for `self`.
            Some(Kind::Object) if !receiver.is_own() && !self.makes_plain_instances(facts) => {
                Error::NewObject { class: name, selector: sent }
            }
            _ => return None,
        };
        (!self.overrides(class, selector)).then_some(refusal)
    }

    /// `Object` does, and so does a class from a ClassBuilder, which is the only way for its kind to have fields.
    fn makes_plain_instances(&self, facts: &Class) -> bool {
        facts.name == "Object" || !facts.fields.is_empty()
    }

    pub fn cast(&mut self, receiver: &Expr, scope: Scope) {
        if let ExprKind::ClassRef(class) = &receiver.unparenthesised().kind
            && scope.method.is_some()
            && self.kind(&class.written()) == Some(Kind::Value)
        {
            self.report(Error::CastToValue(class.written()), receiver.span);
        }
    }
}
