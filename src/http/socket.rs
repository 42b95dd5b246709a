//! A TCP connection that gives up on slow readers, and closes without losing its last answer.

use std::io::{self, IoSlice};
use std::mem::MaybeUninit;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::body::HttpBody;
use bytes::Bytes;
use hyper::body::{Frame, Incoming, SizeHint};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Instant, Sleep, sleep};

use super::patience::{Patience, SLOWEST_CLIENT};

/// Whether the connection's latest request has body left that nothing has read.
#[derive(Clone, Default)]
pub struct Unread(Arc<AtomicBool>);

impl Unread {
    pub fn is_set(&self) -> bool {
        self.0.load(Relaxed)
    }

    pub fn watch(&self, body: Incoming) -> Watched {
        self.0.store(!body.is_end_stream(), Relaxed);
        Watched { body, unread: self.clone() }
    }
}

pub struct Watched {
    body: Incoming,
    unread: Unread,
}

impl HttpBody for Watched {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(context));
        if frame.is_none() || self.body.is_end_stream() {
            self.unread.0.store(false, Relaxed);
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

pub struct Socket {
    stream: TcpStream,
    unread: Unread,
    patience: Patience,
    /// When the client stopped taking bytes, and the alarm for giving up on it.
    stalled: Option<(Instant, Pin<Box<Sleep>>)>,
    lingering: Option<Pin<Box<Sleep>>>,
}

impl Socket {
    pub fn new(stream: TcpStream, unread: Unread, timeout: Duration) -> Self {
        let patience = Patience::new(timeout, SLOWEST_CLIENT);
        Self { stream, unread, patience, stalled: None, lingering: None }
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let Self { stream, patience, stalled, .. } = &mut *self;
        if let Poll::Ready(written) = Pin::new(stream).poll_write_vectored(context, slices)? {
            let waited = stalled.take().map_or(Duration::ZERO, |(since, _)| since.elapsed());
            patience.record(waited, written);
            return Poll::Ready(Ok(written));
        }
        let (_, alarm) =
            stalled.get_or_insert_with(|| (Instant::now(), Box::pin(sleep(patience.left()))));
        alarm.as_mut().poll(context).map(|()| Err(io::ErrorKind::TimedOut.into()))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    /// Closing on unread bytes resets the connection, and most clients send their whole body
    /// before they read. So the rest is discarded for a while, and they see why they were refused.
    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let Self { stream, unread, patience, lingering, .. } = &mut *self;
        if lingering.is_none() {
            ready!(Pin::new(&mut *stream).poll_shutdown(context))?;
        }
        let alarm = lingering.get_or_insert_with(|| Box::pin(sleep(patience.left())));
        let mut scrap = [MaybeUninit::uninit(); 64 << 10];
        while unread.is_set() && alarm.as_mut().poll(context).is_pending() {
            let mut scrap = ReadBuf::uninit(&mut scrap);
            ready!(Pin::new(&mut *stream).poll_read(context, &mut scrap))?;
            if scrap.filled().is_empty() {
                break;
            }
        }
        Poll::Ready(Ok(()))
    }
}
