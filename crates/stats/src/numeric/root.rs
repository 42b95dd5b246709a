//! A root of a function of one variable.

/// More than the halvings that exhaust a double.
const MOST_STEPS: usize = 200;

/// Where `function` is zero between two points at which its signs differ (the Illinois method).
pub fn find_root(mut function: impl FnMut(f64) -> f64, mut old: f64, mut new: f64) -> f64 {
    let (mut at_old, mut at_new) = (function(old), function(new));
    for _ in 0..MOST_STEPS {
        if at_new == 0.0 || (new - old).abs() <= 2.0 * f64::EPSILON * new.abs() {
            break;
        }
        let secant = new - at_new * (new - old) / (at_new - at_old);
        if secant == new && at_old.is_finite() {
            break;
        }
        let inside = (secant - old) * (secant - new) < 0.0;
        let next = if inside { secant } else { old.midpoint(new) };
        let at_next = function(next);
        if (at_next < 0.0) == (at_new < 0.0) {
            at_old /= 2.0;
        } else {
            (old, at_old) = (new, at_new);
        }
        (new, at_new) = (next, at_next);
    }
    new
}
