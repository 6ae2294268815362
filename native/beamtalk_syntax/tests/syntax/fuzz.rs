//! Random and mutated programs: nothing panics, every error has a place, and every tree survives being printed.
//!
//! `FUZZ_CASES` and `FUZZ_SEED` make a longer or a different run.

use beamtalk_syntax::{Diagnostic, LineIndex, incomplete, parse, parse_method};

use crate::{library_sources, printer, tree};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "a", "b", "_", "A", "B", "self", "super", "nil", "true", "self.a", "a:", "at:", "p@A", "0", "-1", "2.5", "1e", "2r1",
    "$a", "$", "$\\", "#a", "#a:b:", "#+", "#'", "'", "\"", "\"a\"", "\"{", "}\"", "\\", "(", ")", "[", "]", "{", "}", "#(",
    "#[", "#{", "<<", ">>", "^", ";", ".", "...", "!", "|", ":", "::", ":=", "=>", "->", "=", ",", "+", "-", "/", "**", "==",
    "&", "#", "@", "@expect", "@primitive", "@intrinsic", "//", "///", "/*", "*/", "class", "sealed", "internal", "type",
    "subclass:", "A subclass: B", "native:", "handleScope:", "state:", "field:", "Protocol define: P", "extending:",
    "match: [", "when: [", "A >> a =>", "\n", "\n", "\n  ", "\n  ", "\n    ", "\r\n", "\t", "é", "\u{feff}", "\0", "😀",
];

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

fn fuzz(default_cases: u64, program: impl Fn(&mut fastrand::Rng) -> String) {
    let mut random = fastrand::Rng::with_seed(setting("FUZZ_SEED", 1));
    for _ in 0..setting("FUZZ_CASES", default_cases) {
        let source = program(&mut random);
        assert!(std::panic::catch_unwind(|| examine(&source)).is_ok(), "for the source {source:?}");
    }
}

fn examine(source: &str) {
    let (file, errors) = parse(source);
    incomplete(source);
    errors.iter().for_each(|error| assert_has_place(error, source));
    if let Err(errors) = parse_method(source) {
        assert!(!errors.is_empty());
        errors.iter().for_each(|error| drop(error.render("fuzz.bt", source)));
    }
    let printed = printer::file(&file);
    if file.broken.is_empty() {
        assert_eq!(tree(&printed), printed);
    }
}

fn assert_has_place(error: &Diagnostic, source: &str) {
    assert!(!error.span.text(source).is_empty(), "{error:?} marks nothing");
    let (line, column) = LineIndex::new(source).position(error.span.start);
    let rendered = error.render("fuzz.bt", source);
    assert!(rendered.contains(&format!("fuzz.bt:{line}:{column}\n")), "not at {line}:{column}: {rendered}");
}

fn piece(random: &mut fastrand::Rng) -> &'static str {
    PIECES[random.usize(..PIECES.len())]
}

#[test]
fn random_tokens() {
    fuzz(4000, |random| {
        let start = ["", "a ", "A subclass: B\n  ", "A subclass: B\n  a => ", "a match: ["][random.usize(..5)];
        let count = random.usize(1..12);
        (0..count).fold(start.to_owned(), |text, _| text + piece(random) + if random.u8(..4) == 0 { "" } else { " " })
    });
}

#[test]
fn mutated_library_classes() {
    let without_comments = |source: &String| {
        let lines = source.lines().filter(|line| !line.trim_start().starts_with("//") && !line.is_empty());
        lines.take(40).collect::<Vec<_>>().join("\n")
    };
    let sources: Vec<String> = library_sources().iter().map(without_comments).collect();
    fuzz(600, |random| {
        let mut source = sources[random.usize(..sources.len())].clone();
        for _ in 0..random.usize(1..4) {
            let start = source.floor_char_boundary(random.usize(..=source.len()));
            let end = source.floor_char_boundary(start + random.usize(..12));
            let replacement = match random.u8(..3) {
                0 => String::new(),
                1 => source[start..end].repeat(2),
                _ => piece(random).to_owned(),
            };
            source.replace_range(start..end, &replacement);
        }
        source
    });
}
