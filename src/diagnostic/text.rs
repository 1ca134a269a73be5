//! Small helpers for the words of a message.

use std::borrow::Cow;

/// `text` with control characters, and the marks that reorder a line, written as escapes. Line breaks
/// are escaped too, so the result is one line that is safe on a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    Cow::Owned(safe)
}

/// The candidate that `word` is most likely a misspelling of, if any is near.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let most = (word.len() / 3).clamp(1, 4);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= most)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= most)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// `fix`, after the question whether another word was `meant`, if there is one.
pub(crate) fn unless_meant(meant: Option<&str>, fix: String) -> String {
    match meant {
        Some(meant) => format!("did you mean {meant}? If not, {fix}"),
        None => fix,
    }
}

/// `1 worker`, `2 workers`: a number with a noun whose plural ends in s.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(0);
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_reordering_marks_do_not_reach_the_terminal() {
        assert_eq!(printable("a\x1b[2J\n\u{202e}ö"), "a\\u{1b}[2J\\n\\u{202e}ö");
    }

    #[test]
    fn a_near_word_is_suggested_and_a_far_one_is_not() {
        assert_eq!(closest("Memroy", ["vcores", "memory"]), Some("memory"));
        assert_eq!(closest("disk", ["vcores", "memory"]), None);
    }
}
