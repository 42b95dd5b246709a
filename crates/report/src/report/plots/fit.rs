//! The rows with the fitted line or curve through them.

use super::FeatureOptions;
use super::bins::{self, scatter};
use super::choice::Request;
use super::curve::{Curve, dodge, places};
use super::feature::{Collinear, Feature};
use super::scene::{Outcome, Scene, ScoredRows};
use crate::error::{Error, Result};
use crate::family::Support;
use crate::model::{Margins, Response};
use crate::report::figures::number;
use crate::report::svg::{Axis, Chart, HIGHLIGHT, INK, PALETTE, Point, Stroke};

/// How far apart rows at one level, and rows at 0 or 1, are spread so that they can be told apart.
const LEVEL_JITTER: f64 = 0.45;
const CLASS_JITTER: f64 = 0.06;
/// More curves or markers than this crowd each other, and are drawn only when asked for.
const MOST_UNASKED_CURVES: usize = 4;
const MOST_UNASKED_MARKERS: usize = 24;
/// Past this many rows, error bars would hide the points.
const MOST_ERROR_BARS: usize = 100;
/// The most bins for the observed shares of classes, and the rows that each should have.
const SHARE_BINS: usize = 12;
const SHARE_BIN_ROWS: usize = 20;

/// The features that the plot shows, and each row's values of them.
struct View<'a> {
    scene: &'a Scene<'a>,
    rows: &'a ScoredRows,
    along: &'a Feature<'a>,
    by: Option<&'a Feature<'a>>,
    x: Vec<f64>,
    groups: Vec<f64>,
    /// Where the features that are not shown stand.
    held: Option<String>,
}

pub fn draw(scene: &Scene, rows: &ScoredRows, options: &FeatureOptions) -> Result<Chart> {
    let is_binary = matches!(scene.outcome, Outcome::Binary { .. });
    if is_binary && !options.is_given() && !scene.is_shown_whole_by_curves() {
        return Ok(along_score(scene, rows));
    }
    let view = View::choose(scene, rows, options)?;
    let mut chart = match scene.outcome {
        Outcome::Number => view.of_number(),
        Outcome::Binary { threshold, .. } => view.of_chance(threshold),
        Outcome::Classes => view.of_classes(),
    }?;
    for feature in view.by.into_iter().chain([view.along]) {
        if feature.collinear == Collinear::Some {
            let name = feature.name;
            chart.note(format!(
                "Some terms of {name} are collinear, so part of its effect is not shown."
            ));
        }
    }
    Ok(chart)
}

/// Whatever the features, a binary model is one sigmoid of their weighted sum.
fn along_score(scene: &Scene, rows: &ScoredRows) -> Chart {
    let (scores, response) = (&rows.sample.scores[0], &rows.sample.response);
    let x = Axis::spanning("Score (the linear predictor)", scores.iter().copied());
    let mut chart = chance_chart(scene, "the score", x);
    scene.key_classes(&mut chart);
    chart.points(scores.len(), 2, |row| Point {
        x: scores[row],
        y: jittered(response, row),
        colour: response[row] as usize,
    });
    let at = places(0, scores.iter().copied());
    chart.line(at.iter().copied().zip(scene.model.responses(&at)), INK, Stroke::Solid);
    if let Outcome::Binary { threshold, score } = scene.outcome {
        chart.upright_reference(score);
        mark_threshold(&mut chart, threshold);
    }
    chart
}

fn chance_chart(scene: &Scene, against: &str, x: Axis) -> Chart {
    let y = Axis::spanning(
        format!("Probability of {}", scene.event()),
        [-CLASS_JITTER / 2.0, 1.0 + CLASS_JITTER / 2.0],
    );
    scene.chart(format!("{} against {against}", scene.model.target()), x, y)
}

fn jittered(response: &[f64], row: usize) -> f64 {
    response[row] + CLASS_JITTER * (scatter(row) - 0.5)
}

fn mark_threshold(chart: &mut Chart, threshold: f64) {
    chart.level_reference(threshold);
    chart.note(format!(
        "Dashed: the threshold, {}. Points are spread a little about 0 and 1.",
        number(threshold)
    ));
}

impl<'a> View<'a> {
    fn choose(scene: &'a Scene, rows: &'a ScoredRows, options: &FeatureOptions) -> Result<Self> {
        let pick = |request| scene.choose_feature(request, &rows.sample, &rows.typical);
        let wants_number = options.feature.is_none() && scene.numeric_features() > 0;
        let suits = |f: &Feature| match wants_number {
            true => f.is_numeric(),
            false => f.fits_an_axis() && options.by.as_deref() != Some(f.name),
        };
        let needs = "a feature that is numeric or has few levels";
        let along = pick(Request {
            option: "feature",
            asked: options.feature.as_deref(),
            needs,
            suits: &suits,
        })?;
        let along = along.ok_or_else(|| {
            Error::invalid_option(
                "The option by needs another feature for the horizontal axis, and this model has \
                 none.",
            )
        })?;
        let is_welcome = |f: &Feature| {
            options.by.is_some()
                || scene.features.len() == 2
                || (f.levels.len() <= MOST_UNASKED_CURVES
                    && f.levels.len() * along.levels.len() <= MOST_UNASKED_MARKERS)
        };
        let has_room = !matches!(scene.outcome, Outcome::Classes);
        let suits = |f: &Feature| {
            has_room && f.place != along.place && f.fits_the_palette() && is_welcome(f)
        };
        let needs = "a second feature of a linear or logistic model, with at most eight levels";
        let by =
            pick(Request { option: "by", asked: options.by.as_deref(), needs, suits: &suits })?;
        let shown: Vec<_> = [Some(along), by].into_iter().flatten().map(|f| f.place).collect();
        let groups =
            by.map_or_else(|| vec![0.0; rows.sample.len()], |by| rows.sample.values(by.place));
        let (x, held) = (rows.sample.values(along.place), scene.held(&shown, &rows.typical));
        Ok(Self { scene, rows, along, by, x, groups, held })
    }

    fn group_count(&self) -> usize {
        self.by.map_or(1, |by| by.levels.len())
    }

    fn varied<'v>(&self, x: &'v [f64], groups: &'v [f64]) -> Vec<(usize, &'v [f64])> {
        [(self.along.place, x)].into_iter().chain(self.by.map(|by| (by.place, groups))).collect()
    }

    /// A curve for each group, over the range of its own rows.
    fn curves(&self) -> Result<Vec<Curve>> {
        let Scene { model, job, .. } = self.scene;
        let curve = |group: usize| {
            let own = self.x.iter().zip(&self.groups).filter(move |row| *row.1 == group as f64);
            let at = places(self.along.levels.len(), own.map(|row| *row.0));
            let groups = vec![group as f64; at.len()];
            let response = model.respond(
                &self.rows.typical,
                &self.varied(&at, &groups),
                Margins::Wanted,
                job,
            )?;
            let end = |side: f64| {
                let ends = response
                    .scores
                    .iter()
                    .zip(&response.margins)
                    .map(|(score, margin)| score + side * margin);
                model.responses(&ends.collect::<Vec<_>>())
            };
            Ok(Curve {
                estimates: model.responses(&response.scores),
                lower: end(-1.0),
                upper: end(1.0),
                at,
            })
        };
        (0..self.group_count()).map(curve).collect()
    }

    fn draw_points(
        &self,
        chart: &mut Chart,
        colours: usize,
        point: impl Fn(usize) -> (f64, usize),
    ) {
        let (axis, count) = (chart.x.clone(), self.group_count());
        let jitter = if axis.has_names() { LEVEL_JITTER / count as f64 } else { 0.0 };
        chart.points(self.x.len(), colours, |row| {
            let shift =
                dodge(&axis, self.groups[row] as usize, count) + jitter * (scatter(!row) - 0.5);
            let (y, colour) = point(row);
            Point { x: self.x[row] + shift, y, colour }
        });
    }

    fn draw_curves(&self, chart: &mut Chart, curves: &[Curve], lone_colour: &'static str) {
        for (group, curve) in curves.iter().enumerate() {
            let colour = self.by.map_or(lone_colour, |_| PALETTE[group]);
            // A marker would be lost among the points of its own colour.
            let is_among_points =
                chart.x.has_names() && matches!(self.scene.outcome, Outcome::Number);
            curve.draw(
                chart,
                if is_among_points { INK } else { colour },
                dodge(&chart.x, group, curves.len()),
            );
            if let Some(by) = self.by {
                chart.key(&by.levels[group], colour);
            }
        }
        if curves.iter().any(Curve::has_interval) {
            let mark = if chart.x.has_names() { "Bars" } else { "Shaded" };
            chart.note(format!(
                "{mark}: the {}% confidence interval.",
                number(100.0 * self.scene.summary.confidence)
            ));
        }
    }

    fn against(&self) -> String {
        self.by
            .map_or(self.along.name.to_owned(), |by| format!("{}, by {}", self.along.name, by.name))
    }

    /// Rows whose other features differ would not lie near any one curve. Each is therefore moved
    /// to where it would be with those features held, and keeps its residual.
    fn of_number(&self) -> Result<Chart> {
        let (Scene { model, job, .. }, sample) = (self.scene, &self.rows.sample);
        let mut y = sample.response.clone();
        if self.held.is_some() {
            let there = model.respond(
                &self.rows.typical,
                &self.varied(&self.x, &self.groups),
                Margins::Unwanted,
                job,
            )?;
            let [there, own] =
                [&there.scores, &sample.scores[0]].map(|scores| model.family().means(scores));
            for (y, (there, own)) in y.iter_mut().zip(there.into_iter().zip(own)) {
                *y = match model.family().support() {
                    Some(Support::NonNegative | Support::Positive) => *y * (there / own),
                    // The same ratio of odds, which keeps a proportion from 0 to 1.
                    Some(Support::Unit) => {
                        1.0 / (1.0 + (1.0 / *y - 1.0) * (1.0 / there - 1.0) / (1.0 / own - 1.0))
                    }
                    Some(Support::Real) | None => *y + (there - own),
                };
            }
        }
        if !matches!(model.response(), Response::Mean { .. }) {
            y = model.responses(&y);
        }
        let curves = self.curves()?;
        let y_axis = Axis::spanning(model.scale_names().predicted, y.iter().copied())
            .stretched_towards(curves.iter().flat_map(Curve::heights));
        let title = format!("{} against {}", model.target(), self.against());
        let mut chart = self.scene.chart(title, self.along.axis(&self.x), y_axis);
        self.draw_error_bars(&mut chart);
        self.draw_points(&mut chart, self.group_count(), |row| (y[row], self.groups[row] as usize));
        self.draw_curves(&mut chart, &curves, HIGHLIGHT);
        if let Some(held) = &self.held {
            chart.note(format!("Points are adjusted to {held}, and keep their residuals."));
        }
        Ok(chart)
    }

    fn draw_error_bars(&self, chart: &mut Chart) {
        let sample = &self.rows.sample;
        let is_plain =
            self.held.is_none() && self.along.is_numeric() && sample.len() <= MOST_ERROR_BARS;
        let Some(sigma) = sample.sigma.as_ref().filter(|_| is_plain) else { return };
        for (row, (y, sigma)) in sample.response.iter().zip(sigma).enumerate() {
            let ends = self.scene.model.responses(&[y - sigma, y + sigma]);
            chart.line(
                ends.into_iter().map(|end| (self.x[row], end)),
                PALETTE[self.groups[row] as usize],
                Stroke::Thin,
            );
        }
        chart.note("Bars: one known standard deviation.");
    }

    fn of_chance(&self, threshold: f64) -> Result<Chart> {
        let response = &self.rows.sample.response;
        let mut chart = chance_chart(self.scene, &self.against(), self.along.axis(&self.x));
        let colours = self.by.map_or(response, |_| &self.groups);
        if self.by.is_none() {
            self.scene.key_classes(&mut chart);
        }
        self.draw_points(&mut chart, self.group_count().max(2), |row| {
            (jittered(response, row), colours[row] as usize)
        });
        self.draw_curves(&mut chart, &self.curves()?, INK);
        mark_threshold(&mut chart, threshold);
        if let Some(held) = &self.held {
            chart.note(format!("The fit is drawn at {held}; the rows have their own values."));
        }
        Ok(chart)
    }

    fn of_classes(&self) -> Result<Chart> {
        let Scene { model, classes, job, .. } = self.scene;
        let title = format!("{} against {}", model.target(), self.against());
        let mut chart =
            self.scene.chart(title, self.along.axis(&self.x), Axis::of_shares("Probability"));
        self.scene.key_classes(&mut chart);
        let at = places(self.along.levels.len(), self.x.iter().copied());
        let scores = model
            .respond(&self.rows.typical, &[(self.along.place, &at)], Margins::Unwanted, job)?
            .scores;
        for (class, estimates) in model.responses(&scores).chunks(at.len()).enumerate() {
            let (shift, none) = (dodge(&chart.x, class, classes.len()), vec![f64::NAN; at.len()]);
            let curve = Curve {
                at: at.clone(),
                estimates: estimates.to_vec(),
                lower: none.clone(),
                upper: none,
            };
            curve.draw(&mut chart, PALETTE[class], shift);
        }
        match &self.held {
            Some(held) => chart.note(format!("The fit is drawn at {held}.")),
            None => self.draw_shares(&mut chart),
        }
        Ok(chart)
    }

    /// Only a model without other features is meant to pass through these.
    fn draw_shares(&self, chart: &mut Chart) {
        let (sample, classes) = (&self.rows.sample, self.scene.classes.len());
        let bins = match self.along.levels.len() {
            0 => (sample.len() / SHARE_BIN_ROWS).clamp(2, SHARE_BINS),
            levels => levels,
        };
        let is_of = |row: usize| {
            std::array::from_fn(|class| f64::from(sample.response[row] == class as f64))
        };
        let shares =
            bins::means::<{ PALETTE.len() }>(&self.x, bins, |row| sample.weight(row), is_of);
        for (class, colour) in (0..classes).zip(PALETTE) {
            let shift = dodge(&chart.x, class, classes);
            shares.iter().for_each(|bin| chart.ring((bin.at + shift, bin.means[class]), colour));
        }
        chart.note("Rings: the observed shares.");
    }
}
