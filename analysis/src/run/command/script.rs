//! The text of a shell script, and its syntax tree.

use std::sync::Arc;

use tree_sitter::{Node, Parser, Tree};

use crate::source::{Location, Source, text_range};

/// Training scripts have a few hundred lines.
const MAX_BYTES: usize = 256 << 10;

/// Text in the language of the shell.
#[derive(Clone, Debug)]
pub struct Line {
    text: String,
    /// The file that has it, and the offset at which it starts there.
    file: Option<(Arc<Source>, usize)>,
}

impl Line {
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), file: None }
    }

    /// Its words have places if `source` has the text letter for letter.
    pub fn within(text: &str, source: &Arc<Source>) -> Self {
        Self { file: source.text().find(text).map(|start| (Arc::clone(source), start)), ..Self::new(text) }
    }
}

pub(super) struct Script {
    line: Line,
    pub tree: Tree,
}

impl Script {
    pub fn parse(line: &Line) -> Option<Self> {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
        let text = Some(&line.text).filter(|text| text.len() <= MAX_BYTES)?;
        Some(Self { tree: parser.parse(text, None)?, line: line.clone() })
    }

    pub fn text(&self, node: Node) -> &str {
        self.between(node.start_byte(), node.end_byte())
    }

    pub fn between(&self, start: usize, end: usize) -> &str {
        self.line.text.get(start..end).unwrap_or_default()
    }

    pub fn location(&self, node: Node) -> Option<Location> {
        let (source, start) = self.line.file.as_ref()?;
        Some(Location::new(source, text_range(start + node.start_byte()..start + node.end_byte())))
    }
}

/// The named children, without comments.
pub(super) fn parts(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

pub(super) fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).filter(Node::is_named).collect()
}
