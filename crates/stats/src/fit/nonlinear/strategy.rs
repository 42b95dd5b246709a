//! Which descents to try, and in what order.

use super::descent::{Descender, Descent, Ending, Objective};
use super::search::is_lower;
use super::tangent::{members, set_of};
use super::{Bounds, Stopping};
use crate::design::tape::{Parameters, Tape};
use crate::error::Result;

/// The way back from a parameter that may have run away, whether it is an exponent or a factor.
const RETREATS: [f64; 6] = [0.5, 0.25, 1e-1, 1e-2, 1e-4, 1e-8];

/// Turns parameters that describe a curve the wrong way round into those that are wanted. False if
/// they were right already.
pub type Mirror = fn(&mut [f64]) -> bool;

pub struct Problem<'a> {
    pub tape: &'a Tape,
    pub bounds: &'a Bounds,
    pub stopping: Stopping,
    pub mirror: Mirror,
}

impl<'a> Problem<'a> {
    /// As many parameters as can be solved for at once, given the others.
    pub fn linear(&self) -> Parameters {
        members(self.free()).fold(0, |set, place| {
            if self.tape.is_linear_in(set | 1 << place) { set | 1 << place } else { set }
        })
    }

    pub fn free(&self) -> Parameters {
        set_of(members(self.tape.all()).filter(|&place| !self.bounds.is_fixed(place)))
    }

    pub fn descender(&self, objective: &'a dyn Objective, projected: Parameters) -> Descender<'a> {
        let Self { tape, bounds, stopping, .. } = *self;
        Descender { tape, objective, bounds, stopping, projected }
    }

    /// One descent, which ends the right way round or does not count.
    pub fn descend(&self, descender: Descender, start: &[f64]) -> Result<Descent> {
        let mut first = descender.descend(start)?;
        if !(self.mirror)(&mut first.at) {
            return Ok(first);
        }
        let allowed = |(place, &value)| self.bounds.add(place, value, 0.0);
        let start: Vec<f64> = first.at.iter().enumerate().map(allowed).collect();
        let second = descender.descend(&start)?;
        match (self.mirror)(&mut second.at.clone()) {
            true => descender.descend(&vec![f64::NAN; start.len()]),
            false => Ok(Descent { iterations: first.iterations + second.iterations, ..second }),
        }
    }

    /// The parameters to leave out of the errors, and all those that the rows do not determine.
    pub fn confounded(&self, descent: &Descent) -> (Parameters, Parameters) {
        let idle = self.idle(descent);
        let (repeating, confounded) = descent.tangent.confounded(self.free() ^ idle);
        (repeating | idle, confounded | idle)
    }

    /// Those that have no effect, such as the slope of a step whose height is only rounding.
    fn idle(&self, descent: &Descent) -> Parameters {
        let is_idle = |&place: &usize| {
            descent.at[place].abs().max(1.0) * descent.tangent.length(place) <= descent.rounding()
        };
        set_of(members(self.free() & !self.linear()).filter(is_idle))
    }

    /// Whether parameters only seem to repeat one another, because they have gone so far along a
    /// valley that falls for ever. Where they truly do, one can shrink and the others make up for it.
    pub fn has_run_away(&self, objective: &dyn Objective, descent: &Descent) -> Result<bool> {
        let repeating = self.confounded(descent).0 & !self.idle(descent);
        for place in members(repeating) {
            let (mut bounds, mut at) = (self.bounds.clone(), descent.at.clone());
            members(repeating).for_each(|held| bounds.0[held] = [at[held]; 2]);
            for share in RETREATS {
                at[place] = self.bounds.add(place, share * at[place], 0.0);
                bounds.0[place] = [at[place]; 2];
                let held = Problem { bounds: &bounds, ..*self };
                let nearer = held.minimise(objective, &at)?;
                let is_on_bound = |other: usize| bounds.0[other].contains(&nearer.at[other]);
                if !held.is_clean(&nearer) || members(held.free()).any(is_on_bound) {
                    break;
                }
                if is_lower(descent, &nearer) {
                    return Ok(true);
                }
                at = nearer.at;
            }
        }
        Ok(false)
    }

    /// Whether a descent found a minimum that determines every parameter.
    pub fn is_clean(&self, descent: &Descent) -> bool {
        descent.ending == Ending::Converged && self.confounded(descent).0 == 0
    }

    /// The minimum near a start. Plain steps come first, since they keep the roles that the start
    /// gives to terms that look alike. Variable projection gets further along a curved valley.
    pub fn minimise(&self, objective: &dyn Objective, start: &[f64]) -> Result<Descent> {
        let mut best = self.descend(self.descender(objective, 0), start)?;
        if !self.is_clean(&best) && self.linear() != 0 {
            best = better(best, self.descend(self.descender(objective, self.linear()), start)?);
        }
        if best.ending != Ending::Converged && best.squares().is_finite() {
            best = self.settle_on_kink(objective, best)?;
        }
        Ok(best)
    }

    /// At a kink the gradient does not vanish. The point is a minimum if the other parameters are
    /// at their best there, and no step off it helps.
    fn settle_on_kink(&self, objective: &dyn Objective, stalled: Descent) -> Result<Descent> {
        let kinked = self.tape.kinked() & self.free();
        let singly = members(kinked).map(|place| 1 << place);
        for held in singly.chain((kinked.count_ones() > 1).then_some(kinked)) {
            let mut bounds = self.bounds.clone();
            members(held).for_each(|place| bounds.0[place] = [stalled.at[place]; 2]);
            let free = self.descender(objective, self.linear());
            let rest = Descender { bounds: &bounds, ..free }.descend(&stalled.at)?;
            if rest.ending != Ending::Converged {
                continue;
            }
            let released = free.descend(&rest.at)?;
            if released.ending == Ending::Converged {
                return Ok(released);
            }
            if released.ending == Ending::Stalled && !is_lower(&released, &rest) {
                return Ok(Descent { iterations: stalled.iterations + rest.iterations, ..rest });
            }
        }
        Ok(stalled)
    }
}

/// The lower of two descents or, if they tie, the first unless only the second converged.
pub fn better(first: Descent, second: Descent) -> Descent {
    let only_second = first.ending != Ending::Converged && second.ending == Ending::Converged;
    if is_lower(&second, &first) || (only_second && !is_lower(&first, &second)) {
        second
    } else {
        first
    }
}
