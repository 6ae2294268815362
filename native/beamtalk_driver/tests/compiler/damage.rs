//! Damages real methods, one place at a time, in the ways that lose a write. The verifier has to catch every one.

use std::collections::HashSet;

use beamtalk_ir::ir::{Body, End, Method, Op, Stmt, Value, Var};
use beamtalk_ir::verify::verify;

use crate::{each_body, real_methods};

/// In a longer method, the places are spread evenly.
const PLACES_PER_METHOD: usize = 12;

/// Tries `damage` on every body, with each index up to the length of the body. It answers whether it applied.
fn assert_caught(damage: impl Fn(&Facts, &mut Body, usize) -> bool) {
    let mut caught = 0;
    for method in real_methods(false).into_iter().chain(real_methods(true)) {
        let facts = Facts::of(&method);
        let places = places(&method, |body, index| damage(&facts, body, index));
        for &(place, index) in places.iter().step_by(places.len().div_ceil(PLACES_PER_METHOD).max(1)) {
            let (mut damaged, mut bodies) = (method.clone(), 0..);
            for function in damaged.functions_mut() {
                function.body.each_body_mut(&mut |body| {
                    assert!(bodies.next() != Some(place) || damage(&facts, body, index));
                });
            }
            assert!(verify(&damaged).is_err(), "{method}\nwas damaged unnoticed:\n{damaged}");
            caught += 1;
        }
    }
    assert!(caught > 1000, "only {caught} places were damaged");
}

fn places(method: &Method, applies: impl Fn(&mut Body, usize) -> bool) -> Vec<(usize, usize)> {
    let (mut places, mut place) = (Vec::new(), 0);
    each_body(method, |body| {
        let mut copy = body.clone();
        for index in 0..=body.stmts.len() {
            if applies(&mut copy, index) {
                places.push((place, index));
                copy = body.clone();
            }
        }
        place += 1;
    });
    places
}

struct Facts {
    used: HashSet<Var>,
    states: HashSet<Var>,
    /// The version that the method is given.
    first_state: Option<Var>,
}

impl Facts {
    fn of(method: &Method) -> Self {
        let mut used = HashSet::new();
        for function in method.clone().functions_mut() {
            function.body.each_body_mut(&mut |body| used.extend(body.operands_mut().iter().filter_map(|v| v.var())));
        }
        let all = (0..method.prefixes.len() as u32).map(Var);
        let states: HashSet<Var> = all.filter(|var| method.prefix(*var).is_state()).collect();
        Self { used, first_state: method.entry.params.last().copied().filter(|var| states.contains(var)), states }
    }

    fn is_state(&self, value: &Value) -> bool {
        value.var().is_some_and(|var| self.states.contains(&var))
    }
}

fn remove_if(body: &mut Body, index: usize, is_wanted: impl Fn(&Stmt) -> bool) -> bool {
    body.stmts.get(index).is_some_and(is_wanted).then(|| body.stmts.remove(index)).is_some()
}

#[test]
fn a_dropped_bind() {
    assert_caught(|facts, body, index| {
        remove_if(
            body,
            index,
            |stmt| matches!(stmt, Stmt::Bind { results, .. } if results.iter().any(|result| facts.used.contains(result))),
        )
    });
}

#[test]
fn a_version_that_is_bound_twice() {
    assert_caught(|_, body, index| {
        let stmt = body.stmts.get(index).filter(|stmt| matches!(stmt, Stmt::Bind { .. }) && !stmt.results().is_empty());
        stmt.cloned().map(|stmt| body.stmts.insert(index, stmt)).is_some()
    });
}

#[test]
fn an_old_version_that_is_used_again() {
    assert_caught(|facts, body, index| {
        let Some(first) = facts.first_state.map(Value::from) else { return false };
        let operands = match body.stmts.get_mut(index) {
            Some(Stmt::Bind { args, .. }) => args.iter_mut().collect(),
            Some(_) => Vec::new(),
            None => body.end.operands_mut(),
        };
        let newer = operands.into_iter().find(|value| facts.is_state(value) && **value != first);
        newer.map(|value| *value = first).is_some()
    });
}

#[test]
fn an_omitted_shadow_write() {
    assert_caught(|_, body, index| remove_if(body, index, |stmt| matches!(stmt, Stmt::Bind { op: Op::Publish, .. })));
}

#[test]
fn a_jump_that_leaves_the_state_behind() {
    assert_caught(|facts, body, index| match &mut body.end {
        End::Jump(_, args) if index == 0 => args.pop_if(|last| facts.is_state(last)).is_some(),
        _ => false,
    });
}
