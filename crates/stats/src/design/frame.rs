//! The feature columns of a training table, read once, and the encoding that any of its rows teach.

use super::reader::Reader;
use super::{
    Cells, Encoding, Factor, Input, InputKind, Recurrence, Rows, Selection, Source, Term, Variable,
};
use crate::error::{Code, Error, Result, quoted};
use crate::job::Job;
use crate::table::{CellRules, Numbers, Table};
use crate::warning::Warnings;

#[derive(Debug)]
pub struct Frame {
    /// Knows every level of the table, and no medians or recurrences yet.
    outline: Encoding,
    cells: Source,
}

impl Frame {
    pub fn read(
        table: &Table,
        selection: &Selection,
        categorical: &[String],
        rules: &CellRules,
        warnings: &mut Warnings,
    ) -> Result<Self> {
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
        let (inputs, variables) = reader.finish(terms.is_empty() && !expansion.terms.is_empty())?;
        let terms = Term::coded(&terms, &factors, selection.intercept);
        let outline =
            Encoding { inputs, factors, terms, intercept: selection.intercept, cells: Vec::new() };
        Ok(Self { outline, cells: Source::new(variables, table.rows()) })
    }

    /// Puts the level of a `column:level` pair first.
    pub fn choose_reference(&mut self, pair: &str, rules: &CellRules) -> Result<()> {
        let inputs = self.outline.inputs.iter_mut().zip(&mut self.cells.variables);
        for (Input { name, kind }, cells) in inputs {
            if let (InputKind::Categorical { levels, .. }, Variable::Codes(codes)) = (kind, cells)
                && super::reference::put_first(pair, name, levels, codes, rules)?
            {
                return Ok(());
            }
        }
        Err(Error::invalid_option(format!(
            "The reference {} must be column:level, for a categorical feature or a multinomial \
             target. A column of numbers must be in categorical too.",
            quoted(pair)
        )))
    }

    /// Each input's name and cells, before any imputation.
    pub fn inputs(&self) -> impl Iterator<Item = (&str, &Variable)> {
        self.outline.inputs.iter().map(|input| input.name.as_str()).zip(&self.cells.variables)
    }

    /// Learns levels and medians from `rows`, and encodes the whole table with them.
    ///
    /// Polynomials are made orthogonal on `offered`, which also has the rows that were dropped for
    /// another column's sake, as in R. Each row counts `counts` times.
    pub fn learn(
        &self,
        (rows, offered): (&Rows, &Rows),
        counts: Option<&Numbers>,
        impute: bool,
        job: &Job,
    ) -> Result<(Encoding, Source)> {
        let imputed_rows = if impute { self.cells.rows } else { 0 };
        let filled = job.reserve(imputed_rows * self.outline.inputs.len() * size_of::<f64>())?;
        let count = self.outline.inputs.len();
        let learned = job.map_cells(count, count * rows.len(), |place| {
            let _median = job.reserve(imputed_rows * size_of::<[f64; 4]>())?;
            Ok(self.outline.inputs[place].learn(&self.cells.variables[place], rows, counts, impute))
        })?;
        let (inputs, variables) = learned.into_iter().unzip();
        let Encoding { factors, terms, intercept, .. } = &self.outline;
        let mut encoding = Encoding {
            inputs,
            factors: factors.clone(),
            terms: terms.clone(),
            intercept: *intercept,
            cells: Vec::new(),
        };
        encoding.check_width()?;
        let mut source = Source::new(variables, self.cells.rows);
        source.memory.push(filled);
        for factor in &mut encoding.factors {
            learn_recurrence(factor, &encoding.inputs, &source, offered, counts)?;
            source.derive(factor, job)?;
        }
        encoding.cells = Cells::learn(&encoding, &source, rows);
        Ok((encoding, source))
    }
}

fn learn_recurrence(
    factor: &mut Factor,
    inputs: &[Input],
    source: &Source,
    rows: &Rows,
    counts: Option<&Numbers>,
) -> Result<()> {
    let outline = factor.clone();
    let Factor::Orthogonal { of, degree, recurrence } = factor else { return Ok(()) };
    let values = source.evaluate(of, 0..source.rows);
    let rows = rows.filter(|row| !values[row].high.is_nan());
    let points: Vec<f64> = rows.iter().map(|row| values[row].high).collect();
    let counts = counts.map_or_else(|| vec![1.0; rows.len()], |counts| rows.values(counts));
    *recurrence = Recurrence::learn(&points, &counts, *degree).ok_or_else(|| {
        let name = outline.name(inputs);
        let detail = format!("{name} needs more than {degree} distinct values. Lower the degree.");
        Error::new(Code::NotEnoughData, detail).in_column(&inputs[outline.inputs()[0]].name)
    })?;
    Ok(())
}
