//! Every kind on odd models, on many rows, and with hostile names.

use super::*;

/// Draws every kind and the report. Gives the kinds that were drawn; each refusal must list them.
#[track_caller]
fn drawn(options: &str, table: &str) -> String {
    let fitted = Fitted::new(options, table);
    let replies = KINDS.map(|kind| (kind, fitted.send(&format!("/plot?kind={kind}"))));
    let (good, refused): (Vec<_>, Vec<_>) =
        replies.into_iter().partition(|(_, reply)| reply.status == 200);
    let kinds: Vec<_> = good.iter().map(|(kind, _)| *kind).collect();
    good.iter().for_each(|(_, reply)| drop(Plot::new(reply.text())));
    refused.iter().for_each(|(_, reply)| drop(reply.problem(422, "invalid_option", &kinds)));
    fitted.plot("");
    assert_eq!(fitted.send("/report").status, 200);
    kinds.join(" ")
}

#[test]
fn every_model_gets_the_kinds_that_suit_it() {
    let linear = "fit predicted residuals qq coefficients";
    let line = "x,y,s\n1,2,1\n2,4,2\n3,5,1\n4,9,3\n";
    for options in [
        "sigma=s",
        "offset=s",
        "frequency=s",
        "method=least_absolute",
        "penalty=ridge&alpha=1",
        "intercept=false",
    ] {
        assert_eq!(drawn(&format!("type=linear&target=y&{options}"), line), linear);
    }
    for rows in [
        "x,y\n1,5\n2,5\n3,5\n",
        "x,y\n1,1\n2,3\n",
        "x,y\n1e-100,1e100\n2e-100,-3e100\n4e-100,2e100\n",
        "x,y\n2024-01-01,1\n2024-03-01,2\n2025-01-01,4\n",
        "x,y\ntrue,1\nfalse,2\ntrue,4\n",
    ] {
        assert_eq!(drawn("type=linear&target=y", rows), linear);
    }
    assert_eq!(drawn("type=linear&target=y", "x,y\n1,1\n1,2\n1,4\n"), linear.replace("fit ", ""));
    assert_eq!(drawn("type=linear&formula=y~log(abs(x-2.5)-0.4)", line), linear);
    assert_eq!(drawn("type=linear&formula=sqrt(price)~garage*age&missing=impute", HOUSES), linear);
    assert_eq!(
        drawn("type=linear&formula=price~street", HOUSES),
        "predicted residuals qq coefficients"
    );

    let logistic = "fit predicted residuals coefficients roc calibration";
    assert_eq!(drawn("type=logistic&target=y", "x,y\n1,0\n2,0\n3,1\n4,1\n"), logistic);
    assert_eq!(drawn("type=logistic&formula=Churn~1", CUSTOMERS), logistic);
    assert_eq!(drawn("type=logistic&formula=Churn~contract*internet", CUSTOMERS), logistic);
    assert_eq!(
        drawn("type=logistic&target=Churn", CUSTOMERS),
        logistic.replace("fit", "fit boundary")
    );
    assert_eq!(
        drawn("type=multinomial&formula=Churn~contract", CUSTOMERS),
        "fit predicted coefficients roc calibration"
    );
    assert_eq!(drawn("type=multinomial&formula=street~age", HOUSES), "predicted coefficients");
}

#[test]
fn what_cannot_be_drawn_is_refused() {
    Fitted::new("type=linear&formula=price~garage", HOUSES).send("/plot?by=garage").problem(
        422,
        "invalid_option",
        &["by"],
    );
    let mut fitted = Fitted::new("type=logistic&target=pass", EXAMS);
    fitted.send("/plot?kind=pie").problem(422, "invalid_option", &["kind"]);
    fitted.send("/plot?kind=roc&feature=hours").problem(422, "invalid_option", &["feature"]);
    fitted.table = "hours,pass\n3,1\n".into();
    fitted.send("/plot?kind=roc").problem(422, "not_enough_data", &["two classes"]);
    assert_eq!(fitted.send("/report").text().matches("</desc>").count(), 5);
    fitted.table = "hours,pass\nNA,1\n".into();
    fitted.send("/plot").problem(422, "not_enough_data", &["hours"]);
    fitted.table = "hours,other\n3,1\n".into();
    fitted.send("/plot").problem(422, "unknown_column", &["pass"]);
}

#[test]
fn a_pole_or_an_absent_level_does_not_spoil_the_fit_plot() {
    let rows =
        table("x,g,y", 12, |place, _| format!("{place},{},{}", ["a", "b"][place % 2], place % 5));
    let mut fitted = Fitted::new("type=linear&formula=y~I(1/(x-4.50001))%2Bg", &rows);
    fitted.table = "x,g,y\n0,a,0\n9,a,4\n".into();
    let plot = fitted.plot("");
    let points = &plot.marks("points")[0];
    plot.assert_at(points, [(0.0, 0.0), (9.0, 4.0)]);
    assert!(4.0 / plot.scales[1].1.abs() > 100.0, "the points are squeezed");
}

#[test]
fn many_rows_make_a_small_plot_that_keeps_its_outlier() {
    let rows = table("x,y", 60_000, |place, random| match (place, random.f64()) {
        (31_337, _) => "0.25,3".to_owned(),
        (_, x) => format!("{x:.4},{:.4}", x + random.f64()),
    });
    let fitted = Fitted::new("type=linear&target=y", &rows);
    let plot = fitted.plot("");
    let above: Vec<_> = plot.marks("cells")[0].iter().copied().filter(|at| at.1 > 2.1).collect();
    assert!(above.len() == 1 && plot.pixels_between(above[0], (0.25, 3.0)) < 3.0, "{above:?}");
    plot.assert_says("binned");
    let quantiles = fitted.plot("kind=qq");
    // qnorm(1 - 0.5 / 60000)
    assert!(
        quantiles.pixels_between(*quantiles.marks("points")[0].last().unwrap(), (4.305, 2.25))
            < 1.0
    );
    assert!(plot.svg.len() < 100_000 && quantiles.svg.len() < 40_000);
}

#[test]
fn hostile_names_stay_text() {
    let (name, label) = ("<script>a</script>&\u{1}", "</text><a x='");
    let rows = table(&format!("{name},{},y", "long ".repeat(4000)), 40, |place, _| {
        format!("{place},{},{}", place % 7, [label, "]]>"][usize::from(place % 3 == 0)])
    });
    let fitted = Fitted::new("type=logistic&target=y", &rows);
    fitted.plot("").assert_says("<script>a</script>&\u{fffd}");
    fitted.plot("").assert_says(label);
    for kind in KINDS.into_iter().filter(|kind| *kind != "qq") {
        let svg = fitted.plot(&format!("kind={kind}")).svg;
        assert!(!svg.contains("<script") && !svg.contains("<a ") && svg.len() < 20_000, "{svg}");
    }
    let report = fitted.send("/report");
    assert!(!report.text().contains("<script") && !report.text().contains("<a "));
}

#[test]
fn a_collinear_feature_is_never_drawn_as_having_no_effect() {
    let rows = table("a,b,total,g,twin,y", 40, |place, random| {
        let (a, b, g) = (place % 5, place % 7, ["p", "q", "r"][place % 3]);
        format!("{a},{b},{},{g},{},{}", a + b, g == "q", (a + b) as f64 + random.f64())
    });
    let fitted = Fitted::new("type=linear&formula=y~a%2Bb%2Btotal%2Btwin%2Bg", &rows);
    for route in ["/plot?feature=total", "/report?feature=total"] {
        fitted.send(route).problem(422, "invalid_option", &["total", "combination"]);
    }
    let caption = fitted.plot("feature=g").texts().join(" ");
    assert!(caption.contains("Some terms of g are collinear"), "{caption}");
}

#[test]
fn a_narrow_plot_has_the_same_marks_and_tells_long_names_apart() {
    let name = |level: usize| {
        let (long, [early, late]) = ("long ".repeat(20), [level / 2, level % 2]);
        format!("{long}{early} {long}{late} {long}end")
    };
    let rows = table("g,y", 16, |place, _| format!("{},{place}", name(place % 4)));
    let fitted = Fitted::new("type=linear&target=y", &rows);
    let (usual, narrow) = (fitted.plot("kind=fit"), fitted.plot("kind=fit&width=320"));
    assert!(narrow.svg.contains(r#" width="320""#));
    narrow.assert_heights(
        &narrow.marks("marker").concat(),
        usual.marks("marker").concat().iter().map(|at| at.1).collect(),
    );
    for (plot, class, count) in [(narrow, "x", 4), (fitted.plot("kind=coefficients"), "y", 3)] {
        let document = roxmltree::Document::parse(&plot.svg).unwrap();
        let ticks = document.descendants().filter(|node| node.attribute("class") == Some(class));
        let labels: std::collections::HashSet<_> = ticks.map(|node| node.text()).collect();
        assert_eq!(labels.len(), count, "{labels:?}");
    }
    fitted.send("/plot?width=50").problem(422, "invalid_option", &["width"]);
}
