//! Planes that lie above a network on a region, by backward linear bound propagation.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::packed::Packed;
use super::region::{ROUNDING, Region};
use super::tanh::{Line, Span, TANH_ERROR};
use crate::lanes::{Block, Lanes, Matrix, WIDTH, combine_magnitudes, splat};

struct LayerBounds<S: Simd> {
    spans: Vec<Span<S>>,
    /// Lines above and below each neuron, for bounding the layers after it.
    lines: Vec<[Line<S>; 2]>,
    /// How much each neuron lifted the last plane above the network, at the point.
    gaps: Lanes<S>,
}

/// What is known of each neuron on a region.
pub struct Relaxation<S: Simd> {
    simd: S,
    layers: Vec<LayerBounds<S>>,
    on_sums: Lanes<S>,
    on_outputs: Lanes<S>,
    widths: Lanes<S>,
    /// Factors of four target neurons on each value of an earlier layer.
    targets: [Vec<Block<S>>; 2],
}

impl<S: Simd> Relaxation<S> {
    #[simd]
    pub fn new(network: &Packed<S>) -> Self {
        let simd = network.token();
        let zero = splat(simd, 0.0);
        let mut layers = Vec::with_capacity(network.layers.len());
        for layer in &network.layers {
            layers.push(LayerBounds {
                spans: vec![Span::new(zero, zero); layer.affine.bands()],
                lines: vec![[Line { slope: zero, intercept: zero }; 2]; layer.affine.bands()],
                gaps: Lanes::zeros(simd, layer.affine.bands() * WIDTH),
            });
        }
        let widest = network.widest.next_multiple_of(WIDTH);
        Self {
            simd,
            layers,
            on_sums: Lanes::zeros(simd, widest),
            on_outputs: Lanes::zeros(simd, widest),
            widths: Lanes::zeros(simd, widest),
            targets: [vec![zero; widest], vec![zero; widest]],
        }
    }

    /// Bounds every neuron's weighted sum on `region`.
    #[simd]
    pub fn bound_neurons(&mut self, network: &Packed<S>, region: &Region<S>) {
        for (depth, layer) in network.layers.iter().enumerate() {
            for band in 0..layer.affine.bands() {
                let (low, high) = if depth == 0 {
                    region.range(layer.affine.weights.band(band))
                } else {
                    let (low, high) = self.interval(layer.affine.weights.band(band), depth - 1);
                    let least = -self.most_of_sums(network, region, depth, band, -1.0);
                    (low.max(least), high.min(self.most_of_sums(network, region, depth, band, 1.0)))
                };
                let bias = layer.affine.bias.blocks[band];
                let allowance = bias.abs() * ROUNDING;
                // Crossed ends mean an empty region, on which any bound holds.
                let span = Span::new(low + bias - allowance, high.max(low) + bias + allowance);
                self.layers[depth].spans[band] = span;
                if depth + 1 < network.layers.len() {
                    self.layers[depth].lines[band] = span.enclosing_lines();
                }
            }
        }
    }

    /// Plain interval arithmetic on the outputs of layer `depth`, which wins on wide regions.
    #[inline(always)]
    fn interval(&self, weights: &[Block<S>], depth: usize) -> (Block<S>, Block<S>) {
        let simd = self.simd;
        let (mut centre, mut radius) = (splat(simd, 0.0), splat(simd, 0.0));
        for (weights, span) in weights.as_chunks::<WIDTH>().0.iter().zip(&self.layers[depth].spans)
        {
            let half_width = (span.tanh_high - span.tanh_low) * 0.5 + 2.0 * TANH_ERROR;
            let middle = (span.tanh_high + span.tanh_low) * 0.5;
            centre += crate::lanes::combine_blocks(simd, weights, &[middle]);
            radius += combine_magnitudes(simd, weights, &[half_width]);
        }
        (centre - radius, centre + radius)
    }

    /// The most of `sign` × the weighted sums, without their bias, of four neurons of a layer.
    #[inline(always)]
    fn most_of_sums(
        &mut self,
        network: &Packed<S>,
        region: &Region<S>,
        depth: usize,
        band: usize,
        sign: f64,
    ) -> Block<S> {
        let simd = self.simd;
        let [on_outputs, on_sums] = &mut self.targets;
        for (factor, weight) in
            on_outputs.iter_mut().zip(network.layers[depth].affine.weights.band(band))
        {
            *factor = *weight * sign;
        }
        let mut constant = splat(simd, 0.0);
        for (layer, bounds) in network.layers[..depth].iter().zip(&self.layers).rev() {
            let neurons = layer.affine.bands() * WIDTH;
            let before = on_outputs[..neurons].as_chunks::<WIDTH>().0;
            let after = on_sums[..neurons].as_chunks_mut::<WIDTH>().0;
            for (((before, after), [above, below]), bias) in
                before.iter().zip(after).zip(&bounds.lines).zip(&layer.affine.bias.blocks)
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
                &layer.affine.transposed,
                &on_sums[..neurons],
                on_outputs,
                layer.affine.entering_bands(),
            );
        }
        region.range(on_outputs).1 + constant
    }

    /// A plane `slopes` · inputs + the result that lies above the network on the region last
    /// bounded, and is close to it at the point last evaluated.
    #[simd]
    pub fn plane_above(
        &mut self,
        network: &Packed<S>,
        region: &Region<S>,
        slopes: &mut Lanes<S>,
    ) -> f64 {
        let simd = self.simd;
        let mut constant = splat(simd, 0.0);
        self.on_outputs.copy_from(&network.head);
        for (layer, bounds) in network.layers.iter().zip(&mut self.layers).rev() {
            for (band, span) in bounds.spans.iter().enumerate() {
                let factor = self.on_outputs.blocks[band];
                let sign = splat(simd, 1.0).copysign(factor);
                let point = layer.sums.blocks[band] * sign;
                let line = span.mirrored(sign).line_above(point);
                let on_sum = factor * line.slope;
                let shift = on_sum * layer.affine.bias.blocks[band];
                constant += factor.abs() * line.intercept + shift + shift.abs() * ROUNDING;
                self.on_sums.blocks[band] = on_sum;
                let gap = line.slope * point + line.intercept - layer.outputs.blocks[band] * sign;
                bounds.gaps.blocks[band] = factor.abs() * gap.max(0.0);
            }
            layer.affine.pull_back(simd, &self.on_sums, &mut self.on_outputs);
        }
        for (band, block) in slopes.blocks.iter_mut().enumerate() {
            *block = self.on_outputs.blocks[band] + network.skip.blocks[band];
        }
        let mut constant =
            constant.reduce_sum() + network.constant + network.constant.abs() * ROUNDING;
        if let Some(doubt) = &network.doubt {
            doubt.subtract_gradient(slopes);
            constant -= doubt.tangent_constant(region);
        }
        constant
    }

    /// Shares the last plane's gap among the inputs, by how much each widens the neurons that
    /// caused it, and adds the shares to `blame`.
    #[simd]
    pub fn blame_inputs(&mut self, network: &Packed<S>, region: &Region<S>, blame: &mut Lanes<S>) {
        let simd = self.simd;
        self.on_outputs.blocks.fill(splat(simd, 0.0));
        for (depth, layer) in network.layers.iter().enumerate().rev() {
            for band in 0..layer.affine.entering_bands() {
                self.widths.blocks[band] = match depth.checked_sub(1) {
                    Some(before) => {
                        let span = self.layers[before].spans[band];
                        span.tanh_high - span.tanh_low
                    }
                    None => region.high.blocks[band] - region.low.blocks[band],
                };
            }
            for band in 0..layer.affine.bands() {
                let width =
                    combine_magnitudes(simd, layer.affine.weights.band(band), &self.widths.blocks);
                let gap = self.layers[depth].gaps.blocks[band] + self.on_outputs.blocks[band];
                self.on_sums.blocks[band] = gap / width.max(1e-100);
            }
            for band in 0..layer.affine.entering_bands() {
                self.on_outputs.blocks[band] = self.widths.blocks[band]
                    * combine_magnitudes(
                        simd,
                        layer.affine.transposed.band(band),
                        &self.on_sums.blocks,
                    );
            }
        }
        for (total, share) in blame.blocks.iter_mut().zip(&self.on_outputs.blocks) {
            *total += *share;
        }
    }
}

/// `product` = the first `bands` bands of `matrix` × `factors`, for four vectors at once.
#[inline(always)]
fn multiply<S: Simd>(
    simd: S,
    matrix: &Matrix<S>,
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
