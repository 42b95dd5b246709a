//! Many groups in one graph, at a cost for each row that does not grow with their number.
//!
//! Groups whose graphs differ only in their numbers share one, which looks those numbers up.

use indexmap::IndexMap;

use super::proto::{Element, Tensor};
use super::{Codes, Onnx, Wire};
use crate::error::{Error, Result};
use crate::export::language::Language;
use crate::model::{Groups, Model};

/// The groups whose graph is being built.
pub(super) struct Shared {
    /// Each row's place among them.
    member: Wire,
    /// For each constant that is still to come, its numbers in one group after another.
    constants: std::vec::IntoIter<Vec<f64>>,
}

#[derive(Default)]
struct Alike {
    members: Vec<usize>,
    constants: Vec<Vec<f64>>,
}

impl Onnx<'_> {
    /// The entry of a table at each row's `index` or, without one, a lone number.
    pub(super) fn doubles(&mut self, table: Vec<f64>, index: Option<Wire>) -> Wire {
        let all = self.shared.as_mut().and_then(|to| Some((to.constants.next()?, to.member)));
        let is_same = |own: &[f64]| own.iter().zip(&table).all(|(a, b)| a.to_bits() == b.to_bits());
        match (all.filter(|(all, _)| !all.chunks(table.len()).all(is_same)), index) {
            (None, None) => self.constant(Tensor::doubles(table)),
            (None, Some(index)) => self.gather(Tensor::doubles(table), index),
            (Some((all, member)), None) => self.gather(Tensor::doubles(all), member),
            (Some((all, member)), Some(index)) => {
                let index = self.nested(member, table.len(), index);
                self.gather(Tensor::doubles(all), index)
            }
        }
    }

    /// The values that `walk` gives for each row's group, undefined where it has no fit.
    pub fn by_group(
        &mut self,
        groups: &Groups,
        keys: &[Codes],
        walk: impl Fn(&mut Onnx, &Model) -> Vec<Wire>,
    ) -> Result<Vec<Wire>> {
        let (job, mut kinds) = (self.job, IndexMap::<Vec<u8>, Alike>::new());
        for group in 0..groups.count() {
            let Ok(model) = groups.open(group, job)? else { continue };
            let task = job.task();
            let mut alone = Onnx::new(&task);
            let values = walk(&mut alone, &model);
            let (mut structure, constants) = alone.split()?;
            // Groups that lack different classes may compute alike, for different outputs.
            structure.extend(values.iter().flat_map(|wire| wire.number.to_le_bytes()));
            let is_new = !kinds.contains_key(&structure);
            let numbers = constants.iter().map(Vec::len).sum::<usize>();
            job.charge(usize::from(is_new) * structure.len() + 2 * numbers * size_of::<f64>())?;
            let alike = kinds.entry(structure).or_default();
            alike.members.push(group);
            alike.constants.resize(constants.len(), Vec::new());
            alike.constants.iter_mut().zip(constants).for_each(|(all, own)| all.extend(own));
        }

        let (key, mut chosen) = (self.key(keys)?, Vec::<Wire>::new());
        let combined = |group: &usize| {
            let digits = keys.iter().zip(groups.codes(*group));
            digits.fold(0, |key, (column, &code)| key * column.count as i64 + i64::from(code))
        };
        for Alike { members, constants } in kinds.into_values() {
            let model = groups.open(members[0], job)??;
            let (known, places) = (members.iter().map(combined).collect(), 0..members.len() as i64);
            let place = self.encode(key, Tensor::integers(known), places.collect(), -1);
            let none = self.constant(Tensor::integers(vec![-1]));
            let is_member = self.node("Greater", &[place, none]);
            // Gather takes −1 for the last entry, so the other rows get numbers that go unused.
            self.shared = Some(Shared { member: place, constants: constants.into_iter() });
            let values = walk(self, &model);
            self.shared = None;
            if chosen.is_empty() {
                chosen = values.iter().map(|value| self.undefined(value.element)).collect();
            }
            for (chosen, value) in chosen.iter_mut().zip(values) {
                if chosen.element != value.element {
                    let detail = "ONNX cannot give labels that are numbers in some groups and \
                                  text in others. Use format=sql.";
                    return Err(Error::invalid_option(detail));
                }
                let either = self.node("Where", &[is_member, value, *chosen]);
                *chosen = Wire { element: value.element, ..either };
            }
        }
        Ok(chosen)
    }

    /// One number for each combination of the keys' levels, and −1 if a level is unknown.
    fn key(&mut self, keys: &[Codes]) -> Result<Wire> {
        let count = keys.iter().try_fold(1, |all: i64, codes| all.checked_mul(codes.count as i64));
        count.ok_or_else(|| {
            Error::invalid_option(
                "The columns of by have too many combinations for ONNX to number.",
            )
        })?;
        let nest = |index, next: &Codes| self.nested(index, next.count, next.index);
        let key = keys[1..].iter().fold(keys[0].index, nest);
        let doubt = self.sum(&keys.iter().map(|codes| codes.doubt).collect::<Vec<_>>());
        let (is_unknown, none) = (self.node("IsNaN", &[doubt]), Tensor::integers(vec![-1]));
        let none = self.constant(none);
        Ok(self.node("Where", &[is_unknown, none, key]))
    }

    fn undefined(&mut self, element: Element) -> Wire {
        match element {
            Element::Text => Wire { element, ..self.constant(Tensor::texts(vec![String::new()])) },
            _ => self.number(f64::NAN),
        }
    }
}
