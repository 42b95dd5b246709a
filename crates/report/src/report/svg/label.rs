//! Fitting text into a width, without knowing the reader's font.

/// A generous width for a character at the charts' usual size of type.
fn advance(character: char) -> f64 {
    match character {
        ' ' | '.' | ',' | ':' | ';' | '\'' | '(' | ')' | '[' | ']' | 'i' | 'j' | 'l' | 't'
        | 'f' => 4.2,
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 11.5,
        '=' | '+' | '−' | '<' | '>' | '±' | '~' | '^' | '#' | '&' => 10.5,
        '…' | '—' => 12.5,
        'A'..='Z' => 9.0,
        '0'..='9' => 8.0,
        // East Asian scripts and emoji are square.
        '\u{2e80}'.. => 13.5,
        _ => 7.4,
    }
}

pub fn width(text: &str) -> f64 {
    text.chars().map(advance).sum()
}

fn leading(characters: impl Iterator<Item = char>, mut room: f64) -> Vec<char> {
    let fits = |character: &char| {
        room -= advance(*character);
        room >= 0.0
    };
    characters.take_while(fits).collect()
}

/// Cuts out the middle, since names that share a start often differ at the end.
pub fn shortened(text: &str, room: f64) -> String {
    if leading(text.chars(), room).into_iter().eq(text.chars()) {
        return text.to_owned();
    }
    let half = (room - advance('…')) / 2.0;
    let end = leading(text.chars().rev(), half).into_iter().rev();
    leading(text.chars(), half).into_iter().chain(['…']).chain(end).collect()
}

/// Shortens names that stand together, so that no two of them come to look the same.
pub fn told_apart(names: &[&str], room: f64) -> Vec<String> {
    let twins = |labels: &[String], place: usize| -> Vec<usize> {
        let is_twin =
            |&other: &usize| labels[other] == labels[place] && names[other] != names[place];
        (0..names.len()).filter(is_twin).collect()
    };
    let cut: Vec<_> = names.iter().map(|name| shortened(name, room)).collect();
    let recut = |(place, name): (usize, &&str)| {
        let shared = |other: usize| {
            name.chars().zip(names[other].chars()).take_while(|(a, b)| a == b).count()
        };
        let difference = twins(&cut, place).into_iter().map(shared).min();
        difference.map_or_else(|| cut[place].clone(), |at| showing(name, at, room))
    };
    let recut: Vec<_> = names.iter().enumerate().map(recut).collect();
    let numbered = |(place, label): (usize, &String)| {
        if twins(&recut, place).is_empty() {
            return label.clone();
        }
        let number = format!(" ({})", place + 1);
        shortened(label, room - width(&number)) + &number
    };
    recut.iter().enumerate().map(numbered).collect()
}

/// The start of a name, and then what it has from a little before this character.
fn showing(name: &str, at: usize, room: f64) -> String {
    const CONTEXT: usize = 3;
    let room = room - 2.0 * advance('…');
    let start = leading(name.chars(), room / 3.0);
    let rest = name.chars().skip(at.saturating_sub(CONTEXT).max(start.len()));
    let part = leading(rest.clone(), 2.0 * room / 3.0);
    let end = (part.len() < rest.count()).then_some('…');
    start.into_iter().chain(['…']).chain(part).chain(end).collect()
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
