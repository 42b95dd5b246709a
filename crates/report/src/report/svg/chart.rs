//! A chart being drawn: marks placed by the values of its two axes.

use super::axis::{Axis, Tick};
use super::{INK, label};
use crate::report::markup::{Escaped, put};

const PLOT_HEIGHT: f64 = 250.0;
/// Around the whole drawing.
pub(super) const PADDING: f64 = 12.0;
/// The height of a line of text.
pub(super) const LINE: f64 = 18.0;
/// The share of the drawing that names beside the frame may take.
const NAMES_SHARE: f64 = 0.36;
/// Places are clamped this many frames away, which keeps their numbers short.
const FAR: f64 = 100.0;

#[derive(Clone, Copy)]
pub enum Stroke {
    /// What the chart is about.
    Solid,
    /// An interval's bar.
    Thin,
    /// A reference to compare with.
    Dashed,
}

pub struct Chart {
    pub x: Axis,
    pub y: Axis,
    pub(super) title: String,
    pub(super) sheet_width: f64,
    pub(super) y_ticks: Vec<Tick>,
    /// The frame's distance from the left edge, and its size.
    pub(super) left: f64,
    pub(super) width: f64,
    pub(super) height: f64,
    /// In the frame's own coordinates.
    pub(super) marks: String,
    /// Values of `y`, with the text that stands beside the frame at each.
    pub(super) asides: Vec<(f64, String)>,
    pub(super) legend: Vec<(String, &'static str)>,
    pub(super) notes: Vec<String>,
}

impl Chart {
    pub fn new(sheet_width: f64, title: impl Into<String>, x: Axis, y: Axis) -> Self {
        let mut y_ticks = y.ticks(PLOT_HEIGHT, false);
        if y.has_names() {
            Tick::shorten(&mut y_ticks, NAMES_SHARE * sheet_width);
        }
        let labels = y_ticks.iter().map(|tick| label::width(&tick.label)).fold(0.0, f64::max);
        let y_title = if y.title.is_empty() { 0.0 } else { LINE };
        let left = (PADDING + y_title + labels + PADDING).round();
        Self {
            title: title.into(),
            left,
            sheet_width,
            width: sheet_width - left - 2.0 * PADDING,
            height: PLOT_HEIGHT.max(LINE * y_ticks.len() as f64),
            x,
            y,
            y_ticks,
            marks: String::new(),
            asides: Vec::new(),
            legend: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Writes text to the right of the frame, at these values of `y`. Comes before any mark.
    pub fn with_asides(mut self, asides: Vec<(f64, String)>) -> Self {
        self.width -= asides.iter().map(|(_, text)| label::width(text)).fold(0.0, f64::max).round();
        Self { asides, ..self }
    }

    pub fn key(&mut self, name: impl Into<String>, colour: &'static str) {
        self.legend.push((name.into(), colour));
    }

    /// Adds a sentence under the chart.
    pub fn note(&mut self, sentence: impl Into<String>) {
        self.notes.push(sentence.into());
    }

    /// Adds one before the others.
    pub fn lead_note(&mut self, sentence: String) {
        self.notes.insert(0, sentence);
    }

    /// Where a pair of values lies in the frame.
    pub(super) fn place(&self, (x, y): (f64, f64)) -> (f64, f64) {
        let (across, up) = (self.x.share(x).clamp(-FAR, FAR), self.y.share(y).clamp(-FAR, FAR));
        (across * self.width, (1.0 - up) * self.height)
    }

    /// Path data through the points, with a gap at each that is undefined.
    fn through(&self, points: impl IntoIterator<Item = (f64, f64)>) -> String {
        let (mut path, mut command) = (String::new(), 'M');
        for (x, y) in points.into_iter().map(|point| self.place(point)) {
            if x.is_nan() || y.is_nan() {
                command = 'M';
            } else {
                put!(path, "{}{x:.1} {y:.1}", std::mem::replace(&mut command, 'L'));
            }
        }
        path
    }

    pub fn line(
        &mut self,
        points: impl IntoIterator<Item = (f64, f64)>,
        colour: &str,
        stroke: Stroke,
    ) {
        let look = match stroke {
            Stroke::Solid => r#"class="curve" stroke-width="2.4""#,
            Stroke::Thin => r#"class="bar" stroke-width="1.6""#,
            Stroke::Dashed => r#"class="reference" stroke-width="1.2" stroke-dasharray="5 4""#,
        };
        let path = self.through(points);
        put!(self.marks, r#"<path {look} fill="none" stroke="{colour}" d="{path}"/>"#);
    }

    pub fn level_reference(&mut self, y: f64) {
        self.line([(self.x.low, y), (self.x.high, y)], INK, Stroke::Dashed);
    }

    pub fn upright_reference(&mut self, x: f64) {
        self.line([(x, self.y.low), (x, self.y.high)], INK, Stroke::Dashed);
    }

    /// The line on which both axes have the same value.
    pub fn diagonal_reference(&mut self) {
        self.line([(self.x.low, self.x.low), (self.x.high, self.x.high)], INK, Stroke::Dashed);
    }

    /// Shades between two values of `y` at each `x`.
    pub fn band(&mut self, spans: impl IntoIterator<Item = (f64, f64, f64)>, colour: &str) {
        let spans: Vec<_> = spans.into_iter().collect();
        for run in
            spans.split(|span| span.1.is_nan() || span.2.is_nan()).filter(|run| run.len() > 1)
        {
            let back = run.iter().rev().map(|span| (span.0, span.2));
            let path = self.through(run.iter().map(|span| (span.0, span.1)).chain(back));
            put!(self.marks, r#"<path class="band" fill="{colour}" opacity=".2" d="{path}Z"/>"#);
        }
    }

    /// Fills the rectangle that has these opposite corners.
    pub fn block(&mut self, from: (f64, f64), to: (f64, f64), colour: &str, opacity: f64) {
        let path = self.through([from, (from.0, to.1), to, (to.0, from.1)]);
        put!(
            self.marks,
            r##"<path class="block" fill="{colour}" fill-opacity="{opacity:.2}" stroke="#fff" d="{path}Z"/>"##
        );
    }

    /// A dot that stands for a summary rather than a row.
    pub fn marker(&mut self, at: (f64, f64), colour: &str) {
        let (x, y) = self.place(at);
        if !(x.is_nan() || y.is_nan()) {
            put!(
                self.marks,
                r##"<circle class="marker" cx="{x:.1}" cy="{y:.1}" r="4.5" fill="{colour}" stroke="#fff"/>"##
            );
        }
    }

    /// An observed summary, beside the marker or curve that predicts it.
    pub fn ring(&mut self, at: (f64, f64), colour: &str) {
        let (x, y) = self.place(at);
        put!(
            self.marks,
            r#"<circle class="ring" cx="{x:.1}" cy="{y:.1}" r="5.5" fill="none" stroke="{colour}" stroke-width="1.4"/>"#
        );
    }

    pub fn text(&mut self, at: (f64, f64), text: &str) {
        let ((x, y), text) = (self.place(at), Escaped(text));
        put!(
            self.marks,
            r#"<text x="{x:.1}" y="{y:.1}" dy=".35em" text-anchor="middle" fill="{INK}">{text}</text>"#
        );
    }
}
