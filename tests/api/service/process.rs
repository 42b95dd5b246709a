//! The real binary, on a free port and in a folder of its own.

use std::ffi::OsStr;
use std::fs::{File, read_to_string};
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::thread;
use std::time::Duration;

use tempfile::TempDir;

use super::eventually;
use crate::harness::Api;

pub fn binary() -> PathBuf {
    std::env::var_os("SERVER_BINARY").map_or(env!("CARGO_BIN_EXE_regressd").into(), PathBuf::from)
}

pub struct Server {
    pub api: Api,
    pub address: SocketAddr,
    process: Process,
}

struct Process {
    child: Child,
    folder: TempDir,
}

impl Process {
    fn spawn(mut command: Command, flags: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let log = File::create(folder.path().join("log")).unwrap();
        command.args(["--listen", "127.0.0.1:0", "--nice", "0"]).args(flags);
        let child = command.current_dir(&folder).stderr(log).spawn().unwrap();
        Self { child, folder }
    }

    fn log(&self) -> String {
        read_to_string(self.folder.path().join("log")).unwrap()
    }

    fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }
}

impl Drop for Process {
    /// This is `kill -9`.
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Expects the command to refuse to start, and gives the one line that it printed.
pub fn refusal(command: Command, flags: &[&str]) -> String {
    let mut process = Process::spawn(command, flags);
    eventually("the refusal", || process.has_ended() || process.log().contains("listening"));
    let log = process.log();
    assert!(log.lines().count() == 1 && !log.contains("listening"), "{log}");
    assert_eq!(process.child.wait().unwrap().code(), Some(1), "{log}");
    log
}

impl Server {
    pub fn start(flags: &[&str]) -> Self {
        Self::start_by(Command::new(binary()), flags)
    }

    /// On a file or a PostgreSQL URL.
    pub fn on(store: impl AsRef<OsStr>) -> Self {
        Self::on_with(store, &[])
    }

    pub fn on_with(store: impl AsRef<OsStr>, flags: &[&str]) -> Self {
        Self::start(&[&["--store", store.as_ref().to_str().unwrap()], flags].concat())
    }

    /// Started together, so that they race to create the tables.
    pub fn pair(store: &str) -> [Self; 2] {
        thread::scope(|scope| {
            let start = |()| scope.spawn(|| Self::on(store));
            [(); 2].map(start).map(|starting| starting.join().unwrap())
        })
    }

    pub fn start_by(command: Command, flags: &[&str]) -> Self {
        let mut process = Process::spawn(command, flags);
        let port = |log: &str| -> Option<u16> {
            let (url, _) = log.split_once("http://")?.1.split_once('"')?;
            url.rsplit(':').next()?.parse().ok()
        };
        eventually("start-up", || process.has_ended() || port(&process.log()).is_some());
        let port = port(&process.log()).unwrap_or_else(|| panic!("{}", process.log()));
        let address = SocketAddr::from(([127, 0, 0, 1], port));
        Self { api: Api::at(address), address, process }
    }

    pub fn log(&self) -> String {
        self.process.log()
    }

    pub fn folder(&self) -> &Path {
        self.process.folder.path()
    }

    pub fn terminate(&self) {
        let kill = format!("kill -TERM {}", self.process.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn exit_status(&mut self) -> ExitStatus {
        eventually("the exit", || self.process.has_ended());
        self.process.child.wait().unwrap()
    }

    /// The value of the metric with this name and labels, less the common prefix.
    pub fn metric(&self, name: &str) -> f64 {
        let (reply, prefix) = (self.api.get("/metrics"), format!("regressd_{name} "));
        let value = reply.text().lines().find_map(|line| line.strip_prefix(&prefix));
        value.unwrap_or_else(|| panic!("no {name} in {}", reply.text())).parse().unwrap()
    }

    pub fn await_jobs(&self, count: u8) -> Duration {
        eventually("the count of jobs", || self.metric("jobs_running") == f64::from(count))
    }

    #[track_caller]
    pub fn await_free_memory(&self) {
        eventually("the memory's return", || self.metric("memory_used_bytes") == 0.0);
    }

    /// `VmRSS` for the memory in use or `VmHWM` for its peak, in MiB. Linux only.
    pub fn memory(&self, field: &str) -> usize {
        let status = read_to_string(format!("/proc/{}/status", self.process.child.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with(field)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<usize>().unwrap() / 1024
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        stream
    }

    /// Sends a POST that declares `length` bytes, and as much of its body as is given.
    pub fn begin(&self, path: &str, length: usize, body: &[u8]) -> TcpStream {
        self.begin_with(path, "", length, body)
    }

    /// Like `begin`, with more header lines.
    pub fn begin_with(&self, path: &str, lines: &str, length: usize, body: &[u8]) -> TcpStream {
        let mut stream = self.connect();
        let headers =
            format!("{lines}Host: localhost\r\nConnection: close\r\nContent-Length: {length}");
        stream.write_all(format!("POST {path} HTTP/1.1\r\n{headers}\r\n\r\n").as_bytes()).unwrap();
        stream.write_all(body).unwrap();
        stream
    }

    pub fn begin_fit(&self, request: serde_json::Value) -> TcpStream {
        let body = request.to_string();
        self.begin("/v1/models", body.len(), body.as_bytes())
    }
}

/// All that the server sends until it closes or resets the connection.
pub fn hear_out(mut stream: TcpStream) -> String {
    let mut answer = Vec::new();
    if let Err(error) = stream.read_to_end(&mut answer) {
        assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset, "it stayed open");
    }
    String::from_utf8_lossy(&answer).into_owned()
}
