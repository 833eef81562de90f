//! PDFs, and files as people save them.

use std::io::Write;

use crate::{
    collection::subscribe,
    support::{
        http::{Reply, Server},
        *,
    },
};

/// One page, that many times, with a Latin font `/F1` and a Chinese one `/F2` that is named and not embedded.
fn pdf_of(content: &[u8], times: usize) -> Vec<u8> {
    let mut packed = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(content).unwrap();
    let packed = packed.finish().unwrap();
    let stream = [
        format!("<</Filter/FlateDecode/Length {}>>stream\n", packed.len()).as_bytes(),
        &packed,
        b"\nendstream",
    ]
    .concat();
    let kids: String = (8..7 + times).map(|number| format!(" {number} 0 R")).collect();
    let pages = format!("<</Type/Pages/Kids[3 0 R{kids}]/Count {times}>>");
    let objects: [&[u8]; 7] = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        pages.as_bytes(),
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F1 5 0 R/F2 6 0 R>>>>>>",
        &stream,
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
        b"<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType0\
          /BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>",
        b"<</CreationDate(D:20260614090000Z)>>",
    ];
    let (mut file, mut table) =
        (b"%PDF-1.4\n".to_vec(), format!("xref\n0 {}\n0000000000 65535 f \n", 7 + times));
    for (number, object) in (1..).zip(objects.into_iter().chain(vec![objects[2]; times - 1])) {
        table += &format!("{:010} 00000 n \n", file.len());
        file.extend([format!("{number} 0 obj\n").as_bytes(), object, b"\nendobj\n"].concat());
    }
    let end = format!(
        "{table}trailer\n<</Size {}/Root 1 0 R/Info 7 0 R>>\nstartxref\n{}\n%%EOF\n",
        7 + times,
        file.len()
    );
    [file, end.into_bytes()].concat()
}

fn pdf(lines: &[&str]) -> Vec<u8> {
    let shown = |line: &&str| match line.is_ascii() {
        true => format!("/F1 12 Tf ({line}) Tj T*\n"),
        false => format!(
            "/F2 12 Tf <{}> Tj T*\n",
            line.encode_utf16().map(|unit| format!("{unit:04x}")).collect::<String>()
        ),
    };
    pdf_of(format!("BT 72 750 Td 15 TL\n{}ET", lines.iter().map(shown).collect::<String>()).as_bytes(), 1)
}

const ENGLISH: [&str; 4] = [
    "Heron opens a tidal power station",
    "12 June 2026",
    "Heron has opened a tidal power station off the coast of",
    "Northmark, which supplies 40,000 homes.",
];
const SENTENCE: &str =
    "Heron has opened a tidal power station off the coast of Northmark, which supplies 40,000 homes.";

#[test]
fn a_pdf_gives_whole_sentences_and_the_date_in_its_text() {
    let chinese = [
        "苍鹭公司启用潮汐发电站",
        "苍鹭公司在北部海岸启用了一座潮汐发电",
        "站，可为四万户家庭供电。",
        "2026年6月12日",
    ];
    for (lines, sentence) in
        [(ENGLISH, SENTENCE), (chinese, "苍鹭公司在北部海岸启用了一座潮汐发电站，可为四万户家庭供电。")]
    {
        let home = Home::new();
        home.write("notes/Notice.PDF", pdf(&lines));
        let report = home.run_at(NOW, &["notes"]);
        let entry = &entries(&report)[0];
        assert_eq!(
            [&entry["title"], &entry["published"], &entry["claims"][0]["text"]],
            [lines[0], "2026-06-12", sentence]
        );
    }
}

#[test]
fn a_pdf_that_is_too_long_says_how_much_was_read() {
    let home = Home::new();
    home.write(
        "notes/2026-06-12.pdf",
        pdf_of(b"BT /F1 12 Tf 72 750 Td (Heron has opened a station.) Tj ET", 201),
    );
    assert_has(
        &home.run_at(NOW, &["notes"])["sources"][0]["warnings"],
        "only 200 of its 201 pages were read",
    );
}

#[test]
fn an_import_keeps_two_feeds_of_one_name_and_reads_feed_addresses() {
    let home = Home::new();
    home.write("a.opml", "<opml><outline text='量子位' xmlUrl='feed://a.example/1'/><outline text='量子位' xmlUrl='feed:http://a.example/2'/></opml>");
    home.briefd(&["sources", "import", "a.opml"]).ok();
    assert_eq!(
        home.briefd(&["sources", "list"]).stdout.replace("  0 items, 0 shortlisted, 0 in entries", ""),
        "量子位  https://a.example/1\n量子位-2  http://a.example/2\n"
    );
}

#[test]
fn a_pdf_is_read_at_its_address_and_behind_a_feeds_link() {
    let (home, server) = (Home::new(), Server::start());
    let link = server.url("/notice");
    server.serve("/notice", Reply::ok(pdf(&ENGLISH)));
    subscribe(&home, &server, &[post(&link, "12", ENGLISH[0], "")]);
    for report in [home.run(), home.run_at(NOW, &[&link])] {
        assert_eq!(entries(&report)[0]["claims"][0]["evidence"][0]["quote"], SENTENCE);
    }
}

#[test]
fn a_pdf_that_cannot_be_read_is_named_with_the_cause_and_its_saving_date_is_no_date() {
    let home = Home::new();
    home.write("notes/undated.pdf", pdf(&[ENGLISH[0], ENGLISH[2], ENGLISH[3]]));
    home.write("notes/scan.pdf", pdf(&[]));
    home.write("notes/cut.pdf", &pdf(&ENGLISH)[..40]);
    home.write("notes/page.pdf", "<html>Please sign in</html>");
    let report = home.run_at(NOW, &["notes"]);
    assert_eq!((entries(&report).len(), &report["sources"][0]["items"]), (0, &1.into()));
    for cause in
        ["scan.pdf: the PDF holds no text", "cut.pdf: the PDF is damaged", "page.pdf: it is named .pdf"]
    {
        assert_has(&report["sources"][0]["warnings"], cause);
    }
}

#[test]
fn a_file_gives_the_same_however_it_was_saved() {
    let text_in_store = "SELECT group_concat(title || text || coalesce(published, ''), '|') FROM items";
    for (name, sample) in [
        ("feed.xml", include_str!("../samples/feed.xml")),
        ("page.html", include_str!("../samples/page.html")),
        ("note.md", include_str!("../samples/note.md")),
        ("calendar.ics", include_str!("../samples/calendar.ics")),
        ("letter.eml", include_str!("../samples/letter.eml")),
        ("feeds.opml", include_str!("../samples/feeds.opml")),
    ] {
        let read = |name: &str, bytes: &[u8]| -> String {
            let home = Home::new();
            home.write(name, bytes);
            if name.to_lowercase().ends_with("opml") {
                home.briefd(&["sources", "import", name]).ok();
                return home.briefd(&["sources", "list"]).ok().stdout;
            }
            home.run_at(NOW, &[name]);
            home.database().query_row(text_in_store, [], |row| row.get(0)).unwrap()
        };
        let (clean, marked) =
            (read(name, sample.as_bytes()), format!("\u{feff}{}", sample.replace('\n', "\r\n")));
        assert!(!clean.is_ascii() && !clean.contains('\u{fffd}'), "{clean}");
        let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in [marked.as_bytes(), &utf16, &encoding_rs::GBK.encode(sample).0] {
            assert_eq!(read(&name.to_uppercase(), saved), clean, "{name}");
        }
    }
}
