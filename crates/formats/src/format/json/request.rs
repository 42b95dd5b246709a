//! Tells a request, which has options beside `data` or `x`, from a bare table, and takes it apart.

use serde_json::Value;

use super::object::{Object, Shape, to_value};
use super::{Grid, bare, spellings};
use crate::error::{Code, Error, Result};
use crate::format::{ReadOptions, Source};
use crate::job::Job;
use crate::options::Options;
use crate::table::{Column, Table, same_name};

pub fn table(object: Object, source: &Source, options: &mut Options, job: &Job) -> Result<Table> {
    let request = JsonRequest { object, source, job };
    let table =
        if let Some(data) = request.find(&["data"]).filter(|&data| request.holds_table(data)) {
            request.with_data(data, options)?
        } else if request.is_positional(options) {
            request.with_x(options)?.into_positional()
        } else {
            bare::refuse_options(&request.object, source, options)?;
            Table::new(bare::columns(request.object, source, options, job)?)?
        };
    source.limits.check_columns(table.columns().len())?;
    Ok(table)
}

/// Rows that came without names, which only `header=false` makes a table of.
pub fn numbered(mut grid: Grid, options: &Options) -> Result<Vec<Column>> {
    if options.peek::<ReadOptions>()?.header != Some(false) {
        return Err(invalid(
            "The rows have no column names. Send {\"columns\": […], \"data\": [[…]]}, or the \
             features as x, or add header=false to call the columns x1, x2 and so on.",
        ));
    }
    number(&mut grid.columns);
    Ok(grid.columns)
}

fn number(columns: &mut [Column]) {
    for (position, column) in columns.iter_mut().enumerate() {
        column.rename(format!("x{}", position + 1));
    }
}

fn invalid(detail: impl Into<String>) -> Error {
    Error::new(Code::InvalidTable, detail)
}

struct JsonRequest<'a> {
    object: Object,
    source: &'a Source<'a>,
    job: &'a Job,
}

const MOST_INDEX_LEVELS: usize = 32;
const X: &[&str] = &["x", "X"];
const Y: &[&str] = &["y", "Y"];

impl JsonRequest<'_> {
    /// The position of the member with one of these names, unless it is a single value.
    fn find(&self, names: &[&str]) -> Option<usize> {
        let mut members = self.object.shapes.iter().zip(&self.object.columns);
        members.position(|(shape, column)| {
            !matches!(shape, Shape::Scalar) && names.contains(&column.name())
        })
    }

    fn remove(&mut self, position: usize) -> (Column, Shape) {
        (self.object.columns.remove(position), self.object.shapes.remove(position))
    }

    fn take(&mut self, names: &[&str]) -> Option<(Column, Shape)> {
        self.find(names).map(|position| self.remove(position))
    }

    fn holds_table(&self, data: usize) -> bool {
        match self.object.shapes[data] {
            Shape::List => self.object.columns[data].rows() == 0,
            Shape::Scalar | Shape::Keyed(_) => false,
            Shape::Rows(_) | Shape::Records(_) | Shape::Object(_) => true,
        }
    }

    /// Whether `x` and `y` stand for the features and the target, rather than for columns so named.
    fn is_positional(&self, options: &Options) -> bool {
        let Object { columns, shapes } = &self.object;
        let x = self.find(X).map(|x| &shapes[x]);
        let is_other =
            |name: &str| !X.contains(&name) && !Y.contains(&name) && !self.source.is_option(name);
        let is_list = |shape: &Shape| matches!(shape, Shape::List);
        let has_other_list =
            || columns.iter().zip(shapes).any(|m| is_list(m.1) && is_other(m.0.name()));
        match (x, self.source.model) {
            (Some(Shape::Rows(_)), _) => true,
            (Some(Shape::List), None) => {
                !options.contains("target") && !options.contains("formula")
            }
            (Some(Shape::List), Some(model)) => {
                let is_sent =
                    |name: &String| columns.iter().any(|column| same_name(column.name(), name));
                let is_just_x = matches!(model.features, [name] if same_name(name, "x"));
                let is_feature = model.features.iter().any(|name| same_name(name, "x"));
                let by_name =
                    if is_just_x { has_other_list() } else { model.features.iter().all(is_sent) };
                !(by_name || (is_feature && has_other_list()))
            }
            // `y` alone is what an inverse prediction takes.
            (None, Some(model)) => {
                let is_read = |name: &str| model.columns.iter().any(|read| same_name(read, name));
                let others = || columns.iter().zip(shapes).filter(|m| is_other(m.0.name()));
                // What cannot be a bare table is a request, and its other keys are unknown options.
                let is_no_table = || {
                    !others().any(|(column, _)| is_read(column.name()))
                        && !model.features.iter().any(|name| same_name(name, "y"))
                        && (others().any(|(_, shape)| matches!(shape, Shape::Scalar))
                            || bare::refuse_options(&self.object, self.source, options).is_err())
                };
                self.find(Y).is_some_and(|y| is_list(&shapes[y]))
                    && !columns.iter().any(|column| X.contains(&column.name()))
                    && (others().next().is_none() || is_no_table())
            }
            _ => false,
        }
    }

    fn with_x(mut self, options: &mut Options) -> Result<Table> {
        let x = self.take(X);
        let target = self.source.model.filter(|_| x.is_some()).map_or("y", |model| model.target);
        let mut columns = x.map_or(Ok(Vec::new()), |x| self.features(x))?;
        if let Some((mut y, shape)) = self.take(Y) {
            match shape {
                Shape::List => {}
                Shape::Rows(mut grid) if grid.columns.len() == 1 => y = grid.columns.remove(0),
                _ => return Err(invalid("y must be a list with one value a row.")),
            }
            if let Some(x) = columns.first().filter(|x| x.rows() != y.rows()) {
                let (x, y) = (x.rows(), y.rows());
                return Err(invalid(format!(
                    "x has {x} rows, but y has {y}. Give y one value a row."
                )));
            }
            y.rename(target);
            columns.push(y);
        }
        columns.extend(self.into_options(columns.first().map(Column::rows), options)?);
        Table::new(columns)
    }

    fn features(&self, (mut x, shape): (Column, Shape)) -> Result<Vec<Column>> {
        let (mut columns, is_flat) = match shape {
            Shape::Rows(grid) => (grid.columns, false),
            _ => {
                x.rename("x");
                (vec![x], true)
            }
        };
        let Some(model) = self.source.model else {
            if !is_flat {
                number(&mut columns);
            }
            return Ok(columns);
        };
        if is_flat && columns[0].rows() == 0 {
            return Ok(model.features.iter().map(Column::new).collect());
        }
        if columns.len() != model.features.len() {
            let names =
                crate::error::listed(model.features.iter().map(|name| crate::error::quoted(name)));
            return Err(invalid(format!(
                "The model has {} features, but each row of x has {}. Send x as a list of rows, \
                 [[…], […]], each in the order {names}.",
                model.features.len(),
                columns.len()
            )));
        }
        columns.iter_mut().zip(model.features).for_each(|(column, name)| column.rename(name));
        Ok(columns)
    }

    fn with_data(mut self, data: usize, options: &mut Options) -> Result<Table> {
        let (_, data) = self.remove(data);
        if self.find(X).or(self.find(Y)).or(self.find(&["data"])).is_some() {
            return Err(invalid(
                "The request has more than one table. Send data once, or x and y.",
            ));
        }
        let names = self.take(&["columns"]).map(|member| member.0);
        self.take(&["index"]);
        let schema =
            self.take(&["schema"]).map(|(column, shape)| to_value(&column, &shape, self.job));
        let (source, job) = (self.source, self.job);
        let first = match &data {
            Shape::Rows(grid) | Shape::Records(grid) => grid.columns.first(),
            Shape::Object(object) => object.columns.first(),
            _ => None,
        };
        let row_lists = self.into_options(first.map(Column::rows), options)?;
        let mut columns = match (data, names) {
            (Shape::Rows(grid), Some(names)) => named(grid.columns, &names)?,
            (Shape::Rows(grid), None) => numbered(*grid, options)?,
            (Shape::List, Some(names)) => named(vec![Column::new(""); names.rows()], &names)?,
            (_, Some(_)) => {
                return Err(invalid("columns goes only with data that is a list of rows."));
            }
            (Shape::Records(grid), None) => spellings::merge(*grid, source, options, job)?,
            (Shape::Object(object), None) => bare::columns(*object, source, options, job)?,
            _ => super::no_rows(source),
        };
        // pandas' `orient="table"` names its index so.
        let schema = schema.transpose()?.unwrap_or_default();
        let keys = schema["primaryKey"].as_array().into_iter().flatten().take(MOST_INDEX_LEVELS);
        for key in keys.filter_map(Value::as_str) {
            columns
                .iter_mut()
                .filter(|column| column.name() == key)
                .for_each(Column::mark_as_index);
        }
        columns.extend(row_lists);
        Table::new(columns)
    }

    /// Adds the remaining members to `options`. Those with a value for each row become columns.
    fn into_options(self, rows: Option<usize>, options: &mut Options) -> Result<Vec<Column>> {
        let mut row_lists = Vec::new();
        for (mut column, shape) in self.object.columns.into_iter().zip(self.object.shapes) {
            if matches!(shape, Shape::List) && self.source.row_options.contains(&column.name()) {
                // One text or two beside a table of another length are the names of columns.
                if (1..=2).contains(&column.rows())
                    && rows != Some(column.rows())
                    && let Ok(names) =
                        serde_json::from_value::<Vec<String>>(to_value(&column, &shape, self.job)?)
                {
                    options.insert_json(column.name(), names.join(",").into());
                    continue;
                }
                let name = format!("({})", column.name());
                options.insert_json(column.name(), name.as_str().into());
                column.rename(name);
                row_lists.push(column);
            } else if self.source.is_option(column.name()) {
                options.insert_json(column.name(), to_value(&column, &shape, self.job)?);
            } else {
                options.insert_json(column.name(), true.into());
            }
        }
        Ok(row_lists)
    }
}

fn named(mut columns: Vec<Column>, names: &Column) -> Result<Vec<Column>> {
    if columns.len() != names.rows() {
        let (names, values) = (names.rows(), columns.len());
        return Err(invalid(format!(
            "columns has {names} names, but each row of data has {values} values."
        )));
    }
    columns
        .iter_mut()
        .enumerate()
        .for_each(|(position, column)| column.rename(names.cell_text(position)));
    Ok(columns)
}
