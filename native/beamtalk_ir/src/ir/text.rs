//! The text form of ThreadedIr.

use std::collections::HashMap;
use std::fmt;

use super::{Body, Description, End, Function, Label, Method, Op, Part, Pattern, Prefix, Route, Stmt, Value, Var};
use crate::constant::commas;

/// What has a line of the text.
#[derive(Debug, Clone, Copy)]
pub enum Place<'m> {
    Function(&'m Function),
    Stmt(&'m Stmt),
    End(&'m End),
}

impl Place<'_> {
    fn is(self, other: Place) -> bool {
        match (self, other) {
            (Self::Function(one), Place::Function(other)) => std::ptr::eq(one, other),
            (Self::Stmt(one), Place::Stmt(other)) => std::ptr::eq(one, other),
            (Self::End(one), Place::End(other)) => std::ptr::eq(one, other),
            _ => false,
        }
    }
}

struct Annotated<'m>(&'m Method, &'m [(Place<'m>, String)]);

impl fmt::Display for Annotated<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(method, notes) = *self;
        let mut printer = Printer { names: method.var_names(), notes, due: Vec::new(), out: f, depth: 0 };
        printer.function(&method.title, &method.entry)?;
        for (index, maker) in method.makers.iter().enumerate() {
            if let Some(maker) = maker {
                printer.function(&format!("{} block{index}", method.title), maker)?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.annotated(&[]).fmt(f)
    }
}

impl Method {
    /// The text, with each note under the line of its place.
    pub fn annotated<'m>(&'m self, notes: &'m [(Place<'m>, String)]) -> impl fmt::Display {
        Annotated(self, notes)
    }

    /// Each variable's prefix and version, indexed by variable.
    pub fn var_names(&self) -> Vec<String> {
        let mut versions: HashMap<String, u32> = HashMap::new();
        let name = |prefix: &Prefix| {
            let version = versions.entry(prefix.to_string()).and_modify(|version| *version += 1).or_insert(0);
            format!("{prefix}{version}")
        };
        self.prefixes.iter().map(name).collect()
    }
}

impl fmt::Display for Prefix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Temporary => f.write_str("%"),
            Self::Local(_, name) if name == "self" => f.write_str("Self"),
            Self::Local(_, name) => write!(f, "{name}."),
            Self::State => f.write_str("State"),
            Self::ClassVars => f.write_str("ClassVars"),
        }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "L{}", self.0)
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Copy => f.write_str("copy"),
            Self::Tuple => f.write_str("tuple"),
            Self::List => f.write_str("list"),
            Self::Map => f.write_str("map"),
            Self::Concat => f.write_str("concat"),
            Self::Arithmetic(operator) | Self::Compare(operator) => f.write_str(operator),
            Self::Call(function) => {
                let Description { module, name, .. } = function.describe();
                write!(f, "{} {module}:{name}", if self.exposes_state() { "call_out" } else { "call" })
            }
            Self::Send(selector, Route::Other) => write!(f, "send #{selector}"),
            Self::Send(selector, Route::Own | Route::Passing) => write!(f, "self_send #{selector}"),
            Self::Send(selector, Route::Published) => write!(f, "published_send #{selector}"),
            Self::Apply => f.write_str("apply"),
            Self::Class => f.write_str("class"),
            Self::MakeBlock(index) => write!(f, "make block{index}"),
            Self::GetField(name) => write!(f, "get {name}"),
            Self::PutField(name) => write!(f, "put {name}"),
            Self::PutPublishedField(name) => write!(f, "published_put {name}"),
            Self::Publish => f.write_str("publish"),
            Self::TakeState => f.write_str("take_state"),
            Self::Stacktrace => f.write_str("stacktrace"),
            Self::RaiseAgain => f.write_str("raise_again"),
        }
    }
}

struct Printer<'a, 'f> {
    names: Vec<String>,
    notes: &'a [(Place<'a>, String)],
    /// The notes for the next line.
    due: Vec<&'a str>,
    out: &'a mut fmt::Formatter<'f>,
    depth: usize,
}

impl Printer<'_, '_> {
    fn line(&mut self, text: String) -> fmt::Result {
        let mut lines = std::iter::once(text.as_str()).chain(self.due.drain(..).map(|note| note as &str));
        lines.try_for_each(|line| writeln!(self.out, "{:indent$}{line}", "", indent = self.depth * 2))
    }

    fn reach(&mut self, place: Place) {
        self.due.extend(self.notes.iter().filter(|(noted, _)| noted.is(place)).map(|(_, note)| note.as_str()));
    }

    fn nested(&mut self, heading: String, body: &Body) -> fmt::Result {
        self.line(heading)?;
        self.depth += 1;
        body.stmts.iter().try_for_each(|stmt| self.stmt(stmt))?;
        self.end(&body.end)?;
        self.depth -= 1;
        Ok(())
    }

    fn function(&mut self, name: &str, function: &Function) -> fmt::Result {
        self.reach(Place::Function(function));
        self.nested(format!("{name}({}) -> {}", self.vars(&function.params), function.exit), &function.body)
    }

    fn stmt(&mut self, stmt: &Stmt) -> fmt::Result {
        self.reach(Place::Stmt(stmt));
        let results = match stmt.results() {
            [] => String::new(),
            results => format!("{} = ", self.vars(results)),
        };
        match stmt {
            Stmt::Bind { op, args, .. } => self.line(format!("{results}{op}({})", self.values(args))),
            Stmt::Join { label, body, .. } => self.nested(format!("{results}join {label}"), body),
            Stmt::Try { label, body, caught, handler, .. } => {
                self.nested(format!("{results}try {label}"), body)?;
                self.nested(format!("catch {}", self.vars(caught)), handler)
            }
            Stmt::Closure { function, .. } => self.function(&format!("{results}closure"), function),
        }
    }

    fn end(&mut self, end: &End) -> fmt::Result {
        self.reach(Place::End(end));
        match end {
            End::Jump(label, args) => self.line(format!("jump {label}({})", self.values(args))),
            End::Case(subject, arms) => {
                self.line(format!("case {}", self.value(subject)))?;
                arms.iter().try_for_each(|arm| self.nested(format!("| {}", self.pattern(&arm.pattern)), &arm.body))
            }
            End::Loop { label, params, args, body } => {
                self.nested(format!("loop {label}({}) from ({})", self.vars(params), self.values(args)), body)
            }
            End::Unreachable => self.line("unreachable".into()),
        }
    }

    fn pattern(&self, pattern: &Pattern) -> String {
        let part = |part: &Part| match part {
            Part::Bind(var) => self.vars(&[*var]),
            Part::Constant(constant) => constant.to_string(),
        };
        match pattern {
            Pattern::Any => "_".into(),
            Pattern::Is(super::Test::Arity(count)) => format!("is_function/{count}"),
            Pattern::Is(test) => test.bif().into(),
            Pattern::Constant(constant) => constant.to_string(),
            Pattern::Tuple(parts) => format!("{{{}}}", commas(parts.iter().map(part))),
            Pattern::Cons(first, rest) => format!("#({} | {})", self.vars(&[*first]), self.vars(&[*rest])),
            Pattern::Map(pairs) => {
                format!("#{{{}}}", commas(pairs.iter().map(|(key, value)| format!("{key} => {}", part(value)))))
            }
            Pattern::Segment { format, size, value, rest } => format!(
                "<<{}:{}/{}-{}-{}, {}>>",
                self.vars(&[*value]),
                self.value(size),
                format.kind,
                format.signedness,
                format.endianness,
                self.vars(&[*rest])
            ),
        }
    }

    fn vars(&self, vars: &[Var]) -> String {
        commas(vars.iter().map(|var| &self.names[var.0 as usize]))
    }

    fn value(&self, value: &Value) -> String {
        match value {
            Value::Var(var) => self.vars(&[*var]),
            Value::Constant(constant) => constant.to_string(),
        }
    }

    fn values(&self, values: &[Value]) -> String {
        commas(values.iter().map(|value| self.value(value)))
    }
}
