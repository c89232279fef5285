//! Guesses what a misspelled name was meant to be.

/// One edit turns a shorter name into another word: `mode`, `date`.
const ONE_EDIT_FROM: usize = 4;
const TWO_EDITS_FROM: usize = 12;

/// The candidate that `name` is a slip of the hand for. It is strict enough to accuse a name that may be right.
pub(crate) fn typo_for<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typos = candidates.into_iter().filter(|candidate| is_typo(name, candidate));
    typos.min_by_key(|candidate| (distance(name, candidate), *candidate))
}

/// Whether the two differ only by case, by `-` for `_`, by a plural ending, or by an edit or two.
pub(crate) fn is_typo(name: &str, meant: &str) -> bool {
    let allowed = match name.len() {
        TWO_EDITS_FROM.. => 2,
        ONE_EDIT_FROM.. => 1,
        _ => 0,
    };
    // Most candidates are ruled out by their length, which costs nothing.
    name != meant
        && name.len().abs_diff(meant.len()) <= 2
        && (distance(name, meant) <= allowed || meant.strip_suffix("es") == Some(name))
}

/// The best guess for a name that is known to be wrong: a candidate that is close, or one that contains it.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let is_close = |candidate: &str| distance(name, candidate) <= name.len().div_ceil(3);
    let contains = |candidate: &str| name.len() >= ONE_EDIT_FROM && folded(candidate).contains(&folded(name));
    let guesses = candidates.into_iter().filter(|candidate| is_close(candidate) || contains(candidate));
    guesses.min_by_key(|candidate| (distance(name, candidate), *candidate))
}

fn distance(name: &str, other: &str) -> usize {
    strsim::damerau_levenshtein(&folded(name), &folded(other))
}

fn folded(name: &str) -> String {
    name.to_lowercase().replace('_', "-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_longer_name_may_be_further_off() {
        let keys = ["lr", "channels", "num_classes", "dropout_ratio"];
        let meant = ["LR", "chanenls", "num_class", "dropout_rate"].map(|name| typo_for(name, keys));
        assert_eq!(meant, keys.map(Some));
        assert_eq!(["lrs", "in_channel", "channels"].map(|name| typo_for(name, keys)), [None; 3]);
    }
}
