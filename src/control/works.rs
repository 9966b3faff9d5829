//! Each works over all its mixes.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::mixes::{AtWorks, MixControl};

/// One works. Its scatter is pooled over its mixes, each about its own mean.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Works {
    /// Its name.
    pub name: String,
    /// How many results it has.
    pub results: usize,
    /// How far they lie above the means of the same mixes at all works, in %.
    pub level: f64,
    /// Their standard deviation, in MPa.
    pub std_dev: Option<f64>,
    /// That of the specimens of one test.
    pub within_test: Option<f64>,
    /// The codes of the mixes whose results at this works do not conform by themselves.
    pub failing: Vec<String>,
}

pub fn summarise(mixes: &[MixControl]) -> Vec<Works> {
    let mut parts: IndexMap<&str, Vec<(&MixControl, &AtWorks)>> = IndexMap::new();
    for mix in mixes {
        mix.works.iter().for_each(|own| parts.entry(&own.name).or_default().push((mix, own)));
    }
    parts.sort_unstable_keys();
    let works = |(name, parts): (&str, Vec<(&MixControl, &AtWorks)>)| {
        // The mean of a figure of each mix, weighted by its results less those that the figure uses up.
        let weighted = |used: usize, figure: &dyn Fn(&MixControl, &AtWorks) -> Option<f64>| {
            let terms = parts.iter().filter_map(|(mix, own)| {
                Some((figure(mix, own)?, (own.statistics.results - used) as f64))
            });
            let (sum, weight) = terms
                .fold((0.0, 0.0), |(sum, all), (term, weight)| (sum + term * weight, all + weight));
            (weight > 0.0).then(|| sum / weight)
        };
        let failing = parts.iter().filter(|(_, own)| own.conforms == Some(false));
        Works {
            name: name.to_owned(),
            results: parts.iter().map(|(_, own)| own.statistics.results).sum(),
            level: weighted(0, &|mix, own| {
                Some(100.0 * (own.statistics.mean? / mix.statistics.mean? - 1.0))
            })
            .unwrap_or(0.0),
            std_dev: weighted(1, &|_, own| Some(own.statistics.std_dev?.powi(2))).map(f64::sqrt),
            within_test: weighted(0, &|_, own| Some(own.statistics.within_test?.powi(2)))
                .map(f64::sqrt),
            failing: failing.map(|(mix, _)| mix.code.clone()).collect(),
        }
    };
    parts.into_iter().map(works).collect()
}
