//! What a game and the room server say to each other: JSON, on a WebSocket at `/new` or `/room/CODE`.
//! `docs/room-server.md` has the table of messages.

use serde::{Deserialize, Serialize};

use crate::RoomCode;

pub const VERSION: u32 = 1;
/// A browser's offer takes a kilobyte or two.
pub const MAX_MESSAGE_BYTES: usize = 1 << 14;

/// A hash of the member's token. So only that member can have it, also after the server has started again.
pub type MemberKey = [u8; 16];

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Always the first. Every version keeps its name and its `version`.
    Enter {
        version: u32,
        token: [u8; 16],
        may_create: bool,
    },
    /// For another member. The server does not read `data`.
    Signal {
        to: MemberKey,
        data: String,
    },
    Ping,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    Welcome {
        code: RoomCode,
        me: MemberKey,
        others: Vec<MemberKey>,
        turn: Option<Credentials>,
    },
    /// It has come, or come back.
    Joined(MemberKey),
    Left(MemberKey),
    Signal {
        from: MemberKey,
        data: String,
    },
    /// With fresh credentials, once the last are half spent.
    Pong {
        turn: Option<Credentials>,
    },
    /// Always the last.
    Refused(Refusal),
}

/// For a TURN server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Credentials {
    pub username: String,
    pub password: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    Version,
    BadCode,
    NoSuchRoom,
    RoomFull,
    ServerFull,
    TooManyAttempts,
    TooManyConnections,
    TooManyMessages,
    MessageTooLong,
    BadMessage,
    Idle,
    /// One of a later release.
    #[serde(other)]
    Unknown,
}

pub fn to_json(message: &impl Serialize) -> String {
    serde_json::to_string(message).expect("a message is plain data")
}
