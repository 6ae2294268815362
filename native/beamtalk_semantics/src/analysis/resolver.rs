//! The books that the analysis keeps: the names in sight and the regions that are open.

use beamtalk_syntax::ast::{Block, Expr, Field, Method, Name, Param, Side, Span, Statement};
use beamtalk_syntax::nearest;
use rustc_hash::FxHashMap;

use super::problems::Problem;
use super::{Analysis, Binding, Local, LocalId, Node, Origin, Source, StateEffects};
use crate::hierarchy::Owner;
use crate::options::Options;
use crate::selectors::Role;
use crate::summary::has_supplied_body;

/// Where the code stands, and the names that are in sight before it declares any.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Surroundings<'s> {
    /// `None` outside a method.
    pub side: Option<Side>,
    /// The defining class, inside a class method.
    pub own_class: Option<&'s str>,
    pub fields: &'s [String],
    pub globals: &'s [String],
}

impl<'a> Analysis<'a> {
    pub fn of_method(method: &'a Method, owner: &Owner, params: Origin) -> Self {
        let is_class_side = method.side == Side::Class;
        let surroundings = Surroundings {
            side: Some(method.side),
            own_class: is_class_side.then_some(&owner.name),
            fields: if is_class_side { &[] } else { &owner.fields },
            globals: &[],
        };
        let mut resolver = Resolver::new(surroundings, method.body.iter().filter_map(Statement::as_expr));
        resolver.add_local("self", Origin::Receiver { has_state: owner.has_state(method.side) });
        for param in &method.signature.params {
            let local = resolver.declare_param(param, params);
            resolver.analysis.locals[local].is_read = has_supplied_body(method);
        }
        resolver.statements(&method.body);
        resolver.finish()
    }

    pub fn of_statements(body: &'a [Statement], options: &'a Options) -> Self {
        let surroundings = Surroundings { globals: &options.globals, ..Surroundings::default() };
        let mut resolver = Resolver::new(surroundings, body.iter().filter_map(Statement::as_expr));
        resolver.in_session = true;
        for name in &options.variables {
            resolver.add_local(name, Origin::Session);
        }
        resolver.regions[0].first_own = resolver.analysis.locals.len();
        resolver.statements(body);
        resolver.finish()
    }

    pub fn of_default(field: &'a Field) -> Self {
        let mut resolver = Resolver::new(Surroundings::default(), field.default.iter());
        field.default.iter().for_each(|default| resolver.expr(default));
        resolver.finish()
    }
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

pub(super) struct Resolver<'a, 's> {
    pub analysis: Analysis<'a>,
    pub surroundings: Surroundings<'s>,
    in_session: bool,
    visible: FxHashMap<&'a str, Vec<LocalId>>,
    /// The visible names in order of declaration, so that a scope can drop its own.
    declared: Vec<&'a str>,
    /// The fields that have been read by their bare names.
    bare_fields: Vec<&'a str>,
    regions: Vec<Region>,
    time: usize,
}

impl<'a, 's> Resolver<'a, 's> {
    fn new(surroundings: Surroundings<'s>, body: impl Iterator<Item = &'a Expr>) -> Self {
        let mut analysis = Analysis::default();
        for statement in body {
            statement.walk(&mut |expr| _ = analysis.nodes.number(expr));
        }
        Self {
            analysis,
            surroundings,
            in_session: false,
            visible: FxHashMap::default(),
            declared: Vec::new(),
            bare_fields: Vec::new(),
            regions: vec![Region::default()],
            time: 0,
        }
    }

    fn finish(mut self) -> Analysis<'a> {
        let Analysis { nodes, locals, problems, .. } = &mut self.analysis;
        for local in locals.iter().filter(|local| !local.name.starts_with('_')) {
            let is_field = || self.surroundings.fields.iter().any(|field| field == local.name);
            let problem = match local.origin {
                Origin::Assignment if local.is_read && self.bare_fields.contains(&local.name) => Problem::HidesField,
                _ if local.is_read => continue,
                Origin::Assignment if is_field() => Problem::UnusedInPlaceOfField,
                Origin::MethodParam => Problem::UnusedParameter,
                Origin::Assignment | Origin::Pattern => Problem::UnusedVariable,
                Origin::Receiver { .. } | Origin::BlockParam | Origin::NewInSession | Origin::Session => continue,
            };
            problems.extend(local.declaration.map(|name| problem(local.name.into()).at(nodes.node(name).span())));
        }
        self.analysis.whole = self.regions.swap_remove(0).effects;
        self.analysis
    }

    pub fn report(&mut self, problem: Problem, span: Span) {
        self.analysis.problems.push(problem.at(span));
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

    fn add_local(&mut self, name: &'a str, origin: Origin) -> LocalId {
        let id = self.analysis.locals.len();
        self.analysis.locals.push(Local {
            name,
            origin,
            declaration: None,
            sources: Vec::new(),
            is_read: false,
            last_assigned: 0,
            captured_from: None,
            briefly_captured_from: None,
        });
        self.show(name, id);
        id
    }

    pub fn show(&mut self, name: &'a str, local: LocalId) {
        self.visible.entry(name).or_default().push(local);
        self.declared.push(name);
    }

    fn bind(&mut self, node: impl Into<Node<'a>>, binding: Binding) {
        self.analysis.bindings.insert(self.analysis.nodes.number(node), binding);
    }

    fn declare(&mut self, name: &'a Name, origin: Origin) -> LocalId {
        let local = self.add_local(&name.text, origin);
        self.analysis.locals[local].declaration = Some(self.analysis.nodes.number(name));
        self.bind(name, Binding::Local(local));
        local
    }

    pub fn declare_param(&mut self, Param { name, annotation }: &'a Param, origin: Origin) -> LocalId {
        let local = self.declare(name, origin);
        self.analysis.locals[local].sources.push(Source { annotation: annotation.as_ref(), value: None });
        local
    }

    pub fn declare_in_pattern(&mut self, name: &'a Name) {
        let local = self.declare(name, Origin::Pattern);
        self.analysis.locals[local].sources.push(Source::default());
    }

    /// The variable that an assignment to the name reaches, declared if none is in sight.
    pub fn assignee(&mut self, name: &'a Name, source: Source<'a>) -> LocalId {
        let local = self.find(&name.text).unwrap_or_else(|| {
            let is_top_level = self.in_session && self.regions.len() == 1;
            self.declare(name, if is_top_level { Origin::NewInSession } else { Origin::Assignment })
        });
        self.analysis.locals[local].sources.push(source);
        local
    }

    pub fn assign(&mut self, local: LocalId, name: &'a Name) {
        self.time += 1;
        self.analysis.locals[local].last_assigned = self.time;
        self.mention(local, name.into());
        if local < self.region().first_own {
            self.effects().assigns.insert(local);
        }
    }

    pub fn read(&mut self, local: LocalId, node: impl Into<Node<'a>>) {
        self.analysis.locals[local].is_read = true;
        self.mention(local, node.into());
    }

    fn mention(&mut self, local: LocalId, node: Node<'a>) {
        self.bind(node, Binding::Local(local));
        if local < self.region().first_own {
            self.effects().uses.insert(local);
        }
    }

    /// Binds `self`, `super` or a field to the `self` in sight.
    pub fn read_self(&mut self, word: &'static str, node: impl Into<Node<'a>>) -> Option<LocalId> {
        let local = self.find("self");
        match local {
            Some(local) => self.read(local, node),
            None => self.report(Problem::OutsideMethod(word), node.into().span()),
        }
        local
    }

    /// Whether the `self` in sight is a method's. A block's parameter can be called `self` too.
    pub fn sees_receiver(&self) -> bool {
        self.find("self").is_some_and(|local| self.analysis.locals[local].is_receiver())
    }

    pub fn read_field(&mut self, name: &'a Name) -> Option<LocalId> {
        if self.sees_receiver() {
            self.effects().reads.insert(name.text.clone());
        }
        self.read_self("self", name)
    }

    pub fn read_name(&mut self, name: &'a Name) {
        let Surroundings { fields, globals, .. } = self.surroundings;
        if let Some(local) = self.find(&name.text) {
            self.read(local, name);
        } else if fields.contains(&name.text) {
            self.bare_fields.push(&name.text);
            if let Some(object) = self.read_field(name) {
                self.bind(name, Binding::Field(object));
            }
        } else if globals.contains(&name.text) {
            self.bind(name, Binding::Global);
        } else {
            let others = fields.iter().chain(globals).map(String::as_str);
            let nearest = nearest(&name.text, self.declared.iter().copied().chain(others));
            self.report(Problem::Undefined { name: name.text.clone(), nearest }, name.span);
        }
    }

    /// Notes that the block just resolved outlives its statement.
    pub fn stored(&mut self, block: &Block) {
        let effects = self.analysis.state_effects(block);
        let reads: Vec<_> = effects.uses.difference(&effects.assigns).map(|local| (block.span, *local)).collect();
        self.region().stored.extend(reads);
    }

    /// Variables that `inside` declares are in sight only there.
    pub fn scope(&mut self, inside: impl FnOnce(&mut Self)) {
        let outer = self.declared.len();
        inside(self);
        for name in self.declared.drain(outer..) {
            self.visible.get_mut(name).and_then(Vec::pop);
        }
    }

    /// A scope whose effects are recorded as those of `subtree`.
    pub fn record(&mut self, subtree: impl Into<Node<'a>>, kind: RegionKind, inside: impl FnOnce(&mut Self)) {
        self.time += 1;
        self.regions.push(Region { opened: self.time, first_own: self.analysis.locals.len(), ..Region::default() });
        self.scope(inside);
        let mut region = self.regions.pop().expect("it was pushed above");
        self.note_captures(&region, kind);
        if kind == RegionKind::Loop {
            for (block, local) in region.stored.extract_if(.., |(_, local)| region.effects.assigns.contains(local)) {
                self.report(Problem::StoredInLoop(self.analysis.locals[local].name.into()), block);
            }
        }
        let in_method = self.surroundings.side.is_some();
        let outer = self.region();
        outer.stored.append(&mut region.stored);
        outer.effects.include_locals(&region.effects, outer.first_own);
        // Outside a method, `^` leaves only its own block.
        if kind != RegionKind::BuiltMethod && (in_method || !matches!(kind, RegionKind::Block(_))) {
            outer.effects.include_method_effects(&region.effects);
            outer.effects.returns_from_closure |= kind == RegionKind::Block(Role::Closure) && region.effects.returns;
        }
        self.analysis.effects.insert(self.analysis.nodes.number(subtree), region.effects);
    }

    fn note_captures(&mut self, region: &Region, kind: RegionKind) {
        let from_start = |time: &mut Option<usize>| *time = Some(time.map_or(region.opened, |t| t.min(region.opened)));
        for local in &region.effects.uses {
            let Local { captured_from, briefly_captured_from, .. } = &mut self.analysis.locals[*local];
            match kind {
                RegionKind::Block(Role::Closure | Role::Kept) | RegionKind::BuiltMethod => from_start(captured_from),
                // A receiver of another class may run the block again, as a loop does.
                RegionKind::Block(Role::Brief) => {
                    from_start(briefly_captured_from);
                    captured_from.is_some().then(|| from_start(captured_from));
                }
                // A closure from one pass is still there when the next one starts.
                RegionKind::Loop => {
                    [captured_from, briefly_captured_from].into_iter().filter(|t| t.is_some()).for_each(from_start);
                }
                RegionKind::Block(Role::Inline) | RegionKind::Branches => {}
            }
        }
    }
}
