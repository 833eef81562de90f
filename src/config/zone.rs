//! Time zones, as the config names them.

use chrono_tz::Tz;
use serde::{Deserialize, Deserializer};

/// The machine's zone, else UTC.
pub fn system_zone() -> Tz {
    let name = std::env::var("TZ").ok().or_else(|| iana_time_zone::get_timezone().ok());
    name.and_then(|name| name.parse().ok()).unwrap_or(Tz::UTC)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Tz, D::Error> {
    Tz::from_str_insensitive(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

pub fn deserialize_optional<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Tz>, D::Error> {
    deserialize(deserializer).map(Some)
}
