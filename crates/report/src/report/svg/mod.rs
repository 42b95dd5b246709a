//! Drawing: axes, marks and labels as SVG. Nothing here knows what a model is.
//!
//! The output has no script, style sheet, id or link, so any number of charts can be pasted into a
//! page under any content security policy.

mod axis;
mod chart;
mod cloud;
mod contour;
mod frame;
mod label;

pub use axis::Axis;
pub use chart::{Chart, Stroke};
pub use cloud::{MOST_DOTS, Point};

/// Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
pub const PALETTE: [&str; 8] =
    ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#222222", "#999999"];
/// The model's own line, over points of the first colour.
pub const HIGHLIGHT: &str = PALETTE[5];
pub const INK: &str = "#17222e";
pub const MUTED: &str = "#56626f";
