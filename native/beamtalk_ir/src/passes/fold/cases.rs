//! Leaves out the arms that a case cannot take.

use super::Folder;
use super::facts::is_identical;
use crate::constant::Constant;
use crate::ir::{Arm, Body, End, Kinds, Part, Pattern, Stmt, Value};
use crate::passes::evaluate;

impl<'m> Folder<'m> {
    pub(super) fn case(&mut self, subject: Value, arms: &'m [Arm], out: &mut Vec<Stmt>) -> End {
        if let Some(taken) = subject.constant().and_then(|constant| self.arm_for(constant, arms)) {
            return self.body(taken, out);
        }
        let possible = possible_arms(self.facts.kinds(&subject), arms);
        if let [(only, _)] = possible[..]
            && only.pattern.bound().is_empty()
        {
            return self.body(&only.body, out);
        }
        let mut arms: Vec<Arm> = possible.into_iter().map(|(arm, kinds)| self.arm(&subject, kinds, arm)).collect();
        if arms.len() > 1 && arms.iter().all(|arm| is_same_jump(&arm.body, &arms[0].body)) {
            return arms.swap_remove(0).body.end;
        }
        End::Case(subject, arms)
    }

    /// The body that a constant leads to, if that is certain. Binds its pattern's variables.
    fn arm_for(&mut self, subject: &Constant, arms: &'m [Arm]) -> Option<&'m Body> {
        let mut bound = Vec::new();
        for arm in arms {
            if evaluate::fits(subject, &arm.pattern, &mut bound)? {
                bound.into_iter().for_each(|(var, value)| self.facts.replace(var, value.into()));
                return Some(&arm.body);
            }
        }
        None
    }

    fn arm(&mut self, subject: &Value, kinds: Kinds, arm: &'m Arm) -> Arm {
        let mut pattern = arm.pattern.clone();
        if let Pattern::Segment { size, .. } = &mut pattern {
            *size = self.facts.value(size);
        }
        let body = self.nested(&arm.body, |this| {
            this.facts.narrow(subject, kinds);
            this.bind_unknown(&pattern.bound());
            if let Pattern::Map(entries) = &pattern {
                for entry in entries {
                    if let (Constant::Atom(name), Part::Bind(value)) = entry {
                        this.facts.learn_field(subject, name, (*value).into());
                    }
                }
            }
            if let (Pattern::Cons(_, rest), true) = (&pattern, kinds.is_within(Kinds::PROPER_LIST)) {
                this.facts.bind(*rest, Kinds::PROPER_LIST);
            }
        });
        Arm { pattern, body }
    }
}

/// Each with the kinds that the subject has inside it.
fn possible_arms(mut untaken: Kinds, arms: &[Arm]) -> Vec<(&Arm, Kinds)> {
    let mut possible = Vec::new();
    for (index, arm) in arms.iter().enumerate() {
        let (may_fit, always_fits) = Kinds::fitting(if index + 1 == arms.len() { &Pattern::Any } else { &arm.pattern });
        if untaken.overlaps(may_fit) {
            possible.push((arm, untaken & may_fit));
        }
        untaken = untaken - always_fits;
    }
    possible
}

fn is_same_jump(body: &Body, other: &Body) -> bool {
    match (body.stmts.as_slice(), &body.end, &other.end) {
        ([], End::Jump(label, args), End::Jump(other_label, other_args)) => {
            label == other_label && args.iter().zip(other_args).all(|(arg, other)| is_identical(arg, other))
        }
        _ => false,
    }
}
