//! Turns changes to a file's text into changes to its bytes.

use text_size::{TextRange, TextSize};

use super::{Source, encoding, notebook, text_range};

/// New text for a range of a file's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    pub range: TextRange,
    pub text: String,
}

/// Why a change cannot be made to a file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unwritable {
    #[error("the file changed after it was read")]
    Changed,
    #[error("the new text cannot be written in the file's encoding, {0}")]
    Encoding(&'static str),
    #[error("it would overwrite a magic, or span more than one cell")]
    NotOneCell,
    #[error("its edits overlap")]
    Overlap,
}

/// `text` after the sorted `replacements`.
pub fn replaced(mut text: String, replacements: &[Replacement]) -> String {
    for replacement in replacements.iter().rev() {
        text.replace_range(std::ops::Range::<usize>::from(replacement.range), &replacement.text);
    }
    text
}

impl Source {
    /// Gives `text` the line ends that the file has at `range`, and keeps the change inside its cell.
    pub fn fit(&self, range: TextRange, text: &str) -> Replacement {
        let (mut range, mut text) = (range, text.replace("\r\n", "\n"));
        let part = self.part_at(range.start());
        // The line end after a cell's last line is ours, not the file's.
        if range.end() > part.end() && self.part_at(range.end()) == part {
            text.truncate(text.strip_suffix('\n').unwrap_or(&text).len());
            if range.start() > part.end() && !self.text[part].ends_with('\n') && !text.is_empty() {
                text.insert(0, '\n');
            }
            range = TextRange::new(range.start().min(part.end()), part.end());
        }
        Replacement { range, text: text.replace('\n', self.line_end_near(range.start())) }
    }

    /// The same file as one that is to be saved in plain UTF-8, and the change to its text that goes with
    /// that: its coding line's, or an empty one. Making that change to the result converts the file.
    pub fn converted_to_utf8(&self) -> (Self, Replacement) {
        let replacement = match encoding::declared_name(self.text.as_bytes()) {
            Some(name) => Replacement { range: text_range(name), text: "utf-8".to_owned() },
            None => Replacement { range: TextRange::default(), text: String::new() },
        };
        (Self { converts_to_utf8: true, ..self.clone() }, replacement)
    }

    /// Whether edits of this text [convert](Self::converted_to_utf8) its file.
    pub fn converts_to_utf8(&self) -> bool {
        self.converts_to_utf8
    }

    /// The file's bytes after the [fitted](Self::fit) `replacements`, given the `bytes` that it has now.
    /// Its encoding is kept, and so is every byte outside the replaced text.
    pub fn rewrite(&self, bytes: &[u8], mut replacements: Vec<Replacement>) -> Result<Vec<u8>, Unwritable> {
        let now = Self::decode(&self.path, bytes.to_vec()).map_err(|_| Unwritable::Changed)?;
        if now.written_text() != self.written_text() || now.cells != self.cells {
            return Err(Unwritable::Changed);
        }
        replacements.sort_by_key(|replacement| (replacement.range.start(), replacement.range.end()));
        if replacements.windows(2).any(|pair| pair[0].range.end() > pair[1].range.start()) {
            return Err(Unwritable::Overlap);
        }
        if !self.is_notebook() {
            if self.converts_to_utf8 {
                let (text, _) = encoding::decode(bytes.to_vec()).map_err(|_| Unwritable::Changed)?;
                return Ok(replaced(text, &replacements).into_bytes());
            }
            return encoding::splice(bytes, &replacements);
        }
        if !replacements.iter().all(|replacement| self.is_code_of_one_cell(replacement.range)) {
            return Err(Unwritable::NotOneCell);
        }
        let (json, _) = encoding::decode(bytes.to_vec()).map_err(|_| Unwritable::Changed)?;
        let in_json = notebook::edit_cells(&json, &self.cells, &replacements).ok_or(Unwritable::Changed)?;
        encoding::splice(bytes, &in_json)
    }

    fn is_code_of_one_cell(&self, range: TextRange) -> bool {
        let bytes = usize::from(range.start())..usize::from(range.end());
        self.cell_at(range.start()).is_some_and(|cell| cell.range.contains_range(range))
            && self.written_text().get(bytes.clone()) == self.text.get(bytes)
    }

    /// How the line that holds `offset` ends, or the line before if it is the last.
    fn line_end_near(&self, offset: TextSize) -> &'static str {
        let part = self.part_at(offset);
        let (text, offset) = (&self.text.as_bytes()[..part.end().into()], offset.min(part.end()).into());
        let next = memchr::memchr(b'\n', &text[offset..]).map(|length| offset + length);
        match next.or_else(|| memchr::memrchr(b'\n', text).filter(|&at| at >= part.start().into())) {
            Some(at) if self.lone_returns.binary_search(&at).is_ok() => "\r",
            Some(at) if text[..at].ends_with(b"\r") => "\r\n",
            _ => "\n",
        }
    }
}
