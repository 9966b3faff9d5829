//! Verdicts, families and forecasts.

use super::{Block, Sheet, first_of, name_and_class, table, when, yes_or_no};
use crate::control::{Comparison, CriterionVerdict, MixControl};

impl Sheet<'_> {
    pub(super) fn failures(&self) -> Block {
        let failed = self.control.mixes.iter().filter(|mix| !mix.is_stage_open).flat_map(|mix| {
            mix.verdicts.iter().filter(|verdict| !verdict.passed).map(move |verdict| (mix, verdict))
        });
        Block::List(first_of(failed.map(|(mix, verdict)| {
            let CriterionVerdict { rule, clause, failed, comparisons, worst, .. } = verdict;
            let is_suspect = |line: &usize| self.control.suspects.iter().any(|doubt| doubt.line == *line);
            let suspect = worst.lines.iter().find(|line| is_suspect(line));
            format!(
                "{}: {rule} ({clause}) fails {failed} of {comparisons} times. The worst is {} against {} {}, on {}{}.{}",
                name_and_class(mix),
                self.stress(worst.value),
                self.stress(worst.limit),
                self.unit(),
                lines(worst),
                worst.date.map(|date| format!(", cast by {date}")).unwrap_or_default(),
                suspect.map(|line| format!(" Line {line} is suspect.")).unwrap_or_default(),
            )
        })))
    }

    pub(super) fn open_groups(&self) -> Block {
        let open =
            self.control.mixes.iter().filter_map(|mix| Some((mix, mix.open_group.as_ref()?)));
        Block::List(first_of(open.map(|(mix, group)| {
            let [mean, limit, needed] = [group.mean, group.limit, group.needed].map(|mpa| self.stress(mpa));
            let (name, unit, results) = (name_and_class(mix), self.unit(), group.results);
            let size = results + group.lacking;
            let outlook = match group.is_heading_to_fail {
                true => format!("It is heading to fail: the rest must average {needed} {unit}."),
                false => "It is on course.".to_owned(),
            };
            format!(
                "{name}: a group is open, with {results} of {size} results and a mean of {mean} against {limit} {unit}. {outlook}"
            )
        })))
    }

    pub(super) fn verdicts(&self, mix: &MixControl) -> Block {
        let rows = mix.verdicts.iter().map(|verdict| {
            vec![
                verdict.rule.clone(),
                verdict.clause.to_owned(),
                format!("{} of {}", verdict.comparisons - verdict.failed, verdict.comparisons),
                self.stress(verdict.worst.value),
                self.stress(verdict.worst.limit),
                lines(&verdict.worst),
            ]
        });
        table(&["Rule", "Clause", ">Passed", ">Worst", ">Limit", "Decided by"], rows)
    }

    pub(super) fn families(&self) -> [Block; 2] {
        let families = &self.control.families;
        let rows = families.iter().map(|family| {
            let few = |codes: &[String]| {
                if codes.len() > 5 { format!("{} mixes", codes.len()) } else { codes.join(", ") }
            };
            vec![
                family.name.clone(),
                few(&family.members),
                few(&family.removed),
                family.class.to_string(),
                self.stress(family.statistics.mean),
                self.stress(family.statistics.std_dev),
                match (family.is_stage_open, family.declared) {
                    (true, _) => "open".to_owned(),
                    (_, true) => yes_or_no(Some(family.conforms)),
                    (_, false) => if family.conforms { "would" } else { "would not" }.to_owned(),
                },
            ]
        });
        let note = "These are the families that the mixes could form. They decide conformity only if a column `family` declares them.";
        let note = families.iter().any(|family| !family.declared).then(|| note.to_owned());
        let headers =
            ["Family", "Members", "Taken out", "As", ">Mean", ">Std dev", "Means conform"];
        [table(&headers, rows), Block::Paragraphs(Vec::from_iter(note))]
    }

    pub(super) fn warnings(&self) -> Block {
        let forecasts = self
            .control
            .mixes
            .iter()
            .flat_map(|mix| mix.forecasts.iter().map(move |each| (mix, each)));
        Block::List(first_of(forecasts.filter_map(|(mix, forecast)| {
            let warning = forecast.warning.as_ref()?;
            let [early, late] = [forecast.early, forecast.strength].map(|mpa| self.stress(mpa));
            Some(format!(
                "{}, line {}: {early} {} at {} days points to {late}, and {warning}.",
                name_and_class(mix),
                forecast.line,
                self.unit(),
                forecast.age
            ))
        })))
    }

    pub(super) fn forecasts(&self, mix: &MixControl) -> Block {
        let rows = mix.forecasts.iter().map(|forecast| {
            vec![
                when(forecast.date, forecast.line),
                forecast.age.to_string(),
                self.stress(forecast.early),
                self.stress(forecast.strength),
                format!("{} to {}", self.stress(forecast.low), self.stress(forecast.high)),
                forecast.warning.clone().unwrap_or_default(),
            ]
        });
        table(&["Still curing", ">Days", ">Result", ">Forecast", ">90 % within", "Warning"], rows)
    }
}

fn lines(comparison: &Comparison) -> String {
    match &comparison.lines[..] {
        [line] => format!("line {line}"),
        [first, _, _, _, .., last] => {
            format!("the {} results from line {first} to line {last}", comparison.lines.len())
        }
        few => format!("lines {}", Vec::from_iter(few.iter().map(usize::to_string)).join(", ")),
    }
}
