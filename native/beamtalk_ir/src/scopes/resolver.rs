//! The books that scope analysis keeps: the names in sight and the regions that are open.

use std::collections::HashMap;

use beamtalk_syntax::ast::{Expr, Method, Name, Span, Statement};
use beamtalk_syntax::{Diagnostic, nearest};

use super::problems::Problem;
use super::{Binding, Local, LocalId, Origin, Scopes, StateEffects};
use crate::selectors::Role;

/// The names that are in sight before the code declares any.
#[derive(Debug, Clone, Copy, Default)]
pub struct Surroundings<'a> {
    /// The written name of the defining class, inside a class method.
    pub own_class: Option<&'a str>,
    /// Whether fields live in a process's state. If not, assigning one makes `self` a changed copy.
    pub has_state: bool,
    pub fields: &'a [String],
    pub session: &'a [String],
    pub globals: &'a [String],
}

/// `self` is local 0.
pub fn resolve_method(method: &Method, surroundings: Surroundings, problems: &mut Vec<Diagnostic>) -> Scopes {
    let mut resolver = Resolver::new(surroundings, problems);
    resolver.in_method = true;
    resolver.add_local("self", Origin::Receiver, method.span);
    for param in &method.signature.params {
        let local = resolver.declare(&param.name, Origin::MethodParam);
        resolver.scopes.locals[local].is_read = crate::summary::has_supplied_body(method);
    }
    resolver.statements(&method.body);
    resolver.finish()
}

pub fn resolve_statements(body: &[Statement], surroundings: Surroundings, problems: &mut Vec<Diagnostic>) -> Scopes {
    let mut resolver = Resolver::new(surroundings, problems);
    resolver.in_session = true;
    for name in surroundings.session {
        resolver.add_local(name, Origin::Session, Span::default());
    }
    resolver.regions[0].first_own = resolver.scopes.locals.len();
    resolver.statements(body);
    resolver.finish()
}

pub fn resolve_expr(expr: &Expr, problems: &mut Vec<Diagnostic>) -> Scopes {
    let mut resolver = Resolver::new(Surroundings::default(), problems);
    resolver.expr(expr);
    resolver.finish()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum RegionKind {
    Block(Role),
    /// A block that is compiled as a method of another class.
    BuiltMethod,
    Loop,
    /// A `match:`, or an inlined send that is no loop.
    Branches,
}

#[derive(Default)]
struct Region {
    opened: usize,
    first_own: LocalId,
    effects: StateEffects,
    /// The blocks inside it that are stored, each with a variable that it uses.
    stored: Vec<(Span, LocalId)>,
}

pub(super) struct Resolver<'a> {
    pub scopes: Scopes,
    pub surroundings: Surroundings<'a>,
    pub in_method: bool,
    /// The blocks that ClassBuilder cascades give as class methods.
    pub built_methods: Vec<Span>,
    in_session: bool,
    problems: &'a mut Vec<Diagnostic>,
    visible: HashMap<String, Vec<LocalId>>,
    /// The visible names in order of declaration, so that a scope can drop its own.
    declared: Vec<String>,
    /// The fields that have been read by their bare names.
    bare_fields: Vec<String>,
    regions: Vec<Region>,
    time: usize,
}

impl<'a> Resolver<'a> {
    fn new(surroundings: Surroundings<'a>, problems: &'a mut Vec<Diagnostic>) -> Self {
        Self {
            scopes: Scopes::default(),
            surroundings,
            in_method: false,
            built_methods: Vec::new(),
            in_session: false,
            problems,
            visible: HashMap::new(),
            declared: Vec::new(),
            bare_fields: Vec::new(),
            regions: vec![Region::default()],
            time: 0,
        }
    }

    fn finish(mut self) -> Scopes {
        for local in self.scopes.locals.iter().filter(|local| !local.name.starts_with('_')) {
            let problem = match local.origin {
                Origin::Assignment if local.is_read && self.bare_fields.contains(&local.name) => Problem::HidesField,
                _ if local.is_read => continue,
                Origin::Assignment if self.surroundings.fields.contains(&local.name) => Problem::UnusedInPlaceOfField,
                Origin::MethodParam => Problem::UnusedParameter,
                Origin::Assignment | Origin::Pattern => Problem::UnusedVariable,
                Origin::Receiver | Origin::BlockParam | Origin::NewInSession | Origin::Session => continue,
            };
            self.problems.push(problem(local.name.clone()).at(local.span));
        }
        self.scopes.whole = self.regions.swap_remove(0).effects;
        self.scopes
    }

    pub fn report(&mut self, problem: Problem, span: Span) {
        self.problems.push(problem.at(span));
    }

    pub fn effects(&mut self) -> &mut StateEffects {
        &mut self.region().effects
    }

    fn region(&mut self) -> &mut Region {
        self.regions.last_mut().expect("the outermost region stays open")
    }

    pub fn find(&self, name: &str) -> Option<LocalId> {
        self.visible.get(name)?.last().copied()
    }

    fn add_local(&mut self, name: &str, origin: Origin, span: Span) -> LocalId {
        let id = self.scopes.locals.len();
        self.scopes.locals.push(Local {
            name: name.to_owned(),
            origin,
            span,
            is_read: false,
            assignment_count: 0,
            last_assigned: 0,
            captured_from: None,
            lent_from: None,
            blocks: Vec::new(),
            is_declared_with_block: false,
        });
        self.show(name, id);
        id
    }

    fn show(&mut self, name: &str, local: LocalId) {
        self.visible.entry(name.to_owned()).or_default().push(local);
        self.declared.push(name.to_owned());
    }

    pub fn declare(&mut self, name: &Name, origin: Origin) -> LocalId {
        let local = self.add_local(&name.text, origin, name.span);
        self.scopes.bindings.insert(name.span, Binding::Local(local));
        local
    }

    pub fn declare_receiver(&mut self, name: &Name) {
        let local = self.declare(name, Origin::Receiver);
        if name.text != "self" {
            self.show("self", local);
        }
    }

    /// The variable that an assignment to the name reaches, declared if none is in sight.
    pub fn assignee(&mut self, name: &Name, block: Option<Span>) -> LocalId {
        let local = self.find(&name.text).unwrap_or_else(|| {
            let is_top_level = self.in_session && self.regions.len() == 1;
            let local = self.declare(name, if is_top_level { Origin::NewInSession } else { Origin::Assignment });
            self.scopes.locals[local].is_declared_with_block = block.is_some();
            local
        });
        self.scopes.locals[local].blocks.extend(block);
        local
    }

    pub fn assign(&mut self, local: LocalId, name: Span) {
        self.time += 1;
        self.scopes.locals[local].last_assigned = self.time;
        self.scopes.locals[local].assignment_count += 1;
        self.mention(local, name);
        if local < self.region().first_own {
            self.effects().assigns.insert(local);
        }
    }

    pub fn read(&mut self, local: LocalId, name: Span) {
        self.scopes.locals[local].is_read = true;
        self.mention(local, name);
    }

    fn mention(&mut self, local: LocalId, name: Span) {
        self.scopes.bindings.insert(name, Binding::Local(local));
        if local < self.region().first_own {
            self.effects().uses.insert(local);
        }
    }

    /// Binds `self`, `super` or a field at this span to the `self` in sight.
    pub fn read_self(&mut self, word: &'static str, span: Span) -> Option<LocalId> {
        let local = self.find("self");
        match local {
            Some(local) => self.read(local, span),
            None => self.report(Problem::OutsideMethod(word), span),
        }
        local
    }

    pub fn is_receiver(&self, local: LocalId) -> bool {
        self.scopes.locals[local].origin == Origin::Receiver
    }

    pub fn read_field(&mut self, name: &Name) -> Option<LocalId> {
        let object = self.read_self("self", name.span)?;
        if self.is_receiver(object) {
            self.effects().reads.insert(name.text.clone());
        }
        Some(object)
    }

    pub fn read_name(&mut self, name: &Name) {
        let Surroundings { fields, globals, .. } = self.surroundings;
        if let Some(local) = self.find(&name.text) {
            self.read(local, name.span);
        } else if fields.contains(&name.text) {
            self.bare_fields.push(name.text.clone());
            let field = self.read_field(name).map(|object| (name.span, Binding::Field(object)));
            self.scopes.bindings.extend(field);
        } else if globals.contains(&name.text) {
            self.scopes.bindings.insert(name.span, Binding::Global);
        } else {
            let nearest = nearest(&name.text, self.declared.iter().chain(fields).chain(globals).map(String::as_str));
            self.report(Problem::Undefined { name: name.text.clone(), nearest }, name.span);
        }
    }

    /// Notes that the block just resolved outlives its statement.
    pub fn stored(&mut self, block: Span) {
        let effects = self.scopes.state_effects(block);
        let reads: Vec<_> = effects.uses.difference(&effects.assigns).map(|local| (block, *local)).collect();
        self.region().stored.extend(reads);
    }

    /// Variables that `inside` declares are in sight only there.
    pub fn scope(&mut self, inside: impl FnOnce(&mut Self)) {
        let outer = self.declared.len();
        inside(self);
        for name in self.declared.drain(outer..) {
            self.visible.get_mut(&name).and_then(Vec::pop);
        }
    }

    /// A scope whose effects are recorded under `key`.
    pub fn record(&mut self, key: Span, kind: RegionKind, inside: impl FnOnce(&mut Self)) {
        self.time += 1;
        self.regions.push(Region { opened: self.time, first_own: self.scopes.locals.len(), ..Region::default() });
        self.scope(inside);
        let mut region = self.regions.pop().expect("it was pushed above");
        self.note_captures(&region, kind);
        if kind == RegionKind::Loop {
            for (block, local) in region.stored.extract_if(.., |(_, local)| region.effects.assigns.contains(local)) {
                self.problems.push(Problem::StoredInLoop(self.scopes.locals[local].name.clone()).at(block));
            }
        }
        let in_method = self.in_method;
        let outer = self.region();
        outer.stored.append(&mut region.stored);
        outer.effects.include_locals(&region.effects, outer.first_own);
        // Outside a method, `^` leaves only its own block.
        if kind != RegionKind::BuiltMethod && (in_method || !matches!(kind, RegionKind::Block(_))) {
            outer.effects.include_method_effects(&region.effects);
            outer.effects.returns_from_closure |= kind == RegionKind::Block(Role::Closure) && region.effects.returns;
        }
        self.scopes.effects.insert(key, region.effects);
    }

    fn note_captures(&mut self, region: &Region, kind: RegionKind) {
        let from_start = |time: &mut Option<usize>| *time = Some(time.map_or(region.opened, |t| t.min(region.opened)));
        for local in &region.effects.uses {
            let Local { captured_from, lent_from, .. } = &mut self.scopes.locals[*local];
            match kind {
                RegionKind::Block(Role::Closure | Role::Kept) | RegionKind::BuiltMethod => from_start(captured_from),
                // A receiver of another class may run the block again, as a loop does.
                RegionKind::Block(Role::Lent) => {
                    from_start(lent_from);
                    captured_from.is_some().then(|| from_start(captured_from));
                }
                // A closure from one pass is still there when the next one starts.
                RegionKind::Loop => [captured_from, lent_from].into_iter().filter(|t| t.is_some()).for_each(from_start),
                RegionKind::Block(Role::Inline) | RegionKind::Branches => {}
            }
        }
    }
}
