//! The linear algebra of the ratings, arranged so that a field of thousands takes about a second.
//!
//! The matrix is never given whole. It has `diagonal` added to its diagonal, and each link adds its weight to the
//! diagonal at both ends and takes it from the two entries between them. That makes it positive definite.

use ndarray::{Array1, Array2, ArrayView2, s};

pub(super) struct Link {
    pub(super) ends: [usize; 2],
    pub(super) weight: f64,
}

/// Solves the matrix times x = `target`, by conjugate gradients. Each step costs one pass over the links.
/// It stops when the error has shrunk by the factor `tolerance`.
pub(super) fn solve(links: &[Link], diagonal: f64, target: Array1<f64>, tolerance: f64) -> Array1<f64> {
    // Dividing by the diagonal evens out bots with few games and bots with many, which saves steps.
    let mut scale = Array1::from_elem(target.len(), diagonal);
    links.iter().for_each(|link| link.ends.iter().for_each(|&end| scale[end] += link.weight));
    let (mut solution, mut residual) = (Array1::zeros(target.len()), target);
    let mut direction = &residual / &scale;
    let mut error = residual.dot(&direction);
    let small_enough = error * tolerance * tolerance;
    for _ in 0..10 * residual.len() {
        if error <= small_enough {
            break;
        }
        let product = multiply(links, diagonal, &direction.to_vec());
        let length = error / direction.dot(&product);
        solution.scaled_add(length, &direction);
        residual.scaled_add(-length, &product);
        let scaled = &residual / &scale;
        let previous_error = std::mem::replace(&mut error, residual.dot(&scaled));
        direction = scaled + direction * (error / previous_error);
    }
    solution
}

/// Nearly all the time goes here, and a slice is much quicker to index than an array.
fn multiply(links: &[Link], diagonal: f64, vector: &[f64]) -> Array1<f64> {
    let mut product: Vec<f64> = vector.iter().map(|value| value * diagonal).collect();
    for &Link { ends: [a, b], weight } in links {
        let flow = weight * (vector[a] - vector[b]);
        product[a] += flow;
        product[b] -= flow;
    }
    product.into()
}

/// The inverse of the matrix, apart from one constant added to every entry.
pub(super) fn invert(links: &[Link], diagonal: f64, size: usize) -> Array2<f64> {
    // The links say nothing of the mean. Adding a constant ties it down, which keeps rounding errors small.
    let constant = links.iter().map(|link| link.weight).sum::<f64>() / (size * size).max(1) as f64;
    invert_by_blocks((matrix(links, size) + Array2::<f64>::eye(size) * diagonal + constant).view())
}

/// The matrix of the links alone.
pub(super) fn matrix(links: &[Link], size: usize) -> Array2<f64> {
    let mut matrix = Array2::zeros((size, size));
    for &Link { ends: [a, b], weight } in links {
        matrix[(a, a)] += weight;
        matrix[(b, b)] += weight;
        matrix[(a, b)] -= weight;
        matrix[(b, a)] -= weight;
    }
    matrix
}

/// The inverse of any positive definite matrix. By blocks, nearly all the work is in products of large matrices,
/// which the library does many times faster than the rest.
pub(super) fn invert_by_blocks(matrix: ArrayView2<'_, f64>) -> Array2<f64> {
    let half = matrix.nrows() / 2;
    if half == 0 {
        return matrix.mapv(f64::recip);
    }
    let top = invert_by_blocks(matrix.slice(s![..half, ..half]));
    let side = top.dot(&matrix.slice(s![..half, half..]));
    let bottom =
        invert_by_blocks((&matrix.slice(s![half.., half..]) - matrix.slice(s![half.., ..half]).dot(&side)).view());
    let corner = -side.dot(&bottom);
    let mut inverse = Array2::zeros(matrix.raw_dim());
    inverse.slice_mut(s![..half, ..half]).assign(&(top - corner.dot(&side.t())));
    inverse.slice_mut(s![..half, half..]).assign(&corner);
    inverse.slice_mut(s![half.., ..half]).assign(&corner.t());
    inverse.slice_mut(s![half.., half..]).assign(&bottom);
    inverse
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_two_methods_agree_on_a_difference_even_with_very_unequal_weights() {
        let links: Vec<Link> =
            (1..37).map(|end| Link { ends: [end / 2, end], weight: 10f64.powi(end as i32 % 8 - 1) }).collect();
        let (inverse, mut target) = (invert(&links, 0.03, 37), Array1::zeros(37));
        (target[5], target[30]) = (1.0, -1.0);
        let [direct, iterated] = [inverse.dot(&target), solve(&links, 0.03, target, 1e-8)];
        assert!(direct[5] > direct[30] && (direct - iterated).iter().all(|difference| difference.abs() < 1e-6));
    }
}
