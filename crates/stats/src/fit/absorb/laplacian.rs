//! What is left of one column's normal equations once the groups' means are taken out.
//!
//! It is the Laplacian of a graph whose levels are joined by the groups that they share, as firms
//! are by the workers who move. This file has two rough inverses of it.

use super::lanes::Lanes;
use super::panel::Panel;
use crate::error::Result;
use crate::job::{Job, Reservation};

/// An edge is listed at both ends, in lists that grow by doubling, and then a few times in the
/// factor.
const BYTES_PER_EDGE: usize = 160;
const BYTES_PER_LEVEL: usize = 64;
/// Levels with more links than this are eliminated last, in any order.
const MOST_RANKED_DEGREE: usize = 1 << 10;
const STEPS_PER_CHECK: usize = 1 << 12;

/// A level, and the weight that joins it.
type Link = (u32, f64);

/// Adds up the links to each level.
struct Star {
    links: Vec<Link>,
    /// For each level, its place in `links` if it is there.
    places: Vec<u32>,
}

impl Star {
    fn new(levels: usize) -> Self {
        Self { links: Vec::new(), places: vec![0; levels] }
    }

    #[inline(always)]
    fn add(&mut self, level: u32, weight: f64) {
        let place = &mut self.places[level as usize];
        match self.links.get_mut(*place as usize) {
            Some(link) if link.0 == level => link.1 += weight,
            _ => {
                *place = self.links.len() as u32;
                self.links.push((level, weight));
            }
        }
    }
}

/// One of a panel's other columns, with the rows' weights.
#[derive(Clone, Copy)]
pub struct Laplacian<'a> {
    pub panel: &'a Panel,
    pub column: usize,
    pub weights: &'a [f64],
}

impl Laplacian<'_> {
    fn levels(&self) -> usize {
        self.panel.spans[self.column].len()
    }

    /// Visits the links of each group that has several levels.
    fn for_each_star(&self, job: &Job, mut visit: impl FnMut(&mut [Link])) -> Result<()> {
        let (panel, mut star) = (self.panel, Star::new(self.levels()));
        let (first, width) = (panel.spans[self.column].start as u32, panel.spans.len());
        for group in 0..panel.groups() {
            if group % STEPS_PER_CHECK == 0 {
                job.check()?;
            }
            star.links.clear();
            for row in panel.rows_of(group) {
                star.add(panel.others[row * width + self.column] - first, self.weights[row]);
            }
            if star.links.len() > 1 {
                visit(&mut star.links);
            }
        }
        Ok(())
    }

    /// One over its diagonal, and the number of edges that `factor` would start from.
    pub fn inverse_diagonal(&self, job: &Job) -> Result<(Vec<f64>, usize)> {
        let (mut diagonal, mut edges) = (vec![0.0; self.levels()], 0);
        self.for_each_star(job, |links| {
            let total: f64 = links.iter().map(|link| link.1).sum();
            let inverse = total.recip();
            for &(level, weight) in &*links {
                diagonal[level as usize] += weight * (total - weight) * inverse;
            }
            edges += links.len() - 1;
        })?;
        Ok((diagonal.into_iter().map(inverse_or_zero).collect(), edges))
    }

    /// Gao, Kyng and Spielman's approximate elimination, by least degree.
    pub fn factor(&self, edges: usize, job: &Job) -> Result<Factor> {
        let levels = self.levels();
        let _memory = job.reserve(edges * BYTES_PER_EDGE + levels * BYTES_PER_LEVEL)?;
        let mut graph = Graph {
            links: vec![Vec::new(); levels],
            degrees: vec![0; levels],
            random: fastrand::Rng::with_seed(0),
            tails: Vec::new(),
        };
        self.for_each_star(job, |links| graph.join(links))?;

        let mut factor = Factor { pivots: Vec::new(), shares: Vec::new(), _memory };
        let mut queue = Queue { buckets: Vec::new(), least: 0 };
        (0..levels as u32).for_each(|level| queue.push(level, &graph));
        let (mut star, mut is_gone) = (Star::new(levels), vec![false; levels]);
        while let Some((rank, level)) = queue.pop() {
            let at = level as usize;
            if is_gone[at] || rank != graph.rank(level) {
                continue;
            }
            if factor.pivots.len().is_multiple_of(STEPS_PER_CHECK) {
                job.check()?;
            }
            is_gone[at] = true;
            star.links.clear();
            for (other, weight) in std::mem::take(&mut graph.links[at]) {
                if !is_gone[other as usize] {
                    graph.degrees[other as usize] -= 1;
                    star.add(other, weight);
                }
            }
            let inverse = inverse_or_zero(star.links.iter().map(|link| link.1).sum());
            let start = factor.shares.len();
            factor.shares.extend(star.links.iter().map(|link| (link.0, link.1 * inverse)));
            factor.pivots.push(Pivot { level: at, inverse, shares: start..factor.shares.len() });
            graph.join(&mut star.links);
            star.links.iter().for_each(|link| queue.push(link.0, &graph));
        }
        Ok(factor)
    }
}

/// A level that nothing joins has no equation.
fn inverse_or_zero(weight: f64) -> f64 {
    if weight.is_normal() { weight.recip() } else { 0.0 }
}

struct Graph {
    /// Links to levels that have been eliminated stay listed, but are not counted in `degrees`.
    links: Vec<Vec<Link>>,
    degrees: Vec<u32>,
    random: fastrand::Rng,
    tails: Vec<f64>,
}

impl Graph {
    fn rank(&self, level: u32) -> usize {
        MOST_RANKED_DEGREE.min(self.degrees[level as usize] as usize)
    }

    /// Eliminating a star's centre joins every pair of its ends. This adds a random tree instead,
    /// which has those weights on average, so the graph stays connected and never gains edges.
    fn join(&mut self, star: &mut [Link]) {
        star.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        self.tails.clear();
        let mut total = 0.0;
        for link in &*star {
            total += link.1;
            self.tails.push(total);
        }
        for (place, &(level, weight)) in star.iter().enumerate().skip(1) {
            let heavier = self.tails[place - 1];
            let drawn = self.random.f64() * heavier;
            let other = star[self.tails[..place - 1].partition_point(|&sum| sum <= drawn)].0;
            for (from, to) in [(level, other), (other, level)] {
                self.links[from as usize].push((to, weight * (heavier / total)));
                self.degrees[from as usize] += 1;
            }
        }
    }
}

/// Levels by their rank. One whose rank changes is listed again.
struct Queue {
    buckets: Vec<Vec<u32>>,
    least: usize,
}

impl Queue {
    fn push(&mut self, level: u32, graph: &Graph) {
        let rank = graph.rank(level);
        self.buckets.resize(self.buckets.len().max(rank + 1), Vec::new());
        self.buckets[rank].push(level);
        self.least = self.least.min(rank);
    }

    fn pop(&mut self) -> Option<(usize, u32)> {
        self.least += self.buckets[self.least..].iter().position(|bucket| !bucket.is_empty())?;
        Some((self.least, self.buckets[self.least].pop()?))
    }
}

struct Pivot {
    level: usize,
    inverse: f64,
    shares: std::ops::Range<usize>,
}

/// L D Lᵀ, near a Laplacian however weakly its graph is connected, and exact for a tree.
pub struct Factor {
    /// In the order of elimination.
    pivots: Vec<Pivot>,
    shares: Vec<Link>,
    _memory: Reservation,
}

impl Factor {
    /// In place. The last level of each connected set gets zero.
    pub fn solve(&self, values: &mut [Lanes]) {
        for Pivot { level, shares, .. } in &self.pivots {
            let value = values[*level];
            for &(other, share) in &self.shares[shares.clone()] {
                values[other as usize] += value * share;
            }
        }
        for Pivot { level, inverse, shares } in self.pivots.iter().rev() {
            let known = self.shares[shares.clone()].iter();
            values[*level] = known.fold(values[*level] * *inverse, |sum, &(other, share)| {
                sum + values[other as usize] * share
            });
        }
    }
}
