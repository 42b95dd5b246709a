//! An answer with one result for each row sent, ready for any wire format.

use serde_json::Value;

use super::{Column, Levels};
use crate::error::Code;
use crate::warning::Warning;

/// NaN, and the code `Levels::MISSING`, are written as null.
#[derive(Debug)]
pub enum Values {
    Numbers(Vec<f64>),
    Labels(Levels),
    /// Named columns that JSON shows as one list a row; the row is null where all its values are.
    Lists(Vec<(String, Vec<f64>)>),
    /// Like `Lists`, but JSON shows one object a row.
    Objects(Vec<(String, Vec<f64>)>),
}

impl Values {
    /// How many values a row has.
    pub fn width(&self) -> usize {
        match self {
            Self::Numbers(_) | Self::Labels(_) => 1,
            Self::Lists(columns) | Self::Objects(columns) => columns.len(),
        }
    }
}

#[derive(Debug)]
pub struct Field {
    /// Its key in a JSON answer: `predictions`.
    pub key: &'static str,
    /// Its name as a column: `prediction`. `Lists` and `Objects` give `probability[setosa]`,
    /// or their own names alone if this is empty.
    pub column: &'static str,
    pub values: Values,
}

#[derive(Debug, Default)]
pub struct RowResults {
    pub rows: usize,
    /// What a JSON answer says once, before the fields: `classes`, `threshold`.
    pub heading: Vec<(&'static str, Value)>,
    /// Input columns to echo as they were sent.
    pub kept: Vec<Column>,
    pub fields: Vec<Field>,
    pub warnings: Vec<Warning>,
    /// For the `warning` column: each code with all the rows that it concerns, ascending from 0.
    pub flagged: Vec<(Code, Vec<u32>)>,
}
