//! The sends that are branches and loops.

use beamtalk_semantics::selectors::Control;
use beamtalk_semantics::sends::Inlined;
use beamtalk_syntax::ast::{Block, Expr, Message};

use super::fits::Demand;
use super::flow::Flow;
use super::narrow::Outcomes;
use super::{Inference, Use};
use crate::ty::{Cause, Member, Shape, Type};

impl<'a> Inference<'a, '_> {
    /// `None` for those that the library's signatures describe. Nothing has been evaluated then.
    pub(super) fn control(
        &mut self,
        receiver: &'a Expr,
        message: &'a Message,
        inlined: &Inlined<'a>,
        usage: Use,
    ) -> Option<Type<'a>> {
        let block = |operand: Option<usize>| inlined.blocks[operand?];
        Some(match inlined.control {
            Control::Conditional(if_true, if_false) => {
                let Outcomes { yes, no, .. } = self.condition(receiver, message);
                let skipped = self.made_at(Member::atom("nil"), message.selector.span);
                self.either(
                    [(yes, block(if_true), Vec::new(), skipped.clone()), (no, block(if_false), Vec::new(), skipped)],
                    usage,
                )
            }
            Control::Logical(runs_for) => {
                let Outcomes { value, yes, no } = self.logical(receiver, message, runs_for, block(Some(1))?, usage);
                self.flow = yes.join(&no);
                value
            }
            Control::NilTest(if_nil, otherwise) => {
                let (value, slot) = (self.expr(receiver, Use::Used), self.slot(receiver));
                self.note_nil_test(receiver);
                let (nil, present) = (self.nil_part(&value), value.without_nil());
                let (yes, no) = (self.narrowed(slot, nil.clone()), self.narrowed(slot, present.clone()));
                self.either(
                    [(yes, block(if_nil), Vec::new(), nil), (no, block(otherwise), vec![present.clone()], present)],
                    usage,
                )
            }
            Control::Apply => {
                let given: Vec<Type> =
                    message.arguments.iter().map(|argument| self.expr(argument, Use::Used)).collect();
                self.enter(block(Some(0))?, &given, usage)
            }
            Control::While(goes_on) => self.while_loop(block(Some(0))?, block(Some(1))?, goes_on),
            Control::Repeat => {
                let body = block(Some(0))?;
                self.looping(body.span, |this, _| {
                    this.enter(body, &[], Use::Dropped);
                    true
                });
                self.flow.is_dead = true;
                Type::never()
            }
            Control::OnDo => {
                let (body, handler) = (block(Some(0))?, block(Some(2))?);
                let caught = self.expr(&message.arguments[0], Use::Used).map(|class| match class.shape {
                    Shape::Class(name) => Member::instance(name),
                    _ => Member::default(),
                });
                let (value, failed) = self.protected(body, usage);
                let ended = std::mem::replace(&mut self.flow, failed);
                let handled = self.enter(handler, &[caught], usage);
                self.flow = ended.join(&self.flow);
                // Whoever catches an error knows which way it went, as a test of that error does.
                value.union(&handled).map(|member| if member.is_nil() { member } else { member.loose() })
            }
            Control::Ensure => self.ensure(block(Some(0))?, block(Some(1))?, usage),
            Control::TimesRepeat | Control::ToDo | Control::Iterate(_) => return None,
        })
    }

    /// Each way has its flow, its block with what that is given, and its value if it has no block.
    fn either(&mut self, ways: [(Flow<'a>, Option<&'a Block>, Vec<Type<'a>>, Type<'a>); 2], usage: Use) -> Type<'a> {
        let [(first, one), (second, other)] = ways.map(|(flow, block, given, otherwise)| {
            self.flow = flow;
            let value = block.map_or(otherwise, |block| self.enter(block, &given, usage));
            (std::mem::take(&mut self.flow), value)
        });
        self.flow = first.join(&second);
        one.union(&other)
    }

    /// The receiver of a conditional, which must understand it.
    fn condition(&mut self, receiver: &'a Expr, message: &'a Message) -> Outcomes<'a> {
        let outcomes = self.test(receiver);
        self.flow = outcomes.yes.join(&outcomes.no);
        self.look_up(receiver, &outcomes.value, message, &message.selector.text, None);
        outcomes
    }

    pub(super) fn logical(
        &mut self,
        receiver: &'a Expr,
        message: &'a Message,
        runs_for: bool,
        block: &'a Block,
        usage: Use,
    ) -> Outcomes<'a> {
        let first = self.condition(receiver, message);
        let is_boolean =
            first.value.iter().all(|member| member.is_dynamic() || member.is_singleton() || member.is("Object"));
        let (runs, decided) = if runs_for { (first.yes, first.no) } else { (first.no, first.yes) };
        self.flow = runs;
        let second = self.test_block(block);
        if is_boolean && usage != Use::Dropped {
            let wanted = Member::holding("Block", [Type::boolean()]).into();
            self.demand(&message.arguments[0], &wanted, Demand::Operand(&message.selector.text));
        }
        let value = match is_boolean {
            true => second.value.union(&Type::boolean().loose()),
            false => Type::unknown(Cause::Result),
        };
        match runs_for {
            true => Outcomes { value, yes: second.yes, no: second.no.join(&decided) },
            false => Outcomes { value, yes: second.yes.join(&decided), no: second.no },
        }
    }

    fn while_loop(&mut self, condition: &'a Block, body: &'a Block, goes_on: bool) -> Type<'a> {
        let mut after = Flow::default();
        self.looping(condition.span.to(body.span), |this, _| {
            let Outcomes { value, yes, no } = this.test_block(condition);
            this.demand_of_block(condition, &Type::boolean(), Demand::Condition);
            (this.flow, after) = if goes_on { (yes, no) } else { (no, yes) };
            // Only a `^` or an error ends `[true] whileTrue: [...]`.
            after.is_dead |= is_literal(condition) && value.is_all(|it| it.is(if goes_on { "True" } else { "False" }));
            this.enter(body, &[], Use::Dropped);
            true
        });
        self.flow = after;
        if self.flow.is_dead { Type::never() } else { Type::nil() }
    }

    /// Answers the block's value, and the flow at any place where it may have stopped.
    fn protected(&mut self, body: &'a Block, usage: Use) -> (Type<'a>, Flow<'a>) {
        let (start, first) = (self.flow.clone(), self.history.len());
        let value = self.enter(body, &[], usage);
        let mut stopped = start.admitting(&self.history[first..]);
        if self.analysis.state_effects(body).touches_fields() && self.home.as_ref().is_some_and(|home| home.has_state) {
            stopped = self.with_stale_fields(stopped);
        }
        (value, stopped)
    }

    fn ensure(&mut self, body: &'a Block, cleanup: &'a Block, usage: Use) -> Type<'a> {
        let (value, stopped) = self.protected(body, usage);
        let (mut ended, first) = (std::mem::replace(&mut self.flow, stopped), self.history.len());
        self.enter(cleanup, &[], Use::Dropped);
        ended.is_dead |= self.flow.is_dead;
        if self.analysis.state_effects(cleanup).touches_fields() {
            ended = self.with_stale_fields(ended);
        }
        self.history[first..].iter().for_each(|(slot, _)| ended.set(*slot, self.read(*slot)));
        self.flow = ended;
        value
    }
}

fn is_literal(block: &Block) -> bool {
    use beamtalk_syntax::ast::{ExprKind, Statement};
    matches!(&block.body[..], [Statement::Expr(Expr { kind: ExprKind::Literal(_), .. })])
}
