//! The verifier. It runs on every method, before and after the passes, and checks that:
//!
//! - a variable is bound once, and is used only where that binding is in scope;
//! - only the newest version of the state is used, and no jump leaves that version behind;
//! - the state is published before a call that may run other code, and taken back before its next use;
//! - a jump's label is open, and the jump brings what the label takes;
//! - a maker exists, and gets as many values as it takes.

mod error;

pub use error::VerifyError;

use crate::ir::{Body, End, Function, Label, Method, Op, STATEMENTS, Stmt, Value, Var};

type Checked = Result<(), VerifyError>;

pub fn verify(method: &Method) -> Checked {
    let mut verifier = Verifier {
        method,
        bindings: vec![Binding::NotYet; method.prefixes.len()],
        scope: Vec::new(),
        labels: vec![None; method.label_count as usize],
        region: 0,
        state: State::default(),
    };
    method.functions().try_for_each(|function| verifier.function(function))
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
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Exit,
    Join,
    Loop,
}

#[derive(Clone, Copy)]
struct OpenLabel {
    purpose: Purpose,
    region: usize,
    count: usize,
    /// Which of the values is the state. A label that does not take it needs the version that it opened with.
    state_slot: Option<usize>,
    opened_with: Option<Var>,
    /// What holds after every jump so far.
    arrived: Option<State>,
}

struct Verifier<'m> {
    method: &'m Method,
    bindings: Vec<Binding>,
    scope: Vec<Var>,
    labels: Vec<Option<OpenLabel>>,
    /// How many functions and `Try`s enclose this point. No jump leaves one.
    region: usize,
    state: State,
}

impl Verifier<'_> {
    fn function(&mut self, function: &Function) -> Checked {
        let (outer, mark) = (std::mem::take(&mut self.state), self.scope.len());
        self.region += 1;
        self.bind(&function.params)?;
        let state_slot = self.state.newest.map(|_| 1);
        let is_input = self.method.name == STATEMENTS && function.exit == self.method.entry.exit;
        self.open(function.exit, Purpose::Exit, 1 + usize::from(state_slot.is_some() || is_input), state_slot);
        self.body(&function.body)?;
        self.close(function.exit);
        self.region -= 1;
        self.end_scope(mark);
        self.state = outer;
        Ok(())
    }

    /// Leaves the scope and the state as they were.
    fn body(&mut self, body: &Body) -> Checked {
        self.body_binding(&[], body)
    }

    fn body_binding(&mut self, vars: &[Var], body: &Body) -> Checked {
        let (before, mark) = (self.state, self.scope.len());
        self.bind(vars)?;
        body.stmts.iter().try_for_each(|stmt| self.stmt(stmt))?;
        self.end(&body.end)?;
        self.end_scope(mark);
        self.state = before;
        Ok(())
    }

    fn stmt(&mut self, stmt: &Stmt) -> Checked {
        match stmt {
            Stmt::Bind { op, args, .. } => self.operation(op, args)?,
            Stmt::Join { label, results, body } => {
                self.open_for(*label, Purpose::Join, results);
                self.body(body)?;
                self.close(*label);
            }
            Stmt::Try { label, results, body, caught, handler } => {
                self.region += 1;
                self.open_for(*label, Purpose::Join, results);
                self.body(body)?;
                self.state.is_published = false;
                self.body_binding(caught, handler)?;
                self.close(*label);
                self.region -= 1;
            }
            Stmt::Closure { result, function } => {
                self.bind(&[*result])?;
                return self.function(function);
            }
        }
        self.bind(stmt.results())
    }

    fn operation(&mut self, op: &Op, args: &[Value]) -> Checked {
        args.iter().try_for_each(|arg| self.read(arg))?;
        match (op, self.state.newest) {
            (Op::MakeBlock(maker), _) => match self.method.makers.get(*maker) {
                Some(Some(function)) if function.params.len() == args.len() => {}
                _ => return Err(VerifyError::MakerMismatch { maker: *maker }),
            },
            (Op::Publish, newest) => self.state.is_published = args.first().and_then(Value::var) == newest,
            (_, Some(newest)) if op.needs_published_state() && !self.state.is_published => {
                return Err(VerifyError::ShadowWriteMissing { version: self.name(newest), before: op.to_string() });
            }
            (_, newest @ Some(_)) if op.exposes_state() => {
                self.state = State { newest, is_published: false, is_lent: true };
            }
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, end: &End) -> Checked {
        end.operands().into_iter().try_for_each(|value| self.read(value))?;
        match end {
            End::Jump(label, args) => self.jump(*label, args),
            End::Case(_, arms) => arms.iter().try_for_each(|arm| self.body_binding(&arm.pattern.bound(), &arm.body)),
            End::Loop { label, params, args, body } => {
                self.open_for(*label, Purpose::Loop, params);
                self.jump(*label, args)?;
                self.state.is_published = false;
                self.body_binding(params, body)?;
                self.close(*label);
                Ok(())
            }
            End::Unreachable => Ok(()),
        }
    }

    fn jump(&mut self, label: Label, args: &[Value]) -> Checked {
        let open = self.labels.get(label.0 as usize).copied().flatten().filter(|open| open.region == self.region);
        let open = open.ok_or(VerifyError::UnboundLabel { label })?;
        let state_slot = args.iter().position(|arg| arg.var().is_some_and(|var| self.is_state(var)));
        if (args.len(), state_slot) != (open.count, open.state_slot) {
            return Err(match open.purpose {
                Purpose::Exit => VerifyError::EarlyExitGateSlotMismatch { label },
                Purpose::Join | Purpose::Loop => VerifyError::ThreadingModeUnpackMismatch { label },
            });
        }
        let State { newest, is_published, is_lent } = self.state;
        let has_moved = newest != open.opened_with || is_lent && open.purpose == Purpose::Loop;
        if let Some(newest) = newest.filter(|_| state_slot.is_none() && has_moved) {
            return Err(VerifyError::StateEffectEscapesExpression { variable: self.name(newest) });
        }
        let so_far = open.arrived.unwrap_or(self.state);
        let arrived = State {
            newest: open.opened_with,
            is_published: so_far.is_published && is_published,
            is_lent: so_far.is_lent || is_lent,
        };
        self.labels[label.0 as usize] = Some(OpenLabel { arrived: Some(arrived), ..open });
        Ok(())
    }

    fn open_for(&mut self, label: Label, purpose: Purpose, vars: &[Var]) {
        self.open(label, purpose, vars.len(), vars.iter().position(|var| self.is_state(*var)));
    }

    fn open(&mut self, label: Label, purpose: Purpose, count: usize, state_slot: Option<usize>) {
        let (region, opened_with) = (self.region, self.state.newest);
        self.labels[label.0 as usize] =
            Some(OpenLabel { purpose, region, count, state_slot, opened_with, arrived: None });
    }

    fn close(&mut self, label: Label) {
        if let Some(arrived) = self.labels[label.0 as usize].take().and_then(|open| open.arrived) {
            self.state = arrived;
        }
    }

    fn read(&self, value: &Value) -> Checked {
        let Some(var) = value.var() else { return Ok(()) };
        if self.bindings[var.0 as usize] != Binding::InScope {
            Err(VerifyError::UnboundVersion { version: self.name(var) })
        } else if self.is_state(var) && (self.state.newest != Some(var) || self.state.is_lent) {
            Err(VerifyError::NonLinearVersion { version: self.name(var) })
        } else {
            Ok(())
        }
    }

    fn bind(&mut self, vars: &[Var]) -> Checked {
        for &var in vars {
            if std::mem::replace(&mut self.bindings[var.0 as usize], Binding::InScope) != Binding::NotYet {
                return Err(VerifyError::NonLinearVersion { version: self.name(var) });
            }
            self.scope.push(var);
            if self.is_state(var) {
                self.state = State { newest: Some(var), ..State::default() };
            }
        }
        Ok(())
    }

    fn end_scope(&mut self, mark: usize) {
        for var in self.scope.drain(mark..) {
            self.bindings[var.0 as usize] = Binding::Ended;
        }
    }

    fn is_state(&self, var: Var) -> bool {
        self.method.prefix(var).is_state()
    }

    fn name(&self, var: Var) -> String {
        self.method.var_names().swap_remove(var.0 as usize)
    }
}
