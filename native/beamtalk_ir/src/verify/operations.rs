//! Checks one operation against its signature, and follows the state through it.

use super::{State, Verifier, VerifyError};
use crate::ir::{Op, StateUse, Value, Var};

impl Verifier<'_> {
    pub(super) fn operation(&mut self, results: &[Var], op: &Op, args: &[Value]) {
        args.iter().for_each(|arg| self.read(arg));
        self.check_signature(results, op, args);
        match (op, self.state.newest) {
            (Op::MakeBlock(maker), _) => match self.method.makers.get(*maker) {
                Some(Some(function)) if function.params.len() == args.len() => {}
                _ => self.report(VerifyError::MakerMismatch { maker: *maker }),
            },
            (Op::Publish, newest) => self.state.is_published = args.first().and_then(Value::var) == newest,
            (Op::TakeState, Some(newest)) if !self.state.may_take => {
                self.report(VerifyError::NothingToTake { version: self.name(newest) });
            }
            (_, Some(newest)) if op.needs_published_state() => {
                if !self.state.is_published {
                    self.report(VerifyError::ShadowWriteMissing { version: self.name(newest), before: op.to_string() });
                }
                if op.exposes_state() {
                    self.state = State { newest: Some(newest), is_published: false, is_lent: true, may_take: true };
                }
            }
            _ => {}
        }
    }

    fn check_signature(&mut self, results: &[Var], op: &Op, args: &[Value]) {
        let signature = op.signature();
        let taken = args.iter().position(|arg| arg.var().is_some_and(|var| self.is_state(var)));
        let (operands_fit, gives_state) = match signature.state {
            StateUse::None => (taken.is_none(), false),
            StateUse::Carries => (true, false),
            StateUse::MayRead(place) => (taken.is_none_or(|taken| taken == place), false),
            StateUse::Reads(place) => (taken == Some(place), false),
            StateUse::MayUpdate => (taken.is_none_or(|taken| taken == 0), taken.is_some()),
            StateUse::Updates(place) => (taken == Some(place), taken.is_some()),
            StateUse::Takes => (true, self.state.newest.is_some()),
        };
        let given = results.iter().position(|var| self.is_state(*var));
        if let Some(given) = given.filter(|_| !gives_state) {
            return self.report(VerifyError::UnrelatedState { version: self.name(results[given]) });
        }
        let count = signature.results + usize::from(gives_state && signature.state != StateUse::MayUpdate);
        let results_fit = results.len() == count && given == gives_state.then(|| count - 1);
        if !(operands_fit && results_fit && signature.operands.allows(args.len())) {
            self.report(VerifyError::SignatureMismatch { op: op.to_string() });
        }
    }
}
