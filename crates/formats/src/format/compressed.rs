//! gzip and zstd bodies, inflated as they arrive.

use std::io::{self, BufRead, Read};

use bytes::{Buf, Bytes};

use super::binary::FileKind;
use super::kind::{Kind, from_media_type};
use super::{Incoming, Source};
use crate::error::{Error, Result};
use crate::job::Job;

/// Small enough to be parsed while it is still in cache.
const CHUNK_BYTES: usize = 256 * 1024;
/// 8 MiB, which is HTTP's limit (RFC 9659) and enough for zstd's levels up to 19.
const ZSTD_WINDOW_LOG: u32 = 23;

/// The bytes inside. Whoever reads them counts them against the limit.
pub(super) struct Inflated<'a> {
    decoder: Box<dyn Read + 'a>,
    kind: FileKind,
}

impl<'a> Inflated<'a> {
    pub(super) fn gzip(input: Incoming<'a>) -> Self {
        let decoder = flate2::bufread::MultiGzDecoder::new(ChunkReader::new(input));
        Self { decoder: Box::new(decoder), kind: FileKind("gzip") }
    }

    pub(super) fn zstd(input: Incoming<'a>, job: &Job) -> Result<Self> {
        let kind = FileKind("zstd (up to level 19, without --long)");
        job.charge(1 << ZSTD_WINDOW_LOG)?;
        let decoder = zstd::Decoder::with_buffer(ChunkReader::new(input));
        let mut decoder = decoder.map_err(|error| kind.damaged(error))?;
        decoder.window_log_max(ZSTD_WINDOW_LOG).map_err(|error| kind.damaged(error))?;
        Ok(Self { decoder: Box::new(decoder), kind })
    }
}

impl Iterator for Inflated<'_> {
    type Item = Result<Bytes>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut chunk = Vec::with_capacity(CHUNK_BYTES);
        match self.decoder.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut chunk) {
            Ok(0) => None,
            Ok(_) => Some(Ok(chunk.into())),
            Err(error) => {
                Some(Err(error.downcast().unwrap_or_else(|cause| self.kind.damaged(cause))))
            }
        }
    }
}

/// What the headers say about the bytes inside.
pub(super) fn inside<'a>(source: &Source<'a>) -> Source<'a> {
    // Without a Content-Encoding, a label that we do not know is one more name for the wrapper.
    let content_type = source.content_type.filter(|label| match from_media_type(label) {
        Ok(kind) => !matches!(kind, Some(Kind::Gzip | Kind::Zstd)),
        Err(_) => source.content_encoding.is_some(),
    });
    Source { content_type, content_encoding: None, length: None, ..*source }
}

/// The body as the decoders want it. Its own errors travel through them inside an `io::Error`.
struct ChunkReader<'a> {
    input: Incoming<'a>,
    chunk: Bytes,
}

impl<'a> ChunkReader<'a> {
    fn new(input: Incoming<'a>) -> Self {
        Self { input, chunk: Bytes::new() }
    }
}

impl BufRead for ChunkReader<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.chunk.is_empty() {
            let next = self.input.next().transpose().map_err(io::Error::other::<Error>)?;
            self.chunk = next.unwrap_or_default();
        }
        Ok(&self.chunk)
    }

    fn consume(&mut self, count: usize) {
        self.chunk.advance(count);
    }
}

impl Read for ChunkReader<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(out)?;
        self.consume(count);
        Ok(count)
    }
}
