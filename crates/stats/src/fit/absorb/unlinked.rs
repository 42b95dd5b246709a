//! Rows that the effects of two columns set apart, found exactly and before any fitting.
//!
//! Raising one column's levels and lowering the other's moves a row by the difference of its two.
//! Each row bounds that difference on the side that its outcome forbids, which is an arc between
//! its levels. A row can be moved for ever just if its arc lies on no cycle.

use std::cmp::Reverse;

use super::panel::Coded;
use crate::error::Result;
use crate::family::Family;
use crate::job::Job;

const BYTES_PER_ROW: usize = 24;
const BYTES_PER_LEVEL: usize = 48;
const NONE: u32 = u32::MAX;

/// Their places, ascending, for the two columns with the most levels.
pub fn unlinked(
    columns: &[Coded],
    response: &[f64],
    family: Family,
    job: &Job,
) -> Result<Vec<u32>> {
    let mut columns = columns.to_vec();
    columns.sort_by_key(|column| Reverse(column.levels));
    let [first, second, ..] = columns[..] else { return Ok(Vec::new()) };
    let nodes = first.levels + second.levels;
    let _memory = job.reserve(response.len() * BYTES_PER_ROW + nodes * BYTES_PER_LEVEL)?;
    let ends = |row: usize| [first.codes[row], first.levels as u32 + second.codes[row]];
    // Most counts bound both sides. Merging their levels first leaves few arcs.
    let (mut leaders, mut arcs) = (Vec::from_iter(0..nodes as u32), Vec::new());
    for (row, &y) in response.iter().enumerate() {
        let sides = family.sides(y);
        if sides.start() == sides.end() {
            arcs.push((row as u32, *sides.start()));
        } else {
            let [a, b] = ends(row).map(|end| find_leader(&mut leaders, end));
            leaders[a.max(b) as usize] = a.min(b);
        }
    }
    let mut directed = |(row, side): (u32, usize)| {
        let ends = ends(row as usize).map(|end| find_leader(&mut leaders, end));
        (ends[0] != ends[1]).then_some((ends[side], ends[1 - side], row))
    };
    let mut arcs: Vec<(u32, u32, u32)> = arcs.into_iter().filter_map(&mut directed).collect();
    job.check()?;
    arcs.sort_unstable_by_key(|arc| arc.0);
    let sets = strong_components(&arcs, nodes);
    let between = arcs.iter().filter(|arc| sets[arc.0 as usize] != sets[arc.1 as usize]);
    let mut places: Vec<u32> = between.map(|arc| arc.2).collect();
    places.sort_unstable();
    Ok(places)
}

pub fn find_leader(leaders: &mut [u32], mut level: u32) -> u32 {
    while leaders[level as usize] != level {
        leaders[level as usize] = leaders[leaders[level as usize] as usize];
        level = leaders[level as usize];
    }
    level
}

/// Tarjan's, without recursion, for arcs that are sorted by where they start.
fn strong_components(arcs: &[(u32, u32, u32)], nodes: usize) -> Vec<u32> {
    let mut next = vec![arcs.len(); nodes];
    arcs.iter().enumerate().rev().for_each(|(place, arc)| next[arc.0 as usize] = place);
    // `lowest` is the earliest place on `open` that a node reaches.
    let (mut lowest, mut sets) = (vec![NONE; nodes], vec![NONE; nodes]);
    let (mut open, mut path) = (Vec::new(), Vec::new());
    for root in 0..nodes {
        path.extend((lowest[root] == NONE).then_some(root));
        while let Some(&node) = path.last() {
            if lowest[node] == NONE {
                lowest[node] = open.len() as u32;
                open.push(node);
            }
            match arcs
                .get(next[node])
                .filter(|arc| arc.0 as usize == node)
                .map(|arc| arc.1 as usize)
            {
                Some(other) if lowest[other] == NONE => path.push(other),
                Some(other) => {
                    if sets[other] == NONE {
                        lowest[node] = lowest[node].min(lowest[other]);
                    }
                    next[node] += 1;
                }
                None => {
                    path.pop();
                    let start = lowest[node] as usize;
                    if open[start] == node {
                        open.drain(start..).for_each(|member| sets[member] = node as u32);
                    }
                }
            }
        }
    }
    sets
}
