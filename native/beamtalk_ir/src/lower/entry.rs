//! The three things that are compiled: a method, a field's default and the statements of a REPL input.

use std::collections::BTreeSet;

use beamtalk_syntax::Diagnostic;
use beamtalk_syntax::ast::{self, Expr, ExprKind, Side, Span, Statement};

use super::threaded::{Prelude, ThreadedValue};
use super::{Exit, Frame, Home, Lowering, Slot, Target};
use crate::hierarchy::Kind;
use crate::ir::{End, Function, Method, Op, Route, STATEMENTS, Stmt, Value};
use crate::scopes::{self, LocalId, Origin, Scopes, StateEffects, Surroundings};
use crate::summary::is_delegate;
use crate::unit::{Owner, Unit};

/// Each answers `None` if scope analysis finds an error. The flag tells whether the method is stateful.
pub fn lower_method(
    unit: &Unit,
    owner: &Owner,
    method: &ast::Method,
    name: String,
    problems: &mut Vec<Diagnostic>,
) -> Option<(Method, bool)> {
    let is_class_side = method.side == Side::Class;
    let has_state = if is_class_side { owner.has_class_vars } else { owner.kind == Kind::Actor };
    let surroundings = Surroundings {
        own_class: Some(owner.written.as_str()).filter(|_| is_class_side),
        has_state,
        fields: if is_class_side { &[] } else { &owner.fields },
        ..Surroundings::default()
    };
    let scopes = resolved(problems, |problems| scopes::resolve_method(method, surroundings, problems))?;
    let native = owner.native.as_deref().filter(|_| is_delegate(method));
    let uses_state = scopes.whole.touches_fields() || scopes.whole.sends_to_self;
    let is_stateful = has_state && native.is_none() && (uses_state || !is_class_side);
    let key = if is_class_side { format!("{} class", owner.name) } else { owner.name.clone() };
    let selector = &method.signature.selector.text;

    let lowered = lower(unit, &scopes, problems, (format!("{key}>>{selector}"), name), method.span, |this| {
        this.frame.home =
            Home { receiver: Some(0), class: Some(owner.written.clone()), side: method.side, is_stateful };
        this.frame.values.insert(Slot::Key, Value::atom(&key));
        this.frame.sends_operators = unit.is_draft;
        let params: Vec<LocalId> = (0..=method.signature.params.len()).collect();
        this.method_function(Prelude::default(), &params, &scopes.whole, |this| match native {
            Some(module) => this.delegation(owner, module, method, &params),
            None => this.method_body(&method.body),
        })
    });
    let mut one_way_sends = last_self_sends(&lowered);
    one_way_sends.retain(|sent| !unit.is_library() && !unit.may_lead_to(&owner.written, method.side, sent, selector));
    Some((Method { one_way_sends, ..lowered }, is_stateful))
}

fn last_self_sends(method: &Method) -> Vec<String> {
    let mut selectors = BTreeSet::new();
    for function in method.functions() {
        function.body.each_body(&mut |body| {
            if let Some(Stmt::Bind { op: Op::Send(selector, Route::Own | Route::Passing), .. }) = body.stmts.last() {
                selectors.insert(selector.clone());
            }
        });
    }
    selectors.into_iter().collect()
}

pub fn lower_default(
    unit: &Unit,
    names: (String, String),
    default: &Expr,
    problems: &mut Vec<Diagnostic>,
) -> Option<Method> {
    let scopes = resolved(problems, |problems| scopes::resolve_expr(default, problems))?;
    Some(lower(unit, &scopes, problems, names, default.span, |this| {
        let exit = this.new_target(Vec::new());
        let value = this.exiting_to(Exit::Jump(exit.clone()), |this| this.expr(default));
        Function { params: Vec::new(), exit: exit.label, body: value.close(|value| this.jump(&exit, vec![value])) }
    }))
}

pub fn lower_statements(unit: &Unit, body: &[Statement], problems: &mut Vec<Diagnostic>) -> Option<Method> {
    let surroundings =
        Surroundings { session: &unit.options.variables, globals: &unit.options.globals, ..Surroundings::default() };
    let scopes = resolved(problems, |problems| scopes::resolve_statements(body, surroundings, problems))?;
    Some(lower(unit, &scopes, problems, (STATEMENTS.into(), STATEMENTS.into()), Span::default(), |this| {
        let (variables, exit) = (this.temporary(), this.new_label());
        let mut out = Prelude::default();
        for &local in scopes.whole.uses.iter().filter(|local| scopes.locals[**local].origin == Origin::Session) {
            let args = vec![Value::atom(&scopes.locals[local].name), variables.into()];
            this.update(&mut out, Slot::Local(local), Op::Call("erlang", "map_get"), args);
        }
        this.frame.exit = Exit::Session(exit);
        let value = out.splice(this.statements(body));
        Function { params: vec![variables], exit, body: this.leave_method(out, value).finish(End::Unreachable) }
    }))
}

fn resolved(problems: &mut Vec<Diagnostic>, resolve: impl FnOnce(&mut Vec<Diagnostic>) -> Scopes) -> Option<Scopes> {
    let known = problems.len();
    let scopes = resolve(problems);
    (!problems[known..].iter().any(Diagnostic::is_error)).then_some(scopes)
}

fn lower(
    unit: &Unit,
    scopes: &Scopes,
    problems: &mut Vec<Diagnostic>,
    (title, name): (String, String),
    span: Span,
    entry: impl FnOnce(&mut Lowering) -> Function,
) -> Method {
    let mut lowering = Lowering {
        unit,
        scopes,
        problems,
        frame: Frame::default(),
        span,
        prefixes: Vec::new(),
        label_count: 0,
        makers: Vec::new(),
        maker_of: Default::default(),
        built_methods: Default::default(),
    };
    let entry = entry(&mut lowering);
    let Lowering { makers, prefixes, label_count, .. } = lowering;
    Method { title, name, span, entry, makers, prefixes, label_count, one_way_sends: Vec::new() }
}

impl Lowering<'_> {
    /// The function of the frame's home. It runs `out` first.
    pub(super) fn method_function(
        &mut self,
        mut out: Prelude,
        params: &[LocalId],
        effects: &StateEffects,
        body: impl FnOnce(&mut Self) -> ThreadedValue,
    ) -> Function {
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
        self.update(&mut out, Slot::Token, Op::Call("beamtalk_home", "open"), Vec::new());
        let token = self.current(Slot::Token);
        let done: Target = self.new_target(self.state_slot());
        let body = self.alternative(&done.slots, |this| {
            this.exiting_to(Exit::Jump(done.clone()), body).close(|value| this.jump(&done, vec![value]))
        });

        let caught = [self.temporary(), self.temporary(), self.temporary()];
        let mut handler = Prelude::default();
        let mut args = self.caught_parts(&mut handler, caught);
        args.insert(0, token.clone());
        let returned = self.run(&mut handler, Op::Call("beamtalk_home", "caught"), args);
        if self.has(Slot::State) {
            self.take_state(&mut handler);
        }
        let handler = handler.finish(self.jump(&done, vec![returned]));

        let value = self.temporary();
        let results = std::iter::once(value).chain(self.advance_all(&done.slots)).collect();
        out.push(Stmt::Try { label: done.label, results, body, caught, handler });
        self.run(&mut out, Op::Call("beamtalk_home", "close"), vec![token]);
        out.giving(value)
    }

    /// Where assigning a field makes `self` a changed copy, a method that ends with that answers the copy.
    fn method_body(&mut self, body: &[Statement]) -> ThreadedValue {
        let last = body.iter().enumerate().rev().find_map(|(index, statement)| Some((index, statement.as_expr()?)));
        let assignment = last.filter(|_| !self.frame.home.is_stateful).and_then(|(index, expr)| {
            let answer = if let ExprKind::Return(value) = &expr.kind { value } else { expr }.unparenthesised();
            matches!(answer.kind, ExprKind::AssignField { .. }).then_some((index, answer))
        });
        let Some((index, assignment)) = assignment else { return self.statements(body) };
        let mut out = Prelude::default();
        out.splice(self.statements(&body[..index]));
        out.splice(self.expr(assignment));
        let copy = out.splice(self.read_local(0));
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
        let boundary = if self.unit.is_library() { "library" } else { "native" };
        let result =
            self.run(&mut out, Op::CallOut("beamtalk_ffi", boundary), vec![module, function, args, class, selector]);
        out.giving(result)
    }
}
