//! Exposures that can be met in several ways, by the combination of cement and additions.

use crate::concrete::{Material, Specimen, StrengthClass};
use crate::spec::{Job, Side};
use crate::standards::{Route, ShareCap};

/// For each exposure that has routes: its index, and that of the route taken.
pub type Routes = Vec<(usize, usize)>;

/// How much of a kilogram of a material counts towards a share: for a least what it surely holds, and for
/// a most what it may.
pub fn counted(material: &Material, share: &ShareCap, side: Side) -> f64 {
    match (material.cement_type(), side) {
        (Some(cement), Side::Min) => cement.surely_holds(&share.of),
        (Some(cement), Side::Max) => cement.holds(&share.of),
        (None, _) => {
            f64::from(material.kind.powder().is_some_and(|each| each.is_capped_with(&share.of)))
        }
    }
}

pub fn taken<'a>(
    job: &'a Job,
    routes: &[(usize, usize)],
) -> impl Iterator<Item = (usize, &'a Route)> {
    routes
        .iter()
        .map(|&(exposure, route)| (exposure, &job.needs.exposures[exposure].1.routes[route]))
}

/// The class that some routes ask for, if that is above the job's, with the exposure that asks.
pub fn raised_class(job: &Job, routes: &[(usize, usize)]) -> Option<(StrengthClass, usize)> {
    let classes =
        taken(job, routes).filter_map(|(exposure, route)| Some((route.way.class?, exposure)));
    let highest =
        classes.max_by(|a, b| a.0.on(Specimen::Cylinder).total_cmp(&b.0.on(Specimen::Cylinder)))?;
    job.needs.class.is_some_and(|own| highest.0.exceeds(own)).then_some(highest)
}

/// Every way to take one route for each exposure, but those whose least shares these materials cannot supply.
pub fn all(job: &Job, usable: &[bool]) -> Vec<Routes> {
    let can_supply = |share: &ShareCap| {
        let mut stock = job.materials().iter().zip(usable).filter(|(_, is_usable)| **is_usable);
        share.min.is_none_or(|least| {
            stock.any(|(each, _)| 100.0 * counted(each, share, Side::Min) >= least)
        })
    };
    let mut all = vec![Routes::new()];
    for (exposure, (_, own)) in
        job.needs.exposures.iter().enumerate().filter(|(_, each)| !each.1.routes.is_empty())
    {
        let mut open = Vec::from_iter(
            (0..own.routes.len()).filter(|&route| own.routes[route].shares.iter().all(can_supply)),
        );
        // A refusal can then name the share.
        open.extend(open.is_empty().then_some(0));
        all = all
            .iter()
            .flat_map(|before| {
                open.iter().map(move |&route| [before, &[(exposure, route)][..]].concat())
            })
            .collect();
    }
    all
}

/// For each exposure, the route whose shares a recipe misses least, and of those the one that asks least.
pub fn of_recipe(job: &Job, kg: &[f64]) -> Routes {
    let total = |term: &dyn Fn(&Material) -> f64| {
        job.materials().iter().zip(kg).map(|(each, kg)| term(each) * kg).sum::<f64>()
    };
    let binder = total(&|each| f64::from(each.kind.is_binder())).max(1e-9);
    let demand = |route: &Route| {
        let misses = route.shares.iter().flat_map(|share| {
            let ends = Side::BOTH.into_iter().zip([share.min, share.max]);
            ends.filter_map(move |(side, end)| {
                Some(
                    (100.0 * total(&|each| counted(each, share, side)) / binder - end?)
                        * side.outward(),
                )
            })
        });
        let way = &route.way;
        let class = way.class.map(|class| class.on(Specimen::Cylinder));
        (
            misses.filter(|&miss| miss > 1e-9).sum::<f64>(),
            way.water_cement.map(|most| -most),
            way.cement,
            class,
        )
    };
    let least = |routes: &[Route]| {
        (0..routes.len()).min_by(|&a, &b| {
            demand(&routes[a]).partial_cmp(&demand(&routes[b])).unwrap_or(std::cmp::Ordering::Equal)
        })
    };
    job.needs
        .exposures
        .iter()
        .enumerate()
        .filter_map(|(exposure, (_, own))| Some((exposure, least(&own.routes)?)))
        .collect()
}
