//! The page for the client. It holds no price, and nothing from which one follows: no limit that
//! binds, no material left out, and no proof.

use super::Sheet;
use crate::concrete::Kind;
use crate::design::{Design, LimitState, Line, Paperwork, Verdict};
use crate::report::{Block, Report, Table, capitalised, fixed, known};
use crate::spec::Assurance;
use crate::units::{Dimension, age_text, trimmed};

const USUAL_SCOPE: &str =
    "the manufacture of the materials (module A1), without their haulage or the batching";
const NOT_STATED: &str = "not stated";

impl Report {
    /// The submittal of a designed or checked recipe. None if there is no recipe, if it fails its
    /// check, or if the spec was `brief`.
    pub fn submittal(design: &Design) -> Option<Self> {
        let papers = design.paperwork.as_ref().filter(|_| design.status != Verdict::Fail)?;
        let sheet = Sheet::new(design);
        let title = design.name.clone().unwrap_or("Concrete mix submittal".to_owned());
        let mut report = Self::new(title, sheet.job());
        report.add("", [Block::Facts(sheet.parties(papers))]);
        report.add("Materials and proportions", [Block::Table(sheet.proportions(papers))]);
        report.add("Fresh concrete", [Block::Facts(sheet.fresh(papers))]);
        report.add("Specification", [Block::Table(sheet.requirements(papers))]);
        report.add("Strength", [Block::Facts(sheet.test_record(papers))]);
        report.add(
            "Grading of the aggregate",
            [Block::Table(sheet.sieves()), Block::Charts(Vec::from_iter(sheet.grading_chart()))],
        );
        report.add("Embodied carbon", [Block::Facts(sheet.carbon(papers))]);
        report.add(
            "",
            [Block::Signatures(vec!["For the producer", "Accepted for the client", "Date"])],
        );
        Some(report)
    }
}

impl Sheet<'_> {
    fn parties(&self, papers: &Paperwork) -> Vec<(String, String)> {
        let heading = &papers.heading;
        // The reader must see what is missing, and can write it in.
        let required = |given: Option<&String>| Some(given.map_or("—", String::as_str).to_owned());
        let id = self.design.id.is_some().then(|| self.design.product());
        known([
            ("Producer", required(heading.producer.as_ref())),
            ("Works", required(heading.works.as_ref())),
            ("Mix code", required(heading.mix_code.as_ref().or(id.as_ref()))),
            ("Revision", required(heading.revision.as_ref())),
            ("Date", heading.date.clone()),
            ("Project", heading.project.clone()),
            ("Client", heading.client.clone()),
        ])
    }

    fn proportions(&self, papers: &Paperwork) -> Table {
        let design = self.design;
        let volume = |litres: f64| self.litres(litres);
        let rows = design.recipe.iter().zip(&papers.materials).map(|(line, origin)| {
            let source = origin.source.clone().unwrap_or(NOT_STATED.to_owned());
            vec![
                line.name.clone(),
                origin.description.clone(),
                source,
                fixed(line.kg / line.litres, 2),
                self.mass(line),
                volume(line.litres),
            ]
        });
        let blank = String::new;
        let litres = design.recipe.iter().map(|line| line.litres).sum::<f64>() + 10.0 * design.air;
        let last = [
            vec![
                "Air".to_owned(),
                format!("{} %", trimmed(design.air, 1)),
                blank(),
                blank(),
                blank(),
                volume(10.0 * design.air),
            ],
            vec![
                "Total".to_owned(),
                blank(),
                blank(),
                blank(),
                self.total_mass(&design.recipe),
                volume(litres),
            ],
        ];
        let [mass, share] = [Dimension::Content, Dimension::Share]
            .map(|each| format!(">{}", each.symbol(self.units)));
        let headers = ["Material", "Type", "Source", ">Relative density", &mass, &share];
        Table { has_total: true, ..Table::new(&headers, rows.chain(last).collect()) }
    }

    fn fresh(&self, papers: &Paperwork) -> Vec<(String, String)> {
        let design = self.design;
        let total = |chosen: fn(Kind) -> bool| {
            design.recipe.iter().filter(|line| chosen(line.kind)).map(|line| line.kg).sum::<f64>()
        };
        let or_unknown = |given: Option<String>| {
            Some(given.unwrap_or("not stated for every material".to_owned()))
        };
        known([
            ("Consistency", Some(self.consistency())),
            ("Air", Some(format!("{} %", trimmed(design.air, 1)))),
            (
                "Density",
                Some(
                    self.show(Dimension::Density, total(|_| true))
                        + ", with the aggregates saturated surface-dry",
                ),
            ),
            ("Binder", Some(self.show(Dimension::Content, total(Kind::is_binder)))),
            ("w/c", self.water_cement()),
            (
                "Chloride",
                or_unknown(
                    papers.chloride.map(|share| format!("{} % of the binder", fixed(share, 3))),
                ),
            ),
            (
                "Alkali",
                papers.alkali.map(|kg| self.show(Dimension::Content, kg) + " as Na₂O equivalent"),
            ),
        ])
    }

    fn requirements(&self, papers: &Paperwork) -> Table {
        let row = |limit: &LimitState| {
            let value = self.show(limit.unit, limit.value.unwrap_or_default());
            let is_partial = limit.name == "chloride" && papers.chloride.is_none()
                || limit.name == "alkali" && papers.alkali.is_none();
            let value = if is_partial { "not known".to_owned() } else { value };
            let is_own = limit.source.starts_with("limits.");
            let source = if is_own { "the specification".to_owned() } else { limit.source.clone() };
            vec![capitalised(&limit.label), self.allowed(limit), value, source]
        };
        Table::new(
            &["Property", "Required", ">This mix", "Source"],
            papers.requirements.iter().map(row).collect(),
        )
    }

    fn test_record(&self, papers: &Paperwork) -> Vec<(String, String)> {
        let (design, strength) = (self.design, &self.design.strength);
        let on = format!("on {}s at {}", design.job.specimen, age_text(strength.age));
        let record = papers.record.map_or("none of this mix yet".to_owned(), |own| {
            let ((mean, std_dev), show) = (own.measured, |mpa| self.show(Dimension::Strength, mpa));
            let scatter = std_dev.map(|each| format!(", standard deviation {}", show(each)));
            format!(
                "{} results on {}s, with a mean of {}{}",
                own.count,
                strength.specimen,
                show(mean),
                scatter.unwrap_or_default()
            )
        });
        let basis = match (strength.own_results, &design.model.calibration) {
            (Some(_), _) => "the mix's own results",
            _ if design.job.assurance == Assurance::Trial || design.status == Verdict::Unproven => {
                "an estimate, to be confirmed by trial batches before supply"
            }
            (None, Some(_)) => "a prediction from the works' results on related mixes",
            (None, None) => {
                "a prediction from published data, to be confirmed by trial batches before supply"
            }
        };
        known([
            ("Specified", design.job.class.map(|class| format!("{class}, {on}"))),
            ("Required mean", Some(self.strength_value(strength.required))),
            ("Expected mean", strength.predicted.map(|mean| self.strength_value(mean))),
            ("Also", design.second_strength.as_ref().map(|second| self.strength(second))),
            ("Test record", Some(record)),
            ("Basis", Some(basis.to_owned())),
        ])
    }

    fn sieves(&self) -> Table {
        let points = self.design.grading.iter().flat_map(|blend| &blend.passing);
        let headers = Vec::from_iter(
            ["Sieve, mm".to_owned()]
                .into_iter()
                .chain(points.clone().map(|point| format!(">{}", point[0]))),
        );
        let row =
            ["Passing, %".to_owned()].into_iter().chain(points.map(|point| fixed(point[1], 0)));
        Table::new(&headers, vec![row.collect()])
    }

    fn carbon(&self, papers: &Paperwork) -> Vec<(String, String)> {
        let Some(total) = self.design.co2 else {
            return known([("CO2e", Some("not stated for every material".to_owned()))]);
        };
        let mut carbon = known([
            ("CO2e", Some(self.show(Dimension::Content, total))),
            ("Scope", Some(papers.heading.co2_scope.clone().unwrap_or(USUAL_SCOPE.to_owned()))),
        ]);
        let factor = |line: &Line| trimmed(1000.0 * line.co2.unwrap_or_default() / line.kg, 1);
        carbon.extend(self.design.recipe.iter().zip(&papers.materials).map(|(line, origin)| {
            let source = origin.co2_source.as_deref().unwrap_or("source not stated");
            (line.name.clone(), format!("{} kg/t; {source}", factor(line)))
        }));
        carbon
    }
}
