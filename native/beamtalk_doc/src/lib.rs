//! A static site for a package: an index with a search box, and a page for each class. No source is run.

mod entries;
mod markup;

use std::collections::BTreeMap;

use beamtalk_syntax::BYTE_ORDER_MARK;
use entries::{Entry, Section};
use markup::{doc_comment, escaped, highlighted, markdown};

struct Site<'a> {
    title: &'a str,
    entries: BTreeMap<String, Entry>,
}

/// Each file's name and text. A page of `prose` is the name of a Markdown file, without `.md`, and its text.
pub fn site(title: &str, sources: &[&str], prose: &[(&str, &str)]) -> Vec<(String, String)> {
    let mut found: Vec<Entry> =
        sources.iter().flat_map(|source| entries::of_file(&beamtalk_syntax::parse(source).0, source)).collect();
    found.sort_by_key(|entry| entry.header.is_empty());
    let mut site = Site { title, entries: BTreeMap::new() };
    for entry in found {
        match site.entries.get_mut(&entry.name) {
            Some(declared) => declared.members.extend(entry.members),
            None => drop(site.entries.insert(entry.name.clone(), entry)),
        }
    }
    let classes = site.entries.values().map(|entry| (format!("classes/{}.html", entry.name), site.class_page(entry)));
    let guides = prose.iter().map(|(name, text)| {
        let body = markdown(text.trim_start_matches(BYTE_ORDER_MARK));
        (format!("guide/{name}.html"), site.page(name, &"../".repeat(name.split('/').count()), &body))
    });
    let assets = [("style.css", include_str!("style.css")), ("search.js", include_str!("search.js"))];
    let assets = assets.map(|(name, text)| (name.to_owned(), text.to_owned()));
    [("index.html".to_owned(), site.index(prose))].into_iter().chain(classes).chain(guides).chain(assets).collect()
}

impl Site<'_> {
    fn page(&self, heading: &str, root: &str, body: &str) -> String {
        let (heading, title) = (escaped(heading), escaped(self.title));
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{heading} · {title}</title>\n<link rel=\"stylesheet\" href=\"{root}style.css\">\n\
             <nav><a href=\"{root}index.html\">{title}</a>\n<form action=\"{root}index.html\">\
             <input type=\"search\" name=\"q\" placeholder=\"Search\" aria-label=\"Search\"></form></nav>\n\
             <main>\n{body}</main>\n</html>\n"
        )
    }

    fn index(&self, prose: &[(&str, &str)]) -> String {
        let mut body = format!("<h1>{}</h1>\n<ul id=\"index\">\n", escaped(self.title));
        for (name, _) in prose {
            let mut address = String::new();
            pulldown_cmark_escape::escape_href(&mut address, name).expect("a String takes any text");
            let address = address.replace('#', "%23").replace('?', "%3F");
            body += &format!("<li><a href=\"guide/{address}.html\">{}</a></li>\n", escaped(name));
        }
        for Entry { name, doc, members, .. } in self.entries.values() {
            let prose = doc.lines().take_while(|line| !line.is_empty() && !line.starts_with("    "));
            let summary = markdown(&prose.collect::<Vec<_>>().join("\n"));
            body += &format!("<li><a href=\"classes/{name}.html\">{name}</a>{summary}</li>\n");
            for member in members {
                let side = if member.section == Section::ClassMethods { " class" } else { "" };
                body += &format!(
                    "<li class=\"member\" hidden><a href=\"classes/{name}.html#{}\">{name}{side} &gt;&gt; {}</a></li>\n",
                    member.anchor(),
                    escaped(&member.name)
                );
            }
        }
        body += "</ul>\n<p id=\"nothing\" hidden>Nothing has that name.</p>\n<script src=\"search.js\"></script>\n";
        self.page("Index", "", &body)
    }

    fn link(&self, name: &str) -> String {
        if self.entries.contains_key(name) { format!("<a href=\"{name}.html\">{name}</a>") } else { escaped(name) }
    }

    fn hierarchy(&self, entry: &Entry) -> String {
        let parent = |name: &&str| self.entries.get(*name)?.superclass.as_deref();
        // Sources that are not compiled may be each other's superclass.
        let ancestors = std::iter::successors(entry.superclass.as_deref(), parent).take(self.entries.len());
        let children = self.entries.values().filter(|other| other.superclass.as_ref() == Some(&entry.name));
        let line = |label: &str, names: Vec<&str>| {
            let links: Vec<String> = names.iter().map(|name| self.link(name)).collect();
            if links.is_empty() { String::new() } else { format!("<p>{label} {}</p>\n", links.join(", ")) }
        };
        line("Inherits from", ancestors.collect()) + &line("Subclasses:", children.map(|it| &*it.name).collect())
    }

    fn class_page(&self, entry: &Entry) -> String {
        let mut body = format!("<h1>{}</h1>\n", entry.name);
        body += &match entry.header.as_str() {
            "" => "<p>Methods that this package adds to the class.</p>\n".to_owned(),
            header => format!("<pre><code>{}</code></pre>\n", highlighted(header)),
        };
        body += &(self.hierarchy(entry) + &doc_comment(&entry.doc));
        for section in Section::ALL {
            for (place, member) in entry.members.iter().filter(|member| member.section == section).enumerate() {
                if place == 0 {
                    body += &format!("<h2>{}</h2>\n", section.title());
                }
                let (anchor, signature) = (member.anchor(), highlighted(&member.signature));
                body += &format!("<h3 id=\"{anchor}\"><code>{signature}</code></h3>\n{}", doc_comment(&member.doc));
            }
        }
        self.page(&entry.name, "../", &body)
    }
}
