//! The least that a text fit must do: receive a body, and parse its numbers on all cores.
//!
//! Serves on the address that it is given, and answers each request with its count of numbers.

use std::error::Error;
use std::hint::black_box;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const CHUNK_BYTES: u64 = 1 << 20;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn Error>> {
    let address = std::env::args().nth(1).ok_or("give an address to serve on")?;
    for stream in TcpListener::bind(address)?.incoming() {
        let mut stream = stream?;
        let count = receive(&stream)?.to_string();
        let answer = format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{count}", count.len());
        stream.write_all(answer.as_bytes())?;
    }
    Ok(())
}

fn receive(stream: &TcpStream) -> io::Result<usize> {
    let mut reader = BufReader::new(stream);
    let head = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let length =
        head.filter_map(|line| line.strip_prefix("Content-Length: ")?.parse::<u64>().ok()).sum();
    let (mut body, count) = (reader.take(length), &AtomicUsize::new(0));
    rayon::in_place_scope(|scope| {
        while body.limit() > 0 {
            let mut chunk = Vec::with_capacity(CHUNK_BYTES as usize + 64);
            if body.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)? == 0 {
                return Err(io::Error::from(io::ErrorKind::UnexpectedEof));
            }
            body.read_until(b',', &mut chunk)?;
            scope.spawn(move |_| {
                count.fetch_add(scan(&chunk), Relaxed);
            });
        }
        Ok(())
    })?;
    Ok(count.load(Relaxed))
}

fn scan(mut text: &[u8]) -> usize {
    let mut count = 0;
    while let Some(start) = text.iter().position(|byte| matches!(byte, b'-' | b'0'..=b'9')) {
        let (value, length) = fast_float2::parse_partial(&text[start..]).unwrap_or((f64::NAN, 1));
        black_box(value);
        (count, text) = (count + 1, &text[start + length..]);
    }
    count
}
