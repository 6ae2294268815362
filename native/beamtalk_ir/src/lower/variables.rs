//! Reading and writing locals and fields.
//!
//! A shared local is threaded like any other until a closure captures it. From then on its versions are its cell.

use beamtalk_semantics::analysis::{Binding, LocalId};
use beamtalk_semantics::selectors::Role;
use beamtalk_syntax::ast::Name;

use super::threaded::{Prelude, ThreadedValue};
use super::{Lowering, Slot};
use crate::constant::Constant;
use crate::ir::{End, Op, Part, Pattern, RuntimeFn, Value};

impl Lowering<'_> {
    pub(super) fn may_be_cell(&self, local: LocalId) -> bool {
        let local = &self.analysis.locals[local];
        local.is_shared() || local.is_briefly_shared() && self.frame.copy_of == Some(Role::Brief)
    }

    fn cell_pattern(&mut self) -> Pattern {
        Pattern::Tuple(vec![Part::Constant(Constant::atom("$beamtalk_cell")), Part::Bind(self.temporary())])
    }

    /// What `shared` gives if the local is in a cell, and otherwise `plain`.
    fn through_cell(
        &mut self,
        local: LocalId,
        version: Value,
        plain: Value,
        shared: impl FnOnce(&mut Self, Value) -> ThreadedValue,
    ) -> ThreadedValue {
        if self.frame.cells.contains(&local) {
            return shared(self, version);
        }
        if !self.may_be_cell(local) {
            return ThreadedValue::pure(plain);
        }
        self.join_value(Vec::new(), |this, done| {
            let pattern = this.cell_pattern();
            let cell = this.arm(done, pattern, |this| shared(this, version.clone()));
            let plain = this.arm(done, Pattern::Any, |_| ThreadedValue::pure(plain));
            End::Case(version, vec![cell, plain]).into()
        })
    }

    pub(super) fn read_local(&mut self, local: LocalId) -> ThreadedValue {
        let ThreadedValue { mut prelude, value } = self.read_version(local);
        let value = self.settled(&mut prelude, local, value);
        prelude.giving(value)
    }

    fn value_of(&mut self, local: LocalId, version: Value) -> ThreadedValue {
        let read = |this: &mut Self, cell| this.operation(Op::Call(RuntimeFn::ReadCell), vec![cell]);
        self.through_cell(local, version.clone(), version, read)
    }

    /// The value, which may be a List that is still growing.
    pub(super) fn read_version(&mut self, local: LocalId) -> ThreadedValue {
        if self.is_debugged() && !self.analysis.locals[local].is_receiver() {
            let mut out = Prelude::default();
            let version = self.amended(&mut out, local);
            let value = out.splice(self.value_of(local, version));
            return out.giving(value);
        }
        let (version, variable) = (self.current(Slot::Local(local)), &self.analysis.locals[local]);
        let is_reassigned = variable.sources.len() > 1
            || variable.name == "self" && self.analysis.whole.writes && !self.owns_state(local);
        // The value may be used after a later assignment, when this version may not be.
        if is_reassigned && !self.may_be_cell(local) && !self.frame.cells.contains(&local) {
            return self.operation(Op::Copy, vec![version]);
        }
        if self.frame.is_terse && self.may_be_cell(local) && !self.frame.cells.contains(&local) {
            return self.operation(Op::Call(RuntimeFn::CellOrValue), vec![version]);
        }
        self.value_of(local, version)
    }

    /// Gives a parameter, or a variable at its declaration, its first value.
    pub(super) fn declare(&mut self, out: &mut Prelude, local: LocalId, value: Value) {
        self.update(out, Slot::Local(local), Op::Copy, vec![value]);
        self.note_assignment(out, local);
    }

    pub(super) fn assign(&mut self, out: &mut Prelude, name: &Name, value: Value) {
        let local = self.local(name);
        if self.analysis.declares(name) {
            self.declare(out, local, value);
        } else {
            self.write_local(out, local, value);
        }
    }

    pub(super) fn write_local(&mut self, out: &mut Prelude, local: LocalId, value: Value) {
        let version =
            out.splice(self.through_cell(local, self.current(Slot::Local(local)), value.clone(), |this, cell| {
                let mut out = Prelude::default();
                let value = this.settled(&mut out, local, value);
                let cell = this.run(&mut out, Op::Call(RuntimeFn::WriteCell), vec![cell, value]);
                out.giving(cell)
            }));
        if !self.frame.cells.contains(&local) {
            self.declare(out, local, version);
        }
    }

    pub(super) fn variable(&mut self, name: &Name) -> ThreadedValue {
        match self.analysis.binding(name).expect("an undefined name is an error") {
            Binding::Local(local) => self.read_local(local),
            Binding::Field(_) => self.read_field(name),
            Binding::Global => self.operation(Op::Call(RuntimeFn::Global), vec![Value::atom(&name.text)]),
        }
    }

    /// Whether the fields of this `self` live in a process's state, not in the value itself.
    pub(super) fn owns_state(&self, object: LocalId) -> bool {
        self.frame.home.is_stateful && self.frame.home.receiver == Some(object)
    }

    /// `self`, and in a test case with what the methods that its `setUp` called have assigned.
    pub(super) fn up_to_date(&mut self, out: &mut Prelude, own: Value) -> Value {
        if self.frame.home.is_test { self.run(out, Op::Call(RuntimeFn::TestSelf), vec![own]) } else { own }
    }

    pub(super) fn read_field(&mut self, name: &Name) -> ThreadedValue {
        let mut out = Prelude::default();
        let local = self.local(name);
        let object = out.splice(self.read_local(local));
        let get = Op::GetField(name.text.clone());
        let value = if !self.owns_state(local) {
            let object = self.up_to_date(&mut out, object);
            self.run(&mut out, get, vec![object.clone(), object])
        } else if self.has(Slot::State) {
            self.run(&mut out, get, vec![self.current(Slot::State), object])
        } else {
            let copies = self.frame.values.get(&Slot::Copies).cloned().unwrap_or(Constant::Map(Vec::new()).into());
            let args = vec![object, Value::atom(&name.text), copies];
            self.run(&mut out, Op::Call(RuntimeFn::ReadPublished), args)
        };
        out.giving(value)
    }

    pub(super) fn write_field(&mut self, out: &mut Prelude, name: &Name, value: Value) {
        let local = self.local(name);
        let object = out.splice(self.read_local(local));
        let put = Op::PutField(name.text.clone());
        if !self.owns_state(local) {
            let mut copy = self.run(out, put, vec![object, value]);
            if self.frame.home.is_test {
                copy = self.run(out, Op::Call(RuntimeFn::TestAssigned), vec![copy, Value::atom(&name.text)]);
            }
            self.write_local(out, local, copy);
        } else if self.has(Slot::State) {
            self.update(out, Slot::State, put, vec![self.current(Slot::State), value]);
        } else {
            self.run(out, Op::PutPublishedField(name.text.clone()), vec![object, value]);
        }
    }

    /// The session's variables that this input has touched so far, as a map.
    pub(super) fn session_variables(&mut self, out: &mut Prelude) -> Value {
        let locals = self.analysis.locals.iter().enumerate();
        let touched: Vec<_> =
            locals.filter(|(id, local)| local.is_in_session() && self.has(Slot::Local(*id))).collect();
        let pairs =
            touched.into_iter().flat_map(|(id, local)| [Value::atom(local.name), self.amended(out, id)]).collect();
        self.run(out, Op::Map, pairs)
    }
}
