//! Numbers for the parts of one body. They do not change when the text around the body does.

use beamtalk_syntax::ast::{Block, Expr, Message, Name, Span};
use rustc_hash::FxHashMap;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(u32);

#[derive(Debug, Clone, Copy)]
pub enum Node<'a> {
    Expr(&'a Expr),
    /// Of a variable, a parameter or a field.
    Name(&'a Name),
    Message(&'a Message),
    Block(&'a Block),
}

/// Every expression has a number, and so has each other node that the analysis says something about.
#[derive(Debug, Default)]
pub struct Nodes<'a> {
    nodes: Vec<Node<'a>>,
    ids: FxHashMap<(u8, usize), NodeId>,
}

impl<'a> Nodes<'a> {
    pub(super) fn number(&mut self, node: impl Into<Node<'a>>) -> NodeId {
        let node = node.into();
        *self.ids.entry(node.identity()).or_insert_with(|| {
            self.nodes.push(node);
            NodeId(self.nodes.len() as u32 - 1)
        })
    }

    /// The node must be of the tree that was analysed, and not of a copy.
    pub fn id<'n>(&self, node: impl Into<Node<'n>>) -> Option<NodeId> {
        self.ids.get(&node.into().identity()).copied()
    }

    pub fn has_block(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node, Node::Block(_)))
    }

    pub fn node(&self, id: NodeId) -> Node<'a> {
        self.nodes[id.0 as usize]
    }
}

impl Node<'_> {
    pub fn span(self) -> Span {
        match self {
            Self::Expr(expr) => expr.span,
            Self::Name(name) => name.span,
            Self::Message(message) => message.span(),
            Self::Block(block) => block.span,
        }
    }

    /// A node may have the address of one inside it, but that one is of another sort.
    fn identity(self) -> (u8, usize) {
        match self {
            Self::Expr(expr) => (0, std::ptr::from_ref(expr).addr()),
            Self::Name(name) => (1, std::ptr::from_ref(name).addr()),
            Self::Message(message) => (2, std::ptr::from_ref(message).addr()),
            Self::Block(block) => (3, std::ptr::from_ref(block).addr()),
        }
    }
}

macro_rules! nodes {
    ($($sort:ident),*) => {$(
        impl<'a> From<&'a $sort> for Node<'a> {
            fn from(node: &'a $sort) -> Self {
                Self::$sort(node)
            }
        }
    )*};
}

nodes!(Expr, Name, Message, Block);
