//! Obeys robots.txt.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use anyhow::{Result, bail};
use texting_robots::Robot;
use tokio::sync::OnceCell;
use url::Url;

use super::formats::isolate::isolated;
use crate::clients::http::{Access, Validators, Web};

/// RFC 9309 lets a crawler stop reading after 500 KiB.
const MOST_BYTES: usize = 500 << 10;

/// Each site's robots.txt, fetched once. A site that has none, or gives none, allows everything.
#[derive(Default)]
pub struct Robots {
    by_origin: RefCell<HashMap<String, SiteRules>>,
}

/// Shared, so that pages of one site which are read at once wait for the same fetch.
type SiteRules = Rc<OnceCell<Option<Robot>>>;

impl Robots {
    /// Fails if the site asks that this page not be read.
    pub async fn check(&self, url: &Url, web: &Web, access: &Access) -> Result<()> {
        let origin = url.origin().ascii_serialization();
        let rules = self.by_origin.borrow_mut().entry(origin).or_default().clone();
        if let Some(robot) = rules.get_or_init(|| fetch_rules(url, web, access)).await
            && !robot.allowed(url.as_str())
        {
            bail!("the site's robots.txt asks that this page not be read");
        }
        Ok(())
    }
}

async fn fetch_rules(page: &Url, web: &Web, access: &Access) -> Option<Robot> {
    let address = page.join("/robots.txt").ok()?;
    let bytes = web.get(&address, access, &Validators::default()).await.ok()?.bytes;
    isolated(|| Robot::new("briefd", &bytes[..bytes.len().min(MOST_BYTES)])).ok()
}
