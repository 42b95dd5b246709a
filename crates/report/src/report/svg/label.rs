//! Fitting text into a width, without knowing the reader's font.

/// A generous width for a character at the charts' usual size of type.
fn advance(character: char) -> f64 {
    match character {
        ' ' | '.' | ',' | ':' | ';' | '\'' | '(' | ')' | '[' | ']' | 'i' | 'j' | 'l' | 't'
        | 'f' => 4.2,
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 11.5,
        'A'..='Z' => 9.0,
        // East Asian scripts and emoji are square.
        '\u{2e80}'.. => 13.5,
        _ => 7.4,
    }
}

pub fn width(text: &str) -> f64 {
    text.chars().map(advance).sum()
}

/// Cuts out the middle, since names that share a start often differ at the end.
pub fn shortened(text: &str, room: f64) -> String {
    fn leading(characters: impl Iterator<Item = char>, mut room: f64) -> Vec<char> {
        let fits = |character: &char| {
            room -= advance(*character);
            room >= 0.0
        };
        characters.take_while(fits).collect()
    }
    if leading(text.chars(), room).into_iter().eq(text.chars()) {
        return text.to_owned();
    }
    let half = (room - advance('…')) / 2.0;
    let end = leading(text.chars().rev(), half).into_iter().rev();
    leading(text.chars(), half).into_iter().chain(['…']).chain(end).collect()
}

/// Breaks text into lines at its spaces.
pub fn wrapped(text: &str, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if width(line) + advance(' ') + width(word) <= room => {
                line.extend([" ", word])
            }
            _ => lines.push(shortened(word, room)),
        }
    }
    lines
}
