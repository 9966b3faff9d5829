//! The page for the client. It holds no price, and nothing from which one follows: no limit that
//! binds, no material left out, and no proof.

use super::Sheet;
use crate::concrete::Kind;
use crate::design::{Carbon, Design, LimitState, Paperwork, Verdict};
use crate::report::{Block, Report, Table, capitalised, fixed, known};
use crate::units::{Dimension, Units, sieve_name, trimmed};

const NOT_STATED: &str = "not stated";

impl Report {
    /// The submittal of a designed or checked recipe. None if there is no recipe, if it fails its
    /// check, or if the spec was `brief`.
    pub fn submittal(design: &Design) -> Option<Self> {
        let papers = design.paperwork.as_ref().filter(|_| design.status != Verdict::Fail)?;
        let sheet = Sheet::new(design);
        let title = design.name.clone().unwrap_or("Concrete mix submittal".to_owned());
        let mut report = Self::new(title, sheet.concrete());
        report.add("", [Block::Facts(sheet.parties(papers))]);
        report.add("Materials and proportions", [Block::Table(sheet.proportions(papers))]);
        report.add("Fresh concrete", [Block::Facts(sheet.fresh(papers))]);
        report.add("Specification", [Block::Table(sheet.requirements(papers))]);
        sheet.add_strength(&mut report, papers);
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
                self.dosage(line).unwrap_or_default(),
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
                blank(),
                volume(10.0 * design.air),
            ],
            vec![
                "Total".to_owned(),
                blank(),
                blank(),
                blank(),
                self.total_mass(&design.recipe),
                blank(),
                volume(litres),
            ],
        ];
        let [mass, share] = [Dimension::Content, Dimension::Share]
            .map(|each| format!(">{}", each.symbol(self.units)));
        let headers =
            ["Material", "Type", "Source", ">Relative density", &mass, ">Metered", &share];
        Table {
            has_total: true,
            ..Table::new(&headers, rows.chain(last).collect()).without_empty_columns()
        }
    }

    fn fresh(&self, papers: &Paperwork) -> Vec<(String, String)> {
        let design = self.design;
        let total = |chosen: fn(Kind) -> bool| {
            design.recipe.iter().filter(|line| chosen(line.kind)).map(|line| line.kg).sum::<f64>()
        };
        let filled = design.recipe.iter().map(|line| line.litres).sum::<f64>() + 10.0 * design.air;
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
            (
                "Yield",
                design.yield_litres.filter(|made| (made - filled).abs() > 0.5).map(|made| {
                    format!(
                        "{} as batched; the proportions above are scaled to the whole volume",
                        self.show(Dimension::Share, made)
                    )
                }),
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

    fn sieves(&self) -> Table {
        let points = self.design.grading.iter().flat_map(|blend| &blend.passing);
        let names = points
            .clone()
            .map(|point| format!(">{}", sieve_name(point[0], self.units).trim_end_matches(" mm")));
        let first = if self.units == Units::Si { "Sieve, mm" } else { "Sieve" };
        let row =
            ["Passing, %".to_owned()].into_iter().chain(points.map(|point| fixed(point[1], 0)));
        Table::new(
            &Vec::from_iter([first.to_owned()].into_iter().chain(names)),
            vec![row.collect()],
        )
    }

    fn carbon(&self, papers: &Paperwork) -> Vec<(String, String)> {
        let Some(Carbon { materials, transport, works, total, gcca }) = self.design.carbon.clone()
        else {
            return known([("CO2e", Some("not stated for every material".to_owned()))]);
        };
        let show = |kg: f64| self.show(Dimension::Carbon, kg);
        let scope = match (transport, works) {
            (None, None) => {
                "the manufacture of the materials (module A1), without their haulage or the batching"
            }
            (Some(_), None) => {
                "the manufacture and the haulage of the materials (modules A1 and A2), without the batching"
            }
            (None, Some(_)) => {
                "the manufacture of the materials and the batching (modules A1 and A3); no haulage is stated"
            }
            (Some(_), Some(_)) => "cradle to gate (modules A1 to A3)",
        };
        let mut carbon = known([
            ("CO2e", total.or(self.design.co2).map(show)),
            ("Scope", Some(papers.heading.co2_scope.clone().unwrap_or(scope.to_owned()))),
            ("A1, materials", transport.or(works).map(|_| show(materials))),
            ("A2, haulage", transport.map(show)),
            ("A3, the works", works.map(show)),
            (
                "GCCA rating",
                gcca.map(|rating| format!("{rating}, by the producer's own calculation")),
            ),
        ]);
        carbon.extend(self.design.recipe.iter().zip(&papers.materials).map(|(line, origin)| {
            let source = origin.co2_source.as_deref().unwrap_or("source not stated");
            (
                line.name.clone(),
                format!("{} kg/t; {source}", trimmed(1000.0 * origin.co2.unwrap_or_default(), 1)),
            )
        }));
        carbon
    }
}
