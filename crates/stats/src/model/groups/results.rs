//! One result for each new row, from the model of its group.

use foldhash::HashMap;
use serde_json::json;

use super::dispatch::Dispatch;
use super::{Groups, classes};
use crate::error::{Code, Result};
use crate::job::Job;
use crate::model::{DiagnoseOptions, InvertOptions, Model, PredictOptions, Response};
use crate::table::{CellRules, Field, Label, Levels, RowResults, Table, Values};
use crate::warning::{Warning, Warnings};

/// The options that every such request has, and that are about the whole table.
struct Shared {
    keep: Option<Vec<String>>,
    strict: Option<bool>,
}

impl Groups {
    pub(in crate::model) fn predict(
        &self,
        table: &Table,
        options: PredictOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<RowResults> {
        let shared = Shared { keep: options.keep.clone(), strict: options.strict };
        self.each_row(table, shared, rules, job, |model, table, keep, rules| {
            let options = PredictOptions { keep, ..options.clone() };
            let has_no_errors = model.uncertainty.covariance.is_none();
            match options.interval.is_some() && has_no_errors && self.has_errors {
                true => predict_without_interval(model, table, options, rules, job),
                false => model.predict(table, options, rules, job),
            }
        })
    }

    pub(in crate::model) fn diagnose(
        &self,
        table: &Table,
        options: DiagnoseOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<RowResults> {
        let shared = Shared { keep: options.keep.clone(), strict: options.strict };
        self.each_row(table, shared, rules, job, |model, table, keep, rules| {
            model.diagnose(table, DiagnoseOptions { keep, ..options.clone() }, rules, job)
        })
    }

    pub(in crate::model) fn invert(
        &self,
        table: &Table,
        options: InvertOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<RowResults> {
        let shared = Shared { keep: options.keep.clone(), strict: options.strict };
        self.each_row(table, shared, rules, job, |model, table, keep, rules| {
            model.invert(table, InvertOptions { keep, ..options.clone() }, rules, job)
        })
    }

    /// `work` is given the columns to keep.
    fn each_row(
        &self,
        table: &Table,
        Shared { keep, strict }: Shared,
        rules: CellRules,
        job: &Job,
        work: impl Fn(&Model, &Table, Option<Vec<String>>, CellRules) -> Result<RowResults> + Sync,
    ) -> Result<RowResults> {
        let dispatch = Dispatch::new(self, table, rules, job)?;
        if let Some(model) = dispatch.shared_model()?
            && model.response().labels() == self.response.labels()
        {
            return work(&model, table, keep, dispatch.rules);
        }
        let mut all = Gathering {
            groups: self,
            results: RowResults { rows: table.rows(), ..RowResults::default() },
            places: HashMap::default(),
            job,
        };
        let own = |model: &Model, table: &Table| {
            let mut results = work(model, table, None, dispatch.rules.clone())?;
            let warnings = std::mem::take(&mut results.warnings);
            Ok((results, warnings))
        };
        let remarks = dispatch.run(strict, own, |_, rows, results| all.add(results, rows))?;
        if all.results.fields.is_empty() {
            // The answer has the same lists, and the options the same checks, whatever the rows.
            all.add(own(&*self.first(job)?, &table.part(&[]))?.0, &[])?;
        }

        let (mut results, mut warnings) = (all.results, Warnings::new(strict == Some(true)));
        remarks.warnings.into_iter().for_each(|warning| warnings.note(warning));
        table.warn_of_blank_rows(&mut warnings)?;
        results.flagged.iter_mut().for_each(|(_, rows)| rows.sort());
        results.flagged.extend(remarks.flagged);
        Ok(RowResults {
            kept: table.kept(keep.as_deref().unwrap_or_default())?,
            warnings: warnings.into_vec(),
            ..results
        })
    }
}

/// A group may have too few rows for standard errors, and still predict.
fn predict_without_interval(
    model: &Model,
    table: &Table,
    options: PredictOptions,
    rules: CellRules,
    job: &Job,
) -> Result<RowResults> {
    let options =
        PredictOptions { interval: None, confidence: None, weights: None, sigma: None, ..options };
    let mut results = model.predict(table, options, rules, job)?;
    let ends = ["lower", "upper"].map(|name| Field {
        key: name,
        column: name,
        values: Values::Numbers(vec![f64::NAN; table.rows()]),
    });
    let is_mean = |field: &&Field| ["predictions", "probabilities"].contains(&field.key);
    let place = results.fields.iter().take_while(is_mean).count();
    results.fields.splice(place..place, ends);
    let rows: Vec<u32> = (0..table.rows() as u32).collect();
    if !rows.is_empty() {
        let message = "No interval, because this group's fit has no standard errors.".to_owned();
        let warning = Warning::new(Code::UnboundedInterval, message, Vec::new());
        results.warnings.push(warning.about_rows(&rows));
        results.flagged.push((Code::UnboundedInterval, rows));
    }
    Ok(results)
}

/// The groups' results, put in the places of their rows.
struct Gathering<'a> {
    groups: &'a Groups,
    results: RowResults,
    /// Of each named column of a field of objects. Groups may differ in their terms.
    places: HashMap<(&'static str, String), usize>,
    job: &'a Job,
}

impl Gathering<'_> {
    fn add(&mut self, own: RowResults, rows: &[u32]) -> Result<()> {
        if self.results.fields.is_empty() {
            let known = self.groups.response.labels();
            self.results.heading = own.heading;
            for (name, value) in &mut self.results.heading {
                match (*name, &self.groups.response) {
                    ("classes", _) => *value = json!(known),
                    ("positive_class", all @ Response::Binary { .. }) => {
                        *value = json!(all.positive_label())
                    }
                    _ => {}
                }
            }
        }
        own.fields.into_iter().try_for_each(|field| self.add_field(field, rows))?;
        for (code, flagged) in own.flagged {
            let flagged = flagged.into_iter().map(|row| rows[row as usize]);
            match self.results.flagged.iter_mut().find(|known| known.0 == code) {
                Some((_, known)) => known.extend(flagged),
                None => self.results.flagged.push((code, flagged.collect())),
            }
        }
        Ok(())
    }

    fn add_field(&mut self, Field { key, column, values }: Field, rows: &[u32]) -> Result<()> {
        let (height, job, groups) = (self.results.rows, self.job, self.groups);
        let blank = || job.charge(height * size_of::<f64>()).map(|()| vec![f64::NAN; height]);
        let (known, fields) = (groups.response.labels(), &mut self.results.fields);
        let place = match fields.iter().position(|field| field.key == key) {
            Some(place) => place,
            None => {
                let values = match values {
                    Values::Numbers(_) => Values::Numbers(blank()?),
                    Values::Labels(_) => {
                        job.charge(height * size_of::<u32>())?;
                        let codes = vec![Levels::MISSING; height];
                        Values::Labels(Levels { labels: known.to_vec(), codes })
                    }
                    Values::Lists(_) => {
                        let column = |label: &Label| Ok((label.to_string(), blank()?));
                        Values::Lists(known.iter().map(column).collect::<Result<_>>()?)
                    }
                    Values::Objects(_) => Values::Objects(Vec::new()),
                };
                fields.push(Field { key, column, values });
                fields.len() - 1
            }
        };
        match (&mut fields[place].values, values) {
            (Values::Numbers(all), Values::Numbers(own)) => scatter(all, rows, own),
            (Values::Labels(all), Values::Labels(Levels { labels, codes })) => {
                let find = |label| classes::find(known, label, &groups.rules);
                let places: Vec<_> = labels.iter().map(find).collect();
                let code = |code: u32| places.get(code as usize).copied().flatten();
                let code = |own| code(own).map_or(Levels::MISSING, |place| place as u32);
                scatter(&mut all.codes, rows, codes.into_iter().map(code));
            }
            (Values::Lists(all), Values::Lists(own)) => {
                // A class that the group never had has no probability, and no finite score.
                if key == "probabilities" && own.len() < all.len() {
                    let zeros = || own[0].1.iter().map(|value| value * 0.0);
                    all.iter_mut().for_each(|(_, all)| scatter(all, rows, zeros()));
                }
                for (class, own) in own {
                    let place = all.iter().position(|(name, _)| *name == class);
                    if let Some(place) = place.or_else(|| Label::find(known, &class, &groups.rules))
                    {
                        scatter(&mut all[place].1, rows, own);
                    }
                }
            }
            (Values::Objects(all), Values::Objects(own)) => {
                for (name, own) in own {
                    let place = *self.places.entry((key, name.clone())).or_insert(all.len());
                    if place == all.len() {
                        all.push((name, blank()?));
                    }
                    scatter(&mut all[place].1, rows, own);
                }
            }
            _ => return Err(super::damaged("its groups do not give the same results.")),
        }
        Ok(())
    }
}

fn scatter<T>(all: &mut [T], rows: &[u32], values: impl IntoIterator<Item = T>) {
    rows.iter().zip(values).for_each(|(&row, value)| all[row as usize] = value);
}
