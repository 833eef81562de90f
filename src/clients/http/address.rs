//! The rule for where a stranger's link may lead.

use std::{fmt, net::SocketAddr};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::Url;

use crate::text::hosts::{has_public_host, is_public};

#[derive(Debug)]
pub struct Refused(&'static str);

const PRIVATE: Refused =
    Refused("it leads to a private address; if that is meant, add the address as a source");

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "refused: {}", self.0)
    }
}

impl std::error::Error for Refused {}

/// What can be told before DNS. A literal address never reaches the resolver, so it is checked here.
pub fn check_host(url: &Url) -> Result<(), Refused> {
    if !matches!(url.scheme(), "http" | "https") {
        return Err(Refused("only http and https links are followed"));
    }
    if has_public_host(url) { Ok(()) } else { Err(PRIVATE) }
}

/// Hands the client only public addresses, so the address that was checked is the one that is used.
pub struct PublicOnly;

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let public: Vec<SocketAddr> = found.filter(|address| is_public(address.ip())).collect();
            if public.is_empty() { Err(PRIVATE.into()) } else { Ok(Box::new(public.into_iter()) as Addrs) }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(link: &str) -> bool {
        check_host(&link.parse().unwrap()).is_ok()
    }

    #[test]
    fn no_spelling_of_a_private_address_passes() {
        let hosts = "127.0.0.1 2130706433 0x7f.1 0.0.0.0 10.1.2.3 172.31.0.1 192.168.1.1 \
                     169.254.169.254 100.100.100.200 224.0.0.1 \
                     [::1] [::] [fe80::1] [fd00::1] [::ffff:10.0.0.1] [64:ff9b::7f00:1] [2002:a00:1::] \
                     localhost LOCALHOST. a.localhost printer.local intranet";
        for host in hosts.split(' ') {
            assert!(!passes(&format!("http://{host}/")), "{host}");
        }
        assert!(!passes("file:///etc/passwd") && !passes("ftp://example.org/"));
    }

    #[test]
    fn public_addresses_pass() {
        for host in ["example.org", "8.8.8.8", "172.32.0.1", "[2606:4700::1111]", "[64:ff9b::808:808]"] {
            assert!(passes(&format!("https://{host}/")), "{host}");
        }
    }

    #[tokio::test]
    async fn a_name_that_resolves_to_loopback_is_refused() {
        let error = PublicOnly.resolve("localhost".parse().unwrap()).await.err().unwrap();
        assert!(error.is::<Refused>());
    }
}
