//! Sends whose literal blocks run in line, and the real send for a receiver of another class.

use beamtalk_semantics::selectors::{Control, Role};
use beamtalk_semantics::sends::Inlined;
use beamtalk_syntax::ast::{Block, Message};

use super::protect::Outcome;
use super::threaded::{Prelude, ThreadedValue};
use super::{Lowering, Slot, Target};
use crate::constant::Constant;
use crate::ir::{Arm, Body, End, Op, Part, Pattern, Route, RuntimeFn, Value};

/// An inlined send whose other operands have been evaluated.
#[derive(Clone)]
pub struct Site<'e> {
    pub selector: &'e str,
    /// Its effects are those of all its blocks.
    pub message: &'e Message,
    pub role: Role,
    blocks: &'e [Option<&'e Block>],
    /// The receiver and then each argument; `nil` in the place of a block.
    pub values: Vec<Value>,
}

impl<'e> Site<'e> {
    pub fn block(&self, operand: usize) -> &'e Block {
        self.blocks[operand].expect("the selector table asks for a block here")
    }

    pub fn last_block(&self) -> &'e Block {
        self.block(self.blocks.len() - 1)
    }
}

impl Lowering<'_> {
    pub(super) fn control(&mut self, inlined: &Inlined, receiver: Value, message: &Message) -> ThreadedValue {
        let mut out = Prelude::default();
        let mut values = vec![receiver];
        for (argument, block) in message.arguments.iter().zip(&inlined.blocks[1..]) {
            values.push(if block.is_some() { Value::nil() } else { out.splice(self.expr(argument)) });
        }
        let (selector, role) = (&message.selector, inlined.control.role());
        let site = Site { selector: &selector.text, message, role, blocks: &inlined.blocks, values };
        let result = out.splice(self.while_growing(inlined, message, |this| this.inlined(site, inlined.control)));
        out.giving(result)
    }

    fn inlined(&mut self, site: Site, control: Control) -> ThreadedValue {
        let slots = self.slots_of(site.message);
        let is_inlined = self.frame.copy_of.is_none_or(|copy| site.role < copy);

        match control {
            Control::Conditional(when_true, when_false) => {
                self.conditional(&site, slots, is_inlined, [when_true, when_false])
            }
            _ if !is_inlined => self.real_send(&site),
            Control::Logical(runs_for) => self.join_value(slots, |this, done| {
                let [runs, decides] = [runs_for, !runs_for].map(Constant::boolean);
                let arms = vec![
                    this.block_arm(done, Pattern::Constant(runs), site.block(1), Vec::new()),
                    this.arm(done, Pattern::Constant(decides.clone()), |_| ThreadedValue::pure(decides)),
                ];
                this.or_real_send(&site, done, arms)
            }),
            Control::NilTest(when_nil, otherwise) => self.nil_test(&site, slots, when_nil, otherwise),
            Control::Apply => self.inline_block(site.block(0), site.values[1..].to_vec()),
            Control::OnDo => self.on_do(slots, site.block(0), site.values[1].clone(), site.block(2)),
            Control::Ensure => self.ensure(site.block(0), site.block(1)),
            Control::While(goes_on) => self.while_loop(&site, slots, goes_on),
            Control::Repeat => self.repeat_loop(&site, slots),
            Control::TimesRepeat | Control::ToDo => self.counted_loop(&site, slots),
            Control::Iterate(iteration) => self.iteration(&site, slots, iteration),
        }
    }

    fn block_arm(&mut self, done: &Target, pattern: Pattern, block: &Block, args: Vec<Value>) -> Arm {
        self.arm(done, pattern, |this| this.inline_block(block, args))
    }

    /// Chooses among the arms by the receiver, which gets the real send if none fits.
    pub(super) fn or_real_send(&mut self, site: &Site, done: &Target, mut arms: Vec<Arm>) -> Body {
        arms.push(self.arm(done, Pattern::Any, |this| this.real_send(site)));
        End::Case(site.values[0].clone(), arms).into()
    }

    fn conditional(
        &mut self,
        site: &Site,
        slots: Vec<Slot>,
        is_inlined: bool,
        operands: [Option<usize>; 2],
    ) -> ThreadedValue {
        self.join_value(slots, |this, done| {
            let mut arms = Vec::new();
            for (receiver, operand) in [true, false].map(Constant::boolean).into_iter().zip(operands) {
                let pattern = Pattern::Constant(receiver);
                match operand {
                    None => arms.push(this.arm(done, pattern, |_| ThreadedValue::pure(Value::nil()))),
                    Some(operand) if is_inlined => {
                        arms.push(this.block_arm(done, pattern, site.block(operand), Vec::new()))
                    }
                    Some(_) => {}
                }
            }
            this.or_real_send(site, done, arms)
        })
    }

    fn nil_test(
        &mut self,
        site: &Site,
        slots: Vec<Slot>,
        when_nil: Option<usize>,
        otherwise: Option<usize>,
    ) -> ThreadedValue {
        let receiver = &site.values[0];
        self.join_value(slots, |this, done| {
            let arms =
                [(Pattern::atom("nil"), when_nil), (Pattern::Any, otherwise)].map(|(pattern, operand)| match operand {
                    Some(operand) => this.block_arm(done, pattern, site.block(operand), vec![receiver.clone()]),
                    None => this.arm(done, pattern, |_| ThreadedValue::pure(receiver.clone())),
                });
            End::Case(receiver.clone(), arms.into()).into()
        })
    }

    /// Sends the message after all, with closures for its blocks.
    ///
    /// What the inlined form threads goes into cells for the send, and a `^` gets a token if the method has none.
    pub(super) fn real_send(&mut self, site: &Site) -> ThreadedValue {
        let mut out = Prelude::default();
        let effects = self.analysis.state_effects(site.message);
        let needs_token = effects.returns && self.frame.home.receiver.is_some() && !self.has(Slot::Token);
        if needs_token {
            self.update(&mut out, Slot::Token, Op::Call(RuntimeFn::OpenHome), Vec::new());
        }
        let cells = self.share_briefly(&mut out, effects, site.role);
        let mut operands = site.values.clone();
        for (operand, block) in operands.iter_mut().zip(site.blocks) {
            if let Some(block) = block {
                *operand = self.make_block(&mut out, block, site.role, &cells);
            }
        }
        if !needs_token && cells.is_empty() {
            let result = self.run(&mut out, Op::Send(site.selector.to_owned(), Route::Other), operands);
            return out.giving(result);
        }

        let token = if needs_token { self.frame.values.remove(&Slot::Token) } else { None };
        let args = self.list_of(&mut out, operands[1..].to_vec());
        let args = vec![operands[0].clone(), Value::atom(site.selector), args, token.unwrap_or(Value::atom("none"))];
        let outcome = self.run_lending(&mut out, Op::Call(RuntimeFn::Attempt), args, operands);
        for (local, cell) in cells {
            let value = self.run(&mut out, Op::Call(RuntimeFn::ReleaseCell), vec![cell]);
            if effects.assigns.contains(&local) {
                self.declare(&mut out, local, value);
            }
        }
        let parts = Pattern::Tuple(vec![Part::Bind(self.temporary()), Part::Bind(self.temporary())]);
        let parts = self.require(&mut out, outcome, parts, Body::default());
        let outcome = Outcome { tag: parts[0].clone(), value: parts[1].clone(), may_return: needs_token };
        let result = out.splice(self.resume(outcome));
        out.giving(result)
    }
}
