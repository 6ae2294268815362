//! What a syntax tree means. The checks and lowering both read it, so they cannot disagree.
//!
//! A [`Unit`] is one source, resolved against a [`World`] of declarations. It has an [`analysis::Analysis`] of each body.

pub mod analysis;
pub mod builder;
mod hierarchy;
pub mod interface;
pub mod names;
mod options;
pub mod selectors;
pub mod sends;
pub mod summary;
mod unit;
mod world;

pub use hierarchy::{Hierarchy, Kind, Owner};
pub use options::{ErlangModule, Input, LIBRARY, Note, Options, Tier};
pub use unit::{DefinedClass, DefinedField, DefinedMethod, Unit};
pub use world::{Fact, Key, MethodKey, World};
