//! What a model remembers of how a column's cells were written, to read new ones the same way.

use serde::{Deserialize, Serialize};

use super::{DateOrder, Decimal, Mark};

/// What a column of numeric values holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ColumnType {
    /// Numbers whose spelling is not known, such as weights. A workbook's are taken as stored.
    Number,
    Boolean,
    /// Days since 1970-01-01.
    Date(DateStyle),
    /// Numbers as a fit found them written.
    Quantity(NumberStyle),
}

/// Every input of a stored model has one, so what is usual is left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct NumberStyle {
    /// The unit or currency, or the form of a duration.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) unit: Option<String>,
    /// The currency before numbers that also have a unit, as in `$5k`.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) currency: Option<String>,
    /// What was known of the decimal mark, where that can settle `1,234` or `1.234`.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) decimal: Decimal,
    /// In a column of percentages, bare numbers that are all smaller may well be fractions.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) fractions_below: f64,
    /// A workbook's cell is the number that it stores, however it is shown: 20% is 0.2.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) as_stored: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DateStyle {
    /// Known once a date such as 25/03/2024 has shown it.
    pub(super) order: Option<DateOrder>,
    /// The first and the last year, which give a two-digit year its century. Without them, 69 to
    /// 99 are in the 1900s, as in POSIX.
    pub(super) years: Option<(i32, i32)>,
    /// Whether the times had a zone, if there were times.
    pub(super) zoned: Option<bool>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

static BARE: NumberStyle = NumberStyle {
    unit: None,
    currency: None,
    decimal: Decimal::LikelyPoint,
    fractions_below: 0.0,
    as_stored: true,
};

impl NumberStyle {
    /// Numbers of which only the unit is known.
    pub fn of_unit(unit: String) -> Self {
        Self { unit: Some(unit), ..BARE.clone() }
    }
}

impl DateStyle {
    /// Dates of which only the order is known.
    pub fn of_order(order: Option<DateOrder>) -> Self {
        Self { order, ..Self::default() }
    }
}

impl ColumnType {
    /// The unit or currency that the numbers were written with.
    pub fn unit(&self) -> Option<&str> {
        self.number_style().unit.as_deref()
    }

    /// Whether a point in these numbers may have separated thousands.
    pub fn may_have_decimal_comma(&self) -> bool {
        matches!(self.number_style().decimal, Decimal::Seen(Mark::Comma) | Decimal::LikelyComma)
    }

    /// Whether these are times that must come with a zone.
    pub fn is_zoned(&self) -> bool {
        matches!(self, Self::Date(DateStyle { zoned: Some(true), .. }))
    }

    /// The type of two parts of a column together, less its years. `None` if they contradict each other.
    pub(super) fn joined(self, other: Self) -> Option<Self> {
        fn agreed<T: PartialEq>(first: T, second: T, unknown: T) -> Option<T> {
            if first == unknown {
                Some(second)
            } else {
                (second == unknown || second == first).then_some(first)
            }
        }
        Some(match (self, other) {
            (Self::Date(first), Self::Date(second)) => Self::Date(DateStyle {
                order: agreed(first.order, second.order, None)?,
                years: None,
                zoned: agreed(first.zoned, second.zoned, None)?,
            }),
            (Self::Quantity(first), Self::Quantity(second)) if first.unit == second.unit => {
                Self::Quantity(NumberStyle {
                    currency: agreed(first.currency, second.currency, None)?,
                    decimal: agreed(first.decimal, second.decimal, Decimal::LikelyPoint)?,
                    fractions_below: first.fractions_below.min(second.fractions_below),
                    ..first
                })
            }
            (first, second) => (first == second).then_some(first)?,
        })
    }

    #[inline]
    pub(super) fn number_style(&self) -> &NumberStyle {
        if let Self::Quantity(style) = self { style } else { &BARE }
    }
}
