use super::budget::ALLOWANCE;
use super::*;
use crate::error::Code;

fn holding(bytes: usize, budget: &Arc<Budget>) -> Job {
    let job = Job::within(budget);
    job.charge(ALLOWANCE + bytes).unwrap();
    job
}

#[test]
fn a_claim_that_could_never_fit_differs_from_one_that_must_wait() {
    let budget = Arc::new(Budget::new(100));
    let (first, second) = (holding(30, &budget), holding(0, &budget));
    let mut reservation = first.reserve(10).unwrap();
    reservation.grow_to(40).unwrap();
    assert_eq!(first.charge(31).unwrap_err().code, Code::TooLarge);
    assert_eq!(first.charge(usize::MAX).unwrap_err().code, Code::TooLarge);
    assert_eq!(second.charge(31).unwrap_err().code, Code::Overloaded);
    drop(reservation);
    second.charge(70).unwrap();
    drop((first, second));
    assert_eq!(budget.used(), 0);
}

#[test]
fn shared_memory_is_counted_once_but_makes_each_user_larger() {
    let budget = Arc::new(Budget::new(100));
    budget.occupy(60);
    let (user, other) = (holding(0, &budget), holding(0, &budget));
    user.share(60);
    assert_eq!(user.charge(41).unwrap_err().code, Code::TooLarge);
    assert_eq!(other.charge(41).unwrap_err().code, Code::Overloaded);
    user.charge(40).unwrap();
}

#[test]
fn an_exhausted_process_stops_large_jobs_and_blames_only_one_that_was_alone() {
    let budget = Arc::new(Budget::new(3200));
    let [small, first, second] = [10, 500, 500].map(|bytes| holding(bytes, &budget));
    budget.set_exhausted(true);
    small.check().unwrap();
    assert_eq!(first.check().unwrap_err().code, Code::Overloaded);
    drop(first);
    assert_eq!(second.check().unwrap_err().code, Code::Overloaded);
    drop(second);
    assert_eq!(holding(500, &budget).check().unwrap_err().code, Code::TooLarge);
}

#[test]
fn an_attempt_that_costs_too_much_leaves_nothing_behind() {
    let budget = Arc::new(Budget::new(1 << 30));
    let job = holding(5, &budget);
    assert!(job.inline(|| job.spend(1000)).is_some());
    let greedy = || (0..100).try_for_each(|_| job.charge(100_000));
    assert!(job.inline(greedy).is_none());
    assert_eq!(budget.used(), 5);
    greedy().unwrap();
}
