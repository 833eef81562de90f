//! Obeys robots.txt.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use anyhow::{Result, bail};
use texting_robots::Robot;
use tokio::sync::OnceCell;
use url::Url;

use super::formats::isolate::isolated;
use crate::clients::http::{Access, BadStatus, Fetched, Validators, Web};

/// RFC 9309 lets a crawler stop reading after 500 KiB.
const MOST_BYTES: usize = 500 << 10;

/// Each site's robots.txt, fetched once.
#[derive(Default)]
pub struct Robots {
    by_origin: RefCell<HashMap<String, SiteRules>>,
}

/// Shared, so that pages of one site which are read at once wait for the same fetch.
type SiteRules = Rc<OnceCell<Rules>>;

enum Rules {
    Given(Robot),
    /// The site has none, which allows everything.
    Absent,
    /// The site failed to give them, which allows nothing (RFC 9309, 2.3.1.4).
    Unknown,
}

impl Robots {
    /// Fails if the site asks that this page not be read.
    pub async fn check(&self, url: &Url, web: &Web, access: &Access) -> Result<()> {
        let origin = url.origin().ascii_serialization();
        let rules = self.by_origin.borrow_mut().entry(origin).or_default().clone();
        match rules.get_or_init(|| fetch_rules(url, web, access)).await {
            Rules::Given(robot) if !robot.allowed(url.as_str()) => {
                bail!("the site's robots.txt asks that this page not be read")
            }
            Rules::Unknown => {
                bail!("the site's robots.txt gave a server error, so no page of it may be read now")
            }
            Rules::Given(_) | Rules::Absent => Ok(()),
        }
    }
}

async fn fetch_rules(page: &Url, web: &Web, access: &Access) -> Rules {
    let Ok(address) = page.join("/robots.txt") else { return Rules::Absent };
    match web.get(&address, access, &Validators::default()).await {
        Ok(Fetched { bytes, .. }) => isolated(|| Robot::new("briefd", &bytes[..bytes.len().min(MOST_BYTES)]))
            .map_or(Rules::Absent, Rules::Given),
        Err(error) if error.downcast_ref().is_some_and(BadStatus::is_server_error) => Rules::Unknown,
        Err(_) => Rules::Absent,
    }
}
