//! The least and the greatest value of each parameter.

#[derive(Clone, Debug)]
pub struct Bounds(pub Vec<[f64; 2]>);

impl Bounds {
    /// The bound that a parameter meets by moving in the direction of `towards`.
    pub fn ahead(&self, parameter: usize, towards: f64) -> f64 {
        self.0[parameter][usize::from(towards > 0.0)]
    }

    /// `value + step` within the bounds. A step to a bound ends exactly on it.
    pub fn add(&self, parameter: usize, value: f64, step: f64) -> f64 {
        let ([least, greatest], ahead) = (self.0[parameter], self.ahead(parameter, step));
        if step == ahead - value { ahead } else { (value + step).clamp(least, greatest) }
    }

    pub fn allow(&self, values: &[f64]) -> bool {
        self.0
            .iter()
            .zip(values)
            .all(|(&[least, greatest], value)| (least..=greatest).contains(value))
    }

    pub fn is_fixed(&self, parameter: usize) -> bool {
        self.0[parameter][0] == self.0[parameter][1]
    }
}
