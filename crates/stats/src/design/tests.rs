//! A design's products against those of its matrix written out, and the way to a basis and back.

use faer::Mat;

use super::*;
use crate::job::Job;
use crate::numeric::matrix::times;
use crate::pass::Partitions;
use crate::table::{ColumnType, Label};

const ROWS: usize = 60;
const LEVELS: u32 = 6;

/// An intercept, `x`, a column that `x` nearly or exactly repeats, and a category held as codes.
pub(crate) fn example(novelty: f64, response: impl Fn(f64) -> f64) -> (Observations, Layout) {
    let mut random = fastrand::Rng::with_seed(3);
    let mut draw = || (0..ROWS).map(|_| random.f64()).collect::<Vec<_>>();
    let (x, noise, chance, weights) = (draw(), draw(), draw(), draw());
    let near: Vec<f64> = x.iter().zip(noise).map(|(x, noise)| 2.0 * x + novelty * noise).collect();
    let codes = (0..ROWS as u32).map(|row| row % LEVELS).collect();
    let variables = vec![
        Variable::Numbers(x.into()),
        Variable::Numbers(near.into()),
        Variable::Codes(std::sync::Arc::new(codes)),
    ];

    let number = InputKind::Numeric { column_type: ColumnType::Number, fill: None };
    let levels = (0..LEVELS).map(|level| Label::Number(level.into())).collect();
    let kinds = [number.clone(), number, InputKind::Categorical { levels, missing_level: false }];
    let [first, second] = [0, 1].map(|input| Factor::Numeric(Expression::column(input)));
    let factors = vec![first, second, Factor::Categorical { input: 2, wrapped: false }];
    let encoding = Encoding {
        inputs: kinds.into_iter().map(|kind| Input { name: String::new(), kind }).collect(),
        terms: Term::coded(&[vec![0], vec![1], vec![2]], &factors, true),
        factors,
        intercept: true,
        cells: Vec::new(),
        absorbed: Vec::new(),
    };
    let response = chance.into_iter().map(response).collect();
    let observations = Observations {
        partition: 0,
        source: Source::new(variables, ROWS).into(),
        roles: Default::default(),
        rows: Rows::All(ROWS),
        observed: Observed { response, weights: Some(weights), ..Observed::default() }.into(),
    };
    (observations, Layout::plain(&encoding))
}

pub(crate) fn written_out(data: &Observations, layout: &Layout) -> Mat<f64> {
    let (mut matrix, job) = (Mat::zeros(ROWS, layout.width()), Job::default());
    let block = data.design(layout, &job).block(0..ROWS);
    block.for_each_entry(|row, column, value| matrix[(row, column)] += value);
    matrix
}

#[track_caller]
pub(crate) fn assert_near(got: &[f64], want: &[f64], tolerance: f64) {
    let is_near = |(got, want): (&f64, &f64)| (got - want).abs() <= tolerance * (1.0 + want.abs());
    assert!(
        got.len() == want.len() && got.iter().zip(want).all(is_near),
        "{got:?}, expected {want:?}"
    );
}

fn basis_of(data: &Observations, layout: &Layout) -> Basis {
    let job = Job::default();
    let data = Partitions::here(data.clone(), &job);
    let totals = data.summarise(&SumTotals { classes: 0 }).unwrap();
    Basis::learn(&data, &totals, layout.clone().into(), true, Purpose::Solve).unwrap()
}

#[test]
fn a_block_multiplies_as_its_matrix_does() {
    let ((data, layout), job) = (example(1.0, |y| y), Job::default());
    let (matrix, weights) =
        (written_out(&data, &layout), data.observed.weights.as_deref().unwrap());
    let (mut block, width) = (data.design(&layout, &job).block(0..ROWS), layout.width());
    assert_eq!((layout.row_entries(), matrix[(7, 3)], matrix[(8, 3)]), (4, 1.0, 0.0));

    let (mut forward, mut backward) = (vec![0.0; ROWS], vec![0.0; width]);
    block.add_times(&weights[..width], &mut forward);
    block.add_transposed(weights, &mut backward);
    assert_near(&forward, &times(&matrix, &weights[..width]), 1e-14);
    assert_near(&backward, &times(&matrix.transpose().to_owned(), weights), 1e-14);

    let mut gram = Gram::zeros(&layout);
    block.add_gram(Some(weights), &mut gram);
    let weighted = Mat::from_fn(ROWS, width, |row, column| weights[row] * matrix[(row, column)]);
    let want = matrix.transpose() * weighted;
    assert!((gram.into_matrix(&layout) - &want).norm_max() < 1e-12);

    block.quadratic_forms(&Gram::from_fn(&layout, |row, column| want[(row, column)]), &mut forward);
    let forms = &matrix * &want * matrix.transpose();
    assert_near(&forward, &(0..ROWS).map(|row| forms[(row, row)]).collect::<Vec<_>>(), 1e-13);
}

#[test]
fn a_basis_gives_the_scores_of_the_plain_columns() {
    let (data, layout) = example(1e-5, |y| y);
    let basis = basis_of(&data, &layout);
    assert_eq!(basis.width(), layout.width());
    let coefficients = &data.observed.response[..basis.width()];
    let plain = basis.to_plain(coefficients);
    assert_near(&basis.to_basis(&plain), coefficients, 1e-14);
    let rounded: Vec<f64> = plain.iter().map(|coefficient| coefficient.high).collect();
    let scores = times(&written_out(&data, &basis.layout), coefficients);
    assert_near(&scores, &times(&written_out(&data, &layout), &rounded), 1e-9);
}

#[test]
fn of_two_dependent_columns_the_later_is_left_out() {
    let (data, layout) = example(0.0, |y| y);
    assert_eq!(basis_of(&data, &layout).kept, [0, 1, 3, 4, 5, 6, 7]);
}
