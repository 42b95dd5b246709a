//! An object that is a table itself: one record, or a column for each member.

use std::cell::OnceCell;

use super::keys::line_up;
use super::object::{Object, Shape};
use crate::error::{Code, Error, Result, quoted};
use crate::format::Source;
use crate::format::wanted::Wanted;
use crate::job::Job;
use crate::options::Options;
use crate::table::{Cell, Column, ColumnBuilder, same_name};

/// An option beside the columns would be ignored or fitted, and neither is what was meant.
pub fn refuse_options(object: &Object, source: &Source, options: &Options) -> Result<()> {
    let features = source.model.map_or(&[][..], |model| model.features);
    let first_plain = OnceCell::new();
    let is_plain = |column: &&Column| !source.is_option(column.name());
    let rows =
        || first_plain.get_or_init(|| object.columns.iter().find(is_plain)).map(Column::rows);
    for (position, (column, shape)) in object.columns.iter().zip(&object.shapes).enumerate() {
        let name = column.name();
        if features.get(position).is_some_and(|feature| feature == name) || !source.is_option(name)
        {
            continue;
        }
        // A column may well be called `type`, and that option could not have a value for each row.
        let is_row_option = source.row_options.contains(&name);
        let is_column = !matches!(shape, Shape::Scalar)
            && !["features", "exclude", "categorical", "absorb", "keep", "include"].contains(&name)
            && rows() == Some(column.rows())
            && (!is_row_option || matches!(shape, Shape::Keyed(_)) || options.contains(name));
        if !is_column && !Wanted::new(source, options).is_named(name) {
            let detail = format!(
                "{0} is an option, but it stands among the table's columns. Wrap the table in \
                 data, as in {{\"data\": {{…}}, {0}: …}}. That also lets a column have this name.",
                quoted(name)
            );
            return Err(Error::invalid_option(detail));
        }
    }
    Ok(())
}

pub fn columns(
    object: Object,
    source: &Source,
    options: &Options,
    job: &Job,
) -> Result<Vec<Column>> {
    let Object { columns, shapes } = object;
    let is_scalar = |shape: &Shape| matches!(shape, Shape::Scalar);
    if shapes.iter().all(is_scalar) {
        return Ok(columns);
    }
    let mut members: Vec<(Column, Shape)> = columns.into_iter().zip(shapes).collect();
    let first_feature = source.model.and_then(|model| model.features.first());
    let needed =
        first_feature.and_then(|name| members.iter().find(|m| same_name(m.0.name(), name)));
    if needed.is_some_and(|member| is_scalar(&member.1)) {
        return members.into_iter().map(|member| as_cell(member, job)).collect();
    }
    // What a model does not use cannot fail a request, whatever its shape.
    if let Some((column, shape)) = needed {
        let (rows, shape) = (column.rows(), std::mem::discriminant(shape));
        let wanted = Wanted::new(source, options);
        let fits =
            |m: &(Column, Shape)| m.0.rows() == rows && std::mem::discriminant(&m.1) == shape;
        job.spend(members.iter().filter(|member| !fits(member)).count() * source.model_width())?;
        members.retain(|member| fits(member) || wanted.is_named(member.0.name()));
    }
    let is_column = |shape: &Shape| matches!(shape, Shape::List | Shape::Keyed(_));
    if let Some((column, _)) = members.iter().find(|member| !is_column(&member.1)) {
        let detail = format!(
            "{} is not a list of values, as the other columns are. Give every column one value \
             a row; options go beside data.",
            quoted(column.name())
        );
        return Err(Error::new(Code::InvalidTable, detail).in_column(column.name()));
    }
    let keyed = members.iter_mut().filter_map(|(column, shape)| match shape {
        Shape::Keyed(keys) => Some((column, &*keys)),
        _ => None,
    });
    line_up(&mut keyed.collect::<Vec<_>>(), job)?;
    Ok(members.into_iter().map(|member| member.0).collect())
}

/// A member of a single record, where a list or an object is one cell that no model can use.
fn as_cell((column, shape): (Column, Shape), job: &Job) -> Result<Column> {
    if matches!(shape, Shape::Scalar) {
        return Ok(column);
    }
    let json = super::object::to_value(&column, &shape, job);
    let mut builder = ColumnBuilder::new(column.name(), job);
    builder.push(Cell::Unusable(&json.map_or_else(|_| "…".into(), |json| json.to_string())))?;
    builder.finish()
}
