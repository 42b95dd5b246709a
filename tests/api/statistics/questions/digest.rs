//! The digest follows the values that a fit used, and nothing else.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::harness::Api;

const CSV: &str = "x,g,y,unused\n1,a,2.5,p\n0,b,4,q\n3,a,5,r\n4,b,9,s\n,b,1,t\n7,a,8,u\n";

fn of_csv(api: &Api, options: &str, csv: &str) -> Value {
    let path = format!("/v1/models?type=linear&target=y&{options}");
    let digest = api.upload(&path, csv).expect(201)["data_digest"].take();
    assert_eq!(digest.as_str().unwrap().len(), 16);
    digest
}

#[test]
fn format_order_spelling_and_unused_cells_do_not_matter() {
    let api = Api::new();
    let digest = of_csv(&api, "features=x,g", CSV);
    let data =
        json!({"y": [8, 9, 5, 4, 2.5], "g": ["a", "b", "a", "b", "a"], "x": [7, 4.0, 3, -0.0, 1]});
    assert_eq!(
        api.fit(json!({"type": "linear", "target": "y", "data": data}))["data_digest"],
        digest
    );
    let european = CSV.replace(',', ";").replace("2.5", "2,50");
    assert_eq!(of_csv(&api, "features=g,x&reference=g:b", &european), digest);
    assert_eq!(of_csv(&api, "features=x,g&categorical=x", CSV), digest);
}

#[test]
fn every_change_of_a_used_value_shows() {
    let api = Api::new();
    let changed = [
        CSV.to_owned(),
        CSV.replace("2.5", "2.5000000000000004"),
        CSV.replace("3,a", "-3,a"),
        CSV.replace("3,a", "3,b"),
        CSV.replace(",b,", ",c,"),
        CSV.replace("1,a", "3.0,a").replace("3,a", "1,a"),
        CSV.replace("\n,b", "\n0,b"),
        format!("{CSV}7,a,8,u\n"),
        format!("{CSV}7,a,8,u\n7,a,8,u\n"),
    ];
    let mut digests = Vec::from_iter(changed.iter().map(|csv| of_csv(&api, "features=x,g", csv)));
    let others = ["features=x", "features=x,g&weights=y", "features=x,g&missing=impute"];
    digests.extend(others.map(|options| of_csv(&api, options, CSV)));
    assert_eq!(digests.iter().collect::<HashSet<_>>().len(), digests.len());
}
