//! Finds whether the provider that received a mail vouches for its sender.
//!
//! A sender can write any header, so each provider's own must be told from those, in the way that it writes them.

use crate::text::pattern;

/// A header's name in lower case, and its value.
pub type Header = (String, String);

const RESULTS: &str = "authentication-results";
const MICROSOFT: &str = "microsoft.com";
const NETEASE: [&str; 3] = ["163.com", "126.com", "yeah.net"];
const QQ: [&str; 2] = ["qq.com", "foxmail.com"];

/// Why a mail's sender is not proven.
#[derive(Clone, Debug, PartialEq)]
pub enum Unproven {
    NoResults,
    /// The results are signed with this name, which is not the trusted provider's.
    OtherWriter(String),
    /// They show no pass for the sender's domain.
    NoPass,
}

/// `headers` are in the mail's order, and `trusted` names the provider of the mailbox.
pub fn prove(headers: &[Header], sender: &str, trusted: &[String]) -> Result<(), Unproven> {
    let trusts = |name: &str| trusted.iter().any(|own| site(own) == site(name));
    let results: Vec<Results> = values(headers, RESULTS).map(Results::read).collect();
    if trusts(MICROSOFT) && is_inside_microsoft_tenant(headers, &results) {
        return Ok(());
    }
    if QQ.into_iter().any(trusts) && results.is_empty() && is_from_qq_to_qq(headers, sender) {
        return Ok(());
    }
    let topmost = results.first().ok_or(Unproven::NoResults)?;
    let passes = if NETEASE.into_iter().any(trusts) {
        passes_at_netease(&results, sender)
    } else if trusts(&topmost.writer) {
        deciding_results(headers).is_some_and(|results| results.pass_for(sender))
    } else {
        return Err(Unproven::OtherWriter(topmost.writer.clone()));
    };
    if passes { Ok(()) } else { Err(Unproven::NoPass) }
}

/// The topmost results that speak of the sender. Fastmail writes several headers in a row, of which the first
/// speak of other things. Whatever follows those that do may be the sender's own.
fn deciding_results(headers: &[Header]) -> Option<Results> {
    let from_topmost = headers.iter().skip_while(|(name, _)| name != RESULTS);
    let of_one_hop = from_topmost.take_while(|(name, _)| name != "received");
    let mut results = of_one_hop.filter(|(name, _)| name == RESULTS).map(|(_, value)| Results::read(value));
    let mut deciding = results.next()?;
    while deciding.is_of_other_things() {
        deciding = results.next().filter(|next| next.writer == deciding.writer)?;
    }
    Some(deciding)
}

/// 163 signs with a changing name that has no domain, and may put its header below the sender's own. So every
/// header that may be its own must pass. It does not check DMARC, so SPF counts too.
fn passes_at_netease(results: &[Results], sender: &str) -> bool {
    let may_be_own = |results: &&Results| {
        !results.writer.contains('.') || NETEASE.contains(&site(&results.writer).as_str())
    };
    let own: Vec<&Results> = results.iter().filter(may_be_own).collect();
    !own.is_empty() && own.iter().all(|results| results.pass_for(sender) || results.passes_spf_as(sender))
}

/// Between two mailboxes of a tenant nothing is checked. Exchange marks such mail, and takes that mark off any
/// that comes from outside.
fn is_inside_microsoft_tenant(headers: &[Header], results: &[Results]) -> bool {
    let marks: Vec<&str> = values(headers, "x-ms-exchange-organization-authas").collect();
    matches!(marks[..], [mark] if mark.eq_ignore_ascii_case("internal"))
        && !results.iter().any(Results::has_failure)
}

/// QQ checks nothing between its own accounts. Mail from outside has passed one of its MX hosts.
fn is_from_qq_to_qq(headers: &[Header], sender: &str) -> bool {
    let is_submission = |received: &str| {
        let host =
            pattern!(r"(?i)(?:^|\s)by\s+(\S+)").captures(received).map(|found| found[1].to_lowercase());
        host.is_some_and(|host| site(&host) == QQ[0] && !host.contains("mx"))
    };
    QQ.contains(&site(domain(sender)).as_str())
        && values(headers, "x-qq-mid").next().is_some()
        && values(headers, "received").all(is_submission)
}

/// One Authentication-Results header, in lower case.
struct Results {
    writer: String,
    /// The words of each check, such as `dkim=pass header.d=example.org`.
    checks: Vec<Vec<String>>,
}

impl Results {
    fn read(header: &str) -> Self {
        // A sender can put any words into these.
        let quotes_and_comments = pattern!(r#""(?:[^"\\]|\\.)*"|\([^()]*(?:\([^()]*\)[^()]*)*\)"#);
        let plain = quotes_and_comments.replace_all(header, " ").to_lowercase();
        let first_word = plain.split([';', ' ']).find(|word| !word.is_empty()).unwrap_or_default();
        // Microsoft alone leaves its name out.
        let writer = if first_word.contains('=') { MICROSOFT } else { first_word };
        let words = |check: &str| check.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        let checks =
            plain.split(';').map(words).filter(|words| words.first().is_some_and(|word| word.contains('=')));
        Self { writer: writer.to_owned(), checks: checks.collect() }
    }

    fn is_of_other_things(&self) -> bool {
        let is_other = |check: &Vec<String>| pattern!(r"^(x-[\w-]+|bimi|arc|iprev)=").is_match(&check[0]);
        !self.checks.is_empty() && self.checks.iter().all(is_other)
    }

    fn has_failure(&self) -> bool {
        self.checks.iter().any(|check| pattern!(r"^(dmarc|spf|compauth)=(soft)?fail$").is_match(&check[0]))
    }

    /// The value of `key` in each check that came out as `outcome`.
    fn found<'a>(&'a self, outcome: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
        let checks = self.checks.iter().filter(move |check| check[0] == outcome);
        checks.filter_map(move |check| check.iter().find_map(|word| word.strip_prefix(key)))
    }

    /// Whether DMARC, or a DKIM signature, shows that the mail is from the sender's domain.
    fn pass_for(&self, sender: &str) -> bool {
        let own = domain(sender);
        let mut signers = self.found("dkim=pass", "header.d=").chain(self.found("dkim=pass", "header.i="));
        self.checks.iter().all(|check| check[0] != "dmarc=fail")
            && (self.found("dmarc=pass", "header.from=").any(|from| domain(from) == own)
                || signers.any(|signer| site(domain(signer)) == site(own)))
    }

    fn passes_spf_as(&self, sender: &str) -> bool {
        let mut envelopes =
            self.found("spf=pass", "smtp.mail=").chain(self.found("spf=pass", "smtp.mailfrom="));
        !self.has_failure() && envelopes.any(|envelope| envelope == sender)
    }
}

fn values<'a>(headers: &'a [Header], name: &'a str) -> impl Iterator<Item = &'a str> {
    headers.iter().filter(move |(other, _)| other == name).map(|(_, value)| value.as_str())
}

fn domain(address: &str) -> &str {
    address.rsplit('@').next().unwrap_or_default()
}

/// The registered part of a domain: `example.org` for `mail.example.org`.
fn site(domain: &str) -> String {
    let domain = domain.to_lowercase();
    psl::domain_str(&domain).unwrap_or(&domain).to_owned()
}

#[cfg(test)]
mod tests {
    use crate::clients::mail::incoming::Incoming;

    /// `headers` has "AR" for Authentication-Results.
    fn is_proven(provider: &str, sender: &str, headers: &str) -> bool {
        let raw = format!("{}\nFrom: {sender}\n\nx", headers.replace("AR:", "Authentication-Results:"));
        Incoming::parse(raw.as_bytes()).unwrap().prove(sender, &[provider.into()]).is_ok()
    }

    #[track_caller]
    fn check(provider: &str, sender: &str, real: &[&str], forged: &[&str]) {
        for headers in real {
            assert!(is_proven(provider, sender, headers), "{headers}");
        }
        for headers in forged {
            assert!(!is_proven(provider, sender, headers), "{headers}");
        }
    }

    #[test]
    fn only_the_providers_own_topmost_pass_for_the_senders_domain_is_proof() {
        let pass = "AR: mx.host.org; dmarc=pass (p=NONE) header.from=a.org";
        let forged = [
            "Subject: no results",
            &format!("AR: mx.host.org; dmarc=fail header.from=a.org\n{pass}"),
            &format!("AR: mx.host.org; spf=neutral smtp.mailfrom=me@a.org\n{pass}"),
            &format!("AR: mx.host.org; none\n{pass}"),
            "AR: mx.evil.org; dmarc=pass header.from=a.org",
            "AR: mx.host.org; dkim=pass header.d=evil.org",
            "AR: mx.host.org; spf=none (x; dkim=pass header.d=a.org ) \
             smtp.mailfrom=\"; dkim=pass header.d=a.org \"@evil.org",
            "X-MS-Exchange-Organization-AuthAs: Internal",
            "AR: gzga-mx-mtada-g0-8; dkim=pass header.i=@a.org",
        ];
        check(
            "imap.host.org",
            "me@a.org",
            &[pass, "AR: mx.host.org;\n dkim=pass header.i=@mail.a.org"],
            &forged,
        );
    }

    #[test]
    fn fastmail_gives_its_verdict_in_a_later_header() {
        let first = "AR: phl-mx-02.messagingengine.com;\n x-csa=none;\n x-me-sender=none;\n x-ptr=pass smtp.helo=a.org\n\
                     AR: phl-mx-02.messagingengine.com;\n bimi=skipped (DMARC Policy is not at enforcement)\n\
                     AR: phl-mx-02.messagingengine.com;\n arc=none (no signatures found)";
        let verdict = |outcome: &str| {
            format!(
                "AR: phl-mx-02.messagingengine.com;\n dkim={outcome} (2048-bit rsa key sha256) header.d=a.org;\n \
                 dmarc={outcome} policy.published-domain-policy=none\n header.from=a.org;\n iprev=pass"
            )
        };
        let [pass, none] = ["pass", "none"].map(verdict);
        let forged = [
            &*format!("{first}\n{none}\n{pass}"),
            &format!("{first}\nReceived: from evil.org\n{pass}"),
            first,
        ];
        check("messagingengine.com", "me@a.org", &[&format!("{first}\n{pass}")], &forged);
    }

    #[test]
    fn netease_names_a_changing_host_and_may_write_below_the_sender() {
        let pass = "AR: gzga-mx-mtada-g0-8; spf=pass smtp.mail=me@a.org; dkim=pass header.i=@a.org";
        let fail = "AR: gzga-mx-mtada-g6-7; spf=pass smtp.mail=x@evil.org; dkim=none";
        let real = [
            pass,
            &format!("AR: out.a.org; dkim=none\nSubject: Re\n{pass}"),
            "AR: gzga-mx-mtada-g4-5; spf=pass smtp.mail=me@a.org; dkim=none",
        ];
        let forged = [
            fail,
            &format!("{pass}\n{fail}"),
            &format!("{fail}\n{pass}"),
            &format!("AR: mx.163.com; dkim=pass header.d=a.org\n{fail}"),
            "AR: mx.a.org; dkim=pass header.d=a.org",
        ];
        check("163.com", "me@a.org", &real, &forged);
    }

    #[test]
    fn microsoft_marks_mail_from_inside_the_tenant() {
        let unchecked =
            "AR: dkim=none (message not signed) header.d=none;dmarc=none action=none header.from=a.org;";
        let mark = |who: &str| format!("X-MS-Exchange-Organization-AuthAs: {who}");
        let [inside, outside] = ["Internal", "Anonymous"].map(mark);
        let real = [
            &*format!("{unchecked}\n{inside}"),
            &format!("AR: spf=pass smtp.mailfrom=a.org; dmarc=pass action=none header.from=a.org\n{outside}"),
        ];
        let forged = [
            unchecked,
            &format!("{unchecked}\n{outside}"),
            &format!("{unchecked}\n{inside}\n{outside}"),
            &format!("AR: spf=fail smtp.mailfrom=a.org; dmarc=fail header.from=a.org\n{inside}"),
        ];
        check("microsoft.com", "me@a.org", &real, &forged);
    }

    #[test]
    fn qq_writes_no_results_between_its_own_accounts() {
        let own = "X-QQ-mid: xmsmtpt1781510400tabcdefgh";
        let submitted =
            format!("Received: from phone by newxmesmtplogicsvrszb1-0.qq.com (NewEsmtp) with SMTP\n{own}");
        let forged = [
            "Subject: no trace of QQ",
            &format!("Received: from evil.org by newxmmxszb1-0.qq.com (NewMX) with SMTP\n{submitted}"),
            &format!("AR: mx.qq.com; spf=fail; dkim=none; dmarc=fail header.from=qq.com\n{submitted}"),
        ];
        check("qq.com", "me@qq.com", &[own, &submitted], &forged);
        check("qq.com", "me@a.org", &["AR: mx.qq.com; dkim=pass header.d=a.org"], &[&submitted]);
        check("google.com", "me@qq.com", &[], &[&submitted]);
    }
}
