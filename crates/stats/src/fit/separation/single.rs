//! Columns that separate a class from the others all by themselves: a leak, or a level with one
//! outcome. They are the usual cause, one pass finds them exactly, and they are what to tell the
//! user.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::design::{Layout, Observations};
use crate::error::Result;
use crate::family::Family;
use crate::fit::Problem;
use crate::job::Job;
use crate::pass::{Merge, Pass};

/// One column's values other than zero, within one class.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Span {
    least: f64,
    greatest: f64,
    count: usize,
}

impl Span {
    const EMPTY: Self = Self { least: f64::INFINITY, greatest: f64::NEG_INFINITY, count: 0 };

    fn of(value: f64) -> Self {
        Self { least: value, greatest: value, count: 1 }
    }
}

impl Merge for Span {
    fn merge(&mut self, other: Self) {
        *self = Self {
            least: self.least.min(other.least),
            greatest: self.greatest.max(other.greatest),
            count: self.count + other.count,
        };
    }
}

/// A span for each column and class, then one for each class that only counts its rows.
#[derive(Serialize, Deserialize)]
pub struct FindSpans {
    layout: Arc<Layout>,
    family: Family,
}

impl Pass for FindSpans {
    type Input = Observations;
    type Output = Vec<Span>;

    fn run(&self, data: &Observations, job: &Job) -> Result<Vec<Span>> {
        let (width, classes) = (self.layout.width(), self.family.scores() + 1);
        let size = (width + 1) * classes;
        data.design(&self.layout, job).reduce(
            3 * size,
            || vec![Span::EMPTY; size],
            |spans, block| {
                let response = block.of(&data.observed.response);
                let sides: Vec<_> =
                    response.iter().map(|&y| self.family.sides(y).into_inner()).collect();
                let mut add = |row: usize, column: usize, value: f64| {
                    if value != 0.0 {
                        for class in sides[row].0..sides[row].1 + 1 {
                            spans[column * classes + class].merge(Span::of(value));
                        }
                    }
                };
                block.for_each_entry(&mut add);
                (0..block.height()).for_each(|row| add(row, width, 1.0));
            },
        )
    }
}

pub(super) fn separating_columns(problem: &Problem) -> Result<Vec<usize>> {
    let (family, classes) = (problem.family, problem.family.scores() + 1);
    let layout = problem.basis.plain.clone();
    let mut spans = problem.data.summarise(&FindSpans { layout, family })?;
    let whole = spans.split_off(spans.len() - classes);
    for (span, whole) in spans.iter_mut().zip(whole.iter().cycle()) {
        if span.count < whole.count {
            span.merge(Span::of(0.0));
        }
    }
    let intercept = problem.basis.intercept;
    // Without an intercept, the only cut that the model can make is at zero.
    let is_below = |low: Span, high: Span| {
        low.greatest <= high.least && (intercept || (low.greatest <= 0.0 && high.least >= 0.0))
    };
    let separates = |column: &usize| {
        let spans = &spans[column * classes..][..classes];
        (0..classes).any(|class| {
            let mut others = Span::EMPTY;
            (0..classes)
                .filter(|&other| other != class)
                .for_each(|other| others.merge(spans[other]));
            is_below(others, spans[class]) || is_below(spans[class], others)
        })
    };
    Ok(problem.basis.kept.iter().copied().skip(usize::from(intercept)).filter(separates).collect())
}
