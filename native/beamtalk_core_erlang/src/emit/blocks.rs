//! Closures. Each becomes an exported function of its parameters and an environment, which the runtime wraps in a fun.
//!
//! The environment is a tuple: the identity of the module's blocks, a place for the hold on the module, and the
//! captured values. The identity is a digest of the code, so it owes nothing to the name that the module is loaded by.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use beamtalk_ir::constant::Constant;
use beamtalk_ir::ir::{self, Function, RuntimeFn};

use super::Emitter;
use crate::tree::{Clause, Expr, Fun, FunctionName, Module, Pattern, Var};

/// The name of the function that answers the identity, the functions that the blocks need, and those only carried.
const BLOCKS: &str = "$blocks";

/// So that an identity is a small integer in the VM.
const IDENTITY_BITS: u32 = 59;

#[derive(Default)]
pub struct BlockCode {
    blocks: Vec<(FunctionName, Fun)>,
    makers: Vec<(FunctionName, Fun)>,
}

impl BlockCode {
    fn names(&self) -> impl Iterator<Item = Constant> {
        self.blocks.iter().chain(&self.makers).map(|(name, _)| Constant::atom(&name.name))
    }
}

impl<'m> Emitter<'m> {
    /// Whether the module has the maker's code only as data, which is compiled if a block is ever made of it.
    pub fn is_carried(&self, maker: usize) -> bool {
        self.method.spare_makers.contains(&maker)
    }

    pub fn make_block(&mut self, maker: usize, mut args: Vec<Expr>) -> Expr {
        if self.called_makers.iter().all(|(called, _)| *called != maker) {
            self.called_makers.push((maker, false));
        }
        let name = self.maker_name(maker);
        if !self.is_carried(maker) {
            return self.apply(Expr::Function(name), args);
        }
        let code = self.fresh();
        args.push(Expr::Literal(Constant::list([])));
        let make =
            self.runtime(RuntimeFn::MakeCarriedBlock, vec![Expr::Var(code), Expr::atom(&name.name), Expr::List(args)]);
        let own_code = self.apply(Expr::Function(FunctionName { name: BLOCKS.into(), arity: 0 }), Vec::new());
        Expr::bind(vec![code], own_code, make)
    }

    /// Emits the makers that have been called, and those that they call in turn.
    pub fn emit_makers(&mut self, code: &mut BlockCode, includes_carried: bool) {
        let mut index = 0;
        while let Some(&(maker, is_emitted)) = self.called_makers.get(index) {
            if !is_emitted && (includes_carried || !self.is_carried(maker)) {
                self.called_makers[index].1 = true;
                let fun = self.function(self.maker(maker));
                code.makers.push((self.maker_name(maker), fun));
            }
            index += 1;
        }
        code.blocks.append(&mut self.lifted);
    }

    /// Lifts the function out, and answers the expression that makes its closure.
    pub fn closure(&mut self, own: ir::Var, function: &'m Function) -> Expr {
        let mut fun = self.function(function);
        let arity = fun.params.len();
        let name = FunctionName { name: format!("{}_b{}", self.method.name, self.lifted_count), arity: arity + 1 };
        self.lifted_count += 1;
        let environment = self.fresh();
        let again = self.wrapped(&name, Expr::Var(environment));
        use_own_function(&mut fun.body, own.0, &name, environment, &again);

        fun.params.push(environment);
        let mut captured = free_variables(&mut fun);
        if captured.remove(&own.0) {
            fun.body = Box::new(Expr::Let { vars: vec![own.0], value: Box::new(again), body: fun.body });
        }
        let head = [Pattern::Literal(Constant::integer(0)), Pattern::Var(self.fresh())];
        let fits = Pattern::Tuple(head.into_iter().chain(captured.iter().copied().map(Pattern::Var)).collect());
        let lost = Clause::new(Pattern::Var(self.fresh()), self.runtime(RuntimeFn::LostBlock, Vec::new()));
        let body = Box::new(Expr::case(Expr::Var(environment), vec![Clause::new(fits, *fun.body), lost]));
        self.lifted.push((name.clone(), Fun { body, ..fun }));

        let head = [Expr::Literal(Constant::integer(0)), Expr::atom("none")];
        self.wrapped(&name, Expr::Tuple(head.into_iter().chain(captured.into_iter().map(Expr::Var)).collect()))
    }

    fn wrapped(&self, name: &FunctionName, environment: Expr) -> Expr {
        let count = |count: usize| Expr::Literal(Constant::integer(count));
        let entry = vec![Expr::atom(self.settings.module), Expr::atom(&name.name), count(name.arity)];
        let args = vec![count(name.arity - 1), self.runtime(RuntimeFn::MakeFun, entry), environment];
        self.runtime(RuntimeFn::NewBlock, args)
    }
}

/// A block calls itself directly, and makes its closure again only on a path that hands it to other code.
fn use_own_function(expr: &mut Expr, own: Var, name: &FunctionName, environment: Var, again: &Expr) {
    match expr {
        Expr::Apply { function, args, .. } if **function == Expr::Var(own) && args.len() + 1 == name.arity => {
            **function = Expr::Function(name.clone());
            args.push(Expr::Var(environment));
        }
        Expr::Call { module, args, .. } if module != "erlang" => {
            args.iter_mut().filter(|arg| **arg == Expr::Var(own)).for_each(|arg| *arg = again.clone());
        }
        _ => {}
    }
    expr.each_part(&mut |part| use_own_function(part, own, name, environment, again));
}

/// No variable is bound twice in a method, so these are the ones that the function uses and nowhere binds.
fn free_variables(fun: &mut Fun) -> BTreeSet<Var> {
    fn walk(expr: &mut Expr, used: &mut BTreeSet<Var>, bound: &mut BTreeSet<Var>) {
        match expr {
            Expr::Var(var) => drop(used.insert(*var)),
            Expr::Let { vars, .. } => bound.extend(vars.iter()),
            Expr::Letrec { fun, .. } => bound.extend(&fun.params),
            Expr::Try { vars, caught, .. } => bound.extend(vars.iter().chain(caught.iter())),
            Expr::Case(_, clauses) => clauses.iter().for_each(|clause| clause.pattern.variables(used, bound)),
            _ => {}
        }
        expr.each_part(&mut |part| walk(part, used, bound));
    }
    let (mut used, mut bound) = (BTreeSet::new(), fun.params.iter().copied().collect());
    walk(&mut fun.body, &mut used, &mut bound);
    &used - &bound
}

impl Pattern {
    fn variables(&self, used: &mut BTreeSet<Var>, bound: &mut BTreeSet<Var>) {
        match self {
            Self::Var(var) => drop(bound.insert(*var)),
            Self::Literal(_) => {}
            Self::Alias(var, inner) => {
                bound.insert(*var);
                inner.variables(used, bound);
            }
            Self::Tuple(parts) => parts.iter().for_each(|part| part.variables(used, bound)),
            Self::Cons(first, rest) => bound.extend([first, rest]),
            Self::Map(pairs) => pairs.iter().for_each(|(_, part)| part.variables(used, bound)),
            Self::Binary(segments) => {
                for segment in segments {
                    bound.extend(segment.value.var());
                    used.extend(segment.size.var());
                }
            }
        }
    }
}

impl Module {
    /// Adds the functions of the blocks and of their makers, and writes their identity wherever it belongs.
    pub(super) fn add_blocks(&mut self, compiled: BlockCode, carried: BlockCode) {
        let names = [Constant::list(compiled.names().chain(carried.names())), Constant::list(carried.names())];
        let BlockCode { mut blocks, mut makers } = compiled;
        blocks.extend(carried.blocks);
        makers.extend(carried.makers);
        if blocks.is_empty() {
            return self.functions.extend(makers);
        }
        let mut hasher = DefaultHasher::new();
        (env!("CARGO_PKG_VERSION"), &self.file, &blocks, &makers).hash(&mut hasher);
        let identity = Constant::integer(hasher.finish() >> (u64::BITS - IDENTITY_BITS));

        for (_, fun) in &mut blocks {
            if let Expr::Case(_, clauses) = &mut *fun.body
                && let Pattern::Tuple(parts) = &mut clauses[0].pattern
            {
                parts[0] = Pattern::Literal(identity.clone());
            }
        }
        let body = Box::new(Expr::Literal(Constant::Tuple(std::iter::once(identity.clone()).chain(names).collect())));
        self.export(BLOCKS, Fun { params: Vec::new(), body, line: 1 });
        self.exports.extend(blocks.iter().map(|(name, _)| name.clone()));
        self.functions.extend(blocks.into_iter().chain(makers));
        self.functions.iter_mut().for_each(|(_, fun)| identify(&mut fun.body, &identity));
    }
}

fn identify(expr: &mut Expr, identity: &Constant) {
    if let Expr::Call { module, args, .. } = expr
        && module == "beamtalk_block"
        && let Some(Expr::Tuple(environment)) = args.last_mut()
    {
        environment[0] = Expr::Literal(identity.clone());
    }
    expr.each_part(&mut |part| identify(part, identity));
}
