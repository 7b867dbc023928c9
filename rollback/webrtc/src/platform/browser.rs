//! Background tasks and WebSockets in a browser. A panic cannot be caught there, so whatever would cause one is tried first.

use std::time::Duration;

use futures::channel::mpsc::{self, Sender, UnboundedReceiver};
use futures::channel::oneshot;
use futures::future::{Either, select};
use futures::{SinkExt, StreamExt};
use futures_timer::Delay;
use matchbox_socket::{PeerSignal, RtcIceServerConfig};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{RtcIceCandidateInit, RtcIceGatheringState, RtcPeerConnection, RtcSdpType, RtcSessionDescriptionInit};
use ws_stream_wasm::{WsMessage, WsMeta};

/// matchbox waits until every STUN and TURN server has answered, which for a dead one is 40 s. They get this long.
const PROBE_TIME: Duration = Duration::from_secs(3);
const PROBE_INTERVAL: Duration = Duration::from_millis(20);

/// How a task has ended. Dropping this ends it.
pub(crate) type Task = oneshot::Receiver<Result<(), String>>;

pub(crate) fn spawn(work: impl Future<Output = Result<(), String>> + 'static) -> Task {
    let (mut report, task) = oneshot::channel();
    spawn_local(async move {
        let outcome = match select(Box::pin(work), report.cancellation()).await {
            Either::Left((outcome, _)) => outcome,
            Either::Right(_) => return,
        };
        _ = report.send(outcome);
    });
    task
}

pub(crate) async fn run_websocket(
    url: String,
    mut to_send: UnboundedReceiver<String>,
    mut received: Sender<String>,
) -> Result<(), String> {
    // A browser does not say why.
    let (_, mut socket) = WsMeta::connect(url, None).await.map_err(|_| "the connection failed".to_owned())?;
    loop {
        match select(socket.next(), to_send.next()).await {
            Either::Left((Some(WsMessage::Text(text)), _)) => _ = received.send(text).await,
            Either::Left((Some(_), _)) => {}
            Either::Right((Some(text), _)) => {
                socket.send(WsMessage::Text(text)).await.map_err(|cause| cause.to_string())?
            }
            Either::Left((None, _)) | Either::Right((None, _)) => return Ok(()),
        }
    }
}

/// A peer connection that is only asked what it thinks of something.
struct Trial(RtcPeerConnection);

impl Drop for Trial {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl Trial {
    async fn accepts(&self, signal: &PeerSignal) -> Result<(), JsValue> {
        match signal {
            PeerSignal::Offer(sdp) | PeerSignal::Answer(sdp) => {
                // It must describe the one data section that matchbox has.
                let sections = Vec::from_iter(sdp.lines().filter(|line| line.starts_with("m=")));
                if !matches!(sections[..], [only] if only.starts_with("m=application"))
                    || !sdp.lines().any(|line| line == "a=mid:0")
                {
                    return Err(JsValue::NULL);
                }
                // An answer is tried as an offer, since the trial has made none.
                let offer = RtcSessionDescriptionInit::new(RtcSdpType::Offer);
                offer.set_sdp(
                    &sdp.replace("a=setup:active", "a=setup:actpass").replace("a=setup:passive", "a=setup:actpass"),
                );
                JsFuture::from(self.0.set_remote_description(&offer)).await.map(drop)
            }
            PeerSignal::IceCandidate(json) => {
                let candidate = js_sys::JSON::parse(json)?;
                let candidate = (!candidate.is_null()).then(|| RtcIceCandidateInit::from(candidate));
                JsFuture::from(self.0.add_ice_candidate_with_opt_rtc_ice_candidate_init(candidate.as_ref()))
                    .await
                    .map(drop)
            }
        }
    }
}

/// Another member's signals, less those that would make matchbox panic.
pub(crate) fn vetted(mut signals: UnboundedReceiver<PeerSignal>) -> UnboundedReceiver<PeerSignal> {
    let (passed, vetted) = mpsc::unbounded();
    spawn_local(async move {
        let Ok(trial) = RtcPeerConnection::new().map(Trial) else { return };
        while let Some(signal) = signals.next().await {
            if trial.accepts(&signal).await.is_ok() {
                _ = passed.unbounded_send(signal);
            }
        }
    });
    vetted
}

/// Whether the browser takes a STUN or TURN server, and has its answer in good time.
pub(crate) async fn is_usable(server: RtcIceServerConfig) -> Result<bool, String> {
    RtcPeerConnection::new().map(Trial).map_err(|_| "this browser has it turned off".to_owned())?;
    Ok(server.urls.is_empty() || gather_from(server).await.unwrap_or(false))
}

async fn gather_from(RtcIceServerConfig { urls, username, credential }: RtcIceServerConfig) -> Result<bool, JsValue> {
    let server = serde_json::json!({
        "urls": urls,
        "username": username.unwrap_or_default(),
        "credential": credential.unwrap_or_default(),
    });
    let configuration = js_sys::JSON::parse(&serde_json::json!({ "iceServers": [server] }).to_string())?;
    let trial = Trial(RtcPeerConnection::new_with_configuration(configuration.unchecked_ref())?);
    trial.0.create_data_channel("trial");
    let offer = JsFuture::from(trial.0.create_offer()).await?;
    JsFuture::from(trial.0.set_local_description(offer.unchecked_ref())).await?;
    // A hidden tab's timers are slow, so it goes by the clock.
    let deadline = js_sys::Date::now() + PROBE_TIME.as_millis() as f64;
    while trial.0.ice_gathering_state() != RtcIceGatheringState::Complete && js_sys::Date::now() < deadline {
        Delay::new(PROBE_INTERVAL).await;
    }
    Ok(trial.0.ice_gathering_state() == RtcIceGatheringState::Complete)
}

/// Whether a handshake must be left to finish, where it is no longer needed. matchbox panics if a channel opens after that
/// has been dropped.
pub(crate) const MUST_FINISH_HANDSHAKES: bool = true;
