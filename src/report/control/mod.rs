//! Production control: conformity first, then what has changed, what is coming and what to trim.

mod changes;
mod charts;
mod conformity;

use jiff::civil::Date;

use super::{Block, Report, Table, fixed};
use crate::concrete::Spelling;
use crate::control::{Control, MixControl};
use crate::record::LeftOut;
use crate::text;
use crate::units::{Dimension, Units};

/// A list or a table has at most this many rows. The JSON has them all.
const MOST_ROWS: usize = 200;
const MOST_LISTED: usize = 25;

struct Sheet<'a> {
    control: &'a Control,
    /// US if the classes are spelled in psi.
    units: Units,
}

impl From<&Control> for Report {
    fn from(control: &Control) -> Self {
        let mut classes = control.mixes.iter().filter_map(|mix| mix.class).peekable();
        let is_in_psi =
            classes.peek().is_some() && classes.all(|class| class.spelling() == Spelling::Psi);
        let sheet = Sheet { control, units: if is_in_psi { Units::Us } else { Units::Si } };
        let mut report =
            Self::new(format!("Production control of {}", control.source), sheet.summary());
        report.add("", [Block::Warnings(control.questions.clone()), sheet.mixes()]);
        report.add("Not conforming", [sheet.failures()]);
        report.add("Open groups", [sheet.open_groups()]);
        report.add("Warnings from early results", [sheet.warnings()]);
        report.add("Changes that mixes share", [sheet.drifts()]);
        report.add("Signals", sheet.signals());
        report.add("Next safe steps", sheet.next_steps());
        report.add("Families", sheet.families());
        report.add("Works", [sheet.works()]);
        report.add("Suspect results", sheet.suspects());
        let left_out = Vec::from_iter(&control.left_out);
        report.add(
            &format!("Rows left out: {}", left_out.len()),
            [Block::lines(&left_out, MOST_LISTED / 2)],
        );
        report.add("Notes", [Block::List(control.notes.clone())]);
        for mix in sheet.mixes_in_detail() {
            let blocks =
                [Block::Charts(sheet.charts(mix)), sheet.verdicts(mix), sheet.forecasts(mix)];
            report.add_detail(&format!("Mix {}", name_and_class(mix)), blocks);
        }
        report.add("Columns", super::model::column_blocks(&control.columns));
        report
    }
}

impl Sheet<'_> {
    fn unit(&self) -> &'static str {
        Dimension::Strength.symbol(self.units)
    }

    fn in_unit(&self, mpa: f64) -> f64 {
        mpa / Dimension::Strength.size(self.units)
    }

    fn stress(&self, mpa: impl Into<Option<f64>>) -> String {
        mpa.into()
            .map(|mpa| fixed(self.in_unit(mpa), usize::from(self.units == Units::Si)))
            .unwrap_or_default()
    }

    fn summary(&self) -> String {
        let mixes = &self.control.mixes;
        let results: usize = mixes.iter().map(|mix| mix.statistics.results).sum();
        let count =
            |conforms: bool| mixes.iter().filter(|mix| mix.conforms == Some(conforms)).count();
        let is_in_doubt = |mix: &&MixControl| {
            mix.is_stage_open
                || mix.open_group.as_ref().is_some_and(|group| group.is_heading_to_fail)
        };
        let in_doubt = mixes.iter().filter(is_in_doubt).count();
        let verdict = match (count(true), count(false)) {
            (_, 0) if in_doubt > 0 => {
                format!("No mix has failed, but the verdict on {in_doubt} is still open.")
            }
            (0, 0) => "No mix is judged.".to_owned(),
            (_, 0) => "Every mix that is judged conforms.".to_owned(),
            (_, 1) => "One mix does not conform.".to_owned(),
            (_, failing) => format!("{failing} mixes do not conform."),
        };
        let (age, unit) = (self.control.class_age, self.unit());
        let curing = match mixes.iter().map(|mix| mix.forecasts.len()).sum() {
            0_usize => String::new(),
            count => format!(" {count} more are forecast from early results."),
        };
        let shown = if mixes.len() > MOST_ROWS {
            format!(" The {MOST_ROWS} most urgent are shown.")
        } else {
            String::new()
        };
        format!(
            "{} at {age} days, of {}, in {unit}.{curing} {verdict}{shown}",
            text::count(results, "result"),
            text::count(mixes.len(), "mix")
        )
    }

    /// The mixes that need attention come first, if there are too many to show.
    fn by_urgency(&self, most: usize) -> Vec<&MixControl> {
        let mut mixes = Vec::from_iter(&self.control.mixes);
        if mixes.len() > most {
            mixes.sort_by_key(|mix| {
                (mix.conforms != Some(false), mix.signals.iter().all(|signal| !signal.lasted))
            });
            mixes.truncate(most);
        }
        mixes.sort_by_key(|mix| &mix.code);
        mixes
    }

    fn mixes_in_detail(&self) -> Vec<&MixControl> {
        self.by_urgency(MOST_LISTED)
    }

    fn mixes(&self) -> Block {
        let row = |mix: &&MixControl| {
            let of = &mix.statistics;
            vec![
                mix.code.clone(),
                mix.class.map(|class| class.to_string()).unwrap_or_default(),
                mix.specimen.to_string(),
                of.results.to_string(),
                self.stress(of.mean),
                self.stress(of.std_dev),
                self.stress(of.within_test),
                self.stress(of.least),
                mix.standard.clone().unwrap_or_default(),
                match &mix.open_group {
                    _ if mix.is_stage_open => "open".to_owned(),
                    Some(group) if group.is_heading_to_fail && mix.conforms != Some(false) => {
                        "so far; heading to fail".to_owned()
                    }
                    _ => yes_or_no(mix.conforms),
                },
            ]
        };
        let headers = [
            "Mix",
            "Class",
            "On",
            ">Results",
            ">Mean",
            ">Std dev",
            ">In a test",
            ">Lowest",
            "Standard",
            "Conforms",
        ];
        table(&headers, self.by_urgency(MOST_ROWS).iter().map(row))
    }

    fn works(&self) -> Block {
        let rows = self.control.works.iter().map(|works| {
            let failing = works.failing.iter().take(8).map(String::as_str);
            vec![
                works.name.clone(),
                works.results.to_string(),
                format!("{:+.1}", works.level),
                self.stress(works.std_dev),
                self.stress(works.within_test),
                Vec::from_iter(failing.chain((works.failing.len() > 8).then_some("…"))).join(", "),
            ]
        });
        table(
            &["Works", ">Results", ">Level, %", ">Std dev", ">In a test", "Would fail there alone"],
            rows,
        )
    }

    fn suspects(&self) -> [Block; 2] {
        let rows = Vec::from_iter(self.control.suspects.iter().map(|doubt| {
            let fate = if doubt.counted { "counted" } else { "left out" };
            LeftOut::new(doubt.line, format!("{} ({fate})", doubt.reason))
        }));
        let advice = "A low result may be true, so conformity counts it and only the charts leave it out. If it is known to be invalid, correct the table or filter out its line.";
        let advice =
            self.control.suspects.iter().any(|doubt| doubt.counted).then(|| advice.to_owned());
        [
            Block::lines(&Vec::from_iter(&rows), MOST_LISTED),
            Block::Paragraphs(Vec::from_iter(advice)),
        ]
    }
}

fn table(headers: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Block {
    let mut rows = Vec::from_iter(rows.take(MOST_ROWS + 1));
    if let Some(extra) = rows.get_mut(MOST_ROWS) {
        extra.fill(String::new());
        extra[0] = "more in the JSON".to_owned();
    }
    Block::Table(Table::new(headers, rows).without_empty_columns())
}

/// The first of some texts, and how many more there are.
fn first_of(texts: impl Iterator<Item = String>) -> Vec<String> {
    let mut texts = Vec::from_iter(texts);
    let more = texts.len().saturating_sub(MOST_LISTED);
    texts.truncate(MOST_LISTED);
    texts.extend((more > 0).then(|| format!("and {more} more, which the JSON lists")));
    texts
}

fn name_and_class(mix: &MixControl) -> String {
    match mix.class.map(|class| class.to_string()).filter(|class| *class != mix.code) {
        Some(class) => format!("{} ({class})", mix.code),
        None => mix.code.clone(),
    }
}

fn yes_or_no(conforms: Option<bool>) -> String {
    conforms.map_or("not judged", |conforms| if conforms { "yes" } else { "NO" }).to_owned()
}

/// A day or, in a table without dates, a line.
fn when(date: Option<Date>, line: usize) -> String {
    date.map_or_else(|| format!("line {line}"), |date| date.to_string())
}
