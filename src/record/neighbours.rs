//! Finds the points within a box, by a k-d tree (Bentley, 1975). It is built at once from medians,
//! which takes half the time of the crate `kdtree`; the faster crates fix the dimensions in the type.

/// Fewer points than this are looked through one by one.
const LEAF: usize = 12;

/// Points of some dimensions, stored end to end.
pub struct Neighbours {
    dimensions: usize,
    /// In the tree's order: the middle point of each range divides the rest.
    coordinates: Vec<f32>,
    /// For each place in that order: the point's index, and the axis that it divides.
    places: Vec<(u32, u32)>,
}

impl Neighbours {
    pub fn new(points: &[f32], dimensions: usize) -> Self {
        let mut places =
            Vec::from_iter((0..points.len() / dimensions).map(|index| (index as u32, 0)));
        arrange(&mut places, points, dimensions);
        let point = |&(index, _): &(u32, u32)| &points[index as usize * dimensions..][..dimensions];
        Self { dimensions, coordinates: places.iter().flat_map(point).copied().collect(), places }
    }

    /// Calls `found` with each point that is no further from `centre` than `reach` on every axis.
    pub fn within(&self, centre: &[f32], reach: &[f32], found: &mut impl FnMut(usize)) {
        self.search(0, self.places.len(), centre, reach, found);
    }

    fn search(
        &self,
        start: usize,
        end: usize,
        centre: &[f32],
        reach: &[f32],
        found: &mut impl FnMut(usize),
    ) {
        let point = |place: usize| &self.coordinates[place * self.dimensions..][..self.dimensions];
        let mut visit = |place: usize| {
            let axes = point(place).iter().zip(centre).zip(reach);
            if axes.fold(true, |is_in, ((own, centre), reach)| {
                is_in & ((own - centre).abs() <= *reach)
            }) {
                found(self.places[place].0 as usize);
            }
        };
        if end - start <= LEAF {
            return (start..end).for_each(visit);
        }
        let middle = start + (end - start) / 2;
        let axis = self.places[middle].1 as usize;
        let offset = centre[axis] - point(middle)[axis];
        if offset.abs() <= reach[axis] {
            visit(middle);
        }
        if offset <= reach[axis] {
            self.search(start, middle, centre, reach, found);
        }
        if offset >= -reach[axis] {
            self.search(middle + 1, end, centre, reach, found);
        }
    }
}

/// Divides at the median of the axis along which some of the points spread most.
fn arrange(places: &mut [(u32, u32)], points: &[f32], dimensions: usize) {
    if places.len() <= LEAF {
        return;
    }
    let at = |place: &(u32, u32), axis: usize| points[place.0 as usize * dimensions + axis];
    let spread = |axis: usize| {
        let some = places.iter().step_by(places.len() / LEAF).map(|place| at(place, axis));
        let (low, high) =
            some.fold((f32::MAX, f32::MIN), |(low, high), each| (low.min(each), high.max(each)));
        (high - low).to_bits()
    };
    let axis = (0..dimensions).max_by_key(|&axis| spread(axis)).unwrap_or(0);
    let (below, middle, above) =
        places.select_nth_unstable_by(places.len() / 2, |a, b| at(a, axis).total_cmp(&at(b, axis)));
    middle.1 = axis as u32;
    arrange(below, points, dimensions);
    arrange(above, points, dimensions);
}
