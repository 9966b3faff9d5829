//! Groups the batches of one recipe by their masses.

use std::cmp::{Ordering, Reverse};

use super::neighbours::Neighbours;

/// A recipe with this many batches shows its own scatter, and takes in the strays around it.
const FEWEST_FOR_SCATTER: usize = 6;

/// Groups points that lie within 1 of their mean on every axis, by mean shift with a flat kernel
/// (Fukunaga and Hostetler, 1975). Unlike linking neighbours, it never chains a series of recipes.
pub fn clusters(points: &[f32], dimensions: usize) -> Vec<Vec<usize>> {
    let point = |index: usize| &points[index * dimensions..][..dimensions];
    let mean = |group: &[usize], of: &dyn Fn(f32, usize) -> f32| -> Vec<f32> {
        let sum = |axis: usize| {
            group.iter().map(|&each| f64::from(of(point(each)[axis], axis))).sum::<f64>()
        };
        (0..dimensions).map(|axis| (sum(axis) / group.len() as f64) as f32).collect()
    };
    let centre_of = |group: &[usize]| mean(group, &|value, _| value);
    let (tree, unit) = (Neighbours::new(points, dimensions), vec![1.0; dimensions]);
    let mut is_taken = vec![false; points.len() / dimensions];
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut seeds = Vec::from_iter(0..is_taken.len());
    seeds.sort_unstable_by(|&a, &b| point(a).partial_cmp(point(b)).unwrap_or(Ordering::Equal));
    for seed in seeds {
        // The mean may move away from its seed, which then starts another group.
        while !is_taken[seed] {
            let (mut group, mut centre) = (vec![seed], point(seed).to_vec());
            for _ in 0..5 {
                let mut near = Vec::new();
                tree.within(&centre, &unit, &mut |each| {
                    near.extend((!is_taken[each]).then_some(each))
                });
                if near.len() <= group.len() {
                    break;
                }
                (centre, group) = (centre_of(&near), near);
            }
            group.iter().for_each(|&each| is_taken[each] = true);
            groups.push(group);
        }
    }

    // Of many batches, a few are always weighed beyond the tolerance.
    groups.sort_by_key(|group| Reverse(group.len()));
    let hosts = groups.iter().take_while(|group| group.len() >= FEWEST_FOR_SCATTER).count();
    if hosts == 0 {
        return groups;
    }
    let centres = Vec::from_iter(groups.iter().flat_map(|group| centre_of(group)));
    let tree = Neighbours::new(&centres, dimensions);
    let centre = |group: usize| &centres[group * dimensions..][..dimensions];
    // Each stray's nearest host, with its distance.
    let mut joins: Vec<Option<(f32, usize)>> = vec![None; groups.len()];
    for host in 0..hosts {
        if joins[host].is_some() {
            continue;
        }
        let variances = mean(&groups[host], &|value, axis| (value - centre(host)[axis]).powi(2));
        let reach = Vec::from_iter(
            variances.iter().map(|variance| (6.0 * variance.sqrt()).clamp(1.0, 3.0)),
        );
        tree.within(centre(host), &reach, &mut |stray| {
            let distance =
                centre(host).iter().zip(centre(stray)).map(|(a, b)| (a - b).powi(2)).sum();
            let is_nearest = joins[stray].is_none_or(|(least, _)| distance < least);
            if 3 * groups[stray].len() <= groups[host].len() && is_nearest {
                joins[stray] = Some((distance, host));
            }
        });
    }
    for (stray, (_, host)) in
        joins.into_iter().enumerate().filter_map(|(stray, join)| Some((stray, join?)))
    {
        let members = std::mem::take(&mut groups[stray]);
        groups[host].extend(members);
    }
    groups.retain(|group| !group.is_empty());
    groups
}
