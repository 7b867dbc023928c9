//! One member's stay, from its first message to its last.

use std::net::IpAddr;
use std::time::{Duration, Instant};

use axum::extract::ws::{Message, WebSocket};
use futures::StreamExt;
use futures::stream::SplitStream;
use matchbox_signaling::common_logic::{SignalingChannel, try_send};
use matchbox_signaling::{SignalingCallbacks, SignalingTopology, WsStateMeta};
use matchbox_socket::async_trait::async_trait;
use maul_webrtc::RoomCode;
use maul_webrtc::protocol::{MemberKey, Notice, Refusal, Request, VERSION};
use ring::digest;
use tokio::time::timeout;

use crate::limits::Allowance;
use crate::rooms::{Entry, Server, refuse, tell};

/// For the first message.
const ENTRY_TIME: Duration = Duration::from_secs(10);
/// A member is pinged after so much silence, and given up after as much again. A WebSocket answers by itself.
const QUIET: Duration = Duration::from_secs(20);
/// A member may send 32 KiB a second, and save up for eight. Each message counts for at least this many bytes.
const BYTES_PER_SECOND: u32 = 1 << 15;
const SAVING: Duration = Duration::from_secs(8);
const LEAST_COST: usize = 256;

/// Where a connection comes from. matchbox calls this slot its callbacks.
#[derive(Clone, Default)]
pub(crate) struct Origin(pub Option<IpAddr>);

impl SignalingCallbacks for Origin {}

/// Every member of a room can signal to every other. A `room` that is empty asks for a new one.
pub(crate) struct RoomTopology;

#[async_trait]
impl SignalingTopology<Origin, Server> for RoomTopology {
    async fn state_machine(meta: WsStateMeta<Origin, Server>) {
        let WsStateMeta { room, sender, receiver, callbacks: Origin(address), state, .. } = meta;
        let mut visit = Visit { server: state, sender, receiver, allowance: Allowance::new(), code: None };
        if let Err(refusal) = visit.run(&room).await {
            turn_away(&visit.sender, address, refusal);
        }
    }
}

pub(crate) fn turn_away(channel: &SignalingChannel, address: Option<IpAddr>, refusal: Refusal) {
    tracing::warn!(address = address.map(tracing::field::display), "refused: {refusal:?}");
    refuse(channel, refusal);
}

struct Visit {
    server: Server,
    sender: SignalingChannel,
    receiver: SplitStream<WebSocket>,
    allowance: Allowance,
    /// Once it is in.
    code: Option<RoomCode>,
}

impl Drop for Visit {
    fn drop(&mut self) {
        if let Some(code) = &self.code {
            self.server.leave(code, &self.sender);
        }
    }
}

fn key_of(token: &[u8]) -> MemberKey {
    let digest = digest::digest(&digest::SHA256, token);
    std::array::from_fn(|place| digest.as_ref()[place])
}

/// A first message of another version may have any other fields.
fn parse_entry(text: &str) -> Result<(MemberKey, bool), Refusal> {
    let message: serde_json::Value = serde_json::from_str(text).map_err(|_| Refusal::BadMessage)?;
    if message["enter"]["version"].as_u64().is_some_and(|version| version != u64::from(VERSION)) {
        return Err(Refusal::Version);
    }
    match serde_json::from_value(message) {
        Ok(Request::Enter { token, may_create, .. }) => Ok((key_of(&token), may_create)),
        _ => Err(Refusal::BadMessage),
    }
}

impl Visit {
    async fn run(&mut self, room: &str) -> Result<(), Refusal> {
        let Some(first) = timeout(ENTRY_TIME, self.next_text()).await.unwrap_or(Ok(None))? else { return Ok(()) };
        let (member, may_create) = parse_entry(&first)?;
        let code = if room.is_empty() { None } else { Some(room.parse().map_err(|_| Refusal::BadCode)?) };
        let code = self.code.insert(self.server.enter(Entry { code, member, may_create }, &self.sender)?).clone();
        let mut credited_at = Instant::now();
        while let Some(text) = self.next_text().await? {
            match serde_json::from_str(&text) {
                Ok(Request::Signal { to, data }) => self.server.pass_on(&code, &self.sender, to, data),
                Ok(Request::Ping) => {
                    let mut turn = None;
                    if self.server.turn().is_some_and(|secret| credited_at.elapsed() > secret.lifetime / 2) {
                        credited_at = Instant::now();
                        turn = self.server.credentials_for(member);
                    }
                    tell(&self.sender, &Notice::Pong { turn });
                }
                Ok(Request::Enter { .. }) | Err(_) => return Err(Refusal::BadMessage),
            }
        }
        Ok(())
    }

    /// `None` once the member has gone.
    async fn next_text(&mut self) -> Result<Option<String>, Refusal> {
        let mut is_pinged = false;
        loop {
            let message = match timeout(QUIET, self.receiver.next()).await {
                Ok(Some(Ok(message))) => message,
                // axum has no other way to tell.
                Ok(Some(Err(error))) if error.to_string().contains("too long") => return Err(Refusal::MessageTooLong),
                Err(_) if !is_pinged => {
                    is_pinged = true;
                    _ = try_send(&self.sender, Message::Ping(<_>::default()));
                    continue;
                }
                Ok(None | Some(Err(_))) | Err(_) => return Ok(None),
            };
            is_pinged = false;
            let bytes = message.to_text().map_or(0, str::len).max(LEAST_COST);
            if !self.allowance.spend(Duration::from_secs(bytes as u64) / BYTES_PER_SECOND, SAVING) {
                return Err(Refusal::TooManyMessages);
            }
            match message {
                Message::Text(text) => return Ok(Some(text.as_str().to_owned())),
                Message::Binary(_) => return Err(Refusal::BadMessage),
                Message::Close(_) => return Ok(None),
                Message::Ping(_) | Message::Pong(_) => {}
            }
        }
    }
}
