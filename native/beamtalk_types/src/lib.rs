//! The type checker. It only advises: no code depends on what it infers.
//!
//! A [`Checker`] has the interfaces of a `World` and the bodies of some [`Sources`]. It infers a method when something
//! asks for it, and once. Where it is in doubt, or work passes a limit, a type is `Dynamic` and nothing is reported.

mod checker;
mod classes;
mod codes;
mod coverage;
mod declarations;
mod display;
pub mod erlang;
mod explain;
mod fields;
mod generics;
mod infer;
mod lookup;
mod recheck;
mod relate;
mod report;
mod senders;
mod sources;
mod ty;
mod written;

pub use checker::{Checker, Inferred};
pub use codes::CODES;
pub use coverage::Coverage;
pub use recheck::{Change, Recheck, recheck};
pub use sources::{Source, Sources};
pub use ty::{Cause, Member, Shape, Type};
