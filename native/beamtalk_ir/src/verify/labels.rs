//! Checks jumps, and carries what holds at each of them to its label.

use beamtalk_semantics::analysis::LocalId;

use super::locals::Moment;
use super::{State, Verifier, VerifyError};
use crate::ir::{Label, Place, Value, Var};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Exit,
    Join,
    Loop,
}

pub(super) struct OpenLabel<'m> {
    purpose: Purpose,
    region: usize,
    /// An exit has none.
    params: &'m [Var],
    count: usize,
    /// Which of the values is the state. A label that does not take it needs the version that it opened with.
    state_slot: Option<usize>,
    opened_with: Option<Var>,
    /// What holds after every jump so far.
    arrived: Option<State>,
    /// The locals whose new version a jump did not bring, up to the moment of the last jump.
    left_behind: Vec<(LocalId, Option<Var>, Place<'m>)>,
    last_jump: Moment,
}

impl<'m> Verifier<'m> {
    pub(super) fn open_exit(&mut self, label: Label, count: usize) {
        self.open(label, Purpose::Exit, &[], count, self.state.newest.map(|_| 1));
    }

    pub(super) fn open_for(&mut self, label: Label, purpose: Purpose, params: &'m [Var]) {
        self.open(label, purpose, params, params.len(), params.iter().position(|var| self.is_state(*var)));
    }

    fn open(&mut self, label: Label, purpose: Purpose, params: &'m [Var], count: usize, state_slot: Option<usize>) {
        self.labels[label.0 as usize] = Some(OpenLabel {
            purpose,
            region: self.region,
            params,
            count,
            state_slot,
            opened_with: self.state.newest,
            arrived: None,
            left_behind: Vec::new(),
            last_jump: self.locals.now(),
        });
    }

    pub(super) fn jump(&mut self, label: Label, args: &[Value]) {
        let region = self.region;
        let open = self.labels.get_mut(label.0 as usize).and_then(|open| open.take_if(|open| open.region == region));
        let Some(mut open) = open else { return self.report(VerifyError::UnboundLabel { label }) };

        let state_slot = args.iter().position(|arg| arg.var().is_some_and(|var| self.is_state(var)));
        let State { newest, is_published, is_lent, may_take } = self.state;
        let has_moved = newest != open.opened_with || is_lent && open.purpose == Purpose::Loop;
        if (args.len(), state_slot) != (open.count, open.state_slot) || !self.brings_locals(args, open.params) {
            self.report(match open.purpose {
                Purpose::Exit => VerifyError::EarlyExitGateSlotMismatch { label },
                Purpose::Join | Purpose::Loop => VerifyError::ThreadingModeUnpackMismatch { label },
            });
        } else if let Some(newest) = newest.filter(|_| state_slot.is_none() && has_moved) {
            self.report(VerifyError::StateEffectEscapesExpression { variable: self.name(newest) });
        }

        let so_far = open.arrived.unwrap_or(self.state);
        open.arrived = Some(State {
            newest: open.opened_with,
            is_published: so_far.is_published && is_published,
            is_lent: so_far.is_lent || is_lent,
            may_take: so_far.may_take && may_take && is_lent,
        });
        if open.purpose != Purpose::Exit {
            let changed = self.locals.changed_since(std::mem::replace(&mut open.last_jump, self.locals.now()));
            let left = changed.filter(|local| open.params.iter().all(|var| self.local_of(*var) != Some(*local)));
            open.left_behind.extend(left.map(|local| (local, self.locals.newest(local), self.place)));
        }
        self.labels[label.0 as usize] = Some(open);
    }

    fn brings_locals(&self, args: &[Value], params: &[Var]) -> bool {
        let brings = |arg: &Value, local| arg.var().and_then(|var| self.local_of(var)) == Some(local);
        args.iter().zip(params).all(|(arg, param)| self.local_of(*param).is_none_or(|local| brings(arg, local)))
    }

    /// After a join, a local that was left behind is an error only if it is used. A loop has been checked already.
    pub(super) fn close(&mut self, label: Label) {
        let Some(open) = self.labels[label.0 as usize].take() else { return };
        self.state = open.arrived.unwrap_or(self.state);
        for (local, version, place) in open.left_behind {
            match self.locals.newest(local) {
                Some(older) if open.purpose == Purpose::Loop => {
                    self.place = place;
                    let variable = self.name(version.unwrap_or(older));
                    self.report(VerifyError::StateEffectEscapesExpression { variable });
                }
                Some(_) => self.locals.set(local, None),
                None => {}
            }
        }
    }
}
