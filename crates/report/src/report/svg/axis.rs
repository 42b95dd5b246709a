//! One direction of a chart: its range, and round places along it with their labels.

use std::ops::RangeInclusive;

use chrono::{DateTime, Datelike, NaiveDate};

use super::label;

/// The share of the range left free at each end, so that no dot is cut by the frame.
const MARGIN: f64 = 0.04;
/// A range narrower than this share of its values is rounding error, and is drawn as one value.
const NARROWEST: f64 = 1e-12;
/// The least room between the centres of two ticks, and between two labels side by side.
const TICK_ROOM: f64 = 36.0;
const LABEL_GAP: f64 = 22.0;
/// A shorter range of dates is marked by the time of day.
const FEWEST_DAYS: f64 = 2.0;

#[derive(Clone)]
enum Marks {
    Numbers,
    /// Days since 1970.
    Dates,
    /// Names for the places 0, 1, 2 and so on.
    Names(Vec<String>),
}

#[derive(Clone)]
pub struct Axis {
    pub title: String,
    pub low: f64,
    pub high: f64,
    marks: Marks,
}

pub struct Tick {
    pub value: f64,
    pub label: String,
}

impl Tick {
    pub(super) fn shorten(ticks: &mut [Self], room: f64) {
        let names: Vec<_> = ticks.iter().map(|tick| tick.label.as_str()).collect();
        let labels = label::told_apart(&names, room);
        ticks.iter_mut().zip(labels).for_each(|(tick, label)| tick.label = label);
    }
}

impl Axis {
    /// An axis that shows every finite one of the values.
    pub fn spanning(title: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let widen = |(low, high): (f64, f64), value| (low.min(value), high.max(value));
        let (low, high) = finite.fold((f64::INFINITY, f64::NEG_INFINITY), widen);
        let (low, high) = if low <= high { (low, high) } else { (0.0, 1.0) };
        let size = low.abs().max(high.abs());
        let margin = match MARGIN * high - MARGIN * low {
            _ if size < f64::MIN_POSITIVE / NARROWEST => 1.0,
            margin if margin < MARGIN * NARROWEST * size => size / 10.0,
            margin => margin,
        };
        let (low, high) = ((low - margin).max(f64::MIN), (high + margin).min(f64::MAX));
        Self { title: title.into(), low, high, marks: Marks::Numbers }
    }

    /// Makes room for these values too, but at most doubles: a pole must not flatten all else.
    pub fn stretched_towards(self, values: impl Iterator<Item = f64>) -> Self {
        let reach = self.high / 2.0 - self.low / 2.0;
        let (least, most) = (self.low - reach, self.high + reach);
        let own = [self.value(MARGIN), self.value(1.0 - MARGIN)];
        Self::spanning(self.title, values.map(|value| value.clamp(least, most)).chain(own))
    }

    /// From 0 to 1.
    pub fn of_shares(title: impl Into<String>) -> Self {
        Self::spanning(title, [0.0, 1.0])
    }

    pub fn of_names(title: impl Into<String>, names: Vec<String>) -> Self {
        let high = names.len() as f64 - 0.5;
        Self { title: title.into(), low: -0.5, high, marks: Marks::Names(names) }
    }

    /// For bars, which stand on the frame.
    pub fn resting_on_zero(self) -> Self {
        Self { low: 0.0, ..self }
    }

    pub fn in_days(self) -> Self {
        Self { marks: Marks::Dates, ..self }
    }

    pub fn has_names(&self) -> bool {
        matches!(self.marks, Marks::Names(_))
    }

    /// How far along a value lies, from 0 to 1. Halving first keeps the widest ranges finite.
    pub fn share(&self, value: f64) -> f64 {
        (value / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0)
    }

    pub fn value(&self, share: f64) -> f64 {
        self.low * (1.0 - share) + self.high * share
    }

    /// As many ticks as have room in this length. Labels that stand `abreast` need their width.
    pub fn ticks(&self, length: f64, abreast: bool) -> Vec<Tick> {
        if let Marks::Names(names) = &self.marks {
            let tick =
                |(place, name): (usize, &String)| Tick { value: place as f64, label: name.clone() };
            return names.iter().enumerate().map(tick).collect();
        }
        let has_room = |ticks: &Vec<Tick>| {
            ticks.windows(2).all(|pair| {
                let room = length * (self.share(pair[1].value) - self.share(pair[0].value));
                !abreast || room >= label::width(&pair[0].label) + LABEL_GAP
            })
        };
        let mut choices = (2..=(length / TICK_ROOM) as usize).rev().map(|most| self.at_most(most));
        choices.find(has_room).unwrap_or_else(|| self.at_most(1))
    }

    fn at_most(&self, count: usize) -> Vec<Tick> {
        let least_step = self.high / count as f64 - self.low / count as f64;
        let dates = match self.marks {
            Marks::Dates if self.high - self.low < FEWEST_DAYS => self.times(least_step),
            Marks::Dates => self.dates(least_step),
            _ => None,
        };
        dates.unwrap_or_else(|| self.numbers(least_step))
    }

    /// Whole seconds, minutes or hours.
    fn times(&self, least_days: f64) -> Option<Vec<Tick>> {
        const DAY: f64 = 86_400.0;
        const SECONDS: [u32; 12] = [1, 5, 15, 30, 60, 300, 900, 1800, 3600, 10_800, 21_600, 43_200];
        let step =
            SECONDS.into_iter().map(f64::from).find(|step| step / DAY >= least_days).unwrap_or(DAY);
        let pattern = if step < 60.0 { "%H:%M:%S" } else { "%m-%d %H:%M" };
        let tick = |multiple: i64| {
            let time = DateTime::from_timestamp((multiple as f64 * step) as i64, 0)?;
            Some(Tick {
                value: multiple as f64 * step / DAY,
                label: time.format(pattern).to_string(),
            })
        };
        self.multiples(step / DAY).map(tick).collect()
    }

    fn multiples(&self, step: f64) -> RangeInclusive<i64> {
        (self.low / step).ceil() as i64..=(self.high / step).floor() as i64
    }

    /// Multiples of 1, 2 or 5 times a power of ten.
    fn numbers(&self, least_step: f64) -> Vec<Tick> {
        let exponent = least_step.min(f64::MAX).log10().floor() as i32;
        let size = |(digit, exponent): (f64, i32)| digit * libm::exp10(exponent.into());
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|digit| (digit, exponent));
        let round = steps.find(|&step| size(step) >= least_step).unwrap_or((1.0, exponent + 1));
        let step = size(round);
        let largest = self.low.abs().max(self.high.abs());
        let multiples = self.multiples(step);
        let tick = |value| Tick { value, label: spelled(value, round.1, largest) };
        multiples
            .map(|multiple| multiple as f64 * step)
            .filter(|v| v.is_finite())
            .map(tick)
            .collect()
    }

    /// Whole days, months or years. `None` beyond the calendar.
    fn dates(&self, least_days: f64) -> Option<Vec<Tick>> {
        const MONTH_DAYS: f64 = 30.0;
        const DAYS: [usize; 4] = [1, 2, 7, 14];
        const MONTHS: [i32; 12] = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000];
        let day = |days: f64| NaiveDate::from_epoch_days(days as i32);
        let (first, last) = (day(self.low.ceil())?, day(self.high.floor())?);
        let tick = |date: NaiveDate, letters: usize| {
            let spelling = date.to_string();
            let label = spelling[..spelling.len() - letters].to_owned();
            Tick { value: date.to_epoch_days().into(), label }
        };
        if let Some(step) = DAYS.into_iter().find(|&step| step as f64 >= least_days) {
            let days = first.iter_days().step_by(step).take_while(|date| *date <= last);
            return Some(days.map(|date| tick(date, 0)).collect());
        }
        let step = MONTHS.into_iter().find(|&step| f64::from(step) * MONTH_DAYS >= least_days)?;
        let months = (12 * first.year()..12 * (last.year() + 1)).filter(|month| month % step == 0);
        let start = |month: i32| {
            NaiveDate::from_ymd_opt(month.div_euclid(12), month.rem_euclid(12) as u32 + 1, 1)
        };
        let dates = months.filter_map(start).filter(|date| (first..=last).contains(date));
        let unsaid = if step < 12 { "-01" } else { "-01-01" };
        Some(dates.map(|date| tick(date, unsaid.len())).collect())
    }
}

/// A tick with the digits down to the power of ten `last`, in the notation of its whole axis.
fn spelled(value: f64, last: i32, largest: f64) -> String {
    let size = value.abs();
    let digits = if value == 0.0 {
        "0".to_owned()
    } else if !(1e-4..1e15).contains(&largest) || last >= 8 {
        // A tick that rounding left just under a power of ten counts as that power.
        let first = (size * (1.0 + 1e-14)).log10().floor() as i32;
        format!("{size:.*e}", (first - last).max(0) as usize)
    } else if largest >= 1e4 && last >= 0 {
        crate::report::figures::grouped(size.round() as u64)
    } else {
        format!("{size:.*}", (-last).max(0) as usize)
    };
    if value < 0.0 { format!("−{digits}") } else { digits }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn labels(axis: &Axis) -> Vec<String> {
        axis.ticks(440.0, true).into_iter().map(|tick| tick.label).collect()
    }

    #[test]
    fn ticks_are_round() {
        let of = |low, high| labels(&Axis::spanning("", [low, high]));
        assert_eq!(of(-0.21, 0.33), ["−0.2", "−0.1", "0", "0.1", "0.2", "0.3"]);
        assert_eq!(of(2001.0, 2019.0), ["2005", "2010", "2015"]);
        assert_eq!(of(9e4, 8e5), ["200,000", "400,000", "600,000", "800,000"]);
        assert_eq!(of(1e-9, 3e-9), ["1.0e-9", "1.5e-9", "2.0e-9", "2.5e-9", "3.0e-9"]);
    }

    #[test]
    fn dates_fall_on_hours_days_months_or_years() {
        let of = |days: f64| labels(&Axis::spanning("", [19_723.0, 19_723.0 + days]).in_days());
        assert_eq!(of(0.3), ["01-01 00:00", "01-01 03:00", "01-01 06:00"]);
        assert_eq!(of(3.0), ["2024-01-01", "2024-01-02", "2024-01-03", "2024-01-04"]);
        assert_eq!(of(400.0), ["2024-01", "2024-04", "2024-07", "2024-10", "2025-01"]);
        assert_eq!(of(1500.0), ["2024", "2025", "2026", "2027", "2028"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: prop::test_runner::RngSeed::Fixed(0), cases: 2000, ..ProptestConfig::default()
        })]

        #[test]
        fn any_range_has_ticks_that_say_where_they_are(low: f64, far: f64, digits in 0..20_i32) {
            let high = if digits == 0 { far } else { low * (1.0 + 10f64.powi(-digits)) };
            let axis = Axis::spanning("", [low, high]);
            let ticks = axis.ticks(250.0, false);
            prop_assert!((2..=8).contains(&ticks.len()));
            for tick in ticks {
                let said: f64 = tick.label.replace(',', "").replace('−', "-").parse().unwrap();
                prop_assert!((axis.share(said) - axis.share(tick.value)).abs() < 1e-3);
                prop_assert!((-1e-3..=1.001).contains(&axis.share(said)));
            }
        }
    }
}
