//! Gives two-digit years their century.

use serde::{Deserialize, Serialize};

const CENTURY: i32 = 100;
/// Without a full year to go by, a column's two-digit years are centred as near to this as can be.
const USUAL_YEAR: i32 = 2000;
/// POSIX and R put this year and the later ones in the 1900s.
pub(super) const PIVOT: i32 = 69;

/// The years that a column's dates have.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Years {
    /// A bit for each two-digit year.
    short: u128,
    /// The first and last of those written in full.
    full: Option<(i32, i32)>,
}

impl Years {
    pub fn short(year: i32) -> Self {
        Self { short: 1 << year.rem_euclid(CENTURY), full: None }
    }

    pub fn full(year: i32) -> Self {
        Self { short: 0, full: Some((year, year)) }
    }

    pub fn merge(self, other: Self) -> Self {
        let both = self.full.zip(other.full).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1)));
        Self { short: self.short | other.short, full: both.or(self.full).or(other.full) }
    }

    /// The first and last year, with the two-digit ones in the shortest run that holds them all.
    /// `None` if no run stands out, as when they go all round the century.
    pub fn span(self) -> Option<(i32, i32)> {
        let years: Vec<i32> = (0..CENTURY).filter(|year| self.short >> year & 1 == 1).collect();
        let Some(&last) = years.last() else { return self.full };
        let before = std::iter::once(last - CENTURY).chain(years.iter().copied());
        let mut gaps: Vec<_> = before.zip(&years).map(|(from, &to)| (to - from, to)).collect();
        gaps.sort_unstable();
        let (widest, start) = gaps.pop()?;
        let next = gaps.pop().map_or(0, |gap| gap.0);
        let is_usual_cut = (start - PIVOT).rem_euclid(CENTURY) < widest;
        if widest == next || (widest < 2 * next && !is_usual_cut) {
            return None;
        }
        let length = CENTURY - widest;
        let centre = self.full.map_or(USUAL_YEAR, |(first, last)| first.midpoint(last));
        let first = nearest(start + length / 2, centre) - length / 2;
        self.merge(Self::full(first)).merge(Self::full(first + length)).full
    }
}

/// The year with the same last two digits that is nearest to `centre`.
fn nearest(year: i32, centre: i32) -> i32 {
    let earliest = centre - CENTURY / 2;
    earliest + (year - earliest).rem_euclid(CENTURY)
}

/// The year with the same last two digits that is in this span or clearly the nearest to it.
pub(super) fn within(year: i32, (first, last): (i32, i32)) -> Option<i32> {
    /// Any other century must be this many times as far from the span.
    const CLEARLY: i64 = 3;
    // An imported model may hold any span, and no calendar reaches so far.
    const FARTHEST: i32 = 1_000_000;
    let best = nearest(year, first.midpoint(last).clamp(-FARTHEST, FARTHEST));
    let distance = |year: i32| {
        (i64::from(first) - i64::from(year)).max(i64::from(year) - i64::from(last)).max(0)
    };
    let rival = distance(best - CENTURY).min(distance(best + CENTURY));
    (rival > CLEARLY * distance(best)).then_some(best)
}
