//! Plots and reports. A plot is read as a person reads it, by its ticks, and compared with what the
//! other routes say.

mod classifiers;
mod limits;
mod linear;
mod report;

use serde_json::Value;

use crate::harness::{Api, url};

const CUSTOMERS: &str = include_str!("../../../examples/customers.csv");
const EXAMS: &str = include_str!("../../../examples/exams.csv");
const HOUSES: &str = include_str!("../../../examples/houses.csv");
const KINDS: [&str; 8] =
    ["fit", "boundary", "predicted", "residuals", "qq", "coefficients", "roc", "calibration"];

type Point = (f64, f64);

/// A model with the table that it was fitted to.
struct Fitted {
    api: Api,
    model: Value,
    table: String,
}

impl Fitted {
    #[track_caller]
    fn new(options: &str, table: &str) -> Self {
        let api = Api::new();
        let model = api.upload(&format!("/v1/models?{options}"), table).expect(201);
        Self { api, model, table: table.to_owned() }
    }

    fn send(&self, route: &str) -> crate::harness::Reply {
        self.api.upload(&url(&self.model, route), &self.table)
    }

    #[track_caller]
    fn plot(&self, options: &str) -> Plot {
        let reply = self.send(&format!("/plot?{options}"));
        assert_eq!(
            (reply.status, reply.header("content-type")),
            (200, "image/svg+xml"),
            "{}",
            reply.text()
        );
        Plot::new(reply.text())
    }

    fn predict(&self, options: &str, rows: Vec<Value>) -> Value {
        self.api.post(&url(&self.model, &format!("/predict?{options}")), rows.into()).expect(200)
    }
}

fn known_numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().filter_map(Value::as_f64).collect()
}

fn table(
    header: &str,
    rows: usize,
    mut row: impl FnMut(usize, &mut fastrand::Rng) -> String,
) -> String {
    let mut random = fastrand::Rng::with_seed(7);
    (0..rows).fold(format!("{header}\n"), |text, place| text + &row(place, &mut random) + "\n")
}

/// Three overlapping clusters in a plane.
fn species(rows: usize) -> String {
    table("length,width,species", rows, |place, random| {
        let (x, y, name) = [(0.0, 0.0, "ash"), (1.0, 0.2, "beech"), (0.4, 1.0, "cedar")][place % 3];
        format!("{},{},{name}", x + 1.6 * random.f64(), y + 1.6 * random.f64())
    })
}

struct Plot {
    svg: String,
    /// For each axis, the value at the frame's corner and the value of a pixel.
    scales: [(f64, f64); 2],
}

impl Plot {
    #[track_caller]
    fn new(svg: &str) -> Self {
        let document = roxmltree::Document::parse(svg).unwrap();
        assert!(!svg.contains("NaN") && !svg.contains("inf\""), "{svg}");
        let frame =
            document.root_element().children().find(|node| node.has_tag_name("svg")).unwrap();
        let scales = ["x", "y"].map(|axis| {
            let along =
                |node: roxmltree::Node| node.attribute(axis).unwrap().parse::<f64>().unwrap();
            let tick = |(place, node): (usize, roxmltree::Node)| {
                let label = node.text().unwrap().replace(',', "").replace('−', "-");
                (along(node) - along(frame), label.parse().unwrap_or(place as f64))
            };
            let labels =
                document.descendants().filter(|node| node.attribute("class") == Some(axis));
            let ticks: Vec<Point> = labels.enumerate().map(tick).collect();
            let (first, last) = (ticks[0], ticks[ticks.len() - 1]);
            let pixel = (last.1 - first.1) / (last.0 - first.0);
            (first.1 - first.0 * pixel, pixel)
        });
        Self { svg: svg.to_owned(), scales }
    }

    fn texts(&self) -> Vec<String> {
        let document = roxmltree::Document::parse(&self.svg).unwrap();
        document
            .descendants()
            .filter(|node| node.is_text())
            .map(|node| node.text().unwrap().into())
            .collect()
    }

    #[track_caller]
    fn assert_says(&self, words: &str) {
        assert!(
            self.texts().iter().any(|text| text.contains(words)),
            "no {words:?} in {:?}",
            self.texts()
        );
    }

    /// The points of each mark of this class, in the axes' units.
    fn marks(&self, class: &str) -> Vec<Vec<Point>> {
        let document = roxmltree::Document::parse(&self.svg).unwrap();
        let points = |node: roxmltree::Node| {
            let attributes = node
                .descendants()
                .flat_map(|part| ["d", "cx", "cy"].map(|name| part.attribute(name)));
            let text = attributes.flatten().collect::<Vec<_>>().join(" ").replace("h0", "");
            let pixels: Vec<f64> = text.split([' ', 'M', 'L', 'Z']).flat_map(str::parse).collect();
            let [x, y] = self.scales;
            pixels.chunks(2).map(|at| (x.0 + x.1 * at[0], y.0 + y.1 * at[1])).collect()
        };
        document
            .descendants()
            .filter(|node| node.attribute("class") == Some(class))
            .map(points)
            .collect()
    }

    fn pixels_between(&self, a: Point, b: Point) -> f64 {
        ((a.0 - b.0) / self.scales[0].1).hypot((a.1 - b.1) / self.scales[1].1)
    }

    /// Checks that points are drawn within half a pixel of where they belong.
    #[track_caller]
    fn assert_at(&self, drawn: &[Point], wanted: impl IntoIterator<Item = Point>) {
        let wanted: Vec<_> = wanted.into_iter().collect();
        assert!(
            !drawn.is_empty() && drawn.len() == wanted.len(),
            "{} for {}",
            drawn.len(),
            wanted.len()
        );
        for (&drawn, wanted) in drawn.iter().zip(wanted) {
            assert!(self.pixels_between(drawn, wanted) < 0.5, "{drawn:?} is not at {wanted:?}");
        }
    }

    /// The same, for the heights alone.
    #[track_caller]
    fn assert_heights(&self, drawn: &[Point], wanted: Vec<f64>) {
        assert_eq!(drawn.len(), wanted.len());
        self.assert_at(drawn, drawn.iter().map(|point| point.0).zip(wanted));
    }
}
