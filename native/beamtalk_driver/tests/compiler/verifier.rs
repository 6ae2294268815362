//! For each of the verifier's errors, IR that provokes it beside IR that does not.

use beamtalk_ir::ir::{Body, End, Function, Label, Method, Op, Prefix, Route, Stmt, Value, Var};
use beamtalk_ir::verify::VerifyError::{self, *};
use beamtalk_ir::verify::{Stage, verify};
use beamtalk_syntax::ast::Span;

const STATE: [Var; 3] = [Var(0), Var(1), Var(2)];
const TEMPORARY: [Var; 4] = [Var(3), Var(4), Var(5), Var(6)];
const LOCAL: [Var; 3] = [Var(7), Var(8), Var(9)];
const EXIT: Label = Label(0);
const INNER: Label = Label(1);

/// The first error in the body of a method that takes `State0`.
fn verified(stmts: Vec<Stmt>, end: End) -> Result<(), VerifyError> {
    verify(&method(stmts, end), Stage::Lowering).into_iter().next().map_or(Ok(()), |found| Err(found.error))
}

fn method(stmts: Vec<Stmt>, end: End) -> Method {
    let prefixes = STATE.map(|_| Prefix::State).into_iter().chain(TEMPORARY.map(|_| Prefix::Temporary));
    Method {
        title: "Dial>>turn".into(),
        name: "m0".into(),
        span: Span::default(),
        entry: Function { params: vec![STATE[0]], exit: EXIT, body: Body { stmts, end } },
        makers: vec![None],
        spare_makers: Vec::new(),
        prefixes: prefixes.chain(LOCAL.map(|_| Prefix::Local(1, "x".into()))).collect(),
        label_count: 2,
        one_way_sends: Default::default(),
    }
}

fn values(vars: &[Var]) -> Vec<Value> {
    vars.iter().copied().map(Value::from).collect()
}

fn bind(results: &[Var], op: Op, args: &[Var]) -> Stmt {
    Stmt::Bind { results: results.to_vec(), op, args: values(args), span: Span::default() }
}

fn on_nil(result: Var, op: Op) -> Stmt {
    Stmt::Bind { results: vec![result], op, args: vec![Value::nil()], span: Span::default() }
}

fn put(new: usize, old: usize) -> Stmt {
    let args = vec![STATE[old].into(), Value::nil()];
    Stmt::Bind { results: vec![STATE[new]], op: Op::PutField("n".into()), args, span: Span::default() }
}

fn answer(version: usize) -> End {
    End::Jump(EXIT, vec![Value::nil(), STATE[version].into()])
}

fn join(results: &[Var], stmts: Vec<Stmt>, brought: &[Var]) -> Stmt {
    Stmt::Join { label: INNER, results: results.to_vec(), body: Body { stmts, end: End::Jump(INNER, values(brought)) } }
}

#[test]
fn unbound_version() {
    assert_eq!(verified(vec![put(1, 0)], answer(1)), Ok(()));
    assert_eq!(verified(vec![], answer(1)), Err(UnboundVersion { version: "State1".into() }));

    let inner = join(&[], vec![bind(&[TEMPORARY[0]], Op::Tuple, &[])], &[]);
    let outside = bind(&[TEMPORARY[1]], Op::Copy, &[TEMPORARY[0]]);
    assert_eq!(verified(vec![inner, outside], answer(0)), Err(UnboundVersion { version: "%0".into() }));
}

#[test]
fn non_linear_version() {
    let error = |version: &str| Err(NonLinearVersion { version: version.into() });
    assert_eq!(verified(vec![put(1, 0), put(2, 1)], answer(2)), Ok(()));
    assert_eq!(verified(vec![put(1, 0), put(2, 0)], answer(2)), error("State0"));
    assert_eq!(verified(vec![put(1, 0), put(1, 1)], answer(1)), error("State1"));
}

#[test]
fn threading_mode_unpack_mismatch() {
    let error = Err(ThreadingModeUnpackMismatch { label: INNER });
    assert_eq!(verified(vec![join(&[STATE[1]], vec![], &[STATE[0]])], answer(1)), Ok(()));
    assert_eq!(verified(vec![join(&[STATE[1]], vec![], &[])], answer(1)), error);
    assert_eq!(verified(vec![join(&[TEMPORARY[0]], vec![], &[STATE[0]])], answer(0)), error);
}

#[test]
fn shadow_write_missing() {
    let publish = || bind(&[], Op::Publish, &[STATE[0]]);
    let send = || on_nil(TEMPORARY[0], Op::Send("run".into(), Route::Other));
    let take = || bind(&[STATE[2]], Op::TakeState, &[]);
    let error = |version: &str| Err(ShadowWriteMissing { version: version.into(), before: "send #run".into() });
    assert_eq!(verified(vec![publish(), send(), take()], answer(2)), Ok(()));
    assert_eq!(verified(vec![send(), take()], answer(2)), error("State0"));
    assert_eq!(verified(vec![publish(), put(1, 0), send(), take()], answer(2)), error("State1"));
    assert_eq!(verified(vec![publish(), send()], answer(0)), Err(NonLinearVersion { version: "State0".into() }));
}

#[test]
fn early_exit_gate_slot_mismatch() {
    for brought in [vec![Value::nil()], vec![STATE[0].into(), Value::nil()]] {
        assert_eq!(verified(vec![], End::Jump(EXIT, brought)), Err(EarlyExitGateSlotMismatch { label: EXIT }));
    }
}

#[test]
fn state_effect_escapes_expression() {
    let error = Err(StateEffectEscapesExpression { variable: "State1".into() });
    assert_eq!(verified(vec![join(&[STATE[2]], vec![put(1, 0)], &[STATE[1]])], answer(2)), Ok(()));
    assert_eq!(verified(vec![join(&[], vec![put(1, 0)], &[])], answer(0)), error);

    let body = Box::new(Body { stmts: vec![put(1, 0)], end: End::Jump(INNER, vec![]) });
    assert_eq!(verified(vec![], End::Loop { label: INNER, params: vec![], args: vec![], body }), error);
}

#[test]
fn a_closure_cannot_use_its_method_s_state() {
    let body = Body { stmts: vec![put(1, 0)], end: End::Jump(INNER, vec![Value::nil()]) };
    let closure = Stmt::Closure { result: TEMPORARY[0], function: Function { params: vec![], exit: INNER, body } };
    assert_eq!(verified(vec![closure], answer(0)), Err(NonLinearVersion { version: "State0".into() }));
}

#[test]
fn unbound_label() {
    assert_eq!(verified(vec![join(&[], vec![], &[])], End::Jump(INNER, vec![])), Err(UnboundLabel { label: INNER }));

    let [caught @ .., _] = TEMPORARY;
    let leaves = Stmt::Try { label: INNER, results: vec![], body: answer(0).into(), caught, handler: Body::default() };
    assert_eq!(verified(vec![leaves], answer(0)), Err(UnboundLabel { label: EXIT }));
}

#[test]
fn maker_mismatch() {
    let make = bind(&[TEMPORARY[0]], Op::MakeBlock(0), &[]);
    assert_eq!(verified(vec![make], answer(0)), Err(MakerMismatch { maker: 0 }));
}

#[test]
fn nothing_to_take() {
    let take = || bind(&[STATE[2]], Op::TakeState, &[]);
    let error = Err(NothingToTake { version: "State1".into() });
    assert_eq!(verified(vec![put(1, 0), take()], answer(2)), error);
    assert_eq!(verified(vec![put(1, 0), bind(&[], Op::Publish, &[STATE[1]]), take()], answer(2)), error);
}

#[test]
fn unrelated_state() {
    assert_eq!(verified(vec![on_nil(STATE[1], Op::Copy)], answer(1)), Err(UnrelatedState { version: "State1".into() }));
}

#[test]
fn signature_mismatch() {
    let error = |op: &str| Err(SignatureMismatch { op: op.into() });
    let sent =
        |selector: &str| verified(vec![on_nil(TEMPORARY[0], Op::Send(selector.into(), Route::Other))], answer(0));
    assert_eq!(sent("at:"), error("send #at:"));
    assert_eq!(verified(vec![on_nil(TEMPORARY[0], Op::Arithmetic("+"))], answer(0)), error("+"));
    assert_eq!(verified(vec![bind(&[TEMPORARY[0]], Op::Copy, &[STATE[0]])], answer(0)), error("copy"));
}

#[test]
fn a_stale_local_is_an_error_until_the_passes_run() {
    let assign = |version: usize| on_nil(LOCAL[version], Op::Copy);
    let read = |version: usize| bind(&[TEMPORARY[0]], Op::Copy, &[LOCAL[version]]);
    let stale = || Err(NonLinearVersion { version: "x.0".into() });
    assert_eq!(verified(vec![assign(0), assign(1), read(1)], answer(0)), Ok(()));
    assert_eq!(verified(vec![assign(0), assign(1), read(0)], answer(0)), stale());
    assert!(verify(&method(vec![assign(0), assign(1), read(0)], answer(0)), Stage::Pass("fold")).is_empty());

    assert_eq!(verified(vec![assign(0), join(&[LOCAL[2]], vec![assign(1)], &[LOCAL[1]]), read(2)], answer(0)), Ok(()));
    assert_eq!(verified(vec![assign(0), join(&[], vec![assign(1)], &[]), read(0)], answer(0)), stale());

    let body = Box::new(Body { stmts: vec![assign(1)], end: End::Jump(INNER, vec![]) });
    let forgets = End::Loop { label: INNER, params: vec![], args: vec![], body };
    assert_eq!(verified(vec![assign(0)], forgets), Err(StateEffectEscapesExpression { variable: "x.1".into() }));
}

#[test]
fn every_error_is_reported_with_its_place_and_the_pass() {
    let source = crate::actor("turn: x =>\n    self.n := x size\n    x close");
    let mut method = crate::program(&source, true).methods.remove(0);
    method.entry.body.stmts.retain(|stmt| !matches!(stmt, Stmt::Bind { op: Op::Publish, .. }));
    let errors = beamtalk_driver::verified(&method, Stage::Pass("prune")).unwrap_err();
    assert_shown!(|source| crate::rendered(source, &errors), &source);
}
