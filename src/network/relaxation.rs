//! Planes that lie above a network on a region, by CROWN (Zhang and others, 2018): each neuron is
//! replaced by a line above or below it, from the last layer back to the inputs.
//!
//! Rounding: with m the sum of the magnitudes of a neuron's terms and bias, its weighted sum is off
//! by at most `ROUNDING` × m. A factor λ on the neuron brings products of at most |λ| (m + 1) into
//! the slopes, and as much into the constant. So each span is widened by `ROUNDING` × m, and each
//! line is moved out by 2 `ROUNDING` (m + 1).

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::layers::Activation;
use super::packed::{Affine, Packed};
use super::region::{Link, ROUNDING, Region};
use super::tanh::{Line, Span, TANH_ERROR};
use crate::lanes::{Arena, Block, Lanes, Matrix, WIDTH, combine_blocks, combine_magnitudes, splat};

struct LayerBounds<'a, S: Simd> {
    /// In a linear layer, a span's ends stand for their own tanh.
    spans: &'a mut [Span<S>],
    /// Lines above and below each neuron, for bounding the layers after it.
    lines: &'a mut [[Line<S>; 2]],
    /// How much each neuron lifted the last plane above the network, at the point.
    gaps: Lanes<'a, S>,
}

/// What is known of each neuron on a region.
pub struct Relaxation<'a, S: Simd> {
    simd: S,
    /// The coordinate of the region that each input reads.
    pub coordinates: &'a [usize],
    /// The inputs that some neuron weighs.
    pub links: &'a [Link],
    /// The most that each input can be from zero.
    sizes: &'a mut [f64],
    layers: &'a mut [LayerBounds<'a, S>],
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
        self.simd
    }
}

impl<'a, S: Simd> Relaxation<'a, S> {
    #[simd]
    pub fn new(arena: Arena<'a, S>, network: &Packed<'_, S>, coordinates: &'a [usize]) -> Self {
        let zero = splat(arena.simd, 0.0);
        let span = Span { low: zero, high: zero, tanh_low: zero, tanh_high: zero, rounding: zero };
        let lines = [Line { slope: zero, intercept: zero }; 2];
        let deep = usize::from(network.layers.len() > 1);
        let layers = network.layers.iter().map(|layer| LayerBounds {
            spans: arena.filled(layer.affine.bands(), span),
            lines: arena.filled(deep * layer.affine.bands(), lines),
            gaps: arena.lanes(layer.affine.bands() * WIDTH),
        });
        let (links, mut count) = (arena.filled(coordinates.len(), Link::default()), 0);
        if let Some(first) = network.layers.first() {
            for (input, &coordinate) in coordinates.iter().enumerate() {
                links[count] = Link { input, coordinate };
                count +=
                    usize::from(first.affine.transposed.row(input).any(|weight| weight != 0.0));
            }
        }
        let widest = network.widest.next_multiple_of(WIDTH);
        Self {
            simd: arena.simd,
            coordinates,
            links: &links[..count],
            sizes: arena.filled(coordinates.len(), 0.0),
            layers: arena.bump.alloc_slice_fill_iter(layers),
            on_sums: arena.lanes(widest),
            on_outputs: arena.lanes(widest),
            widths: arena.lanes(widest),
            targets: [arena.blocks(deep * widest), arena.blocks(deep * widest)],
        }
    }

    /// Bounds every neuron's weighted sum on `region`.
    #[simd]
    pub fn bound_neurons(&mut self, network: &Packed<'_, S>, region: &Region<'_, S>) {
        for (size, &coordinate) in self.sizes.iter_mut().zip(self.coordinates) {
            *size = region.extents[coordinate].size();
        }
        for (depth, layer) in network.layers.iter().enumerate() {
            let affine = &layer.affine;
            for band in 0..affine.bands() {
                let (low, high, magnitude) = if depth == 0 {
                    let (low, high) =
                        region.ranges(self.simd, affine.weights.band(band), self.links);
                    (low, high, affine.magnitudes(band, self.sizes))
                } else {
                    let (low, high, magnitude) = self.interval(affine, band, depth - 1);
                    let least = -self.most_of_sums(network, region, depth, band, -1.0);
                    let most = self.most_of_sums(network, region, depth, band, 1.0);
                    (low.max(least), high.min(most), magnitude)
                };
                let (bias, allowance) = (affine.bias.blocks[band], magnitude * ROUNDING);
                // Crossed ends mean an empty region, on which any bound holds.
                let (low, high) = (low + bias - allowance, high.max(low) + bias + allowance);
                let (bounds, rounding) = (&mut self.layers[depth], (allowance + ROUNDING) * 2.0);
                let is_inner = depth + 1 < network.layers.len();
                if layer.activation == Activation::Tanh {
                    bounds.spans[band] = Span::new(low, high, rounding);
                    if is_inner {
                        bounds.lines[band] = bounds.spans[band].enclosing_lines();
                    }
                } else {
                    bounds.spans[band] =
                        Span { low, high, tanh_low: low, tanh_high: high, rounding };
                    if is_inner {
                        let slope = splat(self.simd, 1.0);
                        bounds.lines[band] = [
                            Line { slope, intercept: rounding },
                            Line { slope, intercept: -rounding },
                        ];
                    }
                }
            }
        }
    }

    /// Plain interval arithmetic on the outputs of layer `depth`, which wins on wide regions.
    /// Gives the least, the most and the magnitude of four sums.
    #[inline(always)]
    fn interval(
        &self,
        affine: &Affine<'_, S>,
        band: usize,
        depth: usize,
    ) -> (Block<S>, Block<S>, Block<S>) {
        let simd = self.simd;
        let (mut centre, mut radius) = (splat(simd, 0.0), splat(simd, 0.0));
        let mut magnitude = affine.bias.blocks[band].abs();
        let weights = affine.weights.band(band).as_chunks::<WIDTH>().0;
        for (weights, span) in weights.iter().zip(&*self.layers[depth].spans) {
            let half_width = (span.tanh_high - span.tanh_low) * 0.5 + 2.0 * TANH_ERROR;
            let middle = (span.tanh_high + span.tanh_low) * 0.5;
            centre += combine_blocks(simd, weights, &[middle]);
            radius += combine_magnitudes(simd, weights, &[half_width]);
            magnitude += combine_magnitudes(simd, weights, &[middle.abs() + half_width]);
        }
        (centre - radius, centre + radius, magnitude)
    }

    /// The most of `sign` × the weighted sums, without their bias, of four neurons of a layer.
    #[simd]
    fn most_of_sums(
        &mut self,
        network: &Packed<'_, S>,
        region: &Region<'_, S>,
        depth: usize,
        band: usize,
        sign: f64,
    ) -> Block<S> {
        let simd = self.simd;
        let [on_outputs, on_sums] = &mut self.targets;
        let weights = network.layers[depth].affine.weights.band(band);
        for (factor, weight) in on_outputs.iter_mut().zip(weights) {
            *factor = *weight * sign;
        }
        let mut constant = splat(simd, 0.0);
        for (layer, bounds) in network.layers[..depth].iter().zip(&*self.layers).rev() {
            let affine = &layer.affine;
            let neurons = affine.bands() * WIDTH;
            let before = on_outputs[..neurons].as_chunks::<WIDTH>().0;
            let after = on_sums[..neurons].as_chunks_mut::<WIDTH>().0;
            for (((before, after), [above, below]), bias) in
                before.iter().zip(after).zip(&*bounds.lines).zip(&*affine.bias.blocks)
            {
                for lane in 0..WIDTH {
                    let (rising, falling) = (before[lane].max(0.0), before[lane].min(0.0));
                    after[lane] = rising * above.slope[lane] + falling * below.slope[lane];
                    constant += rising * above.intercept[lane]
                        + falling * below.intercept[lane]
                        + after[lane] * bias[lane];
                }
            }
            multiply(
                simd,
                &affine.transposed,
                &on_sums[..neurons],
                on_outputs,
                affine.entering_bands(),
            );
        }
        region.ranges(self.simd, on_outputs, self.links).1 + constant
    }

    /// A plane `slopes` · inputs + the result that lies above the network on the region last
    /// bounded, and is close to it at the point last evaluated.
    #[simd]
    pub fn plane_above(&mut self, network: &Packed<'_, S>, slopes: &mut Lanes<'_, S>) -> f64 {
        let simd = self.simd;
        let mut constant = splat(simd, 0.0);
        let mut on_outputs = &network.head;
        for (layer, bounds) in network.layers.iter().zip(&mut *self.layers).rev() {
            for (band, span) in bounds.spans.iter().enumerate() {
                let factor = on_outputs.blocks[band];
                let sign = splat(simd, 1.0).copysign(factor);
                let point = layer.sums.blocks[band] * sign;
                let line = match layer.activation {
                    Activation::Tanh => span.mirrored(sign).line_above(point),
                    Activation::Linear => {
                        Line { slope: splat(simd, 1.0), intercept: span.rounding }
                    }
                };
                let on_sum = factor * line.slope;
                constant += factor.abs() * line.intercept + on_sum * layer.affine.bias.blocks[band];
                self.on_sums.blocks[band] = on_sum;
                let gap = line.slope * point + line.intercept - layer.outputs.blocks[band] * sign;
                bounds.gaps.blocks[band] = factor.abs() * gap.max(0.0);
            }
            layer.affine.pull_back(&self.on_sums, &mut self.on_outputs);
            on_outputs = &self.on_outputs;
        }
        network.add_direct_slopes(on_outputs, slopes);
        let mut constant = constant.reduce_sum() + network.constant + network.rounding;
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
        let simd = self.simd;
        self.on_outputs.blocks.fill(splat(simd, 0.0));
        for (depth, layer) in network.layers.iter().enumerate().rev() {
            let affine = &layer.affine;
            if depth == 0 {
                for (input, &coordinate) in self.coordinates.iter().enumerate() {
                    self.widths[input] = region.extents[coordinate].width();
                }
            } else {
                for (width, span) in
                    self.widths.blocks.iter_mut().zip(&*self.layers[depth - 1].spans)
                {
                    *width = span.tanh_high - span.tanh_low;
                }
            }
            for band in 0..affine.bands() {
                let width = combine_magnitudes(simd, affine.weights.band(band), self.widths.blocks);
                let gap = self.layers[depth].gaps.blocks[band] + self.on_outputs.blocks[band];
                self.on_sums.blocks[band] = gap / width.max(1e-100);
            }
            for band in 0..affine.entering_bands() {
                self.on_outputs.blocks[band] = self.widths.blocks[band]
                    * combine_magnitudes(simd, affine.transposed.band(band), self.on_sums.blocks);
            }
        }
        for link in self.links {
            blame[link.coordinate] += self.on_outputs[link.input];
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
