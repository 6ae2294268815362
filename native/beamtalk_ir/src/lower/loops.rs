//! Inlined loops. Each takes the slots that its blocks can change as parameters.

use beamtalk_semantics::selectors::Iteration;

use super::control::Site;
use super::threaded::{Prelude, ThreadedValue};
use super::{Lowering, Slot, Target};
use crate::constant::Constant;
use crate::ir::{Body, End, Op, Pattern, RuntimeFn, Test, Value, Var};

/// The two ways on from a loop's body.
struct Ways<'t> {
    again: &'t Target,
    done: &'t Target,
}

impl Lowering<'_> {
    /// A loop that carries `N` values besides the slots of `done`.
    fn looping<const N: usize>(
        &mut self,
        done: &Target,
        first: [Value; N],
        pass: impl FnOnce(&mut Self, Ways, [Value; N]) -> Body,
    ) -> End {
        let again = self.new_target(done.slots.clone());
        let args = first.into_iter().chain(self.versions(&again.slots)).collect();
        let carried: [Var; N] = std::array::from_fn(|_| self.temporary());
        let params = carried.into_iter().chain(self.advance_all(&again.slots)).collect();
        let outer = std::mem::take(&mut self.frame.is_terse);
        let body = pass(self, Ways { again: &again, done }, carried.map(Value::from));
        self.frame.is_terse = outer;
        End::Loop { label: again.label, params, args, body: Box::new(body) }
    }

    /// Chooses by a value that has to be a Boolean.
    fn decide(
        &mut self,
        site: &Site,
        done: &Target,
        condition: Value,
        mut lower: impl FnMut(&mut Self, bool) -> Body,
    ) -> End {
        let mut arms = Vec::new();
        for answer in [true, false] {
            arms.push(self.branch(done, Pattern::Constant(Constant::boolean(answer)), |this| lower(this, answer)));
        }
        let args = vec![condition.clone(), Value::atom(site.selector)];
        arms.push(
            self.branch(done, Pattern::Any, |this| {
                this.raise(Prelude::default(), Op::Call(RuntimeFn::NotBoolean), args)
            }),
        );
        End::Case(condition, arms)
    }

    pub(super) fn repeat_loop(&mut self, site: &Site, slots: Vec<Slot>) -> ThreadedValue {
        self.join_value(slots, |this, done| {
            let pass = |this: &mut Self, ways: Ways, []: [Value; 0]| {
                this.inline_block(site.block(0), Vec::new()).close(|_| this.jump(ways.again, Vec::new()))
            };
            this.looping(done, [], pass).into()
        })
    }

    pub(super) fn while_loop(&mut self, site: &Site, slots: Vec<Slot>, goes_on: bool) -> ThreadedValue {
        self.join_value(slots, |this, done| {
            let pass = |this: &mut Self, ways: Ways, []: [Value; 0]| {
                this.inline_block(site.block(0), Vec::new()).close(|condition| {
                    this.decide(site, done, condition, |this, answer| {
                        if answer != goes_on {
                            return this.jump(done, vec![Value::nil()]).into();
                        }
                        this.inline_block(site.block(1), Vec::new()).close(|_| this.jump(ways.again, Vec::new()))
                    })
                })
            };
            this.looping(done, [], pass).into()
        })
    }

    /// `timesRepeat:`, `to:do:` and `to:by:do:`.
    pub(super) fn counted_loop(&mut self, site: &Site, slots: Vec<Slot>) -> ThreadedValue {
        let one = Value::integer(1);
        let (first, last, step) = match site.values.as_slice() {
            [first, last, step, _] => (first, last, step),
            [first, last, _] => (first, last, &one),
            values => (&one, &values[0], &one),
        };
        self.join_value(slots, |this, done| {
            let counting = this.branch(done, Pattern::Is(Test::Integer), |this| {
                let mut out = Prelude::default();
                // Adding up a Float step would gather rounding errors, so that is left to the method.
                if *step != one {
                    let send = this.arm(done, Pattern::Any, |this| this.real_send(site)).body;
                    this.require(&mut out, step.clone(), Pattern::Is(Test::Integer), send);
                }
                // Term order would take any bound, and might never reach it.
                let last = this.run(&mut out, Op::Arithmetic("+"), vec![last.clone(), Value::integer(0)]);
                out.finish(this.looping(done, [first.clone()], |this, ways, [index]| {
                    let mut out = Prelude::default();
                    let goes_on = out.splice(this.is_within(&index, &last, step));
                    let stop = this.jump(done, vec![Value::nil()]).into();
                    this.require(&mut out, goes_on, Pattern::atom("true"), stop);
                    out.splice(this.inline_block(site.last_block(), vec![index.clone()]));
                    let next = this.run(&mut out, Op::Arithmetic("+"), vec![index, step.clone()]);
                    out.finish(this.jump(ways.again, vec![next]))
                }))
            });
            this.or_real_send(site, done, vec![counting])
        })
    }

    fn is_within(&mut self, index: &Value, last: &Value, step: &Value) -> ThreadedValue {
        self.join_value(Vec::new(), |this, done| {
            let mut out = Prelude::default();
            for (direction, bound) in [(">", "=<"), ("<", ">=")] {
                let applies = this.run(&mut out, Op::Compare(direction), vec![step.clone(), Value::integer(0)]);
                let answer = this.operation(Op::Compare(bound), vec![index.clone(), last.clone()]);
                let answer = answer.close(|answer| this.jump(done, vec![answer]));
                this.require(&mut out, applies, Pattern::atom("false"), answer);
            }
            out.finish(this.jump(done, vec![Value::atom("false")]))
        })
    }

    /// Walks a list. The runtime turns the other built-in collections into lists, a part at a time.
    pub(super) fn iteration(&mut self, site: &Site, slots: Vec<Slot>, iteration: Iteration) -> ThreadedValue {
        let start = match iteration {
            Iteration::Inject => site.values[1].clone(),
            Iteration::Collect | Iteration::Filter(_) => Constant::list([]).into(),
            Iteration::Count => Value::integer(0),
            Iteration::Find(wanted) => Constant::boolean(!wanted).into(),
            Iteration::Do | Iteration::Detect => Value::nil(),
        };
        self.join_value(slots, |this, done| {
            let pass = |this: &mut Self, ways: Ways, [items, so_far]: [Value; 2]| {
                let (element, rest) = (this.temporary(), this.temporary());
                let step = this.branch(done, Pattern::Cons(element, rest), |this| {
                    this.step(site, iteration, &ways, [element.into(), rest.into(), so_far.clone()])
                });
                let finish = this.arm(done, Pattern::Constant(Constant::list([])), |this| match iteration {
                    Iteration::Detect => this.inline_block(site.block(2), Vec::new()),
                    _ if iteration.makes_collection() => {
                        this.operation(Op::Call(RuntimeFn::Reverse), vec![so_far.clone()])
                    }
                    _ => ThreadedValue::pure(so_far.clone()),
                });
                let mut other = site.clone();
                other.values[0] = items.clone();
                let send = this.arm(done, Pattern::Any, |this| this.real_send(&other)).body;
                let convert = this.branch(done, Pattern::Any, |this| {
                    if iteration.makes_collection() {
                        return send;
                    }
                    let mut out = Prelude::default();
                    let list = this.run(&mut out, Op::Call(RuntimeFn::Elements), vec![items.clone()]);
                    this.require(&mut out, list.clone(), Pattern::Is(Test::List), send);
                    out.finish(this.jump(ways.again, vec![list, so_far.clone()]))
                });
                End::Case(items, vec![step, finish, convert]).into()
            };
            this.looping(done, [site.values[0].clone(), start], pass).into()
        })
    }

    fn step(&mut self, site: &Site, iteration: Iteration, ways: &Ways, [element, rest, so_far]: [Value; 3]) -> Body {
        let ThreadedValue { prelude: mut out, value: answer } = match iteration {
            Iteration::Inject => self.inline_block(site.block(2), vec![so_far.clone(), element.clone()]),
            _ => self.inline_block(site.block(1), vec![element.clone()]),
        };
        let go_on = |this: &mut Self, so_far: ThreadedValue| {
            so_far.close(|so_far| this.jump(ways.again, vec![rest.clone(), so_far]))
        };
        let end = match iteration {
            Iteration::Do => self.jump(ways.again, vec![rest, so_far]),
            Iteration::Inject => self.jump(ways.again, vec![rest, answer]),
            Iteration::Collect => {
                let collected = self.run(&mut out, Op::List, vec![answer, so_far]);
                self.jump(ways.again, vec![rest, collected])
            }
            _ => self.decide(site, ways.done, answer, |this, answer| {
                let next = match (iteration, answer) {
                    (Iteration::Find(wanted), _) if answer == wanted => {
                        return this.jump(ways.done, vec![Constant::boolean(wanted).into()]).into();
                    }
                    (Iteration::Detect, true) => return this.jump(ways.done, vec![element.clone()]).into(),
                    (Iteration::Filter(kept), _) if answer == kept => {
                        this.operation(Op::List, vec![element.clone(), so_far.clone()])
                    }
                    (Iteration::Count, true) => {
                        this.operation(Op::Arithmetic("+"), vec![so_far.clone(), Value::integer(1)])
                    }
                    _ => ThreadedValue::pure(so_far.clone()),
                };
                go_on(this, next)
            }),
        };
        out.finish(end)
    }
}
