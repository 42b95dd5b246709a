//! What a stored number means, which only its cell's number format tells.

use foldhash::HashMap;

use super::xml::{self, attribute};
use crate::error::Result;
use crate::table::{Cell, MILLISECONDS_A_DAY, Shown, days_of_ticks};

/// The numbers of some days. Excel counts from 1900, and takes that for a leap year.
const LEAP_DAY_OF_1900: f64 = 60.0;
const START_OF_1904: f64 = 1462.0;
const START_OF_1970: i64 = 25_569;
const START_OF_10000: f64 = 2_958_466.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Format {
    Number,
    Percent,
    /// A date, a time of day or both.
    Moment,
    Duration,
}

pub struct Styles {
    formats: Vec<Format>,
    counts_from_1904: bool,
}

impl Styles {
    pub fn read(xml: &str, counts_from_1904: bool) -> Result<Self> {
        let id = |tag: &_| attribute(tag, "numFmtId")?.trim().parse::<u32>().ok();
        let (mut custom, mut formats) = (HashMap::default(), Vec::new());
        xml::each(xml, ("numFmts", "numFmt"), |tag, _| {
            let format = attribute(&tag, "formatCode").map(|code| Format::of_code(&code));
            custom.extend(id(&tag).zip(format));
            Ok(())
        })?;
        xml::each(xml, ("cellXfs", "xf"), |tag, _| {
            let id = id(&tag).unwrap_or(0);
            formats.push(custom.get(&id).copied().unwrap_or_else(|| Format::built_in(id)));
            Ok(())
        })?;
        Ok(Self { formats, counts_from_1904 })
    }

    #[inline]
    pub fn cell(&self, style: usize, number: f64) -> Cell<'static> {
        match self.formats.get(style).unwrap_or(&Format::Number) {
            Format::Number => Cell::Number(number),
            Format::Percent => Cell::Shown(number, Shown::Percent),
            Format::Moment if number >= 1.0 => self.date(number),
            // Excel counts a duration, and a time without a date, in days.
            Format::Moment | Format::Duration => Cell::Shown(number, Shown::Duration),
        }
    }

    fn date(&self, number: f64) -> Cell<'static> {
        let day = match self.counts_from_1904 {
            true => number + START_OF_1904,
            false => number + f64::from(number < LEAP_DAY_OF_1900),
        };
        if day >= START_OF_10000 {
            return Cell::Unusable("(a date out of range)");
        }
        let time = (day * MILLISECONDS_A_DAY as f64).round() as i64;
        Cell::Date(days_of_ticks(time - START_OF_1970 * MILLISECONDS_A_DAY, 1000))
    }
}

impl Format {
    /// From ECMA-376, part 1, section 18.8.30, with its East Asian and Thai formats.
    fn built_in(id: u32) -> Self {
        match id {
            9 | 10 | 67 | 68 => Self::Percent,
            46 | 79 => Self::Duration,
            14..=22 | 27..=36 | 45 | 47 | 50..=58 | 71..=78 | 80 | 81 => Self::Moment,
            _ => Self::Number,
        }
    }

    fn of_code(code: &str) -> Self {
        let (mut symbols, mut letters) = (String::new(), code.chars());
        while let Some(letter) = letters.next() {
            match letter {
                '"' => drop(letters.find(|&end| end == '"')),
                '\\' | '_' | '*' => drop(letters.next()),
                // Brackets hold a colour, a condition, a locale or a count of elapsed time.
                '[' => {
                    let inside: String = letters.by_ref().take_while(|&end| end != ']').collect();
                    if !inside.is_empty() && inside.chars().all(|unit| "hmsHMS".contains(unit)) {
                        return Self::Duration;
                    }
                }
                _ => symbols.push(letter.to_ascii_lowercase()),
            }
        }
        // Letters that are not quoted may still be a unit or a word, as in `0.0 kg` or `Standard`.
        let has_pattern =
            ["yy", "dd", "mmm", "aaa", "h:m", "m:s"].iter().any(|part| symbols.contains(part));
        let is_calendar = |letter: char| {
            "abdeghmpsy年月日時时分秒년월일시분초".contains(letter) || !letter.is_alphanumeric()
        };
        let positive = symbols.split(';').next().unwrap_or_default();
        let has_only_parts = positive.contains(char::is_alphabetic)
            && positive.split("s.0").next().is_some_and(|all| all.chars().all(is_calendar))
            && !positive.contains(['#', '?']);
        match has_pattern || has_only_parts {
            true => Self::Moment,
            false if symbols.contains('%') => Self::Percent,
            false => Self::Number,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Format::{self, *};

    #[test]
    fn a_format_is_known_by_its_symbols_and_not_by_its_text() {
        let codes = [
            (
                Number,
                vec!["General", "G/標準", "0.00E+00", "#,##0.0 kg", r#"0" days""#, r"0\%", "@"],
            ),
            (Number, vec!["[Red]0;[Blue]-0", "[$€-407]#,##0", "_(* #,##0_)", r#"General" m""#]),
            (Number, vec!["Standard", "Geral", "Text", "0.0,, M", "# ?/?", "0 mm"]),
            (
                Moment,
                vec![r"hh:mm:ss\.000", "yyyy-mm-01", r#"[=0]"";yyyy"#, "m月d日", "d/m", "h AM/PM"],
            ),
            (Percent, vec!["0.0%", "[Magenta]0%;-0%"]),
            (Moment, vec!["yyyy-mm-dd", "[$-409]d/mmm/yy;@", "h:mm AM/PM", "mm:ss.000", "aaaa"]),
            (Moment, vec![r#"ggge"年""#, r"YYYY\-MM\-DD\ HH:MM:SS.00", "[$-F800]dddd"]),
            (Duration, vec!["[h]:mm:ss", "[MM]:SS", "[Red][s].00"]),
        ];
        for (format, codes) in codes {
            codes.iter().for_each(|code| assert_eq!(Format::of_code(code), format, "{code}"));
        }
    }
}
