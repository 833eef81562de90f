//! The rule for where a stranger's link may lead.

use std::{
    fmt,
    net::{IpAddr, Ipv4Addr, SocketAddr},
};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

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
    let public = match url.host() {
        Some(Host::Ipv4(address)) => is_public(address.into()),
        Some(Host::Ipv6(address)) => is_public(address.into()),
        Some(Host::Domain(name)) => {
            match name.trim_end_matches('.').rsplit_once('.') {
                Some((_, last)) => !matches!(last, "localhost" | "local" | "internal"),
                // A name without a dot is one of the local network.
                None => false,
            }
        }
        None => false,
    };
    if public { Ok(()) } else { Err(PRIVATE) }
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

/// False for loopback, private, shared, link-local, multicast, and ranges kept for tests and documents.
fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(v4) => !matches!(
            v4.octets(),
            [0 | 10 | 127 | 224..=255, ..]
                | [100, 64..=127, ..]
                | [169, 254, ..]
                | [172, 16..=31, ..]
                | [192, 168, ..]
                | [192, 0, 0 | 2, _]
                | [198, 18 | 19, ..]
                | [198, 51, 100, _]
                | [203, 0, 113, _]
        ),
        IpAddr::V6(v6) => match v6.segments() {
            // NAT64 and 6to4 carry an IPv4 address, which decides.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                is_public(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into())
            }
            [0x2001, 0 | 0xdb8, ..] => false,
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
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
