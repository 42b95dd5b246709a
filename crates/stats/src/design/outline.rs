//! What a table's feature columns are, and the encoding that any of its rows teach.

use std::sync::Arc;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::frame::{BinFeature, CountLevels};
use super::reader::Reader;
use super::{
    Curve, Encoding, Factor, Frame, FrameColumn, Input, InputKind, Selection, Source, Subset, Term,
    Variable, reference,
};
use crate::error::{Code, Error, Result, quoted};
use crate::job::Job;
use crate::pass::{Partitions, order_statistics};
use crate::table::{CellRules, Levels, Table};
use crate::warning::Warnings;

#[derive(Debug)]
pub struct Outline {
    /// Knows every level of the table, and no medians or recurrences yet.
    pub encoding: Encoding,
    /// What a nonlinear model computes from the terms.
    pub curve: Option<Curve>,
    /// The inputs whose first level the request chose.
    referenced: Vec<usize>,
}

/// An encoding, with the way from a frame's codes to its own.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Encoder {
    pub encoding: Encoding,
    /// For each input, the new code of each of the outline's levels.
    recodes: Vec<Vec<u32>>,
}

impl Outline {
    /// Also gives each input's cells.
    pub fn read(
        table: &Table,
        selection: &Selection,
        categorical: &[String],
        rules: &CellRules,
        warnings: &mut Warnings,
    ) -> Result<(Self, Vec<Variable>)> {
        let mut reader = Reader::new(table, categorical, rules, warnings)?;
        let expansion = &selection.expansion;
        let mut is_used = vec![false; expansion.atoms.len()];
        expansion.terms.iter().flatten().for_each(|&atom| is_used[atom] = true);
        let (mut factors, mut factor_of) = (Vec::new(), vec![None; is_used.len()]);
        for (place, atom) in expansion.atoms.iter().enumerate().filter(|(place, _)| is_used[*place])
        {
            if let Some(factor) = reader.factor(atom, expansion.implied[place])? {
                factor_of[place] = Some(factors.len());
                factors.push(factor);
            }
        }
        let renumbered = |term: &Vec<usize>| term.iter().map(|&atom| factor_of[atom]).collect();
        let terms: Vec<Vec<usize>> = expansion.terms.iter().filter_map(renumbered).collect();
        let absorbed = selection.absorbed.iter().map(|&position| reader.levels(position));
        let absorbed: IndexSet<usize> = absorbed.collect::<Result<_>>()?;
        let (inputs, variables) = reader.finish(terms.is_empty() && !expansion.terms.is_empty())?;
        let terms = Term::coded(&terms, &factors, selection.intercept);
        let (intercept, absorbed) =
            (selection.intercept && absorbed.is_empty(), Vec::from_iter(absorbed));
        let encoding = Encoding { inputs, factors, terms, intercept, cells: Vec::new(), absorbed };
        let curve = selection.curve.clone();
        curve.iter().try_for_each(|_| refuse_text(&encoding))?;
        Ok((Self { encoding, curve, referenced: Vec::new() }, variables))
    }

    /// Puts the level of a `column:level` pair first.
    pub fn choose_reference(
        &mut self,
        pair: &str,
        variables: &mut [Variable],
        rules: &CellRules,
    ) -> Result<()> {
        let inputs = self.encoding.inputs.iter_mut().zip(variables).enumerate();
        for (place, (Input { name, kind }, cells)) in inputs {
            if let (InputKind::Categorical { levels, .. }, Variable::Codes(codes)) = (kind, cells)
                && reference::put_first(pair, name, levels, Arc::make_mut(codes).as_mut(), rules)?
            {
                self.referenced.push(place);
                return Ok(());
            }
        }
        Err(Error::invalid_option(format!(
            "The reference {} must be column:level, for a categorical feature or a multinomial \
             target. A column of numbers must be in categorical too.",
            quoted(pair)
        )))
    }

    /// Learns levels, medians and polynomials from a subset of the table's `height` rows.
    pub fn learn(
        &self,
        frames: &Partitions<Frame>,
        (subset, height): (Subset, usize),
        impute: bool,
        most_coefficients: usize,
    ) -> Result<Encoder> {
        let inputs = &self.encoding.inputs;
        let learn = |place: usize| {
            let (kind, recode) = match &inputs[place].kind {
                InputKind::Numeric { column_type, .. } => {
                    let fill = impute.then(|| self.median(frames, place, subset, height));
                    let (column_type, fill) = (column_type.clone(), fill.transpose()?);
                    (InputKind::Numeric { column_type, fill }, Vec::new())
                }
                InputKind::Categorical { levels, .. } => {
                    let column = FrameColumn::Feature(place);
                    let counts = frames.summarise(&CountLevels { column, subset })?;
                    let mut recode = vec![Levels::UNSEEN; levels.len()];
                    counts.seen().zip(0..).for_each(|(old, new)| recode[old] = new);
                    let is_chosen = subset == Subset::All && self.referenced.contains(&place);
                    if is_chosen && recode[0] == Levels::UNSEEN {
                        return Err(reference::without_rows(&inputs[place].name, &levels[0]));
                    }
                    let levels = counts.seen().map(|code| levels[code].clone()).collect();
                    (InputKind::Categorical { levels, missing_level: counts.missing > 0 }, recode)
                }
            };
            Ok((Input { name: inputs[place].name.clone(), kind }, recode))
        };
        let learned = frames.job.map_cells(inputs.len(), inputs.len() * height, learn)?;
        let (inputs, recodes) = learned.into_iter().unzip();
        let Encoding { factors, terms, intercept, absorbed, .. } = &self.encoding;
        let (factors, terms, absorbed) = (factors.clone(), terms.clone(), absorbed.clone());
        let mut encoding =
            Encoding { inputs, factors, terms, intercept: *intercept, cells: Vec::new(), absorbed };
        encoding.check_width(most_coefficients)?;
        for factor in &mut encoding.factors {
            *factor = factor.learned(&encoding.inputs, frames, (subset, height))?;
        }
        Ok(Encoder { encoding, recodes })
    }

    /// R's median of the filled cells: the mean of the two middle ones when their number is even.
    fn median(
        &self,
        frames: &Partitions<Frame>,
        feature: usize,
        subset: Subset,
        height: usize,
    ) -> Result<f64> {
        let middle = |count: f64| vec![(count / 2.0).ceil(), (count / 2.0).floor() + 1.0];
        let tally = |window| frames.summarise(&BinFeature { feature, subset, window });
        let [lower, upper] = order_statistics(height, middle, tally)?[..] else {
            let name = &self.encoding.inputs[feature].name;
            let detail = format!(
                "The column {} has no value to impute from in the rows that are fitted.",
                quoted(name)
            );
            return Err(Error::new(Code::NotEnoughData, detail).in_column(name));
        };
        Ok(lower.midpoint(upper))
    }
}

/// Arithmetic cannot use a categorical column as it stands.
fn refuse_text(encoding: &Encoding) -> Result<()> {
    let is_text = |factor: &&Factor| matches!(factor, Factor::Categorical { .. });
    let Some(factor) = encoding.factors.iter().find(is_text) else { return Ok(()) };
    let input = &encoding.inputs[factor.inputs()[0]];
    let detail = format!(
        "The column {} holds levels, and a curve needs numbers. In a formula, ({} == {}) is 1 for \
         that level and 0 for the others.",
        quoted(&input.name),
        input.name,
        quoted(&input.level_name(0))
    );
    Err(Error::new(Code::InvalidValue, detail).in_column(&input.name))
}

impl Encoder {
    /// All of a frame's rows under the encoding.
    pub fn source(&self, frame: &Frame, job: &Job) -> Result<Source> {
        let inputs = &self.encoding.inputs;
        let copied = inputs.iter().filter(|input| input.imputes()).count();
        let filled = job.reserve(frame.height * copied * size_of::<f64>())?;
        let variables = job.map_cells(inputs.len(), inputs.len() * frame.height, |place| {
            Ok(inputs[place].filled(frame.features[place].recoded(&self.recodes[place])))
        })?;
        let mut source = Source::new(variables, frame.height);
        source.memory.push(filled);
        self.encoding.derive(source, job)
    }
}
