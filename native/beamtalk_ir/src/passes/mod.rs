//! The passes.

pub fn run(_method: &mut crate::ir::Method) {}
