//! A group's classes among those of all the groups, since it need not have seen each.

use crate::model::Response;
use crate::table::{CellRules, Label};

/// The place among the labels of `all` of each of the group's `own`. `None` unless the two predict
/// the same thing: for two labels, the same pair with the same one positive.
pub(super) fn places(own: &Response, all: &Response, rules: &CellRules) -> Option<Vec<usize>> {
    let (labels, known) = (own.labels(), all.labels());
    let places: Vec<usize> = match labels == known {
        true => (0..labels.len()).collect(),
        false => labels.iter().map(|label| find(known, label, rules)).collect::<Option<_>>()?,
    };
    let keeps_its_classes = all.positive_label().is_none()
        || (0..labels.len()).all(|class| places[own.label_of(class)] == all.label_of(class));
    let is_alike = match (own, all) {
        // Each negative binomial fit has its own θ, and may be Poisson's.
        (Response::Mean { link, .. }, Response::Mean { link: common, .. }) => link == common,
        _ => std::mem::discriminant(own) == std::mem::discriminant(all),
    };
    (is_alike && keeps_its_classes).then_some(places)
}

pub(super) fn find(known: &[Label], label: &Label, rules: &CellRules) -> Option<usize> {
    let same = known.iter().position(|other| other == label);
    same.or_else(|| Label::find(known, &label.to_string(), rules))
}

/// Adds the labels that `all` lacks, each after the one that it follows in `own`.
pub(super) fn unite(all: &mut Vec<Label>, own: &[Label], rules: &CellRules) {
    let places: Vec<_> = own.iter().map(|label| find(all, label, rules)).collect();
    // Those before the first known label go just before it.
    let mut next = places.iter().flatten().next().copied().unwrap_or(all.len());
    for label in own {
        let place = find(all, label, rules).unwrap_or_else(|| {
            all.insert(next, label.clone());
            next
        });
        next = place + 1;
    }
}
