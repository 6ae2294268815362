//! Users' text as HTML. Whatever it holds, it stays text.

use beamtalk_syntax::token::Kind;
use pulldown_cmark::{CodeBlockKind, CowStr, Event, Options, Parser, Tag, TagEnd, html};

pub fn escaped(text: &str) -> String {
    let mut out = String::new();
    pulldown_cmark_escape::escape_html(&mut out, text).expect("a String takes any text");
    out
}

pub fn highlighted(code: &str) -> String {
    let lexed = beamtalk_syntax::lex(code);
    let tokens = lexed.tokens.iter().filter_map(|token| Some((token.span, style(token.kind)?)));
    let mut styled: Vec<_> = tokens.chain(lexed.trivia.comments.iter().map(|it| (it.span, "comment"))).collect();
    styled.sort_unstable();
    let mut out = String::new();
    let mut done = 0;
    for (span, style) in styled {
        out += &escaped(&code[done..span.start as usize]);
        out += &format!("<span class=\"{style}\">{}</span>", escaped(span.text(code)));
        done = span.end as usize;
    }
    out + &escaped(&code[done..])
}

fn style(kind: Kind) -> Option<&'static str> {
    Some(match kind {
        Kind::Upper => "class",
        Kind::Keyword => "keyword",
        Kind::SelfWord | Kind::Super | Kind::Nil | Kind::Boolean | Kind::Field => "reserved",
        Kind::Integer | Kind::Float | Kind::Character | Kind::Symbol => "literal",
        Kind::String | Kind::StringStart | Kind::StringMiddle | Kind::StringEnd => "string",
        _ => return None,
    })
}

pub fn doc_comment(text: &str) -> String {
    markdown(&beamtalk_syntax::doc_as_markdown(text))
}

pub fn markdown(text: &str) -> String {
    let mut example: Option<String> = None;
    let events = Parser::new_ext(text, Options::ENABLE_TABLES).filter_map(|event| match event {
        Event::Start(Tag::CodeBlock(ref kind)) => {
            let is_foreign =
                matches!(kind, CodeBlockKind::Fenced(name) if !name.is_empty() && !name.starts_with("beamtalk"));
            example = (!is_foreign).then(String::new);
            Some(Event::Html("<pre><code>".into()))
        }
        Event::End(TagEnd::CodeBlock) => {
            Some(Event::Html(format!("{}</code></pre>\n", highlighted(&example.take().unwrap_or_default())).into()))
        }
        Event::Text(text) if example.is_some() => {
            example.as_mut()?.push_str(&text);
            None
        }
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Start(Tag::Link { link_type, dest_url, title, id }) => {
            Some(Event::Start(Tag::Link { link_type, dest_url: address(&dest_url), title, id }))
        }
        Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
            Some(Event::Start(Tag::Image { link_type, dest_url: address(&dest_url), title, id }))
        }
        other => Some(other),
    });
    let mut out = String::new();
    html::push_html(&mut out, with_anchors(events.collect()).into_iter());
    out
}

/// Each heading gets the anchor that it has on the usual code hosts, so that links to it work here too.
fn with_anchors(mut events: Vec<Event>) -> Vec<Event> {
    let mut words = String::new();
    for event in events.iter_mut().rev() {
        match event {
            Event::End(TagEnd::Heading(_) | TagEnd::Paragraph | TagEnd::Item | TagEnd::TableCell) => words.clear(),
            Event::Text(text) | Event::Code(text) => words = text.to_lowercase() + &words,
            Event::Start(Tag::Heading { id, .. }) => {
                let anchor = words.replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "");
                *id = Some(anchor.into());
            }
            _ => {}
        }
    }
    events
}

/// A link to a prose page leads to its HTML, and one that could run code leads nowhere.
fn address(written: &str) -> CowStr<'static> {
    let (path, fragment) = written.split_at(written.find('#').unwrap_or(written.len()));
    match (path.split_once(':'), path.strip_suffix(".md")) {
        (Some(("http" | "https" | "mailto", _)), _) | (None, None) => written.to_owned().into(),
        (None, Some(stem)) => format!("{stem}.html{fragment}").into(),
        (Some(_), _) => "".into(),
    }
}
