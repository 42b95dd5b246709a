//! Each row's residual and its influence on the fit, as R's `residuals`, `hatvalues` and
//! `cooks.distance`.

use super::batch::Batch;
use super::predict::numbers;
use crate::error::{Error, Result};
use crate::inference::{FULL_LEVERAGE, lengths};
use crate::job::Job;
use crate::model::{DiagnoseOptions, Method, Model, Response};
use crate::numeric::Triangle;
use crate::spec::refuse_first;
use crate::table::{CellRules, RowResults, Table};

impl Model {
    pub fn diagnose(
        &self,
        table: &Table,
        options: DiagnoseOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<RowResults> {
        let has_deviance_residuals = match self.response() {
            Response::Numbers => false,
            Response::Binary { .. } | Response::Mean { .. } => true,
            Response::Classes { .. } => {
                return Err(Error::invalid_option(
                    "A multinomial row has no single residual or leverage. Use evaluate, or predict.",
                ));
            }
        };
        let mut batch = Batch::new(self, table, rules, options.strict, job)?;
        batch.offset(options.offset.as_deref(), options.exposure.as_deref())?;
        batch.trials(options.trials.as_deref())?;
        let root = self.leverage_root();
        let is_weighed = root.is_some() || has_deviance_residuals;
        let (weights, sigma) = (options.weights.as_deref(), options.sigma.as_deref());
        refuse_first([(
            !is_weighed && weights.or(sigma).is_some(),
            "This model has no leverages, so weights and sigma do not apply.",
        )])?;
        if is_weighed {
            batch.weigh(weights, sigma, "a row's influence")?;
        }
        let cells = batch.targets()?;
        let source = batch.features(Some(&cells))?;
        let (scores, rows) = (batch.scores(&source)?.remove(0), table.rows());
        let terms = self
            .family()
            .derive(&scores, &self.target.responses(&cells, &batch.roles, &batch.rows)?);
        let weights = batch.roles.precisions(&batch.rows).unwrap_or_else(|| vec![1.0; rows]);
        let lengths = root
            .map(|root| batch.with_gradient(&source, |design| lengths(root, design)))
            .transpose()?
            .unwrap_or_else(|| vec![f64::NAN; rows]);

        // A coefficient that is collinear or fixed has zeros in the root.
        let rank =
            root.map_or(0, |root| (0..root.size()).filter(|&at| root.diagonal(at) != 0.0).count());
        let spread = rank as f64 * self.uncertainty.noise.unwrap_or(1.0).powi(2);
        let [mut residuals, mut leverage, mut distance] = [(); 3].map(|()| vec![0.0; rows]);
        for row in 0..rows {
            let (residual, weight) = (terms.residual[row], weights[row]);
            residuals[row] = match has_deviance_residuals {
                true => self.family().deviance_residual(weight * terms.loss[row], residual),
                false => residual,
            };
            leverage[row] = weight * terms.hessian[row] * lengths[row].powi(2);
            let rest =
                Some(1.0 - leverage[row]).filter(|rest| *rest > FULL_LEVERAGE).unwrap_or(f64::NAN);
            distance[row] = (weight * residual * lengths[row] / rest).powi(2) / spread;
        }
        [&mut residuals, &mut leverage, &mut distance]
            .into_iter()
            .for_each(|values| batch.flags.blank(values));
        let fields = vec![
            numbers("residuals", "residual", residuals),
            numbers("leverage", "leverage", leverage),
            numbers("cooks_distance", "cooks_distance", distance),
        ];
        batch.results(fields, options.keep.as_deref())
    }

    /// The root of the inverse information, for the methods whose rows have a leverage.
    fn leverage_root(&self) -> Option<&Triangle> {
        let has_leverage =
            !matches!(self.method, Method::Perpendicular | Method::Quantile | Method::Huber)
                && !self.uncertainty.correlated
                && !self.absorbs();
        let classical = self.uncertainty.covariance.as_ref().map(|covariance| &covariance.root);
        self.uncertainty.bread.as_ref().or(classical).filter(|_| has_leverage)
    }
}
