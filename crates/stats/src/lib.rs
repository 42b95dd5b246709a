//! Regression with R's statistics: columns in, model out.
//!
//! ```
//! use regressd_stats::{
//!     CellRules, Column, FitOptions, Job, Model, ModelType, PredictOptions, Table, Values,
//! };
//!
//! # fn main() -> regressd_stats::Result<()> {
//! let job = Job::default();
//! let area = Column::of_numbers("area", vec![50.0, 70.0, 90.0, 110.0], &job)?;
//! let price = Column::of_numbers("price", vec![151.0, 209.0, 269.0, 331.0], &job)?;
//! let options = FitOptions {
//!     kind: Some(ModelType::Linear),
//!     formula: Some("price ~ area".into()),
//!     ..FitOptions::default()
//! };
//! let model = Model::train(&Table::new(vec![area, price])?, options, CellRules::default(), &job)?;
//!
//! let new = Table::new(vec![Column::of_numbers("area", vec![100.0], &job)?])?;
//! let answer = model.predict(&new, PredictOptions::default(), CellRules::default(), &job)?;
//! assert!(matches!(&answer.fields[0].values, Values::Numbers(prices) if prices == &[300.0]));
//! # Ok(())
//! # }
//! ```
//!
//! [`Model`] trains, predicts and describes itself, and [`document`] saves it. With the feature
//! `cluster`, `Fitted::train_on` gives the same model for a table that a `Cluster` of `Worker`s holds
//! in partitions. The other public modules hold the types that a model's answers and exports are made of.

// What only a cluster needs is then checked, but never turned into machine code.
#![cfg_attr(not(feature = "cluster"), allow(dead_code, unused_imports))]

pub mod design;
pub mod document;
pub mod family;
mod fit;
pub mod inference;
pub mod metrics;
pub mod model;
pub mod numeric;
mod pass;
mod spec;
mod worker;

pub use model::{FitOptions, Fitted, Model, ModelType, PredictOptions};
#[cfg(feature = "cluster")]
pub use pass::Cluster;
pub use regressd_table::error::{Error, Result};
pub use regressd_table::job::Job;
pub use regressd_table::table::{CellRules, Column, Table, Values};
use regressd_table::{error, job, table, warning};
#[cfg(feature = "cluster")]
pub use worker::Worker;
