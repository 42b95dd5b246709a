//! Turns a selection's atoms into factors, by reading the columns that they name.

use foldhash::HashMap;

use super::formula::Atom;
use super::{Expression, Factor, Input, InputKind, Recurrence, Spline, Step, Variable};
use crate::error::{Code, Error, Result, listed, quoted};
use crate::table::{
    CellRules, Column, ColumnType, Ignored, Label, Levels, Numbers, Reading, Table,
};
use crate::warning::{Warning, Warnings};

/// Two rows may well be the two arms of a trial, each with its counts.
const FEWEST_UNREPEATED_LEVELS: usize = 3;

/// Reads each column that a term uses, once for each way that it is used.
pub(super) struct Reader<'a> {
    table: &'a Table,
    rules: &'a CellRules,
    warnings: &'a mut Warnings,
    categorical: Vec<usize>,
    /// The input for a position in the table, as levels or not.
    places: HashMap<(usize, bool), usize>,
    inputs: Vec<Input>,
    variables: Vec<Variable>,
    ignored: Vec<(&'a str, Ignored)>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(
        table: &'a Table,
        categorical: &[String],
        rules: &'a CellRules,
        warnings: &'a mut Warnings,
    ) -> Result<Self> {
        Ok(Self {
            table,
            rules,
            warnings,
            categorical: categorical
                .iter()
                .map(|name| table.locate(name))
                .collect::<Result<_>>()?,
            places: HashMap::default(),
            inputs: Vec::new(),
            variables: Vec::new(),
            ignored: Vec::new(),
        })
    }

    /// `None` for a default feature that is better left out.
    pub(super) fn factor(&mut self, atom: &Atom, implied: bool) -> Result<Option<Factor>> {
        if let Atom::Value(expression) = atom
            && let Some(position) = expression.as_column()
        {
            return self.bare(position, implied);
        }
        let as_input = |position, level: Option<&str>| match (atom, level) {
            (_, Some(level)) => self.level(position, level),
            (Atom::Levels(_), _) => self.levels(position).map(Step::Column),
            _ => self.numeric(position).map(Step::Column),
        };
        Ok(Some(match atom.substituted(as_input)? {
            Atom::Value(expression) => Factor::Numeric(expression),
            Atom::Polynomial { of, degree, raw: true } => Factor::Powers { of, degree },
            Atom::Polynomial { of, degree, raw: false } => {
                Factor::Orthogonal { of, degree, recurrence: Recurrence::default() }
            }
            Atom::Spline { of, shape } => {
                Factor::Spline { of, spline: Spline { shape, knots: Vec::new() } }
            }
            Atom::Scaled(of) => Factor::Scaled { of, mean: 0.0, deviation: 1.0 },
            Atom::Levels(input) => Factor::Categorical { input, wrapped: true },
        }))
    }

    fn column(&self, position: usize) -> &'a Column {
        &self.table.columns()[position]
    }

    fn bare(&mut self, position: usize, implied: bool) -> Result<Option<Factor>> {
        let column = self.column(position);
        if !self.categorical.contains(&position) {
            if implied && column.is_index() {
                self.ignored.push((column.name(), Ignored::Index));
                return Ok(None);
            }
            let reading = column.read(self.rules)?;
            if implied && let Some(reason) = column.reason_to_ignore(&reading)? {
                // A blank column without a name is only a trailing separator.
                if !column.name().is_empty() {
                    self.ignored.push((column.name(), reason));
                }
                return Ok(None);
            }
            let Reading::Text { distinct, filled } = reading else {
                let input = self.add_numeric(position, reading)?;
                return Ok(Some(Factor::Numeric(Expression::column(input))));
            };
            if distinct == filled && filled >= FEWEST_UNREPEATED_LEVELS {
                return Err(level_for_every_row(column));
            }
        }
        Ok(Some(Factor::Categorical { input: self.levels(position)?, wrapped: false }))
    }

    fn numeric(&mut self, position: usize) -> Result<usize> {
        match self.places.get(&(position, false)) {
            Some(&input) => Ok(input),
            None => self.add_numeric(position, self.column(position).read(self.rules)?),
        }
    }

    fn add_numeric(&mut self, position: usize, reading: Reading) -> Result<usize> {
        let (column_type, numbers) = numbers_of(self.column(position), reading, self.rules)?;
        self.add(
            position,
            InputKind::Numeric { column_type, fill: None },
            Variable::Numbers(numbers),
        )
    }

    pub(super) fn levels(&mut self, position: usize) -> Result<usize> {
        let Levels { labels, codes } = self.column(position).levels(self.rules, self.warnings)?;
        let kind = InputKind::Categorical { levels: labels, missing_level: false };
        self.add(position, kind, Variable::Codes(codes.into()))
    }

    /// The test for a level, which is spelled as the column's own label is.
    fn level(&mut self, position: usize, text: &str) -> Result<Step> {
        let known = self.places.get(&(position, true)).copied();
        let input = known.map_or_else(|| self.levels(position), Ok)?;
        let Input { name, kind: InputKind::Categorical { levels, .. } } = &self.inputs[input]
        else {
            return Err(Error::internal());
        };
        let Some(place) = Label::find(levels, text, self.rules) else {
            let detail = format!(
                "The formula compares {} with {}, which is none of its levels: {}.",
                quoted(name),
                quoted(text),
                listed(levels.iter().map(|level| quoted(&level.to_string())))
            );
            return Err(Error::new(Code::InvalidFormula, detail).in_column(name));
        };
        Ok(Step::Level(input, levels[place].to_string()))
    }

    fn add(&mut self, position: usize, kind: InputKind, cells: Variable) -> Result<usize> {
        let name = self.column(position).name();
        // Predictions find their columns by name, so it must be this column's alone.
        self.table.require(name)?;
        let as_levels = matches!(kind, InputKind::Categorical { .. });
        Ok(*self.places.entry((position, as_levels)).or_insert_with(|| {
            self.inputs.push(Input { name: name.to_owned(), kind });
            self.variables.push(cells);
            self.inputs.len() - 1
        }))
    }

    pub(super) fn finish(self, all_ignored: bool) -> Result<(Vec<Input>, Vec<Variable>)> {
        if let Some(&unused) =
            self.categorical.iter().find(|&&at| !self.places.contains_key(&(at, true)))
        {
            let name = self.column(unused).name();
            let detail = format!(
                "The option categorical names {}, which is not a term of the model.",
                quoted(name)
            );
            return Err(Error::invalid_option(detail).in_column(name));
        }
        if !self.ignored.is_empty() {
            let message = left_out(&self.ignored);
            if all_ignored {
                let detail = format!("No usable feature remains. {message}");
                return Err(Error::new(Code::NotEnoughData, detail));
            }
            let columns = self.ignored.iter().map(|(name, _)| (*name).to_owned()).collect();
            let warning = Warning::new(Code::ColumnIgnored, message, columns);
            // Row names are no data, so leaving them out is not a fallback that `strict` refuses.
            if self.ignored.iter().all(|(_, reason)| *reason == Ignored::Index) {
                self.warnings.note(warning)
            } else {
                self.warnings.fall_back(warning)?
            }
        }
        Ok((self.inputs, self.variables))
    }
}

fn left_out(ignored: &[(&str, Ignored)]) -> String {
    let reasons = ignored.iter().map(|(name, why)| format!("{} ({})", quoted(name), why.reason()));
    let mut message = format!("Left out of the features: {}.", listed(reasons));
    if ignored.iter().any(|(_, why)| matches!(why, Ignored::Index | Ignored::NumberId)) {
        message += " If such numbers measure something, name their column in features.";
    }
    if ignored.iter().any(|(_, why)| *why == Ignored::TextId) {
        message += " If such text names groups of several rows, list its column in categorical.";
    }
    message
}

fn level_for_every_row(column: &Column) -> Error {
    let detail = format!(
        "The column {} is text with another value in every row, so its levels would fit each row \
         exactly and predict nothing. If it holds amounts or dates, write them as such. If each \
         row sums up a whole group, list the column in categorical. Otherwise leave it out.",
        quoted(column.name())
    );
    Error::new(Code::NotEnoughData, detail).in_column(column.name())
}

/// The type and values of a column that has to be numeric. Text is an error that quotes a cell.
pub fn numbers_of(
    column: &Column,
    reading: Reading,
    rules: &CellRules,
) -> Result<(ColumnType, Numbers)> {
    match reading {
        Reading::Numbers(column_type, numbers) => Ok((column_type, numbers)),
        Reading::Text { .. } => match column.read_undeclared(rules)? {
            Some(Reading::Numbers(column_type, numbers)) => Ok((column_type, numbers)),
            _ => Ok((ColumnType::Number, column.numbers(&ColumnType::Number, rules)?)),
        },
        Reading::Empty => {
            let detail = format!("The column {} has no values.", quoted(column.name()));
            Err(Error::new(Code::NotEnoughData, detail).in_column(column.name()))
        }
    }
}
