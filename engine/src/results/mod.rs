//! The results of a run or a ladder, as every table, screen and page reads them.

mod contest;
mod reading;
mod view;

pub use contest::Contest;
pub use reading::Results;
pub use view::View;

pub use crate::store::{Destination, FOLDER, GameWinner, Games, Summary, check_no_tilde, is_database, newest};
