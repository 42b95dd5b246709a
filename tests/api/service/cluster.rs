//! A real PostgreSQL of the test's own, with TLS. `initdb`, `pg_ctl` and `openssl` must be on PATH.

use std::fs::Permissions;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

pub const PASSWORD: &str = "hunter2-secret";

const SET_UP: &str = r#"
    key="-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
    openssl req -x509 $key -subj /CN=root -keyout root.key -out root.crt
    openssl req -x509 $key -subj /CN=other -keyout other.key -out other.crt
    echo "$PASSWORD" > password
    initdb --no-sync -U regressd --pwfile password -A scram-sha-256 data
    openssl req -x509 $key -subj /CN=localhost -CA root.crt -CAkey root.key \
        -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE \
        -keyout data/server.key -out data/server.crt
"#;

pub struct Cluster {
    folder: TempDir,
    pub port: u16,
}

/// Makes a command run as a user whom file permissions bind, as PostgreSQL insists on too.
pub fn unprivileged(command: &mut Command) -> &mut Command {
    const NOBODY: u32 = 65534;
    let is_root = Command::new("id").arg("-u").output().unwrap().stdout == b"0\n";
    if is_root { command.uid(NOBODY).gid(NOBODY) } else { command }
}

pub fn set_mode(path: &Path, mode: u32) {
    std::fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

impl Cluster {
    pub fn new() -> Self {
        let cluster = Self::empty();
        cluster.shell(SET_UP);
        cluster.start("-c ssl=on");
        cluster
    }

    /// Another server, from a backup of this one. With `-R` it follows this one, as its standby.
    pub fn copy(&self, flags: &str) -> Self {
        let (copy, url) = (Self::empty(), self.url("localhost", ""));
        copy.shell(&format!("pg_basebackup --no-sync -c fast -D data -d '{url}' {flags}"));
        copy.start("");
        copy
    }

    fn empty() -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let cluster = Self { folder: tempfile::tempdir().unwrap(), port };
        set_mode(cluster.folder.path(), 0o777);
        cluster
    }

    pub fn start(&self, settings: &str) {
        let port = self.port;
        self.shell(&format!("pg_ctl -w -D data -l log -o '-p {port} -k \"\" {settings}' start"));
    }

    /// Stops it without a checkpoint or a goodbye.
    pub fn crash(&self) {
        self.shell("pg_ctl -w -D data -m immediate stop");
    }

    pub fn restart(&self, settings: &str) {
        self.shell("pg_ctl -w -D data -m fast stop");
        self.start(settings);
    }

    /// Whether libpq itself gets in with this URL.
    pub fn admits_psql(&self, url: &str) -> bool {
        self.command(&format!("psql -w '{url}' -c 'SELECT 1'")).output().unwrap().status.success()
    }

    /// A `psql` that runs what is written to it, until it is closed.
    pub fn session(&self) -> Child {
        let mut psql = self.command(&format!("psql -q '{}'", self.url("localhost", "")));
        psql.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap()
    }

    /// In `query`, `{}` stands for the folder of `root.crt` and `other.crt`.
    pub fn url(&self, host: &str, query: &str) -> String {
        let query = query.replace("{}", self.folder.path().to_str().unwrap());
        format!("postgres://regressd:{PASSWORD}@{host}:{}/postgres{query}", self.port)
    }

    pub fn sql(&self, query: &str) -> String {
        std::fs::write(self.folder.path().join("query.sql"), query).unwrap();
        let url = self.url("localhost", "");
        self.shell(&format!("psql -At -v ON_ERROR_STOP=1 -1 -f query.sql '{url}'"))
    }

    pub fn shell(&self, script: &str) -> String {
        let output = self.command(script).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    fn command(&self, script: &str) -> Command {
        let mut command = Command::new("sh");
        unprivileged(&mut command).args(["-ec", script]).current_dir(&self.folder);
        command.env("PASSWORD", PASSWORD).env("HOME", self.folder.path());
        command
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        let _ = self.command("pg_ctl -w -D data -m immediate stop").output();
    }
}
