//! What a program may know that no narrowing can prove. After `self atEnd`, `self peek` need not be nil, and after
//! `event isCompletion` the program may know the event's class. Such a type is made loose, and so stays sound.

use beamtalk_syntax::ast::{Expr, ExprKind, Message, Side};

use super::flow::{Flow, Slot};
use super::receivers::Reached;
use super::send::Sent;
use super::{Inference, Use};
use crate::lookup::Sort;
use crate::ty::{Member, Origin, Shape, Type};

/// What they answer, their block has looked at.
const FILTERS: [&str; 7] =
    ["select:", "reject:", "detect:", "detect:ifNone:", "takeWhile:", "dropWhile:", "partition:"];

/// What a condition was about. Expressions are compared by their text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Topic<'a> {
    /// The answer of this send.
    Send(&'a str),
    /// This object's class, and whether it answers nil.
    Object(&'a str),
    /// Whether a unary send to `self` answers nil: the one of this name, or any.
    Query(Option<&'a str>),
    /// Whether a field is nil: the one of this name, or any.
    Field(Option<&'a str>),
}

impl<'a> Inference<'a, '_> {
    fn text(&self, expr: &Expr) -> &'a str {
        expr.unparenthesised().span.text(&self.source.text)
    }

    fn raise(&mut self, topic: Topic<'a>, condition: &Expr) {
        let first = self.topics.entry(topic).or_insert(condition.span.end);
        *first = condition.span.end.min(*first);
    }

    fn was_raised(&self, topic: Topic<'a>, before: u32) -> bool {
        self.topics.get(&topic).is_some_and(|first| *first <= before)
    }

    /// Takes in a condition, or the subject of a match, that has been inferred.
    pub(super) fn note_condition(&mut self, condition: &'a Expr) {
        let condition = condition.unparenthesised();
        let ExprKind::Send(receiver, message) = &condition.kind else {
            if let Some(Slot::Field(_)) = self.slot(condition) {
                self.raise(Topic::Field(None), condition);
            }
            return;
        };
        self.raise(Topic::Send(self.text(condition)), condition);
        match self.split(receiver, message) {
            Some((subject, holds, fails)) if !self.type_of(subject).is_all(|it| it.is("Result")) => {
                let is_about_nil = matches!(&*message.selector.text, "isNil" | "notNil")
                    || holds.is_all(Member::is_nil)
                    || fails.is_all(Member::is_nil);
                if is_about_nil { self.note_nil_test(subject) } else { self.note_condition(subject) }
            }
            _ => self.note_questions(condition),
        }
    }

    pub(super) fn note_nil_test(&mut self, subject: &'a Expr) {
        let subject = subject.unparenthesised();
        match (&subject.kind, self.slot(subject)) {
            (_, Some(Slot::Field(name))) => self.raise(Topic::Query(Some(name)), subject),
            (ExprKind::Send(receiver, message), _) => {
                self.raise(Topic::Send(self.text(subject)), subject);
                if message.arguments.is_empty() {
                    self.raise(Topic::Object(self.text(receiver)), subject);
                }
                if matches!(receiver.kind, ExprKind::SelfRef) {
                    self.raise(Topic::Field(Some(&message.selector.text)), subject);
                }
            }
            _ => {}
        }
    }

    fn note_questions(&mut self, condition: &'a Expr) {
        condition.walk(&mut |expr| {
            let ExprKind::Send(receiver, message) = &expr.kind else { return };
            if matches!(receiver.kind, ExprKind::SelfRef) {
                self.raise(Topic::Field(None), condition);
            } else if let Some(Slot::Field(_)) = self.slot(receiver) {
                self.raise(Topic::Query(None), condition);
            }
            // Its size says nothing of whether a search of it finds anything.
            let is_collection =
                |it: &Member<'a>| matches!(it.shape, Shape::Instance(class) if self.checker.is_collection(class));
            if !(message.arguments.is_empty() && self.type_of(receiver).is_all(is_collection)) {
                self.raise(Topic::Object(self.text(receiver)), condition);
            }
        });
    }

    /// A test whose outcome is kept in a variable may be acted on anywhere below.
    pub(super) fn note_kept_test(&mut self, kept: &'a Expr) {
        kept.walk(&mut |expr| {
            if let ExprKind::Send(receiver, message) = &expr.kind
                && let Some((subject, ..)) = self.split(receiver, message)
                && let Some(slot) = self.slot(subject)
            {
                let held = self.loosened(&self.read(slot), |_| true);
                self.flow.set(slot, held);
            }
        });
    }

    fn loosened(&mut self, value: &Type<'a>, is_known: impl Fn(&Member<'a>) -> bool) -> Type<'a> {
        let loose = value.map(|member| if is_known(&member) { member.loose() } else { member });
        self.out.is_lenient |= loose != *value;
        loose
    }

    /// It has several members or descendants, so there is something to find out about a value of it.
    fn is_wide(&self, value: &Type<'a>) -> bool {
        match value.only() {
            Some(only) => matches!(only.shape, Shape::Instance(class) if !self.checker.subclasses(class).is_empty()),
            None => !value.iter().all(|it| it.is("True") || it.is("False")),
        }
    }

    /// The type of an expression, given the conditions above it.
    pub(super) fn with_evidence(&mut self, expr: &'a Expr, value: Type<'a>) -> Type<'a> {
        if self.topics.is_empty() || !value.iter().any(|member| member.is_firm) || !self.is_wide(&value) {
            return value;
        }
        let was = |topic| self.was_raised(topic, expr.span.start);
        let knows_class = was(Topic::Object(self.text(expr)));
        let (knows_all, knows_nil) = match &expr.kind {
            ExprKind::Send(receiver, message) => {
                (was(Topic::Send(self.text(expr))), self.was_asked(receiver, message, expr.span.start))
            }
            ExprKind::Variable(_) | ExprKind::Field(_) => match self.slot(expr) {
                Some(Slot::Field(name)) => (false, was(Topic::Field(None)) || was(Topic::Field(Some(name)))),
                _ => (false, false),
            },
            _ => return value,
        };
        let is_written_here = |nil: &Member<'a>| match nil.note.origin {
            Origin::Expression(source, span) => std::ptr::eq(source, self.source) && expr.span.contains(span),
            _ => false,
        };
        let knows_nil = knows_nil && !value.iter().any(|it| it.is_nil() && is_written_here(it));
        let loose = self.loosened(&value, |it| {
            knows_all || if it.is_nil() { knows_nil } else { knows_class && !it.is_singleton() }
        });
        self.before_evidence.insert(expr.span, value);
        loose
    }

    fn was_asked(&self, receiver: &Expr, message: &'a Message, before: u32) -> bool {
        let is_query = matches!(receiver.kind, ExprKind::SelfRef) && message.arguments.is_empty();
        let queries = [Topic::Query(None), Topic::Query(Some(&message.selector.text))];
        self.was_raised(Topic::Object(self.text(receiver)), before)
            || is_query && queries.iter().any(|topic| self.was_raised(*topic, before))
    }

    /// The elements that a filter lets through need not be of every kind that it was given.
    pub(super) fn note_filter(&mut self, sent: Sent<'a, '_>, reached: &mut Reached<'a>) {
        let is_filter = FILTERS.contains(&sent.selector);
        for target in reached.targets.iter_mut().filter(|target| is_filter && target.callee.is_library) {
            for element in target.bindings.named(&["E", "V"]) {
                if self.is_wide(element) {
                    *element = self.loosened(element, |_| true);
                }
            }
        }
    }

    /// For code that runs later, or after an error. It may rely on a test of a field that was made before.
    pub(super) fn with_stale_fields(&mut self, mut flow: Flow<'a>) -> Flow<'a> {
        for name in flow.take_fields() {
            if let Some(declared) = self.declared_field(name) {
                flow.set(Slot::Field(name), self.loosened(&declared, |_| true));
            }
        }
        flow
    }

    /// At an answer: the fields that this method has seen to, by assigning them or by raising if they are nil.
    pub(super) fn note_exit(&mut self) {
        let is_optional = |name| self.declared_field(name).is_some_and(|declared| declared.has_firm_nil());
        let is_set = |name: &&'a str| is_optional(name) && !self.read(Slot::Field(name)).has_firm_nil();
        let mut set: Vec<&str> = self.flow.narrowed_fields().filter(is_set).collect();
        set.retain(|name| self.out.assures.as_ref().is_none_or(|earlier| earlier.contains(name)));
        set.sort_unstable();
        self.out.assures = Some(set);
    }

    /// After a statement such as `self ensureConnected`.
    pub(super) fn note_assurances(&mut self, sent: Sent<'a, '_>, reached: &Reached<'a>) -> Option<()> {
        let home = self.home.as_ref().filter(|_| sent.is_to_self && sent.usage == Use::Dropped)?;
        let ancestry = self.checker.ancestry(home.class);
        let mut fields =
            ancestry.iter().flat_map(|it| if home.side == Side::Class { &it.class_vars } else { &it.fields });
        fields.find(|field| field.annotation.is_some() && self.read(Slot::Field(&field.name)).has_firm_nil())?;
        for target in reached.targets.iter().filter(|it| it.callee.sort == Sort::Written && !it.callee.is_library) {
            for name in self.checker.inferred(target.callee.id)?.assures.iter().flatten() {
                let held = self.loosened(&self.read(Slot::Field(name)), Member::is_nil);
                self.flow.set(Slot::Field(name), held);
            }
        }
        None
    }
}
