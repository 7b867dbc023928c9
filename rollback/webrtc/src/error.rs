//! Why a room could not be entered.

use crate::RoomCode;
use crate::protocol::Refusal;

/// Why a room could not be entered. Each prints as a sentence for the player.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The address of the room server, or of a STUN or TURN server, cannot be right.
    #[error("{url:?} is not a usable address: {cause}")]
    #[non_exhaustive]
    BadUrl {
        /// As it was given, less any password.
        url: String,
        /// What is wrong with it.
        cause: &'static str,
    },
    /// What was typed cannot be a room code.
    #[error("a room code has 1 to 32 letters and digits, such as BCDF-GHJK. Check it and type it again")]
    BadCode,
    /// The room server has not answered.
    #[error("the room server at {url} cannot be reached: {cause}. Check your connection, or try again later")]
    #[non_exhaustive]
    NoServer {
        /// Its address.
        url: String,
        /// What went wrong.
        cause: String,
    },
    /// Nobody is in a room with that code.
    #[error("there is no room {0}. Check the code, and that your friend is still in the room")]
    NoSuchRoom(RoomCode),
    /// The room has as many members as the server allows.
    #[error("the room is full. Wait for someone to leave, or make another")]
    RoomFull,
    /// The server has as many rooms as it allows.
    #[error("the room server is full. Try again later")]
    ServerFull,
    /// This address has called the server too often, or has too many connections to it.
    #[error("the room server has had too many attempts from your network. Wait a minute, and try again")]
    TooManyAttempts,
    /// The server does not understand this release.
    #[error("the room server and the game are of different versions. Update the game")]
    ServerVersion,
    /// Nobody else came for so long that the server has closed the room.
    #[error("the room was closed, because nobody came. Make another")]
    Idle,
    /// The game names a TURN server, but has no credentials for it.
    #[error("the relay needs credentials, and the room server gives none. Its operator must set `--turn-secret-file`")]
    NoRelayCredentials,
    /// There are others in the room, but no connection to them has come about.
    #[error("there is no path to the other players. {}", if *has_relay { NO_UDP } else { NO_RELAY })]
    #[non_exhaustive]
    NoPath {
        /// Whether a TURN server was tried too.
        has_relay: bool,
    },
    /// Some in the room have been reached, but its host has not.
    #[error("the host of the room does not answer. Try again, or make another room")]
    NoHost,
    /// WebRTC does not work on this machine, as when it has no network at all.
    #[error("WebRTC cannot start on this machine: {0}. Check that it is connected to a network")]
    WebRtc(String),
    /// The lobby has failed, or has turned this member away.
    #[error(transparent)]
    Lobby(#[from] maul_rollback::Error),
}

const NO_UDP: &str = "The relay cannot be reached either, so a firewall may be blocking UDP. Try another network";
const NO_RELAY: &str =
    "The routers between you need a relay, and the game names none that answers. Try another network";

impl Error {
    pub(crate) fn refused(refusal: Refusal, code: Option<&RoomCode>) -> Self {
        match (refusal, code) {
            (Refusal::NoSuchRoom, Some(code)) => Self::NoSuchRoom(code.clone()),
            (Refusal::NoSuchRoom | Refusal::BadCode, _) => Self::BadCode,
            (Refusal::RoomFull, _) => Self::RoomFull,
            (Refusal::ServerFull, _) => Self::ServerFull,
            (Refusal::TooManyAttempts | Refusal::TooManyConnections | Refusal::TooManyMessages, _) => {
                Self::TooManyAttempts
            }
            (Refusal::Idle, _) => Self::Idle,
            (Refusal::Version | Refusal::BadMessage | Refusal::MessageTooLong | Refusal::Unknown, _) => {
                Self::ServerVersion
            }
        }
    }
}
