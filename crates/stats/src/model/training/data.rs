//! The columns of a training table, and the rows that are complete enough to use.

use crate::design::{Frame, Rows, Selection, SelectionOptions, Variable, numbers_of, reference};
use crate::error::{Code, Error, Result, listed, quoted};
use crate::family::Family;
use crate::job::Job;
use crate::model::roles::Roles;
use crate::model::{Classes, FitOptions, Missing, ModelType, Target};
use crate::table::{CellRules, Column, ColumnType, Levels, Table};
use crate::warning::{Warning, Warnings};

/// Numbers held for each row at the peak of a plain fit: responses, weights, scores and their
/// order.
const NUMBERS_PER_ROW: usize = 5;

pub(super) struct Data<'a> {
    pub options: &'a FitOptions,
    pub job: &'a Job,
    pub frame: Frame,
    pub target: Target,
    pub target_cells: Variable,
    pub roles: Roles,
    /// The rows that no weight of zero deletes, and those of them that are complete.
    pub offered: Rows,
    pub rows: Rows,
}

impl<'a> Data<'a> {
    pub fn read(
        table: &Table,
        options: &'a FitOptions,
        rules: &CellRules,
        warnings: &mut Warnings,
        job: &'a Job,
    ) -> Result<Self> {
        if table.rows() == 0 {
            return Err(Error::new(Code::NotEnoughData, "The table has no rows."));
        }
        table.refuse_other_rows(rules)?;
        table.warn_of_hidden_rows(warnings)?;
        let mut roles = Roles::default();
        options
            .roles()
            .try_for_each(|(role, name)| roles.add(role, name, table, rules, warnings))?;
        let selection = select(table, options)?;
        let column = &table.columns()[selection.target];
        let name = column.name();
        let (column_type, mut labels, mut target_cells) = if options.kind() == ModelType::Linear {
            let (column_type, numbers) = numbers_of(column, column.read(rules)?, rules)
                .map_err(|error| suggest_classifier(error, column))?;
            (column_type, Vec::new(), Variable::Numbers(numbers))
        } else if selection.response.as_column().is_none() {
            return Err(Error::new(
                Code::InvalidFormula,
                "The target of a classifier must be a column of labels, without a transform.",
            ));
        } else {
            let Levels { labels, codes } = column.levels(rules, warnings)?;
            (ColumnType::Number, labels, Variable::Codes(codes))
        };
        let mut frame = Frame::read(
            table,
            &selection,
            options.categorical.as_deref().unwrap_or_default(),
            rules,
            warnings,
        )?;
        for pair in options.reference.iter().flatten() {
            let is_base_class = match (options.kind(), &mut target_cells) {
                (ModelType::Multinomial, Variable::Codes(codes)) => {
                    reference::put_first(pair, name, &mut labels, codes, rules)?
                }
                _ => false,
            };
            if !is_base_class {
                frame.choose_reference(pair, rules)?;
            }
        }
        let coded = frame.inputs().filter(|(_, cells)| !cells.codes().is_empty()).count();
        job.charge(
            table.rows()
                * (NUMBERS_PER_ROW + coded + 2 * options.roles().count())
                * size_of::<f64>(),
        )?;

        let offered = roles.counted(table.rows());
        let features = frame.inputs().filter(|_| options.missing != Some(Missing::Impute));
        let needed = features.chain(roles.columns()).chain([(name, &target_cells)]);
        let rows = complete_rows(needed, &offered, options.missing, warnings)?;

        let mut classes = None;
        if let Variable::Codes(codes) = &mut target_cells {
            let classes = classes.insert(Classes::learn(name, labels, codes, &rows, options)?);
            if options.kind() == ModelType::Logistic {
                classes.choose_positive(
                    name,
                    options.positive_class.as_deref(),
                    rules,
                    warnings,
                )?;
            }
        }
        let target =
            Target { name: name.to_owned(), column_type, response: selection.response, classes };
        Ok(Self { options, job, frame, target, target_cells, roles, offered, rows })
    }

    pub fn family(&self) -> Family {
        self.options.family(self.target.classes.as_ref())
    }
}

fn select(table: &Table, options: &FitOptions) -> Result<Selection> {
    let reserved: Vec<&str> = options.roles().map(|(_, name)| name).collect();
    Selection::new(
        table,
        SelectionOptions {
            formula: options.formula.as_deref(),
            target: options.target.as_deref(),
            features: options.features.as_deref(),
            exclude: options.exclude.as_deref().unwrap_or_default(),
            intercept: options.intercept,
            reserved: &reserved,
        },
    )
}

fn suggest_classifier(error: Error, target: &Column) -> Error {
    if error.row != Some(1) {
        return error;
    }
    let detail = format!(
        "The target {} holds text, such as {}, and a linear model predicts numbers. To predict \
         labels, use type=logistic or type=multinomial.",
        quoted(target.name()),
        quoted(&target.cell_text(0))
    );
    Error { detail, ..error }
}

fn complete_rows<'a>(
    needed: impl Iterator<Item = (&'a str, &'a Variable)>,
    offered: &Rows,
    policy: Option<Missing>,
    warnings: &mut Warnings,
) -> Result<Rows> {
    if offered.is_empty() {
        return Err(Error::new(
            Code::NotEnoughData,
            "Every row has a weight or a frequency of zero.",
        ));
    }
    let (mut is_incomplete, mut gaps) = (Vec::new(), Vec::<(&str, usize)>::new());
    for (name, cells) in needed {
        let missing: Vec<u32> =
            cells.missing().into_iter().filter(|&row| offered.contains(row)).collect();
        if let Some(&last) = missing.last().filter(|_| gaps.iter().all(|gap| gap.0 != name)) {
            is_incomplete.resize(is_incomplete.len().max(last as usize + 1), false);
            missing.iter().for_each(|&row| is_incomplete[row as usize] = true);
            gaps.push((name, missing.len()));
        }
    }
    if gaps.is_empty() {
        return Ok(offered.clone());
    }
    let dropped: Vec<u32> = (0..).zip(is_incomplete).filter(|row| row.1).map(|row| row.0).collect();
    gaps.sort_by_key(|gap| std::cmp::Reverse(gap.1));
    let counts = listed(gaps.iter().map(|(name, count)| format!("{} {count}", quoted(name))));
    let facts = format!("{} of {} rows are incomplete", dropped.len(), offered.len());
    if dropped.len() == offered.len() || (policy.is_none() && 2 * dropped.len() > offered.len()) {
        let advice = match policy {
            None => {
                "Use missing=impute to fill the gaps, exclude those columns, or use missing=drop \
                 to fit the complete rows."
            }
            Some(Missing::Drop) => "Use missing=impute to fill the gaps, or exclude those columns.",
            Some(Missing::Impute) => "Only features can be imputed.",
        };
        return Err(Error::new(
            Code::NotEnoughData,
            format!("{facts}. Missing cells: {counts}. {advice}"),
        )
        .in_column(gaps[0].0));
    }
    let columns = gaps.iter().map(|gap| gap.0.to_owned()).collect();
    let warning = Warning::new(
        Code::RowsDropped,
        format!("{facts} and were left out. Missing cells: {counts}."),
        columns,
    )
    .about_rows(&dropped);
    // Dropping that was asked for is no fallback.
    if policy == Some(Missing::Drop) {
        warnings.note(warning)
    } else {
        warnings.fall_back(warning)?
    }
    Ok(offered.without(&dropped))
}
