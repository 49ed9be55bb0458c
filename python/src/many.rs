//! Many environments that are stepped in one call, for Python.

use std::sync::{Mutex, MutexGuard, PoisonError};

use numpy::{Element, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use referee_game::protocol::Shoot;

use crate::one::{checked_action, reset_needed};
use crate::setup::Setup;
use crate::table::{Step, Table};

/// A step is mostly a wait for memory, so this many games ask for theirs at once.
const PREFETCHED: usize = 16;

type Rows<'py, T> = Bound<'py, PyArray2<T>>;
type Column<'py, T> = Bound<'py, PyArray1<T>>;
type Stepped<'py> = (Rows<'py, i8>, Column<'py, f64>, Column<'py, bool>, Column<'py, bool>, Bound<'py, PyDict>);

#[pyclass(frozen, module = "referee_gym._core")]
pub struct Games {
    setup: Setup,
    tables: Mutex<Vec<Table>>,
}

#[pymethods]
impl Games {
    #[new]
    fn new(arguments: &str, count: usize) -> PyResult<Games> {
        let setup = Setup::read(arguments).map_err(PyValueError::new_err)?;
        Ok(Games { tables: Mutex::new((0..count).map(|_| Table::new(&setup)).collect()), setup })
    }

    fn rules(&self) -> String {
        serde_json::json!(self.setup.rules).to_string()
    }

    /// It takes a seed, or `None`, for each.
    fn reset(&self, seeds: Vec<Option<u64>>) -> PyResult<()> {
        let mut message = Shoot::default();
        for (table, seed) in self.lock().iter_mut().zip(seeds) {
            if let Some(seed) = seed {
                table.seed(seed);
            }
            table.reset(&self.setup, None, &mut message).map_err(PyValueError::new_err)?;
        }
        Ok(())
    }

    /// One whose game ended in the last step begins a new one, and ignores its action.
    fn step<'py>(&self, py: Python<'py>, actions: PyReadonlyArray1<'py, i64>) -> PyResult<Stepped<'py>> {
        let actions = actions.as_slice()?;
        let mut tables = self.lock();
        // A bad action leaves them all as they were.
        for (table, &action) in tables.iter().zip(actions) {
            if !table.has_begun() {
                return Err(reset_needed());
            } else if !table.is_over() {
                checked_action(&self.setup, action)?;
            }
        }
        let mut message = Shoot::default();
        let mut steps = Vec::with_capacity(tables.len());
        let mut observations = Vec::with_capacity(tables.iter().map(|table| table.observation.values.len()).sum());
        for (tables, actions) in tables.chunks_mut(PREFETCHED).zip(actions.chunks(PREFETCHED)) {
            for (table, &action) in tables.iter().zip(actions) {
                table.prefetch(&self.setup, action as usize);
            }
            for (table, &action) in tables.iter_mut().zip(actions) {
                if table.is_over() {
                    table.reset(&self.setup, None, &mut message).map_err(PyValueError::new_err)?;
                    steps.push(Step::default());
                } else {
                    steps.push(table.step(&self.setup, action as usize, &mut message));
                }
            }
            for table in tables {
                observations.extend_from_slice(&table.observation.values);
            }
        }
        Ok((
            rows(py, observations, tables.len())?,
            PyArray1::from_iter(py, steps.iter().map(|step| step.reward)),
            PyArray1::from_iter(py, steps.iter().map(|step| step.is_over)),
            PyArray1::zeros(py, steps.len(), false),
            self.info(py, &tables, &steps)?,
        ))
    }

    fn observations<'py>(&self, py: Python<'py>) -> PyResult<Rows<'py, i8>> {
        let tables = self.lock();
        let all: Vec<&[i8]> = tables.iter().map(|table| &table.observation.values[..]).collect();
        rows(py, all.concat(), tables.len())
    }

    fn action_masks<'py>(&self, py: Python<'py>) -> PyResult<Rows<'py, bool>> {
        let tables = self.lock();
        let mut all = Vec::with_capacity(tables.len() * self.setup.cells());
        for table in tables.iter() {
            all.extend(table.observation.mask());
        }
        rows(py, all, tables.len())
    }
}

impl Games {
    fn lock(&self) -> MutexGuard<'_, Vec<Table>> {
        self.tables.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// As Gymnasium has it: beside each key, one with `_` in front says which environments it is for.
    fn info<'py>(&self, py: Python<'py>, tables: &[Table], steps: &[Step]) -> PyResult<Bound<'py, PyDict>> {
        let info = PyDict::new(py);
        if !steps.iter().any(|step| step.is_over) {
            return Ok(info);
        }
        let add = |key: &str, values: Bound<'py, PyAny>| {
            info.set_item(key, values)?;
            info.set_item(format!("_{key}"), PyArray1::from_iter(py, steps.iter().map(|step| step.is_over)))
        };
        let shots = tables.iter().zip(steps).map(|(table, step)| if step.is_over { table.shots as i64 } else { 0 });
        add("shots", PyArray1::from_iter(py, shots).into_any())?;
        add("illegal", PyArray1::from_iter(py, steps.iter().map(|step| step.is_illegal)).into_any())?;
        if self.setup.rules.reveal_fleets {
            let mut ships = vec![false; tables.len() * self.setup.cells()];
            for ((table, step), own) in tables.iter().zip(steps).zip(ships.chunks_mut(self.setup.cells())) {
                if step.is_over {
                    table.mark_ships(own);
                }
            }
            add("ships", rows(py, ships, tables.len())?.into_any())?;
        }
        Ok(info)
    }
}

fn rows<T: Element>(py: Python<'_>, values: Vec<T>, count: usize) -> PyResult<Rows<'_, T>> {
    let width = values.len() / count.max(1);
    PyArray1::from_vec(py, values).reshape([count, width])
}
