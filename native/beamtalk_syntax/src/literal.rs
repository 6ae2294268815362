//! The values of literal tokens and doc comments. A CRLF inside one stands for LF.

use num_bigint::BigInt;

use crate::error::SyntaxError;
use crate::limits::MAX_NAME_CHARS;

pub fn integer(text: &str) -> Result<BigInt, SyntaxError> {
    let (radix, digits) = text.split_once('r').unwrap_or(("10", text));
    let radix = radix.parse().ok().filter(|radix| (2..=36).contains(radix));
    let radix = radix.ok_or_else(|| SyntaxError::BadRadix(text.into()))?;
    BigInt::parse_bytes(digits.as_bytes(), radix).ok_or_else(|| SyntaxError::BadDigits { text: text.into(), radix })
}

pub fn float(text: &str) -> Result<f64, SyntaxError> {
    let value: f64 = text.parse().map_err(|_| SyntaxError::EmptyExponent(text.into()))?;
    if value.is_finite() { Ok(value) } else { Err(SyntaxError::FloatOverflow(text.into())) }
}

pub fn character(text: &str) -> char {
    match text {
        r"$\n" => '\n',
        r"$\t" => '\t',
        r"$\r" => '\r',
        _ => text.chars().next_back().unwrap_or('$'),
    }
}

pub fn symbol(text: &str) -> Result<String, SyntaxError> {
    let name = match text.strip_prefix("#'").and_then(|rest| rest.strip_suffix('\'')) {
        Some(quoted) => quoted.replace("''", "'").replace("\r\n", "\n"),
        None => text[1..].to_owned(),
    };
    if name.chars().count() > MAX_NAME_CHARS { Err(SyntaxError::NameTooLong) } else { Ok(name) }
}

/// The text of a string, or of a part of one, without the quote or brace at each end. A backslash that starts no
/// escape stays, so that `"\d"` serves as a pattern.
pub fn string(token: &str) -> String {
    let written = token.get(1..token.len().saturating_sub(1)).unwrap_or_default().replace("\r\n", "\n");
    let mut text = String::with_capacity(written.len());
    let mut chars = written.chars();
    while let Some(c) = chars.next() {
        match c {
            '"' => text.extend(chars.next()),
            '\\' => match chars.next() {
                Some('n') => text.push('\n'),
                Some('t') => text.push('\t'),
                Some('r') => text.push('\r'),
                Some(itself @ ('\\' | '{' | '}')) => text.push(itself),
                other => text.extend(std::iter::once(c).chain(other)),
            },
            _ => text.push(c),
        }
    }
    text
}

pub fn doc(comment: &str) -> String {
    let lines = comment.lines().map(|line| {
        let text = line.trim_start().trim_end_matches('\r').strip_prefix("///").unwrap_or_default();
        text.strip_prefix(' ').unwrap_or(text)
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// An indented example may follow its sentence directly, where Markdown wants an empty line between them.
pub fn doc_as_markdown(text: &str) -> String {
    let mut lines = Vec::new();
    let (mut after_prose, mut in_fence) = (false, false);
    for line in text.lines() {
        let is_example = line.starts_with("    ") || line.starts_with('\t');
        in_fence ^= line.starts_with("```");
        lines.extend((is_example && after_prose && !in_fence).then_some(""));
        lines.push(line);
        after_prose = !is_example && !line.is_empty();
    }
    lines.join("\n")
}
