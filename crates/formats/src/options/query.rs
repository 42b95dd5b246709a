//! Decodes a query string, in which a `+` stands for a space unless it can only be a formula's own.

use std::borrow::Cow;

/// Each name with its value.
pub(super) fn pairs(query: &str) -> impl Iterator<Item = (Cow<'_, str>, Cow<'_, str>)> {
    query.split('&').filter_map(|pair| {
        let (name, value) = form_urlencoded::parse(pair.as_bytes()).next()?;
        // Whatever wrote one plus as %2B wrote them all so.
        if name != "formula" || pair.contains("%2B") || pair.contains("%2b") {
            return Some((name, value));
        }
        let kept = pair.replace('+', "%2B");
        let (_, typed) = form_urlencoded::parse(kept.as_bytes()).next()?;
        Some((name, keep_sums(&typed).into()))
    })
}

/// Keeps one `+` between two operands, and makes a space of every other.
fn keep_sums(formula: &str) -> String {
    let is_gap = |letter: char| letter == '+' || letter == ' ';
    let in_operand = |letter: char| letter.is_alphanumeric() || "_.`'\"".contains(letter);
    let (mut restored, mut quote, mut rest) = (String::new(), None, formula);
    while let Some(letter) = rest.chars().next() {
        if !is_gap(letter) {
            quote = match quote {
                None => Some(letter).filter(|&letter| "`'\"".contains(letter)),
                Some(opening) => Some(opening).filter(|_| letter != opening),
            };
            restored.push(letter);
            rest = &rest[letter.len_utf8()..];
            continue;
        }
        let after = rest.trim_start_matches(is_gap);
        let gap = &rest[..rest.len() - after.len()];
        let is_sum = quote.is_none()
            && gap.contains('+')
            && restored.ends_with(|letter| in_operand(letter) || letter == ')')
            && after.starts_with(|letter| in_operand(letter) || letter == '(');
        let spelled = |place| if is_sum && place == gap.len() / 2 { '+' } else { ' ' };
        restored.extend((0..gap.len()).map(spelled));
        rest = after;
    }
    restored
}
