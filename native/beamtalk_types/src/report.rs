//! A source's findings: those of its declarations and bodies, less what is expected or said already.

use beamtalk_check::{covers, expectations};
use beamtalk_syntax::ast::{ExprKind, Span};
use beamtalk_syntax::{Category, Diagnostic};

use crate::checker::Checker;
use crate::codes::STALE_EXPECT;
use crate::sources::for_each_expr;
use crate::{Source, declarations, infer};

/// An `@expect` of one of these is stale if it silences nothing.
const WATCHED: [Category; 4] = [Category::Dnu, Category::Type, Category::TypeAnnotation, Category::Sendability];

impl<'a> Checker<'a> {
    /// In the order of the source, with `@expect` applied. The compiler's own diagnostics are not among them.
    pub fn findings(&self, source: &'a Source) -> Vec<Diagnostic> {
        let resolved = self.resolved(source);
        let (unit, file) = (&resolved.unit, &source.file);
        let mut found = declarations::check(self, source);
        let mut unjudged: Vec<Span> = file.broken.clone();
        for (class, method) in source.methods() {
            let body = self.body(source, class, method);
            found.extend(body.findings.iter().cloned());
            let is_unjudged = body.is_abandoned || body.is_lenient || self.descends(class, "TestCase");
            unjudged.extend(is_unjudged.then_some(method.span));
        }
        for class in &unit.classes {
            found.extend(
                class.fields.iter().flat_map(|field| infer::default(self, source, class.syntax, field).findings),
            );
        }
        found.extend(infer::statements(self, source, &unit.statements).findings);
        let expected = expectations(file);
        if found.is_empty() && expected.is_empty() {
            return found;
        }

        let meant_to_fail = meant_to_fail(source);
        let beamtalk_check::Findings { fatal, excusable } = beamtalk_check::check(unit);
        found.retain(|finding| {
            let is_said = fatal.iter().chain(&excusable).any(|other| says_the_same(other, finding));
            !is_said
                && !file.is_broken_at(finding.span)
                && !meant_to_fail.iter().any(|block| block.contains(finding.span))
        });
        unjudged.extend(meant_to_fail);
        let stale = expected.iter().filter(|(expect, region)| {
            WATCHED.iter().any(|category| category.name() == expect.category.text)
                && !source.has_syntax_errors
                && !unjudged.iter().any(|span| span.contains(*region))
                && !found.iter().chain(&excusable).any(|each| covers(expect, *region, each))
        });
        let stale: Vec<Diagnostic> = stale
            .map(|(expect, _)| {
                let message = format!("This `@expect {}` silences nothing", expect.category.text);
                let finding = Diagnostic::finding(STALE_EXPECT, message, expect.span).with_help("remove it");
                finding.with_fix("Remove the @expect", [(with_space_after(expect.span, &source.text), String::new())])
            })
            .collect();
        found.retain(|finding| !expected.iter().any(|(expect, region)| covers(expect, *region, finding)));
        found.extend(stale);
        found.sort_by_key(|finding| finding.span.start);
        found.dedup();
        found
    }
}

/// The blocks that are given to `should:raise:`.
fn meant_to_fail(source: &Source) -> Vec<Span> {
    let mut blocks = Vec::new();
    for_each_expr(&source.file, &mut |expr| {
        let messages = match &expr.kind {
            ExprKind::Send(_, message) => std::slice::from_ref(message),
            ExprKind::Cascade(_, messages) => messages,
            _ => return,
        };
        blocks.extend(
            messages.iter().filter(|each| each.selector.text == "should:raise:").map(|each| each.arguments[0].span),
        );
    });
    blocks
}

fn says_the_same(other: &Diagnostic, finding: &Diagnostic) -> bool {
    let is_about_types =
        other.is_error() || matches!(other.category, Category::Dnu | Category::Type | Category::TypeAnnotation);
    is_about_types && other.span.contains(finding.span)
}

fn with_space_after(span: Span, text: &str) -> Span {
    let rest = &text[span.end as usize..];
    Span { end: span.end + (rest.len() - rest.trim_start().len()) as u32, ..span }
}
