//! Prometheus metrics.

use axum::http::StatusCode;
use prometheus::{Gauge, HistogramOpts, HistogramVec, IntCounterVec, Opts, Registry, TextEncoder};

use super::App;
use super::edge::Visit;
use crate::error::{Error, name_of};

/// From a one-row prediction to a long fit.
const SECONDS: [f64; 12] =
    [0.0001, 0.0005, 0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0, 300.0];

pub struct Metrics {
    durations: HistogramVec,
    errors: IntCounterVec,
}

impl Metrics {
    pub fn new() -> prometheus::Result<Self> {
        let durations = Opts::new("request_duration_seconds", "Time until an answer begins");
        let durations = HistogramOpts::from(durations).buckets(SECONDS.into());
        let errors = Opts::new("errors_total", "Refused and failed requests");
        Ok(Self {
            durations: HistogramVec::new(durations, &["method", "route", "status"])?,
            errors: IntCounterVec::new(errors, &["route", "code"])?,
        })
    }

    pub fn observe(&self, visit: &Visit, status: StatusCode, error: Option<&Error>) {
        let labels = [visit.method(), visit.route, status.as_str()];
        self.durations.with_label_values(&labels).observe(visit.took.as_secs_f64());
        if let Some(error) = error {
            self.count_error(visit.route, error);
        }
    }

    pub fn count_error(&self, route: &str, error: &Error) {
        self.errors.with_label_values(&[route, &name_of(error.code)]).inc();
    }
}

pub fn render(app: &App) -> prometheus::Result<String> {
    let registry = Registry::new_custom(Some("regressd".into()), None)?;
    registry.register(Box::new(app.metrics.durations.clone()))?;
    registry.register(Box::new(app.metrics.errors.clone()))?;
    let gauges = [
        ("jobs_running", "Jobs that hold a slot", app.slots.busy()),
        ("jobs_limit", "Slots: --max-jobs", app.config.limits.max_jobs()),
        ("memory_used_bytes", "Memory that jobs have claimed", app.budget.used()),
        ("memory_budget_bytes", "Memory that jobs may claim", app.budget.limit()),
        ("model_cache_bytes", "Memory of cached models", app.store.cached_bytes() as usize),
        ("store_up", "Whether the store answers", app.store.is_reachable().into()),
    ];
    for (name, help, value) in gauges {
        let gauge = Gauge::new(name, help)?;
        gauge.set(value as f64);
        registry.register(Box::new(gauge))?;
    }
    TextEncoder::new().encode_to_string(&registry.gather())
}
