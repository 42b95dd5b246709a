//! Units and currencies written beside a number.

const CURRENCY_SIGNS: [char; 14] =
    ['$', '€', '£', '¥', '₹', '₽', '₩', '₺', '₪', '₫', '฿', '₦', '₱', '¢'];

const CURRENCY_NAMES: [&str; 22] = [
    "US$", "R$", "A$", "C$", "HK$", "NZ$", "USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "CAD",
    "AUD", "BRL", "SEK", "NOK", "DKK", "PLN", "Rs.", "kr",
];

/// Units that mark a quantity even beside other units, where `1 Low` and `2 High` are levels.
const COMMON_UNITS: &[&str] = &[
    "%", "‰", "k", "K", "M", "bn", "mg", "g", "kg", "t", "lb", "lbs", "oz", "mm", "cm", "m", "km",
    "in", "ft", "mi", "ml", "mL", "l", "L", "ms", "s", "sec", "min", "h", "hr", "hrs", "day",
    "days", "week", "weeks", "month", "months", "year", "years", "yr", "yrs", "°", "°C", "°F", "W",
    "kW", "kWh", "V", "Hz", "kB", "KB", "MB", "GB", "TB", "m2", "m²", "sqft", "mph", "km/h",
    "kcal",
];

const LONGEST_UNIT: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(super) struct Unit<'a> {
    pub text: &'a str,
    /// False for a word that is a unit only if the whole column has the same one.
    pub certain: bool,
}

impl<'a> Unit<'a> {
    pub fn split_currency(text: &'a str) -> (Option<Self>, &'a str) {
        if !may_be_currency(text) {
            return (None, text);
        }
        // `CAD12` is a product code, and `CAD 12` a price.
        let named = |name: &&str| {
            let rest = text.strip_prefix(*name);
            rest.is_some_and(|rest| {
                name.ends_with(['$', '.']) || rest.starts_with(char::is_whitespace)
            })
        };
        let length = match text.strip_prefix(CURRENCY_SIGNS) {
            Some(rest) => Some(text.len() - rest.len()),
            None => CURRENCY_NAMES.into_iter().find(named).map(str::len),
        };
        match length {
            Some(end) => {
                (Some(Self { text: &text[..end], certain: true }), text[end..].trim_start())
            }
            None => (None, text),
        }
    }

    pub fn from_suffix(suffix: &'a str) -> Option<Self> {
        let text = suffix.trim_start();
        let starts_well = |c: char| c.is_alphabetic() || "%‰°/".contains(c);
        let unit = Self { text, certain: true };
        if text.len() > LONGEST_UNIT || !(text.starts_with(starts_well) || unit.is_currency()) {
            return None;
        }
        if unit.is_currency() || (!text.starts_with('/') && COMMON_UNITS.contains(&text)) {
            return Some(unit);
        }
        // `4WD`, `5G`, `4th`, `3 or more` and `9 High St` name a kind of thing rather than an
        // amount.
        let attached = text.len() == suffix.len();
        let is_code = attached && text.bytes().all(|byte| byte.is_ascii_uppercase());
        let is_ordinal =
            ["st", "nd", "rd", "th"].iter().any(|end| attached && text.starts_with(end));
        let has_digits = text.trim_end_matches(['2', '3']).contains(|c: char| c.is_ascii_digit());
        let is_phrase = text.contains(' ') && !text.starts_with("sq ");
        let is_fraction = text.starts_with('/') && !text.contains(char::is_alphabetic);
        let is_name = is_code || is_ordinal || has_digits || is_phrase || is_fraction;
        (!is_name).then_some(Self { text, certain: false })
    }

    pub fn is_currency(self) -> bool {
        may_be_currency(self.text)
            && (self.text.starts_with(CURRENCY_SIGNS) || CURRENCY_NAMES.contains(&self.text))
    }

    /// Amounts that start with this sign have a decimal point, so `$1,234` is not ambiguous.
    pub fn takes_point(self) -> bool {
        ["$", "US$", "£", "¥", "₹"].contains(&self.text)
    }

    /// `1 year` and `2 years` have the same unit; `m` and `ms` do not.
    pub fn is(self, other: &str) -> bool {
        let singular =
            |text: &'_ str| text.len() - usize::from(text.len() > 2 && text.ends_with('s'));
        self.text[..singular(self.text)] == other[..singular(other)]
    }
}

/// A quick test that spares a column of ids the comparison of each with every name.
fn may_be_currency(text: &str) -> bool {
    let start = text.as_bytes().first_chunk::<2>();
    text.starts_with(CURRENCY_SIGNS)
        || CURRENCY_NAMES.iter().any(|name| name.as_bytes().first_chunk() == start)
}
