//! The entry points for tools, which need the syntax alone. `beamtalk_syntax.erl` describes the answers.
//!
//! A name from the source is always a binary here: half-typed ones must not become atoms.

use std::time::Duration;

use beamtalk_ide::{Expected, LineRole, Opening, Origin, Receiver};
use beamtalk_syntax::LineIndex;
use beamtalk_syntax::ast::Span;
use rustler::types::atom::{error, ok};
use rustler::{Atom, Binary, Encoder, Env, Error, NifResult, Term};

use crate::diagnostics::Source;
use crate::guarded;
use crate::stack::Stack;
use crate::terms::{atom, encode};

rustler::atoms! { opening, class_names, line_roles, member_end }

/// After this, a diff is still right but may not be the shortest.
const DIFF_PATIENCE: Duration = Duration::from_secs(2);

/// For a source that is lexed in well under a millisecond.
#[rustler::nif]
fn scan_small<'a>(goal: Term<'a>, source: Binary) -> NifResult<Term<'a>> {
    scan(goal, &String::from_utf8_lossy(&source))
}

#[rustler::nif(schedule = "DirtyCpu")]
fn scan_large<'a>(goal: Term<'a>, source: Binary) -> NifResult<Term<'a>> {
    scan(goal, &String::from_utf8_lossy(&source))
}

fn scan<'a>(goal: Term<'a>, source: &str) -> NifResult<Term<'a>> {
    let env = goal.get_env();
    Ok(if opening() == goal {
        atom(env, opening_name(beamtalk_ide::opening(source)))
    } else if class_names() == goal {
        Vec::from_iter(beamtalk_ide::class_names(source)).encode(env)
    } else if line_roles() == goal {
        Vec::from_iter(beamtalk_ide::line_roles(source).into_iter().map(|role| atom(env, role_name(role)))).encode(env)
    } else {
        let (tag, offset): (Atom, usize) = goal.decode()?;
        let end = (tag == member_end()).then(|| beamtalk_ide::member_end(source, offset)).ok_or(Error::BadArg)?;
        (end.terminator, end.comments).encode(env)
    })
}

fn opening_name(opening: Opening) -> &'static str {
    match opening {
        Opening::Empty => "empty",
        Opening::Comment => "comment",
        Opening::Doc => "doc",
        Opening::Class => "class",
        Opening::Protocol => "protocol",
        Opening::Patch => "patch",
        Opening::Method => "method",
        Opening::Continuation => "continuation",
        Opening::Statement => "statement",
    }
}

fn role_name(role: LineRole) -> &'static str {
    match role {
        LineRole::Preamble => "preamble",
        LineRole::Literal => "literal",
        LineRole::Closer => "closer",
        LineRole::Code => "code",
    }
}

#[rustler::nif(schedule = "DirtyCpu")]
fn complete<'a>(env: Env<'a>, bytes: Binary, offset: usize) -> Term<'a> {
    let source = String::from_utf8_lossy(&bytes);
    let completion = Stack::for_source(&bytes).run(|| beamtalk_ide::complete(&source, offset));
    let choice = |(Receiver { origin, selectors, .. }, typed)| match origin {
        Origin::Instance(class) => Some(((atom(env, "instance"), class), selectors, typed)),
        Origin::Name(name) => Some(((atom(env, "name"), name), selectors, typed)),
        Origin::Other => None,
    };
    let expected = match completion.expected {
        Expected::Nothing => atom(env, "nothing"),
        Expected::Type => atom(env, "type"),
        Expected::Operand(locals) => (atom(env, "operand"), locals).encode(env),
        Expected::Field(class) => (atom(env, "field"), class).encode(env),
        Expected::Selector(choices) => {
            (atom(env, "selector"), Vec::from_iter(choices.into_iter().filter_map(choice))).encode(env)
        }
    };
    (completion.word.text(&source), expected).encode(env)
}

#[rustler::nif(schedule = "DirtyCpu")]
fn format<'a>(env: Env<'a>, bytes: Binary, file: &str) -> Term<'a> {
    let source = Source::new(file, &bytes);
    let outcome = match source.encoding_error() {
        Some(problem) => Err(vec![problem]),
        None => Stack::for_source(&bytes).run(|| guarded(|| beamtalk_format::format(&source.text))),
    };
    match outcome {
        Ok(text) => (ok(), text).encode(env),
        Err(found) => (error(), encode(env, &source.describe(&found))).encode(env),
    }
}

#[rustler::nif(schedule = "DirtyCpu")]
fn unified_diff(old: &str, new: &str, file: &str) -> String {
    let diff = similar::TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(old, new);
    diff.unified_diff().header(&format!("a/{file}"), &format!("b/{file}")).to_string()
}

#[rustler::nif(schedule = "DirtyCpu")]
fn nearest(name: Binary, candidates: Vec<&str>) -> Option<String> {
    beamtalk_syntax::nearest(&String::from_utf8_lossy(&name), candidates.into_iter())
}

type Position = (u32, u32);

#[rustler::nif(schedule = "DirtyCpu")]
fn edited(source: &str, edits: Vec<(Position, Position, String)>) -> String {
    let lines = LineIndex::new(source);
    let span = |start: Position, end: Position| Span {
        start: lines.offset(start.0, start.1),
        end: lines.offset(end.0, end.1),
    };
    beamtalk_syntax::edited(
        source,
        &Vec::from_iter(edits.into_iter().map(|(start, end, text)| (span(start, end), text))),
    )
}

#[rustler::nif(schedule = "DirtyCpu")]
fn site(title: &str, sources: Vec<&str>, prose: Vec<(&str, &str)>) -> Vec<(String, String)> {
    let longest = sources.iter().max_by_key(|source| source.len()).unwrap_or(&"");
    Stack::for_source(longest.as_bytes()).run(|| beamtalk_doc::site(title, &sources, &prose))
}
