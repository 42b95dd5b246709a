//! The two passes over a panel's rows that a projection is made of.

use super::lanes::{Lanes, zeros};
use super::panel::{Panel, Segment};
use crate::error::Result;
use crate::job::Job;
use crate::numeric::vectorised;

/// Calls `$kernel` with the number of other columns, as a constant where it is a usual one.
macro_rules! unrolled {
    ($panel:expr, |$width:ident| $kernel:expr) => {
        vectorised(
            #[inline(always)]
            || match $panel.spans.len() {
                1 => {
                    let $width = 1;
                    $kernel
                }
                2 => {
                    let $width = 2;
                    $kernel
                }
                $width => $kernel,
            },
        )
    };
}

#[derive(Clone, Copy)]
pub struct Weighted<'a> {
    pub panel: &'a Panel,
    pub weights: &'a [f64],
    pub job: &'a Job,
}

#[inline(always)]
fn gather(levels: &[u32], effects: &[Lanes]) -> Lanes {
    let mut sum = Lanes::default();
    for &level in levels {
        sum += effects[level as usize];
    }
    sum
}

#[inline(always)]
fn scatter(levels: &[u32], value: Lanes, sums: &mut [Lanes]) {
    for &level in levels {
        sums[level as usize] += value;
    }
}

#[inline(always)]
fn mean(values: &[Lanes], weights: &[f64]) -> Lanes {
    let (mut sum, mut total) = (Lanes::default(), 0.0);
    for (&value, &weight) in values.iter().zip(weights) {
        sum += value * weight;
        total += weight;
    }
    sum * total.recip()
}

fn total(parts: impl IntoIterator<Item = Vec<Lanes>>) -> Vec<Lanes> {
    let add = |mut sums: Vec<Lanes>, part: Vec<Lanes>| {
        sums.iter_mut().zip(part).for_each(|(sum, part)| *sum += part);
        sums
    };
    parts.into_iter().reduce(add).unwrap_or_default()
}

impl Weighted<'_> {
    /// Takes the other levels' `step` off the values, and then each group's mean, and adds both to
    /// `effects`. Gives the weighted squares of what is left, and its weighted sum in each of the
    /// other levels.
    pub fn sweep(
        &self,
        values: &mut [Lanes],
        effects: &mut [Lanes],
        step: &[Lanes],
    ) -> Result<(Lanes, Vec<Lanes>)> {
        let panel = self.panel;
        let (means, others) = effects.split_at_mut(panel.groups());
        others.iter_mut().zip(step).for_each(|(effect, &step)| *effect += step);
        let parts = panel.split_rows(values).zip(panel.split_groups(means));
        let parts = panel.map(parts, self.job, |at, (values, means)| {
            unrolled!(panel, |width| self.sweep_segment(&at, width, (values, means), step))
        })?;
        let squares = parts.iter().fold(Lanes::default(), |sum, part| sum + part.0);
        Ok((squares, total(parts.into_iter().map(|part| part.1))))
    }

    #[inline(always)]
    fn sweep_segment(
        &self,
        at: &Segment,
        width: usize,
        (values, means): (&mut [Lanes], &mut [Lanes]),
        step: &[Lanes],
    ) -> (Lanes, Vec<Lanes>) {
        let (mut squares, mut sums) = (Lanes::default(), zeros(step.len()));
        for (group, effect) in at.groups.clone().zip(means) {
            let rows = self.panel.rows_of(group);
            let values = &mut values[rows.start - at.rows.start..][..rows.len()];
            let levels = &self.panel.others[rows.start * width..rows.end * width];
            let weights = &self.weights[rows];
            // The first mean's rounding is in proportion to the values, the second's to their spread.
            let rough = mean(values, weights);
            for (row, value) in values.iter_mut().enumerate() {
                *value = *value - rough - gather(&levels[row * width..][..width], step);
            }
            let rest = mean(values, weights);
            *effect += rough + rest;
            for (row, (value, &weight)) in values.iter_mut().zip(weights).enumerate() {
                *value -= rest;
                squares += *value * *value * weight;
                scatter(&levels[row * width..][..width], *value * weight, &mut sums);
            }
        }
        (squares, sums)
    }

    /// The Schur complement of the groups in the normal equations, times `effects` of the other
    /// levels.
    pub fn times(&self, effects: &[Lanes]) -> Result<Vec<Lanes>> {
        let parts = self.panel.map(std::iter::repeat(()), self.job, |at, ()| {
            unrolled!(self.panel, |width| self.times_segment(&at, width, effects))
        })?;
        Ok(total(parts))
    }

    #[inline(always)]
    fn times_segment(&self, at: &Segment, width: usize, effects: &[Lanes]) -> Vec<Lanes> {
        let mut sums = zeros(effects.len());
        for group in at.groups.clone() {
            let rows = self.panel.rows_of(group);
            let levels = &self.panel.others[rows.start * width..rows.end * width];
            let weights = &self.weights[rows];
            // Measured from the first row, a group that stays in its levels adds exactly nothing.
            let first = gather(&levels[..width], effects);
            let (mut sum, mut total) = (Lanes::default(), 0.0);
            for (levels, &weight) in levels.chunks_exact(width).zip(weights) {
                sum += (gather(levels, effects) - first) * weight;
                total += weight;
            }
            let mean = sum * total.recip();
            for (levels, &weight) in levels.chunks_exact(width).zip(weights) {
                scatter(levels, (gather(levels, effects) - first - mean) * weight, &mut sums);
            }
        }
        sums
    }
}
