//! The steps of a paper's procedure.

use super::{Facts, correlations, errors, percent};
use crate::model::papers::{Depth, Procedure};
use crate::report::{Block, Report, Table, fixed};
use crate::units::Units;

impl Report {
    pub(super) fn add_procedure(&mut self, procedure: &Procedure) {
        self.add(
            "The procedure",
            [steps(procedure), errors(&Vec::from_iter(&procedure.errors), Units::Si)],
        );
        self.add("Correlations", [correlations(&procedure.correlations)]);
        self.add("Test R² by depth; our test rows are real", [depths(&procedure.depths)]);
    }
}

fn listed<T>(items: &[T], show: impl Fn(&T) -> String) -> Option<String> {
    (!items.is_empty()).then(|| Vec::from_iter(items.iter().map(show)).join(", "))
}

fn steps(procedure: &Procedure) -> Block {
    let Procedure { eligible, outliers, .. } = procedure;
    let contribution = |(name, ratio): &(String, f64)| format!("{name} × {ratio:.2}");
    let trial = |(name, error, stayed): &(String, f64, bool)| {
        format!("{name} {error:.2}{}", if *stayed { "" } else { " (dropped)" })
    };
    let mut facts = Facts::default();
    facts.add(
        "Rows",
        format!("{eligible} eligible at 28 days, of which {outliers} are outliers; split 60/20/20 by mix"),
    );
    facts.add("Principal components", listed(&procedure.components, |&share| percent(share)));
    facts.add("Error without an input", listed(&procedure.contributions, contribution));
    facts.add("Growing inputs, MPa", listed(&procedure.growing_inputs, trial));
    facts.add(
        "By neurons from 1, MPa",
        listed(&procedure.incremental_order, |&error| fixed(error, 2)),
    );
    if let Some(likeness) = &procedure.synthetic {
        let divergence = listed(&likeness.divergence, |(name, bits)| format!("{name} {bits:.3}"));
        facts.add("Synthetic: divergence", divergence);
        facts.add("Components, real", listed(&likeness.components, |&(real, _)| percent(real)));
        facts
            .add("Components, synthetic", listed(&likeness.components, |&(_, made)| percent(made)));
    }
    facts.add("Chosen", procedure.chosen.clone());
    facts.into()
}

fn depths(depths: &[Depth]) -> Block {
    let headers = [
        ">Series",
        "Network",
        ">The paper, synthetic test rows",
        ">Ours, with synthetic rows",
        ">Ours, real rows only",
    ];
    let row = |depth: &Depth| {
        vec![
            depth.series.to_string(),
            format!("MLM{}", depth.layers),
            fixed(depth.published, 3),
            fixed(depth.with_synthetic, 3),
            fixed(depth.real_only, 3),
        ]
    };
    Block::Table(Table::new(&headers, depths.iter().map(row).collect()))
}
