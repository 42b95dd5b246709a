//! A seeded shuffle of which any one place can be had without the others.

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

    /// Where a place below the size goes.
    pub fn of(&self, place: usize) -> usize {
        let mut value = place as u64;
        loop {
            let (mut left, mut right) =
                (value >> self.half_bits, value & ((1 << self.half_bits) - 1));
            for key in self.keys {
                let mixed = (right ^ key).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                let mixed = (mixed ^ (mixed >> 32)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
                (left, right) = (right, left ^ (mixed >> (64 - self.half_bits)));
            }
            value = left << self.half_bits | right;
            if value < self.size as u64 {
                return value as usize;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_place_is_taken_once_and_neighbours_part_by_chance() {
        for size in [1, 2, 17, 1000] {
            let order = Permutation::new(size, 5);
            let mut places: Vec<usize> = (0..size).map(|place| order.of(place)).collect();
            places.sort_unstable();
            assert!(places.into_iter().eq(0..size));
        }
        let order = Permutation::new(10_000, 1);
        let together = (1..10_000).filter(|&place| order.of(place) % 5 == order.of(place - 1) % 5);
        assert!((1850..2150).contains(&together.count()));
    }
}
