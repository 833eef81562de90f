//! Reads an Authentication-Results header, in which the receiving provider says who sent a mail.

use crate::text::pattern;

/// Whether one of the `trusted` sites wrote `header`, and found that the mail is from the sender's domain.
pub fn proves(header: &str, sender: &str, trusted: &[String]) -> bool {
    // A sender can put any words into these.
    let quotes_and_comments = pattern!(r#""(?:[^"\\]|\\.)*"|\([^()]*(?:\([^()]*\)[^()]*)*\)"#);
    let results = quotes_and_comments.replace_all(header, " ").to_lowercase();
    let writer = site(writer_of(&results));
    let domain = sender.rsplit('@').next().unwrap_or_default();
    trusted.iter().any(|name| site(name) == writer)
        && !results.contains("dmarc=fail")
        && results.split(';').any(|result| passes_for(result, domain))
}

fn writer_of(results: &str) -> &str {
    let first_word = results.split([';', ' ']).find(|word| !word.is_empty()).unwrap_or_default();
    // Microsoft alone leaves its name out.
    if first_word.contains('=') { "microsoft.com" } else { first_word }
}

/// `result` is one check's, such as `dkim=pass header.d=example.org`.
fn passes_for(result: &str, domain: &str) -> bool {
    let words: Vec<&str> = result.split_whitespace().collect();
    let domain_at = |key: &str| words.iter().find_map(|word| word.strip_prefix(key)?.rsplit('@').next());
    match words.first().copied() {
        Some("dmarc=pass") => domain_at("header.from=") == Some(domain),
        Some("dkim=pass") => {
            let signer = domain_at("header.d=").or(domain_at("header.i="));
            signer.is_some_and(|signer| site(signer) == site(domain))
        }
        _ => false,
    }
}

/// The registered part of a domain: `example.org` for `mail.example.org`.
fn site(domain: &str) -> String {
    let domain = domain.to_lowercase();
    psl::domain_str(&domain).unwrap_or(&domain).to_owned()
}
