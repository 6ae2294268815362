//! What lowering an expression gives: statements to run first, and then a value.

use crate::ir::{Body, End, Stmt, Value};

#[must_use = "the prelude binds new versions; splice it or close it"]
pub struct ThreadedValue {
    pub prelude: Prelude,
    pub value: Value,
}

impl ThreadedValue {
    pub fn pure(value: impl Into<Value>) -> Self {
        Prelude::default().giving(value)
    }

    /// The body that runs the prelude and hands the value to `end`.
    pub fn close(self, end: impl FnOnce(Value) -> End) -> Body {
        self.prelude.finish(end(self.value))
    }
}

/// Statements in source order. Once control has left them, what is added is dead and is dropped.
#[must_use]
#[derive(Default)]
pub struct Prelude {
    stmts: Vec<Stmt>,
    end: Option<End>,
}

impl Prelude {
    pub fn push(&mut self, stmt: Stmt) {
        if self.end.is_none() {
            self.stmts.push(stmt);
        }
    }

    pub fn leave(&mut self, end: End) {
        self.end.get_or_insert(end);
    }

    pub fn splice(&mut self, inner: ThreadedValue) -> Value {
        if self.end.is_none() {
            let ThreadedValue { mut prelude, .. } = inner;
            if self.stmts.is_empty() {
                self.stmts = prelude.stmts;
            } else {
                self.stmts.append(&mut prelude.stmts);
            }
            self.end = prelude.end;
        }
        inner.value
    }

    pub fn giving(self, value: impl Into<Value>) -> ThreadedValue {
        ThreadedValue { prelude: self, value: value.into() }
    }

    pub fn followed_by(mut self, rest: Body) -> Body {
        rest.stmts.into_iter().for_each(|stmt| self.push(stmt));
        self.finish(rest.end)
    }

    pub fn finish(self, end: End) -> Body {
        Body { stmts: self.stmts, end: self.end.unwrap_or(end) }
    }
}
