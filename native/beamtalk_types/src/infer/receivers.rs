//! Looks a selector up in each member of a receiver's type, and reports those that lack it.

use beamtalk_semantics::selectors::{self, Treatment};
use beamtalk_semantics::sends::Receiver;
use beamtalk_syntax::ast::{Expr, Message, Side};
use beamtalk_syntax::{Diagnostic, nearest};

use super::Inference;
use super::flow::Slot;
use super::needs::Wish;
use crate::classes::PLAIN;
use crate::codes::{MAYBE_NIL, NEAR_MISS, PARTIAL_SELECTOR, UNKNOWN_SELECTOR};
use crate::explain::{suggesting, suggesting_symbol};
use crate::lookup::{Reach, Route, Support, Target};
use crate::ty::{Member, Origin, Shape, Type};

/// What a send may run.
#[derive(Default)]
pub struct Reached<'a> {
    pub targets: Vec<Target<'a>>,
    /// It may also run a method that is not known.
    pub is_open: bool,
    pub drew_finding: bool,
}

impl<'a> Inference<'a, '_> {
    /// With `performed`, the selector is that literal argument's and not the message's.
    pub(super) fn look_up(
        &mut self,
        written: &'a Expr,
        receiver: &Type<'a>,
        message: &'a Message,
        selector: &'a str,
        performed: Option<&'a Expr>,
    ) -> Reached<'a> {
        let at = performed.map_or(message.selector.span, |symbol| symbol.span);
        let is_ordering =
            || selectors::lookup(selector).is_some_and(|row| matches!(row.treatment, Treatment::Ordering(_)));
        if let Some(parameter) = self.needy_parameter(written).filter(|_| !is_ordering()) {
            self.needs(parameter, Wish::Selector(selector), Origin::Expression(self.source, at));
        }
        let (mut reached, mut is_anywhere, mut lacking) = (Reached::default(), receiver.is_never(), Vec::new());
        for member in receiver.iter() {
            let Reach { support, targets, is_open } = self.reach(member, message, selector);
            is_anywhere |= support != Support::None;
            reached.is_open |= is_open;
            reached.targets.extend(targets);
            if member.is_firm && support != Support::All {
                lacking.push(member.clone());
            }
        }
        let lacking: Type = lacking.into_iter().collect();
        let is_nowhere = reached.is_open && reached.targets.is_empty() && performed.is_none();
        let near_miss = || is_nowhere.then(|| self.near_miss(receiver, selector)).flatten();
        let finding = if !is_anywhere && self.may_be_given_another(written, selector) {
            return Reached { is_open: true, ..reached };
        } else if !is_anywhere {
            self.unknown_selector(receiver, message, selector, performed)
        } else if lacking.is_all(Member::is_nil) {
            self.flow = self.narrowed(self.slot(written), receiver.without_nil());
            if self.is_trial() {
                return reached;
            }
            let finding = Diagnostic::finding(
                MAYBE_NIL,
                format!("This receiver may be nil, which does not understand '{selector}'"),
                at,
            );
            self.checker.found_from(
                finding.with_help("test it first, or use `ifNotNil: [:it | ...]` or `ifNil: [...]`"),
                self.source,
                &lacking,
            )
        } else if !lacking.is_never() && !self.is_test() {
            let text = match lacking == *receiver {
                true => format!("Not every {receiver} understands '{selector}': only some of its subclasses do"),
                false => format!("This receiver is {receiver}, and {lacking} does not understand '{selector}'"),
            };
            let finding = Diagnostic::finding(PARTIAL_SELECTOR, text, at);
            let finding = match near_miss() {
                Some(near) => suggesting(finding, message, &near),
                None => finding.with_help("test it first, as with `isKindOf:` or `match:`, or narrow the annotation"),
            };
            self.checker.found_from(finding, self.source, &lacking)
        } else if let Some(near) = near_miss() {
            suggesting(
                Diagnostic::finding(NEAR_MISS, format!("No known class defines '{selector}'"), at),
                message,
                &near,
            )
        } else {
            return reached;
        };
        self.report(finding);
        Reached { drew_finding: true, ..reached }
    }

    /// A field's default says nothing of what `spawnWith:` or `new:` may put there under its name, nor of which
    /// collection a Value's constructor is given.
    fn may_be_given_another(&self, written: &'a Expr, selector: &str) -> bool {
        let Some((Slot::Field(name), home)) = self.slot(written).zip(self.home.as_ref()) else { return false };
        let checker = self.checker;
        self.declared_field(name).is_none()
            && (checker.sources.have_symbol(name) && checker.is_known_to(selector, |_| true)
                || !home.has_state
                    && checker
                        .is_known_to(selector, |it| checker.is_collection(&it.name) && !PLAIN.contains(&&*it.name)))
    }

    fn near_miss(&self, receiver: &Type<'a>, selector: &'a str) -> Option<String> {
        let has_every_selector = |member: &Member<'a>| match member.shape {
            Shape::Instance(class) => self.checker.is_open(class, Side::Instance),
            Shape::Class(class) => self.checker.is_open(class, Side::Class),
            _ => false,
        };
        self.checker.near_miss(Some(selector).filter(|_| !receiver.iter().any(has_every_selector))?)
    }

    fn reach(&self, member: &Member<'a>, message: &'a Message, selector: &'a str) -> Reach<'a> {
        let checker = self.checker;
        match (self.analysis.send(message).map(|send| send.receiver), &self.home) {
            (Some(Receiver::Character), _) => checker.reach_from("Character", Side::Instance, member, selector),
            (Some(Receiver::Super), Some(home)) if member.is_self => {
                let parent = checker.class(home.class).and_then(|class| class.superclass.as_deref());
                checker.reach_from(parent.unwrap_or("nil"), home.side, member, selector)
            }
            (Some(Receiver::OwnClass(_)), Some(home)) => {
                let mut reach = checker.reach_from(home.class, Side::Class, member, selector);
                reach.targets.retain(|target| target.route != Route::Override);
                reach
            }
            _ => checker.reach(member, selector),
        }
    }

    fn unknown_selector(
        &self,
        receiver: &Type<'a>,
        message: &'a Message,
        selector: &'a str,
        performed: Option<&'a Expr>,
    ) -> Diagnostic {
        let shown = receiver
            .map(|member| if let Shape::Symbol(_) = member.shape { Member::instance("Symbol") } else { member });
        let is_super = self.analysis.send(message).is_some_and(|send| send.receiver == Receiver::Super);
        let text = if is_super {
            format!("No superclass of {shown} understands '{selector}'")
        } else {
            format!("{shown} does not understand '{selector}'")
        };
        let finding =
            Diagnostic::finding(UNKNOWN_SELECTOR, text, performed.map_or(message.selector.span, |symbol| symbol.span));
        let finding = self.checker.found_from(finding, self.source, receiver);
        let known = self.checker.selectors(receiver);
        let known = || known.iter().map(String::as_str);
        let other_side = |member: &Member<'a>| match member.shape {
            Shape::Instance(class) => {
                self.checker.inherited((class, Side::Class, selector)).filter(|it| it.id.1 == Side::Class)
            }
            Shape::Class(class) => self.checker.inherited((class, Side::Instance, selector)),
            _ => None,
        };
        let is_field = |member: &Member<'a>| match member.shape {
            Shape::Instance(class) => self.checker.field(class, Side::Instance, selector).is_some(),
            _ => false,
        };
        if let Some(symbol) = performed {
            suggesting_symbol(finding, symbol.span, selector, known())
        } else if let Some(callee) = receiver.iter().find_map(other_side) {
            finding.with_help(match callee.id.1 {
                Side::Class => format!("'{selector}' is a class method: send it to the class"),
                Side::Instance => format!("'{selector}' is an instance method: make an instance first"),
            })
        } else if receiver.is_all(is_field) {
            finding.with_help(format!(
                "an actor's fields have no getters: read `self.{selector}`, or define `{selector} => self.{selector}`"
            ))
        } else if let Some(near) = nearest(selector, known()).or_else(|| with_other_keywords(selector, known())) {
            suggesting(finding, message, &near)
        } else if ["length", "count", "len"].iter().any(|other| strsim::osa_distance(other, selector) <= 1)
            && known().any(|it| it == "size")
        {
            suggesting(finding, message, "size")
        } else if receiver.is_all(|member| member.is("Result")) {
            finding.with_help("take its value first, with `unwrap`, `valueOr:` or `ifOk:ifError:`")
        } else {
            finding
        }
    }
}

/// A selector that starts with the same keyword.
fn with_other_keywords<'s>(selector: &str, mut known: impl Iterator<Item = &'s str>) -> Option<String> {
    let first = selector.split(':').next();
    known.find(|each| *each != selector && each.split(':').next() == first).map(String::from)
}
