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
    solve_all(links, diagonal, vec![target], tolerance).remove(0)
}

/// Gives the same solutions as [`solve`], but sooner, because all the targets share each pass over the links.
pub(super) fn solve_all(links: &[Link], diagonal: f64, targets: Vec<Array1<f64>>, tolerance: f64) -> Vec<Array1<f64>> {
    let size = targets.first().map_or(0, Array1::len);
    // Dividing by the diagonal evens out bots with few games and bots with many, which saves steps.
    let mut scale = vec![diagonal; size];
    for link in links {
        for end in link.ends {
            scale[end] += link.weight;
        }
    }
    let scale = Array1::from(scale);

    let mut descents: Vec<Descent> =
        targets.into_iter().map(|target| Descent::new(target, &scale, tolerance)).collect();
    for _ in 0..10 * size {
        let unfinished: Vec<&mut Descent> = descents.iter_mut().filter(|descent| !descent.is_finished()).collect();
        let directions: Vec<&Array1<f64>> = unfinished.iter().map(|descent| &descent.direction).collect();
        let products = match directions[..] {
            [] => break,
            [direction] => vec![multiply(links, diagonal, &direction.to_vec())],
            _ => multiply_all(links, diagonal, &directions),
        };
        for (descent, product) in unfinished.into_iter().zip(products) {
            descent.step(&product, &scale);
        }
    }
    descents.into_iter().map(|descent| descent.solution).collect()
}

/// How far the method of conjugate gradients has come with one target.
struct Descent {
    solution: Array1<f64>,
    residual: Array1<f64>,
    direction: Array1<f64>,
    error: f64,
    small_enough: f64,
}

impl Descent {
    fn new(target: Array1<f64>, scale: &Array1<f64>, tolerance: f64) -> Descent {
        let direction = &target / scale;
        let error = target.dot(&direction);
        let small_enough = error * tolerance * tolerance;
        Descent { solution: Array1::zeros(target.len()), residual: target, direction, error, small_enough }
    }

    fn is_finished(&self) -> bool {
        self.error <= self.small_enough
    }

    /// `product` is the matrix times `direction`.
    fn step(&mut self, product: &Array1<f64>, scale: &Array1<f64>) {
        let length = self.error / self.direction.dot(product);
        self.solution.scaled_add(length, &self.direction);
        self.residual.scaled_add(-length, product);
        let scaled = &self.residual / scale;
        let error = self.residual.dot(&scaled);
        self.direction *= error / self.error;
        self.direction += &scaled;
        self.error = error;
    }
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

/// [`multiply`] for several vectors. They are laid side by side, so that the processor can work on several at once.
fn multiply_all(links: &[Link], diagonal: f64, vectors: &[&Array1<f64>]) -> Vec<Array1<f64>> {
    let width = vectors.len();
    let mut values = vec![0.0; vectors[0].len() * width];
    for (column, vector) in vectors.iter().enumerate() {
        for (row, &value) in values.chunks_exact_mut(width).zip(*vector) {
            row[column] = value;
        }
    }

    let mut products: Vec<f64> = values.iter().map(|value| value * diagonal).collect();
    for &Link { ends, weight } in links {
        let [a, b] = ends.map(|end| end * width..(end + 1) * width);
        let values_a = &values[a.clone()];
        let values_b = &values[b.clone()];
        // Only a link from a bot to itself is refused here, and such a link adds nothing.
        let Ok([products_a, products_b]) = products.get_disjoint_mut([a, b]) else { continue };
        let differences = values_a.iter().zip(values_b).map(|(a, b)| a - b);
        for ((product_a, product_b), difference) in products_a.iter_mut().zip(products_b).zip(differences) {
            let flow = weight * difference;
            *product_a += flow;
            *product_b -= flow;
        }
    }
    (0..width).map(|column| products.chunks_exact(width).map(|row| row[column]).collect()).collect()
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
    fn targets_that_are_solved_together_get_exactly_the_solutions_that_they_get_alone() {
        let links: Vec<Link> = (2..40)
            .flat_map(|end| [[end / 2, end], [end, end - 1]])
            .map(|ends| Link { ends, weight: ends[0] as f64 })
            .collect();
        let target = |start: usize| (0..40).map(|index| f64::from(index == start) - f64::from(index == 3)).collect();
        let alone: Vec<_> = (0..9).map(|start| solve(&links, 0.03, target(start), 1e-2)).collect();
        assert_eq!(solve_all(&links, 0.03, (0..9).map(target).collect(), 1e-2), alone);
    }
}
