//! Constant folding: copies a method in the order in which it runs, and leaves out what the facts so far decide.

mod cases;
mod facts;
mod labels;

use self::facts::Facts;
use self::labels::{Fate, Guesses};
use super::jumps::{self, Jumps};
use super::{evaluate, remove_params};
use crate::ir::{Body, End, Function, Kinds, Method, Op, RuntimeFn, Stmt, Value, Var};

pub fn fold(method: &mut Method) -> bool {
    let jumps = jumps::count(method);
    let mut guesses = Guesses::default();
    let (entry, makers, redundant) = loop {
        let mut folder = Folder::new(method, &jumps, &mut guesses);
        let (entry, makers) = folder.functions(method);
        let redundant = folder.redundant;
        if guesses.have_held() {
            break (entry, makers, redundant);
        }
    };
    let differs = entry != method.entry || makers != method.makers;
    (method.entry, method.makers) = (entry, makers);
    let has_fewer_params = redundant.contains(&true) && remove_params(method, |var| redundant[var.0 as usize]);
    differs || has_fewer_params
}

/// The statements that are still to be folded, and their end.
#[derive(Clone, Copy)]
struct Rest<'m>(&'m [Stmt], &'m End);

struct Folder<'m> {
    facts: Facts,
    /// By label, as is `fates`.
    jumps: &'m [Jumps<'m>],
    fates: Vec<Fate<'m>>,
    guesses: &'m mut Guesses,
    /// By variable: whether it is a label's, and another value has replaced it.
    redundant: Vec<bool>,
    /// The makers that the folded code calls, and that may not have been folded yet.
    called_makers: Vec<usize>,
    /// Whether the folded code of the nearest `Try` or function can raise.
    may_raise: bool,
}

impl<'m> Folder<'m> {
    fn new(method: &Method, jumps: &'m [Jumps<'m>], guesses: &'m mut Guesses) -> Self {
        Self {
            facts: Facts::new(method.prefixes.len()),
            jumps,
            fates: vec![Fate::Exit; jumps.len()],
            guesses,
            redundant: vec![false; method.prefixes.len()],
            called_makers: Vec::new(),
            may_raise: false,
        }
    }

    fn functions(&mut self, method: &'m Method) -> (Function, Vec<Option<Function>>) {
        let entry = self.function(&method.entry);
        let mut makers = vec![None; method.makers.len()];
        while let Some(index) = self.called_makers.pop() {
            if makers[index].is_none() {
                makers[index] = method.makers[index].as_ref().map(|maker| self.function(maker));
            }
        }
        (entry, makers)
    }

    fn function(&mut self, function: &'m Function) -> Function {
        let outer = self.may_raise;
        let body = self.nested(&function.body, |this| this.bind_unknown(&function.params));
        self.may_raise = outer;
        Function { params: function.params.clone(), exit: function.exit, body }
    }

    fn bind_unknown(&mut self, vars: &[Var]) {
        vars.iter().for_each(|var| self.facts.bind(*var, Kinds::ANY));
    }

    /// Folds a body, with facts that hold only inside it.
    fn nested(&mut self, body: &'m Body, learn: impl FnOnce(&mut Self)) -> Body {
        let (mark, mut stmts) = (self.facts.mark(), Vec::new());
        learn(self);
        let end = self.body(body, &mut stmts);
        self.facts.forget_since(mark);
        Body { stmts, end }
    }

    fn body(&mut self, body: &'m Body, out: &mut Vec<Stmt>) -> End {
        self.rest(Rest(&body.stmts, &body.end), out)
    }

    fn rest(&mut self, Rest(stmts, end): Rest<'m>, out: &mut Vec<Stmt>) -> End {
        for (index, stmt) in stmts.iter().enumerate() {
            let left = match stmt {
                Stmt::Bind { results, op, args, span } => {
                    let args = self.facts.values(args);
                    if let (&[result], Some(value)) = (results.as_slice(), self.known_result(op, &args)) {
                        self.facts.replace(result, value);
                    } else {
                        self.learn_from(results, op, &args);
                        out.push(Stmt::Bind { results: results.clone(), op: op.clone(), args, span: *span });
                    }
                    None
                }
                Stmt::Join { label, results, body } => {
                    self.join(*label, results, body, Rest(&stmts[index + 1..], end), out)
                }
                Stmt::Try { label, results, body, caught, handler } => {
                    self.protected(*label, results, body, (*caught, handler), out)
                }
                Stmt::Closure { result, function } => {
                    self.facts.bind(*result, Kinds::FUNCTION);
                    out.push(Stmt::Closure { result: *result, function: self.function(function) });
                    None
                }
            };
            if let Some(end) = left {
                return end;
            }
        }
        match end {
            End::Jump(label, args) => self.jump(*label, self.facts.values(args), out),
            End::Case(subject, arms) => self.case(self.facts.value(subject), arms, out),
            End::Loop { label, params, args, body } => self.looping(*label, params, self.facts.values(args), body, out),
            End::Unreachable => {
                self.may_raise = true;
                End::Unreachable
            }
        }
    }

    fn known_result(&self, op: &Op, args: &[Value]) -> Option<Value> {
        let kinds = |value| self.facts.kinds(value);
        let by_kinds = match (op, args) {
            (Op::Copy | Op::List, [value]) => Some(value.clone()),
            (Op::Arithmetic("+"), [value, zero]) if kinds(value) == Kinds::INTEGER && *zero == Value::integer(0) => {
                Some(value.clone())
            }
            (Op::GetField(name), [map, _]) => self.facts.field(map, name),
            (Op::Call(RuntimeFn::SettleList | RuntimeFn::CellOrValue), [value])
                if !kinds(value).overlaps(Kinds::TUPLE) =>
            {
                Some(value.clone())
            }
            (Op::Compare(operator), [left, right]) => {
                evaluate::comparison_of_kinds(operator, kinds(left), kinds(right)).map(Value::from)
            }
            _ => None,
        };
        by_kinds.or_else(|| evaluate::operation(op, args).map(Value::from))
    }

    fn learn_from(&mut self, results: &[Var], op: &Op, args: &[Value]) {
        self.may_raise |= op.may_raise();
        match op {
            Op::MakeBlock(maker) => self.called_makers.push(*maker),
            Op::Arithmetic(_) => args.iter().for_each(|arg| self.facts.narrow(arg, Kinds::NUMBER)),
            _ => {}
        }
        let [first, last] = [args.first(), args.last()].map(|arg| arg.map_or(Kinds::ANY, |arg| self.facts.kinds(arg)));
        results.iter().for_each(|result| self.facts.bind(*result, Kinds::of_result(op, first, last)));
        match (op, results, args) {
            (Op::GetField(name), &[value], [map, _]) => self.facts.learn_field(map, name, value.into()),
            (Op::PutField(name), &[copy], [map, value]) => self.facts.learn_write(copy, map, name, value.clone()),
            _ => {}
        }
    }
}
