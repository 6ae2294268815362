//! The Core Erlang tree as the records of `core_parse.hrl`.

use beamtalk_core_erlang::tree::{Clause, Expr, Fun, FunctionName, Line, Module, Pattern, Segment, Var};
use rustler::{Encoder, Env, Term};

use crate::terms::{atom, encode};

mod tag {
    rustler::atoms! {
        c_alias, c_apply, c_binary, c_bitstr, c_call, c_case, c_clause, c_cons, c_fun, c_let, c_letrec, c_literal,
        c_map, c_map_pair, c_module, c_primop, c_try, c_tuple, c_values, c_var,
        file, letrec_goto, no_inline,
    }
}

/// A record with the given annotations and fields.
macro_rules! record {
    ($this:ident, $tag:ident [$notes:expr] $(, $field:expr)*) => {
        rustler::types::tuple::make_tuple($this.env, &[tag::$tag().encode($this.env), $notes $(, $field.encode($this.env))*])
    };
    ($this:ident, $tag:ident $(, $field:expr)*) => { record!($this, $tag [$this.nil] $(, $field)*) };
}

pub fn module<'a>(env: Env<'a>, module: &Module) -> Term<'a> {
    let file: Vec<u32> = module.file.chars().map(u32::from).collect();
    let file = [(tag::file(), file)][..].encode(env);
    let this = Encoding { env, nil: Term::list_new_empty(env), file };
    let exports: Vec<_> = module.exports.iter().map(|name| this.name(name)).collect();
    let functions: Vec<_> = module.functions.iter().map(|(name, fun)| (this.name(name), this.fun(fun))).collect();
    // Without a version the compiler works one out from the code, which takes time.
    let attributes = vec![(this.atom("vsn"), this.literal(vec![0]))];
    record!(this, c_module, this.atom(&module.name), exports, attributes, functions)
}

struct Encoding<'a> {
    env: Env<'a>,
    nil: Term<'a>,
    /// `[{file, Name}]`, which all annotations share.
    file: Term<'a>,
}

impl<'a> Encoding<'a> {
    fn at(&self, line: Line) -> Term<'a> {
        self.file.list_prepend(line)
    }

    fn literal(&self, value: impl Encoder) -> Term<'a> {
        record!(self, c_literal, value)
    }

    fn atom(&self, name: &str) -> Term<'a> {
        self.literal(atom(self.env, name))
    }

    fn var(&self, var: Var) -> Term<'a> {
        record!(self, c_var, var)
    }

    fn vars(&self, vars: &[Var]) -> Vec<Term<'a>> {
        vars.iter().map(|var| self.var(*var)).collect()
    }

    fn name(&self, name: &FunctionName) -> Term<'a> {
        record!(self, c_var, (atom(self.env, &name.name), name.arity))
    }

    fn fun(&self, fun: &Fun) -> Term<'a> {
        record!(self, c_fun[self.at(fun.line)], self.vars(&fun.params), self.expr(&fun.body))
    }

    fn exprs(&self, exprs: &[Expr]) -> Vec<Term<'a>> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn map(&self, base: Term<'a>, operation: &str, pairs: Vec<(Term<'a>, Term<'a>)>, is_pattern: bool) -> Term<'a> {
        let pairs = pairs.into_iter().map(|(key, value)| record!(self, c_map_pair, self.atom(operation), key, value));
        record!(self, c_map, base, pairs.collect::<Vec<_>>(), is_pattern)
    }

    fn empty_map(&self) -> Term<'a> {
        self.literal(Term::map_new(self.env))
    }

    fn expr(&self, expr: &Expr) -> Term<'a> {
        match expr {
            Expr::Var(var) => self.var(*var),
            Expr::Function(name) => self.name(name),
            Expr::Literal(constant) => self.literal(encode(self.env, constant)),
            Expr::Values(values) => record!(self, c_values, self.exprs(values)),
            Expr::Tuple(parts) => record!(self, c_tuple, self.exprs(parts)),
            Expr::List(parts) => {
                let list = self.exprs(parts).into_iter().rev().reduce(|tail, head| record!(self, c_cons, head, tail));
                list.unwrap_or(self.literal(self.nil))
            }
            Expr::Map(pairs) if pairs.is_empty() => self.empty_map(),
            Expr::Map(pairs) => {
                let pairs = pairs.iter().map(|(key, value)| (self.expr(key), self.expr(value))).collect();
                self.map(self.empty_map(), "assoc", pairs, false)
            }
            Expr::Update(parts) => {
                let [map, key, value] = parts.each_ref().map(|part| self.expr(part));
                self.map(map, "exact", vec![(key, value)], false)
            }
            Expr::Concat(parts, line) => {
                let segments = parts.iter().map(|part| self.segment(&Segment::whole(part.clone(), 8)));
                record!(self, c_binary[self.at(*line)], segments.collect::<Vec<_>>())
            }
            Expr::Call { module, function, args, line } => {
                record!(self, c_call[self.at(*line)], self.atom(module), self.atom(function), self.exprs(args))
            }
            Expr::Apply { function, args, line } => {
                record!(self, c_apply[self.at(*line)], self.expr(function), self.exprs(args))
            }
            Expr::BuildStacktrace(raw) => record!(self, c_primop, self.atom("build_stacktrace"), vec![self.expr(raw)]),
            Expr::Let { vars, value, body } => record!(self, c_let, self.vars(vars), self.expr(value), self.expr(body)),
            Expr::Letrec { name, fun, is_goto, body } => {
                let notes =
                    if *is_goto { [tag::letrec_goto(), tag::no_inline()][..].encode(self.env) } else { self.nil };
                record!(self, c_letrec[notes], vec![(self.name(name), self.fun(fun))], self.expr(body))
            }
            Expr::Case(subject, clauses) => {
                let clauses: Vec<_> = clauses.iter().map(|clause| self.clause(clause)).collect();
                record!(self, c_case, self.expr(subject), clauses)
            }
            Expr::Try { body, vars, caught, handler } => {
                let vars = self.vars(vars);
                let values = if let [only] = vars[..] { only } else { record!(self, c_values, vars) };
                record!(self, c_try, self.expr(body), vars, values, self.vars(caught), self.expr(handler))
            }
        }
    }

    fn clause(&self, Clause { pattern, guard, body }: &Clause) -> Term<'a> {
        record!(self, c_clause, vec![self.pattern(pattern)], self.expr(guard), self.expr(body))
    }

    fn pattern(&self, pattern: &Pattern) -> Term<'a> {
        match pattern {
            Pattern::Var(var) => self.var(*var),
            Pattern::Literal(constant) => self.literal(encode(self.env, constant)),
            Pattern::Alias(var, inner) => record!(self, c_alias, self.var(*var), self.pattern(inner)),
            Pattern::Tuple(parts) => {
                record!(self, c_tuple, parts.iter().map(|part| self.pattern(part)).collect::<Vec<_>>())
            }
            Pattern::Cons(first, rest) => record!(self, c_cons, self.var(*first), self.var(*rest)),
            Pattern::Map(pairs) => {
                let pairs = pairs.iter().map(|(key, part)| (self.literal(encode(self.env, key)), self.pattern(part)));
                self.map(self.empty_map(), "exact", pairs.collect(), true)
            }
            Pattern::Binary(segments) => {
                record!(self, c_binary, segments.iter().map(|segment| self.segment(segment)).collect::<Vec<_>>())
            }
        }
    }

    fn segment(&self, Segment { value, size, unit, format }: &Segment) -> Term<'a> {
        let unit = unit.map_or(self.atom("undefined"), |unit| self.literal(unit));
        let flags = self.literal(vec![atom(self.env, format.signedness), atom(self.env, format.endianness)]);
        record!(self, c_bitstr, self.expr(value), self.expr(size), unit, self.atom(format.kind), flags)
    }
}
