//! Background tasks and WebSockets in a browser. A panic cannot be caught there, so whatever would cause one is tried first.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use futures::channel::mpsc::{self, Sender, UnboundedReceiver};
use futures::channel::oneshot;
use futures::future::{Either, select};
use futures::{SinkExt, StreamExt};
use futures_timer::Delay;
use js_sys::{Array, Function, Object, Proxy, Reflect};
use matchbox_socket::{MessageLoopFuture, PeerSignal, RtcIceServerConfig};
use wasm_bindgen::closure::Closure;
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

/// A peer connection that is closed when it is dropped.
struct Closing(RtcPeerConnection);

impl Drop for Closing {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl Closing {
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
                let roles: &[&str] =
                    if matches!(signal, PeerSignal::Offer(_)) { &["actpass"] } else { &["active", "passive"] };
                let stated = Vec::from_iter(sdp.lines().filter_map(|line| line.strip_prefix("a=setup:")));
                if !matches!(stated[..], [role] if roles.contains(&role)) {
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

/// Another member's signals, less those that would make matchbox panic. The first must be the one that is `awaited`, and the
/// rest are candidates.
pub(crate) fn vetted(
    mut signals: UnboundedReceiver<PeerSignal>,
    mut awaited: fn(&PeerSignal) -> bool,
) -> UnboundedReceiver<PeerSignal> {
    let (passed, vetted) = mpsc::unbounded();
    spawn_local(async move {
        let Ok(trial) = RtcPeerConnection::new().map(Closing) else { return };
        while let Some(signal) = signals.next().await {
            if awaited(&signal) && trial.accepts(&signal).await.is_ok() {
                awaited = |signal| matches!(signal, PeerSignal::IceCandidate(_));
                _ = passed.unbounded_send(signal);
            }
        }
    });
    vetted
}

/// Whether the browser takes a STUN or TURN server, and has its answer in good time.
pub(crate) async fn is_usable(server: RtcIceServerConfig) -> Result<bool, String> {
    RtcPeerConnection::new().map(Closing).map_err(|_| "this browser has it turned off".to_owned())?;
    Ok(server.urls.is_empty() || gather_from(server).await.unwrap_or(false))
}

async fn gather_from(RtcIceServerConfig { urls, username, credential }: RtcIceServerConfig) -> Result<bool, JsValue> {
    let server = serde_json::json!({
        "urls": urls,
        "username": username.unwrap_or_default(),
        "credential": credential.unwrap_or_default(),
    });
    let configuration = js_sys::JSON::parse(&serde_json::json!({ "iceServers": [server] }).to_string())?;
    let trial = Closing(RtcPeerConnection::new_with_configuration(configuration.unchecked_ref())?);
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

/// Runs a socket that makes one connection, and closes that when it is dropped.
///
/// matchbox never closes one, and a page may have only 500. It does not hand it out either, so while the socket is polled, the
/// browser's constructor is one that keeps what it makes.
pub(crate) async fn serve(mut socket: MessageLoopFuture) -> Result<(), String> {
    let (global, name, made) = (js_sys::global(), JsValue::from("RTCPeerConnection"), Rc::new(RefCell::new(None)));
    let keeper = made.clone();
    let construct =
        Closure::<dyn Fn(Function, Array) -> Result<JsValue, JsValue>>::new(move |real: Function, arguments: Array| {
            let connection = Reflect::construct(&real, &arguments)?;
            keeper.replace(Some(Closing(connection.clone().unchecked_into())));
            Ok(connection)
        });
    let (real, handler) = (Reflect::get(&global, &name).unwrap_or_default(), Object::new());
    _ = Reflect::set(&handler, &"construct".into(), construct.as_ref());
    let keeping = Proxy::new(&real, &handler);
    let outcome = std::future::poll_fn(|context| {
        if made.borrow().is_some() {
            return socket.as_mut().poll(context);
        }
        _ = Reflect::set(&global, &name, &keeping);
        let poll = socket.as_mut().poll(context);
        _ = Reflect::set(&global, &name, &real);
        poll
    });
    outcome.await.map_err(|cause| cause.to_string())
}
