//! Encryption and certificates, each verdict beside libpq's own.

use std::process::Command;

use super::cluster::{Cluster, PASSWORD};
use super::eventually;
use super::process::{Server, binary, refusal};

/// `sign NAME SUBJECT ISSUER EXTENSIONS [DAYS]` makes `NAME.crt`, with its chain, and `NAME.key`.
/// The first three certificates follow the recipes of the PostgreSQL manual.
const CERTIFICATES: &str = r#"
    key="-newkey ec -pkeyopt ec_paramgen_curve:prime256v1"
    sign() {
        openssl req -new -nodes $key -subj "/CN=$2" -keyout $1.key -out $1.csr
        printf "$4" > $1.extensions
        openssl x509 -req -in $1.csr -days ${5:-2} -CA $3.crt -CAkey $3.key -CAcreateserial \
            ${4:+-extfile $1.extensions} -out $1.crt
        [ $3 = root ] || cat $3.crt >> $1.crt
    }
    authority='basicConstraints=critical,CA:TRUE'
    leaf='basicConstraints=CA:FALSE'
    openssl req -new -x509 -days 2 -nodes -text -subj /CN=localhost -keyout own.key -out own.crt
    (key=; sign first localhost root '')
    sign middle middle root "$authority"
    sign chained localhost middle ''

    sign common localhost root "$leaf"
    sign issuing localhost root "$authority\nsubjectAltName=IP:127.0.0.1"
    sign renamed localhost root 'subjectAltName=DNS:*.db.test'
    sign expired localhost root '' -1
    sign client localhost root 'extendedKeyUsage=clientAuth'
    sign by_version_1 localhost first ''
    sign by_leaf localhost common ''
    sign last last root "$authority,pathlen:0"
    sign beyond beyond last "$authority"
    sign too_deep localhost beyond ''
    sign fenced fenced root "$authority\nnameConstraints=permitted;DNS:.db.test"
    sign outside db.example.test fenced "$leaf"
    openssl req -x509 $key -nodes -days 2 -subj /CN=root -keyout twin.key -out twin.crt
    sign by_twin localhost twin ''
    chmod 600 *.key
"#;

#[track_caller]
fn assert_refused(cluster: &Cluster, url: &str, cause: &str) {
    let said = refusal(Command::new(binary()), &["--store", url]);
    assert!(said.contains(cause) && !said.contains(PASSWORD), "{url}: {said}");
    assert!(!cluster.admits_psql(url), "psql accepts {url}");
}

#[track_caller]
fn is_encrypted(cluster: &Cluster, url: &str) -> bool {
    assert!(cluster.admits_psql(url), "psql refuses {url}");
    let _server = Server::start(&["--store", url]);
    let newest = "SELECT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) \
                  WHERE application_name = 'regressd' ORDER BY backend_start DESC LIMIT 1";
    cluster.sql(newest) == "t"
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_tls_is_what_the_url_asks() {
    let cluster = &Cluster::new();
    let encrypts = |host, query| is_encrypted(cluster, &cluster.url(host, query));
    let refuses = |host, query, cause| assert_refused(cluster, &cluster.url(host, query), cause);
    let verified = "?sslmode=verify-full&sslrootcert={}/root.crt";
    assert!(encrypts("localhost", ""));
    assert!(!encrypts("localhost", "?sslmode=disable"));
    assert!(encrypts("127.0.0.1", "?connect_timeout=9&sslmode=require&application_name=regressd"));
    assert!(encrypts("127.0.0.1", "?sslmode=verify-ca&sslrootcert={}/root.crt"));
    assert!(encrypts("localhost", verified));
    assert!(encrypts("", "?hostaddr=127.0.0.1&sslmode=require"));
    let in_query = format!(
        "postgres://localhost:{}/postgres?user=regressd&password={PASSWORD}&options=-c%20a.b%3Dc@d",
        cluster.port
    );
    assert!(is_encrypted(cluster, &in_query));
    cluster.shell("cp root.crt a+b@c.crt");
    assert!(encrypts("localhost", "?sslmode=verify-full&sslrootcert={}/a+b@c.crt"));
    refuses("127.0.0.1", verified, "not valid for name");
    refuses("localhost", "?sslmode=verify-full", "UnknownIssuer");
    refuses("localhost", "?sslmode=require&sslrootcert={}/other.crt", "UnknownIssuer");
    let mistaken = cluster.url("localhost", "").replace("@", "x@");
    assert_refused(cluster, &mistaken, "password authentication failed");

    cluster.shell("sed -i 's/^host /hostnossl /' data/pg_hba.conf && pg_ctl -D data reload");
    let required = cluster.url("localhost", "?sslmode=require");
    eventually("the reload", || !cluster.admits_psql(&required));
    assert!(!encrypts("localhost", ""));
    assert_refused(cluster, &required, "pg_hba.conf");

    cluster.restart("-c ssl=off");
    assert!(!encrypts("localhost", ""));
    assert_refused(cluster, &required, "TLS");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_question_mark_in_a_password_hides_no_setting() {
    let cluster = &Cluster::new();
    cluster.sql("CREATE ROLE odd SUPERUSER LOGIN PASSWORD 'a?b'");
    let odd =
        |query| cluster.url("localhost", query).replace(&format!("regressd:{PASSWORD}"), "odd:a?b");
    assert!(is_encrypted(cluster, &odd("?sslmode=require")));
    assert_refused(cluster, &odd("?sslmode=verify-ca&sslrootcert={}/other.crt"), "UnknownIssuer");
    // libpq would want the slash encoded.
    cluster.sql("CREATE ROLE odder SUPERUSER LOGIN PASSWORD 'a/b?c'");
    Server::start(&["--store", &odd("?sslmode=require").replace("odd:a?b", "odder:a/b?c")]);
    cluster.restart("-c ssl=off");
    assert_refused(cluster, &odd("?sslmode=require"), "TLS");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn certificates_are_judged_as_libpq_judges_them() {
    let cluster = &Cluster::new();
    cluster.shell(CERTIFICATES);
    let serve = |name: &str, more: &str| {
        let files = format!("-c ssl_cert_file=../{name}.crt -c ssl_key_file=../{name}.key");
        cluster.restart(&format!("-c ssl=on {files} {more}"));
    };
    let verified = |host, root: &str| {
        let query = format!("?hostaddr=127.0.0.1&sslmode=verify-full&sslrootcert={{}}/{root}.crt");
        cluster.url(host, &query)
    };
    for (name, root, more) in [
        ("own", "own", ""),
        ("first", "root", ""),
        ("first", "root", "-c ssl_max_protocol_version=TLSv1.2"),
        ("chained", "root", ""),
        ("common", "root", ""),
        ("issuing", "root", ""),
    ] {
        serve(name, more);
        assert!(is_encrypted(cluster, &cluster.url("localhost", "")), "{name}");
        assert!(is_encrypted(cluster, &verified("localhost", root)), "{name}");
        assert_refused(cluster, &verified("localhost", "other"), "UnknownIssuer");
        assert_refused(cluster, &verified("db.test", root), "not valid for name");
    }
    assert!(is_encrypted(cluster, &verified("127.0.0.1", "root")));

    serve("renamed", "");
    assert!(is_encrypted(cluster, &verified("one.db.test", "root")));
    for host in ["localhost", "db.test", "two.one.db.test"] {
        assert_refused(cluster, &verified(host, "root"), "not valid for name");
    }
    for (name, host, cause) in [
        ("expired", "localhost", "Expired"),
        ("client", "localhost", "InvalidPurpose"),
        ("by_version_1", "localhost", "UnknownIssuer"),
        ("by_leaf", "localhost", "UnknownIssuer"),
        ("by_twin", "localhost", "UnknownIssuer"),
        ("too_deep", "localhost", "InvalidPurpose"),
        ("outside", "db.example.test", "UnhandledCriticalExtension"),
    ] {
        serve(name, "");
        assert_refused(cluster, &verified(host, "root"), cause);
    }
}
