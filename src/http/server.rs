//! Accepts connections until told to stop, then drains them.
//!
//! `axum::serve` has no header timeout, connection limit or shutdown deadline.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::thread::available_parallelism;
use std::time::Duration;

use axum::extract::Request;
use axum::http::HeaderValue;
use axum::http::header::CONNECTION;
use axum::{BoxError, Router};
use futures_util::TryFutureExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::{LocalPoolHandle, TaskTracker};
use tower::ServiceExt;

use super::App;
use super::socket::{Socket, Unread};

/// The most that one read takes. Large bodies arrive faster in large pieces.
pub const READ_BYTES: usize = 512 << 10;
/// The request line and headers: room for a long formula or list of features.
const HEAD_BYTES: usize = 64 << 10;
/// After a failed accept, which usually means that file descriptors have run out.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);
/// A connection that looks idle may have a request on its way. In this time that arrives,
/// and its answer says that the connection is closing.
const LAST_CALL: Duration = Duration::from_millis(250);
/// Connections that the system holds for us. The usual 128 drops part of a burst.
const BACKLOG: u32 = 4096;

pub fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Unix this allows a prompt restart; on Windows it would let others take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

pub async fn serve(listener: TcpListener, app: Arc<App>, stop: impl Future<Output = ()>) {
    let timeouts = app.config.timeouts;
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(timeouts.client_timeout)
        .max_buf_size(READ_BYTES)
        .max_header_size(HEAD_BYTES);
    let places = Arc::new(Semaphore::new(app.config.limits.max_connections.get()));
    let threads = LocalPoolHandle::new(available_parallelism().map_or(1, usize::from));
    let service = Arc::new(Service { http, router: super::router(&app), app: app.clone() });
    let (tasks, deadline) = (TaskTracker::new(), CancellationToken::new());
    let server =
        Server { listener, places, threads: &threads, tasks: &tasks, deadline: &deadline, service };

    let (connections, latecomers) = (GracefulShutdown::new(), GracefulShutdown::new());
    server.accept_until(stop, &connections).await;
    tracing::info!("draining");
    app.start_draining();

    // While earlier requests finish, newcomers and probes still get an answer.
    let drain = async {
        let earlier = async {
            sleep(timeouts.drain_delay).await;
            finish(connections).await;
        };
        server.accept_until(earlier, &latecomers).await;
        drop(server);
        finish(latecomers).await;
    };
    if timeout(timeouts.drain_delay + timeouts.drain_timeout, drain).await.is_err() {
        tracing::warn!("--drain-timeout passed; dropping the remaining connections");
    }
    // The store closes, and becomes one file again, only when no connection holds it.
    deadline.cancel();
    tasks.close();
    tasks.wait().await;
}

/// Closes idle connections, and waits for the others' answers.
async fn finish(connections: GracefulShutdown) {
    if connections.count() > 0 {
        sleep(LAST_CALL).await;
    }
    connections.shutdown().await;
}

struct Server<'a> {
    listener: TcpListener,
    places: Arc<Semaphore>,
    /// A connection stays on one thread. Measured: small requests are a tenth slower where threads
    /// steal work.
    threads: &'a LocalPoolHandle,
    tasks: &'a TaskTracker,
    deadline: &'a CancellationToken,
    service: Arc<Service>,
}

impl Server<'_> {
    async fn accept_until(&self, end: impl Future<Output = ()>, connections: &GracefulShutdown) {
        tokio::select! {
            () = end => {}
            never = self.accept(connections) => match never {}
        }
    }

    async fn accept(&self, connections: &GracefulShutdown) -> Infallible {
        loop {
            let place = self.places.clone().acquire_owned().await.expect("nothing closes it");
            match self.listener.accept().await.and_then(|(stream, _)| stream.into_std()) {
                Ok(stream) => {
                    let (service, watcher) = (self.service.clone(), connections.watcher());
                    let (task, deadline) = (self.tasks.token(), self.deadline.child_token());
                    self.threads.spawn_pinned(async move || {
                        let ended = deadline.run_until_cancelled(service.serve(stream, watcher));
                        if let Some(Err(error)) = ended.await {
                            tracing::debug!(%error, "connection ended");
                        }
                        drop((place, task));
                    });
                }
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    sleep(ACCEPT_PAUSE).await;
                }
            }
        }
    }
}

struct Service {
    http: http1::Builder,
    router: Router,
    app: Arc<App>,
}

impl Service {
    async fn serve(
        self: Arc<Self>,
        stream: std::net::TcpStream,
        watcher: Watcher,
    ) -> Result<(), BoxError> {
        stream.set_nodelay(true)?;
        let (router, app, unread) = (self.router.clone(), self.app.clone(), Unread::default());
        let socket = Socket::new(
            TcpStream::from_std(stream)?,
            unread.clone(),
            app.config.timeouts.client_timeout,
        );
        // One count for each connection, rather than one that every core contends for.
        let shared = Arc::new((app, unread));
        let service = hyper::service::service_fn(move |request: Request<Incoming>| {
            let shared = shared.clone();
            let request = request.map(|body| shared.1.watch(body));
            router.clone().oneshot(request).map_ok(move |mut response| {
                let (app, unread) = &*shared;
                // Said aloud, so that the client does not send its next request into the close.
                if app.is_draining() || (unread.is_set() && !response.status().is_success()) {
                    response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
                }
                response
            })
        });
        let connection = self.http.serve_connection(TokioIo::new(socket), service);
        Ok(watcher.watch(connection).await?)
    }
}
