//! Tags, filters, conditional moves and safe retries. `contract` runs the suite on each store.

use std::thread;

use serde_json::{Value, json};

use super::contract::point;
use super::line;
use crate::harness::{Api, Reply, assert_close, url};

pub fn suite(api: &Api) {
    entries_describe_their_models(api);
    filters_agree_with_a_search_of_every_entry(api);
    an_alias_moves_only_from_where_it_is_expected(api);
    a_repeat_gives_the_first_model(api);
    racers_agree_on_one_outcome([api, api]);
    an_unsaved_model_is_only_shown(api);
}

/// The entries of every page.
pub fn listed(api: &Api, query: &str) -> Vec<Value> {
    let (mut entries, mut cursor) = (Vec::new(), String::new());
    loop {
        let page = api.get(&format!("/v1/models?{query}{cursor}")).expect(200);
        entries.extend_from_slice(page["models"].as_array().unwrap());
        let Some(next) = page["next"].as_str() else { return entries };
        cursor = format!("&cursor={next}");
    }
}

fn query(pairs: &[(&str, &str)]) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}

fn etag(model: &Value) -> String {
    model["id"].to_string()
}

fn entries_describe_their_models(api: &Api) {
    let tags = json!({"git": "3f2a", "note": "a, b: \"c\"\n\u{0}é", "empty": ""});
    let data = json!({"dose": [1, 2, 3, 4], "gain": [2, 4, 5, 9]});
    let model = api.fit(json!({"type": "linear", "formula": "gain ~ dose", "data": data,
                               "tags": tags, "alias": "described"}));
    assert_eq!((&model["tags"], &model["aliases"]), (&tags, &json!(["described"])));
    point(api, "also", &model).expect(200);
    let aliases = json!(["also", "described"]);
    assert_close(
        &api.get(&url(&model, "")).expect(200),
        json!({"tags": tags, "aliases": aliases}),
        0.0,
    );
    // The regression's sum of squares is 11² / 5, and the total is 26.
    let entry = json!([{"id": model["id"], "tags": tags, "aliases": aliases,
                        "formula": "gain ~ dose", "metrics": {"r_squared": 24.2 / 26.0}}]);
    assert_close(&listed(api, "tag=git:3f2a,empty:").into(), entry, 1e-14);

    let export = api.get(&url(&model, "/export")).body;
    let copy = api.upload("/v1/models/import?tags=at:12:30,run:7", export).expect(201);
    assert_eq!(copy["tags"], json!({"at": "12:30", "run": "7"}));
    assert_eq!(listed(api, "tag=at:12:30")[0]["id"], copy["id"]);
}

fn filters_agree_with_a_search_of_every_entry(api: &Api) {
    let mut random = fastrand::Rng::with_seed(16);
    let names = ["Âge", "age_%", "AGE[2]*?", "a\\b", "it's\u{0}"];
    let values = ["1", "12", "Prod", "prod", "*", "a, b", "x\ny", "\"", ""];
    for index in 0..24 {
        let (first, kind) = (random.usize(..5), ["linear", "logistic"][random.usize(..2)]);
        let (target, feature) = (names[first], names[(first + random.usize(1..5)) % 5]);
        let tags = json!({"set": "mixed", "v": random.choice(values), "vv": random.choice(values)});
        let data = json!({feature: [1, 2, 3, 4, 5], target: [0, 1, 0, 1, 1]});
        let alias = (index % 3 == 0).then(|| format!("Stage-{index}"));
        api.fit(
            json!({"type": kind, "target": target, "data": data, "tags": tags, "alias": alias}),
        );
    }
    let all = listed(api, "limit=1000");
    let passes = |entry: &Value, (filter, wanted): (&str, &str)| {
        let texts = |key: &str| {
            entry[key].as_array().unwrap().iter().map(|text| text.as_str().unwrap().to_owned())
        };
        let pairs = entry["tags"].as_object().unwrap().iter();
        let mut tags = pairs.map(|(name, value)| format!("{name}:{}", value.as_str().unwrap()));
        match filter {
            "tag" => tags.any(|tag| tag == wanted),
            "aliased" => texts("aliases").next().is_some().to_string() == wanted,
            "search" => {
                let target = entry["target"].as_str().map(str::to_owned);
                let mut words = texts("aliases").chain(texts("features")).chain(target).chain(tags);
                words.any(|word| word.to_lowercase().contains(&wanted.to_lowercase()))
            }
            _ => entry[filter] == wanted,
        }
    };
    let tags = values.map(|value| format!("v:{value}"));
    let choices: [(&str, &[&str]); 5] = [
        ("type", &["linear", "logistic", "multinomial"]),
        ("target", &names),
        ("tag", &tags.each_ref().map(String::as_str)),
        ("aliased", &["true", "false"]),
        (
            "search",
            &[
                "âGE", "age", "%", "_", "\\", "'s\u{0}", "stage-1", "v:1", "prod", "%a", "*", "?",
                "e[2", "[a]", "a*e", "none",
            ],
        ),
    ];
    let alone =
        choices.iter().flat_map(|&(name, all)| all.iter().map(move |&one| vec![(name, one)]));
    let mut mixed = || {
        let mut pick = |&(name, all): &(_, &[_])| {
            (random.u8(..5) < 2).then(|| (name, all[random.usize(..all.len())]))
        };
        choices.iter().filter_map(&mut pick).collect()
    };
    for filters in alone.chain((0..40).map(|_| mixed())) {
        let passing = all.iter().filter(|entry| filters.iter().all(|&one| passes(entry, one)));
        let found = listed(api, &format!("limit=7&{}", query(&filters)));
        assert_eq!(found, passing.cloned().collect::<Vec<_>>(), "{filters:?}");
    }
}

fn an_alias_moves_only_from_where_it_is_expected(api: &Api) {
    let [first, second, third] = [1.0, 2.0, 3.0].map(|slope| api.fit(line(slope)));
    let path = "/v1/aliases/guarded";
    let put = |header, tag: &str, model: &Value| {
        api.call("PUT", path).header(header, tag).json(json!({"model": model["id"]}))
    };
    put("if-match", "*", &first).problem(412, "alias_moved", &["does not exist"]);
    assert_eq!(put("if-none-match", "*", &first).header("etag"), etag(&first));
    put("if-none-match", "*", &second).problem(412, "alias_moved", &[]);
    let seen = api.get(path).header("etag").to_owned();
    assert_eq!(put("if-match", &seen, &second).header("etag"), etag(&second));
    for stale in [&seen, "", "\"'\"", &format!("W/{}", etag(&second))] {
        put("if-match", stale, &third).problem(
            412,
            "alias_moved",
            &[second["id"].as_str().unwrap()],
        );
        api.call("DELETE", path).header("if-match", stale).send("").problem(
            412,
            "alias_moved",
            &[],
        );
    }
    assert_eq!(api.get(path).expect(200)["model"], second["id"]);
    put("if-match", &format!("{seen}, {}", etag(&second)), &third).expect(200);

    let promote = |tag: &str| {
        let fit = api.call("POST", "/v1/models?alias=guarded&replace=true&tags=via:fit");
        fit.header("if-match", tag).json(line(4.0))
    };
    promote(&seen).problem(412, "alias_moved", &[]);
    assert!(listed(api, "tag=via:fit").is_empty(), "a refused fit stores nothing");
    let last = etag(&promote(&etag(&third)).expect(201));
    api.call("DELETE", path).header("if-match", &last).send("").expect(204);
    api.call("DELETE", path).header("if-match", &last).send("").problem(404, "not_found", &[]);
}

fn keyed(api: &Api, key: &str, path: &str, body: impl AsRef<[u8]>) -> Reply {
    api.call("POST", path).header("idempotency-key", key).send(body)
}

fn a_repeat_gives_the_first_model(api: &Api) {
    let (path, body) = ("/v1/models?alias=nightly&tags=try:once", line(1.0).to_string());
    keyed(api, "k1", path, "{").problem(400, "malformed_body", &[]);
    let (first, repeat) = (keyed(api, "k1", path, &body), keyed(api, "k1", path, &body));
    let model = first.expect(201);
    assert_eq!(
        (repeat.expect(201), repeat.header("location")),
        (model.clone(), first.header("location"))
    );
    assert_eq!(
        [first.header("idempotent-replayed"), repeat.header("idempotent-replayed")],
        ["", "true"]
    );
    for (path, body) in [
        (path, line(2.0).to_string()),
        (&format!("{path}&intercept=false"), body.clone()),
        ("/v1/models?alias=nightly&tags=try:twice", body.clone()),
    ] {
        let id = model["id"].as_str().unwrap();
        keyed(api, "k1", path, body).problem(422, "idempotency_key_reused", &[id]);
    }

    // A late repeat does not undo a rollback.
    let export = api.get(&url(&model, "/export")).body;
    let import = || keyed(api, "k2", "/v1/models/import?alias=nightly&replace=true", &export);
    let copy = import().expect(201);
    point(api, "nightly", &model).expect(200);
    assert_close(&import().expect(201), json!({"id": copy["id"], "aliases": []}), 0.0);
    assert_eq!(api.get("/v1/aliases/nightly").expect(200)["model"], model["id"]);
    // The key goes with its model.
    api.delete(&url(&copy, "")).expect(204);
    assert_ne!(import().expect(201)["id"], copy["id"]);
    assert_eq!(listed(api, "tag=try:once").len(), 1);
}

/// Eight requests at once, shared between two replicas.
pub fn racers_agree_on_one_outcome(replicas: [&Api; 2]) {
    let race = |run: &(dyn Fn(&Api, usize) -> Reply + Sync)| {
        thread::scope(|scope| {
            let start = |index: usize| scope.spawn(move || run(replicas[index % 2], index));
            std::array::from_fn::<_, 8, _>(start).map(|racer| racer.join().unwrap())
        })
    };
    let api = replicas[0];
    let mut live = api.post("/v1/models?alias=contested", line(1.0)).expect(201);
    for (round, naming) in ["", "&alias=fresh", "&alias=contested&replace=true"].iter().enumerate()
    {
        let replies = race(&|api, _| {
            let call = api.call("POST", &format!("/v1/models?tags=race:{round}{naming}"));
            let call = if round == 2 { call.header("if-match", &etag(&live)) } else { call };
            call.header("idempotency-key", &format!("race {round}")).json(line(1.0))
        });
        let stored = listed(api, &format!("tag=race:{round}"));
        assert_eq!(stored.len(), 1);
        assert!(replies.iter().all(|reply| reply.expect(201)["id"] == stored[0]["id"]));
        if round == 2 {
            live = stored[0].clone();
        }
    }

    let rivals = [(); 8].map(|()| api.fit(line(2.0)));
    let replies = race(&|api, index| {
        let put = api.call("PUT", "/v1/aliases/contested").header("if-match", &etag(&live));
        put.json(json!({"model": rivals[index]["id"]}))
    });
    let (winners, losers): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 200);
    assert!(winners.len() == 1 && losers.iter().all(|reply| reply.status == 412));
    assert_eq!(api.get("/v1/aliases/contested").expect(200), winners[0].expect(200));
}

fn an_unsaved_model_is_only_shown(api: &Api) {
    let (mut saved, before) = (api.fit(line(1.0)), listed(api, "limit=1"));
    let export = api.get(&url(&saved, "/export")).body;
    (saved["id"], saved["created_at"]) = (Value::Null, Value::Null);
    for shown in [
        api.post("/v1/models?save=false", line(1.0)),
        api.upload("/v1/models/import?save=false", export),
    ] {
        assert_eq!((&shown.expect(200), shown.header("location")), (&saved, ""));
    }
    assert_eq!(listed(api, "limit=1000"), before);
}

#[test]
fn a_repeat_is_known_whatever_its_boundary_or_style() {
    let api = Api::new();
    let send = |boundary: &str, accept: &str, cell: &str| {
        let body = format!(
            "--{boundary}\r\nContent-Disposition: form-data; name=\"data\"\r\n\r\n\
             x,g,y\n1,a,2\n2,b,4\n3,a,5\n4,{cell},9\n5,b,9\n\r\n--{boundary}--\r\n"
        );
        api.call("POST", "/v1/models?type=linear&target=y")
            .header("content-type", &format!("multipart/form-data; boundary={boundary}"))
            .header("accept", accept)
            .header("idempotency-key", "form")
            .send(body)
    };
    let model = send("one", "*/*", "a").expect(201);
    for accept in ["application/json", "text/plain", "text/event-stream"] {
        let repeat = send("another", accept, "a");
        assert!(repeat.status < 300 && repeat.text().contains(model["id"].as_str().unwrap()));
    }
    send("one", "*/*", "b").problem(422, "idempotency_key_reused", &[]);
    assert_eq!(listed(&api, "").len(), 1);
}

#[test]
fn tags_keys_and_filters_that_cannot_be_used_are_refused() {
    let api = Api::new();
    let many: serde_json::Map<_, _> = (0..65).map(|index| (index.to_string(), "".into())).collect();
    for (tags, cause) in [
        (json!({"a:b": "c"}), "colon"),
        (json!({"": "c"}), "1 to 128"),
        (json!({"a": "c".repeat(1025)}), "1024"),
        (json!({"a": null}), "one value"),
        (json!({"a": ["b", "c"]}), "one value"),
        (json!(["a:1", "a:2"]), "twice"),
        (json!("nightly"), "name:value"),
        (many.into(), "64"),
    ] {
        let mut request = line(1.0);
        request["tags"] = tags;
        api.post("/v1/models", request).problem(422, "invalid_option", &["tags", cause]);
    }
    api.post("/v1/models?save=false&alias=a", line(1.0)).problem(422, "invalid_option", &["save"]);
    let unnamed = api.call("POST", "/v1/models").header("if-match", "*").json(line(1.0));
    unnamed.problem(422, "invalid_option", &["If-Match", "alias"]);
    for key in ["", &"k".repeat(256)] {
        let refused = keyed(&api, key, "/v1/models", line(1.0).to_string());
        refused.problem(422, "invalid_option", &["Idempotency-Key"]);
    }
    let long = format!("/v1/models?search={}", "*".repeat(10_001));
    api.get(&long).problem(422, "invalid_option", &["search"]);
    api.get("/v1/models?tag=git").problem(422, "invalid_option", &["name:value", "search"]);
    api.get("/v1/models?type=cubic").problem(422, "invalid_option", &["linear"]);
    assert!(listed(&api, "").is_empty());
}
