//! How well the groups do on labelled rows: all of them together, and each on its own.

use super::Groups;
use super::dispatch::Dispatch;
use crate::design::{Observed, Rows};
use crate::error::Result;
use crate::job::Job;
use crate::metrics::{Metrics, Scored};
use crate::model::SampleOptions;
use crate::model::questions::Labelled;
use crate::model::scoring::no_usable_row;
use crate::model::{
    EvaluateOptions, Evaluation, EvaluationPart, GroupEvaluation, Model, ModelType, Response,
    RowCounts,
};
use crate::table::{CellRules, Table};
use crate::warning::Warning;

/// A class whose score is this far below the greatest has a probability of exactly zero.
const NEVER: f64 = 750.0;
/// A group's key and metrics, and again as JSON.
const BYTES_PER_EVALUATION: usize = 3000;

/// The outcomes and scores of some groups' rows, in the classes of all the groups.
#[derive(Default)]
struct Pool {
    observed: Observed,
    scores: Vec<Vec<f64>>,
}

impl Pool {
    fn add(&mut self, later: Self) {
        self.observed.append(later.observed);
        self.scores.resize(later.scores.len(), Vec::new());
        self.scores.iter_mut().zip(later.scores).for_each(|(all, own)| all.extend(own));
    }

    fn into_scored(self) -> Scored {
        Scored::new(self.observed.into(), self.scores)
    }
}

impl Groups {
    pub(in crate::model) fn evaluate(
        &self,
        table: &Table,
        options: &EvaluateOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<Evaluation> {
        let dispatch = Dispatch::new(self, table, rules, job)?;
        table.refuse_other_rows(&dispatch.rules)?;
        let scores = self.response.family().scores();
        job.charge(table.rows() * (scores + 5) * size_of::<f64>())?;
        let lists_groups =
            options.include.iter().flatten().any(|part| *part == EvaluationPart::Groups);
        let has_own_thetas = self.summary.options.kind == Some(ModelType::NegativeBinomial);
        let plain = EvaluateOptions { threshold: options.threshold, ..EvaluateOptions::default() };
        let own = |model: &Model, table: &Table| {
            let (scored, warnings) = model.scored(table, options, dispatch.rules.clone(), job)?;
            let pooled = self.in_common_classes(model, &scored);
            let evaluate = || model.evaluate_scores(scored, model.response().clone(), &plain, job);
            Ok(((pooled, (lists_groups || has_own_thetas).then(evaluate).transpose()?), warnings))
        };

        let mut pool = Pool::default();
        let mut groups = Vec::new();
        let remarks = dispatch.run(options.strict, own, |group, rows, (part, judged)| {
            pool.add(part);
            if let Some(Evaluation { metrics, rows: counts, .. }) = judged {
                job.charge(BYTES_PER_EVALUATION)?;
                let rows = RowCounts { received: rows.len(), ..counts };
                groups.push(GroupEvaluation { key: self.keys.key(group), metrics, rows });
            }
            Ok(())
        })?;
        if pool.observed.response.is_empty() {
            return Err(no_usable_row("evaluate", &remarks.warnings));
        }
        let scored = pool.into_scored();
        let mut all =
            self.first(job)?.evaluate_scores(scored, self.response.clone(), options, job)?;
        if has_own_thetas {
            all.metrics = with_own_thetas(&all.metrics, &groups);
        }
        Ok(Evaluation {
            rows: RowCounts { received: table.rows(), ..all.rows },
            groups: lists_groups.then_some(groups),
            warnings: remarks.warnings,
            ..all
        })
    }

    /// Each usable row's score under its own group's fit.
    pub(in crate::model) fn labelled(
        &self,
        table: &Table,
        options: &SampleOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<(Labelled, Vec<Warning>)> {
        let dispatch = Dispatch::new(self, table, rules, job)?;
        table.refuse_other_rows(&dispatch.rules)?;
        let count = self.response.family().scores();
        job.charge(table.rows() * (count + 8) * size_of::<f64>())?;
        let own = |model: &Model, table: &Table| {
            let (own, warnings) = model.labelled(table, options, dispatch.rules.clone(), job)?;
            Ok(((self.in_common_classes(model, &own.scored), own), warnings))
        };
        let mut pool = Pool::default();
        let (mut used, mut first) = (Vec::new(), None);
        let remarks = dispatch.run(options.strict, own, |_, rows, (part, own)| {
            pool.add(part);
            used.extend(own.rows.iter().map(|row| rows[row]));
            first.get_or_insert(own);
            Ok(())
        })?;
        let mut all = first.ok_or_else(|| no_usable_row("evaluate", &remarks.warnings))?;
        all.scored = pool.into_scored();
        if matches!(self.response, Response::Classes { .. }) {
            all.target.response = self.response.clone();
        }
        all.is_of_one_family = self.summary.options.kind != Some(ModelType::NegativeBinomial);
        let mut places: Vec<usize> = (0..used.len()).collect();
        places.sort_by_key(|&place| used[place]);
        all.select(&places, Rows::Only(places.iter().map(|&place| used[place]).collect()));
        Ok((all, remarks.warnings))
    }

    /// A group's outcomes and scores, as if it had the classes of all the groups.
    fn in_common_classes(&self, model: &Model, scored: &Scored) -> Pool {
        let mut observed = Observed::clone(&scored.observed);
        let Response::Classes { labels } = &self.response else {
            return Pool { observed, scores: scored.scores.clone() };
        };
        let places = self.class_places(model);
        observed.response.iter_mut().for_each(|class| *class = places[*class as usize] as f64);
        let (mut runs, mut all) = (vec![Vec::new(); labels.len() - 1], vec![0.0; labels.len()]);
        for row in 0..observed.response.len() {
            let own = || [0.0].into_iter().chain(scored.scores.iter().map(|run| run[row]));
            all.fill(own().fold(0.0, f64::max) - NEVER);
            places.iter().zip(own()).for_each(|(&place, score)| all[place] = score);
            runs.iter_mut().zip(&all[1..]).for_each(|(run, score)| run.push(score - all[0]));
        }
        Pool { observed, scores: runs }
    }
}

/// Of negative binomial fits. What rests on θ is the sum over the groups, each at its own, and no
/// one null model suits them all.
fn with_own_thetas(pooled: &Metrics, groups: &[GroupEvaluation]) -> Metrics {
    let mut metrics = Metrics::default();
    let total = |name| groups.iter().map(|group| group.metrics.number(name)).sum::<f64>();
    metrics.set("deviance", total("deviance"));
    ["rmse", "mae"].into_iter().for_each(|name| metrics.set(name, pooled.number(name)));
    metrics.set("log_likelihood", total("log_likelihood"));
    metrics
}

impl Observed {
    /// Rows that lack a list which others have get the value that changes nothing.
    fn append(&mut self, Self { response, weights, frequency, offset, trials }: Self) {
        let rows = self.response.len() + response.len();
        self.response.extend(response);
        for (all, own, usual) in [
            (&mut self.weights, weights, 1.0),
            (&mut self.frequency, frequency, 1.0),
            (&mut self.trials, trials, 1.0),
            (&mut self.offset, offset, 0.0),
        ] {
            if let Some(own) = own {
                all.get_or_insert_with(|| vec![usual; rows - own.len()]).extend(own);
            }
            all.iter_mut().for_each(|all| all.resize(rows, usual));
        }
    }
}
