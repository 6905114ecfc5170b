//! Small matrix products, without the packing that a general library does first.

use wide::{f32x4, f32x8};

pub const LANES: usize = 8;
/// Rows of a product that are computed together, so that each load serves several.
pub const TILE: usize = 4;

/// [`TILE`] rows of one column of a product.
#[inline(always)]
fn tile(
    left: impl Iterator<Item = [f32; TILE]>,
    right: &[f32x8],
    width: usize,
    column: usize,
    start: f32x8,
) -> [f32x8; TILE] {
    let mut sums = [start; TILE];
    for (factors, row) in left.zip(right.chunks_exact(width)) {
        sums =
            std::array::from_fn(|index| sums[index] + f32x8::splat(factors[index]) * row[column]);
    }
    sums
}

/// `out = left × right + bias`. A row of `left` is `stride` long, with any padding.
#[inline(never)]
pub fn multiply(
    left: &[f32],
    stride: usize,
    right: &[f32x8],
    width: usize,
    bias: Option<&[f32x8]>,
    out: &mut [f32x8],
) {
    let depth = right.len() / width;
    for (rows, out) in left.chunks_exact(TILE * stride).zip(out.chunks_exact_mut(TILE * width)) {
        let [a, b, c, d] = std::array::from_fn(|index| &rows[index * stride..][..depth]);
        for column in 0..width {
            let factors = (0..depth).map(|step| [a[step], b[step], c[step], d[step]]);
            let sums =
                tile(factors, right, width, column, bias.map_or(f32x8::ZERO, |bias| bias[column]));
            (0..TILE).for_each(|index| out[index * width + column] = sums[index]);
        }
    }
}

/// `out = leftᵀ × right`.
#[inline(never)]
pub fn multiply_transposed(left: &[f32], right: &[f32x8], width: usize, out: &mut [f32x8]) {
    let tiles = out.len() / (TILE * width);
    let left = left.as_chunks::<TILE>().0;
    for (place, out) in out.chunks_exact_mut(TILE * width).enumerate() {
        for column in 0..width {
            let sums = tile(
                left.chunks_exact(tiles).map(|row| row[place]),
                right,
                width,
                column,
                f32x8::ZERO,
            );
            (0..TILE).for_each(|index| out[index * width + column] = sums[index]);
        }
    }
}

/// A square at a time. The rows of `matrix` are `width` of the layers' vectors long.
pub fn transpose(matrix: &[f32x4], width: usize, out: &mut [f32x4]) {
    let across = width * LANES / 4;
    let down = matrix.len() / across / 4;
    for (place, rows) in matrix.chunks_exact(4 * across).enumerate() {
        for (column, out) in out.chunks_exact_mut(4 * down).enumerate() {
            let square = f32x4::transpose(std::array::from_fn(|row| rows[row * across + column]));
            (0..4).for_each(|row| out[row * down + place] = square[row]);
        }
    }
}
