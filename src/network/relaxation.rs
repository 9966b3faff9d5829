//! Planes that lie above a network on a region, by CROWN (Zhang and others, 2018): each neuron is
//! replaced by a line above or below it, from the last layer back to the inputs.
//!
//! Rounding: with m the sum of the magnitudes of a neuron's terms and bias, its weighted sum is off
//! by at most `ROUNDING` × m. A factor λ on the neuron brings products of at most |λ| (m + 1) into
//! the slopes, and as much into the constant. So each span is widened by `ROUNDING` × m, and each
//! line is moved out by 2 `ROUNDING` (m + 1).

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::affine::Affine;
use super::packed::Packed;
use super::projection::Projection;
use super::region::{ROUNDING, Region};
use super::tanh::{Span, Strip, TANH_ERROR};
use crate::lanes::{
    Arena, Block, Lanes, Matrix, WIDTH, combine_blocks, combine_magnitudes, nothing, splat,
};

/// What is known of four neurons.
#[derive(Clone, Copy)]
struct Neurons<S: Simd> {
    span: Span<S>,
    /// In the weighted sum without its bias, for bounding the layers after them.
    strip: Strip<S>,
    /// How much each lifted the last plane above the network, at the point.
    gap: Block<S>,
}

/// What is known of each neuron on a region.
pub struct Relaxation<'a, S: Simd> {
    /// The most that each input can be from zero, for the caller to set.
    pub sizes: &'a mut [f64],
    projection: Projection<'a>,
    first_neuron: Option<usize>,
    layers: &'a mut [&'a mut [Neurons<S>]],
    on_sums: Lanes<'a, S>,
    on_outputs: Lanes<'a, S>,
    widths: Lanes<'a, S>,
    /// Factors of four target neurons on each value of an earlier layer.
    targets: [&'a mut [Block<S>]; 2],
}

impl<S: Simd> ExtractToken for Relaxation<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.widths.token()
    }
}

impl<'a, S: Simd> Relaxation<'a, S> {
    /// `coordinates` has the region's coordinate for each input that the first layer weighs. Or else
    /// the coordinates from `first_neuron` on are the first layer's sums, without their bias.
    #[simd]
    pub fn new(
        arena: Arena<'a, S>,
        network: &Packed<'_, S>,
        coordinates: &'a [usize],
        first_neuron: Option<usize>,
    ) -> Self {
        let zero = splat(arena.simd, 0.0);
        let span = Span { low: zero, high: zero, tanh_low: zero, tanh_high: zero, rounding: zero };
        let blank = Neurons {
            span,
            strip: Strip { slope: zero, intercept: zero, radius: zero },
            gap: zero,
        };
        let layers = network.layers.iter().map(|layer| arena.filled(layer.affine.bands(), blank));
        let widest = network.widest.next_multiple_of(WIDTH);
        let targets = usize::from(network.layers.len() > 1) * widest;
        Self {
            sizes: arena.filled(network.skip.blocks.len() * WIDTH, 0.0),
            projection: Projection::new(arena.bump, coordinates),
            first_neuron,
            layers: arena.bump.alloc_slice_fill_iter(layers),
            on_sums: arena.lanes(widest),
            on_outputs: arena.lanes(widest),
            widths: arena.lanes(widest),
            targets: arena.blocks(2 * targets).split_at_mut(targets).into(),
        }
    }

    /// Bounds every neuron's weighted sum on `region`.
    #[simd]
    pub fn bound_neurons(&mut self, network: &Packed<'_, S>, region: &Region<'_, S>) {
        let simd = self.token();
        if !network.layers.is_empty() && self.first_neuron.is_none() {
            self.projection.take(simd, region);
        }
        for (depth, layer) in network.layers.iter().enumerate() {
            let affine = &layer.affine;
            let magnitude = if depth == 0 {
                affine.magnitude(self.sizes)
            } else {
                affine.magnitude_after_tanh()
            };
            let allowance = magnitude * ROUNDING;
            for (band, &bias) in affine.bias.blocks.iter().enumerate() {
                let (low, high) = match (depth, self.first_neuron) {
                    (0, None) => self.projection.ranges(simd, affine.weights.band(band)),
                    (0, Some(first)) => {
                        let own = &region.extents[first..][..affine.count];
                        let extent = |lane: usize| own[(band * WIDTH + lane).min(own.len() - 1)];
                        (
                            Block::from_fn(simd, |lane| extent(lane).low),
                            Block::from_fn(simd, |lane| extent(lane).high),
                        )
                    }
                    (_, None) => {
                        let (least, most) = self.range_through_strips(network, depth, band);
                        let (low, high) = self.interval(affine, band, depth - 1);
                        (low.max(least), high.min(most))
                    }
                    (_, Some(_)) => self.interval(affine, band, depth - 1),
                };
                // Crossed ends mean an empty region, on which any bound holds.
                let (low, high) = (low + bias - allowance, high.max(low) + bias + allowance);
                let neurons = &mut self.layers[depth][band];
                neurons.span = Span::new(low, high, splat(simd, (allowance + ROUNDING) * 2.0));
                if depth + 1 < network.layers.len() {
                    neurons.strip = neurons.span.strip();
                    neurons.strip.intercept += neurons.strip.slope * bias;
                }
            }
        }
    }

    /// Plain interval arithmetic on the outputs of layer `depth`, which wins on wide regions.
    #[inline(always)]
    fn interval(&self, affine: &Affine<'_, S>, band: usize, depth: usize) -> (Block<S>, Block<S>) {
        let simd = self.token();
        let (mut centre, mut radius) = (nothing(simd), nothing(simd));
        let weights = affine.weights.band(band).as_chunks::<WIDTH>().0;
        for (weights, Neurons { span, .. }) in weights.iter().zip(&*self.layers[depth]) {
            let half_width = (span.tanh_high - span.tanh_low) * 0.5 + 2.0 * TANH_ERROR;
            centre += combine_blocks(simd, weights, &[(span.tanh_high + span.tanh_low) * 0.5]);
            radius += combine_magnitudes(simd, weights, &[half_width]);
        }
        (centre - radius, centre + radius)
    }

    /// The range of the weighted sums, without their bias, of four neurons of a layer.
    #[simd]
    fn range_through_strips(
        &mut self,
        network: &Packed<'_, S>,
        depth: usize,
        band: usize,
    ) -> (Block<S>, Block<S>) {
        let simd = self.token();
        let [on_entering, on_sums] = &mut self.targets;
        let mut on_outputs = network.layers[depth].affine.weights.band(band);
        let (mut centre, mut radius) = (nothing(simd), nothing(simd));
        for (layer, neurons) in network.layers[..depth].iter().zip(&*self.layers).rev() {
            let on_sums = &mut on_sums[..neurons.len() * WIDTH];
            let factors =
                on_outputs.as_chunks::<WIDTH>().0.iter().zip(on_sums.as_chunks_mut::<WIDTH>().0);
            for ((before, after), Neurons { strip, .. }) in factors.zip(&**neurons) {
                for lane in 0..WIDTH {
                    after[lane] = before[lane] * strip.slope[lane];
                }
                centre += combine_blocks(simd, before, &[strip.intercept]);
                radius += combine_magnitudes(simd, before, &[strip.radius]);
            }
            multiply(simd, &layer.transposed, on_sums, on_entering, layer.affine.entering_bands());
            on_outputs = on_entering;
        }
        let (least, most) = self.projection.ranges(simd, on_outputs);
        (least + centre - radius, most + centre + radius)
    }

    /// A plane `slopes` · inputs + the result that lies above the network on the region last
    /// bounded, and is close to it at the point last evaluated.
    #[simd]
    pub fn plane_above(&mut self, network: &Packed<'_, S>, slopes: &mut Lanes<'_, S>) -> f64 {
        let simd = self.token();
        let mut constant = nothing(simd);
        let mut on_outputs = &network.head;
        for (layer, neurons) in network.layers.iter().zip(&mut *self.layers).rev() {
            let count = neurons.len();
            let (factors, on_sums) =
                (&on_outputs.blocks[..count], &mut self.on_sums.blocks[..count]);
            let (sums, outputs) = (&layer.sums.blocks[..count], &layer.outputs.blocks[..count]);
            let bias = &layer.affine.bias.blocks[..count];
            for (band, neurons) in neurons.iter_mut().enumerate() {
                let (factor, sign) = (factors[band], splat(simd, 1.0).copysign(factors[band]));
                let point = sums[band] * sign;
                let line = neurons.span.mirrored(sign).line_above(point);
                on_sums[band] = factor * line.slope;
                constant += factor.abs() * line.intercept + on_sums[band] * bias[band];
                let gap = line.slope * point + line.intercept - outputs[band] * sign;
                neurons.gap = factor.abs() * gap.max(0.0);
            }
            layer.pull_back(&self.on_sums, &mut self.on_outputs);
            on_outputs = &self.on_outputs;
        }
        network.add_direct_slopes(on_outputs, slopes);
        let mut constant = constant.reduce_sum() + network.constant + network.rounding(self.sizes);
        if let Some(doubt) = &network.doubt {
            constant -= doubt.tangent_constant(self.sizes);
        }
        constant
    }

    /// Shares the last plane's gap among the inputs, by how much each widens the neurons that
    /// caused it, and adds the shares to their coordinates' `blame`.
    #[simd]
    pub fn blame_inputs(
        &mut self,
        network: &Packed<'_, S>,
        region: &Region<'_, S>,
        blame: &mut [f64],
    ) {
        let simd = self.token();
        self.on_outputs.blocks.fill(splat(simd, 0.0));
        for (depth, layer) in network.layers.iter().enumerate().rev() {
            let affine = &layer.affine;
            if let (0, Some(first)) = (depth, self.first_neuron) {
                let gaps = self.layers[0].iter().zip(&*self.on_outputs.blocks);
                for (blame, (neurons, later)) in
                    blame[first..][..affine.count].chunks_mut(WIDTH).zip(gaps)
                {
                    blame
                        .iter_mut()
                        .zip((neurons.gap + *later).to_array())
                        .for_each(|(blame, gap)| *blame += gap);
                }
                return;
            }
            if depth == 0 {
                for (input, &coordinate) in self.projection.coordinates.iter().enumerate() {
                    self.widths[input] = region.extents[coordinate].width();
                }
            } else {
                for (width, Neurons { span, .. }) in
                    self.widths.blocks.iter_mut().zip(&*self.layers[depth - 1])
                {
                    *width = span.tanh_high - span.tanh_low;
                }
            }
            for (band, neurons) in self.layers[depth].iter().enumerate() {
                let width = combine_magnitudes(simd, affine.weights.band(band), self.widths.blocks);
                let gap = neurons.gap + self.on_outputs.blocks[band];
                self.on_sums.blocks[band] = gap / width.max(1e-100);
            }
            for band in 0..affine.entering_bands() {
                self.on_outputs.blocks[band] = self.widths.blocks[band]
                    * combine_magnitudes(simd, layer.transposed.band(band), self.on_sums.blocks);
            }
        }
        for (input, &coordinate) in self.projection.coordinates.iter().enumerate() {
            blame[coordinate] += self.on_outputs[input];
        }
    }
}

/// `product` = the first `bands` bands of `matrix` × `factors`, for four vectors at once.
#[inline(always)]
fn multiply<S: Simd>(
    simd: S,
    matrix: &Matrix<'_, S>,
    factors: &[Block<S>],
    product: &mut [Block<S>],
    bands: usize,
) {
    for (band, product) in product.as_chunks_mut::<WIDTH>().0[..bands].iter_mut().enumerate() {
        let mut sums = [splat(simd, 0.0); WIDTH];
        for (weights, factor) in matrix.band(band).iter().zip(factors) {
            for (lane, sum) in sums.iter_mut().enumerate() {
                *sum += *factor * weights[lane];
            }
        }
        *product = sums;
    }
}
