//! What has changed, and what may be changed.

use super::{Block, Sheet, first_of, fixed, table, when};
use crate::control::{Direction, Drift, Shared};
use crate::units::{Dimension, trimmed};

impl Sheet<'_> {
    /// Of a mass in kg/m³, without its unit.
    fn mass(&self, kg: f64) -> String {
        fixed(kg / Dimension::Content.size(self.units), 0)
    }

    pub(super) fn drifts(&self) -> Block {
        let unit = Dimension::Content.symbol(self.units);
        Block::List(first_of(self.control.drifts.iter().map(|drift| {
            let Drift { percent, results, mixes, .. } = drift;
            let corrections =
                mixes.iter().zip(&drift.corrections).filter(|each| *each.1 > 0.0).take(10);
            let corrections = Vec::from_iter(
                corrections.map(|(mix, &kg)| format!("{} {unit} to {mix}", self.mass(kg))),
            );
            let advice = (!corrections.is_empty())
                .then(|| format!(" Add cement: {}.", corrections.join(", ")));
            format!(
                "The results of {} {} by {:.0} % from {}{}: {results} results of {}.{}{}",
                drift.shared,
                if drift.direction == Direction::Up { "rose" } else { "fell" },
                percent.abs(),
                when(drift.start, drift.start_line),
                drift.end.map(|end| format!(" to {end}")).unwrap_or_default(),
                if mixes.len() > 10 { format!("{} mixes", mixes.len()) } else { mixes.join(", ") },
                drift
                    .date
                    .map(|date| format!(" Their chart signalled it with the sample of {date}."))
                    .unwrap_or_default(),
                advice.unwrap_or_default(),
            )
        })))
    }

    pub(super) fn signals(&self) -> [Block; 2] {
        let all = self
            .control
            .mixes
            .iter()
            .flat_map(|mix| mix.signals.iter().map(move |signal| (mix, signal)));
        let (mut lasting, passing): (Vec<_>, Vec<_>) = all.partition(|(_, signal)| signal.lasted);
        lasting.sort_by_key(|(_, signal)| std::cmp::Reverse(signal.date));
        let rows = lasting.iter().map(|(mix, signal)| {
            vec![
                when(signal.date, signal.line),
                mix.code.clone(),
                format!("{} {}", signal.chart, signal.direction),
                when(signal.start, signal.start_line),
                format!("{}{}", if signal.size > 0.0 { "+" } else { "" }, self.stress(signal.size)),
                signal
                    .correction
                    .filter(|&kg| kg != 0.0)
                    .map(|kg| format!("{:+.0}", kg / Dimension::Content.size(self.units)))
                    .unwrap_or_default(),
                signal.shared.as_ref().map(Shared::to_string).unwrap_or_default(),
            ]
        });
        let size = format!(">{}", self.unit());
        let cement = format!(">Cement, {}", Dimension::Content.symbol(self.units));
        let headers = ["Signalled", "Mix", "Chart", "Likely from", &size, &cement, "Shared by"];
        let note = (!passing.is_empty())
            .then(|| format!("{} signals did not last, and are only in the JSON.", passing.len()));
        [table(&headers, rows), Block::Paragraphs(Vec::from_iter(note))]
    }

    pub(super) fn next_steps(&self) -> [Block; 2] {
        let mut steps = Vec::from_iter(
            self.control.mixes.iter().filter_map(|mix| Some((mix, mix.next_step.as_ref()?))),
        );
        steps.sort_by_key(|(mix, _)| &mix.code);
        let optional = |value: Option<f64>, decimals: usize| {
            value.map(|value| fixed(value, decimals)).unwrap_or_default()
        };
        let change = |(id, kg): (&String, &f64)| {
            let mass = kg / Dimension::Content.size(self.units);
            format!(
                "{id} {}{}",
                if mass > 0.0 { "+" } else { "" },
                trimmed(mass, if mass.abs() < 2.0 { 2 } else { 0 })
            )
        };
        let rows = steps.iter().map(|(mix, step)| {
            vec![
                mix.code.clone(),
                self.stress(step.mean),
                self.stress(step.target),
                self.stress(step.expected_mean),
                optional(step.saving.map(|each| each * Dimension::Volume.size(self.units)), 2),
                optional(step.saving_a_year, 0),
                self.mass(-step.cement),
                Vec::from_iter(step.changes.iter().map(change)).join(", "),
            ]
        });
        let currency = self.control.currency.as_deref().unwrap_or("Saving");
        let [content, volume] =
            [Dimension::Content, Dimension::Volume].map(|each| each.symbol(self.units));
        let (each, yearly) = (format!(">{currency}/{volume}"), format!(">{currency}/year"));
        let changes = format!("The step, {content}");
        let headers =
            ["Mix", ">Mean", ">Needs", ">Then", &each, &yearly, ">Cement alone", &changes];
        let without =
            self.control.mixes.iter().filter(|mix| mix.has_a_surplus() && mix.next_step.is_none());
        let without = first_of(
            without
                .map(|mix| format!("{} ({} {})", mix.code, self.stress(mix.surplus), self.unit())),
        );
        let notes = [
    (!steps.is_empty()).then(|| "Make all of a step's changes, or else only the cut of the cement alone, with sand in its place. `study.path` shows the steps that follow.".to_owned()),
    steps.iter().any(|(_, step)| !step.exposure_checked).then(|| "Not every mix has known exposure classes: check its water/cement ratio and least cement first.".to_owned()),
    (!without.is_empty()).then(|| format!("With strength to spare, but no step: {}. A step needs all of a mix's masses, a recipe that passes `check`, and limits that leave room to save.", without.join(", "))),
];
        [table(&headers, rows), Block::Paragraphs(notes.into_iter().flatten().collect())]
    }
}
