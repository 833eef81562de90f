//! Items, the pages that they link to, and the polls that brought them.

use anyhow::Result;
use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use rusqlite::{Row, params};

use super::{Json, Store, instant, json};
use crate::{
    config::Source,
    model::{
        ids::ItemId,
        item::{Article, Item, Origin, Posting, SourceYield},
        reason::ReasonKind,
        time::Window,
    },
    text::{link, published::Published},
};

const ITEMS: &str = "SELECT items.*, articles.text AS page_text, articles.links AS page_links,
                            articles.published AS page_published, articles.problem, articles.read_at
                     FROM items LEFT JOIN articles ON articles.item = items.id";

impl Store {
    /// Stores what a feed holds now. An item keeps the earliest date that it was ever given.
    pub fn save_feed(&self, source: &Source, postings: &[Posting], now: DateTime<Utc>) -> Result<()> {
        self.atomically(|| {
            let source_key = source.key();
            let was_polled = self.last_good_poll(source)?.is_some();
            for posting in postings {
                let published = self.first_publication(&source_key, posting, was_polled)?;
                self.save_item(&source_key, posting, published, now)?;
            }
            if let Some(title) = postings.first().and_then(|posting| posting.feed_title.as_ref()) {
                self.set_value(&title_key(source), title)?;
            }
            self.record_poll(source, None, now)
        })
    }

    /// The earlier of the date that is stored for a posting and the one that it gives now.
    fn first_publication(
        &self,
        source_key: &str,
        posting: &Posting,
        was_polled: bool,
    ) -> Result<Option<Published>> {
        let sql = "SELECT published FROM items WHERE source = ? AND key = ?";
        let stored: Option<Option<Published>> =
            self.first(sql, params![source_key, posting.key()], |row| row.get(0))?;
        let is_new_item = stored.is_none();
        let mut given = posting.published;
        if given.is_none() && is_new_item && was_polled {
            // An update time is the first publication only if the item was not there at the last poll.
            given = posting.updated;
        }
        let dates = [stored.flatten(), given];
        Ok(dates.into_iter().flatten().min_by_key(|date| date.latest(Tz::UTC)))
    }

    /// Stores the owner's own documents, which are as they now stand: a deleted one is gone.
    pub fn save_files(&self, source: &Source, postings: &[Posting], now: DateTime<Utc>) -> Result<()> {
        self.atomically(|| {
            let source_key = source.key();
            let kept: Vec<String> = postings.iter().map(Posting::key).collect();
            let sql = "DELETE FROM items WHERE source = ? AND link LIKE 'file:%'
                       AND key NOT IN (SELECT value FROM json_each(?))";
            self.execute(sql, params![source_key, Json(kept)])?;
            for posting in postings {
                self.save_item(&source_key, posting, posting.published, now)?;
            }
            self.record_poll(source, None, now)
        })
    }

    fn save_item(
        &self,
        source: &str,
        item: &Posting,
        published: Option<Published>,
        now: DateTime<Utc>,
    ) -> Result<()> {
        // What was read of a page is out of date once its item changes. Its date of publication still holds.
        self.execute(
            "UPDATE articles SET text = '', links = '[]', read_at = NULL
             WHERE item = (SELECT id FROM items WHERE source = ? AND key = ? AND NOT forum
                           AND (title != ? OR (text != ? AND text != '')))",
            params![source, item.key(), item.title, item.text],
        )?;
        self.execute(
            "INSERT INTO items (source, key, link, canonical, title, text, links, published, updated,
                                publisher, forum, first_seen, last_seen, part)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?12, ?13)
             ON CONFLICT (source, key) DO UPDATE
             SET title = ?5, text = ?6, links = ?7, published = ?8, updated = ?9, publisher = ?10,
                 last_seen = ?12",
            params![
                source,
                item.key(),
                item.link,
                link::canonical(&item.link),
                item.title,
                item.text,
                Json(&item.links),
                published,
                item.updated,
                item.publisher,
                item.forum,
                now.timestamp(),
                item.part
            ],
        )?;
        Ok(())
    }

    /// Records that the feed still holds what it did at the last poll.
    pub fn save_unchanged(&self, source: &Source, now: DateTime<Utc>) -> Result<()> {
        let last = self.last_good_poll(source)?.map(|poll| poll.timestamp());
        self.execute(
            "UPDATE items SET last_seen = ? WHERE source = ? AND last_seen = ?",
            params![now.timestamp(), source.key(), last],
        )?;
        self.record_poll(source, None, now)
    }

    pub fn knows_any(&self, source: &Source, keys: &[String]) -> Result<bool> {
        let sql = "SELECT 1 FROM items WHERE source = ? AND key IN (SELECT value FROM json_each(?))";
        self.exists(sql, params![source.key(), Json(keys)])
    }

    pub fn failed_polls(&self, source: &Source, since: DateTime<Utc>) -> Result<Vec<DateTime<Utc>>> {
        let sql = "SELECT at FROM polls WHERE source = ? AND at >= ? AND error IS NOT NULL ORDER BY at";
        self.all(sql, params![source.key(), since.timestamp()], |row| instant(row, "at"))
    }

    pub fn record_poll(&self, source: &Source, error: Option<&str>, now: DateTime<Utc>) -> Result<()> {
        self.execute("INSERT INTO polls VALUES (?, ?, ?)", params![source.key(), now.timestamp(), error])?;
        Ok(())
    }

    pub fn last_poll_error(&self, source: &Source) -> Result<Option<String>> {
        let sql = "SELECT error FROM polls WHERE source = ? ORDER BY at DESC, rowid DESC";
        Ok(self.first(sql, params![source.key()], |row| row.get(0))?.flatten())
    }

    pub fn last_good_poll(&self, source: &Source) -> Result<Option<DateTime<Utc>>> {
        let sql = "SELECT at FROM polls WHERE source = ? AND error IS NULL ORDER BY at DESC";
        self.first(sql, params![source.key()], |row| instant(row, "at"))
    }

    /// The items that a run weighs: whatever the source showed during the window, and what that may retell.
    pub fn items_for(&self, source: &Source, window: &Window) -> Result<Vec<Item>> {
        let origin = self.origin(source)?;
        self.all(
            &format!("{ITEMS} WHERE source = ? AND (last_seen >= ? OR items.published >= ?) ORDER BY id"),
            params![source.key(), window.from.timestamp(), window.merge_from().date_naive().to_string()],
            |row| read_item(row, &origin),
        )
    }

    pub fn items_of_all(&self, sources: &[Source], window: &Window) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for source in sources {
            items.extend(self.items_for(source, window)?);
        }
        Ok(items)
    }

    pub fn item(&self, id: ItemId, source: &Source) -> Result<Option<Item>> {
        let origin = self.origin(source)?;
        self.first(&format!("{ITEMS} WHERE id = ?"), params![id], |row| read_item(row, &origin))
    }

    pub fn item_with_key(&self, source: &Source, key: &str) -> Result<Option<Item>> {
        let origin = self.origin(source)?;
        let sql = format!("{ITEMS} WHERE source = ? AND key = ?");
        self.first(&sql, params![source.key(), key], |row| read_item(row, &origin))
    }

    fn origin(&self, source: &Source) -> Result<Origin> {
        Ok(Origin { title: self.value(&title_key(source))?, ..source.origin() })
    }

    /// The items with these ids, whatever their sources, leaving out any that are gone.
    pub fn items_by_id(&self, ids: &[ItemId]) -> Result<Vec<Item>> {
        let sql = format!("{ITEMS} WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id");
        self.all(&sql, params![Json(ids)], |row| read_item(row, &Origin::default()))
    }

    /// Every item with this address, in any spelling.
    pub fn items_at(&self, address: &str) -> Result<Vec<Item>> {
        let sql = format!("{ITEMS} WHERE canonical = ? ORDER BY id");
        self.all(&sql, params![link::canonical(address)], |row| read_item(row, &Origin::default()))
    }

    /// The title and the date that are stored under a key.
    pub fn known_as(&self, source: &Source, key: &str) -> Result<Option<(String, Option<Published>)>> {
        let sql = "SELECT title, published FROM items WHERE source = ? AND key = ?";
        self.first(sql, params![source.key(), key], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// The items that the last good poll gave, but for those with these keys.
    pub fn items_missing_from(&self, source: &Source, keys: &[String]) -> Result<Vec<Item>> {
        let last = self.last_good_poll(source)?.map(|poll| poll.timestamp());
        let sql = format!(
            "{ITEMS} WHERE source = ? AND last_seen = ? AND key NOT IN (SELECT value FROM json_each(?))"
        );
        self.all(&sql, params![source.key(), last, Json(keys)], |row| read_item(row, &Origin::default()))
    }

    /// Gives a stored item the identity of `posting`. It keeps its id, by which drafts know it.
    pub fn rename_item(&self, id: ItemId, posting: &Posting) -> Result<()> {
        let Posting { link, part, published, .. } = posting;
        let sql = "UPDATE items SET key = ?, link = ?, canonical = ?, part = ?,
                                    published = coalesce(?, published) WHERE id = ?";
        self.execute(sql, params![posting.key(), link, link::canonical(link), part, published, id])?;
        self.execute("DELETE FROM articles WHERE item = ?", params![id])?;
        Ok(())
    }

    /// What the source has given, and what came of it in the runs that are still on record.
    pub fn source_yield(&self, source: &Source) -> Result<SourceYield> {
        let sql = "SELECT count(DISTINCT id), count(DISTINCT id) FILTER (WHERE kind IN (?1, ?2)),
                          count(DISTINCT id) FILTER (WHERE kind = ?1)
                   FROM items LEFT JOIN reasons ON item = id WHERE source = ?3";
        let values = params![ReasonKind::Picked, ReasonKind::Shortlisted, source.key()];
        let counts = self.first(sql, values, |row| {
            Ok(SourceYield { items: row.get(0)?, shortlisted: row.get(1)?, in_entries: row.get(2)? })
        })?;
        Ok(counts.unwrap_or_default())
    }

    pub fn save_article(&self, item: ItemId, article: &Article) -> Result<()> {
        let read_at = article.read_at.map(|at| at.timestamp());
        let values =
            params![item, article.published, article.problem, Json(&article.links), article.text, read_at];
        self.execute("INSERT OR REPLACE INTO articles VALUES (?, ?, ?, ?, ?, ?)", values)?;
        Ok(())
    }
}

fn title_key(source: &Source) -> String {
    format!("title {}", source.key())
}

fn read_item(row: &Row, origin: &Origin) -> rusqlite::Result<Item> {
    let article = |text| -> rusqlite::Result<Article> {
        Ok(Article {
            text,
            links: json(row, "page_links")?,
            published: row.get("page_published")?,
            problem: row.get("problem")?,
            read_at: row.get::<_, Option<i64>>("read_at")?.and_then(|at| DateTime::from_timestamp(at, 0)),
        })
    };
    Ok(Item {
        id: row.get("id")?,
        origin: origin.clone(),
        posting: Posting {
            link: row.get("link")?,
            part: row.get("part")?,
            title: row.get("title")?,
            text: row.get("text")?,
            links: json(row, "links")?,
            published: row.get("published")?,
            updated: row.get("updated")?,
            publisher: row.get("publisher")?,
            forum: row.get("forum")?,
            feed_title: None,
        },
        article: row.get::<_, Option<String>>("page_text")?.map(article).transpose()?,
        first_seen: instant(row, "first_seen")?,
    })
}
