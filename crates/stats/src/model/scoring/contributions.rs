//! Each term's part in a row's score.

use std::ops::Range;

use super::batch::Batch;

use crate::design::{INTERCEPT, Source};
use crate::error::Result;
use crate::spec::refuse_first;

impl Batch<'_> {
    /// A named column for each term, and for each class after the first of a multinomial model.
    ///
    /// A term's part is measured from the training mean, and the intercept's is the score there.
    pub fn contributions(&self, source: &Source) -> Result<Vec<(String, Vec<f64>)>> {
        let (model, predictor) = (self.model, &self.model.predictor);
        refuse_first([(
            predictor.curve().is_some(),
            "A curve is no sum of terms, so include=contributions does not apply.",
        )])?;
        let (encoding, width) = (&predictor.encoding, predictor.centres.len());
        let terms = encoding
            .term_columns()
            .map(|(term, columns)| (encoding.term_name(term), Some(columns)));
        let terms: Vec<(String, Option<Range<usize>>)> =
            [(INTERCEPT.to_owned(), None)].into_iter().chain(terms).collect();
        let runs: Vec<&[f64]> = predictor.coefficients.chunks(width).collect();
        self.job.charge(self.rows.len() * terms.len() * runs.len() * size_of::<f64>())?;

        let at_mean = |run: &[f64], columns: Range<usize>| -> f64 {
            columns.map(|at| run[at] * (predictor.means[at] - predictor.centres[at])).sum()
        };
        let parts =
            || runs.iter().enumerate().flat_map(|run| terms.iter().map(move |term| (run, term)));
        let values = self.design(source).map_rows(terms.len() * runs.len(), |block, values| {
            let mut alone = vec![0.0; width];
            for (((_, run), (_, columns)), values) in parts().zip(values.chunks_mut(block.height()))
            {
                let Some(columns) = columns else {
                    values.fill(at_mean(run, 0..width));
                    continue;
                };
                alone[columns.clone()].copy_from_slice(&run[columns.clone()]);
                values.fill(0.0 - at_mean(run, columns.clone()));
                block.add_times(&alone, values);
                alone[columns.clone()].fill(0.0);
            }
        })?;
        let names = parts().map(|((score, _), (term, _))| match model.class_of(score) {
            Some(class) => format!("{class}: {term}"),
            None => term.clone(),
        });
        let offset = self.roles.offsets(&self.rows).map(|offset| ("(Offset)".to_owned(), offset));
        let mut contributions: Vec<_> = names.zip(values).collect();
        if let Some(absorbed) = &predictor.absorbed {
            self.job.charge(self.rows.len() * absorbed.effects.len() * size_of::<f64>())?;
            contributions[0].1.iter_mut().for_each(|at_mean| *at_mean += absorbed.constant);
            let effects = absorbed.parts(encoding, source, &self.rows).map(Vec::from_iter);
            contributions.extend(model.absorbed_terms().zip(effects));
        }
        contributions.extend(offset);
        contributions.iter_mut().for_each(|(_, values)| self.flags.blank(values));
        Ok(contributions)
    }
}
