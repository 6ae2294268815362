//! The three things that are compiled: a method, a field's default and the statements of a REPL input.

use std::collections::BTreeSet;

use beamtalk_semantics::Tier;
use beamtalk_semantics::analysis::{Analysis, LocalId, METHOD_SELF, Origin, StateEffects};
use beamtalk_semantics::summary::is_delegate;
use beamtalk_semantics::{DefinedMethod, Owner};
use beamtalk_syntax::ast::{self, Expr, ExprKind, Side, Span, Statement};

use super::threaded::{Prelude, ThreadedValue};
use super::{Context, Exit, Frame, Home, Lowering, Slot, Target};
use crate::ir::{End, Function, Method, Op, Route, RuntimeFn, STATEMENTS, Stmt, Value};

pub struct Lowered {
    pub method: Method,
    /// Whether it takes and answers the state.
    pub is_stateful: bool,
    /// The selectors whose methods, for its class, were taken not to lead back to it by self-sends.
    pub assumes: BTreeSet<String>,
}

pub fn lower_method(context: Context, defined: &DefinedMethod, name: String) -> Lowered {
    let (DefinedMethod { syntax, owner, analysis, .. }, unit) = (defined, context.unit);
    let (side, selector) = (syntax.side, defined.selector());
    let native = owner.native.as_deref().filter(|_| is_delegate(syntax));
    let uses_state = analysis.whole.touches_fields() || analysis.whole.sends_to_self;
    let is_stateful = owner.has_state(side) && native.is_none() && (uses_state || side == Side::Instance);
    let key = if side == Side::Class { format!("{} class", owner.name) } else { owner.name.clone() };

    let mut method = lower(context, analysis, (format!("{key}>>{selector}"), name), syntax.span, |this| {
        let is_test = owner.is_test && side == Side::Instance;
        this.frame.home = Home { receiver: Some(METHOD_SELF), is_built: false, side, is_stateful, is_test };
        this.frame.values.insert(Slot::Key, Value::atom(&key));
        this.frame.is_terse = unit.tier() == Tier::Draft;
        let params: Vec<LocalId> = (METHOD_SELF..=syntax.signature.params.len()).collect();
        this.method_function(&params, &analysis.whole, |this| match native {
            Some(module) => this.delegation(owner, module, syntax, &params),
            None => this.with_fast_path(&syntax.body, |this| this.method_body(&syntax.body)),
        })
    });
    let mut assumes = BTreeSet::new();
    for sent in last_self_sends(&method).into_iter().filter(|_| !unit.options.is_library()) {
        if let Some(reached) = unit.hierarchy.reach_avoiding(&owner.name, side, &sent, selector) {
            assumes.extend(reached);
            method.one_way_sends.push(sent);
        }
    }
    Lowered { method, is_stateful, assumes }
}

fn last_self_sends(method: &Method) -> BTreeSet<String> {
    let mut selectors = BTreeSet::new();
    for function in method.functions() {
        function.body.each_body(&mut |body| {
            if let Some(Stmt::Bind { op: Op::Send(selector, Route::Own | Route::Passing), .. }) = body.stmts.last() {
                selectors.insert(selector.clone());
            }
        });
    }
    selectors
}

pub fn lower_default(context: Context, default: &Expr, analysis: &Analysis, names: (String, String)) -> Method {
    lower(context, analysis, names, default.span, |this| {
        let exit = this.new_target(Vec::new());
        let value = this.exiting_to(Exit::Jump(exit.clone()), |this| this.expr(default));
        Function { params: Vec::new(), exit: exit.label, body: value.close(|value| this.jump(&exit, vec![value])) }
    })
}

pub fn lower_statements(context: Context) -> Method {
    let (body, analysis) = (&context.unit.file.statements, &context.unit.statements);
    lower(context, analysis, (STATEMENTS.into(), STATEMENTS.into()), Span::default(), |this| {
        let (variables, exit) = (this.temporary(), this.new_label());
        let mut out = Prelude::default();
        for &local in analysis.whole.uses.iter().filter(|local| analysis.locals[**local].origin == Origin::Session) {
            let args = vec![Value::atom(analysis.locals[local].name), variables.into()];
            this.update(&mut out, Slot::Local(local), Op::Call(RuntimeFn::MapGet), args);
        }
        this.frame.exit = Exit::Session(exit);
        this.begin_debugging(&mut out, body);
        let value = out.splice(this.statements(body));
        Function { params: vec![variables], exit, body: this.leave_method(out, value).finish(End::Unreachable) }
    })
}

fn lower(
    context: Context,
    analysis: &Analysis,
    (title, name): (String, String),
    span: Span,
    entry: impl FnOnce(&mut Lowering) -> Function,
) -> Method {
    let mut lowering = Lowering {
        context,
        analysis,
        frame: Frame::default(),
        span,
        prefixes: Vec::new(),
        label_count: 0,
        makers: Vec::new(),
        spare_makers: Vec::new(),
        maker_of: Default::default(),
        debugging: super::debug::Debugging::new(analysis),
    };
    let entry = entry(&mut lowering);
    let Lowering { makers, spare_makers, prefixes, label_count, .. } = lowering;
    Method { title, name, span, entry, makers, spare_makers, prefixes, label_count, one_way_sends: Vec::new() }
}

impl Lowering<'_> {
    /// The function of the frame's home.
    pub(super) fn method_function(
        &mut self,
        params: &[LocalId],
        effects: &StateEffects,
        body: impl FnOnce(&mut Self) -> ThreadedValue,
    ) -> Function {
        let mut out = Prelude::default();
        let mut slots: Vec<Slot> = params.iter().map(|local| Slot::Local(*local)).collect();
        slots.extend(self.frame.home.is_stateful.then_some(Slot::State));
        let params = self.advance_all(&slots);
        let exit = self.new_target(self.state_slot());
        let value = out.splice(if effects.returns_from_closure {
            self.catching_returns(body)
        } else {
            self.exiting_to(Exit::Jump(exit.clone()), body)
        });
        Function { params, exit: exit.label, body: out.finish(self.jump(&exit, vec![value])) }
    }

    /// Runs a method's body under a token, which its closures' `^` throw to.
    fn catching_returns(&mut self, body: impl FnOnce(&mut Self) -> ThreadedValue) -> ThreadedValue {
        let mut out = Prelude::default();
        self.update(&mut out, Slot::Token, Op::Call(RuntimeFn::OpenHome), Vec::new());
        let token = self.current(Slot::Token);
        let done: Target = self.new_target(self.state_slot());
        let body = self.alternative(&done.slots, |this| {
            this.exiting_to(Exit::Jump(done.clone()), body).close(|value| this.jump(&done, vec![value]))
        });

        let caught = [self.temporary(), self.temporary(), self.temporary()];
        let mut handler = Prelude::default();
        let mut args = self.caught_parts(&mut handler, caught);
        args.insert(0, token.clone());
        let returned = self.run(&mut handler, Op::Call(RuntimeFn::CaughtAtHome), args);
        if self.has(Slot::State) {
            self.take_state(&mut handler);
        }
        let handler = handler.finish(self.jump(&done, vec![returned]));

        let value = self.temporary();
        let results = std::iter::once(value).chain(self.advance_all(&done.slots)).collect();
        out.push(Stmt::Try { label: done.label, results, body, caught, handler });
        self.run(&mut out, Op::Call(RuntimeFn::CloseHome), vec![token]);
        out.giving(value)
    }

    /// Where assigning a field makes `self` a changed copy, a method that ends with that answers the copy.
    fn method_body(&mut self, body: &[Statement]) -> ThreadedValue {
        let last = body.iter().enumerate().rev().find_map(|(index, statement)| Some((index, statement.as_expr()?)));
        let assignment = last.filter(|_| !self.frame.home.is_stateful).and_then(|(index, expr)| {
            let answer = if let ExprKind::Return(value) = &expr.kind { value } else { expr }.unparenthesised();
            matches!(answer.kind, ExprKind::AssignField { .. }).then_some((index, answer))
        });
        let mut out = Prelude::default();
        self.begin_debugging(&mut out, body);
        let Some((index, assignment)) = assignment else {
            let value = out.splice(self.statements(body));
            return out.giving(value);
        };
        out.splice(self.statements(&body[..index]));
        self.announce(&mut out, body[index].span());
        out.splice(self.expr(assignment));
        let copy = out.splice(self.read_local(METHOD_SELF));
        out.giving(copy)
    }

    /// `self delegate` in a native class: the first keyword names the function.
    fn delegation(&mut self, owner: &Owner, module: &str, method: &ast::Method, params: &[LocalId]) -> ThreadedValue {
        let selector = &method.signature.selector.text;
        let function = selector.split(':').next().unwrap_or(selector);
        let passed = &params[usize::from(method.side == Side::Class)..];
        let mut out = Prelude::default();
        let args = self.list_of(&mut out, passed.iter().map(|local| self.current(Slot::Local(*local))).collect());
        let [module, function, class, selector] = [module, function, &owner.name, selector].map(Value::atom);
        let result = if self.context.unit.options.is_library() {
            let arity = Value::integer(passed.len());
            let function = self.run(&mut out, Op::Call(RuntimeFn::MakeFun), vec![module, function, arity]);
            self.run(&mut out, Op::Call(RuntimeFn::CallLibrary), vec![function, args, class, selector])
        } else {
            self.run(&mut out, Op::Call(RuntimeFn::CallNative), vec![module, function, args, class, selector])
        };
        out.giving(result)
    }
}
