//! What stands above, among and below a table's rows.

use serde_json::{Value, json};

use super::{assert_the_line, fit};
use crate::files::essence;
use crate::harness::{Api, assert_close, url};

/// Follows the advice of a refusal, and gives the option that it names.
fn advice(problem: &Value) -> String {
    let mut words = problem["detail"].as_str().unwrap().split(' ');
    words.find(|word| word.starts_with("skip_rows=")).unwrap().trim_end_matches('.').to_owned()
}

#[test]
fn the_header_is_found_below_any_list_of_settings() {
    let (api, mut random) = (Api::new(), fastrand::Rng::with_seed(3));
    for _ in 0..150 {
        let count = random.choice([1, 5, 9, 14, 60, 99, 100, 300]).unwrap();
        let (delimiter, end) =
            (random.choice([",", ";", "\t"]).unwrap(), random.choice(["\n", "\r\n"]).unwrap());
        let pad = if random.bool() { "," } else { "" };
        let mut lines: Vec<_> = (0..count)
            .map(|line| match random.u8(..12) {
                0 => format!("Filters {line},450,600"),
                1 => format!("Section {line}{pad}{pad}"),
                2..6 => format!("Setting {line},on{pad}"),
                _ => format!("Setting {line},{line}{pad}"),
            })
            .collect();
        lines[random.usize(..count)] =
            format!("{},25{pad}", random.choice(["x", "y", "Gain"]).unwrap());
        lines.extend(random.bool().then(|| pad.repeat(2)));
        let header_row = lines.len() + 1;
        lines.extend(["well,x,y", "a,1,2", "b,2,4", "c,3,5", "d,4,9"].map(String::from));
        let body = lines.join(end).replace(',', delimiter);
        for query in [
            "features=x".into(),
            "exclude=well".into(),
            format!("features=x&header_row={header_row}"),
        ] {
            assert_the_line(&fit(&api, &query, &body), &format!("{query}\n{body}"));
        }
    }
}

#[test]
fn a_later_row_that_names_the_columns_is_not_taken_for_the_header() {
    let api = Api::new();
    let rows = "a,1\nb,2\na,3\nb,5\n".repeat(4);
    for joint in ["\ng,y\n", "g,y\n", "\nkind,y\n"] {
        let reply = fit(&api, "", format!("g,y\n{rows}{joint}{rows}"));
        assert_eq!(reply.expect(422)["row"], 17, "{joint}");
    }
    let answers = format!(",q,y\n{}", "r,y,n\nr,n,y\nr,y,y\nr,n,n\n".repeat(5));
    let model = api.upload("/v1/models?type=logistic&target=y&positive_class=y", answers);
    assert_eq!(model.expect(201)["rows"]["used"], 20);
}

#[test]
fn header_row_counts_every_line() {
    let api = Api::new();
    let body = "sep=;\r\n5\" disk\r\n\r\n\"open;\r\nx;y\r\n1;2\r\n2;4\r\n3;5\r\n4;9\r\n";
    assert_the_line(&fit(&api, "header_row=5", body), body);
    let long = format!("{}x,y\n1,2\n2,4\n3,5\n4,9\n", "a\r\n".repeat(70_000));
    assert_the_line(&fit(&api, "header_row=70001", long), "CRLF across blocks");
    for query in ["header_row=0", "header_row=3", "header_row=10", "header_row=5&header=false"] {
        fit(&api, query, body).problem(422, "invalid_option", &["header_row"]);
    }
    fit(&api, "header_row=2", "[{\"y\": 1}]").problem(422, "invalid_option", &["CSV and xlsx"]);
}

#[test]
fn skipped_rows_are_as_if_they_had_not_been_sent() {
    let (api, mut random) = (Api::new(), fastrand::Rng::with_seed(4));
    for count in [12, 12, 12, 300, 20_000] {
        let mut lines: Vec<_> = (0..count)
            .map(|row| format!("{},{},{}", ["a", "b"][row % 2], random.f32(), random.u8(..)))
            .collect();
        let clean = fit(&api, "", format!("g,x,y\n{}\n", lines.join("\n"))).expect(201);
        let mut strays = ["c,mm,kg", "z,1e9,7", "end of run", "a,1,2,3,4", "Total,,99"];
        random.shuffle(&mut strays);
        strays.iter().for_each(|&stray| lines.insert(random.usize(..=lines.len()), stray.into()));
        let numbers = strays.map(|stray| {
            let place = lines.iter().position(|line| line == stray).unwrap() as i32;
            (if random.bool() { place + 1 } else { place - lines.len() as i32 }).to_string()
        });
        let body = format!("g,x,y\n{}\n", lines.join("\n"));
        let model = fit(&api, &format!("skip_rows={}", numbers.join(",")), &body).expect(201);
        assert_close(&essence(&model), essence(&clean), 1e-11);

        let ragged = strays.iter().position(|&stray| stray == "end of run").unwrap();
        let others = [&numbers[..ragged], &numbers[ragged + 1..]].concat().join(",");
        fit(&api, &format!("skip_rows={others}"), body).problem(400, "malformed_body", &["1 of"]);
    }
    let request =
        json!({"type": "linear", "x": [1, 2, 0, 3, 4], "y": [2, 4, "?!", 5, 9], "skip_rows": [3]});
    assert_the_line(&api.post("/v1/models", request), "JSON");
    for query in ["skip_rows=0", "skip_rows=3", "skip_rows=-3", "skip_rows=1.5"] {
        fit(&api, query, "x,y\n1,2\n2,4\n").problem(422, "invalid_option", &["skip_rows"]);
    }
}

#[test]
fn more_header_rows_never_become_respondents() {
    let api = Api::new();
    let answer =
        |row: usize| format!("{},{}", ["tea", "coffee"][row % 2], ["no", "yes"][row % 3 % 2]);
    let numbered: String =
        (0..24).map(|row| format!("{},{}\n", 30 + row % 7, answer(row))).collect();
    let words: String = (0..24).map(|row| answer(row) + "\n").collect();
    let path = "/v1/models?type=logistic&target=Q2&features=Q1";
    let clean = api.upload(path, format!("Q1,Q2\n{words}")).expect(201);
    for (body, option) in [
        (
            format!(
                "Took,Q1,Q2\nSeconds,Your drink?,Sugar?\n{{id:a}},{{id:b}},{{id:c}}\n{numbered}"
            ),
            "1,2",
        ),
        (format!("Took,Q1,Q2\n,Response,Response\n{numbered}"), "1"),
        (format!("Took,Q1,Q2\nTicker,ZZZ,ZZZ\nDate,,\n{numbered}"), "1,2"),
        (format!("Q1,Q2\nYour drink?,Sugar?\n{words}"), "1"),
        (format!("Q1,Q2\n{}", words.replacen('\n', "\nQ1,Q2\n", 1)), "2"),
    ] {
        let advised = advice(&api.upload(path, &body).problem(422, "invalid_value", &["head"]));
        assert_eq!(advised, format!("skip_rows={option}"));
        let model = api.upload(&format!("{path}&{advised}"), &body).expect(201);
        assert_eq!(essence(&model), essence(&clean));
        api.upload(&url(&model, "/evaluate"), body).problem(422, "invalid_value", &["skip_rows"]);
    }
    for first in ["unknown,tea,no", "31,juice,no", "unknown,juice,yes", ",juice,"] {
        api.upload(path, format!("Took,Q1,Q2\n{first}\n{numbered}")).expect(201);
    }
}

#[test]
fn advice_to_skip_a_row_includes_those_that_are_skipped_already() {
    let api = Api::new();
    let body = "g,x,y\nname,mm,kg\na,1,2\nb,2,4\na,3,5\nb,4,9\nTotal,10,20\n";
    let mut query = "features=x".to_owned();
    for expected in ["skip_rows=1", "skip_rows=1,-1"] {
        assert_eq!(advice(&fit(&api, &query, body).expect(422)), expected);
        query = format!("features=x&{expected}");
    }
    assert_the_line(&fit(&api, &query, body), body);
}

#[test]
fn a_last_row_called_total_is_an_observation_if_its_numbers_say_so() {
    let api = Api::new();
    let above = "firm,land,x,y\nBP,UK,31,12\nEni,IT,18,7\nOMV,AT,6,3\nGalp,PT,4,2\nRepsol,ES,11,5\nShell,UK,40,19\n";
    let with = |last: &str| fit(&api, "features=x", format!("{above}{last}\n"));
    for last in ["Total,FR,39,18", "TOTAL,FR,45,20", "Total,FR,3,1"] {
        assert_eq!(with(last).expect(201)["rows"]["used"], 7, "{last}");
    }
    // The sums; with rows that are not listed; an average; with a gap; and no one's name.
    for last in
        ["Total,EU,110,48", "Total,EU,150,61", "Total,EU,28,13", "Total,,39,18", "Totals,EU,39,18"]
    {
        with(last).problem(422, "invalid_table", &["totals", "skip_rows=-1"]);
    }
}

#[test]
fn a_series_that_doubles_has_no_totals_row() {
    let rows: String = (0..20).map(|power| format!("{},{}\n", 1 << power, 3 << power)).collect();
    assert_eq!(fit(&Api::new(), "", format!("x,y\n{rows}")).expect(201)["rows"]["used"], 20);
}
