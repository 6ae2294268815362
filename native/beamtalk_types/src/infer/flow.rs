//! What the variables and fields hold at one place in a body.

use beamtalk_semantics::analysis::{Binding, LocalId, Origin};
use beamtalk_syntax::ast::{Expr, ExprKind, Name, Span};

use super::Inference;
use crate::ty::{Cause, Member, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Slot<'a> {
    Local(LocalId),
    /// Of the method's own `self`.
    Field(&'a str),
}

#[derive(Clone, PartialEq, Default)]
pub struct Flow<'a> {
    /// `None` outside a variable's scope.
    locals: Vec<Option<Type<'a>>>,
    /// Only those that are narrowed.
    fields: Vec<(&'a str, Type<'a>)>,
    /// No run gets here.
    pub is_dead: bool,
}

/// What holds of a local wherever it is read.
#[derive(Clone, Default)]
pub struct Variable<'a> {
    pub annotation: Option<Type<'a>>,
    /// The union of what it has been given in this round, before any narrowing.
    pub given: Type<'a>,
    /// Its first value with the loose union of the others: as it is so far in this round, and as it was in the last.
    growing: Type<'a>,
    lifetime: Type<'a>,
    was_lifetime_used: bool,
    /// It is a parameter without an annotation, and has been neither tested nor assigned.
    pub is_open_to_needs: bool,
}

impl Variable<'_> {
    /// Answers whether the lifetime type that was used is right.
    pub fn end_round(&mut self, gives_up: bool) -> bool {
        let grown = self.lifetime.union(&self.growing);
        let is_right = !self.was_lifetime_used || grown == self.lifetime;
        *self = Self { lifetime: if gives_up && !is_right { Type::dynamic() } else { grown }, ..Self::default() };
        is_right
    }
}

impl<'a> Flow<'a> {
    pub fn new(locals: usize) -> Self {
        Self { locals: vec![None; locals], ..Self::default() }
    }

    fn get(&self, slot: Slot) -> Option<&Type<'a>> {
        match slot {
            Slot::Local(local) => self.locals[local].as_ref(),
            Slot::Field(name) => self.fields.iter().find(|(field, _)| *field == name).map(|(_, held)| held),
        }
    }

    pub fn set(&mut self, slot: Slot<'a>, value: Type<'a>) {
        match slot {
            Slot::Local(local) => self.locals[local] = Some(value),
            Slot::Field(name) => match self.fields.iter_mut().find(|(field, _)| *field == name) {
                Some((_, held)) => *held = value,
                None => self.fields.push((name, value)),
            },
        }
    }

    pub fn forget_fields(&mut self, is_forgotten: impl Fn(&'a str) -> bool) {
        self.fields.retain(|(name, _)| !is_forgotten(name));
    }

    pub fn narrowed_fields(&self) -> impl Iterator<Item = &'a str> {
        self.fields.iter().map(|(name, _)| *name)
    }

    /// Forgets all that are narrowed, and answers their names.
    pub fn take_fields(&mut self) -> Vec<&'a str> {
        self.fields.drain(..).map(|(name, _)| name).collect()
    }

    pub fn has_fields(&self) -> bool {
        !self.fields.is_empty()
    }

    /// Where two ways meet.
    pub fn join(&self, other: &Self) -> Self {
        match (self.is_dead, other.is_dead) {
            (true, false) => other.clone(),
            (false, true) => self.clone(),
            _ => self.combine(other, Type::union),
        }
    }

    /// What has changed since `before` is `Dynamic`.
    pub fn widened(&self, before: &Self) -> Self {
        self.combine(before, |now, then| if now == then { now.clone() } else { Type::dynamic() })
    }

    fn combine(&self, other: &Self, both: impl Fn(&Type<'a>, &Type<'a>) -> Type<'a>) -> Self {
        let locals = self.locals.iter().zip(&other.locals).map(|(own, more)| Some(both(own.as_ref()?, more.as_ref()?)));
        let fields =
            self.fields.iter().filter_map(|(name, own)| Some((*name, both(own, other.get(Slot::Field(name))?))));
        Self { locals: locals.collect(), fields: fields.collect(), is_dead: self.is_dead }
    }

    /// With each of these values as a possibility.
    pub fn admitting(&self, assignments: &[(Slot<'a>, Type<'a>)]) -> Self {
        let mut flow = self.clone();
        for (slot, value) in assignments {
            if let Some(held) = flow.get(*slot) {
                flow.set(*slot, held.union(value));
            }
        }
        flow
    }
}

impl<'a> Inference<'a, '_> {
    pub(super) fn slot_of(&self, name: &'a Name) -> Option<Slot<'a>> {
        match self.analysis.binding(name)? {
            Binding::Local(local) if !self.analysis.locals[local].is_receiver() => Some(Slot::Local(local)),
            _ => self.is_own_self(self.analysis.local(name)).then_some(Slot::Field(&name.text)),
        }
    }

    /// What an expression reads or has just assigned, and so what a test of it narrows.
    pub(super) fn slot(&self, expr: &'a Expr) -> Option<Slot<'a>> {
        match &expr.unparenthesised().kind {
            ExprKind::Variable(name)
            | ExprKind::Field(name)
            | ExprKind::Assign { name, .. }
            | ExprKind::AssignField { name, .. } => self.slot_of(name),
            _ => None,
        }
    }

    pub(super) fn declared_field(&self, name: &str) -> Option<Type<'a>> {
        let home = self.home.as_ref()?;
        self.checker.declared_field(&home.instance, home.side, name)
    }

    pub(super) fn read(&self, slot: Slot<'a>) -> Type<'a> {
        match (slot, self.flow.get(slot), &self.home) {
            (_, Some(held), _) => held.clone(),
            (Slot::Field(name), None, Some(home))
                if home.selector == "initialize"
                    && let Some(declared) = self.declared_field(name) =>
            {
                declared
            }
            (Slot::Field(name), None, Some(home)) => self.checker.held_field(&home.instance, home.side, name),
            _ => Type::unknown(Cause::Parameter),
        }
    }

    pub(super) fn assign(&mut self, slot: Slot<'a>, value: Type<'a>, name: Span) {
        self.out.types.insert(name, value.clone());
        if let Slot::Local(local) = slot {
            // A block from an earlier input may assign it at any time.
            if self.analysis.locals[local].origin == Origin::Session {
                return;
            }
            let variable = &mut self.variables[local];
            let is_param = variable.given.is_never()
                && matches!(self.analysis.locals[local].origin, Origin::MethodParam | Origin::BlockParam);
            let lasting =
                variable.annotation.clone().unwrap_or_else(|| if is_param { value.clone() } else { value.loose() });
            variable.given = variable.given.union(variable.annotation.as_ref().unwrap_or(&value));
            variable.growing = variable.growing.union(&lasting);
        }
        self.history.push((slot, value.clone()));
        self.flow.set(slot, value);
    }

    /// Lets a slot hold anything that it ever does.
    pub(super) fn forget(&mut self, slot: Slot<'a>) {
        match slot {
            Slot::Local(local) if self.analysis.locals[local].origin == Origin::Session => {
                self.flow.locals[local] = None
            }
            Slot::Local(local) => {
                self.variables[local].was_lifetime_used = true;
                self.flow.set(slot, self.variables[local].lifetime.clone());
            }
            Slot::Field(name) => self.flow.forget_fields(|field| field == name),
        }
    }

    /// A variable that is tested is no longer sure to get what its method sends it.
    pub(super) fn narrowed(&mut self, slot: Option<Slot<'a>>, to: Type<'a>) -> Flow<'a> {
        let mut flow = self.flow.clone();
        if let Some(Slot::Local(local)) = slot {
            self.variables[local].is_open_to_needs = false;
        }
        slot.into_iter().for_each(|slot| flow.set(slot, to.clone()));
        flow
    }

    /// The type of an expression as it is declared, before any narrowing.
    pub(super) fn unnarrowed(&self, expr: &'a Expr) -> Type<'a> {
        match self.slot(expr) {
            Some(Slot::Local(local)) if !self.variables[local].given.is_never() => self.variables[local].given.clone(),
            Some(Slot::Field(name)) => self.declared_field(name).unwrap_or_else(|| Member::default().into()),
            Some(Slot::Local(_)) => Type::dynamic(),
            None => {
                self.before_evidence.get(&expr.unparenthesised().span).cloned().unwrap_or_else(|| self.type_of(expr))
            }
        }
    }
}
