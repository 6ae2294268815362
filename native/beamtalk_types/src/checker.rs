//! Infers each method once, when it is asked for. Methods that need each other go round together to a fixed point.

use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

use beamtalk_semantics::{DefinedMethod, Unit, World};
use beamtalk_syntax::Diagnostic;
use beamtalk_syntax::ast::{self, Side, Span};
use rustc_hash::FxHashMap;

use crate::classes::Classes;
use crate::erlang::Specs;
use crate::fields::Fields;
use crate::infer::{self, Need};
use crate::lookup::Lookups;
use crate::ty::{Cause, Type};
use crate::{Source, Sources};

/// What still changes after so many rounds is `Dynamic`.
pub const ROUNDS: usize = 3;
const MAX_CYCLE_ROUNDS: usize = 12;
/// Of expressions, through all the methods that wait for one another. It bounds the stack.
const MAX_DEPTH: usize = 3000;

/// A class, a side and a selector.
pub type MethodId<'a> = (&'a str, Side, &'a str);

pub struct Checker<'a> {
    pub(crate) world: &'a World,
    pub(crate) sources: &'a Sources,
    pub(crate) specs: &'a Specs,
    pub(crate) classes: Classes<'a>,
    pub(crate) lookups: Lookups<'a>,
    pub(crate) fields: Fields<'a>,
    pub(crate) depth: Cell<usize>,
    units: Memo<*const Source, Rc<Resolved<'a>>>,
    states: RefCell<FxHashMap<*const ast::Method, State<'a>>>,
    /// The methods whose result rests on a guess, and so lasts for one round.
    provisional: RefCell<Vec<*const ast::Method>>,
    /// How many methods are being inferred, and the outermost of them whose guess has been used.
    running: Cell<usize>,
    outermost_guess: Cell<usize>,
}

/// What is known of one body.
#[derive(Clone, Default)]
pub struct Inferred<'a> {
    /// The union of its answers, whatever its annotation says.
    pub answer: Type<'a>,
    /// Of each expression, of each message of a cascade, and of each name that a parameter, a pattern or an
    /// assignment gives a value.
    pub types: FxHashMap<Span, Type<'a>>,
    /// What it assigns to each field. Of a field with an annotation, only a nil.
    pub(crate) writes: Vec<(&'a str, Type<'a>)>,
    /// The fields that are declared to allow nil, and are not nil when it answers. `None` if it never does.
    pub(crate) assures: Option<Vec<&'a str>>,
    pub(crate) needs: Vec<Need<'a>>,
    pub(crate) findings: Vec<Diagnostic>,
    /// Work passed a limit, so nothing is known.
    pub(crate) is_abandoned: bool,
    /// It got the benefit of a doubt, so an `@expect` in it may have a reason.
    pub(crate) is_lenient: bool,
}

pub(crate) struct Resolved<'a> {
    pub unit: Unit<'a>,
    /// The class's place among the unit's, or `None` for an extension, and the method's place there.
    places: FxHashMap<MethodId<'a>, (Option<usize>, usize)>,
}

#[derive(Default)]
struct State<'a> {
    result: Rc<Inferred<'a>>,
    stage: Stage,
    changes: usize,
    was_guessed: bool,
    misled: bool,
}

#[derive(Clone, Copy, Default)]
enum Stage {
    #[default]
    Waiting,
    Running(usize),
    /// It rests on the guess for the method that runs at this depth.
    Provisional(usize),
    Done,
}

/// A cache whose entries may be computed from other entries.
pub(crate) struct Memo<Key, Value>(RefCell<FxHashMap<Key, Value>>);

impl<Key, Value> Default for Memo<Key, Value> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<Key: Hash + Eq, Value: Clone> Memo<Key, Value> {
    pub fn get(&self, key: Key, compute: impl FnOnce() -> Value) -> Value {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        let value = compute();
        self.0.borrow_mut().insert(key, value.clone());
        value
    }
}

impl<'a> Resolved<'a> {
    fn new(source: &'a Source, world: &World) -> Self {
        let unit = Unit::resolve(&source.text, &source.file, &source.options, world);
        let owners: FxHashMap<_, _> = source.methods().map(|(class, method)| (method.span, class)).collect();
        let members = unit.classes.iter().enumerate().map(|(place, class)| (Some(place), &class.methods));
        let mut places = FxHashMap::default();
        for (class, methods) in members.chain([(None, &unit.extensions)]) {
            for (place, method) in methods.iter().enumerate() {
                places.insert((owners[&method.syntax.span], method.syntax.side, method.selector()), (class, place));
            }
        }
        Self { unit, places }
    }

    /// The last that it defines with this name.
    pub fn method(&self, id: MethodId<'a>) -> Option<&DefinedMethod<'a>> {
        let (class, place) = *self.places.get(&id)?;
        Some(&class.map_or(&self.unit.extensions, |class| &self.unit.classes[class].methods)[place])
    }
}

impl<'a> Checker<'a> {
    /// The world has the declarations of the sources.
    pub fn new(world: &'a World, sources: &'a Sources, specs: &'a Specs) -> Self {
        Self {
            world,
            sources,
            specs,
            classes: Classes::default(),
            lookups: Lookups::default(),
            fields: Fields::default(),
            depth: Cell::new(0),
            units: Memo::default(),
            states: RefCell::default(),
            provisional: RefCell::default(),
            running: Cell::new(0),
            outermost_guess: Cell::new(usize::MAX),
        }
    }

    /// The type of what has exactly this span in a source: see [`Inferred::types`].
    pub fn type_at(&self, source: &'a Source, span: Span) -> Option<Type<'a>> {
        self.body_at(source, span).types.get(&span).cloned()
    }

    /// Of the method, the field's default or else the statements that the span is in.
    pub fn body_at(&self, source: &'a Source, span: Span) -> Rc<Inferred<'a>> {
        if let Some((class, method)) = source.methods().find(|(_, method)| method.span.contains(span)) {
            return self.body(source, class, method);
        }
        let resolved = self.resolved(source);
        let mut fields =
            resolved.unit.classes.iter().flat_map(|class| class.fields.iter().map(move |own| (class, own)));
        Rc::new(match fields.find(|(_, field)| field.syntax.span.contains(span)) {
            Some((class, field)) => infer::default(self, source, class.syntax, field),
            None => infer::statements(self, source, &resolved.unit.statements),
        })
    }

    pub(crate) fn resolved(&self, source: &'a Source) -> Rc<Resolved<'a>> {
        self.units.get(source, || Rc::new(Resolved::new(source, self.world)))
    }

    /// The text of a method, if the checker has it.
    pub(crate) fn syntax(&self, id: MethodId<'a>) -> Option<(&'a Source, &'a ast::Method)> {
        let source = self.sources.of_method(id.0, id.1, id.2)?;
        Some((source, self.resolved(source).method(id)?.syntax))
    }

    /// `None` if its body is not known, or not whole.
    pub(crate) fn inferred(&self, id: MethodId<'a>) -> Option<Rc<Inferred<'a>>> {
        let (source, method) = self.syntax(id).filter(|_| self.depth.get() < MAX_DEPTH)?;
        Some(self.body(source, id.0, method))
            .filter(|body| !body.is_abandoned && !source.file.is_broken_at(method.span))
    }

    pub(crate) fn body(&self, source: &'a Source, class: &'a str, method: &'a ast::Method) -> Rc<Inferred<'a>> {
        let mut states = self.states.borrow_mut();
        let state = states.entry(method).or_default();
        match state.stage {
            Stage::Done => {}
            Stage::Running(depth) | Stage::Provisional(depth) => {
                state.was_guessed |= matches!(state.stage, Stage::Running(_));
                self.outermost_guess.set(self.outermost_guess.get().min(depth));
            }
            Stage::Waiting => {
                drop(states);
                let resolved = self.resolved(source);
                let defined = resolved.method((class, method.side, &method.signature.selector.text));
                return match defined.filter(|defined| std::ptr::eq(defined.syntax, method)) {
                    Some(defined) => self.settle(method, || infer::method(self, source, class, defined)),
                    None => Rc::new(Inferred::abandoned()),
                };
            }
        }
        state.result.clone()
    }

    /// The method that a cycle was entered by goes round again for all of it, until no guess was wrong.
    fn settle(&self, method: *const ast::Method, infer: impl Fn() -> Inferred<'a>) -> Rc<Inferred<'a>> {
        let (depth, outer_guess) = (self.running.get(), self.outermost_guess.get());
        let first = self.provisional.borrow().len();
        self.running.set(depth + 1);
        for round in 1.. {
            self.state(method, |state| state.stage = Stage::Running(depth));
            self.outermost_guess.set(usize::MAX);
            let result = infer();
            let guess = self.outermost_guess.get();
            self.state(method, |state| state.take_in(result, guess));
            self.provisional.borrow_mut().push(method);
            if guess < depth {
                self.provisional.borrow()[first..]
                    .iter()
                    .for_each(|each| self.state(*each, |state| state.stage = Stage::Provisional(guess)));
                self.outermost_guess.set(outer_guess.min(guess));
                break;
            }
            let cycle = self.provisional.borrow_mut().split_off(first);
            let is_settled = !cycle.iter().any(|each| self.state(*each, |state| state.misled));
            let is_over = is_settled || round == MAX_CYCLE_ROUNDS;
            for each in cycle {
                self.state(each, |state| {
                    state.stage = if is_over { Stage::Done } else { Stage::Waiting };
                    if is_over && !is_settled {
                        state.result = Rc::new(Inferred::abandoned());
                    }
                });
            }
            if is_over {
                self.outermost_guess.set(outer_guess);
                break;
            }
        }
        self.running.set(depth);
        self.state(method, |state| state.result.clone())
    }

    fn state<T>(&self, method: *const ast::Method, work: impl FnOnce(&mut State<'a>) -> T) -> T {
        work(self.states.borrow_mut().entry(method).or_default())
    }
}

impl<'a> State<'a> {
    fn take_in(&mut self, mut result: Inferred<'a>, guess: usize) {
        let last = &self.result;
        if self.changes >= ROUNDS {
            if result.answer != last.answer {
                result.answer = Type::unknown(Cause::Result);
            }
            for write in result.writes.iter_mut().filter(|write| !last.writes.contains(write)) {
                write.1 = Type::unknown(Cause::Field);
            }
            result.needs.retain(|need| last.needs.contains(need));
            result.assures.clone_from(&last.assures);
        }
        let has_changed = !result.tells_the_same(last);
        self.changes += usize::from(has_changed);
        self.misled = std::mem::take(&mut self.was_guessed) && has_changed;
        self.result = Rc::new(result);
        self.stage = Stage::Provisional(guess);
    }
}

impl Inferred<'_> {
    pub(crate) fn abandoned() -> Self {
        Self { answer: Type::unknown(Cause::Result), is_abandoned: true, ..Self::default() }
    }

    /// Whether other methods can see no difference.
    pub(crate) fn tells_the_same(&self, other: &Self) -> bool {
        (&self.answer, &self.writes, &self.assures, &self.needs)
            == (&other.answer, &other.writes, &other.assures, &other.needs)
    }
}
