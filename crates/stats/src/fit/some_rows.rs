//! Some of a problem's rows as a problem of their own, for the steps that need no others.

use super::Problem;
use crate::design::{Observations, SumTotals, Totals};
use crate::error::Result;
use crate::pass::{Named, Partitions};

pub(super) struct SomeRows<'a> {
    whole: Problem<'a>,
    data: Partitions<'a, Observations>,
    totals: Totals,
}

impl<'a> Problem<'a> {
    /// The rows that `keep` keeps.
    pub(super) fn some_rows<P>(self, keep: &P) -> Result<SomeRows<'a>>
    where
        P: Named<Input = Observations, Output = Observations>,
    {
        let data = self.data.derive(keep)?;
        let totals = data.summarise(&SumTotals { classes: self.family.classes() })?;
        Ok(SomeRows { whole: self, data, totals })
    }
}

impl SomeRows<'_> {
    pub fn problem(&self) -> Problem<'_> {
        Problem { data: &self.data, totals: &self.totals, ..self.whole }
    }

    pub fn count(&self) -> usize {
        self.totals.rows()
    }

    /// Scattered rows are slower to read, so they save time only if they are under a third.
    pub fn are_few(&self) -> bool {
        self.count() > 0 && 3 * self.count() < self.whole.totals.rows()
    }
}
