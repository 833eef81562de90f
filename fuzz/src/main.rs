//! One libFuzzer binary for all the parsers. `PARSER` chooses among them.

#![no_main]

use std::sync::LazyLock;

use briefd::fuzzing::*;

static PROPERTY: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("PARSER").as_deref() {
    Ok("feed") => of_feed,
    Ok("page") => of_page,
    Ok("note") => of_note,
    Ok("dates") => of_dates,
    Ok("calendar") => of_calendar,
    Ok("eml") => of_eml,
    Ok("changelog") => of_changelog,
    Ok("opml") => of_opml,
    Ok("config") => is_read_or_explained,
    _ => panic!("set PARSER, or use fuzz/run"),
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| PROPERTY(bytes));
