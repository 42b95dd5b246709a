//! A seeded shuffle of which any one place can be had without the others.

use std::ops::Range;

/// Fewer would leave the shuffles of a handful of places visibly uneven.
const ROUNDS: usize = 8;

/// A Feistel network on the next power of four, applied until it lands inside the range.
pub struct Permutation {
    size: usize,
    half_bits: u32,
    keys: [u64; ROUNDS],
}

impl Permutation {
    pub fn new(size: usize, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let half_bits = size.next_power_of_two().ilog2().div_ceil(2).max(2);
        Self { size, half_bits, keys: [(); ROUNDS].map(|()| random.u64(..)) }
    }

    /// Where each of these places, which lie below the size, goes.
    pub fn of(&self, places: Range<usize>) -> Vec<usize> {
        let mut values: Vec<usize> = places.collect();
        // Each sweep takes one step for all that are still outside, so no step waits for another.
        let mut outside: Vec<u32> = (0..values.len() as u32).collect();
        while !outside.is_empty() {
            let mut count = 0;
            for turn in 0..outside.len() {
                let value = &mut values[outside[turn] as usize];
                *value = self.step(*value as u64) as usize;
                outside[count] = outside[turn];
                count += usize::from(*value >= self.size);
            }
            outside.truncate(count);
        }
        values
    }

    fn step(&self, value: u64) -> u64 {
        let (mut left, mut right) = (value >> self.half_bits, value & ((1 << self.half_bits) - 1));
        for key in self.keys {
            let mixed = (right ^ key).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let mixed = (mixed ^ (mixed >> 32)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            (left, right) = (right, left ^ (mixed >> (64 - self.half_bits)));
        }
        left << self.half_bits | right
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_place_is_taken_once_and_neighbours_part_by_chance() {
        for size in [1, 2, 17, 1000] {
            let order = Permutation::new(size, 5);
            let mut places = [order.of(0..size / 2), order.of(size / 2..size)].concat();
            places.sort_unstable();
            assert!(places.into_iter().eq(0..size));
        }
        let order = Permutation::new(10_000, 1).of(0..10_000);
        let together = (1..10_000).filter(|&place| order[place] % 5 == order[place - 1] % 5);
        assert!((1850..2150).contains(&together.count()));
    }
}
