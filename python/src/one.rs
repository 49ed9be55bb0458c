//! One environment, for Python.

use std::sync::{Mutex, MutexGuard, PoisonError};

use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use referee_game::protocol::{FleetChoice, Request, Shoot, parse_fleet};

use crate::setup::Setup;
use crate::table::{Checkpoint, Table};

pyo3::import_exception!(gymnasium.error, ResetNeeded);

type Stepped<'py> = (Bound<'py, PyArray1<i8>>, f64, bool, bool, Bound<'py, PyDict>);

#[pyclass(frozen, module = "referee_gym._core")]
pub struct Game {
    setup: Setup,
    state: Mutex<(Table, Shoot)>,
}

#[pymethods]
impl Game {
    #[new]
    fn new(arguments: &str) -> PyResult<Game> {
        let setup = Setup::read(arguments).map_err(PyValueError::new_err)?;
        Ok(Game { state: Mutex::new((Table::new(&setup), Shoot::default())), setup })
    }

    fn rules(&self) -> String {
        serde_json::json!(self.setup.rules).to_string()
    }

    /// `fleet` is an answer to `place`.
    fn reset<'py>(
        &self,
        py: Python<'py>,
        seed: Option<u64>,
        fleet: Option<&str>,
    ) -> PyResult<Bound<'py, PyArray1<i8>>> {
        let fleet = fleet.map(|fleet| parse_fleet(fleet.as_bytes(), &self.setup.rules)).transpose();
        let fleet = match fleet.map_err(|error| PyValueError::new_err(format!("fleet: {error}")))? {
            Some(FleetChoice::Placed(fleet)) => Some(fleet),
            Some(FleetChoice::Random) | None => None,
        };
        let (table, message) = &mut *self.lock();
        if let Some(seed) = seed {
            table.seed(seed);
        }
        table.reset(&self.setup, fleet.as_ref(), message).map_err(PyValueError::new_err)?;
        table.brief(message);
        Ok(PyArray1::from_slice(py, &table.observation.values))
    }

    fn step<'py>(&self, py: Python<'py>, action: i64) -> PyResult<Stepped<'py>> {
        let (table, message) = &mut *self.lock();
        if table.is_over() {
            return Err(reset_needed());
        }
        let step = table.step(&self.setup, checked_action(&self.setup, action)?, message);
        let info = PyDict::new(py);
        if step.is_over {
            info.set_item("shots", table.shots)?;
            info.set_item("illegal", step.is_illegal)?;
            if self.setup.rules.reveal_fleets {
                let mut ships = vec![false; self.setup.cells()];
                table.mark_ships(&mut ships);
                info.set_item("ships", PyArray1::from_vec(py, ships))?;
            }
        } else {
            table.brief(message);
        }
        Ok((PyArray1::from_slice(py, &table.observation.values), step.reward, step.is_over, false, info))
    }

    fn checkpoint(&self) -> Option<Checkpoint> {
        self.lock().0.checkpoint(&self.setup)
    }

    fn restore(&self, checkpoint: Checkpoint) {
        self.lock().0.restore(checkpoint);
    }

    fn observation<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i8>> {
        PyArray1::from_slice(py, &self.lock().0.observation.values)
    }

    fn action_mask<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<bool>> {
        PyArray1::from_iter(py, self.lock().0.observation.mask())
    }

    fn message(&self) -> PyResult<String> {
        let (table, message) = &*self.lock();
        if table.is_over() { Err(reset_needed()) } else { Ok(serde_json::json!(Request::Shoot(message)).to_string()) }
    }
}

impl Game {
    fn lock(&self) -> MutexGuard<'_, (Table, Shoot)> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn reset_needed() -> PyErr {
    ResetNeeded::new_err("no game is under way: call reset() first")
}

pub fn checked_action(setup: &Setup, action: i64) -> PyResult<usize> {
    usize::try_from(action).ok().filter(|&action| action < setup.cells()).ok_or_else(|| {
        let last = setup.cells() - 1;
        PyValueError::new_err(format!("the action {action} is no cell: give row * columns + column, from 0 to {last}"))
    })
}
