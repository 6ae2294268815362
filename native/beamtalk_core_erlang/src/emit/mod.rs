//! From verified ThreadedIr to a Core Erlang module.

mod blocks;
mod flow;
mod operations;
mod patterns;
mod shapes;

use beamtalk_ir::ir::{self, Method, Op, RuntimeFn, Stmt, Value};
use beamtalk_syntax::LineIndex;

use self::blocks::BlockCode;
use self::flow::Destination;
use self::shapes::Shape;
use crate::tree::{Expr, Fun, FunctionName, Line, Module, Var};

pub struct Settings<'a> {
    pub module: &'a str,
    pub file: &'a str,
    pub lines: &'a LineIndex<'a>,
    /// The library's methods keep no frame for a last call, and its sends pass over extensions that hide its methods.
    pub is_library: bool,
    /// A draft leaves fields to the runtime, and has no `module_info`.
    pub is_draft: bool,
}

pub fn emit(methods: &[Method], settings: &Settings) -> Module {
    let mut module =
        Module { name: settings.module.into(), file: settings.file.into(), exports: Vec::new(), functions: Vec::new() };
    let (mut compiled, mut carried) = (BlockCode::default(), BlockCode::default());
    for method in methods {
        let mut emitter = Emitter::new(method, settings);
        module.export(&method.name, emitter.function(&method.entry));
        emitter.emit_makers(&mut compiled, false);
        emitter.emit_makers(&mut carried, true);
    }
    module.add_blocks(compiled, carried);
    // Loading a module that has no function crashes OTP 25.
    if !settings.is_draft || methods.is_empty() {
        module.add_module_info();
    }
    module
}

impl Module {
    fn add_module_info(&mut self) {
        for params in [vec![], vec![0]] {
            let args = std::iter::once(Expr::atom(&self.name)).chain(params.iter().copied().map(Expr::Var)).collect();
            let body = Expr::Call { module: "erlang".into(), function: "get_module_info".into(), args, line: 1 };
            self.export("module_info", Fun { params, body: Box::new(body), line: 1 });
        }
    }

    fn export(&mut self, name: &str, fun: Fun) {
        let name = FunctionName { name: name.into(), arity: fun.params.len() };
        self.exports.push(name.clone());
        self.functions.push((name, fun));
    }
}

struct Emitter<'m> {
    method: &'m Method,
    settings: &'m Settings<'m>,
    /// By label, as is `destinations`.
    shapes: Vec<Shape>,
    destinations: Vec<Option<Destination<'m>>>,
    /// By variable: what stands for it, if it is not bound under its own name.
    aliases: Vec<Option<Expr>>,
    /// By maker: how many operations call it.
    maker_uses: Vec<usize>,
    /// Those that need a function of their own, and whether each has been given it.
    called_makers: Vec<(usize, bool)>,
    /// The functions of its closures that have yet to join the module, and how many it has had.
    lifted: Vec<(FunctionName, Fun)>,
    lifted_count: usize,
    next_var: Var,
    line: Line,
    /// Whether the value of the code being emitted is its function's answer.
    in_tail: bool,
}

impl<'m> Emitter<'m> {
    fn new(method: &'m Method, settings: &'m Settings<'m>) -> Self {
        let mut maker_uses = vec![0; method.makers.len()];
        for function in method.functions() {
            function.body.each_body(&mut |body| {
                for stmt in &body.stmts {
                    if let Stmt::Bind { op: Op::MakeBlock(maker), .. } = stmt {
                        maker_uses[*maker] += 1;
                    }
                }
            });
        }
        Self {
            method,
            settings,
            shapes: shapes::choose(method),
            destinations: vec![None; method.label_count as usize],
            aliases: vec![None; method.prefixes.len()],
            maker_uses,
            called_makers: Vec::new(),
            lifted: Vec::new(),
            lifted_count: 0,
            next_var: method.prefixes.len() as Var,
            line: settings.lines.line(method.span.start),
            in_tail: true,
        }
    }

    fn maker(&self, index: usize) -> &'m ir::Function {
        self.method.makers[index].as_ref().expect("the verifier checks that a called maker exists")
    }

    fn maker_name(&self, index: usize) -> FunctionName {
        FunctionName { name: format!("{}_make{index}", self.method.name), arity: self.maker(index).params.len() }
    }

    fn fresh(&mut self) -> Var {
        self.next_var += 1;
        self.next_var - 1
    }

    fn value(&mut self, value: &Value) -> Expr {
        match value {
            Value::Constant(constant) => Expr::Literal(constant.clone()),
            Value::Var(var) => self.aliases[var.0 as usize].clone().unwrap_or(Expr::Var(var.0)),
        }
    }

    fn values(&mut self, values: &[Value]) -> Vec<Expr> {
        values.iter().map(|value| self.value(value)).collect()
    }

    fn alias(&mut self, vars: &[ir::Var], values: Vec<Expr>) {
        for (var, value) in vars.iter().zip(values) {
            self.aliases[var.0 as usize] = Some(value);
        }
    }

    fn call(&self, module: &str, function: &str, args: Vec<Expr>) -> Expr {
        Expr::Call { module: module.into(), function: function.into(), args, line: self.line }
    }

    /// One of the VM's operators, tests or built-in functions.
    fn bif(&self, function: &str, args: Vec<Expr>) -> Expr {
        self.call("erlang", function, args)
    }

    fn runtime(&self, function: RuntimeFn, args: Vec<Expr>) -> Expr {
        let described = function.describe();
        assert_eq!(args.len(), described.arity, "the arguments of {function:?}");
        self.call(described.module, described.name, args)
    }

    fn apply(&self, function: Expr, args: Vec<Expr>) -> Expr {
        Expr::Apply { function: Box::new(function), args, line: self.line }
    }

    fn unreachable(&self) -> Expr {
        self.bif("error", vec![Expr::atom("unreachable")])
    }
}

fn names(vars: &[ir::Var]) -> Vec<Var> {
    vars.iter().map(|var| var.0).collect()
}
