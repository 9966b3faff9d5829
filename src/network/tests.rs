//! Every bound against dense sampling, with the standard library's tanh as the truth.

use bumpalo::Bump;
use fearless_simd::{Level, dispatch, prelude::*};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::region::ROUNDING;
use super::tanh::{Span, TANH_ERROR, tanh};
use super::{
    Activation, Extent, InputOrder, Layer, Packed, Region, Relaxation, doubt_length, output,
};
use crate::lanes::{Arena, add_scaled, splat};

const WIDTHS: [f64; 7] = [0.0, 1e-12, 1e-6, 0.01, 0.5, 3.0, 60.0];

#[test]
fn the_fast_tanh_keeps_its_stated_error() {
    dispatch!(Level::new(), simd => {
        for z in (-400_000..=400_000).map(|step| f64::from(step) * 5e-5).chain([1e300, -1e300, 1e-300]) {
            assert!((tanh(splat(simd, z))[0] - z.tanh()).abs() <= TANH_ERROR / 2.0, "at {z}");
        }
    });
}

#[test]
fn lines_enclose_tanh_and_touch_it() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    dispatch!(Level::new(), simd => {
        for case in 0..20_000 {
            let width = WIDTHS[case % WIDTHS.len()] * random.random::<f64>();
            let low = random.random_range(-1.0..1.0) * [0.01, 3.0, 25.0][case % 3] - width * random.random::<f64>();
            let span = Span::new(splat(simd, low), splat(simd, low + width), splat(simd, 0.0));
            let at_point = span.line_above(splat(simd, low + width * random.random_range(-0.2..1.2)));
            let samples = || (0..=200).map(|step| low + width * f64::from(step) / 200.0);
            let gap = samples().map(|z| at_point.slope[0] * z + at_point.intercept[0] - z.tanh()).fold(f64::INFINITY, f64::min);
            assert!((0.0..1e-9 + 1e-5 * width * width).contains(&gap), "{gap} on {low} + {width}");

            let strip = span.strip();
            let furthest = samples().map(|z| (strip.slope[0] * z + strip.intercept[0] - z.tanh()).abs()).fold(0.0, f64::max);
            // The most of |tanh″| is 0.77, so no side is further from the chord than width² / 10.
            assert!((furthest..=(0.1 * width * width + 1e-9).min(1.001)).contains(&strip.radius[0]), "{furthest} on {low} + {width}");
        }
    });
}

fn random_layers(random: &mut impl Rng, inputs: usize, steepness: f64) -> Vec<Layer> {
    let mut entering = inputs;
    let hidden = random.random_range(1..=6);
    let layer = |depth: usize| {
        let neurons = if depth == hidden { 1 } else { random.random_range(2..=11) };
        let mut numbers = |count: usize| {
            Vec::from_iter((0..count).map(|_| steepness * random.random_range(-1.0..1.0)))
        };
        let (weights, bias) = ((0..neurons).map(|_| numbers(entering)).collect(), numbers(neurons));
        entering = neurons;
        Layer {
            weights,
            bias,
            activation: if depth == hidden || random.random_bool(0.15) {
                Activation::Linear
            } else {
                Activation::Tanh
            },
        }
    };
    (0..=hidden).map(layer).collect()
}

#[inline(always)]
fn check_one_network<S: Simd>(simd: S, random: &mut impl Rng, case: usize) {
    let (inputs, generators) = (1 + case % 6, 1 + case % 4);
    let steepness = [0.5, 1.5, 12.0, 0.5, 1e4][case % 5];
    let layers = random_layers(random, inputs, steepness);
    let mut numbers =
        |reach: f64| Vec::from_iter((0..inputs).map(|_| reach * random.random_range(-1.0..1.0)));
    let (skip, centre) = (numbers(0.3), numbers(if case % 11 == 10 { 1e6 } else { 2.0 }));
    let mut doubt = Vec::from_iter((0..case % 7).map(|_| numbers(0.5)));
    doubt.iter_mut().for_each(|row| row.push(numbers(0.5)[0]));
    let directions: Vec<Vec<f64>> =
        (0..generators).map(|index| numbers(WIDTHS[(case + 2 * index) % WIDTHS.len()])).collect();

    let bump = Bump::new();
    let arena = Arena { simd, bump: &bump };
    let mut region = Region::new(arena, inputs, inputs, generators);
    for (input, extent) in region.extents.iter_mut().enumerate() {
        let radius: f64 = directions.iter().map(|direction| direction[input].abs()).sum();
        *extent = Extent {
            low: centre[input] - radius,
            high: centre[input] + radius,
            slack: ROUNDING * radius,
        };
    }
    for (input, blocks) in region.push().chunks_mut(generators + 1).enumerate() {
        for (block, vector) in blocks.iter_mut().zip([&centre].into_iter().chain(&directions)) {
            *block = splat(simd, vector[input]);
        }
    }
    let mut sample = || {
        let mut point = centre.clone();
        directions.iter().for_each(|direction| {
            add_scaled(&mut point, random.random_range(-1.5..1.5_f64).clamp(-1.0, 1.0), direction)
        });
        point
    };

    let coordinates = Vec::from_iter(0..inputs);
    let order = InputOrder { inputs: &coordinates, weighed: inputs };
    let mut network = Packed::new(arena, &layers, &skip, &doubt, 0.25, order);
    let mut relaxation = Relaxation::new(arena, &network, &coordinates, None);
    relaxation
        .sizes
        .iter_mut()
        .zip(&*region.extents)
        .for_each(|(size, extent)| *size = extent.size());
    relaxation.bound_neurons(&network, &region);
    let (point, mut slopes) = (sample(), arena.lanes(inputs));
    let truth = |point: &[f64]| output(&layers, &skip, point) - doubt_length(&doubt, point) - 0.25;
    let (value, is_tame) = (
        network.evaluate(simd, &[&point[..], &[0.0; 3]].concat()[..inputs.next_multiple_of(4)]),
        steepness < 2.0 && case % 11 != 10,
    );
    assert!(!is_tame || (value - truth(&point)).abs() < 1e-8);
    let constant = relaxation.plane_above(&network, &mut slopes);
    for other in (0..400).map(|_| sample()).chain([point.clone()]) {
        let plane = constant
            + other.iter().enumerate().map(|(input, value)| slopes[input] * value).sum::<f64>();
        assert!(plane >= truth(&other), "case {case}: {plane} is below {}", truth(&other));
    }

    if is_tame && steepness < 1.0 {
        network.gradient(&mut slopes);
        let mut moved = point.clone();
        moved[0] += 1e-6;
        assert!(((truth(&moved) - truth(&point)) / 1e-6 - slopes[0]).abs() < 1e-4);
    }
}

#[test]
fn planes_lie_above_random_networks_on_random_regions() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    dispatch!(Level::new(), simd => for case in 0..1500 {
        check_one_network(simd, &mut random, case);
    });
}
