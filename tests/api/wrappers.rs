//! Tables inside gzip, zstd and forms.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};

use crate::files::{FIT, essence, fixture};
use crate::harness::{Api, Reply};

const FORM: &str = "multipart/form-data; boundary=cut";

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

fn form(fields: &[(&str, &[u8])]) -> Vec<u8> {
    let mut body = Vec::new();
    for (name, value) in fields {
        write!(body, "--cut\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n").unwrap();
        body.extend([value, &b"\r\n"[..]].concat());
    }
    [&body[..], b"--cut--\r\n"].concat()
}

fn send_form(api: &Api, path: &str, body: &[u8]) -> Reply {
    api.call("POST", path).header("content-type", FORM).send(body)
}

#[test]
fn a_wrapped_table_gives_the_same_model() {
    let api = Api::new();
    let expected = essence(&api.upload(FIT, fixture("houses.csv")).expect(201));
    for table in ["houses.csv", "polars.arrows", "polars.parquet", "pandas.xlsx"].map(fixture) {
        let (front, back) = table.split_at(1000);
        let in_form = form(&[("data", &table)]);
        let fit = || api.call("POST", FIT);
        for reply in [
            fit().send(gzip(&table)),
            fit().send([gzip(front), gzip(back)].concat()),
            fit().header("content-encoding", "zstd").send([zstd(front), zstd(back)].concat()),
            fit().header("content-type", "application/gzip").send(gzip(&table)),
            fit()
                .header("content-type", FORM)
                .header("content-encoding", "gzip")
                .send(gzip(&in_form)),
            send_form(&api, FIT, &in_form),
            send_form(&api, FIT, &form(&[("data", &zstd(&table))])),
        ] {
            assert_eq!(essence(&reply.expect(201)), expected);
        }
    }
}

#[test]
fn a_forms_options_may_follow_its_table() {
    let api = Api::new();
    let table = b"1|2\n2|4\n3|5\n4|9\n";
    let body =
        form(&[("type", b"linear"), ("data", table), ("header", b"false"), ("target", b"x2")]);
    let model = send_form(&api, "/v1/models?delimiter=%7C", &body).expect(201);
    assert_eq!(model["rows"]["used"], 4);

    send_form(&api, "/v1/models?target=x1", &body).problem(422, "invalid_option", &["twice"]);
    send_form(&api, FIT, &form(&[("seed", b"1")])).problem(422, "invalid_table", &["-F data=@"]);
    let two = form(&[("data", table), ("data", table)]);
    send_form(&api, FIT, &two).problem(422, "invalid_table", &["second table"]);
}

#[test]
fn a_wrapper_that_is_cut_short_or_damaged_is_a_400() {
    let api = Api::new();
    let table = fixture("houses.csv");
    for cut in [1, 9, 3000] {
        for body in [gzip(&table), zstd(&table)] {
            api.upload(FIT, &body[..body.len() - cut]).problem(
                400,
                "malformed_body",
                &["cut short"],
            );
        }
        let body = form(&[("data", &table)]);
        send_form(&api, FIT, &body[..body.len() - cut - 2]).problem(400, "malformed_body", &[]);
    }
    let mut body = gzip(&fixture("polars.arrows"));
    let checksum = body.len() - 8;
    body[checksum] ^= 1;
    api.upload(FIT, body).problem(400, "malformed_body", &["gzip"]);
}

#[test]
fn bombs_are_refused() {
    let api = Api::with(&["--max-body", "1000000"]);
    let table = [&b"area,price\n"[..], &b"1,2\n".repeat(300_000)].concat();
    for body in [gzip(&table), zstd(&table)] {
        api.upload(FIT, body).problem(413, "too_large", &["--max-body"]);
    }
    let onion = (0..10).fold(fixture("houses.csv"), |body, _| gzip(&body));
    api.upload(FIT, onion).problem(400, "malformed_body", &["layers"]);
}
