//! One diagnostic with everything, in each style.

use beamtalk_syntax::ast::Span;
use beamtalk_syntax::{Category, Code, Diagnostic, LineIndex, Place, Severity, Site, Style};

#[test]
fn every_style() {
    let source = "é := 1\né frob\n";
    let code = Code { name: "near-miss", category: Category::Dnu, severity: Severity::Hint };
    let elsewhere = Place { file: "b.bt".into(), start: (7, 3), end: (7, 3), excerpt: None };
    let report = Diagnostic::finding(code, "No such method", Span { start: 11, end: 15 })
        .with_label("sent here")
        .with_related(Site::Here(Span { start: 0, end: 2 }), "assigned here")
        .with_related(Site::Elsewhere(elsewhere), "declared here")
        .with_help("did you mean `from`?")
        .report("a.bt", &LineIndex::new(source));
    let styles = [Style::Full, Style::PlaceFirst, Style::Prompt, Style::Brief];
    insta::assert_snapshot!(styles.map(|style| report.render(style)).join("\n\n"));
}

#[test]
fn a_report_holds_little_of_a_long_line() {
    let source = format!("{0}~{0}", "é ".repeat(5000));
    let error = Diagnostic::error(Category::Syntax, "Stray", Span { start: 15000, end: 15001 });
    let report = error.report("a.bt", &LineIndex::new(&source));
    assert!(report.render(Style::Full).contains("a.bt:1:10001\n"));
    assert!(report.place.unwrap().excerpt.unwrap().text.len() < 2000);
}
