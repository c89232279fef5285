//! Lists of words, written as one text.

/// Whether `name` is one of the space-separated `words`.
pub(crate) fn is_among(name: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|word| word == name)
}
