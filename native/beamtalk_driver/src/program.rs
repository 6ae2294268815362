//! Walks a file's declarations: lowers what has code, and describes everything in the manifest.

use std::collections::HashSet;

use beamtalk_ir::constant::Constant;
use beamtalk_ir::ir::{End, Method, Value};
use beamtalk_ir::lower::{Context, Lowered, lower_default, lower_method, lower_statements, steps};
use beamtalk_ir::passes;
use beamtalk_ir::verify::{self, Stage};
use beamtalk_semantics::{DefinedClass, DefinedField, DefinedMethod, Input, Kind, Owner, Tier, Unit, summary};
use beamtalk_syntax::ast::{FieldKind, Side, Span};
use beamtalk_syntax::{Category, Diagnostic};

use crate::Refusal;
use crate::manifest::{self, Entries, Members};

/// The Erlang compiler would need minutes for a method near this size.
const MAX_OPERATIONS: usize = 50_000;

pub struct Assembler<'a> {
    unit: &'a Unit<'a>,
    /// `None` for an outline, which lowers nothing.
    lowering: Option<Context<'a>>,
    runs_passes: bool,
    methods: Vec<Method>,
    titles: HashSet<String>,
    errors: Vec<Diagnostic>,
}

impl<'a> Assembler<'a> {
    pub fn outline(unit: &'a Unit) -> Constant {
        Self {
            unit,
            lowering: None,
            runs_passes: false,
            methods: Vec::new(),
            titles: HashSet::new(),
            errors: Vec::new(),
        }
        .file()
    }

    /// The checks must have found no error in the unit.
    pub fn program(unit: &'a Unit, runs_passes: bool) -> Result<(Constant, Vec<Method>), Refusal> {
        let lowering = Some(Context { unit, describe: manifest::built_method });
        let mut assembler =
            Self { unit, lowering, runs_passes, methods: Vec::new(), titles: HashSet::new(), errors: Vec::new() };
        let manifest = assembler.file();
        if assembler.errors.is_empty() { Ok((manifest, assembler.methods)) } else { Err(assembler.errors) }
    }

    fn file(&mut self) -> Constant {
        let unit = self.unit;
        let classes = unit.classes.iter().map(|class| self.class(class)).collect();
        let extensions = unit.extensions.iter().map(|method| self.method(method)).collect();
        let statements = self.statements().unwrap_or(Constant::atom("none"));
        manifest::file(unit, classes, extensions, statements)
    }

    fn class(&mut self, class: &DefinedClass) -> Constant {
        let mut members = Members::default();
        for field in &class.fields {
            let default = self.default(&class.owner, field).unwrap_or(Constant::tagged("value", Constant::nil()));
            let is_class_var = field.syntax.kind == FieldKind::ClassState;
            let list = if is_class_var { &mut members.class_vars } else { &mut members.fields };
            list.push(manifest::field(field.syntax, default));
        }
        members.methods = latest(&class.methods).map(|method| self.method(method)).collect();
        manifest::class(self.unit, class, members)
    }

    fn method(&mut self, method: &DefinedMethod) -> Constant {
        manifest::method(self.unit, method, self.code(method).unwrap_or_default())
    }

    fn code(&mut self, method: &DefinedMethod) -> Option<Entries> {
        let context = self.lowering?;
        if let Some(supplied) = supplied(method) {
            return Some(vec![("impl", supplied), ("assumes", manifest::assumptions("any", &Default::default()))]);
        }
        let owner = method.owner.sort(method.syntax.side);
        let steps = (self.unit.tier() == Tier::Debug).then(|| ("steps", steps(self.unit, &method.syntax.body)));
        let Lowered { method, is_stateful, assumes } = lower_method(context, method, self.function_name(method));
        let method = self.refine(method)?;
        let function = self.keep(if is_stateful { "stateful" } else { "plain" }, method);
        Some(
            [("impl", function), ("assumes", manifest::assumptions(owner, &assumes))]
                .into_iter()
                .chain(steps)
                .collect(),
        )
    }

    /// `Till>>sell:`, where that is allowed, short enough for the names that are made from it, and not taken.
    fn function_name(&mut self, method: &DefinedMethod) -> String {
        const LONGEST: usize = 200;
        let side = if method.syntax.side == Side::Class { " class" } else { "" };
        let title = format!("{}{side}>>{}", method.owner.name, method.selector());
        let is_usable =
            self.unit.options.names_functions && title.len() <= LONGEST && self.titles.insert(title.clone());
        if is_usable { title } else { format!("m{}", self.methods.len()) }
    }

    fn default(&mut self, owner: &Owner, DefinedField { syntax, analysis }: &DefinedField) -> Option<Constant> {
        let names = (format!("{}.{}", owner.name, syntax.name.text), format!("d{}", self.methods.len()));
        let lowered = self.refine(lower_default(self.lowering?, syntax.default.as_ref()?, analysis, names))?;
        Some(match known_answer(&lowered) {
            Some([Value::Constant(value)]) => Constant::tagged("value", value.clone()),
            _ => self.keep("function", lowered),
        })
    }

    /// A file's statements never run.
    fn statements(&mut self) -> Option<Constant> {
        let runs =
            matches!(self.unit.options.input, Input::Repl | Input::Script) && !self.unit.file.statements.is_empty();
        let lowered = self.refine(lower_statements(self.lowering.filter(|_| runs)?))?;
        Some(match known_answer(&lowered) {
            Some([Value::Constant(value), Value::Constant(Constant::Map(touched))]) if touched.is_empty() => {
                Constant::tagged("value", value.clone())
            }
            _ => self.keep("function", lowered),
        })
    }

    fn refine(&mut self, mut method: Method) -> Option<Method> {
        refine(&mut method, self.runs_passes).map_err(|errors| self.errors.extend(errors)).ok()?;
        Some(method)
    }

    fn keep(&mut self, tag: &str, method: Method) -> Constant {
        let reference = Constant::tagged(tag, Constant::atom(&method.name));
        self.methods.push(method);
        reference
    }
}

/// The `impl` of a method whose code the runtime has.
fn supplied(method: &DefinedMethod) -> Option<Constant> {
    let DefinedMethod { syntax, owner, .. } = method;
    let Some((is_intrinsic, given)) = summary::primitive(syntax) else {
        let in_native_actor = owner.kind == Kind::Actor && owner.native.is_some() && syntax.side == Side::Instance;
        return (in_native_actor && summary::is_delegate(syntax)).then(|| Constant::atom("delegate"));
    };
    let name = given.unwrap_or(method.selector());
    Some(match (is_intrinsic, syntax.side) {
        (true, _) => Constant::tagged("intrinsic", Constant::atom(name)),
        (false, Side::Instance) => Constant::tagged("primitive", Constant::atom(name)),
        (false, Side::Class) => Constant::tagged("primitive", Constant::Atom(format!("class {name}"))),
    })
}

/// Of two definitions of one method, the later holds.
fn latest<'m, 'a>(methods: &'m [DefinedMethod<'a>]) -> impl Iterator<Item = &'m DefinedMethod<'a>> {
    let mut seen = HashSet::new();
    let last_first = methods.iter().rev().filter(|method| seen.insert((method.syntax.side, method.selector())));
    last_first.collect::<Vec<_>>().into_iter().rev()
}

fn refine(method: &mut Method, runs_passes: bool) -> Result<(), Refusal> {
    let mut operations = 0;
    method.functions().for_each(|function| function.body.each_body(&mut |body| operations += body.stmts.len()));
    if operations > MAX_OPERATIONS {
        let message = format!("`{}` is too large: it needs more than {MAX_OPERATIONS} operations", method.title);
        let error = Diagnostic::error(Category::Limit, message, opening(method));
        return Err(vec![error.with_help("split it into several methods")]);
    }
    verified(method, Stage::Lowering)?;
    if runs_passes { passes::run(method, verified) } else { Ok(()) }
}

/// The first error comes with the method's IR, in which all are marked.
pub fn verified(method: &Method, after: Stage) -> Result<(), Refusal> {
    let findings = verify::verify(method, after);
    let errors = findings.iter().enumerate().map(|(index, found)| {
        let message = format!("Internal compiler error in `{}` after {after}: {}", method.title, found.error);
        let listing = if index == 0 { format!("\n{}", verify::listing(method, &findings)) } else { String::new() };
        Diagnostic::error(Category::Internal, message, found.span)
            .with_help(format!("please report this, with the source{}", listing.trim_end()))
    });
    if findings.is_empty() { Ok(()) } else { Err(errors.collect()) }
}

fn opening(method: &Method) -> Span {
    Span { end: method.span.start, ..method.span }
}

/// What a function answers, if it has nothing else to do.
fn known_answer(method: &Method) -> Option<&[Value]> {
    match &method.entry.body.end {
        End::Jump(_, values) if method.entry.body.stmts.is_empty() => Some(values),
        _ => None,
    }
}
