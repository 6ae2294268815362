//! `match:` and destructuring, as a series of single tests.

use beamtalk_semantics::selectors::{Domain, Treatment};
use beamtalk_semantics::sends::Receiver;
use beamtalk_syntax::ast::{self, Expr, ExprKind, Name, PatternKind, Segment};

use super::expr::FLAT_ARRAY;
use super::threaded::{Prelude, ThreadedValue};
use super::{Lowering, Target};
use crate::constant::{CLASS_TAG, Constant};
use crate::ir::{Body, End, Op, Part, Pattern, Route, RuntimeFn, SegmentFormat, Test, Value};

/// What happens to a pattern's variables, and when it does not fit.
enum Use<'t, 'p> {
    /// Each is declared at once; a misfit goes on to the next arm.
    Arm(&'t Target),
    /// They are assigned when all have been fetched; a misfit raises.
    Assignment(Vec<(&'p Name, Value)>),
}

impl Lowering<'_> {
    pub(super) fn match_expr(&mut self, whole: &Expr, subject: &Expr, arms: &[ast::Arm]) -> ThreadedValue {
        self.after([subject], |this, subject| {
            let slots = this.slots_of(whole);
            this.join_value(slots.clone(), |this, done| {
                let mut tried = Prelude::default();
                for arm in arms {
                    let [] = this.join(&mut tried, slots.clone(), |this, next| {
                        this.match_arm(arm, &subject[0], next).close(|value| this.jump(done, vec![value]))
                    });
                }
                tried.followed_by(this.fail("case_clause", subject[0].clone()))
            })
        })
    }

    fn match_arm(&mut self, arm: &ast::Arm, subject: &Value, next: &Target) -> ThreadedValue {
        let mut out = Prelude::default();
        self.fit(&mut out, &arm.pattern, subject.clone(), &mut Use::Arm(next));
        if let Some(guard) = &arm.guard {
            let holds = if self.is_erlang_guard(guard) {
                self.or_false(|this| this.erlang_guard(guard))
            } else {
                self.expr(guard)
            };
            let holds = out.splice(holds);
            self.test(&mut out, holds, Pattern::atom("true"), &Use::Arm(next));
        }
        self.count(&mut out, arm.body.span);
        let value = out.splice(self.expr(&arm.body));
        out.giving(value)
    }

    fn guard_operator<'e>(&self, guard: &'e Expr) -> Option<(Treatment, &'e Expr, &'e ast::Message)> {
        use Treatment::{Arithmetic, Equality, Ordering};
        let ExprKind::Send(left, message) = &guard.unparenthesised().kind else { return None };
        let treatment = self.resolved(message).treatment()?;
        matches!(treatment, Arithmetic(_, Domain::Numbers) | Ordering(_) | Equality(_))
            .then_some((treatment, left, message))
    }

    /// Whether it has only variables, literals and operators, so that it assigns nothing and an error means `false`.
    fn is_erlang_guard(&self, guard: &Expr) -> bool {
        match self.guard_operator(guard) {
            Some((_, left, message)) => self.is_erlang_guard(left) && self.is_erlang_guard(&message.arguments[0]),
            None => matches!(guard.unparenthesised().kind, ExprKind::Variable(_) | ExprKind::Literal(_)),
        }
    }

    fn erlang_guard(&mut self, guard: &Expr) -> ThreadedValue {
        let Some((treatment, left, message)) = self.guard_operator(guard) else { return self.expr(guard) };
        let mut out = Prelude::default();
        let args = [left, &message.arguments[0]].map(|operand| out.splice(self.erlang_guard(operand)));
        let value = out.splice(match treatment {
            Treatment::Arithmetic(operator, _) => self.operation(Op::Arithmetic(operator), args.into()),
            Treatment::Equality(operator) => self.operation(Op::Compare(operator), args.into()),
            Treatment::Ordering(operator) => self.guard_ordering(&message.selector.text, operator, &args),
            _ => unreachable!("a guard's operator is one of these"),
        });
        out.giving(value)
    }

    fn guard_ordering(&mut self, selector: &str, operator: &'static str, args: &[Value; 2]) -> ThreadedValue {
        self.join_value(self.state_slot(), |this, done| {
            let number = this.arm(done, Pattern::Is(Test::Number), |this| this.number_order(selector, operator, args));
            let other = this.arm(done, Pattern::Any, |this| this.dispatch(Receiver::Other, selector, args.to_vec()));
            End::Case(args[0].clone(), vec![number, other]).into()
        })
    }

    pub(super) fn destructure(&mut self, out: &mut Prelude, pattern: &ast::Pattern, value: Value) {
        let mut purpose = Use::Assignment(Vec::new());
        self.fit(out, pattern, value, &mut purpose);
        if let Use::Assignment(fetched) = purpose {
            fetched.into_iter().for_each(|(name, value)| self.assign(out, name, value));
        }
    }

    fn test(&mut self, out: &mut Prelude, subject: Value, pattern: Pattern, purpose: &Use) -> Vec<Value> {
        let misfit: Body = match purpose {
            Use::Arm(next) => self.jump(next, Vec::new()).into(),
            Use::Assignment(_) => self.fail("badmatch", subject.clone()),
        };
        self.require(out, subject, pattern, misfit)
    }

    fn test_that(&mut self, out: &mut Prelude, op: Op, args: Vec<Value>, purpose: &Use) {
        let holds = self.run(out, op, args);
        self.test(out, holds, Pattern::atom("true"), purpose);
    }

    fn fresh_parts(&mut self, count: usize) -> Vec<Part> {
        (0..count).map(|_| Part::Bind(self.temporary())).collect()
    }

    fn fit<'p>(&mut self, out: &mut Prelude, pattern: &'p ast::Pattern, subject: Value, purpose: &mut Use<'_, 'p>) {
        let is_assignment = matches!(purpose, Use::Assignment(_));
        match &pattern.kind {
            PatternKind::Wildcard => {}
            PatternKind::Variable(name) => self.bind_name(out, name, subject, purpose),
            PatternKind::Literal(literal) => drop(self.test(out, subject, Pattern::Constant(literal.into()), purpose)),
            PatternKind::Typed(inner, class) => {
                self.test_class(out, &subject, &class.text, purpose);
                self.fit(out, inner, subject, purpose);
            }
            PatternKind::Constructor { selector, arguments, .. } => {
                let is_ok = selector.text == "ok:";
                let fields = [
                    (CLASS_TAG, Part::Constant(Constant::atom("Result"))),
                    ("isOk", Part::Constant(Constant::boolean(is_ok))),
                    (if is_ok { "okValue" } else { "errReason" }, Part::Bind(self.temporary())),
                ];
                let held = self.test(out, subject, record(fields), purpose).remove(0);
                // The reason of an error from Erlang is inside an exception.
                match &arguments[0].kind {
                    PatternKind::Literal(literal) if !is_ok => {
                        let args = vec![held, Constant::from(literal).into()];
                        self.test_that(out, Op::Call(RuntimeFn::ResultHasReason), args, purpose);
                    }
                    PatternKind::Tuple(_) | PatternKind::List(..) if !is_ok => {
                        let reason = self.run(out, Op::Call(RuntimeFn::ResultReason), vec![held]);
                        self.fit(out, &arguments[0], reason, purpose);
                    }
                    _ => self.fit(out, &arguments[0], held, purpose),
                }
            }
            PatternKind::Tuple(parts) => {
                if is_assignment {
                    let not_tuple = self.bad_argument();
                    self.require(out, subject.clone(), Pattern::Is(Test::Tuple), not_tuple);
                }
                // Actors, classes and supervisors are tuples of this size.
                if parts.len() == 4 {
                    self.test_class(out, &subject, "Tuple", purpose);
                }
                let tuple = Pattern::Tuple(self.fresh_parts(parts.len()));
                let values = self.test(out, subject, tuple, purpose);
                self.fit_all(out, parts, values, purpose);
            }
            PatternKind::Array(parts, rest) => {
                if is_assignment {
                    self.fetch_elements(out, parts, &subject, purpose);
                } else {
                    self.fit_array(out, parts, rest.is_some(), &subject, purpose);
                }
                if let Some(rest) = rest.as_deref().filter(|rest| rest.kind != PatternKind::Wildcard) {
                    let args = vec![subject, Value::integer(parts.len())];
                    let others = self.run(out, Op::Call(RuntimeFn::PatternRest), args);
                    self.fit(out, rest, others, purpose);
                }
            }
            PatternKind::List(parts, tail) => self.fit_list(out, parts, tail.as_deref(), subject, purpose),
            PatternKind::Map(pairs) if is_assignment => {
                let subject = self.with_present_fields(out, subject);
                for (key, part) in pairs {
                    let args = vec![Constant::from(key).into(), subject.clone()];
                    let value = self.run(out, Op::Call(RuntimeFn::MapGet), args);
                    self.fit(out, part, value, purpose);
                }
            }
            PatternKind::Map(pairs) => {
                self.test(out, subject.clone(), Pattern::Map(Vec::new()), purpose);
                let subject = self.with_present_fields(out, subject);
                for (key, part) in pairs {
                    let entry = Pattern::Map(vec![(key.into(), Part::Bind(self.temporary()))]);
                    let values = self.test(out, subject.clone(), entry, purpose);
                    self.fit_all(out, [part], values, purpose);
                }
            }
            PatternKind::Binary(segments) => {
                let rest = segments.iter().fold(subject, |rest, segment| self.fit_segment(out, segment, rest, purpose));
                self.test(out, rest, Pattern::Constant(Constant::binary("")), purpose);
            }
        }
    }

    fn fit_all<'p>(
        &mut self,
        out: &mut Prelude,
        parts: impl IntoIterator<Item = &'p ast::Pattern>,
        values: Vec<Value>,
        purpose: &mut Use<'_, 'p>,
    ) {
        parts.into_iter().zip(values).for_each(|(part, value)| self.fit(out, part, value, purpose));
    }

    /// A Value from before a reload has other keys than its class has fields.
    fn with_present_fields(&mut self, out: &mut Prelude, subject: Value) -> Value {
        self.run(out, Op::Call(RuntimeFn::CurrentShape), vec![subject])
    }

    fn bind_name<'p>(&mut self, out: &mut Prelude, name: &'p Name, value: Value, purpose: &mut Use<'_, 'p>) {
        let local = self.local(name);
        match purpose {
            Use::Assignment(fetched) => fetched.push((name, value)),
            Use::Arm(_) if self.analysis.declares(name) => self.declare(out, local, value),
            Use::Arm(_) => {
                let earlier = out.splice(self.read_local(local));
                self.test_that(out, Op::Compare("=:="), vec![earlier, value], purpose);
            }
        }
    }

    fn test_class(&mut self, out: &mut Prelude, subject: &Value, class: &str, purpose: &Use) {
        let test = match class {
            "Integer" => Test::Integer,
            "Float" => Test::Float,
            "List" => Test::List,
            "Block" => Test::Function,
            "String" => Test::Binary,
            "Nil" | "UndefinedObject" => {
                self.test(out, subject.clone(), Pattern::atom("nil"), purpose);
                return;
            }
            _ => {
                let args = vec![subject.clone(), Value::atom(class)];
                return self.test_that(out, Op::Call(RuntimeFn::IsInstance), args, purpose);
            }
        };
        self.test(out, subject.clone(), Pattern::Is(test), purpose);
    }

    fn fetch_elements<'p>(
        &mut self,
        out: &mut Prelude,
        parts: &'p [ast::Pattern],
        from: &Value,
        purpose: &mut Use<'_, 'p>,
    ) {
        for (index, part) in parts.iter().enumerate().filter(|(_, part)| part.kind != PatternKind::Wildcard) {
            let args = vec![from.clone(), Value::integer(index + 1)];
            let element = self.run(out, Op::Send("at:".into(), Route::Other), args);
            self.fit(out, part, element, purpose);
        }
    }

    fn fit_list<'p>(
        &mut self,
        out: &mut Prelude,
        parts: &'p [ast::Pattern],
        tail: Option<&'p ast::Pattern>,
        subject: Value,
        purpose: &mut Use<'_, 'p>,
    ) {
        self.test(out, subject.clone(), Pattern::Is(Test::List), purpose);
        let rest = parts.iter().fold(subject, |rest, part| {
            let cons = Pattern::Cons(self.temporary(), self.temporary());
            let mut values = self.test(out, rest, cons, purpose);
            self.fit(out, part, values.remove(0), purpose);
            values.remove(0)
        });
        match tail {
            Some(tail) => self.fit(out, tail, rest, purpose),
            None => drop(self.test(out, rest, Pattern::Constant(Constant::list([])), purpose)),
        }
    }

    fn fit_array<'p>(
        &mut self,
        out: &mut Prelude,
        parts: &'p [ast::Pattern],
        has_rest: bool,
        subject: &Value,
        purpose: &mut Use<'_, 'p>,
    ) {
        let data = if has_rest || parts.len() > FLAT_ARRAY {
            let how = Value::atom(if has_rest { "at_least" } else { "exactly" });
            let args = vec![subject.clone(), how, Value::integer(parts.len())];
            self.run(out, Op::Call(RuntimeFn::ArrayLeading), args)
        } else {
            let fields = [(CLASS_TAG, Part::Constant(Constant::atom("Array"))), ("data", Part::Bind(self.temporary()))];
            self.test(out, subject.clone(), record(fields), purpose).remove(0)
        };
        let tuple = Pattern::Tuple(self.fresh_parts(parts.len()));
        let elements = self.test(out, data, tuple, purpose);
        self.fit_all(out, parts, elements, purpose);
    }

    /// Answers what is left of the bit string.
    fn fit_segment<'p>(
        &mut self,
        out: &mut Prelude,
        segment: &'p Segment,
        bits: Value,
        purpose: &mut Use<'_, 'p>,
    ) -> Value {
        let chosen = |options: &[&'static str]| {
            let is_given = |option: &&&str| segment.specifiers.iter().any(|specifier| specifier.text == **option);
            options.iter().find(is_given).copied().unwrap_or(options[0])
        };
        let kind = match chosen(&["integer", "float", "binary", "bytes", "utf8"]) {
            "bytes" => "binary",
            kind => kind,
        };
        let size = match (&segment.size, kind) {
            (_, "utf8") => Value::atom("undefined"),
            (Some(size), _) => out.splice(self.expr(size)),
            (None, "float") => Value::integer(64),
            (None, "integer") => Value::integer(8),
            (None, _) => {
                self.test(out, bits.clone(), Pattern::Is(Test::Binary), purpose);
                self.fit(out, &segment.target, bits, purpose);
                return Constant::binary("").into();
            }
        };
        if kind != "utf8" {
            self.test(out, size.clone(), Pattern::Is(Test::Integer), purpose);
        }
        let (signedness, endianness) = (chosen(&["unsigned", "signed"]), chosen(&["big", "little", "native"]));
        let format = SegmentFormat { kind, signedness, endianness };
        let pattern = Pattern::Segment { format, size, value: self.temporary(), rest: self.temporary() };
        let mut parts = self.test(out, bits, pattern, purpose);
        self.fit(out, &segment.target, parts.remove(0), purpose);
        parts.remove(0)
    }
}

fn record<const N: usize>(fields: [(&str, Part); N]) -> Pattern {
    Pattern::Map(fields.into_iter().map(|(key, part)| (Constant::atom(key), part)).collect())
}
