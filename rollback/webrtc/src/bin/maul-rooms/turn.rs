//! Credentials that a TURN server accepts until they expire, by the scheme of coturn's `use-auth-secret`.

use std::path::Path;
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use maul_webrtc::protocol::{Credentials, MemberKey};
use ring::hmac;

pub(crate) struct TurnSecret {
    key: hmac::Key,
    pub lifetime: Duration,
}

impl TurnSecret {
    pub(crate) fn read(path: &Path, lifetime: Duration) -> Result<Self, String> {
        let text = std::fs::read_to_string(path).map_err(|cause| format!("{}: {cause}", path.display()))?;
        let secret = text.trim_start_matches('\u{feff}').trim();
        if secret.is_empty() || secret.lines().count() > 1 {
            return Err(format!("{}: it must hold the secret alone, on one line", path.display()));
        }
        Ok(Self { key: hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, secret.as_bytes()), lifetime })
    }

    /// The name is the time of expiry and the member, by which coturn counts its quota. The password is the name's signature.
    pub(crate) fn credentials_for(&self, member: MemberKey) -> Credentials {
        let expiry = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default() + self.lifetime;
        let username = format!("{}:{:032x}", expiry.as_secs(), u128::from_be_bytes(member));
        Credentials { password: BASE64_STANDARD.encode(hmac::sign(&self.key, username.as_bytes())), username }
    }
}
