//! The one path from a source to Core Erlang. A file, a REPL input and a patch all take it.

mod frame;
mod manifest;
mod program;

use std::collections::{BTreeSet, HashSet};

use beamtalk_core_erlang::{Settings, tree};
use beamtalk_ir::constant::Constant;
use beamtalk_ir::ir::Method;
use beamtalk_semantics::analysis::Node;
use beamtalk_semantics::sends::SendKind;
use beamtalk_semantics::{Input, Options, Tier, Unit, World, names};
use beamtalk_syntax::ast::{ClassRef, File, Name, Side, Span, Standalone};
use beamtalk_syntax::{Category, Diagnostic, LineIndex};

pub use crate::manifest::encode_fact;
use crate::program::Assembler;
pub use crate::program::verified;

/// Every stage recurses over the program. With the limits on nesting and on a method's size, this much is enough.
pub const STACK_BYTES: usize = 256 << 20;

pub struct Job<'a> {
    pub source: &'a str,
    pub options: &'a Options,
    /// Whether to fold and prune.
    pub passes: bool,
    pub world: &'a World,
}

pub struct Program {
    pub manifest: Constant,
    /// Verified, and ready to emit.
    pub methods: Vec<Method>,
    pub tier: Tier,
    pub warnings: Vec<Diagnostic>,
}

/// What parsed, and the errors in the rest.
pub type Syntax = (File, Vec<Diagnostic>);

/// The errors, with any warnings, in the order of the source.
pub type Refusal = Vec<Diagnostic>;

impl<'a> Job<'a> {
    /// Classes in the tree have their run-time names.
    pub fn parse(&self) -> Syntax {
        let Input::Method { class, side } = &self.options.input else {
            let (mut file, errors) = beamtalk_syntax::parse(self.source);
            names::resolve(&mut file, &self.options.class_names);
            if let Input::Frame { class, side } = &self.options.input {
                file = frame::as_method(file, self.source, (class, *side), &self.options.variables);
            }
            return (file, errors);
        };
        match beamtalk_syntax::parse_method(self.source) {
            Ok(mut method) => {
                if *side == Side::Class {
                    method.side = Side::Class;
                }
                names::resolve_method(&mut method, &self.options.class_names);
                let name = Name { text: class.clone(), span: Span { end: method.span.start, ..method.span } };
                let standalones = vec![Standalone { class: ClassRef { package: None, name }, method }];
                (File { standalones, ..File::default() }, Vec::new())
            }
            Err(errors) => (File::default(), errors),
        }
    }

    pub fn resolve(&self, file: &'a File) -> Unit<'a> {
        Unit::resolve(self.source, file, self.options, self.world)
    }

    /// A manifest of the declarations, without their implementations.
    pub fn outline(&self, file: &'a File) -> Constant {
        Assembler::outline(&self.resolve(file))
    }

    /// The Erlang modules that the source names.
    pub fn erlang_modules(&self, file: &'a File) -> BTreeSet<&'a str> {
        let mut modules = BTreeSet::new();
        for analysis in self.resolve(file).analyses() {
            for (id, send) in &analysis.sends {
                if let (SendKind::NamesModule, Node::Message(message)) = (&send.kind, analysis.nodes.node(*id)) {
                    modules.insert(message.selector.text.as_str());
                }
            }
        }
        modules
    }

    /// Answers the warnings. It lowers nothing.
    pub fn check(&self, (file, errors): &'a Syntax) -> Result<Vec<Diagnostic>, Refusal> {
        judge(&self.resolve(file), errors)
    }

    pub fn program(&self, (file, errors): &'a Syntax) -> Result<Program, Refusal> {
        let unit = self.resolve(file);
        let warnings = judge(&unit, errors)?;
        match Assembler::program(&unit, self.passes) {
            Ok((manifest, methods)) => Ok(Program { manifest, methods, tier: unit.tier(), warnings }),
            Err(errors) => Err(in_order([warnings, errors].concat())),
        }
    }

    pub fn core(&self, program: &Program) -> tree::Module {
        let settings = Settings {
            module: &self.options.module,
            file: &self.options.file,
            lines: &LineIndex::new(self.source),
            is_library: self.options.is_library(),
            is_draft: program.tier == Tier::Draft,
        };
        beamtalk_core_erlang::emit(&program.methods, &settings)
    }
}

/// The warnings, or those with the errors. `@expect` is applied.
pub fn judge(unit: &Unit, syntax_errors: &[Diagnostic]) -> Result<Vec<Diagnostic>, Refusal> {
    let mut found = beamtalk_check::check(unit);
    if unit.options.lints && syntax_errors.is_empty() {
        found.excusable.extend(beamtalk_check::lints(unit, &[&found.fatal[..], &found.excusable].concat()));
    }
    let mut found = beamtalk_check::silence(unit.file, found);
    if !syntax_errors.is_empty() {
        // A part that did not parse may be what uses a name or declares it. A warning of a habit holds regardless.
        let top_level: HashSet<Span> = unit.statements.problems.iter().map(|each| each.span).collect();
        found.retain(|each| each.is_error() || matches!(each.category, Category::Comment | Category::Dnu));
        found.retain(|each| !unit.file.is_broken_at(each.span) && !top_level.contains(&each.span));
    }
    let found = in_order([syntax_errors.to_vec(), found].concat());
    if found.iter().any(Diagnostic::is_error) { Err(found) } else { Ok(found) }
}

fn in_order(mut found: Vec<Diagnostic>) -> Vec<Diagnostic> {
    found.sort_by_key(|diagnostic| diagnostic.span.start);
    found
}
