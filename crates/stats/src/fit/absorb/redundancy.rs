//! Finds the shifts of the effects that change no row's sum. Each costs no degree of freedom, and a
//! new row whose sum one of them does change has no prediction.
//!
//! The two largest columns are a graph, with one shift for each connected set. Given the further
//! columns' shifts, theirs follow along a spanning forest, and every other row closes a cycle that
//! is an equation in those. The equations are solved exactly, modulo a prime, and only those that
//! a random solution still breaks are ever written down.

use std::collections::BTreeMap;

use super::panel::Panel;
use super::unlinked::find_leader;
use crate::error::Result;
use crate::job::Job;

/// 2³¹ − 1. A random solution passes an equation that it should break once in so many times.
pub const MODULUS: u32 = i32::MAX as u32;
const PRIME: u64 = MODULUS as u64;
/// Steps of elimination that are allowed: about a tenth of a second, and this many for each row.
const STEPS: usize = 1 << 22;
const STEPS_PER_ROW: usize = 2;
/// A step takes as long as checking this many rows.
const ROWS_PER_STEP: usize = 16;
const BYTES_PER_LEVEL: usize = 64;

pub struct Redundancy {
    /// The rank of the effects' indicator columns.
    pub rank: usize,
    /// A random shift of each level, in the panel's order. The effects determine a row's sum just
    /// if its levels' shifts add up to a multiple of [`MODULUS`].
    pub shifts: Vec<u32>,
    /// False if elimination filled in, and the further columns were taken to add all their levels
    /// but one each.
    pub is_proved: bool,
}

pub fn eliminate(panel: &Panel, job: &Job) -> Result<Redundancy> {
    let Some(second) = panel.spans.first() else {
        return Ok(Redundancy { rank: panel.groups(), shifts: Vec::new(), is_proved: true });
    };
    let budget = STEPS + STEPS_PER_ROW * panel.height();
    let _memory = job.reserve(panel.levels() * BYTES_PER_LEVEL)?;
    let forest = Forest::new(panel, job)?;
    let further = panel.other_levels() - second.end;
    let most = further - (panel.spans.len() - 1);
    let _equations = job.reserve(budget.min(further * further) * size_of::<(u32, u32)>())?;
    let mut equations = Equations { solved: vec![None; further], rank: 0, steps: 0 };
    let mut random = fastrand::Rng::with_seed(0);
    let mut next = 0;
    while equations.rank < most && equations.steps < budget {
        job.check()?;
        let shifts = forest.spread(&equations.solution(&mut random));
        // Rows that have been looked at hold for good, so the search goes on from the last.
        let mut broken = (next..panel.height()).filter(|&row| forest.sum(row, &shifts) != 0);
        let (round, mut wasted) = (panel.levels() / ROWS_PER_STEP, 0);
        equations.steps += round;
        while wasted <= round && equations.rank < most && equations.steps < budget {
            let Some(row) = broken.next() else {
                let rank = forest.edges + equations.rank;
                let shifts = forest.spread(&equations.solution(&mut random));
                return Ok(Redundancy { rank, shifts, is_proved: true });
            };
            let (rank, steps) = (equations.rank, equations.steps);
            let cycle = forest.cycle(row, &mut equations.steps);
            equations.add(cycle);
            wasted += if equations.rank == rank { equations.steps - steps } else { 0 };
            next = row + 1;
        }
    }
    let shifts = forest.spread(&vec![0; further]);
    Ok(Redundancy { rank: forest.edges + most, shifts, is_proved: equations.rank == most })
}

/// Coefficients by level, among the further columns' levels.
type Equation = BTreeMap<u32, u64>;

/// In echelon form.
struct Equations {
    /// For each level that is not free, its shift as a combination of lower levels' shifts.
    solved: Vec<Option<Vec<(u32, u32)>>>,
    rank: usize,
    steps: usize,
}

impl Equations {
    fn add(&mut self, mut equation: Equation) {
        while let Some((level, factor)) = equation.pop_last() {
            if factor == 0 {
                continue;
            }
            let Some(known) = &self.solved[level as usize] else {
                let scale = PRIME - inverse(factor);
                let terms = equation.into_iter().filter(|term| term.1 != 0);
                let terms = terms.map(|(level, factor)| (level, (factor * scale % PRIME) as u32));
                self.solved[level as usize] = Some(terms.collect());
                self.rank += 1;
                return;
            };
            self.steps += known.len() + 1;
            for &(lower, share) in known {
                add_term(&mut equation, lower, factor * u64::from(share));
            }
        }
    }

    fn solution(&self, random: &mut fastrand::Rng) -> Vec<u32> {
        let mut shifts: Vec<u32> = Vec::with_capacity(self.solved.len());
        for known in &self.solved {
            let add = |sum, &(level, share): &(u32, u32)| {
                (sum + u64::from(share) * u64::from(shifts[level as usize])) % PRIME
            };
            let free = random.u64(..PRIME);
            shifts.push(known.as_ref().map_or(free, |terms| terms.iter().fold(0, add)) as u32);
        }
        shifts
    }
}

fn add_term(equation: &mut Equation, level: u32, factor: u64) {
    let sum = equation.entry(level).or_default();
    *sum = (*sum + factor) % PRIME;
}

/// By Fermat's little theorem.
fn inverse(value: u64) -> u64 {
    (0..u32::BITS).rev().fold(1, |power, bit| {
        power * power % PRIME * if (PRIME - 2) >> bit & 1 == 1 { value } else { 1 } % PRIME
    })
}

/// A spanning forest of the graph whose nodes are the two largest columns' levels, and whose edges
/// are the rows.
struct Forest<'a> {
    panel: &'a Panel,
    edges: usize,
    /// Each node comes before its parent.
    upwards: Vec<u32>,
    /// Each node's place in `upwards`.
    places: Vec<u32>,
    /// For each node but the roots, its parent and the row that joins them.
    parents: Vec<Option<(u32, u32)>>,
}

impl<'a> Forest<'a> {
    fn new(panel: &'a Panel, job: &Job) -> Result<Self> {
        let (groups, nodes) = (panel.groups(), panel.groups() + panel.spans[0].end);
        let mut leaders: Vec<u32> = (0..panel.spans[0].end as u32).collect();
        // A leaf's one neighbour and row are what is left of the XOR of all that it has had.
        let (mut degrees, mut mixed, mut edges) = (vec![0; nodes], vec![(0, 0); nodes], 0);
        for group in 0..groups {
            let mut own = None;
            for row in panel.rows_of(group) {
                let level = panel.others_of(row)[0];
                let leader = find_leader(&mut leaders, level);
                if own == Some(leader) {
                    continue;
                }
                let joined = own.unwrap_or(leader);
                leaders[leader.max(joined) as usize] = leader.min(joined);
                (own, edges) = (Some(leader.min(joined)), edges + 1);
                let other = groups + level as usize;
                for (from, to) in [(group, other), (other, group)] {
                    degrees[from] += 1;
                    mixed[from] = (mixed[from].0 ^ to as u32, mixed[from].1 ^ row as u32);
                }
            }
        }
        job.check()?;
        let mut upwards: Vec<u32> =
            (0..nodes as u32).filter(|&node| degrees[node as usize] == 1).collect();
        let (mut parents, mut places) = (vec![None; nodes], vec![0; nodes]);
        for place in 0..nodes {
            let node = upwards[place] as usize;
            places[node] = place as u32;
            if degrees[node] == 1 {
                let (parent, row) = mixed[node];
                let at = parent as usize;
                parents[node] = Some((parent, row));
                mixed[at] = (mixed[at].0 ^ node as u32, mixed[at].1 ^ row);
                degrees[at] -= 1;
                upwards.extend((degrees[at] == 1).then_some(parent));
            }
        }
        Ok(Self { panel, edges, upwards, places, parents })
    }

    fn ends(&self, row: usize) -> [usize; 2] {
        let second = self.panel.groups() + self.panel.others_of(row)[0] as usize;
        [self.panel.starts.partition_point(|&start| start as usize <= row) - 1, second]
    }

    fn further_sum(&self, row: usize, shifts: &[u32]) -> u64 {
        let further = self.panel.others_of(row)[1..].iter();
        further.map(|&level| u64::from(shifts[self.panel.groups() + level as usize])).sum()
    }

    fn sum(&self, row: usize, shifts: &[u32]) -> u64 {
        let [first, second] = self.ends(row).map(|node| u64::from(shifts[node]));
        (first + second + self.further_sum(row, shifts)) % PRIME
    }

    /// The shifts of all the levels that go with those of the `further` ones, and that keep the sum
    /// of every row in the forest. Each connected set gets a different one.
    fn spread(&self, further: &[u32]) -> Vec<u32> {
        let mut shifts = [&vec![0; self.parents.len()], further].concat();
        let mut sets = 0;
        for node in self.upwards.iter().rev().map(|&node| node as usize) {
            let opposite = match self.parents[node] {
                Some((parent, row)) => {
                    u64::from(shifts[parent as usize]) + self.further_sum(row as usize, &shifts)
                }
                None => {
                    sets += 1;
                    if node < self.panel.groups() { sets - 1 } else { PRIME - (sets - 1) }
                }
            };
            shifts[node] = ((PRIME - opposite % PRIME) % PRIME) as u32;
        }
        shifts
    }

    /// The equation of the cycle that a row closes: its rows' further shifts, with signs in turn.
    fn cycle(&self, row: usize, steps: &mut usize) -> Equation {
        let (mut equation, first) = (Equation::new(), self.panel.spans[0].end as u32);
        let mut add = |row: usize, sign: u64| {
            *steps += 1;
            let further = &self.panel.others_of(row)[1..];
            further.iter().for_each(|level| add_term(&mut equation, level - first, sign));
        };
        add(row, 1);
        let mut ends = self.ends(row).map(|node| (node, 1));
        while ends[0].0 != ends[1].0 {
            let lower = &mut ends[usize::from(self.places[ends[1].0] < self.places[ends[0].0])];
            let Some((parent, row)) = self.parents[lower.0] else { break };
            *lower = (parent as usize, PRIME - lower.1);
            add(row as usize, lower.1);
        }
        equation
    }
}
