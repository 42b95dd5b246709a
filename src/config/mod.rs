//! Settings and limits, from flags and `REGRESSD_` variables.

mod machine;

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::time::Duration;

use bytesize::ByteSize;
use clap::builder::BoolishValueParser;
use clap::{Args, Parser, ValueEnum};
pub use machine::reported_bytes;

/// Of the memory limit, the percentages for jobs and for models. The rest is for connections,
/// the program itself, and memory that the allocator has not yet reused.
const JOBS_PERCENT: u64 = 60;
const MODELS_PERCENT: u64 = 10;

/// Fits regressions over HTTP, and serves their predictions.
// No `Debug`: this holds keys and a database password.
#[derive(Clone, Parser)]
#[command(name = "regressd", version, args_override_self = true)]
pub struct Config {
    /// Address to serve on. Any but loopback needs --api-key or --no-auth
    #[arg(long, env = "REGRESSD_LISTEN", value_name = "IP:PORT", default_value = "127.0.0.1:8080")]
    pub listen: SocketAddr,

    /// Where models are kept: a SQLite file, `memory`, or a postgres:// URL
    #[arg(long, env = "REGRESSD_STORE", hide_env_values = true, default_value = "regressd.db")]
    pub store: String,

    /// How log lines are written
    #[arg(long, env = "REGRESSD_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    pub log_format: LogFormat,

    /// error, warn, info, or debug, which adds a line for each prediction and read
    #[arg(long, env = "REGRESSD_LOG_LEVEL", value_name = "LEVEL", default_value = "info")]
    pub log_level: tracing::Level,

    /// Ask the server at --listen whether it is ready, and exit 0 if so
    #[arg(long)]
    pub check_health: bool,

    #[command(flatten)]
    pub access: Access,

    #[command(flatten)]
    pub limits: Limits,

    #[command(flatten)]
    pub timeouts: Timeouts,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

#[derive(Clone, Args)]
#[command(next_help_heading = "Access")]
pub struct Access {
    /// Key that allows every request. Give several, with commas, while rotating
    #[arg(long, env = "REGRESSD_API_KEY", value_name = "KEY")]
    #[arg(hide_env_values = true, value_delimiter = ',', allow_hyphen_values = true)]
    pub api_key: Vec<String>,

    /// Key that allows only predictions. Needs --api-key
    #[arg(long, env = "REGRESSD_PREDICT_KEY", value_name = "KEY")]
    #[arg(hide_env_values = true, value_delimiter = ',', allow_hyphen_values = true)]
    pub predict_key: Vec<String>,

    /// Serve without a key on an address that other machines can reach
    #[arg(long, env = "REGRESSD_NO_AUTH", value_parser = BoolishValueParser::new())]
    pub no_auth: bool,

    /// Web origins whose pages may call the service, such as https://app.example.com, or *
    #[arg(long, env = "REGRESSD_CORS_ORIGIN", value_name = "ORIGIN", value_delimiter = ',')]
    #[arg(value_parser = origin)]
    pub cors_origin: Vec<String>,

    /// Host names besides localhost by which a server without a key may be called
    #[arg(long, env = "REGRESSD_ALLOW_HOST", value_name = "NAME", value_delimiter = ',')]
    pub allow_host: Vec<String>,
}

#[derive(Clone, Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Largest body, as sent and after decompression
    #[arg(long, env = "REGRESSD_MAX_BODY", value_name = "SIZE", default_value = "1GiB")]
    #[arg(value_parser = bytes)]
    pub max_body: usize,

    /// Most columns in a table
    #[arg(long, env = "REGRESSD_MAX_COLUMNS", value_name = "COUNT", default_value = "10000")]
    pub max_columns: NonZeroUsize,

    /// Memory for all bodies, tables and matrices [default: 60% of the container's or machine's]
    #[arg(long, env = "REGRESSD_MEMORY_BUDGET", value_name = "SIZE", value_parser = bytes)]
    memory_budget: Option<usize>,

    /// Memory for models [default: 10% of the container's or machine's]
    #[arg(long, env = "REGRESSD_MODEL_MEMORY", value_name = "SIZE", value_parser = bytes)]
    model_memory: Option<usize>,

    /// Threads that parse and fit [default: one for each core]
    #[arg(long, env = "REGRESSD_THREADS", value_name = "COUNT")]
    threads: Option<NonZeroUsize>,

    /// How far those threads' priority is below that of small predictions, 0 to 19 (Linux)
    #[arg(long, env = "REGRESSD_NICE", value_name = "STEPS", default_value = "10")]
    #[arg(value_parser = clap::value_parser!(u8).range(0..=19))]
    pub nice: u8,

    /// Fits and other jobs that run at once [default: twice --threads]
    #[arg(long, env = "REGRESSD_MAX_JOBS", value_name = "COUNT")]
    max_jobs: Option<NonZeroUsize>,

    /// Open connections; more wait to be accepted
    #[arg(long, env = "REGRESSD_MAX_CONNECTIONS", value_name = "COUNT", default_value = "4096")]
    pub max_connections: NonZeroUsize,
}

#[derive(Clone, Copy, Args)]
#[command(next_help_heading = "Timeouts, in seconds")]
pub struct Timeouts {
    /// Longest wait for a turn to run, before a 503
    #[arg(long, env = "REGRESSD_QUEUE_TIMEOUT", value_name = "S", default_value = "10")]
    #[arg(value_parser = seconds)]
    pub queue_timeout: Duration,

    /// Longest that a job may run, reading its body included
    #[arg(long, env = "REGRESSD_JOB_TIMEOUT", value_name = "S", default_value = "600")]
    #[arg(value_parser = seconds)]
    pub job_timeout: Duration,

    /// Longest that a client may idle, or stall while sending or reading
    #[arg(long, env = "REGRESSD_CLIENT_TIMEOUT", value_name = "S", default_value = "30")]
    #[arg(value_parser = seconds)]
    pub client_timeout: Duration,

    /// After SIGTERM, how long to go on serving with readiness failed, for load balancers to notice
    #[arg(long, env = "REGRESSD_DRAIN_DELAY", value_name = "S", default_value = "0")]
    #[arg(value_parser = seconds)]
    pub drain_delay: Duration,

    /// After that, the longest wait for requests in flight
    #[arg(long, env = "REGRESSD_DRAIN_TIMEOUT", value_name = "S", default_value = "20")]
    #[arg(value_parser = seconds)]
    pub drain_timeout: Duration,
}

impl Config {
    pub fn is_loopback(&self) -> bool {
        self.listen.ip().to_canonical().is_loopback()
    }

    /// Refuses settings that would let in more callers than was meant.
    pub fn check(&self) -> Result<(), String> {
        let Access { api_key, predict_key, no_auth, .. } = &self.access;
        let sendable = |key: &String| !key.is_empty() && key.bytes().all(|b| b.is_ascii_graphic());
        let fault = if !api_key.iter().chain(predict_key).all(sendable) {
            "A key given to --api-key or --predict-key is empty, or has a space or a character \
             outside ASCII."
        } else if api_key.is_empty() && !predict_key.is_empty() {
            "--predict-key needs --api-key, or every other route would be open."
        } else if predict_key.iter().any(|key| api_key.contains(key)) {
            "--predict-key must differ from --api-key."
        } else if *no_auth && !api_key.is_empty() {
            "--no-auth contradicts --api-key. Give one of them."
        } else if api_key.is_empty() && !no_auth && !self.is_loopback() {
            return Err(format!(
                "Refusing to serve {} without a key: set --api-key (REGRESSD_API_KEY), \
                 or --no-auth (REGRESSD_NO_AUTH=true) to let in anyone who can reach it.",
                self.listen
            ));
        } else {
            return Ok(());
        };
        Err(fault.to_owned())
    }
}

impl Limits {
    pub fn memory_budget(&self) -> usize {
        self.memory_budget.unwrap_or_else(|| share_of_memory(JOBS_PERCENT))
    }

    pub fn model_memory(&self) -> usize {
        self.model_memory.unwrap_or_else(|| share_of_memory(MODELS_PERCENT))
    }

    pub fn threads(&self) -> usize {
        self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from)
    }

    pub fn max_jobs(&self) -> usize {
        self.max_jobs.map_or_else(|| 2 * self.threads(), usize::from)
    }
}

fn share_of_memory(percent: u64) -> usize {
    usize::try_from(machine::memory_limit() / 100 * percent).unwrap_or(usize::MAX)
}

fn bytes(text: &str) -> Result<usize, &'static str> {
    let size = text.parse::<ByteSize>().ok().and_then(|size| size.as_u64().try_into().ok());
    size.filter(|&size| size > 0).ok_or("expected a size such as 500MB or 2GiB")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    /// Longer than anyone means, and short enough to add to any instant.
    const YEAR: f64 = 365.0 * 86_400.0;
    let seconds = text.parse().ok().filter(|seconds| (0.0..=YEAR).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected seconds, such as 30 or 0.5")
}

/// An origin as browsers spell it.
fn origin(text: &str) -> Result<String, &'static str> {
    let origin = text.trim().trim_end_matches('/').to_ascii_lowercase();
    let is_host = |host: &str| host.bytes().all(|b| b.is_ascii_graphic() && !b"/*".contains(&b));
    if origin == "*" || origin.split_once("://").is_some_and(|(_, host)| is_host(host)) {
        return Ok(origin);
    }
    Err("expected a scheme and a host, such as https://app.example.com, or *")
}
