//! Starts and stops the service.

use std::io::{self, IsTerminal, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::process::ExitCode;
use std::time::Duration;

use bytesize::ByteSize;
use clap::Parser;
use regressd::config::{Config, LogFormat};
use regressd::http::{self, App, StartError};
use regressd::pool::lower_priority;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Reuses freed blocks and asks for huge pages. Faults on fresh memory are otherwise
/// a large part of a big request's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A gibibyte: larger blocks are rare.
const KEPT_BLOCK_KIB: std::ffi::c_long = 1 << 20;
const HEALTH_TIMEOUT: Duration = Duration::from_secs(3);

fn main() -> ExitCode {
    let config = Config::parse();
    let outcome = if config.check_health { check_health(config.listen) } else { run(config) };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("regressd: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(config: Config) -> Result<(), StartError> {
    start_logging(&config);
    // By default the largest blocks go back to the system at once. `watch_memory` decides when.
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_immediate_size, KEPT_BLOCK_KIB);
    let niceness = config.limits.nice;
    rayon::ThreadPoolBuilder::new()
        .num_threads(config.limits.threads())
        .thread_name(|index| format!("worker-{index}"))
        .start_handler(move |_| lower_priority(niceness))
        .build_global()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(serve(config));
    // Whatever outlasted the drain has no client any more.
    runtime.shutdown_timeout(Duration::from_secs(1));
    outcome
}

async fn serve(config: Config) -> Result<(), StartError> {
    let stop = stop_signal()?;
    let address = config.listen;
    let store = if config.store.contains("://") { "postgres".into() } else { config.store.clone() };
    let memory_budget = ByteSize(config.limits.memory_budget() as u64);
    let app = App::start(config).await?;
    let listener = http::listen(address)
        .map_err(|error| format!("Cannot listen on {address}: {error}. Change --listen."))?;
    let url = format!("http://{}", listener.local_addr()?);
    tracing::info!(url, store, %memory_budget, version = env!("CARGO_PKG_VERSION"), "listening");
    app.watch_memory(|| mimalloc::collect(true));
    http::serve(listener, app, stop).await;
    tracing::info!("stopped");
    Ok(())
}

fn start_logging(config: &Config) {
    let lines = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_target(false);
    let lines = match config.log_format {
        LogFormat::Text => lines.with_ansi(io::stderr().is_terminal()).boxed(),
        LogFormat::Json => lines.json().flatten_event(true).boxed(),
    };
    // Libraries log whole queries and cells when asked for detail.
    let ours = Targets::new().with_target("regressd", config.log_level).with_default(Level::ERROR);
    tracing_subscriber::registry().with(lines).with(ours).init();
    // A panic's message may quote a cell, so release builds log only its place.
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string);
        let said = panic.payload_as_str().filter(|_| cfg!(debug_assertions));
        tracing::error!(place, said, "panic");
    }));
}

/// Listens from now on, so that a signal during start-up is not fatal.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

/// For the image's health check, since the image has no curl.
fn check_health(mut address: SocketAddr) -> Result<(), StartError> {
    match address {
        _ if !address.ip().is_unspecified() => {}
        SocketAddr::V4(_) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
        SocketAddr::V6(_) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
    }
    let mut stream = TcpStream::connect_timeout(&address, HEALTH_TIMEOUT)?;
    stream.set_read_timeout(Some(HEALTH_TIMEOUT))?;
    stream.write_all(b"GET /readyz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")?;
    let mut answer = String::new();
    stream.read_to_string(&mut answer)?;
    if answer.starts_with("HTTP/1.1 200") { Ok(()) } else { Err("The server is not ready.".into()) }
}
