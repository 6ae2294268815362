//! Follows the newest version of each local, `self` included.

use std::collections::HashMap;

use beamtalk_semantics::analysis::LocalId;

use crate::ir::Var;

#[derive(Default)]
pub struct Locals {
    /// `None` if a jump has left the newest version behind.
    newest: HashMap<LocalId, Option<Var>>,
    /// Those on the way to this point, oldest first.
    changes: Vec<Change>,
    clock: Moment,
}

pub type Moment = usize;

struct Change {
    at: Moment,
    local: LocalId,
    before: Option<Option<Var>>,
}

impl Locals {
    pub fn now(&self) -> Moment {
        self.clock
    }

    pub fn newest(&self, local: LocalId) -> Option<Var> {
        self.newest.get(&local).copied().flatten()
    }

    pub fn set(&mut self, local: LocalId, version: Option<Var>) {
        self.clock += 1;
        self.changes.push(Change { at: self.clock, local, before: self.newest.insert(local, version) });
    }

    pub fn changed_since(&self, moment: Moment) -> impl Iterator<Item = LocalId> {
        self.changes.iter().rev().take_while(move |change| change.at > moment).map(|change| change.local)
    }

    pub fn go_back_to(&mut self, moment: Moment) {
        while let Some(Change { local, before, .. }) = self.changes.pop_if(|change| change.at > moment) {
            match before {
                Some(version) => self.newest.insert(local, version),
                None => self.newest.remove(&local),
            };
        }
    }
}
