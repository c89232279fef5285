//! A file's text, and positions in it.

mod encoding;
mod lookalikes;
mod magics;
mod notebook;
mod rewrite;
#[cfg(test)]
mod tests;
pub(crate) mod tokens;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fmt, io};

use line_index::{LineCol, LineIndex, WideEncoding, WideLineCol};
use text_size::{TextRange, TextSize};

pub use self::encoding::{FileEncoding, guess_encoding, unmarked_utf16};
pub use self::lookalikes::{ascii_lookalike, is_invisible};
use self::notebook::Cell;
pub use self::notebook::notebook_from_cells;
pub use self::rewrite::{Replacement, Unwritable, replaced};

/// The largest text that is analysed. Parsing takes about 45 bytes of memory for each byte of text.
pub const MAX_TEXT_BYTES: usize = 2 << 20;

/// The decoded text of a file. Every range in the analysis is a byte range of [`Source::text`].
#[derive(Clone)]
pub struct Source {
    path: PathBuf,
    text: String,
    /// A notebook's text with its magics, at the same offsets.
    written: Option<String>,
    /// Where a line feed of the text stands for a carriage return of the file.
    lone_returns: Vec<usize>,
    cells: Vec<Cell>,
    encoding: FileEncoding,
    /// Whether [`Self::rewrite`] gives up that encoding for plain UTF-8.
    converts_to_utf8: bool,
    lines: OnceLock<LineIndex>,
}

impl Source {
    pub fn decode(path: &Path, bytes: Vec<u8>) -> Result<Self, Unreadable> {
        let mut source = Self::empty(path);
        // No encoding takes more than twice the bytes of UTF-8, so this one need not be decoded to be refused.
        if bytes.len() > 2 * MAX_TEXT_BYTES + 2 && !source.is_notebook() {
            return Err(Unreadable::TooLarge);
        }
        let mut text;
        (text, source.encoding) = encoding::decode(bytes)?;
        if source.is_notebook() {
            (text, source.cells) = notebook::join_cells(&text)?;
        }
        if text.len() > MAX_TEXT_BYTES {
            return Err(Unreadable::TooLarge);
        }
        let returns = memchr::memchr_iter(b'\r', text.as_bytes());
        source.lone_returns = returns.filter(|&at| text.as_bytes().get(at + 1) != Some(&b'\n')).collect();
        for &at in &source.lone_returns {
            text.replace_range(at..=at, "\n");
        }
        if source.is_notebook() {
            source.text = magics::hide(&text, source.cells.iter().map(|cell| cell.range));
            source.written = Some(text);
        } else {
            source.text = text;
        }
        Ok(source)
    }

    /// Stands for a file that has no text to show.
    pub fn empty(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            text: String::new(),
            written: None,
            lone_returns: Vec::new(),
            cells: Vec::new(),
            encoding: FileEncoding::PLAIN,
            converts_to_utf8: false,
            lines: OnceLock::new(),
        }
    }

    /// The absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The text, without a byte order mark. Lines end in `\n` or `\r\n`.
    /// For a notebook, it is the code cells one after another, with their magics blanked.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text to show to people: [`Self::text`] with a notebook's magics left in.
    pub fn written_text(&self) -> &str {
        self.written.as_deref().unwrap_or(&self.text)
    }

    /// How the bytes that were decoded spell the text.
    pub fn encoding(&self) -> FileEncoding {
        self.encoding
    }

    /// The name in the coding line, if the file has since been saved as UTF-8 and is not valid in that encoding.
    pub fn outdated_coding_line(&self) -> Option<TextRange> {
        let bytes = self.text.as_bytes();
        if !self.encoding.is_plain() || !encoding::belies_coding_line(bytes) {
            return None;
        }
        encoding::declared_name(bytes).map(text_range)
    }

    pub fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(self.written_text()))
    }

    pub fn is_notebook(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ipynb"))
    }

    /// The stretches within which lines are counted: a notebook's cells with their numbers, or the whole text.
    pub fn parts(&self) -> impl Iterator<Item = (Option<u32>, TextRange)> {
        let whole = (!self.is_notebook()).then(|| (None, TextRange::up_to(TextSize::of(&self.text))));
        whole.into_iter().chain(self.cells.iter().map(|cell| (Some(cell.number), cell.range)))
    }

    /// The range of the part that holds `offset`.
    pub fn part_at(&self, offset: TextSize) -> TextRange {
        self.cell_at(offset).map_or(TextRange::up_to(TextSize::of(&self.text)), |cell| cell.range)
    }

    /// Where the byte `offset` of the text is, as people count.
    pub fn position(&self, offset: TextSize) -> Position {
        self.position_in(WideEncoding::Utf32, offset)
    }

    /// As [`Self::position`], with columns that count UTF-16 units, as editors do.
    pub fn utf16_position(&self, offset: TextSize) -> Position {
        self.position_in(WideEncoding::Utf16, offset)
    }

    /// The reverse of [`Self::utf16_position`]. A column past the end of its line means that end.
    pub fn offset_at_utf16(&self, position: Position) -> Option<TextSize> {
        let (_, part) = self.parts().find(|(cell, _)| *cell == position.cell)?;
        let line = self.lines().line_col(part.start()).line.checked_add(position.line.checked_sub(1)?)?;
        let start = self.lines().offset(LineCol { line, col: 0 }).filter(|&start| start <= part.end())?;
        let text = self.written_text()[TextRange::new(start, part.end())].lines().next().unwrap_or_default();
        let col = position.column.checked_sub(1)?.min(WideEncoding::Utf16.measure(text) as u32);
        let column = self.lines().to_utf8(WideEncoding::Utf16, WideLineCol { line, col })?.col;
        Some(start + char_start(text, column.into()))
    }

    fn position_in(&self, unit: WideEncoding, offset: TextSize) -> Position {
        let (lines, part) = (self.lines(), self.part_at(offset));
        let place = lines.line_col(char_start(self.written_text(), offset.min(part.end())));
        Position {
            cell: self.cell_at(offset).map(|cell| cell.number),
            line: place.line - lines.line_col(part.start()).line + 1,
            column: lines.to_wide(unit, place).map_or(place.col, |wide| wide.col) + 1,
        }
    }

    /// The lines that separate two cells belong to the first.
    fn cell_at(&self, offset: TextSize) -> Option<&Cell> {
        self.cells[..self.cells.partition_point(|cell| cell.range.start() <= offset)].last()
    }
}

/// The last character boundary of `text` at or before `offset`.
pub fn floor_boundary(text: &str, offset: usize) -> usize {
    (0..=offset.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0)
}

/// A range of a text, none of which is long enough to overflow it.
pub fn text_range(range: std::ops::Range<usize>) -> TextRange {
    TextRange::new((range.start as u32).into(), (range.end as u32).into())
}

fn char_start(text: &str, offset: TextSize) -> TextSize {
    TextSize::of(&text[..floor_boundary(text, offset.into())])
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(formatter)
    }
}

/// Everything counts from 1, and columns count characters. In a notebook, lines count within the cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub cell: Option<u32>,
    pub line: u32,
    pub column: u32,
}

/// A range of one file.
#[derive(Clone, Debug)]
pub struct Location {
    pub source: Arc<Source>,
    pub range: TextRange,
}

impl Location {
    pub fn new(source: &Arc<Source>, range: TextRange) -> Self {
        Self { source: Arc::clone(source), range }
    }

    pub fn path(&self) -> &Path {
        self.source.path()
    }

    pub fn text(&self) -> &str {
        &self.source.text()[self.range]
    }

    pub fn start(&self) -> Position {
        self.source.position(self.range.start())
    }

    pub fn end(&self) -> Position {
        self.source.position(self.range.end())
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        self.range == other.range && self.path() == other.path()
    }
}

impl Eq for Location {}

/// Why a file cannot be analysed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("{0}")]
    Io(Arc<io::Error>),
    #[error("it is not text")]
    NotText,
    #[error("it is larger than the limit of {} MiB", MAX_TEXT_BYTES >> 20)]
    TooLarge,
    #[error("it nests deeper than the limit of {0} levels")]
    TooDeep(usize),
    #[error("it is too far from Python to be parsed")]
    TooTangled,
    #[error("it is not a valid notebook: {0}")]
    BrokenNotebook(String),
}

impl From<io::Error> for Unreadable {
    fn from(error: io::Error) -> Self {
        Self::Io(Arc::new(error))
    }
}
