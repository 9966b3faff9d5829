//! A mix's results as a submittal shows them, and whether they make a record under its standard.

use jiff::ToSpan;
use jiff::civil::Date;

use crate::design::limits::Candidate;
use crate::record::{ListedSample, days_between, today};
use crate::standards::RecordRule;
use crate::statistics::{interpolate, mean, std_dev};

/// For a standard that states none.
const USUAL_RULE: RecordRule = RecordRule { results: 15, span_days: 0, months: None };
/// Points of a curve lie at least this far apart in water over binder.
const LEAST_APART: f64 = 0.02;

/// One test at the age of the class, in MPa on the model's specimen.
#[derive(Clone, Debug)]
pub struct Test {
    pub date: Option<Date>,
    pub ticket: Option<String>,
    pub strength: f64,
    /// The sample's last result before that: its age, and its strength.
    pub early: Option<(f64, f64)>,
    /// Why it is void.
    pub void: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct TestRecord {
    pub tests: Vec<Test>,
    /// How many earlier samples are not listed.
    pub earlier: usize,
    /// Of the tests that are not void.
    pub count: usize,
    pub mean: Option<f64>,
    pub std_dev: Option<f64>,
    /// In number, age and span: what the standard asks, what the record has, and whether that will do.
    pub conditions: Vec<(String, String, bool)>,
    /// The standard's required mean, by this record if it qualifies and else as without one.
    pub required: Option<f64>,
    pub required_source: String,
    /// The deviation that it rests on, with any factor for few tests.
    pub required_by: Option<(f64, f64)>,
}

#[derive(Clone, Copy, Debug)]
pub struct CurvePoint {
    pub water_binder: f64,
    pub strength: f64,
    /// None for this mix, whose strength is read off the curve.
    pub results: Option<usize>,
}

impl Test {
    fn at_age(ListedSample(date, ticket, tests): &ListedSample, age: f64) -> Option<Self> {
        let (.., strength, void) =
            tests.iter().find(|test| crate::record::is_of_age(test.0, age))?.clone();
        let earlier = tests.iter().filter(|test| {
            test.0 < age && !crate::record::is_of_age(test.0, age) && test.2.is_none()
        });
        let early = earlier.max_by(|a, b| a.0.total_cmp(&b.0)).map(|test| (test.0, test.1));
        Some(Self { date: *date, ticket: ticket.clone(), strength, early, void })
    }
}

impl TestRecord {
    pub fn new(candidate: &Candidate<'_>, kg: &[f64]) -> Self {
        let (job, strength) = (candidate.job, &candidate.strengths[0]);
        let own = strength.response.own_results(kg);
        let listed = own.and_then(|own| job.model.file().tests.get(&own.tests?));
        let samples = listed.iter().flat_map(|listed| &listed.samples);
        let tests =
            Vec::from_iter(samples.filter_map(|sample| Test::at_age(sample, strength.target.age)));
        let valid = Vec::from_iter(tests.iter().filter(|test| test.void.is_none()));
        let strengths = |tests: &[&Test]| Vec::from_iter(tests.iter().map(|test| test.strength));
        let (count, (mean, scatter)) = match (&valid[..], own) {
            ([], own) => own.map_or((0, (None, None)), |own| {
                (own.count, (Some(own.measured.0), own.measured.1))
            }),
            (all, _) => (all.len(), (Some(mean(strengths(all))), std_dev(&strengths(all)))),
        };

        let (target, specimen) = (job.needs.standard.target(), job.model.specimen());
        let rule = target.record.unwrap_or(USUAL_RULE);
        let oldest = rule.months.map(|months| today().saturating_sub(i32::from(months).months()));
        let recent = Vec::from_iter(valid.iter().copied().filter(|test| test.date >= oldest));
        let conditions =
            if count > 0 { conditions(rule, count, &valid, &recent) } else { Vec::new() };
        let qualifies = count > 0 && conditions.iter().all(|condition| condition.2);
        let deviation = std_dev(&strengths(&recent)).filter(|_| qualifies);
        let required = candidate.class().map(|class| match deviation {
            Some(deviation) => target.mean_in_production(class, deviation, recent.len(), specimen),
            None => target.mean(
                class,
                job.needs
                    .strength
                    .std_dev
                    .map(|typed| typed * target.scatter_scale(class, specimen)),
                specimen,
            ),
        });
        let required_by = deviation.map(|deviation| (deviation, target.factor_for(recent.len())));
        let earlier = listed.map_or(0, |listed| listed.earlier);
        let required_source =
            deviation.map_or(&*target.source, |_| target.source_in_production()).to_owned();
        Self {
            tests,
            earlier,
            count,
            mean,
            std_dev: scatter,
            conditions,
            required,
            required_source,
            required_by,
        }
    }
}

fn conditions(
    rule: RecordRule,
    count: usize,
    valid: &[&Test],
    recent: &[&Test],
) -> Vec<(String, String, bool)> {
    let dates = |tests: &[&Test]| Vec::from_iter(tests.iter().filter_map(|test| test.date));
    let mut conditions = vec![(
        format!("at least {} tests", rule.results),
        count.to_string(),
        count >= rule.results,
    )];
    let no_dates = || "no dates are known".to_owned();
    conditions.extend(rule.months.map(|months| {
        let has = dates(valid).iter().max().map_or_else(no_dates, |last| {
            format!(
                "{}; the latest is of {last}{}",
                recent.len(),
                if recent.is_empty() { ", too old" } else { "" }
            )
        });
        (format!("that many in the last {months} months"), has, recent.len() >= rule.results)
    }));
    let judged = dates(if recent.is_empty() { valid } else { recent });
    let span = judged
        .iter()
        .min()
        .zip(judged.iter().max())
        .map(|(first, last)| days_between(*first, *last));
    conditions.extend((rule.span_days > 0).then(|| {
        let is_long = span >= Some(rule.span_days.into());
        let has = span.map_or_else(no_dates, |days| {
            format!("{days} days{}", if is_long { "" } else { ", too short" })
        });
        (format!("a span of at least {} days", rule.span_days), has, is_long)
    }));
    conditions
}

/// Three tested recipes of this mix's powders that lie on both sides of it, with this mix among them.
pub fn three_point_curve(candidate: &Candidate<'_>, kg: &[f64]) -> Vec<CurvePoint> {
    let response = &candidate.strengths[0].response;
    let (own, mut related) = (response.water_binder(kg), response.related_results(kg));
    related.sort_by(|a, b| (a.0 - own).abs().total_cmp(&(b.0 - own).abs()));
    let below = related.iter().find(|point| point.0 <= own + 0.005);
    let above = related.iter().find(|point| point.0 >= own - 0.005);
    let mut points: Vec<(f64, f64, usize)> = Vec::new();
    for point in below.into_iter().chain(above).chain(&related) {
        if points.len() < 3 && points.iter().all(|known| (known.0 - point.0).abs() >= LEAST_APART) {
            points.push(*point);
        }
    }
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let read_off = interpolate(&Vec::from_iter(points.iter().map(|point| (point.0, point.1))), own);
    let Some(strength) = read_off.filter(|_| points.len() == 3 && below.and(above).is_some())
    else {
        return Vec::new();
    };
    let tested = points.into_iter().map(|(water_binder, strength, count)| CurvePoint {
        water_binder,
        strength,
        results: Some(count),
    });
    tested.chain([CurvePoint { water_binder: own, strength, results: None }]).collect()
}
