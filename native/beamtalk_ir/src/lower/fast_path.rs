//! A short method that computes with numbers is lowered twice: for numbers, and for anything else.
//!
//! An operator's send rejoins its arithmetic, which costs a stack frame and the saving of every live value even when it
//! never runs. So one test at the start, which also fetches the fields in one search, leads to a copy that folding rids
//! of those sends. The other copy only sends, so the two together are about as large as one that does both.

use std::collections::{BTreeMap, BTreeSet};

use beamtalk_semantics::Tier;
use beamtalk_semantics::analysis::{Binding, LocalId, METHOD_SELF, Origin};
use beamtalk_semantics::selectors::{Control, Treatment};
use beamtalk_semantics::sends::SendKind;
use beamtalk_syntax::ast::{Expr, ExprKind, Statement};

use super::threaded::{Prelude, ThreadedValue};
use super::{Lowering, Slot};
use crate::constant::Constant;
use crate::ir::{End, Part, Pattern, Test};

/// What the fast copy takes for granted.
#[derive(Default)]
struct Premises<'e> {
    numbers: BTreeSet<LocalId>,
    /// The fields that are read, and whether each is a number.
    fields: BTreeMap<&'e str, bool>,
    /// How many tests and searches that spares, for parameters and for fields.
    spared: [usize; 2],
    /// What both copies have in full.
    conditionals: usize,
    sends: usize,
    is_too_rich: bool,
}

impl Lowering<'_> {
    pub(super) fn with_fast_path(
        &mut self,
        body: &[Statement],
        lower: impl Fn(&mut Self) -> ThreadedValue,
    ) -> ThreadedValue {
        let Some(premises) = self.premises(body) else { return lower(self) };
        let (mut out, at_start) = (Prelude::default(), self.frame.values.clone());
        let [] = self.join(&mut out, Vec::new(), |this, otherwise| {
            let mut out = Prelude::default();
            let mut numbers: Vec<_> = premises.numbers.iter().map(|local| this.current(Slot::Local(*local))).collect();
            if !premises.fields.is_empty() {
                let holder = this.current(if this.has(Slot::State) { Slot::State } else { Slot::Local(METHOD_SELF) });
                let entries = premises.fields.keys().map(|name| (Constant::atom(name), Part::Bind(this.temporary())));
                let fields = Pattern::Map(entries.collect());
                let values = this.require(&mut out, holder, fields, this.jump(otherwise, Vec::new()).into());
                let are_numbers = values.into_iter().zip(premises.fields.values());
                numbers.extend(are_numbers.filter_map(|(value, is_number)| is_number.then_some(value)));
            }
            for number in numbers {
                this.require(&mut out, number, Pattern::Is(Test::Number), this.jump(otherwise, Vec::new()).into());
            }
            let answer = out.splice(lower(this));
            this.leave_method(out, answer).finish(End::Unreachable)
        });
        self.frame.values = at_start;
        self.frame.is_terse = true;
        let answer = out.splice(lower(self));
        out.giving(answer)
    }

    /// `None` if a second copy would not pay.
    fn premises<'e>(&self, body: &'e [Statement]) -> Option<Premises<'e>> {
        if self.context.unit.tier() != Tier::Full || self.frame.home.is_test {
            return None;
        }
        let mut premises = Premises::default();
        body.iter()
            .filter_map(Statement::as_expr)
            .for_each(|expr| expr.walk(&mut |expr| self.note(expr, &mut premises)));
        // Any send may change an actor's fields.
        if self.has(Slot::State) && premises.sends > 0 {
            premises.fields.clear();
            premises.spared[1] = 0;
        }
        let computes = !premises.numbers.is_empty() || premises.fields.values().any(|is_number| *is_number);
        let spared: usize = premises.spared.iter().sum();
        (computes && !premises.is_too_rich && spared >= (premises.sends + premises.conditionals).max(2))
            .then_some(premises)
    }

    fn note<'e>(&self, expr: &'e Expr, premises: &mut Premises<'e>) {
        if let Some(name) = self.own_field(expr) {
            premises.fields.entry(name).or_default();
            premises.spared[1] += 1;
        }
        let (receiver, message) = match &expr.kind {
            ExprKind::Send(receiver, message) => (receiver.unparenthesised(), message),
            ExprKind::Cascade(..) | ExprKind::Match { .. } | ExprKind::Interpolation(_) => {
                return premises.is_too_rich = true;
            }
            _ => return,
        };
        let Some(send) = self.analysis.send(message) else { return };
        match (&send.kind, send.treatment()) {
            (SendKind::Inlined(inlined), _) => match inlined.control {
                Control::Conditional(..) | Control::Logical(_) | Control::NilTest(..) => premises.conditionals += 1,
                _ => premises.is_too_rich = true,
            },
            (_, Some(Treatment::Arithmetic(..) | Treatment::Ordering(_))) => {
                if let Some(name) = self.own_field(receiver) {
                    premises.fields.insert(name, true);
                    premises.spared[1] += 1;
                } else if let Some(param) = self.parameter(receiver) {
                    premises.numbers.insert(param);
                    premises.spared[0] += 1;
                }
            }
            (_, Some(Treatment::Equality(_) | Treatment::NilCheck(_))) => {}
            _ => premises.sends += 1,
        }
    }

    fn own_field<'e>(&self, expr: &'e Expr) -> Option<&'e str> {
        let (ExprKind::Field(name) | ExprKind::Variable(name)) = &expr.kind else { return None };
        let own = if matches!(expr.kind, ExprKind::Field(_)) { Binding::Local } else { Binding::Field };
        (self.analysis.binding(name) == Some(own(METHOD_SELF))).then_some(&name.text)
    }

    fn parameter(&self, expr: &Expr) -> Option<LocalId> {
        let ExprKind::Variable(name) = &expr.kind else { return None };
        self.analysis.local(name).filter(|local| self.analysis.locals[*local].origin == Origin::MethodParam)
    }
}
