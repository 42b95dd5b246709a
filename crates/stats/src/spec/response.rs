//! The options that say what the target holds.

use super::parse::Parser;
use super::{DispersionType, Method, ModelType, ResponseSpec, refuse_first};
use crate::design::Role;
use crate::design::formula::{self, Formula, ImpliedOptions};
use crate::error::{Error, Result, name_of};
use crate::family::{Distribution, Link, NegativeBinomial, Tweedie};

/// The middle of the range of powers that allow zeros.
const DEFAULT_POWER: f64 = 1.5;

impl Parser {
    pub(super) fn response(&mut self, kind: ModelType) -> Result<ResponseSpec> {
        let distribution = match kind {
            ModelType::Linear | ModelType::Nonlinear => {
                self.left.link.take_if(|link| *link == Link::Identity);
                return Ok(ResponseSpec::Numbers);
            }
            ModelType::Multinomial => return Ok(ResponseSpec::Classes),
            ModelType::Logistic if self.role(Role::Trials) => Distribution::Proportion,
            ModelType::Logistic => return self.binary(),
            ModelType::Poisson => Distribution::Poisson,
            ModelType::NegativeBinomial => {
                Distribution::NegativeBinomial(NegativeBinomial::POISSON)
            }
            ModelType::Gamma => Distribution::Gamma,
            ModelType::Tweedie => Distribution::Tweedie(self.tweedie()?),
        };
        let link = self.link(kind, distribution)?;
        if link == Link::Log {
            self.role(Role::Exposure);
        }
        Ok(ResponseSpec::Mean { distribution, link })
    }

    /// A formula's `offset()` and `cbind()` stand for the options `offset` and `trials`.
    pub(super) fn take_implied_options(&mut self, kind: ModelType) -> Result<()> {
        // What is wrong with a formula is told when its terms are read.
        let Some(Ok(Formula { implied, .. })) = self.left.formula.as_deref().map(formula::parse)
        else {
            return Ok(());
        };
        let (ImpliedOptions { offset, trials }, left) = (implied, &mut self.left);
        refuse_first([
            (
                trials.is_some() && kind != ModelType::Logistic,
                "cbind(successes, failures) applies only to type=logistic.",
            ),
            (
                trials.is_some() && left.trials.is_some(),
                "cbind() gives the trials, so trials does not apply.",
            ),
            (
                offset.is_some() && left.offset.is_some(),
                "The formula has an offset(), so the option offset does not apply. Add a second offset().",
            ),
        ])?;
        (left.offset, left.trials) = (left.offset.take().or(offset), left.trials.take().or(trials));
        Ok(())
    }

    fn binary(&mut self) -> Result<ResponseSpec> {
        let (link, left) =
            (self.link(ModelType::Logistic, Distribution::Binomial)?, &mut self.left);
        let has_size = left.weights.is_some() || left.dispersion == Some(DispersionType::Estimate);
        let wants_labels = left.threshold.is_some() || left.method == Some(Method::GradientAscent);
        Ok(ResponseSpec::Binary {
            link,
            positive_class: left.positive_class.take(),
            threshold: left.threshold.take().unwrap_or(0.5),
            takes_proportions: has_size && !wants_labels,
        })
    }

    fn link(&mut self, kind: ModelType, distribution: Distribution) -> Result<Link> {
        let links = distribution.links();
        let link = self.left.link.take().unwrap_or(links[0]);
        if links.contains(&link) {
            return Ok(link);
        }
        let names = links.iter().map(name_of).collect::<Vec<_>>().join(", ");
        let names = names.rsplit_once(", ").map_or(names.clone(), |(a, b)| format!("{a} or {b}"));
        Err(Error::invalid_option(format!("The link of a {} model is {names}.", name_of(kind))))
    }

    fn tweedie(&mut self) -> Result<Tweedie> {
        let tweedie = Tweedie { power: self.left.power.take().unwrap_or(DEFAULT_POWER) };
        let rule = format!(
            "power must be between 1 and 2, or above 2 and at most {}. For 1 use type=poisson with \
             dispersion=estimate, and for 2 use type=gamma.",
            Tweedie::HIGHEST_POWER
        );
        refuse_first([(!tweedie.is_sound(), rule.as_str())])?;
        Ok(tweedie)
    }

    /// Whether the errors of a fit by likelihood are scaled by Pearson's estimate.
    pub(super) fn estimates_dispersion(&mut self, kind: ModelType) -> bool {
        let given = &mut self.left.dispersion;
        match kind {
            ModelType::Logistic | ModelType::Poisson => {
                given.take() == Some(DispersionType::Estimate)
            }
            ModelType::Gamma | ModelType::Tweedie => {
                given.take_if(|given| *given == DispersionType::Estimate);
                true
            }
            ModelType::Linear
            | ModelType::Nonlinear
            | ModelType::Multinomial
            | ModelType::NegativeBinomial => false,
        }
    }
}
