//! Errors and warnings that need only the syntax tree and the class hierarchy.
