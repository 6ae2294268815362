//! Blocks as real closures, and the blocks that a ClassBuilder takes as class methods.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use beamtalk_semantics::Tier;
use beamtalk_semantics::analysis::{LocalId, StateEffects};
use beamtalk_semantics::interface::side_name;
use beamtalk_semantics::selectors::Role;
use beamtalk_syntax::ast::{Block, Side};

use super::threaded::{Prelude, ThreadedValue};
use super::{Frame, Home, Lowering, Slot};
use crate::constant::Constant;
use crate::ir::{Body, End, Function, Op, Pattern, RuntimeFn, Stmt, Value, Var};

/// Threaded locals that are in cells for the length of one send.
pub type BriefCells = Vec<(LocalId, Value)>;

impl Lowering<'_> {
    pub(super) fn closure(&mut self, block: &Block) -> ThreadedValue {
        let mut out = Prelude::default();
        let mut closure = self.make_block(&mut out, block, Role::Closure, &Vec::new());
        if let Some(built) = self.analysis.built_method(block) {
            let description = (self.context.describe)(self.context.unit, self.analysis, built);
            let args = vec![Value::atom(side_name(built.side)), closure, description.into()];
            closure = self.run(&mut out, Op::Call(RuntimeFn::LiteralMethod), args);
        }
        out.giving(closure)
    }

    /// Whether a closure in this role holds the local in a cell, and not by value.
    fn shares(&self, local: LocalId, role: Role) -> bool {
        let local = &self.analysis.locals[local];
        local.is_shared() || role == Role::Brief && local.is_briefly_shared()
    }

    /// The runtime tells blocks apart by their text, and takes no copy for one that is assigned to the variable itself.
    fn capture(&mut self, out: &mut Prelude, local: LocalId, block: Option<&Block>) -> (Op, Vec<Value>) {
        let variable = &self.analysis.locals[local];
        let block = block.filter(|block| !variable.holds(block)).map_or(Constant::atom("none"), |block| {
            let text = block.span.text(self.context.unit.source);
            Constant::integer(BuildHasherDefault::<DefaultHasher>::default().hash_one(text) as u32)
        });
        let value = self.amended(out, local);
        let args = vec![self.settled(out, local, value), Value::atom(variable.name), block.into()];
        (Op::Call(RuntimeFn::CaptureCell), args)
    }

    pub(super) fn share_briefly(&mut self, out: &mut Prelude, effects: &StateEffects, role: Role) -> BriefCells {
        let mut cells = Vec::new();
        for &local in &effects.uses {
            if self.shares(local, role) && !self.may_be_cell(local) && !self.frame.cells.contains(&local) {
                let (op, args) = self.capture(out, local, None);
                cells.push((local, self.run(out, op, args)));
            }
        }
        cells
    }

    fn is_built_class_method(&self, block: &Block) -> bool {
        self.analysis.built_method(block).is_some_and(|built| built.side == Side::Class)
    }

    /// What the block's closure takes along, in the order of its maker's parameters.
    fn captured_slots(&self, block: &Block) -> Vec<Slot> {
        let effects = self.analysis.state_effects(block);
        let home = &self.frame.home;
        let others = effects.uses.iter().filter(|local| !self.analysis.locals[**local].only_holds(block));
        let mut slots: Vec<Slot> = others.map(|local| Slot::Local(*local)).collect();
        if !self.is_built_class_method(block) && home.receiver.is_some() {
            slots.extend((home.is_stateful && !effects.reads.is_empty()).then_some(Slot::Copies));
            slots.extend(effects.returns.then_some(Slot::Token));
            slots.extend((home.is_built && effects.sends_to_self).then_some(Slot::Key));
        }
        slots.extend((self.debugs(block) && !self.is_built_class_method(block)).then_some(Slot::Activation));
        slots
    }

    pub(super) fn make_block(&mut self, out: &mut Prelude, block: &Block, role: Role, cells: &BriefCells) -> Value {
        let slots = self.captured_slots(block);
        let mut args = Vec::new();
        for slot in &slots {
            args.push(match *slot {
                Slot::Local(local) => match cells.iter().find(|(shared, _)| *shared == local) {
                    Some((_, cell)) => cell.clone(),
                    None => self.captured_local(out, local, role, block),
                },
                Slot::Copies => self.field_copies(out, self.analysis.state_effects(block)),
                Slot::Activation => self.activation_for(out, block),
                slot => self.current(slot),
            });
        }
        let id = self.analysis.nodes.id(block).expect("every block that is evaluated has been analysed");
        let maker = self.maker_of.get(&id).copied().unwrap_or_else(|| self.add_maker(block, role, &slots));
        self.maker_of.insert(id, maker);
        self.run(out, Op::MakeBlock(maker), args)
    }

    fn captured_local(&mut self, out: &mut Prelude, local: LocalId, role: Role, block: &Block) -> Value {
        if !self.shares(local, role) {
            return out.splice(self.read_local(local));
        }
        let (op, args) = self.capture(out, local, Some(block));
        if self.frame.cells.contains(&local) {
            return self.run(out, op, args);
        }
        self.update(out, Slot::Local(local), op, args);
        self.current(Slot::Local(local))
    }

    fn field_copies(&mut self, out: &mut Prelude, effects: &StateEffects) -> Value {
        let names = Constant::list(effects.reads.iter().map(|name| Constant::atom(name))).into();
        let receiver = self.current(Slot::Local(self.frame.home.receiver.expect("only a method has fields")));
        let (function, from) = if self.has(Slot::State) {
            (RuntimeFn::FieldCopies, Slot::State)
        } else {
            (RuntimeFn::FieldCopiesWithin, Slot::Copies)
        };
        self.run(out, Op::Call(function), vec![receiver, names, self.current(from)])
    }

    fn add_maker(&mut self, block: &Block, role: Role, slots: &[Slot]) -> usize {
        let is_cell = |local: &&LocalId| self.shares(**local, role);
        let frame = Frame {
            values: self.frame.values.get(&Slot::Key).map(|key| (Slot::Key, key.clone())).into_iter().collect(),
            cells: self.analysis.state_effects(block).uses.iter().filter(is_cell).copied().collect(),
            home: self.frame.home.clone(),
            copy_of: Some(role).filter(|role| *role != Role::Closure),
            is_terse: role == Role::Brief,
            ..Frame::default()
        };
        let maker = self.in_frame(frame, |this| {
            let params = this.advance_all(slots);
            let mut out = Prelude::default();
            let closure = if this.is_built_class_method(block) {
                this.built_class_method(&mut out, block)
            } else {
                this.block_closure(&mut out, block)
            };
            let exit = this.new_label();
            Function { params, exit, body: out.finish(End::Jump(exit, vec![closure.into()])) }
        });
        // A program's own collections and Streams are common, so optimised code has the closure for an iteration.
        let is_spare = role == Role::Brief || role == Role::Kept && self.context.unit.tier() == Tier::Draft;
        self.spare_makers.extend(is_spare.then_some(self.makers.len()));
        self.makers.push(Some(maker));
        self.makers.len() - 1
    }

    fn block_closure(&mut self, out: &mut Prelude, block: &Block) -> Var {
        let effects = self.analysis.state_effects(block);
        let changes_state = self.frame.home.is_stateful && (effects.writes || effects.sends_to_self);
        let uses_home = changes_state || !self.frame.cells.is_empty();
        // A block that only reads was sent to another node to run there.
        let only_reads = !changes_state && effects.assigns.is_empty();
        let goes_home = if only_reads { RuntimeFn::IsHomeWaitingNearby } else { RuntimeFn::IsHomeWaiting };
        let home = uses_home.then(|| self.run(out, Op::Call(RuntimeFn::Home), Vec::new()));
        let (closure, exit) = (self.temporary(), self.new_label());
        let params: Vec<Var> = block.params.iter().map(|_| self.temporary()).collect();
        let args: Vec<Value> = params.iter().copied().map(Value::from).collect();

        let mut inside = Prelude::default();
        if let Some(home) = home {
            let is_away = self.run(&mut inside, Op::Call(goes_home), vec![home.clone()]);
            let mut away = Prelude::default();
            let args = vec![home, closure.into(), self.list_of(&mut away, args.clone())];
            let result = self.run(&mut away, Op::Call(RuntimeFn::RunAtHome), args);
            self.require(&mut inside, is_away, Pattern::atom("false"), away.finish(End::Jump(exit, vec![result])));
        }
        for &local in &effects.uses {
            if self.analysis.locals[local].only_holds(block) {
                self.declare(&mut inside, local, closure.into());
            } else if self.analysis.locals[local].holds(block) && self.frame.cells.contains(&local) {
                // It was made before it was assigned to the variable, so it is its own copy.
                let args = vec![self.current(Slot::Local(local)), closure.into()];
                self.update(&mut inside, Slot::Local(local), Op::Call(RuntimeFn::HoldingCell), args);
            }
        }
        let value = inside.splice(self.block_frame(block, args));
        let function = Function { params, exit, body: inside.finish(End::Jump(exit, vec![value])) };
        out.push(Stmt::Closure { result: closure, function });
        closure
    }

    /// A closure from the key of the class, which only `register` knows, to the method.
    fn built_class_method(&mut self, out: &mut Prelude, block: &Block) -> Var {
        let effects = self.analysis.state_effects(block);
        let params: Vec<LocalId> = block.params.iter().map(|param| self.local(&param.name)).collect();
        self.frame.home = Home {
            receiver: params.first().copied(),
            is_built: true,
            side: Side::Class,
            is_stateful: effects.touches_fields(),
            is_test: false,
        };
        let key = self.advance(Slot::Key);
        let function = self.method_function(&params, effects, |this| this.statements(&block.body));
        let (make, method, exit) = (self.temporary(), self.temporary(), self.new_label());
        let body =
            Body { stmts: vec![Stmt::Closure { result: method, function }], end: End::Jump(exit, vec![method.into()]) };
        out.push(Stmt::Closure { result: make, function: Function { params: vec![key], exit, body } });
        make
    }
}
