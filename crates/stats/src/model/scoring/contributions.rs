//! Each term's part in a row's score.

use std::ops::Range;

use super::batch::Batch;
use crate::design::{Design, INTERCEPT, Layout, Source};
use crate::error::Result;
use crate::model::roles::Role;

impl Batch<'_> {
    /// A named column for each term, and for each class after the first of a multinomial model.
    pub fn contributions(&self, source: &Source) -> Result<Vec<(String, Vec<f64>)>> {
        let (model, encoding) = (self.model, &self.model.predictor.encoding);
        let layout = Layout::plain(encoding);
        let intercept = encoding.intercept.then(|| (INTERCEPT.to_owned(), 0..1));
        let terms =
            encoding.term_columns().map(|(term, columns)| (encoding.term_name(term), columns));
        let terms: Vec<(String, Range<usize>)> = intercept.into_iter().chain(terms).collect();
        let runs: Vec<&[Option<f64>]> = model.estimates.chunks(layout.width()).collect();
        self.job.charge(self.rows.len() * terms.len() * runs.len() * size_of::<f64>())?;

        let parts =
            || runs.iter().enumerate().flat_map(|run| terms.iter().map(move |term| (run, term)));
        let values = Design::new(source, &self.rows, &layout, self.job).map_rows(
            terms.len() * runs.len(),
            |block, values| {
                let mut alone = vec![0.0; layout.width()];
                for (((_, run), (_, columns)), values) in
                    parts().zip(values.chunks_mut(block.height()))
                {
                    columns.clone().for_each(|column| alone[column] = run[column].unwrap_or(0.0));
                    block.add_times(&alone, values);
                    alone[columns.clone()].fill(0.0);
                }
            },
        )?;
        let names = parts().map(|((score, _), (term, _))| match model.class_of(score) {
            Some(class) => format!("{class}: {term}"),
            None => term.clone(),
        });
        let offset = self
            .roles
            .values(Role::Offset, &self.rows)
            .map(|offset| ("(Offset)".to_owned(), offset));
        let mut contributions: Vec<_> = names.zip(values).chain(offset).collect();
        contributions.iter_mut().for_each(|(_, values)| self.flags.blank(values));
        Ok(contributions)
    }
}
