//! The verifier. It runs on every method, after lowering and after each pass that changes it, and checks that:
//!
//! - a variable is bound once, and is used only where that binding is in scope;
//! - an operation has the operands and results of its signature;
//! - only the newest version of the state is used, each comes from the one before, and no jump leaves it behind;
//! - after lowering, no use or jump leaves the newest version of a local or of `self` behind either;
//! - the state is published before a call that may run other code, and taken back then, and only then;
//! - a jump's label is open, and the jump brings what the label takes;
//! - a maker exists, and gets as many values as it takes.

mod error;
mod labels;
mod locals;
mod operations;

use std::cell::OnceCell;
use std::fmt;

use beamtalk_semantics::analysis::LocalId;
use beamtalk_syntax::ast::Span;
pub use error::{Finding, VerifyError, listing};

use self::labels::{OpenLabel, Purpose};
use self::locals::Locals;
use crate::ir::{Body, End, Function, Method, Place, Prefix, STATEMENTS, Stmt, Value, Var};

/// What has last changed the method.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Lowering,
    /// A pass may use any version of a local that has the right value.
    Pass(&'static str),
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lowering => f.write_str("lowering"),
            Self::Pass(name) => write!(f, "the pass `{name}`"),
        }
    }
}

/// Answers every error.
pub fn verify(method: &Method, after: Stage) -> Vec<Finding<'_>> {
    let mut verifier = Verifier {
        method,
        after,
        bindings: vec![Binding::NotYet; method.prefixes.len()],
        scope: Vec::new(),
        labels: (0..method.label_count).map(|_| None).collect(),
        region: 0,
        state: State::default(),
        locals: Locals::default(),
        place: Place::Function(&method.entry),
        span: Span { end: method.span.start, ..method.span },
        names: OnceCell::new(),
        findings: Vec::new(),
    };
    method.functions().for_each(|function| verifier.function(function));
    verifier.findings
}

#[derive(Clone, Copy, PartialEq)]
enum Binding {
    NotYet,
    InScope,
    Ended,
}

/// Where the state is, at one point of a function.
#[derive(Clone, Copy, Default)]
struct State {
    /// `None` in a function that has no state.
    newest: Option<Var>,
    /// Whether other code would find the newest version.
    is_published: bool,
    /// Whether other code may have changed it since.
    is_lent: bool,
    /// Whether every way here has lent it, or has entered a handler, since the newest version.
    may_take: bool,
}

struct Verifier<'m> {
    method: &'m Method,
    after: Stage,
    bindings: Vec<Binding>,
    scope: Vec<Var>,
    labels: Vec<Option<OpenLabel<'m>>>,
    /// How many functions and `Try`s enclose this point. No jump leaves one.
    region: usize,
    state: State,
    locals: Locals,
    place: Place<'m>,
    span: Span,
    names: OnceCell<Vec<String>>,
    findings: Vec<Finding<'m>>,
}

impl<'m> Verifier<'m> {
    fn function(&mut self, function: &'m Function) {
        self.place = Place::Function(function);
        self.region += 1;
        self.scoped(|this| {
            this.state = State::default();
            this.bind(&function.params);
            let is_input = this.method.name == STATEMENTS && function.exit == this.method.entry.exit;
            this.open_exit(function.exit, 1 + usize::from(this.state.newest.is_some() || is_input));
            this.body(&[], &function.body);
            this.close(function.exit);
        });
        self.region -= 1;
    }

    /// Leaves the scope, the state and the locals as they were.
    fn scoped(&mut self, inside: impl FnOnce(&mut Self)) {
        let (state, mark, moment) = (self.state, self.scope.len(), self.locals.now());
        inside(self);
        for var in self.scope.drain(mark..) {
            self.bindings[var.0 as usize] = Binding::Ended;
        }
        self.state = state;
        self.locals.go_back_to(moment);
    }

    fn body(&mut self, bound: &[Var], body: &'m Body) {
        self.scoped(|this| {
            this.bind(bound);
            body.stmts.iter().for_each(|stmt| this.stmt(stmt));
            this.end(&body.end);
        });
    }

    fn stmt(&mut self, stmt: &'m Stmt) {
        self.place = Place::Stmt(stmt);
        match stmt {
            Stmt::Bind { results, op, args, span } => {
                self.span = *span;
                self.operation(results, op, args);
            }
            Stmt::Join { label, results, body } => {
                self.open_for(*label, Purpose::Join, results);
                self.body(&[], body);
                self.close(*label);
            }
            Stmt::Try { label, results, body, caught, handler } => {
                self.region += 1;
                self.open_for(*label, Purpose::Join, results);
                self.body(&[], body);
                self.state = State { is_published: false, may_take: true, ..self.state };
                self.body(caught, handler);
                self.close(*label);
                self.region -= 1;
            }
            Stmt::Closure { result, function } => {
                self.bind(&[*result]);
                return self.function(function);
            }
        }
        self.place = Place::Stmt(stmt);
        self.bind(stmt.results());
    }

    fn end(&mut self, end: &'m End) {
        self.place = Place::End(end);
        end.operands().into_iter().for_each(|value| self.read(value));
        match end {
            End::Jump(label, args) => self.jump(*label, args),
            End::Case(_, arms) => arms.iter().for_each(|arm| self.body(&arm.pattern.bound(), &arm.body)),
            End::Loop { label, params, args, body } => {
                self.open_for(*label, Purpose::Loop, params);
                self.jump(*label, args);
                self.state.is_published = false;
                self.body(params, body);
                self.close(*label);
            }
            End::Unreachable => {}
        }
    }

    fn read(&mut self, value: &Value) {
        let Some(var) = value.var() else { return };
        let is_stale = match self.local_of(var) {
            Some(local) => self.locals.newest(local) != Some(var),
            None => self.is_state(var) && (self.state.newest != Some(var) || self.state.is_lent),
        };
        if self.bindings[var.0 as usize] != Binding::InScope {
            self.report(VerifyError::UnboundVersion { version: self.name(var) });
        } else if is_stale {
            self.report(VerifyError::NonLinearVersion { version: self.name(var) });
        }
    }

    fn bind(&mut self, vars: &[Var]) {
        for &var in vars {
            if std::mem::replace(&mut self.bindings[var.0 as usize], Binding::InScope) != Binding::NotYet {
                self.report(VerifyError::NonLinearVersion { version: self.name(var) });
            }
            self.scope.push(var);
            if self.is_state(var) {
                self.state = State { newest: Some(var), ..State::default() };
            } else if let Some(local) = self.local_of(var) {
                self.locals.set(local, Some(var));
            }
        }
    }

    fn is_state(&self, var: Var) -> bool {
        self.method.prefix(var).is_state()
    }

    /// The local that it is a version of, at a stage at which only the newest may be used.
    fn local_of(&self, var: Var) -> Option<LocalId> {
        match self.method.prefix(var) {
            Prefix::Local(local, _) if self.after == Stage::Lowering => Some(*local),
            _ => None,
        }
    }

    fn name(&self, var: Var) -> String {
        self.names.get_or_init(|| self.method.var_names())[var.0 as usize].clone()
    }

    fn report(&mut self, error: VerifyError) {
        self.findings.push(Finding { error, place: self.place, span: self.span });
    }
}
