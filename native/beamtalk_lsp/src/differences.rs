//! The edits from one layout of a program to another.

use std::time::{Duration, Instant};

use beamtalk_syntax::ast::Span;
use beamtalk_syntax::lex;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

/// After this, the edits are still right but may not be the smallest.
const PATIENCE: Duration = Duration::from_millis(500);

/// Both texts are cut before each line that starts with the same token or comment in both. A diff of lines would
/// not do, since it takes neighbours that have all changed as one.
pub fn differences(old: &str, new: &str) -> Vec<(Span, String)> {
    let ((old_words, old_lines), (new_words, new_lines)) = (words(old), words(new));
    let diff = capture_diff_slices_deadline(Algorithm::Myers, &old_words, &new_words, Some(Instant::now() + PATIENCE));
    let kept =
        diff.iter().filter(|run| run.tag() == DiffTag::Equal).flat_map(|run| run.old_range().zip(run.new_range()));
    let inner = kept.filter_map(|(was, is)| old_lines[was].zip(new_lines[is]));
    let cuts = Vec::from_iter([(0, 0)].into_iter().chain(inner).chain([(old.len(), new.len())]));
    let pieces = cuts.windows(2).map(|pair| {
        let span = Span { start: pair[0].0 as u32, end: pair[1].0 as u32 };
        (span, &new[pair[0].1..pair[1].1])
    });
    pieces.filter(|(span, text)| span.text(old) != *text).map(|(span, text)| (span, text.into())).collect()
}

/// The tokens and comments, and for each that is the first on its line, where that line starts.
fn words(text: &str) -> (Vec<&str>, Vec<Option<usize>>) {
    let lexed = lex(text);
    let comments = lexed.trivia.comments.iter().map(|comment| comment.span);
    let mut spans = Vec::from_iter(lexed.tokens.iter().map(|token| token.span).chain(comments));
    spans.sort();
    let word = |span: Span| {
        let before = text[..span.start as usize].trim_end_matches([' ', '\t']);
        (span.text(text), before.ends_with('\n').then_some(before.len()))
    };
    spans.into_iter().map(word).unzip()
}
