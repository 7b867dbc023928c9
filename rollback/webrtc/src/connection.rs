//! One WebRTC connection to one member.
//!
//! Each has a matchbox socket of its own, whose signalling stays in this process. So one can fail, or be replaced, without the
//! others, and none depends on the room server once it is open.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use futures::channel::mpsc::{self, UnboundedReceiver, UnboundedSender};
use futures::{FutureExt, StreamExt};
use futures_timer::Delay;
use matchbox_socket::async_trait::async_trait;
use matchbox_socket::{
    PeerEvent, PeerRequest, PeerSignal, PeerState, SignalingError, Signaller, SignallerBuilder, WebRtcSocket,
};

use crate::ice::IceServers;
use crate::platform::{self, Task};
use crate::window::Window;

/// If data comes just as the native library opens a channel, that channel silently turns reliable and ordered. So nothing is
/// sent on the first until the other end has greeted on the second, where that would do no harm.
const DATA: usize = 0;
const GREETINGS: usize = 1;
const GREETING_INTERVAL: Duration = Duration::from_millis(50);
/// Far more than an offer or an answer, and all its candidates.
const MAX_SIGNALS: u32 = 128;
/// How long an open connection that is dropped is kept, to send its last datagrams.
const FLUSH_TIME: Duration = Duration::from_millis(300);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Offerer,
    Answerer,
}

/// matchbox's name for the other end. It is the only one on its socket.
fn other_end() -> matchbox_socket::PeerId {
    matchbox_socket::PeerId(Default::default())
}

struct LocalSignaller {
    must_offer: bool,
    incoming: UnboundedReceiver<PeerSignal>,
    outgoing: UnboundedSender<PeerSignal>,
}

#[cfg_attr(not(target_arch = "wasm32"), async_trait)]
#[cfg_attr(target_arch = "wasm32", async_trait(?Send))]
impl Signaller for LocalSignaller {
    async fn send(&mut self, request: PeerRequest) -> Result<(), SignalingError> {
        if let PeerRequest::Signal { data, .. } = request {
            _ = self.outgoing.unbounded_send(data);
        }
        Ok(())
    }

    async fn next_message(&mut self) -> Result<PeerEvent, SignalingError> {
        if std::mem::take(&mut self.must_offer) {
            return Ok(PeerEvent::NewPeer(other_end()));
        }
        match self.incoming.next().await {
            Some(data) => Ok(PeerEvent::Signal { sender: other_end(), data }),
            None => std::future::pending().await,
        }
    }
}

/// Hands matchbox its one signaller.
struct Handover(Mutex<Option<LocalSignaller>>);

#[cfg_attr(not(target_arch = "wasm32"), async_trait)]
#[cfg_attr(target_arch = "wasm32", async_trait(?Send))]
impl SignallerBuilder for Handover {
    async fn new_signaller(&self, _: Option<u16>, _: String) -> Result<Box<dyn Signaller>, SignalingError> {
        match self.0.lock().unwrap_or_else(PoisonError::into_inner).take() {
            Some(signaller) => Ok(Box::new(signaller)),
            None => Err(SignalingError::UserImplementationError("a connection has one signaller".to_owned())),
        }
    }
}

impl fmt::Debug for Handover {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Handover")
    }
}

/// The socket, and the task that serves it.
struct Pump {
    socket: WebRtcSocket,
    task: Task,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Handshaking,
    /// The channels are open at this end.
    Greeting,
    /// And at the other, `since` then.
    Open {
        since: Duration,
    },
}

pub(crate) struct Connection {
    /// Counts the offerer's tries.
    pub attempt: u32,
    pub made_at: Duration,
    pub window: Window,
    /// `None` once it has ended.
    pump: Option<Pump>,
    phase: Phase,
    greeted_at: Option<Duration>,
    to_matchbox: UnboundedSender<PeerSignal>,
    from_matchbox: UnboundedReceiver<PeerSignal>,
    signals_taken: u32,
}

impl Connection {
    pub(crate) fn new(attempt: u32, side: Side, ice: &IceServers, now: Duration) -> Self {
        let ((to_matchbox, incoming), (outgoing, from_matchbox)) = (mpsc::unbounded(), mpsc::unbounded());
        let awaited: fn(&PeerSignal) -> bool = match side {
            Side::Offerer => |signal| matches!(signal, PeerSignal::Answer(_)),
            Side::Answerer => |signal| matches!(signal, PeerSignal::Offer(_)),
        };
        let signaller = LocalSignaller {
            must_offer: side == Side::Offerer,
            incoming: platform::vetted(incoming, awaited),
            outgoing,
        };
        let (socket, pump) = WebRtcSocket::builder("")
            .signaller_builder(Arc::new(Handover(Mutex::new(Some(signaller)))))
            .signaling_keep_alive_interval(None)
            .ice_server(ice.config())
            .add_unreliable_channel()
            .add_unreliable_channel()
            .build();
        let task = platform::spawn(platform::serve(pump));
        Self {
            attempt,
            made_at: now,
            window: Window::new(now),
            pump: Some(Pump { socket, task }),
            phase: Phase::Handshaking,
            greeted_at: None,
            to_matchbox,
            from_matchbox,
            signals_taken: 0,
        }
    }

    pub(crate) fn take_signal(&mut self, signal: PeerSignal) {
        if self.signals_taken < MAX_SIGNALS {
            self.signals_taken += 1;
            _ = self.to_matchbox.unbounded_send(signal);
        }
    }

    pub(crate) fn next_signal(&mut self) -> Option<PeerSignal> {
        self.from_matchbox.try_recv().ok()
    }

    /// Whether the other end has heard of it.
    pub(crate) fn is_answered(&self) -> bool {
        self.signals_taken > 0
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.pump.is_none()
    }

    pub(crate) fn open_since(&self) -> Option<Duration> {
        if let (Phase::Open { since }, Some(_)) = (self.phase, &self.pump) { Some(since) } else { None }
    }

    /// `None` for about a second after it has opened.
    pub(crate) fn is_relayed(&self) -> Option<bool> {
        self.pump.as_ref()?.socket.is_relayed(other_end())
    }

    /// Why it has ended, if that was by an error or a panic.
    pub(crate) fn failure(&mut self) -> Option<String> {
        (&mut self.pump.as_mut()?.task).now_or_never()?.ok()?.err()
    }

    /// Greets, and keeps the window's acknowledgements going.
    pub(crate) fn update(&mut self, now: Duration) {
        let Some(Pump { socket, .. }) = &mut self.pump else { return };
        match socket.try_update_peers().as_deref() {
            Ok([]) => {}
            Ok([(_, PeerState::Connected)]) => self.phase = Phase::Greeting,
            Ok(_) | Err(_) => return self.pump = None,
        }
        if self.phase == Phase::Handshaking {
            return;
        }
        let greetings = socket.channel_mut(GREETINGS);
        if !greetings.receive().is_empty() {
            self.open(now);
        }
        if !self.window.has_received() && self.greeted_at.is_none_or(|then| now - then >= GREETING_INTERVAL) {
            self.greeted_at = Some(now);
            self.send_on(GREETINGS, vec![0]);
        }
        if self.open_since().is_some() && self.window.is_keepalive_due(now) {
            let packet = self.window.wrap(&[], now);
            self.send_on(DATA, packet);
        }
    }

    fn open(&mut self, now: Duration) {
        if self.phase == Phase::Greeting {
            self.phase = Phase::Open { since: now };
            self.window = Window::new(now);
        }
    }

    fn send_on(&mut self, channel: usize, packet: Vec<u8>) {
        if let Some(pump) = &mut self.pump {
            _ = pump.socket.channel_mut(channel).try_send(packet.into(), other_end());
        }
    }

    /// The connection must be open.
    pub(crate) fn send(&mut self, datagram: &[u8], now: Duration) {
        if self.window.admits(now) {
            let packet = self.window.wrap(datagram, now);
            self.send_on(DATA, packet);
        }
    }

    pub(crate) fn receive(&mut self, now: Duration, mut take: impl FnMut(&[u8])) {
        let Some(pump) = self.pump.as_mut().filter(|_| self.phase != Phase::Handshaking) else { return };
        for (_, packet) in pump.socket.channel_mut(DATA).receive() {
            // The other end sends data only once it has been greeted, and is open itself.
            self.open(now);
            if let Some(datagram @ [_, ..]) = self.window.unwrap(&packet, now) {
                take(datagram);
            }
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let (Phase::Open { .. }, Some(pump)) = (self.phase, self.pump.take()) else { return };
        let (keep, kept) = futures::channel::oneshot::channel::<Task>();
        // The task holds its own handle, so that nothing ends it early.
        let task = platform::spawn(async move {
            Delay::new(FLUSH_TIME).await;
            drop((pump, kept));
            Ok(())
        });
        _ = keep.send(task);
    }
}
