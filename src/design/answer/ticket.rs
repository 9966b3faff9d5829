//! The batch ticket: what to weigh today.

use super::Design;
use super::parts::{BatchLine, Ticket};
use crate::concrete::{Aggregate, Kind, Material};
use crate::error::{Error, Result};
use crate::spec::{Batching, Job};
use crate::units::{Dimension, rounded};

/// Adds the ticket to a design, if the job asks for one.
///
/// Wet aggregate is weighed heavier, and the water that it brings is withheld.
pub fn add_ticket(job: &Job, kg: &[f64], design: &mut Design) -> Result<()> {
    let Some(Batching { volume, mixer }) = job.batch else { return Ok(()) };
    let used = || job.materials().iter().zip(kg.iter().copied()).filter(|(_, kg)| *kg > 0.0);
    let brought = |material: &Material, kg: f64| {
        kg * (material.aggregate().map_or(1.0, Aggregate::as_weighed) - 1.0)
    };
    let free_water: f64 = used().map(|(material, kg)| brought(material, kg)).sum();
    let water: f64 = used()
        .filter(|(material, _)| material.kind == Kind::Water)
        .map(|(own, kg)| own.water_share() * kg)
        .sum();
    let wettest = used().max_by(|a, b| brought(a.0, a.1).total_cmp(&brought(b.0, b.1)));
    if let Some((material, _)) = wettest.filter(|_| free_water > water) {
        let show = |kg: f64| job.show(Dimension::Content, kg);
        let message = format!(
            "the batch would need negative water: the aggregates bring {}, and the mix takes only {}",
            show(free_water),
            show(water)
        );
        return Err(Error::invalid(format_args!("materials.{}.moisture", material.id), message));
    }

    let loads = mixer.map_or(1.0, |mixer| (volume / mixer - 1e-9).ceil().max(1.0));
    let line = |(material, kg): (&Material, f64)| {
        let weighed = if material.kind == Kind::Water {
            kg * (1.0 - free_water / water)
        } else {
            kg + brought(material, kg)
        };
        BatchLine {
            id: material.id.clone(),
            kg: rounded(weighed * volume, 6),
            kg_per_load: rounded(weighed * volume / loads, 6),
            moisture: material.aggregate().map(|own| rounded(100.0 * own.moisture, 3)),
        }
    };
    design.batch = used().map(line).collect();
    design.ticket =
        Some(Ticket { volume, loads: loads as u64, free_water: rounded(free_water * volume, 6) });
    Ok(())
}
