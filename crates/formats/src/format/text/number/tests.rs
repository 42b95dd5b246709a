use fastrand::Rng;

use super::*;

/// What the standard library and serde_json make of the same text.
fn reference(text: &str) -> Option<f64> {
    let value: f64 = serde_json::from_str::<f64>(text).ok().and(text.parse().ok())?;
    let is_integer = !text.contains(['.', 'e', 'E']);
    let is_exact = text.parse::<i64>().is_ok_and(|integer| integer.unsigned_abs() <= 1 << 53);
    (value.is_finite() && (is_exact || !is_integer)).then_some(value)
}

fn check(text: &str) {
    let expected = reference(text).map(f64::to_bits);
    for (mark, rest) in [(b'.', ""), (b'.', ",1.5e3,-2"), (b',', &";7".repeat(30))] {
        let line = format!("  {}{rest}", text.replace('.', &char::from(mark).to_string()));
        let whole = parse(line.as_bytes(), 2, mark).filter(|found| found.1 == 2 + text.len());
        assert_eq!(whole.map(|found| found.0.to_bits()), expected, "{line}");
        let portable = any(&line.as_bytes()[2..], mark).filter(|found| found.1 == text.len());
        assert_eq!(portable.map(|found| found.0.to_bits()), expected, "{line}");
    }
}

fn random_digits(rng: &mut Rng, most: usize) -> String {
    (0..rng.usize(1..=most)).map(|_| rng.digit(10)).collect()
}

#[test]
fn agrees_with_the_standard_library_at_every_length() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..30_000 {
        let most = [3, 9, 22][rng.usize(..3)];
        let mut text = ["", "-"][rng.usize(..2)].to_owned() + &random_digits(&mut rng, most);
        if rng.u8(..4) > 0 {
            text = format!("{text}.{}", random_digits(&mut rng, 22));
        }
        if rng.u8(..4) == 0 {
            text = format!("{text}{}{}", ["e", "E+", "e-"][rng.usize(..3)], rng.u32(..110));
        }
        check(&text);
    }
}

#[test]
fn rounds_correctly_beside_the_midpoint_of_two_floats() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..10_000 {
        let midpoint = (rng.u64(1 << 52..1 << 53) * 2 + 1) << rng.u32(..9);
        for mantissa in midpoint - 1..=midpoint + 1 {
            check(&format!("{mantissa}e0"));
        }
        check(&format!("{}.5", rng.u64(1 << 52..1 << 53)));
        check(&format!("{:e}", rng.f64() * 10f64.powi(rng.i32(-60..60))));
    }
}

#[test]
fn leaves_what_is_not_a_plain_number() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..20_000 {
        let symbol = |_| char::from(b"0019..-+eE/:"[rng.usize(..12)]);
        check(&(0..5).map(symbol).collect::<String>());
    }
    let edges = "- -0 0e0 1. 007 1e999 1e-999 9007199254740992 9007199254740993 4.9e-324";
    edges.split(' ').for_each(check);
}
