//! Documents that know their own size, so that no rule has to print a part to learn whether it is tall.
//!
//! `pretty` prints them. Its own groups would not do: they look ahead only as far as the next group, and never stay
//! flat around a forced line break. So each group here decides by its column and by the width of what follows it.

use std::rc::Rc;

use pretty::{Arena, Doc, DocAllocator, DocBuilder};

/// In bytes.
pub const WIDTH: usize = 80;
const INDENT: isize = 2;
/// Takes away any indent.
const TO_MARGIN: isize = isize::MIN / 2;

#[derive(Clone)]
pub struct Layout<'a> {
    node: Rc<Node<'a>>,
    size: Size,
}

enum Node<'a> {
    Text(&'a str),
    Line,
    Concat(Vec<Layout<'a>>),
    Nest(isize, Layout<'a>),
    Group { flat: Layout<'a>, broken: Layout<'a> },
}

/// With every group flat.
#[derive(Clone, Copy, Default)]
struct Size {
    first_line: usize,
    bytes: usize,
    /// The line breaks that an indent follows.
    indented_lines: usize,
    has_break: bool,
    has_group: bool,
}

impl Size {
    /// The width up to the first forced break, if `after` bytes follow on the same line.
    fn reach(self, after: usize) -> usize {
        if self.has_break { self.first_line } else { self.first_line + after }
    }

    fn then(self, next: Size) -> Size {
        Size {
            first_line: self.reach(next.first_line),
            bytes: self.bytes + next.bytes,
            indented_lines: self.indented_lines + next.indented_lines,
            has_break: self.has_break || next.has_break,
            has_group: self.has_group || next.has_group,
        }
    }
}

macro_rules! concat_of {
    ($($part:expr),* $(,)?) => { $crate::layout::Layout::concat([$($crate::layout::Layout::from($part)),*]) };
}
pub(crate) use concat_of;

/// Any later lines keep the indentation that they have.
impl<'a> From<&'a str> for Layout<'a> {
    fn from(text: &'a str) -> Self {
        let Some((earlier, last)) = text.rsplit_once('\n') else { return Self::word(text) };
        let lines = earlier.split('\n').map(|line| line.strip_suffix('\r').unwrap_or(line)).chain([last]);
        let lines = Self::join(lines.map(Self::word), &Self::line());
        let size = Size { indented_lines: 0, ..lines.size };
        Self { node: Rc::new(Node::Nest(TO_MARGIN, lines)), size }
    }
}

impl<'a> Layout<'a> {
    fn word(text: &'a str) -> Self {
        let size = Size { first_line: text.len(), bytes: text.len(), ..Size::default() };
        Self { node: Rc::new(Node::Text(text)), size }
    }

    pub fn line() -> Self {
        Self {
            node: Rc::new(Node::Line),
            size: Size { bytes: 1, indented_lines: 1, has_break: true, ..Size::default() },
        }
    }

    /// A line break, after an empty line if that is wanted.
    pub fn line_after(is_blank: bool) -> Self {
        if is_blank { concat_of!["\n", Self::line()] } else { Self::line() }
    }

    pub fn concat(parts: impl IntoIterator<Item = Self>) -> Self {
        let parts: Vec<Self> = parts.into_iter().collect();
        let size = parts.iter().fold(Size::default(), |size, part| size.then(part.size));
        Self { node: Rc::new(Node::Concat(parts)), size }
    }

    pub fn join(parts: impl IntoIterator<Item = Self>, separator: &Self) -> Self {
        Self::concat(parts.into_iter().flat_map(|part| [separator.clone(), part]).skip(1))
    }

    pub fn indented(self) -> Self {
        self.shifted(INDENT)
    }

    pub fn shifted(self, columns: isize) -> Self {
        let bytes = self.size.bytes.saturating_add_signed(columns * self.size.indented_lines as isize);
        Self { size: Size { bytes, ..self.size }, node: Rc::new(Node::Nest(columns, self)) }
    }

    pub fn group(flat: Self, broken: Self) -> Self {
        Self { size: Size { has_group: true, ..flat.size }, node: Rc::new(Node::Group { flat, broken }) }
    }

    /// Whether it has a line break when it stands alone. Its first group would have the whole of a long line to fit.
    pub fn is_tall(&self) -> bool {
        self.size.has_break || self.size.has_group && self.size.first_line > WIDTH
    }

    /// Whether all its text is no longer than a line when it stands alone. A group that breaks only grows.
    pub fn is_short(&self) -> bool {
        self.size.bytes <= WIDTH
    }

    pub fn render(&self) -> String {
        let arena = Arena::new();
        self.document(&arena, 0).pretty(WIDTH).to_string()
    }

    fn document<'d>(&'d self, arena: &'d Arena<'d>, after: usize) -> DocBuilder<'d, Arena<'d>> {
        match &*self.node {
            // Not `arena.text`, which would count characters, and drop an empty line's text along with its indent.
            Node::Text(text) => DocBuilder(arena, Doc::BorrowedText(text).into()),
            Node::Line => arena.hardline(),
            Node::Nest(columns, inner) => inner.document(arena, after).nest(*columns),
            Node::Concat(parts) => {
                let prepend =
                    |(rest, after), part: &'d Self| (part.document(arena, after).append(rest), part.size.reach(after));
                parts.iter().rfold((arena.nil(), after), prepend).0
            }
            Node::Group { flat, broken } => arena.column(move |column| {
                let chosen = if column + flat.size.reach(after) <= WIDTH { flat } else { broken };
                chosen.document(arena, after).into_doc()
            }),
        }
    }
}
