//! Levels whose effect would be infinite: none of their rows has an event or, of two classes, all do.

use super::panel::Coded;
use crate::error::Result;
use crate::family::Family;
use crate::job::Job;

pub struct Uneventful {
    /// Ascending.
    pub places: Vec<u32>,
    /// How many levels of each column they were left out for.
    pub levels: Vec<usize>,
}

/// Leaving out one level's rows can leave a level of another column without events, and so on.
pub fn uneventful(
    columns: &[Coded],
    response: &[f64],
    family: Family,
    job: &Job,
) -> Result<Uneventful> {
    let levels: usize = columns.iter().map(|column| column.levels).sum();
    let _memory = job.reserve(response.len() * (1 + size_of::<u32>()) + levels)?;
    let bits = |&y: &f64| family.sides(y).fold(0, |bits, side| bits | 1 << side);
    // One bit for each side that a row counts as, and none once it is left out.
    let mut sides: Vec<u8> = response.iter().map(bits).collect();
    let (mut levels, mut unchanged) = (vec![0; columns.len()], 0);
    for place in (0..columns.len()).cycle() {
        job.check()?;
        let Coded { codes, levels: count } = columns[place];
        let mut seen = vec![0_u8; count];
        codes.iter().zip(&sides).for_each(|(&code, side)| seen[code as usize] |= side);
        let found = seen.iter().filter(|sides| sides.count_ones() == 1).count();
        if found > 0 {
            let rows = codes.iter().zip(&mut sides);
            rows.filter(|row| seen[*row.0 as usize].count_ones() == 1).for_each(|row| *row.1 = 0);
        }
        levels[place] += found;
        unchanged = if found > 0 { 1 } else { unchanged + 1 };
        if unchanged == columns.len() {
            break;
        }
    }
    let places = (0..).zip(sides).filter(|row| row.1 == 0).map(|row| row.0).collect();
    Ok(Uneventful { places, levels })
}
