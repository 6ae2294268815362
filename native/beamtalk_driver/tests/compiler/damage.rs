//! Damages real methods, one place at a time, in the ways that lose a write. The verifier has to catch every one.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use beamtalk_ir::ir::{Body, End, Method, Op, Prefix, Route, Stmt, Value, Var};
use beamtalk_ir::verify::{Stage, verify};

use crate::{each_body, real_methods};

/// In a longer method, the places are spread evenly.
const PLACES_PER_METHOD: usize = 12;

static LOWERED: LazyLock<Vec<Method>> = LazyLock::new(|| real_methods(false));
static SIMPLIFIED: LazyLock<Vec<Method>> = LazyLock::new(|| real_methods(true));

fn assert_caught(damage: impl Fn(&Facts, &mut Body, usize) -> bool) {
    let caught =
        count_caught(&LOWERED, Stage::Lowering, &damage) + count_caught(&SIMPLIFIED, Stage::Pass("any"), &damage);
    assert!(caught > 1000, "only {caught} places were damaged");
}

/// Tries `damage` on every body, with each index up to the length of the body. It answers whether it applied.
fn count_caught(methods: &[Method], after: Stage, damage: impl Fn(&Facts, &mut Body, usize) -> bool) -> usize {
    let mut caught = 0;
    for method in methods {
        let facts = Facts::of(method);
        let places = places(method, |body, index| damage(&facts, body, index));
        for &(place, index) in places.iter().step_by(places.len().div_ceil(PLACES_PER_METHOD).max(1)) {
            let (mut damaged, mut bodies) = (method.clone(), 0..);
            for function in damaged.functions_mut() {
                function.body.each_body_mut(&mut |body| {
                    assert!(bodies.next() != Some(place) || damage(&facts, body, index));
                });
            }
            assert!(!verify(&damaged, after).is_empty(), "{method}\nwas damaged unnoticed:\n{damaged}");
            caught += 1;
        }
    }
    caught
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
    prefixes: Vec<Prefix>,
    /// For each later version of a parameter or of `self`, the one that the method is given.
    given: HashMap<Var, Var>,
}

impl Facts {
    fn of(method: &Method) -> Self {
        let mut used = HashSet::new();
        for function in method.clone().functions_mut() {
            function.body.each_body_mut(&mut |body| used.extend(body.operands_mut().iter().filter_map(|v| v.var())));
        }
        let all = (0..method.prefixes.len() as u32).map(Var);
        let states: HashSet<Var> = all.filter(|var| method.prefix(*var).is_state()).collect();
        let first_state = method.entry.params.last().copied().filter(|var| states.contains(var));
        let first = |var: Var| method.entry.params.iter().find(|param| method.prefix(**param) == method.prefix(var));
        let later = used.iter().filter(|var| matches!(method.prefix(**var), Prefix::Local(..)));
        let given = later.filter_map(|var| Some((*var, *first(*var).filter(|first| *first != var)?))).collect();
        Self { used, first_state, states, prefixes: method.prefixes.clone(), given }
    }

    fn is_state(&self, value: &Value) -> bool {
        value.var().is_some_and(|var| self.states.contains(&var))
    }
}

fn operands(body: &mut Body, index: usize) -> Vec<&mut Value> {
    match body.stmts.get_mut(index) {
        Some(Stmt::Bind { args, .. }) => args.iter_mut().collect(),
        Some(_) => Vec::new(),
        None => body.end.operands_mut(),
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
        let newer = operands(body, index).into_iter().find(|value| facts.is_state(value) && **value != first);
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

fn count_stale_uses(methods: &[Method], of_self: bool) -> usize {
    count_caught(methods, Stage::Lowering, |facts, body, index| {
        let is_wanted = |var: &Var| (facts.prefixes[var.0 as usize].to_string() == "Self") == of_self;
        let older = |value: &Value| facts.given.get(&value.var().filter(is_wanted)?).copied();
        let found = operands(body, index).into_iter().find_map(|value| Some((older(value)?, value)));
        found.map(|(older, value)| *value = older.into()).is_some()
    })
}

#[test]
fn a_stale_local() {
    assert!(count_stale_uses(&LOWERED, false) > 100);
}

#[test]
fn a_stale_self() {
    let source = "TestCase subclass: DialTest\n  field: n = 0\n  setUp =>\n    self.n := 1\n    self.n > 0 ifTrue: [self.n := 2]\n    self";
    assert!(count_stale_uses(&crate::program(source, false).methods, true) > 3);
}

#[test]
fn a_state_that_is_taken_with_no_publish() {
    assert_caught(|_, body, index| {
        let is =
            |offset, wanted| matches!(body.stmts.get(index + offset), Some(Stmt::Bind { op, .. }) if *op == wanted);
        let is_lending = is(0, Op::Publish) && is(2, Op::TakeState);
        if is_lending && let Stmt::Bind { op, args, .. } = &mut body.stmts[index + 1] {
            (*op, *args) = (Op::Copy, vec![Value::nil()]);
            body.stmts.remove(index);
            return true;
        }
        false
    });
}

#[test]
fn a_state_that_does_not_come_from_the_last() {
    assert_caught(|facts, body, index| match body.stmts.get_mut(index) {
        Some(Stmt::Bind { results, op, args, .. }) if results.len() == 1 && facts.states.contains(&results[0]) => {
            (*op, *args) = (Op::Copy, vec![Value::nil()]);
            true
        }
        _ => false,
    });
}

#[test]
fn a_dropped_operand() {
    assert_caught(|_, body, index| match body.stmts.get_mut(index) {
        Some(Stmt::Bind {
            op: Op::Send(_, Route::Other) | Op::Call(_) | Op::Arithmetic(_) | Op::PutField(_),
            args,
            ..
        }) => args.len() < 3 && args.pop().is_some(),
        _ => false,
    });
}
