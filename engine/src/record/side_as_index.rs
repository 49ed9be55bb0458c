//! In JSON a side is 0 or 1.

use referee_game::Side;
use serde::{Deserialize, Deserializer, Serializer, de};

pub fn serialize<S: Serializer>(side: &Side, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u8(side.index() as u8)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Side, D::Error> {
    let index = usize::deserialize(deserializer)?;
    Side::BOTH.get(index).copied().ok_or_else(|| de::Error::custom("`by` is 0 or 1"))
}
