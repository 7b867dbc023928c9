//! Background tasks and WebSockets outside a browser.

use std::any::Any;
use std::panic::AssertUnwindSafe;

use async_tungstenite::tungstenite::Message;
use async_tungstenite::tungstenite::protocol::WebSocketConfig;
use futures::channel::mpsc::{Sender, UnboundedReceiver};
use futures::channel::oneshot;
use futures::future::{Either, select};
use futures::{FutureExt, SinkExt, StreamExt};
use matchbox_socket::{MessageLoopFuture, PeerSignal, RtcIceServerConfig};

use crate::protocol::MAX_MESSAGE_BYTES;

/// How a task has ended. Dropping this ends it.
pub(crate) type Task = oneshot::Receiver<Result<(), String>>;

/// Each has a thread of its own, so that a panic in a dependency ends only that one.
pub(crate) fn spawn(work: impl Future<Output = Result<(), String>> + Send + 'static) -> Task {
    let (mut report, task) = oneshot::channel();
    _ = std::thread::Builder::new().name("maul-webrtc".to_owned()).spawn(move || {
        let work = Box::pin(AssertUnwindSafe(work).catch_unwind());
        let outcome = match futures::executor::block_on(select(work, report.cancellation())) {
            Either::Left((outcome, _)) => outcome.unwrap_or_else(|panic| Err(describe(&*panic))),
            Either::Right(_) => return,
        };
        _ = report.send(outcome);
    });
    task
}

fn describe(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    text.unwrap_or("it panicked").trim_start_matches("called `Result::unwrap()` on an `Err` value: ").to_owned()
}

pub(crate) async fn run_websocket(
    url: String,
    mut to_send: UnboundedReceiver<String>,
    mut received: Sender<String>,
) -> Result<(), String> {
    let limit = Some(2 * MAX_MESSAGE_BYTES);
    let config = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
    let connected = async_tungstenite::smol::connect_async_with_config(url, Some(config)).await;
    let (mut socket, _) = connected.map_err(|cause| cause.to_string())?;
    loop {
        match select(socket.next(), to_send.next()).await {
            Either::Left((Some(Ok(Message::Text(text))), _)) => _ = received.send(text.as_str().to_owned()).await,
            Either::Left((Some(Ok(_)), _)) => {}
            Either::Left((Some(Err(cause)), _)) => return Err(cause.to_string()),
            Either::Right((Some(text), _)) => {
                socket.send(Message::text(text)).await.map_err(|cause| cause.to_string())?
            }
            Either::Left((None, _)) | Either::Right((None, _)) => return Ok(()),
        }
    }
}

/// Another member's signals, less those that would make matchbox panic. Here that ends only their own connection.
pub(crate) fn vetted(
    signals: UnboundedReceiver<PeerSignal>,
    _awaited: fn(&PeerSignal) -> bool,
) -> UnboundedReceiver<PeerSignal> {
    signals
}

/// Whether a STUN or TURN server is worth naming. The native library speaks only UDP, and does not wait for a dead one.
pub(crate) async fn is_usable(server: RtcIceServerConfig) -> Result<bool, String> {
    Ok(server.urls.iter().all(|url| !url.ends_with("=tcp") && !url.starts_with("turns:") && !url.starts_with("stuns:")))
}

/// Runs a socket, whose connection is closed when it is dropped.
pub(crate) async fn serve(socket: MessageLoopFuture) -> Result<(), String> {
    socket.await.map_err(|cause| cause.to_string())
}
