//! Walks a file's declarations: lowers what has code, and describes everything in the manifest.

use std::collections::HashSet;

use beamtalk_ir::constant::Constant;
use beamtalk_ir::hierarchy::Kind;
use beamtalk_ir::ir::{End, Method, Value};
use beamtalk_ir::lower::{lower_default, lower_method, lower_statements};
use beamtalk_ir::manifest::{Definition, Members};
use beamtalk_ir::unit::{Owner, Unit};
use beamtalk_ir::{passes, summary, verify};
use beamtalk_syntax::ast::{self, Field, FieldKind, File, Side, Span, Standalone};
use beamtalk_syntax::{Category, Diagnostic};

use crate::{Input, Job};

/// The Erlang compiler would need minutes for a method near this size.
const MAX_OPERATIONS: usize = 50_000;

pub struct Assembler<'a> {
    job: &'a Job<'a>,
    unit: &'a Unit<'a>,
    /// `None` for an outline, which lowers nothing.
    problems: Option<&'a mut Vec<Diagnostic>>,
    /// Where the errors of earlier stages start, in order. Lowering relies on their absence.
    errors: Vec<u32>,
    methods: Vec<Method>,
}

impl<'a> Assembler<'a> {
    pub fn outline(job: &'a Job, unit: &'a Unit, file: &File) -> Constant {
        Self { job, unit, problems: None, errors: Vec::new(), methods: Vec::new() }.file(file)
    }

    pub fn program(
        job: &'a Job,
        unit: &'a Unit,
        file: &File,
        problems: &'a mut Vec<Diagnostic>,
    ) -> (Constant, Vec<Method>) {
        let mut errors: Vec<u32> = problems.iter().filter(|each| each.is_error()).map(|each| each.span.start).collect();
        errors.sort_unstable();
        let mut assembler = Self { job, unit, problems: Some(problems), errors, methods: Vec::new() };
        (assembler.file(file), assembler.methods)
    }

    fn file(&mut self, file: &File) -> Constant {
        // In a file, `>>` for its own class is another way to write a member. At the prompt it is always a patch.
        let joins = |standalone: &Standalone, class: &ast::Class| {
            self.job.input == Input::File && standalone.class.written() == class.name.text
        };
        let members = file.classes.iter().map(|class| {
            let members = class.methods.iter().map(|method| Definition { method, header: method.span.start });
            latest(members.chain(file.standalones.iter().filter(|each| joins(each, class)).map(definition)).collect())
        });
        let members: Vec<_> = members.collect();
        let others = file.standalones.iter().filter(|each| !file.classes.iter().any(|class| joins(each, class)));
        let others: Vec<_> = others.collect();

        let classes = file.classes.iter().zip(members).map(|(class, methods)| self.class(class, methods)).collect();
        let extensions =
            others.iter().map(|each| self.method(&self.unit.owner(&each.class.written()), definition(each)));
        let extensions = extensions.collect();
        let statements = self.statements(&file.statements).unwrap_or(Constant::atom("none"));
        self.unit.describe_file(file, classes, extensions, statements)
    }

    fn class(&mut self, class: &ast::Class, methods: Vec<Definition>) -> Constant {
        let owner = self.unit.owner(&class.name.text);
        let mut members = Members::default();
        for field in &class.fields {
            let default = self.default(&owner, field).unwrap_or(Constant::tagged("value", Constant::nil()));
            let list = if field.kind == FieldKind::ClassState { &mut members.class_vars } else { &mut members.fields };
            list.push(self.unit.describe_field(field, default));
        }
        members.methods = methods.into_iter().map(|method| self.method(&owner, method)).collect();
        self.unit.describe_class(class, &owner, members)
    }

    fn method(&mut self, owner: &Owner, definition: Definition) -> Constant {
        self.unit.describe_method(owner, definition, self.implementation(owner, definition.method))
    }

    fn implementation(&mut self, owner: &Owner, method: &ast::Method) -> Option<Constant> {
        let (unit, name) = (self.unit, format!("m{}", self.methods.len()));
        let problems = self.problems_if_sound(method.span)?;
        if let Some((is_intrinsic, given)) = summary::primitive(method) {
            let name = given.unwrap_or(&method.signature.selector.text);
            return Some(match (is_intrinsic, method.side) {
                (true, _) => Constant::tagged("intrinsic", Constant::atom(name)),
                (false, Side::Instance) => Constant::tagged("primitive", Constant::atom(name)),
                (false, Side::Class) => Constant::tagged("primitive", Constant::Atom(format!("class {name}"))),
            });
        }
        let is_native_actor = owner.kind == Kind::Actor && owner.native.is_some();
        if is_native_actor && method.side == Side::Instance && summary::is_delegate(method) {
            return Some(Constant::atom("delegate"));
        }
        let (lowered, is_stateful) = lower_method(unit, owner, method, name, problems)?;
        let lowered = self.refine(lowered)?;
        Some(self.keep(if is_stateful { "stateful" } else { "plain" }, lowered))
    }

    fn default(&mut self, owner: &Owner, field: &Field) -> Option<Constant> {
        let names = (format!("{}.{}", owner.name, field.name.text), format!("d{}", self.methods.len()));
        let lowered = lower_default(self.unit, names, field.default.as_ref()?, self.problems_if_sound(field.span)?)?;
        let lowered = self.refine(lowered)?;
        Some(match known_answer(&lowered) {
            Some([Value::Constant(value)]) => Constant::tagged("value", value.clone()),
            _ => self.keep("function", lowered),
        })
    }

    fn statements(&mut self, body: &[ast::Statement]) -> Option<Constant> {
        if body.is_empty() || !self.errors.is_empty() {
            return None;
        }
        // A file's statements never run, but their errors may show a line that has slipped out of its method.
        let lowered = lower_statements(self.unit, body, self.problems.as_mut()?);
        let lowered = self.refine(lowered.filter(|_| self.job.input == Input::Repl)?)?;
        Some(match known_answer(&lowered) {
            Some([Value::Constant(value), Value::Constant(Constant::Map(touched))]) if touched.is_empty() => {
                Constant::tagged("value", value.clone())
            }
            _ => self.keep("function", lowered),
        })
    }

    fn problems_if_sound(&mut self, span: Span) -> Option<&mut Vec<Diagnostic>> {
        let next = self.errors.get(self.errors.partition_point(|start| *start < span.start));
        self.problems.as_deref_mut().filter(|_| next.is_none_or(|start| *start >= span.end))
    }

    fn refine(&mut self, mut method: Method) -> Option<Method> {
        match refine(&mut method, self.job.passes) {
            Ok(()) => Some(method),
            Err(problem) => {
                self.problems.as_mut()?.push(problem);
                None
            }
        }
    }

    fn keep(&mut self, tag: &str, method: Method) -> Constant {
        let reference = Constant::tagged(tag, Constant::atom(&method.name));
        self.methods.push(method);
        reference
    }
}

fn definition(standalone: &Standalone) -> Definition<'_> {
    Definition { method: &standalone.method, header: standalone.class.span().start }
}

/// Of two definitions of one method, the later holds.
fn latest(mut definitions: Vec<Definition>) -> Vec<Definition> {
    let mut seen = HashSet::new();
    definitions.reverse();
    definitions.retain(|Definition { method, .. }| seen.insert((method.side, &method.signature.selector.text)));
    definitions.reverse();
    definitions
}

fn refine(method: &mut Method, runs_passes: bool) -> Result<(), Diagnostic> {
    let mut operations = 0;
    method.functions().for_each(|function| function.body.each_body(&mut |body| operations += body.stmts.len()));
    if operations > MAX_OPERATIONS {
        let message = format!("`{}` is too large: it needs more than {MAX_OPERATIONS} operations", method.title);
        return Err(
            Diagnostic::error(Category::Limit, message, opening(method)).with_help("split it into several methods")
        );
    }
    verified(method)?;
    if runs_passes {
        passes::run(method);
        verified(method)?;
    }
    Ok(())
}

fn verified(method: &Method) -> Result<(), Diagnostic> {
    verify::verify(method).map_err(|error| {
        let message = format!("Internal compiler error in `{}`: {error}", method.title);
        Diagnostic::error(Category::Internal, message, opening(method)).with_help("please report this, with the source")
    })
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
