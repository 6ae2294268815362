//! Core Erlang as text that `core_scan` and `core_parse` read. Source lines are left out.

use beamtalk_ir::constant::Constant;
use pretty::{Arena, DocAllocator, DocBuilder};

use crate::tree::{Clause, Expr, Fun, FunctionName, Module, Pattern, Segment, Var};

const WIDTH: usize = 120;
const INDENT: isize = 2;

type Doc<'a> = DocBuilder<'a, Arena<'a>>;

pub fn print(module: &Module) -> String {
    let arena = Arena::new();
    let text = Printer(&arena).module(module).1.pretty(WIDTH).to_string();
    text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

#[derive(Clone, Copy)]
struct Printer<'a>(&'a Arena<'a>);

impl<'a> Printer<'a> {
    fn text(self, text: impl ToString) -> Doc<'a> {
        self.0.text(text.to_string())
    }

    fn list(self, open: &'static str, items: impl IntoIterator<Item = Doc<'a>>, close: &'static str) -> Doc<'a> {
        let items = self.0.intersperse(items, self.0.text(",") + self.0.softline());
        self.0.text(open) + items.nest(2 * INDENT) + close
    }

    /// On the same line if it fits, and otherwise indented below.
    fn hang(self, head: Doc<'a>, body: Doc<'a>) -> Doc<'a> {
        head + (self.0.line() + body).nest(INDENT).group()
    }

    fn module(self, module: &Module) -> Doc<'a> {
        let exports = self.list("[", module.exports.iter().map(|name| self.name(name)), "]");
        let functions = module.functions.iter().map(|(name, fun)| self.0.hardline() + self.definition(name, fun));
        let head = self.text(format!("module {} ", atom(&module.name))) + exports + " attributes []";
        self.0.intersperse(std::iter::once(head).chain(functions).chain([self.text("end")]), self.0.hardline())
    }

    fn name(self, name: &FunctionName) -> Doc<'a> {
        self.text(format!("{}/{}", atom(&name.name), name.arity))
    }

    fn definition(self, name: &FunctionName, fun: &Fun) -> Doc<'a> {
        self.name(name) + " = " + self.fun(fun)
    }

    fn fun(self, fun: &Fun) -> Doc<'a> {
        self.hang(self.vars("fun (", &fun.params, ") ->"), self.expr(&fun.body))
    }

    fn var(self, var: Var) -> Doc<'a> {
        self.text(format!("_{var}"))
    }

    fn vars(self, open: &'static str, vars: &[Var], close: &'static str) -> Doc<'a> {
        self.list(open, vars.iter().map(|var| self.var(*var)), close)
    }

    fn exprs(self, open: &'static str, exprs: &[Expr], close: &'static str) -> Doc<'a> {
        self.list(open, exprs.iter().map(|expr| self.expr(expr)), close)
    }

    fn expr(self, expr: &Expr) -> Doc<'a> {
        let line = || self.0.hardline();
        match expr {
            Expr::Var(var) => self.var(*var),
            Expr::Function(name) => self.name(name),
            Expr::Literal(constant) => self.constant(constant),
            Expr::Values(values) => self.exprs("<", values, ">"),
            Expr::Tuple(parts) => self.exprs("{", parts, "}"),
            Expr::List(parts) => match parts.split_last() {
                Some((tail, [])) => self.expr(tail),
                Some((tail, elements)) => self.exprs("[", elements, " | ") + self.expr(tail) + "]",
                None => self.text("[]"),
            },
            Expr::Map(pairs) => {
                self.list("~{", pairs.iter().map(|(key, value)| self.expr(key) + " => " + self.expr(value)), "}~")
            }
            Expr::Update(parts) => {
                let [map, key, value] = parts.each_ref().map(|part| self.expr(part));
                self.text("~{") + key + " := " + value + " | " + map + "}~"
            }
            Expr::Concat(parts, _) => {
                self.list("#{", parts.iter().map(|part| self.segment(&Segment::whole(part.clone(), 8))), "}#")
            }
            Expr::Call { module, function, args, .. } => {
                self.text(format!("call {}:{}", atom(module), atom(function))) + self.exprs("(", args, ")")
            }
            Expr::Apply { function, args, .. } => {
                self.text("apply ") + self.expr(function) + self.exprs("(", args, ")")
            }
            Expr::BuildStacktrace(raw) => self.text("primop 'build_stacktrace'(") + self.expr(raw) + ")",
            Expr::Let { vars, value, body } => {
                self.hang(self.vars("let <", vars, "> ="), self.expr(value) + " in") + line() + self.expr(body)
            }
            Expr::Letrec { name, fun, is_goto, body } => {
                let letrec = self.text("letrec ") + self.definition(name, fun) + line() + "in " + self.expr(body);
                if *is_goto { self.text("(") + letrec + " -| ['letrec_goto', 'no_inline'])" } else { letrec }
            }
            Expr::Case(subject, clauses) => {
                let clauses = self.0.concat(clauses.iter().map(|clause| line() + self.clause(clause)));
                self.hang(self.text("case"), self.expr(subject) + " of") + clauses.nest(INDENT) + line() + "end"
            }
            Expr::Try { body, vars, caught, handler } => {
                let success = self.vars("of <", vars, "> -> ") + self.vars("<", vars, ">");
                let failure = self.hang(self.vars("catch <", caught, "> ->"), self.expr(handler));
                self.hang(self.text("try"), self.expr(body)) + line() + success + line() + failure
            }
        }
    }

    fn clause(self, Clause { pattern, guard, body }: &Clause) -> Doc<'a> {
        self.hang(self.text("<") + self.pattern(pattern) + "> when " + self.expr(guard) + " ->", self.expr(body))
    }

    fn pattern(self, pattern: &Pattern) -> Doc<'a> {
        match pattern {
            Pattern::Var(var) => self.var(*var),
            Pattern::Literal(constant) => self.constant(constant),
            Pattern::Alias(var, inner) => self.var(*var) + " = " + self.pattern(inner),
            Pattern::Tuple(parts) => self.list("{", parts.iter().map(|part| self.pattern(part)), "}"),
            Pattern::Cons(first, rest) => self.text(format!("[_{first} | _{rest}]")),
            Pattern::Map(pairs) => {
                self.list("~{", pairs.iter().map(|(key, part)| self.constant(key) + " := " + self.pattern(part)), "}~")
            }
            Pattern::Binary(segments) => self.list("#{", segments.iter().map(|segment| self.segment(segment)), "}#"),
        }
    }

    fn segment(self, Segment { value, size, unit, format }: &Segment) -> Doc<'a> {
        let unit = unit.map_or(atom("undefined"), |unit| unit.to_string());
        let details = format!(", {unit}, '{}', ['{}', '{}'])", format.kind, format.signedness, format.endianness);
        self.text("#<") + self.expr(value) + ">(" + self.expr(size) + details
    }

    fn constant(self, constant: &Constant) -> Doc<'a> {
        let all =
            |open, items: &[Constant], close| self.list(open, items.iter().map(|item| self.constant(item)), close);
        match constant {
            Constant::Integer(value) => self.text(value),
            Constant::Float(value) => self.text(float(*value)),
            Constant::Atom(name) => self.text(atom(name)),
            Constant::Binary(text) => {
                let bytes =
                    text.bytes().map(|byte| self.text(format!("#<{byte}>(8, 1, 'integer', ['unsigned', 'big'])")));
                self.list("#{", bytes, "}#")
            }
            Constant::List(items) => all("[", items, "]"),
            Constant::Tuple(items) => all("{", items, "}"),
            Constant::Map(pairs) => {
                let pairs = pairs.iter().map(|(key, value)| self.constant(key) + " => " + self.constant(value));
                self.list("~{", pairs, "}~")
            }
        }
    }
}

/// Erlang wants a point before an exponent.
fn float(value: f64) -> String {
    let text = format!("{value:?}");
    if text.contains('.') { text } else { text.replace('e', ".0e") }
}

/// `core_scan` reads the UTF-8 bytes of an atom.
fn atom(name: &str) -> String {
    let escaped = name.chars().map(|character| match character {
        '\'' | '\\' => format!("\\{character}"),
        _ if character.is_ascii_control() => format!("\\{:03o}", u32::from(character)),
        _ => character.to_string(),
    });
    format!("'{}'", escaped.collect::<String>())
}
