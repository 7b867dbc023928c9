//! The STUN and TURN servers that a game names. WebRTC libraries panic on a malformed one, so each is checked here.

use matchbox_socket::RtcIceServerConfig;

use crate::Error;
use crate::protocol::Credentials;

#[derive(Clone, Debug, Default)]
pub(crate) struct IceServers {
    pub urls: Vec<String>,
    /// They all share these.
    pub credentials: Option<Credentials>,
}

fn is_relay(url: &str) -> bool {
    url.starts_with("turn")
}

impl IceServers {
    /// Adds `scheme:[user:password@]host[:port][?transport=udp|tcp]`.
    pub(crate) fn add(&mut self, given: &str) -> Result<(), Error> {
        let (scheme, rest) = given.trim().split_once(':').unwrap_or((given, ""));
        let (scheme, rest) = (scheme.to_ascii_lowercase(), rest.trim_start_matches('/'));
        let (user, place) = rest.rsplit_once('@').unwrap_or(("", rest));
        let (authority, query) = place.split_once('?').unwrap_or((place, ""));
        let url = format!("{scheme}:{place}");
        let refuse = |cause| Err(Error::BadUrl { url: url.trim_end_matches(':').to_owned(), cause });
        if !["stun", "stuns", "turn", "turns"].contains(&scheme.as_str()) {
            return refuse("it must look like stun:example.com:3478 or turn:example.com:3478");
        }
        if let Err(cause) = check_authority(authority) {
            return refuse(cause);
        }
        if place.contains('?') && !(is_relay(&url) && ["transport=udp", "transport=tcp"].contains(&query)) {
            return refuse("only a TURN server takes a query, which is transport=udp or transport=tcp");
        }
        if !user.is_empty() {
            let Some((username, password)) = user.rsplit_once(':') else {
                return refuse("its user has no password");
            };
            let credentials = Credentials { username: username.to_owned(), password: password.to_owned() };
            if *self.credentials.get_or_insert_with(|| credentials.clone()) != credentials {
                return refuse("all TURN servers must share one user and password");
            }
        }
        self.urls.push(url);
        Ok(())
    }

    pub(crate) fn has_relay(&self) -> bool {
        self.urls.iter().any(|url| is_relay(url))
    }

    /// Never matchbox's default, which names public servers.
    pub(crate) fn config(&self) -> RtcIceServerConfig {
        let (username, credential) = self.credentials.clone().map(|given| (given.username, given.password)).unzip();
        let urls = self.urls.iter().filter(|url| username.is_some() || !is_relay(url)).cloned().collect();
        RtcIceServerConfig { urls, username, credential }
    }
}

/// For a host and perhaps a port.
pub(crate) fn check_authority(authority: &str) -> Result<(), &'static str> {
    let parsed = authority.parse::<http::uri::Authority>().map_err(|_| "it names no host")?;
    let is_name = |host: &str| {
        !host.is_empty() && host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte))
    };
    let is_ipv6 = |host: &str| host.trim_matches(['[', ']']).parse::<std::net::Ipv6Addr>().is_ok();
    if !is_name(parsed.host()) && !is_ipv6(parsed.host()) {
        return Err("it names no host");
    }
    let has_port = authority.len() > parsed.host().len();
    if has_port && parsed.port_u16().is_none_or(|port| port == 0) {
        Err("its port must be from 1 to 65535")
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_tidied_or_refused_and_no_password_is_shown() {
        let mut servers = IceServers::default();
        for url in [" STUN://example.com:3478\n", "stun:[2001:db8::1]", "turn:1:me:secret@192.0.2.1?transport=udp"] {
            servers.add(url).unwrap();
        }
        let config = servers.config();
        assert_eq!(config.urls, ["stun:example.com:3478", "stun:[2001:db8::1]", "turn:192.0.2.1?transport=udp"]);
        assert_eq!((config.username.as_deref(), config.credential.as_deref()), (Some("1:me"), Some("secret")));
        let bad = [
            "",
            "example.com:3478",
            "stun:",
            "stun:a b",
            "stun:a:0",
            "stun:a:99999",
            "stun:a/b",
            "stun:a?transport=udp",
        ];
        for url in bad.into_iter().chain(["turn:a?", "turn:you:secret@a", "turn:secret@a", "stun:[1]"]) {
            assert!(!servers.add(url).unwrap_err().to_string().contains("secret"), "{url}");
        }
        assert!(IceServers::default().config().urls.is_empty());
    }
}
