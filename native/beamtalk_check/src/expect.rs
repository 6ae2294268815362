//! `@expect`: which diagnostics each one silences, and where.

use beamtalk_syntax::ast::{Expect, Expr, ExprKind, File, Span, Statement};
use beamtalk_syntax::{Category, Diagnostic};

use crate::checker::Checker;
use crate::problem::Error;

/// What may follow `@expect`.
pub fn category_names() -> impl Iterator<Item = &'static str> {
    Category::EXPECTABLE.iter().map(|category| category.name()).chain(["all"])
}

impl Checker<'_> {
    pub fn expect(&mut self, Expect { category, .. }: &Expect) {
        if !category_names().any(|name| name == category.text) {
            self.report(Error::UnknownCategory(category.text.clone()), category.span);
        }
    }
}

pub struct Findings {
    /// Errors that leave nothing to compile, so no `@expect` silences them.
    pub fatal: Vec<Diagnostic>,
    /// Warnings, and errors that can be left to happen when the program runs.
    pub excusable: Vec<Diagnostic>,
}

/// The findings that no `@expect` in the file asks for, in the order of the source.
pub fn silence(file: &File, Findings { fatal, excusable: mut found }: Findings) -> Vec<Diagnostic> {
    if !found.is_empty() {
        let regions = expectations(file);
        found.retain(|found| !regions.iter().any(|(expect, region)| covers(expect, *region, found)));
    }
    found.extend(fatal);
    found.sort_by_key(|diagnostic| diagnostic.span.start);
    found.dedup();
    found
}

/// Each `@expect` with the source that it applies to.
pub fn expectations(file: &File) -> Vec<(&Expect, Span)> {
    Regions::of(file).0
}

pub fn covers(Expect { category, .. }: &Expect, region: Span, found: &Diagnostic) -> bool {
    // A comment or a period belongs to the code that it follows closely.
    let is_inside = match found.category {
        Category::Comment | Category::NeedlessPeriod => (region.start..=region.end + 1).contains(&found.span.start),
        _ => region.contains(found.span),
    };
    let is_of_types = category.text == "type" && matches!(found.category, Category::Dnu | Category::TypeAnnotation);
    is_inside && (category.text == "all" || category.text == found.category.name() || is_of_types)
}

#[derive(Default)]
struct Regions<'a>(Vec<(&'a Expect, Span)>);

impl<'a> Regions<'a> {
    fn of(file: &'a File) -> Self {
        let mut regions = Self::default();
        for field in file.classes.iter().flat_map(|class| &class.fields) {
            regions.0.extend(field.expects.iter().map(|expect| (expect, field.span)));
            field.default.iter().for_each(|default| regions.add_blocks(default));
        }
        let members = file.classes.iter().flat_map(|class| &class.methods);
        for method in members.chain(file.standalones.iter().map(|standalone| &standalone.method)) {
            regions.0.extend(method.expects.iter().map(|expect| (expect, method.span)));
            regions.add_body(&method.body, Vec::new());
        }
        regions.add_body(&file.statements, declarations(file));
        regions
    }

    fn add_body(&mut self, body: &'a [Statement], declarations: Vec<Span>) {
        self.add_statements(body, declarations);
        body.iter().filter_map(Statement::as_expr).for_each(|expr| self.add_blocks(expr));
    }

    fn add_blocks(&mut self, expr: &'a Expr) {
        expr.walk(&mut |inner| {
            if let ExprKind::Block(block) = &inner.kind {
                self.add_statements(&block.body, Vec::new());
            }
        });
    }

    /// At the top level, what comes after an `@expect` may be one of the `declarations`.
    fn add_statements(&mut self, statements: &'a [Statement], declarations: Vec<Span>) {
        let mut targets = declarations;
        targets.extend(statements.iter().filter_map(Statement::as_expr).map(|expr| expr.span));
        targets.sort();
        for statement in statements {
            if let Statement::Expect(expect) = statement {
                let next = targets.get(targets.partition_point(|target| target.start < expect.span.end));
                self.0.extend(next.map(|target| (expect, *target)));
            }
        }
    }
}

fn declarations(file: &File) -> Vec<Span> {
    let headers = file.classes.iter().map(|class| class.header);
    let standalones = file.standalones.iter().map(|standalone| standalone.class.span().to(standalone.method.span));
    let protocols = file.protocols.iter().map(|protocol| protocol.span);
    headers.chain(standalones).chain(protocols).chain(file.aliases.iter().map(|alias| alias.span)).collect()
}
