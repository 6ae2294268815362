//! Statements that the debugger evaluates in a paused method.

use beamtalk_syntax::ast::{ClassRef, File, Method, Name, Param, Side, Signature, Span, Standalone};

/// The file's statements as a method of the class, with a parameter for each variable of the frame.
pub fn as_method(file: File, source: &str, (class, side): (&str, Side), variables: &[String]) -> File {
    let name = |text: &str| Name { text: text.to_owned(), span: Span::default() };
    let params = variables.iter().map(|variable| Param { name: name(variable), annotation: None }).collect();
    let signature =
        Signature { selector: name("$frame"), parts: Vec::new(), params, returns: None, span: Span::default() };
    let method = Method {
        doc: None,
        expects: Vec::new(),
        side,
        modifiers: Default::default(),
        signature,
        body: file.statements,
        span: Span { start: 0, end: source.len() as u32 },
    };
    let standalones = vec![Standalone { class: ClassRef { package: None, name: name(class) }, method }];
    File { standalones, broken: file.broken, ..File::default() }
}
