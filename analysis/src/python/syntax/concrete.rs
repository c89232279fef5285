//! The parser's tree for a whole text.
//!
//! Each statement is parsed alone, with a placeholder for each of its blocks, so that [`outlines`] can
//! remember it. The placeholders are then replaced by the statements that they stand for.

use std::ops::Range;

use text_size::{TextRange, TextSize};

use super::compact::{Compact, Keywords, Line, compact};
use super::grammar::{Budget, FIELDS, Item, KINDS};
use super::outlines;
use crate::source::Unreadable;

pub(super) struct Concrete {
    items: Vec<Item>,
    pub keywords: Keywords,
}

pub(super) enum Failure {
    /// At this offset in the text is a statement that has a syntax error.
    Syntax(usize),
    Limit(Unreadable),
}

pub(super) fn parse(text: &str, budget: &mut Budget) -> Result<Concrete, Failure> {
    let compact = compact(text).map_err(Failure::Limit)?;
    if let Some(offset) = compact.unclosed {
        return Err(Failure::Syntax(offset));
    }
    let mut items = Vec::with_capacity(2 * compact.bytes.len());
    items.push(Item { kind: 0, field: 0, range: TextRange::default(), end: 0 });
    Assembly { compact: &compact, budget, items: &mut items }.block(&compact.lines)?;
    items[0].end = items.len() as u32;
    Ok(Concrete { items, keywords: compact.keywords })
}

/// As [`parse`], with `None` for any syntax error.
pub(super) fn try_parse(text: &str, budget: &mut Budget) -> Result<Option<Concrete>, Unreadable> {
    match parse(text, budget) {
        Ok(concrete) => Ok(Some(concrete)),
        Err(Failure::Syntax(_)) => Ok(None),
        Err(Failure::Limit(reason)) => Err(reason),
    }
}

struct Assembly<'a> {
    compact: &'a Compact,
    budget: &'a mut Budget,
    items: &'a mut Vec<Item>,
}

/// The lines of a block, by the offset of their placeholder in a statement's outline.
type Hole<'a> = (usize, &'a [Line]);

impl<'a> Assembly<'a> {
    fn block(&mut self, mut lines: &'a [Line]) -> Result<(), Failure> {
        while !lines.is_empty() {
            let (statement, rest) = lines.split_at(self.statement_length(lines));
            match statement {
                [only] => self.add(self.bytes(only), &self.compact.origins[only.range.clone()], &[])?,
                _ => self.compound(statement)?,
            }
            lines = rest;
        }
        Ok(())
    }

    fn bytes(&self, line: &Line) -> &'a [u8] {
        &self.compact.bytes[line.range.clone()]
    }

    /// The compacted text spells out nothing but keywords, so a prefix tells them.
    fn starts_with(&self, line: &Line, prefix: &str) -> bool {
        self.bytes(line).starts_with(prefix.as_bytes())
    }

    fn statement_length(&self, lines: &[Line]) -> usize {
        let continues = |pair: &[Line]| {
            pair[1].level > lines[0].level
                || (pair[0].level == lines[0].level && self.starts_with(&pair[0], "@"))
                || ["elif", "else", "except", "finally"].iter().any(|word| self.starts_with(&pair[1], word))
        };
        1 + lines.windows(2).take_while(|pair| continues(pair)).count()
    }

    fn compound(&mut self, lines: &'a [Line]) -> Result<(), Failure> {
        let all = &self.compact.origins;
        // The block of a `match` holds its cases, which are no statements.
        let own_levels = lines[0].level..=lines[0].level + usize::from(self.starts_with(&lines[0], "match"));
        let (mut outline, mut origins, mut holes) = (Vec::new(), Vec::new(), Vec::new());
        for run in lines.chunk_by(|a, b| !own_levels.contains(&a.level) && !own_levels.contains(&b.level)) {
            let (first, last) = (&run[0], &run[run.len() - 1]);
            outline.resize(outline.len() + first.level - lines[0].level, b' ');
            origins.resize(outline.len(), TextRange::empty(all[first.range.start].start()));
            if own_levels.contains(&first.level) {
                outline.extend(self.bytes(first));
                origins.extend(&all[first.range.clone()]);
            } else {
                holes.push((outline.len(), run));
                outline.extend(b"a\n");
                origins.extend([origin(all, first.range.start..last.range.end), all[last.range.end - 1]]);
            }
        }
        self.add(&outline, &origins, &holes)
    }

    /// Adds the nodes of one statement, with ranges in the real text.
    fn add(&mut self, outline: &[u8], origins: &[TextRange], mut holes: &[Hole<'a>]) -> Result<(), Failure> {
        let parsed = outlines::parse(outline, self.budget).map_err(Failure::Limit)?;
        let parsed = parsed.ok_or(Failure::Syntax(origins[0].end().into()))?;
        let placed = |item: &Item| Item { range: origin(origins, item.range.into()), ..*item };
        if holes.is_empty() {
            let shift = self.items.len() as u32 - 1;
            self.items.extend(parsed[1..].iter().map(|item| Item { end: item.end + shift, ..placed(item) }));
            return Ok(());
        }
        // The nodes whose descendants are still being added, each with its end in the outline.
        let (mut open, mut next) = (Vec::new(), 1);
        while let Some(item) = parsed.get(next) {
            let is_statement = KINDS[usize::from(item.kind)].0 == "expression_statement";
            match holes {
                [(at, block), rest @ ..] if is_statement && *at == usize::from(item.range.start()) => {
                    self.block(block)?;
                    (holes, next) = (rest, item.end as usize);
                }
                _ => {
                    open.push((self.items.len(), item.end as usize));
                    self.items.push(placed(item));
                    next += 1;
                }
            }
            while let Some((index, _)) = open.pop_if(|(_, end)| *end <= next) {
                self.items[index].end = self.items.len() as u32;
            }
        }
        // The parser reads `x =` and an indented line below it as one statement.
        if holes.is_empty() { Ok(()) } else { Err(Failure::Syntax(origins[0].end().into())) }
    }
}

/// The real text that a range of compacted bytes stands for.
fn origin(origins: &[TextRange], range: Range<usize>) -> TextRange {
    let start = origins.get(range.start).map_or_else(TextSize::default, |first| first.start());
    let last = range.end.checked_sub(1).and_then(|last| origins.get(last));
    TextRange::new(start, last.map_or(start, |last| last.end().max(start)))
}

impl Concrete {
    pub fn root(&self) -> Node<'_> {
        Node { items: &self.items, index: 0 }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    items: &'a [Item],
    index: u32,
}

impl<'a> Node<'a> {
    fn item(self) -> &'a Item {
        &self.items[self.index as usize]
    }

    pub fn kind(self) -> &'static str {
        KINDS[usize::from(self.item().kind)].0
    }

    pub fn is_named(self) -> bool {
        KINDS[usize::from(self.item().kind)].1
    }

    pub fn field_name(self) -> &'static str {
        FIELDS[usize::from(self.item().field)]
    }

    pub fn range(self) -> TextRange {
        self.item().range
    }

    /// Its children, tokens included.
    pub fn parts(self) -> impl Iterator<Item = Node<'a>> {
        let at = move |index| (index < self.item().end).then_some(Node { items: self.items, index });
        std::iter::successors(at(self.index + 1), move |part| at(part.item().end))
    }

    pub fn children(self) -> impl Iterator<Item = Node<'a>> {
        self.parts().filter(|part| part.is_named())
    }

    pub fn descendants(self) -> impl Iterator<Item = Node<'a>> {
        (self.index + 1..self.item().end).map(move |index| Node { items: self.items, index })
    }

    pub fn fields(self, name: &'static str) -> impl Iterator<Item = Node<'a>> {
        self.parts().filter(move |part| part.field_name() == name)
    }

    pub fn field(self, name: &'static str) -> Option<Node<'a>> {
        self.fields(name).next()
    }

    pub fn has_token(self, token: &str) -> bool {
        self.parts().any(|part| part.kind() == token)
    }
}
