//! Shows a model as text, SVG or HTML, and exports it to ONNX or SQL.

pub mod export;
pub mod report;

use regressd_stats::{design, family, inference, metrics, model, numeric};
use regressd_table::{error, job, table, warning};
