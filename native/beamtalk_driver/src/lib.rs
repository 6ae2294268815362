//! The one path from a source to Core Erlang. A file, a REPL input and a patch all take it.

mod overlay;
mod program;

use beamtalk_check::{Context, Environment};
use beamtalk_core_erlang::{Settings, tree};
use beamtalk_ir::constant::Constant;
use beamtalk_ir::hierarchy::Hierarchy;
use beamtalk_ir::ir::Method;
use beamtalk_ir::unit::{LIBRARY, Options, Unit};
use beamtalk_syntax::ast::{ClassRef, File, Name, Side, Span, Standalone};
use beamtalk_syntax::{Category, Diagnostic, LineIndex};

pub use crate::overlay::Overlay;
use crate::program::Assembler;

/// Every stage recurses over the program. With the limits on nesting and on a method's size, this much is enough.
pub const STACK_BYTES: usize = 256 << 20;

#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub enum Input {
    #[default]
    File,
    /// May also have top-level statements.
    Repl,
    /// The text of one method.
    Method { class: String, side: Side },
}

/// What lies outside the source.
pub trait World: Hierarchy + Environment {
    /// Whether something was asked that the caller has yet to find out. The work is then done again.
    fn has_open_questions(&self) -> bool {
        false
    }
}

pub struct Job<'a> {
    pub source: &'a str,
    pub input: Input,
    pub options: &'a Options,
    pub allow_primitives: bool,
    /// Whether to fold and prune.
    pub passes: bool,
    pub world: &'a dyn World,
}

pub struct Program {
    pub manifest: Constant,
    /// Verified, and ready to emit.
    pub methods: Vec<Method>,
    pub is_draft: bool,
    pub warnings: Vec<Diagnostic>,
}

/// What parsed, and the errors in the rest.
pub type Syntax = (File, Vec<Diagnostic>);

/// The errors, with any warnings, in the order of the source.
pub type Refusal = Vec<Diagnostic>;

impl Job<'_> {
    /// A manifest of the declarations, without their implementations.
    pub fn outline(&self, (file, errors): &Syntax) -> Result<Constant, Refusal> {
        if !errors.is_empty() {
            return Err(errors.clone());
        }
        let hierarchy = Overlay::new(file, self.options, self.world);
        Ok(Assembler::outline(self, &Unit::new(self.source, self.options, &hierarchy), file))
    }

    /// Goes on past an error, to find those of the other methods too.
    pub fn program(&self, (file, errors): &Syntax) -> Result<Program, Refusal> {
        let mut found = errors.clone();
        let is_whole = found.is_empty();
        let hierarchy = Overlay::new(file, self.options, self.world);
        found.extend(beamtalk_check::check(file, &self.context(&hierarchy)));
        if self.world.has_open_questions() {
            return Err(Vec::new());
        }
        // A method with an error gets no code, so those that `@expect` excuses must be gone by then.
        let mut found = beamtalk_check::silence(file, found);
        let has_only_patches = file.classes.is_empty() && file.statements.is_empty() && !file.standalones.is_empty();
        let is_draft = self.options.drafts && has_only_patches;
        let unit = Unit { is_draft, ..Unit::new(self.source, self.options, &hierarchy) };
        let (manifest, methods) = Assembler::program(self, &unit, file, &mut found);

        let mut found = beamtalk_check::silence(file, found);
        // A part that did not parse may be what uses a name or declares it. A warning of a habit holds regardless.
        found.retain(|each| is_whole || each.is_error() || matches!(each.category, Category::Comment | Category::Dnu));
        found.retain(|each| each.category == Category::Syntax || !file.is_broken_at(each.span));
        found.sort_by_key(|diagnostic| diagnostic.span.start);
        if found.iter().any(Diagnostic::is_error) {
            Err(found)
        } else {
            Ok(Program { manifest, methods, is_draft, warnings: found })
        }
    }

    pub fn core(&self, program: &Program) -> tree::Module {
        let settings = Settings {
            module: &self.options.module,
            file: &self.options.file,
            lines: &LineIndex::new(self.source),
            is_library: self.options.package.as_deref() == Some(LIBRARY),
            is_draft: program.is_draft,
        };
        beamtalk_core_erlang::emit(&program.methods, &settings)
    }

    pub fn parse(&self) -> Syntax {
        let Input::Method { class, side } = &self.input else { return beamtalk_syntax::parse(self.source) };
        match beamtalk_syntax::parse_method(self.source) {
            Ok(mut method) => {
                if *side == Side::Class {
                    method.side = Side::Class;
                }
                let name = Name { text: class.clone(), span: Span { end: method.span.start, ..method.span } };
                let standalones = vec![Standalone { class: ClassRef { package: None, name }, method }];
                (File { standalones, ..File::default() }, Vec::new())
            }
            Err(errors) => (File::default(), errors),
        }
    }

    fn context<'c>(&'c self, hierarchy: &'c dyn Hierarchy) -> Context<'c> {
        Context {
            hierarchy,
            environment: self.world,
            source: self.source,
            package: self.options.package.as_deref(),
            allow_primitives: self.allow_primitives,
            input: match self.input {
                Input::File => beamtalk_check::Input::File,
                Input::Repl => beamtalk_check::Input::Repl,
                Input::Method { .. } => beamtalk_check::Input::Method,
            },
        }
    }
}
