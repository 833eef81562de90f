//! How briefd's types are written to columns, and read back.

use chrono::{DateTime, Utc};
use rusqlite::{
    Row, ToSql,
    types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef},
};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    model::{
        fault::FaultKind,
        ids::{DocumentId, DraftId, ItemId, MemoryId, OutboxRowId, ReservationId, RunId},
        memory::MemoryKind,
        outbox::{Delivery, Stopped},
        reason::ReasonKind,
        review::{DraftState, Reported, Way},
        schedule::SlotState,
    },
    text::published::Published,
};

/// A value that is stored as JSON text.
pub struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, slot: Assign) -> rusqlite::Result<()> {
        let text = serde_json::to_string(&self.0);
        text.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?.to_sql(slot)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Json).map_err(FromSqlError::other)
    }
}

/// Reads a column of JSON text.
pub fn json<T: DeserializeOwned>(row: &Row, column: &str) -> rusqlite::Result<T> {
    row.get(column).map(|Json(value)| value)
}

/// Reads a column of Unix seconds.
pub fn instant(row: &Row, column: &str) -> rusqlite::Result<DateTime<Utc>> {
    Ok(DateTime::from_timestamp(row.get(column)?, 0).unwrap_or_default())
}

impl ToSql for Published {
    fn to_sql(&self, slot: Assign) -> rusqlite::Result<()> {
        self.to_string().to_sql(slot)
    }
}

impl FromSql for Published {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        value.as_str()?.parse().map_err(FromSqlError::other)
    }
}

macro_rules! stored_as_numbers {
    ($($id:ty),*) => {$(
        impl ToSql for $id {
            fn to_sql(&self, slot: Assign) -> rusqlite::Result<()> {
                self.0.to_sql(slot)
            }
        }

        impl FromSql for $id {
            fn column_result(value: ValueRef) -> FromSqlResult<Self> {
                value.as_i64().map(Self)
            }
        }
    )*};
}

stored_as_numbers!(DocumentId, DraftId, ItemId, MemoryId, OutboxRowId, ReservationId, RunId);

macro_rules! stored_by_name {
    ($($choice:ty),*) => {$(
        impl ToSql for $choice {
            fn to_sql(&self, slot: Assign) -> rusqlite::Result<()> {
                self.to_string().to_sql(slot)
            }
        }

        impl FromSql for $choice {
            fn column_result(value: ValueRef) -> FromSqlResult<Self> {
                serde_json::from_value(value.as_str()?.into()).map_err(FromSqlError::other)
            }
        }
    )*};
}

stored_by_name!(Delivery, DraftState, FaultKind, MemoryKind, ReasonKind, Reported, SlotState, Stopped, Way);
