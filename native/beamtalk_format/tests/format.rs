//! The formatter, through its public functions alone.

use std::path::{Path, PathBuf};

use beamtalk_format::{format, is_same_program};
use beamtalk_syntax::{lex, with_whole_strings};

fn files(folder: &Path, suffix: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(files(&path, suffix));
        } else if path.to_string_lossy().ends_with(suffix) {
            found.push(path);
        }
    }
    found.sort();
    found
}

fn sources(folder: &str, suffix: &str) -> Vec<(PathBuf, String)> {
    let paths = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), suffix);
    assert!(!paths.is_empty());
    paths.into_iter().map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

#[track_caller]
fn formatted(source: &str) -> String {
    let result = format(source).unwrap_or_else(|errors| panic!("{}\n{source}", errors[0].render("test.bt", source)));
    assert!(is_same_program(source, &result));
    assert_eq!(format(&result).as_ref(), Ok(&result), "a second run changed what came from:\n{source}");
    result
}

#[test]
fn each_case_in_every_saved_form() {
    for (path, source) in sources("tests/cases", ".in.bt") {
        let expected = std::fs::read_to_string(path.to_string_lossy().replace(".in.bt", ".out.bt")).unwrap();
        assert_eq!(formatted(&source), expected, "{path:?}");
        let windows = |text: &str| format!("\u{feff}{}", text.replace("\r\n", "\n").replace('\n', "\r\n"));
        assert_eq!(formatted(&windows(source.trim_end())), windows(&expected), "{path:?}");
    }
}

#[test]
fn a_file_without_code() {
    assert_eq!(["", " \n\n", "\u{feff}", "\n//a"].map(formatted), ["", "", "\u{feff}", "// a\n"]);
}

#[test]
fn a_syntax_error_is_refused() {
    assert_eq!(format("A >> a => (1").unwrap_err()[0].message, "Expected ')' to close the parenthesis, found <eof>");
}

#[test]
fn a_different_program_is_noticed() {
    let original = "/// Doc.\nA >> a => b c. d // Note.\n";
    for (part, other) in [("c. d", "c d"), ("b c", "(b c)"), ("// Note.", ""), ("Doc.\n", "Doc.\n\n"), ("=>", "")] {
        assert!(!is_same_program(original, &original.replace(part, other)), "{other}");
    }
}

/// Laying out each level twice, once to measure it, would never end.
#[test]
fn deep_nesting() {
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(150), close.repeat(150));
    let shapes = [("a do: [", "]"), ("#{1 => ", "}"), ("a ++ (", ")"), ("a b; c; d: (", ")"), ("a /**/ b: [", "]")];
    let run = move || shapes.map(|(open, close)| formatted(&nested(open, close)));
    std::thread::Builder::new().stack_size(256 << 20).spawn(run).unwrap().join().unwrap();
}

/// Comments, blank lines and spaces go between random tokens of real classes. `FUZZ_CASES` makes a longer run.
#[test]
fn disturbed_classes_keep_their_tree_and_comments_and_settle_at_once() {
    const INSERTS: [&str; 10] = [
        "   ",
        " /* a */ ",
        " /* b\n c */ ",
        " //d \n      ",
        " /// e\n      ",
        "\n\n      ",
        "\n      // f\n\n      ",
        "\n  ///g\n  ",
        "\n/// h\n\n  ",
        "\n\t\t\t\t",
    ];
    let all = [sources("../../stdlib", ".bt"), sources("tests/cases", ".bt")].concat();
    let cases = std::env::var("FUZZ_CASES").map_or(300, |count| count.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    let mut sound = 0;
    for _ in 0..cases {
        let whole = &all[random.usize(..all.len())].1;
        let mut source = whole.lines().take(120).collect::<Vec<_>>().join("\n");
        let tokens = with_whole_strings(lex(&source).tokens);
        let mut places: Vec<_> = (0..random.usize(1..6)).filter_map(|_| random.choice(&tokens)).collect();
        places.sort_by_key(|token| std::cmp::Reverse(token.span));
        for token in places {
            source.insert_str(token.span.end as usize, INSERTS[random.usize(..INSERTS.len())]);
        }
        if beamtalk_syntax::parse(&source).1.is_empty() {
            let result = formatted(&source);
            assert!(!result.lines().any(|line| line.ends_with([' ', '\t']) && !line.ends_with("$ ")), "{result}");
            sound += 1;
        }
    }
    assert!(sound > cases / 2);
}
