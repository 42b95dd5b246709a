//! The plane of two features, coloured by the class that the model predicts.

use super::FeatureOptions;
use super::choice::Request;
use super::feature::Feature;
use super::scene::{Outcome, Scene, ScoredRows};
use crate::error::{Error, Result};
use crate::model::Margins;
use crate::report::figures::number;
use crate::report::svg::{Chart, PALETTE, Point};

pub fn draw(scene: &Scene, rows: &ScoredRows, options: &FeatureOptions) -> Result<Chart> {
    let [across, up] = choose(scene, rows, options)?;
    let (x, y) = (rows.sample.values(across.place), rows.sample.values(up.place));
    let title = format!("Decision boundary for {}", scene.model.target());
    let mut chart = scene.chart(title, across.axis(&x), up.axis(&y));
    scene.key_classes(&mut chart);

    let (grid_x, grid_y): (Vec<f64>, Vec<f64>) = chart.samples().unzip();
    let varied = [(across.place, &grid_x[..]), (up.place, &grid_y[..])];
    let scores = scene.model.respond(&rows.typical, &varied, Margins::Unwanted, scene.job)?.scores;
    let leads = leads(&scene.outcome, &scores, grid_x.len());
    leads.iter().zip(PALETTE).for_each(|(lead, colour)| chart.region(lead, colour));
    let class = |row: usize| rows.sample.response[row] as usize;
    chart.points(x.len(), scene.classes.len(), |row| Point {
        x: x[row],
        y: y[row],
        colour: class(row),
    });
    // Every edge of the first class's region is also an edge of another's.
    leads[1..].iter().for_each(|lead| chart.outline(lead));

    chart.note(match scene.outcome {
        Outcome::Binary { threshold, .. } => {
            format!("Tint: the predicted class at threshold {}.", number(threshold))
        }
        _ => "Tint: the predicted class.".to_owned(),
    });
    if let Some(held) = scene.held(&[across.place, up.place], &rows.typical) {
        chart.note(format!("It is drawn at {held}; the rows have their own values."));
    }
    Ok(chart)
}

fn choose<'a>(
    scene: &'a Scene,
    rows: &ScoredRows,
    options: &FeatureOptions,
) -> Result<[&'a Feature<'a>; 2]> {
    let pick = |option, asked: &Option<String>, taken: Option<&str>| {
        let suits = |feature: &Feature| feature.is_numeric() && Some(feature.name) != taken;
        let needs = "a numeric feature that the other axis does not show";
        let request = Request { option, asked: asked.as_deref(), needs, suits: &suits };
        scene.choose_feature(request, &rows.sample, &rows.typical)?.ok_or_else(Error::internal)
    };
    let across = pick("feature", &options.feature, options.by.as_deref())?;
    let mut pair = [across, pick("by", &options.by, Some(across.name))?];
    if !options.is_given() {
        pair.sort_by_key(|feature| feature.place);
    }
    Ok(pair)
}

/// For each class, how far its score is ahead of all the others at each place.
fn leads(outcome: &Outcome, scores: &[f64], places: usize) -> Vec<Vec<f64>> {
    // The first class wins unless another's score passes this.
    let bar = if let Outcome::Binary { score, .. } = outcome { *score } else { 0.0 };
    let first = vec![bar; places];
    let runs: Vec<&[f64]> = [&first[..]].into_iter().chain(scores.chunks(places)).collect();
    let lead = |class: usize, place: usize| {
        let others = runs.iter().enumerate().filter(|other| other.0 != class);
        runs[class][place] - others.map(|other| other.1[place]).fold(f64::NAN, f64::max)
    };
    (0..runs.len()).map(|class| (0..places).map(|place| lead(class, place)).collect()).collect()
}
