//! A file means the same however an editor saves it.

use beamtalk_syntax::{LineIndex, parse};

use crate::{library_sources, tree};

const SAVES: [fn(&str) -> String; 4] = [
    |source| source.replace('\n', "\r\n"),
    |source| format!("\u{feff}{source}"),
    |source| source.replace("\n    ", "\n\t\t").replace("\n  ", "\n\t"),
    |source| source.trim_end().to_owned(),
];

#[test]
fn the_library_gives_the_same_trees() {
    for source in library_sources() {
        let clean = tree(&source);
        for save in SAVES {
            assert_eq!(tree(&save(&source)), clean);
        }
    }
}

#[test]
fn line_ends_inside_literals_and_docs_are_line_feeds() {
    let source = "/// é\n/// b\nA >> a => #(\"x\ny{1}\n\", #'x\ny', $\n)\n";
    let doc = |source: &str| parse(source).0.standalones[0].method.doc.clone().map(|doc| doc.text);
    for save in SAVES {
        assert_eq!(tree(&save(source)), tree(source));
        assert_eq!(doc(&save(source)).as_deref(), Some("é\nb"));
    }
}

#[test]
fn errors_have_the_same_place_and_text() {
    for (source, place) in [("\"é→\" + ]\n", (1, 8)), ("1\n\"é\" size + // ñ\n", (2, 10)), ("1\n\"open\n", (2, 1))]
    {
        let report = |source: &str| {
            let error = &parse(source).1[0];
            (LineIndex::new(source).position(error.span.start), error.render("test.bt", source))
        };
        assert_eq!(report(source).0, place);
        for save in SAVES {
            assert_eq!(report(&save(source)), report(source));
        }
    }
}
