//! Cases and their patterns.

use beamtalk_ir::constant::Constant;
use beamtalk_ir::ir::{self, Arm, Part, Value};

use super::Emitter;
use crate::tree::{Clause, Expr, Pattern, Segment, Var};

/// What a pattern needs outside itself.
#[derive(Default)]
struct Needs {
    tests: Vec<Expr>,
    sizes: Vec<(Var, Expr)>,
}

impl<'m> Emitter<'m> {
    pub fn case(&mut self, subject: &Value, arms: &'m [Arm]) -> Expr {
        let subject = self.value(subject);
        let (mut needs, mut clauses, line) = (Needs::default(), Vec::new(), self.line);
        for (index, arm) in arms.iter().enumerate() {
            self.line = line;
            let is_default = index + 1 == arms.len() && arm.pattern.bound().is_empty();
            let pattern = if is_default { Pattern::Var(self.fresh()) } else { self.pattern(&arm.pattern, &mut needs) };
            let guard = needs.tests.drain(..).reduce(|first, next| self.both(first, next));
            clauses.push(Clause { pattern, guard: guard.unwrap_or(Expr::atom("true")), body: self.body(&arm.body) });
        }
        let case = self.exhaustive(subject, clauses);
        needs.sizes.into_iter().fold(case, |case, (var, size)| Expr::bind(vec![var], size, case))
    }

    /// Binds the elements of a tuple. One that is only passed on stays whole, which keeps a last call a tail call.
    pub fn unpack(&mut self, vars: Vec<Var>, tuple: Expr, body: Expr) -> Expr {
        if body == Expr::Tuple(vars.iter().copied().map(Expr::Var).collect()) {
            return tuple;
        }
        self.exhaustive(tuple, vec![Clause::new(Pattern::Tuple(vars.into_iter().map(Pattern::Var).collect()), body)])
    }

    /// The failure that the Erlang compiler adds by itself is shared by a whole function, which a `try` does not allow.
    fn exhaustive(&mut self, subject: Expr, mut clauses: Vec<Clause>) -> Expr {
        let fits_all =
            |clause: &Clause| matches!(clause.pattern, Pattern::Var(_)) && clause.guard == Expr::atom("true");
        if !clauses.last().is_some_and(fits_all) {
            clauses.push(Clause::new(Pattern::Var(self.fresh()), self.unreachable()));
        }
        Expr::case(subject, clauses)
    }

    fn both(&mut self, first: Expr, second: Expr) -> Expr {
        let vars = [self.fresh(), self.fresh()];
        let both = self.bif("and", vars.map(Expr::Var).into());
        Expr::bind(vec![vars[0]], first, Expr::bind(vec![vars[1]], second, both))
    }

    fn pattern(&mut self, pattern: &ir::Pattern, needs: &mut Needs) -> Pattern {
        match pattern {
            ir::Pattern::Any => Pattern::Var(self.fresh()),
            ir::Pattern::Is(test @ ir::Test::Arity(count)) => {
                self.tested(test.bif(), Some(&Constant::integer(*count)), needs)
            }
            ir::Pattern::Is(test) => self.tested(test.bif(), None, needs),
            ir::Pattern::Constant(constant) => self.constant(constant, needs),
            ir::Pattern::Tuple(parts) => Pattern::Tuple(parts.iter().map(|part| self.part(part, needs)).collect()),
            ir::Pattern::Cons(first, rest) => Pattern::Cons(first.0, rest.0),
            ir::Pattern::Map(pairs) => {
                Pattern::Map(pairs.iter().map(|(key, part)| (key.clone(), self.part(part, needs))).collect())
            }
            ir::Pattern::Segment { format, size, value, rest } => {
                let (size, unit) = match format.kind {
                    "utf8" => (Expr::atom("undefined"), None),
                    kind => {
                        let var = self.fresh();
                        needs.sizes.push((var, self.value(size)));
                        (Expr::Var(var), Some(if kind == "binary" { 8 } else { 1 }))
                    }
                };
                let first = Segment { value: Expr::Var(value.0), size, unit, format: *format };
                Pattern::Binary(vec![first, Segment::whole(Expr::Var(rest.0), 1)])
            }
        }
    }

    fn part(&mut self, part: &Part, needs: &mut Needs) -> Pattern {
        match part {
            Part::Bind(var) => Pattern::Var(var.0),
            Part::Constant(constant) => self.constant(constant, needs),
        }
    }

    fn constant(&mut self, constant: &Constant, needs: &mut Needs) -> Pattern {
        match constant {
            Constant::Atom(_) | Constant::Integer(_) => Pattern::Literal(constant.clone()),
            Constant::List(items) if items.is_empty() => Pattern::Literal(constant.clone()),
            _ => self.tested("=:=", Some(constant), needs),
        }
    }

    fn tested(&mut self, test: &str, operand: Option<&Constant>, needs: &mut Needs) -> Pattern {
        let var = self.fresh();
        let args = std::iter::once(Expr::Var(var)).chain(operand.cloned().map(Expr::Literal)).collect();
        needs.tests.push(self.bif(test, args));
        Pattern::Var(var)
    }
}
