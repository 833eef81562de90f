//! Checks each request before a page sees it, and adds the security headers to each response.

use axum::{
    extract::{Request, State},
    http::{HeaderName, HeaderValue, Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};

use super::site::Site;
use crate::config::Config;

const SECURITY_HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; style-src 'self'; frame-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    ),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-robots-tag", "noindex"),
    ("cache-control", "no-store"),
];

/// Refuses a name that is not ours, which stops DNS rebinding, and a form that another site sent.
pub async fn guard(State(site): State<Site>, request: Request, next: Next) -> Response {
    let names = own_names(&site.config.borrow());
    let is_for_us = header_text(&request, header::HOST).is_some_and(|host| is_among(host, &names));
    let mut response = if !is_for_us {
        let advice = "This host name is not known. Set [web] public_url to it.\n";
        (StatusCode::MISDIRECTED_REQUEST, advice).into_response()
    } else if is_foreign_form(&request, &names) {
        (StatusCode::FORBIDDEN, "This form came from another site.\n").into_response()
    } else {
        next.run(request).await
    };
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// The hosts, with their ports, by which a browser may reach the page.
fn own_names(config: &Config) -> Vec<String> {
    let web = &config.web;
    let port = web.listen.port();
    let public = url::Url::parse(&web.base_url()).map(|url| url.authority().to_owned()).unwrap_or_default();
    vec![
        public,
        web.listen.to_string(),
        format!("localhost:{port}"),
        format!("127.0.0.1:{port}"),
        format!("[::1]:{port}"),
    ]
}

/// The request is a form from another site. A one-click unsubscribe may come from anywhere.
fn is_foreign_form(request: &Request, own_names: &[String]) -> bool {
    if request.method() != Method::POST || request.uri().path().starts_with("/unsubscribe/") {
        return false;
    }
    let Some(origin) = header_text(request, header::ORIGIN) else { return false };
    match origin.split_once("://") {
        Some((_scheme, name)) => !is_among(name, own_names),
        None => true,
    }
}

fn is_among(name: &str, names: &[String]) -> bool {
    names.iter().any(|known| known.eq_ignore_ascii_case(name))
}

fn header_text(request: &Request, name: HeaderName) -> Option<&str> {
    request.headers().get(name)?.to_str().ok()
}
