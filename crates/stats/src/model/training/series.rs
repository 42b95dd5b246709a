//! What a fit has to say of rows that a column puts in order of time.

use super::prepared::Prepared;
use crate::design::{Observations, Role};
use crate::error::{Code, Result, quoted};
use crate::fit::Fit;
use crate::fit::least_squares::row_residuals;
use crate::metrics::Outcomes;
use crate::metrics::regression::ResidualSums;
use crate::warning::{Warning, Warnings};

impl Prepared<'_> {
    /// The rows and the name of their column of times, if they have one.
    fn timed(&self) -> Result<Option<(&Observations, &str)>> {
        let time = self.data.roles.iter().find(|(role, _)| *role == Role::Time);
        time.map(|(_, name)| Ok((self.observations.undivided("time")?, name.as_str()))).transpose()
    }

    /// Rows that share a time are mostly several series, which Newey and West's errors are not for.
    pub fn warn_of_repeated_times(&self, warnings: &mut Warnings) -> Result<()> {
        let Some((data, name)) = self.timed()? else { return Ok(()) };
        let mut times = data.roles.values(Role::Time, &data.rows).unwrap_or_default();
        times.sort_unstable_by(f64::total_cmp);
        let repeats = times.windows(2).filter(|pair| pair[0] == pair[1]).count();
        if repeats == 0 {
            return Ok(());
        }
        let message = format!(
            "{repeats} rows repeat a time in {}, and were taken in the order sent. lags counts \
             rows of one series; for several series, use cluster or by.",
            quoted(name)
        );
        warnings.fall_back(Warning::new(Code::AmbiguousData, message, vec![name.to_owned()]))
    }

    /// `as_sent` are the sums of the residuals in the order of the table.
    pub fn durbin_watson(&self, fit: &Fit, as_sent: ResidualSums) -> Result<f64> {
        let Some((data, _)) = self.timed()?.filter(|_| as_sent.squared > 0.0) else {
            return Ok(as_sent.durbin_watson());
        };
        let residuals = row_residuals(self.problem().undivided("time")?, &fit.plain)?;
        let order = data.roles.in_time_order(&data.rows);
        let sorted = |all: &[f64]| order.iter().map(|&at| all[at as usize]).collect::<Vec<_>>();
        let (residuals, weights) =
            (sorted(&residuals), data.observed.weights.as_deref().map(sorted));
        let outcomes = Outcomes { response: &residuals, weights: weights.as_deref() };
        Ok(ResidualSums::in_sequence(&residuals, outcomes, None).durbin_watson())
    }
}
