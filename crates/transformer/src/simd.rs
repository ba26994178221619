//! Plain loops, run with the widest vector instructions that this processor has.
//!
//! A portable build may assume only the narrowest. rten compiles a `SimdOp` once for each instruction set, and
//! chooses among them as it runs. All give the same result.

use rten_simd::{Isa, SimdOp};

/// Overwrites `places` with `values`.
pub(crate) fn fill<T>(places: &mut [T], values: impl Iterator<Item = T>) {
    Fill { places, values }.dispatch();
}

/// Appends `values`.
pub(crate) fn extend<T: Clone + Default>(vector: &mut Vec<T>, values: impl ExactSizeIterator<Item = T>) {
    let start = vector.len();
    vector.resize(start + values.len(), T::default());
    fill(&mut vector[start..], values);
}

struct Fill<'a, T, Values> {
    places: &'a mut [T],
    values: Values,
}

impl<T, Values: Iterator<Item = T>> SimdOp for Fill<'_, T, Values> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) {
        for (place, value) in self.places.iter_mut().zip(self.values) {
            *place = value;
        }
    }
}
