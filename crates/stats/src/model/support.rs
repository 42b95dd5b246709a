//! Checks that counts, amounts and proportions are values that their distribution can give.

use super::Target;
use crate::design::{Role, Roles, Rows};
use crate::error::{Code, Error, Result, name_of, quoted};
use crate::family::Support;
use crate::table::Numbers;

impl Target {
    /// These rows' responses, with successes as shares of their trials.
    pub(super) fn supported(
        &self,
        numbers: &Numbers,
        support: Support,
        roles: &Roles,
        rows: &Rows,
    ) -> Result<Vec<f64>> {
        self.refuse_events_from_nothing(numbers, roles)?;
        let mut values = self.transformed(numbers, rows)?;
        if let Some(trials) = roles.values(Role::Trials, rows) {
            for (place, (y, trials)) in values.iter_mut().zip(trials).enumerate() {
                if *y < 0.0 || *y > trials || y.fract() > 0.0 {
                    let rule = format!(
                        "Successes are a whole number from 0 to the row's trials, which are \
                         {trials}. For a proportion, give the trials as weights."
                    );
                    return Err(self.refusal(rows.index(place), *y, &rule));
                }
                *y /= trials.max(1.0);
            }
        }
        let Some(place) = values.iter().position(|&y| !support.contains(y) && !y.is_nan()) else {
            return Ok(values);
        };
        let kind = name_of(self.response.kind());
        let rule = match support {
            Support::Unit => "A proportion is from 0 to 1.".to_owned(),
            Support::Positive if values[place] == 0.0 => format!(
                "This {kind} model needs values above zero. For amounts that can be zero, use \
                 type=tweedie with a power between 1 and 2."
            ),
            Support::Positive => format!("This {kind} model needs values above zero."),
            Support::NonNegative | Support::Real => format!("A {kind} model needs zero or more."),
        };
        Err(self.refusal(rows.index(place), values[place], &rule))
    }

    /// A row without exposure or trials is left out, which must not hide any events.
    fn refuse_events_from_nothing(&self, numbers: &Numbers, roles: &Roles) -> Result<()> {
        let all = Rows::All(numbers.len());
        for role in [Role::Exposure, Role::Trials] {
            let Some(sizes) = roles.numbers(role).filter(|&sizes| all.extent(sizes).0 == 0.0)
            else {
                continue;
            };
            let (sizes, values) = (all.values(sizes), self.transformed(numbers, &all)?);
            let wanted = roles.without_zeros(&[Role::Weights, Role::Frequency], all.len());
            if let Some(row) =
                wanted.iter().find(|&row| sizes[row] == 0.0 && values[row].abs() > 0.0)
            {
                let rule = format!("Nothing can happen where {} is zero.", role.option());
                return Err(self.refusal(row, values[row], &rule));
            }
        }
        Ok(())
    }

    fn refusal(&self, row: usize, value: f64, rule: &str) -> Error {
        let name = quoted(&self.scale_name());
        let detail = format!("The target {name} is {value} in row {}. {rule}", row + 1);
        Error::new(Code::InvalidTarget, detail).at_row(row).in_column(&self.name)
    }

    /// Fails if the `mean` response is at an end of its support, where no score reaches.
    pub(super) fn refuse_uneventful(&self, mean: f64) -> Result<()> {
        let family = self.response.family();
        let Some(support) = family.support().filter(|_| family.classes() == 0) else {
            return Ok(());
        };
        let what = match support.sides(mean).into_inner() {
            (0, 0) => "is zero",
            (1, 1) => "has no failure",
            _ => return Ok(()),
        };
        let name = quoted(&self.name);
        let detail =
            format!("The target {name} {what} in every row, so there is nothing to model.");
        Err(Error::new(Code::InvalidTarget, detail).in_column(&self.name))
    }
}
