//! What the server answers over HTTP.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{ConnectInfo, Path};
use axum::http::HeaderMap;
use axum::response::Response;
use axum::routing::get;
use axum::{Extension, Json, Router};
use futures::stream::SplitSink;
use futures::{SinkExt, StreamExt};
use matchbox_signaling::{SignalingTopology, WsStateMeta};
use maul_webrtc::protocol::MAX_MESSAGE_BYTES;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;
use tower_http::services::ServeDir;

use crate::rooms::Server;
use crate::visit::{Origin, RoomTopology, turn_away};

const READ_BUFFER_BYTES: usize = 1 << 11;
/// A member that takes longer to read a message, or falls so far behind, is given up.
const WRITE_TIME: Duration = Duration::from_secs(10);
const MAX_UNREAD_MESSAGES: usize = 1024;
/// A socket that is closed with something unread is reset, and its last words are lost. So it is kept a little longer.
const LINGER: Duration = Duration::from_secs(1);

/// matchbox's signal that the server is shutting down.
type Shutdown = watch::Receiver<bool>;

pub(crate) fn add(router: Router) -> Router {
    router.route("/health", get(health)).route("/new", get(upgrade)).route("/room/{code}", get(upgrade))
}

/// The files come before matchbox's own routes, which match any short path.
pub(crate) fn with_page(router: Router, folder: Option<PathBuf>) -> Router {
    let Some(folder) = folder else { return router };
    Router::new().fallback_service(ServeDir::new(folder).fallback(router))
}

async fn health(Extension(server): Extension<Server>) -> Json<Value> {
    let (rooms, members) = server.census();
    Json(json!({ "ok": true, "rooms": rooms, "members": members }))
}

/// The entry that the proxy itself has added. The earlier ones are the caller's own word.
fn forwarded_for(headers: &HeaderMap) -> Option<IpAddr> {
    headers.get_all("x-forwarded-for").iter().next_back()?.to_str().ok()?.rsplit(',').next()?.trim().parse().ok()
}

async fn upgrade(
    socket: WebSocketUpgrade,
    code: Option<Path<String>>,
    headers: HeaderMap,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    Extension(server): Extension<Server>,
    Extension(shutdown): Extension<Shutdown>,
) -> Response {
    let forwarded = if server.options().behind_proxy { forwarded_for(&headers) } else { None };
    let (address, room) = (forwarded.unwrap_or(peer.ip()), code.map(|code| code.0).unwrap_or_default());
    let socket = socket.read_buffer_size(READ_BUFFER_BYTES).write_buffer_size(0);
    let socket = socket.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES);
    socket.on_upgrade(move |socket| attend(socket, server, address, room, shutdown))
}

/// A refusal comes on the socket, since a browser cannot read the answer to a failed upgrade.
async fn attend(socket: WebSocket, server: Server, address: IpAddr, room: String, mut shutdown: Shutdown) {
    let ((mut sink, receiver), (sender, mut outbox)) = (socket.split(), mpsc::unbounded_channel());
    let admission = server.callers().admit(address);
    match admission {
        Ok(()) => {
            let (peer_id, callbacks) = (matchbox_socket::PeerId(<_>::default()), Origin(Some(address)));
            let meta = WsStateMeta { room, peer_id, sender, receiver, callbacks, state: server.clone() };
            tokio::select! {
                () = RoomTopology::state_machine(meta) => {}
                () = write(&mut sink, &mut outbox) => {}
                _ = shutdown.wait_for(|&is_shutting_down| is_shutting_down) => {}
            }
            server.callers().release(address);
        }
        Err(refusal) => turn_away(&sender, Some(address), refusal),
    }
    outbox.close();
    write(&mut sink, &mut outbox).await;
    _ = timeout(LINGER, sink.close()).await;
    tokio::time::sleep(LINGER).await;
}

/// Until the last message, or until the member is given up.
async fn write(
    sink: &mut SplitSink<WebSocket, Message>,
    outbox: &mut mpsc::UnboundedReceiver<Result<Message, axum::Error>>,
) {
    while let Some(Ok(message)) = outbox.recv().await {
        let is_last = matches!(message, Message::Close(_));
        if is_last
            || outbox.len() > MAX_UNREAD_MESSAGES
            || !matches!(timeout(WRITE_TIME, sink.send(message)).await, Ok(Ok(())))
        {
            return;
        }
    }
}
