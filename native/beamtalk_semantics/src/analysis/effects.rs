//! The one fact about what a subtree touches outside itself.

use std::collections::BTreeSet;

use super::LocalId;

#[derive(Debug, Clone, Default)]
pub struct StateEffects {
    /// The outer variables that it reads or assigns, `self` included.
    pub uses: BTreeSet<LocalId>,
    pub assigns: BTreeSet<LocalId>,
    /// The fields or class variables that it reads.
    pub reads: BTreeSet<String>,
    /// Whether it assigns a field or class variable.
    pub writes: bool,
    pub sends_to_self: bool,
    /// Whether it has a `^` for the enclosing method.
    pub returns: bool,
    /// Whether such a `^` stands in a real closure.
    pub returns_from_closure: bool,
}

impl StateEffects {
    pub fn touches_fields(&self) -> bool {
        self.writes || !self.reads.is_empty()
    }

    /// Takes over the use of those variables that were declared before `first_own`.
    pub(super) fn include_locals(&mut self, inner: &Self, first_own: LocalId) {
        self.uses.extend(inner.uses.range(..first_own));
        self.assigns.extend(inner.assigns.range(..first_own));
    }

    /// Takes over what a part of the same method does to its object and its control flow.
    pub(super) fn include_method_effects(&mut self, inner: &Self) {
        self.reads.extend(inner.reads.iter().cloned());
        self.writes |= inner.writes;
        self.sends_to_self |= inner.sends_to_self;
        self.returns |= inner.returns;
        self.returns_from_closure |= inner.returns_from_closure;
    }
}
