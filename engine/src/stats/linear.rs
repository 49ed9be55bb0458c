//! The linear algebra of the ratings, arranged so that a field of thousands takes about a second.
//!
//! The matrix is never given whole. It has `diagonal` added to its diagonal, and each link adds its weight to the
//! diagonal at both ends and takes it from the two entries between them. That makes it positive definite.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, s};

pub(super) struct Link {
    pub(super) ends: [usize; 2],
    pub(super) weight: f64,
}

/// Solves the matrix times x = `target`, by conjugate gradients. Each step costs one pass over the links.
/// It stops when the error has shrunk by the factor `tolerance`.
pub(super) fn solve(links: &[Link], diagonal: f64, target: Array1<f64>, tolerance: f64) -> Array1<f64> {
    solve_with_diagonal(links, &vec![diagonal; target.len()], target, tolerance)
}

/// [`solve`], where each row has its own number added to the diagonal.
pub(super) fn solve_with_diagonal(
    links: &[Link],
    diagonal: &[f64],
    target: Array1<f64>,
    tolerance: f64,
) -> Array1<f64> {
    // Dividing by the diagonal evens out bots with few games and bots with many, which saves steps.
    let scale = Array1::from(whole_diagonal(links, diagonal));
    let mut solution = Array1::zeros(target.len());
    let mut residual = target;
    let mut direction = &residual / &scale;
    let mut error = residual.dot(&direction);
    let small_enough = error * tolerance * tolerance;
    for _ in 0..10 * diagonal.len() {
        if error <= small_enough {
            break;
        }
        let product = multiply(links, diagonal, &direction.to_vec());
        let length = error / direction.dot(&product);
        solution.scaled_add(length, &direction);
        residual.scaled_add(-length, &product);
        let scaled = &residual / &scale;
        let new_error = residual.dot(&scaled);
        direction *= new_error / error;
        direction += &scaled;
        error = new_error;
    }
    solution
}

fn whole_diagonal(links: &[Link], diagonal: &[f64]) -> Vec<f64> {
    let mut whole = diagonal.to_vec();
    for link in links {
        for end in link.ends {
            whole[end] += link.weight;
        }
    }
    whole
}

/// Nearly all the time goes here, and a slice is much quicker to index than an array.
fn multiply(links: &[Link], diagonal: &[f64], vector: &[f64]) -> Array1<f64> {
    let mut product: Vec<f64> = vector.iter().zip(diagonal).map(|(value, diagonal)| value * diagonal).collect();
    for &Link { ends: [a, b], weight } in links {
        let flow = weight * (vector[a] - vector[b]);
        product[a] += flow;
        product[b] -= flow;
    }
    product.into()
}

/// The matrix as an upper triangle times its transpose, by Cholesky's method. It then solves any target in two passes.
///
/// A row runs from the diagonal to its furthest link, as all beyond that is 0. So it is small if most links are short.
pub(super) struct Triangle {
    rows: Vec<Vec<f64>>,
}

impl Triangle {
    pub(super) fn new(links: &[Link], diagonal: &[f64]) -> Triangle {
        let mut rows: Vec<Vec<f64>> = whole_diagonal(links, diagonal).into_iter().map(|entry| vec![entry]).collect();
        for &Link { ends: [a, b], weight } in links {
            let row = &mut rows[a.min(b)];
            let offset = a.abs_diff(b);
            row.resize(row.len().max(offset + 1), 0.0);
            row[offset] -= weight;
        }
        for index in (0..rows.len()).rev() {
            let (above, below) = rows.split_at_mut(index + 1);
            let row = &mut above[index];
            for offset in (1..row.len()).rev() {
                let other = &below[offset - 1];
                row[offset] = (row[offset] - dot(&row[offset + 1..], &other[1..])) / other[0];
            }
            row[0] = (row[0] - dot(&row[1..], &row[1..])).sqrt();
        }
        Triangle { rows }
    }

    /// Solves the matrix times x = the target, which is given as the index and value of each entry that is not 0.
    pub(super) fn solve(&self, target: &[(usize, f64)]) -> Vec<f64> {
        let mut values = self.solve_triangle(target);
        for (index, row) in self.rows.iter().enumerate() {
            let value = values[index] / row[0];
            values[index] = value;
            for (later, entry) in values[index + 1..].iter_mut().zip(&row[1..]) {
                *later -= value * entry;
            }
        }
        values
    }

    /// The target times its solution, for a third of the work of [`solve`](Self::solve).
    pub(super) fn variance(&self, target: &[(usize, f64)]) -> f64 {
        let values = self.solve_triangle(target);
        dot(&values, &values)
    }

    fn solve_triangle(&self, target: &[(usize, f64)]) -> Vec<f64> {
        let mut values = vec![0.0; self.rows.len()];
        let mut end = 0;
        for &(index, value) in target {
            values[index] += value;
            end = end.max(index + 1);
        }
        for (index, row) in self.rows[..end].iter().enumerate().rev() {
            values[index] = (values[index] - dot(&row[1..], &values[index + 1..end])) / row[0];
        }
        values
    }
}

/// The shorter of the two is taken to go on with zeros.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    ArrayView1::from(&a[..length]).dot(&ArrayView1::from(&b[..length]))
}

pub(super) fn largest_magnitude(vector: &Array1<f64>) -> f64 {
    vector.iter().map(|value| value.abs()).fold(0.0, f64::max)
}

/// The inverse of the matrix, apart from one constant added to every entry.
pub(super) fn invert(links: &[Link], diagonal: f64, size: usize) -> Array2<f64> {
    // The links say nothing of the mean. Adding a constant ties it down, which keeps rounding errors small.
    let constant = links.iter().map(|link| link.weight).sum::<f64>() / (size * size).max(1) as f64;
    let whole = matrix(links, size) + Array2::<f64>::eye(size) * diagonal + constant;
    invert_by_blocks(whole.view())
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
    let schur_complement = &matrix.slice(s![half.., half..]) - matrix.slice(s![half.., ..half]).dot(&side);
    let bottom = invert_by_blocks(schur_complement.view());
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
        let mut target = Array1::<f64>::zeros(37);
        target[5] = 1.0;
        target[30] = -1.0;
        let direct = invert(&links, 0.03, 37).dot(&target);
        let iterated = solve(&links, 0.03, target, 1e-8);
        assert!(direct[5] > direct[30] && (direct - iterated).iter().all(|difference| difference.abs() < 1e-6));
    }

    #[test]
    fn a_triangle_gives_the_same_solutions_as_conjugate_gradients() {
        let links: Vec<Link> = (2..40)
            .flat_map(|end| [[end / 2, end], [end, end - 1]])
            .map(|ends| Link { ends, weight: ends[0] as f64 })
            .collect();
        // The last two rows have no link.
        let diagonal: Vec<f64> = (0..42).map(|index| 0.03 + f64::from(index % 3)).collect();
        let triangle = Triangle::new(&links, &diagonal);
        for start in 0..42 {
            let entries = [(start, 1.0), (3, -0.5)];
            let target: Array1<f64> =
                (0..42).map(|index| f64::from(index == start) - 0.5 * f64::from(index == 3)).collect();
            let iterated = solve_with_diagonal(&links, &diagonal, target.clone(), 1e-12);
            assert!((triangle.variance(&entries) - target.dot(&iterated)).abs() < 1e-8);
            assert!(largest_magnitude(&(iterated - Array1::from(triangle.solve(&entries)))) < 1e-8);
        }
    }
}
