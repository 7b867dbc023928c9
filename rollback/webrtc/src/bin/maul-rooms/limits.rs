//! How much one caller may ask of the server.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::time::{Duration, Instant};

use maul_webrtc::protocol::Refusal;

const MINUTE: Duration = Duration::from_secs(60);
/// The most addresses that are kept track of. Further ones wait until some are forgotten.
const MAX_ADDRESSES: usize = 1 << 18;

/// Lets something be spent at a steady rate, and saved up for a while.
pub(crate) struct Allowance {
    /// When all that has been spent would have been, at that rate.
    spent_until: Instant,
}

impl Allowance {
    pub(crate) fn new() -> Self {
        Self { spent_until: Instant::now() }
    }

    /// `cost` is the time in which it is earned. Returns false, and spends nothing, if that is more than is saved.
    pub(crate) fn spend(&mut self, cost: Duration, saving: Duration) -> bool {
        let now = Instant::now();
        let spent_until = self.spent_until.max(now) + cost;
        let is_saved = spent_until <= now + saving;
        if is_saved {
            self.spent_until = spent_until;
        }
        is_saved
    }
}

struct Caller {
    attempts: Allowance,
    connections: u32,
}

pub(crate) struct Callers {
    by_network: HashMap<IpAddr, Caller>,
    attempts_per_minute: u32,
    max_connections: u32,
}

/// One household has a whole /64 of IPv6.
fn network_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        ipv4 => ipv4,
    }
}

impl Callers {
    pub(crate) fn new(attempts_per_minute: u32, max_connections: u32) -> Self {
        Self { by_network: HashMap::new(), attempts_per_minute, max_connections }
    }

    /// Counts a connection, which must be [released](Self::release), unless it is refused.
    pub(crate) fn admit(&mut self, address: IpAddr) -> Result<(), Refusal> {
        let network = network_of(address);
        if self.by_network.len() >= MAX_ADDRESSES && !self.by_network.contains_key(&network) {
            return Err(Refusal::ServerFull);
        }
        let caller =
            self.by_network.entry(network).or_insert_with(|| Caller { attempts: Allowance::new(), connections: 0 });
        if !caller.attempts.spend(MINUTE / self.attempts_per_minute, MINUTE) {
            return Err(Refusal::TooManyAttempts);
        }
        if caller.connections >= self.max_connections {
            return Err(Refusal::TooManyConnections);
        }
        caller.connections += 1;
        Ok(())
    }

    pub(crate) fn release(&mut self, address: IpAddr) {
        if let Some(caller) = self.by_network.get_mut(&network_of(address)) {
            caller.connections -= 1;
        }
    }

    /// Forgets those who are as if they had never called.
    pub(crate) fn sweep(&mut self) {
        let now = Instant::now();
        self.by_network.retain(|_, caller| caller.connections > 0 || caller.attempts.spent_until > now);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_addresses_of_one_ipv6_network_share_their_attempts() {
        let mut callers = Callers::new(2, 64);
        let addresses =
            ["2001:db8::1", "2001:db8::2", "2001:db8::3", "2001:db8:0:1::1", "::ffff:192.0.2.1", "::ffff:192.0.2.2"];
        let admitted = addresses.map(|address| callers.admit(address.parse().unwrap()).is_ok());
        assert_eq!(admitted, [true, true, false, true, true, true]);
    }
}
