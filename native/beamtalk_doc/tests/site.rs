use std::collections::HashMap;

const SHAPE: &str = "/// Has an <b>area</b> & [a trap](javascript:alert(1)).\n///     Shape new area  // => 0 < 1\n\
    Value subclass: Shape\n  /// In metres.\n  field: side = \"</code>\"\n  < other :: Shape -> Boolean => true\n  \
    internal secret => 1\n  class unit => self new\n";

fn site() -> HashMap<String, String> {
    let sources = [SHAPE, "Shape subclass: Square", "Shape >> added => 1", "internal Object subclass: Hidden"];
    let prose = [("a \"b\"#", "# Start with `at:put:`\n<script>x</script>\n\n[next](next.md#top)")];
    beamtalk_doc::site("<shop>", &sources, &prose).into_iter().collect()
}

#[test]
fn a_page_has_the_hierarchy_the_members_and_highlighted_examples() {
    let site = site();
    let page = &site["classes/Shape.html"];
    for part in [
        "Subclasses: <a href=\"Square.html\">",
        "id=\"class-unit\"",
        "id=\"-3c\"",
        "id=\"added\"",
        "<pre><code><span class=\"class\">Shape</span> new area",
        "In metres.",
    ] {
        assert!(page.contains(part), "no {part} in {page}");
    }
    assert!(site["classes/Square.html"].contains("Inherits from <a href=\"Shape.html\">Shape</a>, Value"));
    assert!(site["index.html"].contains("classes/Shape.html#class-unit"));
    assert!(!page.contains("secret") && !site.contains_key("classes/Hidden.html"));
}

#[test]
fn text_stays_text() {
    let site = site();
    for (name, page) in site.iter().filter(|(name, _)| name.ends_with(".html")) {
        for markup in ["<b>", "<shop>", "javascript:", "<script>", "\"</code>", "\"b\""] {
            assert!(!page.contains(markup), "{markup} in {name}");
        }
    }
    assert!(site["classes/Shape.html"].contains("&lt;b&gt;area"));
    assert!(site["guide/a \"b\"#.html"].contains("href=\"next.html#top\""));
    assert!(site["guide/a \"b\"#.html"].contains("<h1 id=\"start-with-atput\">"));
    assert!(site["index.html"].contains("guide/a%20%22b%22%23.html"));
}
