//! What takes a pass over a text's bytes, or Unicode's tables, whose version then does not depend on OTP's.

use rustler::{Binary, Encoder, Env, NewBinary, NifResult, NifUnitEnum, Term};
use unicode_segmentation::UnicodeSegmentation;

#[derive(NifUnitEnum)]
enum Question {
    Kind,
    GraphemeCount,
    GraphemeStarts,
    Lowercase,
    Uppercase,
}

#[derive(NifUnitEnum)]
enum Kind {
    /// Each byte is a grapheme.
    Plain,
    Text,
    Bytes,
}

#[rustler::nif]
fn examine_small<'a>(env: Env<'a>, question: Question, bytes: Binary<'a>) -> NifResult<Term<'a>> {
    examine(env, &question, &bytes)
}

#[rustler::nif(schedule = "DirtyCpu")]
fn examine_large<'a>(env: Env<'a>, question: Question, bytes: Binary<'a>) -> NifResult<Term<'a>> {
    examine(env, &question, &bytes)
}

fn examine<'a>(env: Env<'a>, question: &Question, bytes: &[u8]) -> NifResult<Term<'a>> {
    let text = || str::from_utf8(bytes).map_err(|_| rustler::Error::BadArg);
    Ok(match question {
        Question::Kind => kind(bytes).encode(env),
        Question::GraphemeCount => starts(text()?).count().encode(env),
        Question::GraphemeStarts => {
            u32::try_from(bytes.len()).map_err(|_| rustler::Error::RaiseAtom("system_limit"))?;
            binary(env, &starts(text()?).flat_map(|start| (start as u32).to_be_bytes()).collect::<Vec<_>>())
        }
        Question::Lowercase => text()?.to_lowercase().encode(env),
        Question::Uppercase => text()?.to_uppercase().encode(env),
    })
}

pub fn binary<'a>(env: Env<'a>, bytes: &[u8]) -> Term<'a> {
    let mut binary = NewBinary::new(env, bytes.len());
    binary.copy_from_slice(bytes);
    binary.into()
}

fn kind(bytes: &[u8]) -> Kind {
    match str::from_utf8(bytes) {
        Ok(text) if text.is_ascii() && !(bytes.contains(&b'\r') && text.contains("\r\n")) => Kind::Plain,
        Ok(_) => Kind::Text,
        Err(_) => Kind::Bytes,
    }
}

pub fn starts(text: &str) -> impl Iterator<Item = usize> {
    let within = |start: &usize| *start < text.len();
    std::iter::successors(Some(0).filter(within), move |start| Some(start + first_size(&text[*start..])).filter(within))
}

fn first_size(text: &str) -> usize {
    let mut characters = text.chars();
    match characters.next() {
        Some(first) if stands_alone(first) && characters.next().is_none_or(stands_alone) => first.len_utf8(),
        _ => text.graphemes(true).next().map_or(0, str::len),
    }
}

/// No rule joins two of these: Latin, Greek and Cyrillic letters and Chinese characters, without combining marks.
fn stands_alone(character: char) -> bool {
    matches!(character, '\0'..='\u{C}' | '\u{E}'..'\u{300}' | '\u{370}'..'\u{483}' | '\u{4E00}'..'\u{A000}')
}

/// Reads no further than it has to.
#[rustler::nif]
fn first_grapheme_size(bytes: Binary) -> usize {
    let mut window = 16;
    loop {
        let head = bytes[..window.min(bytes.len())].utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let size = first_size(head);
        if size < head.len() || window >= bytes.len() {
            return size;
        }
        window *= 2;
    }
}

/// Where `part` starts, if it lies in the very memory of the text `whole` and cuts no character of it.
#[rustler::nif]
fn offset_in_text(part: Binary, whole: Binary) -> Option<usize> {
    let offset = part.as_ptr().addr().checked_sub(whole.as_ptr().addr())?;
    let is_boundary = |at: usize| whole.get(at).map_or(at == whole.len(), |byte| byte & 0xC0 != 0x80);
    (is_boundary(offset) && is_boundary(offset + part.len())).then_some(offset)
}

/// How many of these grapheme starts lie before the offset.
#[rustler::nif]
fn starts_before(starts: Binary, offset: u64) -> usize {
    starts.as_chunks().0.partition_point(|start| u64::from(u32::from_be_bytes(*start)) < offset)
}
