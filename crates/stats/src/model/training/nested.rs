//! Terms that are fitted separately in each cluster, because each of their levels lies in one.
//!
//! Such a level's residuals sum to zero, so the sandwich sees none of its error.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::prepared::Prepared;
use crate::design::{Factor, Observations, Term, cell_of, digits};
use crate::error::Result;
use crate::job::Job;
use crate::pass::{Extent, Merge, Pass};

/// The columns of those terms.
pub(super) fn within_clusters(prepared: &Prepared) -> Result<BTreeSet<usize>> {
    let (encoding, mut columns) = (prepared.encoding(), BTreeSet::new());
    let factors = |term: &Term| term.0.iter().map(|part| part.factor).collect::<BTreeSet<_>>();
    let mut verdicts = BTreeMap::from([(Vec::new(), false)]);
    for term in &encoding.terms {
        let inputs = encoding.categories(term);
        if !verdicts.contains_key(&inputs) {
            let extents =
                prepared.observations.summarise(&FindClusters(digits(&inputs, encoding)))?;
            let is_within = |cells: &Vec<Extent>| cells.iter().all(|at| at.least >= at.greatest);
            verdicts.insert(inputs.clone(), extents.iter().any(is_within));
        }
        if !verdicts[&inputs] {
            continue;
        }
        // The terms that its levels multiply are those of the reference levels, so they go too.
        let (whole, mut multiplied) = (factors(term), factors(term));
        multiplied.retain(|&at| !matches!(encoding.factors[at], Factor::Categorical { .. }));
        columns.extend((multiplied.is_empty() && encoding.intercept).then_some(0));
        let is_affected = |own: BTreeSet<_>| own.is_subset(&whole) && own.is_superset(&multiplied);
        let affected = encoding.term_columns().filter(|(other, _)| is_affected(factors(other)));
        columns.extend(affected.flat_map(|(_, columns)| columns));
    }
    Ok(columns)
}

/// For each column of clusters and each cell of these `digits`, the least and the greatest code.
#[derive(Serialize, Deserialize)]
pub struct FindClusters(Vec<(usize, u32)>);

impl Pass for FindClusters {
    type Input = Observations;
    type Output = Vec<Vec<Extent>>;

    fn run(&self, data: &Observations, _: &Job) -> Result<Self::Output> {
        let count = self.0.iter().map(|&(_, levels)| levels as usize).product();
        let extents = |clusters: &[u32]| {
            let mut extents = vec![Extent::EMPTY; count];
            for row in data.rows.iter() {
                if let Some(cell) = cell_of(&self.0, &data.source, row) {
                    extents[cell as usize].merge(Extent::at(clusters[row].into()));
                }
            }
            extents
        };
        Ok(data.roles.clusters().map(extents).collect())
    }
}
