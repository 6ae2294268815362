//! The errors and warnings that need no types.

mod bodies;
mod checker;
mod classes;
mod creation;
mod escapes;
mod expect;
mod habits;
mod lints;
mod methods;
mod patterns;
mod problem;
mod references;
mod sends;
mod types;

use beamtalk_semantics::Unit;

pub use classes::updater;
pub use expect::{Findings, covers, expectations, silence};
pub use lints::lints;

/// Every error and warning, those about names included, before `@expect` is applied.
pub fn check(unit: &Unit) -> Findings {
    let mut checker = checker::Checker::new(unit);
    checker.declarations();
    checker.types();
    checker.statements(&unit.file.statements, bodies::Scope::outside_method(&unit.statements));
    checker.found
}
