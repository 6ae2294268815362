//! Infers one body, in the order of evaluation.

mod blocks;
mod control;
mod erlang;
mod evidence;
mod fits;
mod flow;
mod narrow;
mod needs;
mod patterns;
mod receivers;
mod send;
mod special;
mod unknown;
mod updates;

use beamtalk_semantics::analysis::{Analysis, METHOD_SELF, Origin as LocalOrigin};
use beamtalk_semantics::sends::Receiver;
use beamtalk_semantics::{DefinedField, DefinedMethod, Input, summary};
use beamtalk_syntax::Diagnostic;
use beamtalk_syntax::ast::{self, Expr, ExprKind, FieldKind, Literal, Name, Side, Span, Statement};
use rustc_hash::FxHashMap;

pub use needs::Need;

use self::evidence::Topic;
use self::fits::Demand;
use self::flow::{Flow, Slot, Variable};
use crate::Source;
use crate::checker::{Checker, Inferred, ROUNDS};
use crate::ty::{Cause, Member, Note, Origin, Shape, Type};
use crate::written::Scope;

/// Nested loops multiply their rounds. A body gets this many steps for each byte of it.
const STEPS_PER_BYTE: usize = 32;

/// What becomes of a value.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Dropped,
    Used,
    /// It is assigned to something that has an annotation.
    Declared,
}

/// The method that a body is of.
struct Home<'a> {
    class: &'a str,
    side: Side,
    selector: &'a str,
    /// An instance, also on the class side.
    instance: Member<'a>,
    has_state: bool,
    is_test: bool,
    is_typed: bool,
    returns: Option<Type<'a>>,
}

struct Inference<'a, 'c> {
    checker: &'c Checker<'a>,
    source: &'a Source,
    analysis: &'c Analysis<'a>,
    home: Option<Home<'a>>,
    out: Inferred<'a>,
    flow: Flow<'a>,
    variables: Vec<Variable<'a>>,
    /// Each assignment so far, for the handlers that may see it.
    history: Vec<(Slot<'a>, Type<'a>)>,
    /// What an escaping block assigns, and where the first such block starts.
    volatile: Vec<(Slot<'a>, u32)>,
    /// Where each local is assigned.
    assignments: FxHashMap<usize, Vec<Span>>,
    /// The blocks around this place that may run more than once, outermost first.
    repeats: Vec<Span>,
    /// What conditions were about, and where the first about each ends.
    topics: FxHashMap<Topic<'a>, u32>,
    /// The types that those may have loosened, as they were.
    before_evidence: FxHashMap<Span, Type<'a>>,
    /// A test asserts here that a comparison does not hold.
    is_denied: bool,
    /// No `^` has come yet.
    is_sure: bool,
    /// How many blocks and arms are around this place.
    unsure_depth: usize,
    steps_left: usize,
}

pub fn method<'a>(
    checker: &Checker<'a>,
    source: &'a Source,
    class: &'a str,
    method: &DefinedMethod<'a>,
) -> Inferred<'a> {
    let DefinedMethod { syntax, analysis, owner, .. } = method;
    let mut inference = Inference::new(checker, source, analysis, &syntax.body, syntax.span);
    inference.home = Some(Home {
        class,
        side: syntax.side,
        selector: method.selector(),
        instance: checker.own_instance(class),
        has_state: owner.has_state(syntax.side),
        is_test: checker.descends(class, "TestCase"),
        is_typed: checker.is_typed(class) && !source.options.is_library(),
        returns: None,
    });
    let returns = syntax.signature.returns.as_ref().map(|annotation| inference.annotated(annotation));
    inference.home.iter_mut().for_each(|home| home.returns = returns.clone());
    let is_supplied = summary::has_supplied_body(syntax) || summary::is_self_send(syntax, "notImplemented");
    inference.run(|this| {
        syntax.signature.params.iter().for_each(|param| this.declare(param, Type::unknown(Cause::Parameter)));
        if is_supplied {
            this.out.answer = Type::unknown(Cause::Result);
            return;
        }
        let mut value = this.statements(&syntax.body, Use::Used);
        match syntax.body.iter().rev().find_map(Statement::as_expr) {
            // A TestCase answers its changed copy, which is how `setUp` hands it on.
            Some(Expr { kind: ExprKind::AssignField { .. }, span }) if !owner.has_state(syntax.side) => {
                value = this.own_type();
                this.out.types.insert(*span, value.clone());
                this.out.answer = this.out.answer.union(&value);
            }
            Some(last) => this.answer(last, &value),
            None => this.out.answer = value,
        }
    })
}

pub fn default<'a>(
    checker: &Checker<'a>,
    source: &'a Source,
    class: &'a ast::Class,
    field: &DefinedField<'a>,
) -> Inferred<'a> {
    let DefinedField { syntax, analysis } = field;
    let Some(default) = &syntax.default else { return Inferred::default() };
    let side = if syntax.kind == FieldKind::ClassState { Side::Class } else { Side::Instance };
    let declared = checker.declared_field(&checker.own_instance(&class.name.text), side, &syntax.name.text);
    let mut inference = Inference::new(checker, source, analysis, &[], syntax.span);
    inference.note_assignments(default);
    inference.run(|this| {
        this.expr(default, Use::Declared);
        declared.iter().for_each(|wanted| this.demand(default, wanted, Demand::Field(&syntax.name.text)));
    })
}

pub fn statements<'a>(checker: &Checker<'a>, source: &'a Source, analysis: &Analysis<'a>) -> Inferred<'a> {
    let (body, whole) = (&source.file.statements, Span { start: 0, end: source.text.len() as u32 });
    Inference::new(checker, source, analysis, body, whole)
        .run(|this| this.out.answer = this.statements(body, Use::Used))
}

impl<'a, 'c> Inference<'a, 'c> {
    fn new(
        checker: &'c Checker<'a>,
        source: &'a Source,
        analysis: &'c Analysis<'a>,
        body: &'a [Statement],
        span: Span,
    ) -> Self {
        let mut inference = Self {
            checker,
            source,
            analysis,
            home: None,
            out: Inferred::default(),
            flow: Flow::default(),
            variables: vec![Variable::default(); analysis.locals.len()],
            history: Vec::new(),
            volatile: Vec::new(),
            assignments: FxHashMap::default(),
            repeats: Vec::new(),
            topics: FxHashMap::default(),
            before_evidence: FxHashMap::default(),
            is_denied: false,
            is_sure: true,
            unsure_depth: 0,
            steps_left: STEPS_PER_BYTE * (span.end - span.start) as usize,
        };
        body.iter().filter_map(Statement::as_expr).for_each(|expr| inference.note_assignments(expr));
        inference
    }

    /// A block may see what is assigned after it, so the body is gone through again until the lifetime types hold.
    fn run(mut self, body: impl Fn(&mut Self)) -> Inferred<'a> {
        for round in 1..=2 * ROUNDS {
            (self.out, self.flow, self.is_sure) = (Inferred::default(), Flow::new(self.variables.len()), true);
            self.history.clear();
            let volatile = self.volatile.len();
            body(&mut self);
            let mut is_settled = self.volatile.len() == volatile;
            self.variables.iter_mut().for_each(|variable| is_settled &= variable.end_round(round >= ROUNDS));
            if self.steps_left == 0 {
                break;
            } else if is_settled {
                return self.out;
            }
        }
        Inferred::abandoned()
    }

    fn report(&mut self, finding: Diagnostic) {
        self.out.findings.push(finding);
    }

    fn annotated(&self, annotation: &'a ast::Type) -> Type<'a> {
        let origin = Origin::Annotation(self.source, annotation.span);
        let scope = self
            .home
            .as_ref()
            .map_or(Scope { origin, ..Scope::default() }, |home| self.checker.scope(home.class, origin));
        self.checker.annotated(annotation, Scope { is_library: self.source.options.is_library(), ..scope })
    }

    fn own_type(&self) -> Type<'a> {
        match &self.home {
            Some(home) if home.side == Side::Class => self.checker.metatype(&home.instance).into(),
            Some(home) => home.instance.clone().into(),
            None => Type::dynamic(),
        }
    }

    /// A test, or an input at the prompt, is about to show whether a value is nil. To say that it may be adds nothing.
    fn is_trial(&self) -> bool {
        self.home.as_ref().map_or(self.source.options.input == Input::Repl, |home| home.is_test)
    }

    fn is_test(&self) -> bool {
        self.home.as_ref().is_some_and(|home| home.is_test)
    }

    /// A block may have a `self` of its own.
    fn is_own_self(&self, local: Option<usize>) -> bool {
        self.home.is_some() && local == Some(METHOD_SELF)
    }

    fn type_of(&self, expr: &Expr) -> Type<'a> {
        self.out.types.get(&expr.span).cloned().unwrap_or_else(Type::dynamic)
    }

    fn made_at(&self, member: Member<'a>, span: Span) -> Type<'a> {
        Member { note: Note { origin: Origin::Expression(self.source, span), alias: None }, ..member }.into()
    }

    fn statements(&mut self, body: &'a [Statement], last_use: Use) -> Type<'a> {
        let mut all = body.iter().filter_map(Statement::as_expr).peekable();
        while let Some(statement) = all.next() {
            if all.peek().is_none() {
                return self.answered(statement, last_use);
            }
            self.expr(statement, Use::Dropped);
        }
        Type::nil()
    }

    /// A `nil` that is written as an answer is firm.
    fn answered(&mut self, expr: &'a Expr, usage: Use) -> Type<'a> {
        let value = self.expr(expr, usage);
        match &expr.unparenthesised().kind {
            _ if self.flow.is_dead => Type::never(),
            ExprKind::Literal(Literal::Symbol(name)) if name == "nil" => {
                value.map(|nil| Member { is_firm: true, ..nil })
            }
            _ => value,
        }
    }

    fn answer(&mut self, expr: &'a Expr, value: &Type<'a>) {
        self.out.answer = self.out.answer.union(value);
        if !value.is_never() {
            self.note_exit();
        }
        if let Some(Home { returns: Some(wanted), selector, .. }) = self.home.as_ref().filter(|_| !value.is_never()) {
            self.demand(expr, &wanted.clone(), Demand::Answer(selector));
        }
    }

    fn expr(&mut self, expr: &'a Expr, usage: Use) -> Type<'a> {
        self.recorded(expr, |this| this.value(expr, usage))
    }

    fn recorded(&mut self, expr: &'a Expr, infer: impl FnOnce(&mut Self) -> Type<'a>) -> Type<'a> {
        if self.steps_left == 0 {
            return Type::dynamic();
        }
        self.steps_left -= 1;
        self.checker.depth.update(|depth| depth + 1);
        let value = infer(self);
        let value = self.with_evidence(expr, value);
        self.checker.depth.update(|depth| depth - 1);
        self.out.types.insert(expr.span, value.clone());
        value
    }

    fn value(&mut self, expr: &'a Expr, usage: Use) -> Type<'a> {
        match &expr.kind {
            ExprKind::Literal(literal) => self.made_at(of_literal(literal), expr.span),
            ExprKind::Interpolation(_) => {
                expr.for_each_child(&mut |part| drop(self.expr(part, Use::Used)));
                self.made_at(Member::exactly(Shape::Instance("String")), expr.span)
            }
            ExprKind::SelfRef | ExprKind::Super if self.is_own_self(self.analysis.local(expr)) => self.own_type(),
            ExprKind::Variable(_) | ExprKind::Field(_) if let Some(slot) = self.slot(expr) => self.read(slot),
            ExprKind::Field(_) => Type::unknown(Cause::Field),
            ExprKind::ClassRef(class) => self.class_object(class, expr.span),
            ExprKind::Block(block) => self.closure(block),
            ExprKind::List(elements, tail) => self.list(elements, tail.as_deref(), expr.span),
            ExprKind::Array(elements) => {
                let element = self.elements(elements.iter());
                self.made_at(Member::holding("Array", [or_dynamic(element)]), expr.span)
            }
            ExprKind::Tuple(elements) => {
                let parts: Vec<_> = elements.iter().map(|element| self.expr(element, Use::Used)).collect();
                self.made_at(Member::holding("Tuple", parts), expr.span)
            }
            ExprKind::Dictionary(pairs) => {
                let (keys, values): (Vec<_>, Vec<_>) =
                    pairs.iter().map(|(key, value)| (self.expr(key, Use::Used), self.expr(value, Use::Used))).unzip();
                let arguments = [keys, values].map(|all| or_dynamic(all.iter().map(Type::loose).collect()));
                self.made_at(Member::holding("Dictionary", arguments), expr.span)
            }
            ExprKind::Parenthesised(inner) => self.expr(inner, usage),
            ExprKind::Send(receiver, message) | ExprKind::Cast(receiver, message) => {
                self.send(receiver, message, usage)
            }
            ExprKind::Cascade(receiver, messages) => self.cascade(receiver, messages, usage),
            ExprKind::Assign { name, annotation, value } => self.assignment(name, annotation.as_ref(), value),
            ExprKind::AssignField { name, value } => self.field_assignment(name, value),
            ExprKind::Destructure { pattern, value } => {
                let value = self.expr(value, Use::Used);
                self.bind_pattern(pattern, &value);
                value
            }
            ExprKind::Return(inner) => {
                let value = self.answered(inner, Use::Used);
                self.answer(inner, &value);
                (self.flow.is_dead, self.is_sure) = (true, false);
                Type::never()
            }
            ExprKind::Match { subject, keyword, arms, exhaustive } => {
                self.matching(subject, *keyword, arms, *exhaustive, usage)
            }
            ExprKind::SelfRef | ExprKind::Super | ExprKind::Variable(_) => Type::unknown(Cause::Parameter),
            ExprKind::Primitive { .. } | ExprKind::Error => Type::dynamic(),
        }
    }

    fn receiver(&mut self, written: &'a Expr, receiver: Receiver) -> Type<'a> {
        match receiver {
            Receiver::OwnClass(_) => self.recorded(written, |this| this.own_type()),
            _ => self.expr(written, Use::Used),
        }
    }

    fn class_object(&self, class: &'a ast::ClassRef, span: Span) -> Type<'a> {
        let name = class.name.text.as_str();
        let is_class = class.package.is_none() && !self.source.options.globals.iter().any(|global| global == name);
        match self.checker.class(name).filter(|_| is_class) {
            Some(_) => self.made_at(Member::exactly(Shape::Class(name)), span),
            None => Type::unknown(Cause::Receiver),
        }
    }

    /// Whoever puts things of several types together knows where each is.
    fn elements(&mut self, elements: impl Iterator<Item = &'a Expr>) -> Type<'a> {
        elements.map(|element| self.expr(element, Use::Used).loose()).collect()
    }

    fn list(&mut self, elements: &'a [Expr], tail: Option<&'a Expr>, span: Span) -> Type<'a> {
        let mut element = self.elements(elements.iter());
        if let Some(tail) = tail {
            let rest = self.expr(tail, Use::Used);
            self.demand(tail, &Type::instance("List"), Demand::Tail);
            element = element.union(&self.part_of(&rest, "List", 0).loose());
        }
        self.made_at(Member::holding("List", [or_dynamic(element)]), span)
    }

    /// A type argument that the members have as instances of a class.
    fn part_of(&self, whole: &Type<'a>, class: &str, place: usize) -> Type<'a> {
        let part = |member| self.checker.arguments_as(member, class).get(place).cloned().unwrap_or_else(Type::dynamic);
        whole.iter().map(part).collect()
    }

    fn declare(&mut self, param: &'a ast::Param, given: Type<'a>) {
        let declared = param.annotation.as_ref().map(|annotation| self.annotated(annotation));
        if let Some(local) = self.analysis.local(&param.name) {
            self.variables[local].is_open_to_needs =
                declared.is_none() && self.analysis.locals[local].origin == LocalOrigin::MethodParam;
            self.assign(Slot::Local(local), declared.unwrap_or(given), param.name.span);
        }
    }

    fn assignment(&mut self, name: &'a Name, annotation: Option<&'a ast::Type>, value: &'a Expr) -> Type<'a> {
        let Some(slot) = self.slot_of(name) else { return self.expr(value, Use::Used) };
        let Slot::Local(local) = slot else { return self.field_assignment(name, value) };
        let asserted = annotation.map(|annotation| self.annotated(annotation));
        let declared = asserted.clone().or_else(|| self.variables[local].annotation.clone());
        let mut found = self.expr(value, if declared.is_some() { Use::Declared } else { Use::Used });
        if found.is_all(|it| it.is("True") || it.is("False")) {
            self.note_kept_test(value);
        }
        if let Some(wanted) = &declared {
            self.demand(value, wanted, Demand::Variable { name: &name.text, is_assertion: asserted.is_some() });
            found = self.allowed(wanted, &found);
        }
        self.variables[local].annotation = declared;
        self.variables[local].is_open_to_needs = false;
        self.assign(slot, found.clone(), name.span);
        found
    }

    fn field_assignment(&mut self, name: &'a Name, value: &'a Expr) -> Type<'a> {
        let slot = self.slot_of(name);
        let declared = slot.and_then(|_| self.declared_field(&name.text));
        let found = self.expr(value, if declared.is_some() { Use::Declared } else { Use::Used });
        let Some(slot) = slot else { return found };
        declared.iter().for_each(|wanted| self.demand(value, wanted, Demand::Field(&name.text)));
        let written = found.filter(|member| declared.is_none() || member.is_nil());
        match self.out.writes.iter_mut().find(|(field, _)| *field == name.text) {
            Some((_, known)) => *known = known.union(&written),
            None if written.is_never() => {}
            None => self.out.writes.push((&name.text, written.clone())),
        }
        let held = declared.map_or_else(|| found.clone(), |wanted| self.allowed(&wanted, &found));
        // Who stores a value of unknown type knows whether it is nil.
        self.assign(slot, if written.is_never() { held.with_loose_nil() } else { held }, name.span);
        found
    }

    /// The part of an annotation that an assigned value allows.
    fn allowed(&self, declared: &Type<'a>, found: &Type<'a>) -> Type<'a> {
        let is_unknown = found.iter().any(Member::is_dynamic);
        let allowed = declared.filter(|member| is_unknown || !self.checker.fails(found, &member.clone().into()));
        if allowed.is_never() && !found.is_never() {
            return Type::dynamic();
        }
        // A value of a subclass is known to be one, but a collection keeps the elements that it is declared to have.
        let narrowed = |member: &Member<'a>| match self.checker.intersect(&member.clone().into(), &found.cut(0)) {
            part if is_unknown || part.is_never() || member.is_dynamic() => member.clone().into(),
            part => part,
        };
        allowed.iter().map(narrowed).collect()
    }
}

fn or_dynamic(element: Type) -> Type {
    if element.is_never() { Type::dynamic() } else { element }
}

fn of_literal(literal: &Literal) -> Member<'_> {
    Member::exactly(Shape::Instance(match literal {
        Literal::Symbol(name) => return Member::atom(name),
        Literal::Integer(_) | Literal::Character(_) => "Integer",
        Literal::Float(_) => "Float",
        Literal::String(_) => "String",
    }))
}
