//! Carries facts across jumps, and removes the joins, loops and `Try`s that are not needed.

use std::collections::HashMap;

use super::facts::{Mark, is_identical};
use super::{Folder, Rest};
use crate::ir::{Body, End, Kinds, Label, Stmt, Value, Var};

/// After this many folds with a wrong guess, the next guesses nothing.
const MAX_ATTEMPTS: usize = 8;

/// What a jump to a label does.
#[derive(Clone)]
pub(super) enum Fate<'m> {
    Exit,
    /// What follows the join takes the jump's place.
    Inline(&'m [Var], Rest<'m>),
    Join(Arrivals),
    /// For each parameter, what stands for it and the kinds that it was taken to have.
    Loop(&'m [Var], Vec<(Value, Kinds)>),
}

#[derive(Clone, Default)]
pub(super) struct Arrivals {
    count: usize,
    /// For each result, the value if every jump brings the same one, and the kinds of all that they bring.
    results: Vec<(Option<Value>, Kinds)>,
}

/// A loop's body is folded on the guess that each parameter keeps its first value, or at least its family of kinds.
/// A jump that shows otherwise corrects the guess, and the method is folded again.
#[derive(Default)]
pub(super) struct Guesses {
    /// The parameters that are known to change, with the kinds that jumps have brought.
    changing: HashMap<Var, Kinds>,
    is_corrected: bool,
    attempts: usize,
}

impl Guesses {
    pub(super) fn have_held(&mut self) -> bool {
        self.attempts += 1;
        !std::mem::take(&mut self.is_corrected)
    }

    fn brought_to(&self, param: Var) -> Option<Kinds> {
        if self.attempts < MAX_ATTEMPTS { self.changing.get(&param).copied() } else { Some(Kinds::ANY) }
    }

    fn correct(&mut self, param: Var, kinds: Kinds) {
        let known = self.changing.entry(param).or_default();
        *known = *known | kinds;
        self.is_corrected = true;
    }
}

impl<'m> Folder<'m> {
    pub(super) fn jump(&mut self, label: Label, args: Vec<Value>, out: &mut Vec<Stmt>) -> End {
        match &mut self.fates[label.0 as usize] {
            Fate::Exit => {}
            &mut Fate::Inline(results, rest) => {
                self.facts.replace_all(results, args);
                return self.rest(rest, out);
            }
            Fate::Join(arrivals) => {
                if arrivals.count == 0 {
                    arrivals.results = args.iter().map(|arg| (Some(arg.clone()), Kinds::NONE)).collect();
                }
                arrivals.count += 1;
                for ((common, kinds), arg) in arrivals.results.iter_mut().zip(&args) {
                    common.take_if(|common| !is_identical(common, arg));
                    *kinds = *kinds | self.facts.kinds(arg);
                }
            }
            Fate::Loop(params, guessed) => {
                for ((param, (value, kinds)), arg) in params.iter().zip(guessed).zip(&args) {
                    let brought = self.facts.kinds(arg);
                    let holds =
                        if value.var() == Some(*param) { brought.is_within(*kinds) } else { is_identical(value, arg) };
                    if !holds {
                        self.guesses.correct(*param, brought);
                    }
                }
            }
        }
        End::Jump(label, args)
    }

    /// Answers an end if the statements after the join are not to be folded in their place.
    pub(super) fn join(
        &mut self,
        label: Label,
        results: &'m [Var],
        body: &'m Body,
        rest: Rest<'m>,
        out: &mut Vec<Stmt>,
    ) -> Option<End> {
        let jumps = self.jumps[label.0 as usize];
        if matches!(rest, Rest([], End::Jump(..))) || jumps.count == 1 && !jumps.leaves_loop {
            self.fates[label.0 as usize] = Fate::Inline(results, rest);
            return Some(self.body(body, out));
        }
        let opened = self.open(label, out);
        let end = self.body(body, out);
        self.close_join(opened, results, end, out)
    }

    pub(super) fn protected(
        &mut self,
        label: Label,
        results: &'m [Var],
        body: &'m Body,
        (caught, handler): ([Var; 3], &'m Body),
        out: &mut Vec<Stmt>,
    ) -> Option<End> {
        let opened = self.open(label, out);
        let outer = std::mem::take(&mut self.may_raise);
        let end = self.body(body, out);
        if !std::mem::replace(&mut self.may_raise, outer) {
            return self.close_join(opened, results, end, out);
        }
        self.facts.forget_since(opened.mark);
        let body = Body { stmts: out.split_off(opened.first_stmt), end };
        let handler = self.nested(handler, |this| this.bind_unknown(&caught));
        out.push(Stmt::Try { label, results: results.to_vec(), body, caught, handler });
        let arrivals = self.arrivals(label);
        let is_reached = arrivals.count > 0;
        self.bind_results(results, arrivals, opened.mark);
        (!is_reached).then_some(End::Unreachable)
    }

    /// The body is folded straight into `out`, where it can stay if it turns out to need no join.
    fn open(&mut self, label: Label, out: &[Stmt]) -> Opened {
        self.fates[label.0 as usize] = Fate::Join(Arrivals::default());
        Opened { label, first_stmt: out.len(), mark: self.facts.mark() }
    }

    fn close_join(&mut self, opened: Opened, results: &[Var], end: End, out: &mut Vec<Stmt>) -> Option<End> {
        let Opened { label, first_stmt, mark } = opened;
        let arrivals = self.arrivals(label);
        match (arrivals.count, end) {
            (0, end) => return Some(end),
            (1, End::Jump(target, args)) if target == label => self.facts.replace_all(results, args),
            (_, end) => {
                self.facts.forget_since(mark);
                let body = Body { stmts: out.split_off(first_stmt), end };
                out.push(Stmt::Join { label, results: results.to_vec(), body });
                self.bind_results(results, arrivals, mark);
            }
        }
        None
    }

    fn arrivals(&mut self, label: Label) -> Arrivals {
        match std::mem::replace(&mut self.fates[label.0 as usize], Fate::Exit) {
            Fate::Join(arrivals) => arrivals,
            _ => unreachable!("{label} was opened as a join"),
        }
    }

    fn bind_results(&mut self, results: &[Var], arrivals: Arrivals, opened: Mark) {
        for (&result, (common, kinds)) in results.iter().zip(arrivals.results) {
            match common.filter(|value| self.facts.predates(value, opened)) {
                Some(value) => self.make_redundant(result, value),
                None => self.facts.bind(result, kinds),
            }
        }
    }

    fn make_redundant(&mut self, param: Var, value: Value) {
        self.facts.replace(param, value);
        self.redundant[param.0 as usize] = true;
    }

    pub(super) fn looping(
        &mut self,
        label: Label,
        params: &'m [Var],
        args: Vec<Value>,
        body: &'m Body,
        out: &mut Vec<Stmt>,
    ) -> End {
        if self.jumps[label.0 as usize].count == 0 {
            self.facts.replace_all(params, args);
            return self.body(body, out);
        }
        let last_args = self.jumps[label.0 as usize].last_args;
        let starts = params.iter().zip(&args).zip(last_args);
        let guessed =
            starts.map(|((param, first), next)| self.guess(*param, first, next.var() == Some(*param))).collect();
        self.fates[label.0 as usize] = Fate::Loop(params, guessed);
        End::Loop { label, params: params.to_vec(), args, body: Box::new(self.nested(body, |_| ())) }
    }

    fn guess(&mut self, param: Var, first: &Value, is_passed_on: bool) -> (Value, Kinds) {
        // To guess that a counter stays at its start would hide all that follows the loop, at the cost of an attempt.
        let may_stay = first.var().is_some() || is_passed_on;
        match self.guesses.brought_to(param) {
            None if may_stay => {
                self.make_redundant(param, first.clone());
                (first.clone(), Kinds::ANY)
            }
            brought => {
                let kinds = (self.facts.kinds(first) | brought.unwrap_or_default()).family();
                self.facts.bind(param, kinds);
                (param.into(), kinds)
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Opened {
    label: Label,
    first_stmt: usize,
    mark: Mark,
}
