//! Finds out whether WebRTC works here, and which STUN and TURN servers are of use, before anyone is waiting for it.

use futures::FutureExt;
use futures::channel::oneshot;
use matchbox_socket::RtcIceServerConfig;

use crate::Error;
use crate::connection::{Connection, Side};
use crate::ice::IceServers;
use crate::platform::{self, Task};

pub(crate) struct Preflight {
    task: Task,
    usable: oneshot::Receiver<Vec<String>>,
    /// Natively, one that is offered to nobody. It is `None` once it has made its offer.
    trial: Option<Connection>,
}

impl Preflight {
    pub(crate) fn start(ice: &IceServers) -> Self {
        let (config, (report, usable)) = (ice.config(), oneshot::channel());
        let task = platform::spawn(async move {
            platform::is_usable(IceServers::default().config()).await?;
            let probe =
                |url: &String| platform::is_usable(RtcIceServerConfig { urls: vec![url.clone()], ..config.clone() });
            let verdicts = futures::future::try_join_all(config.urls.iter().map(probe)).await?;
            _ = report.send(
                config
                    .urls
                    .iter()
                    .zip(verdicts)
                    .filter(|&(_, is_usable)| is_usable)
                    .map(|(url, _)| url.clone())
                    .collect(),
            );
            Ok(())
        });
        let trial = (!cfg!(target_arch = "wasm32"))
            .then(|| Connection::new(0, Side::Offerer, &IceServers::default(), <_>::default()));
        Self { task, usable, trial }
    }

    /// The addresses of the servers to use, once they are known.
    pub(crate) fn poll(&mut self) -> Result<Option<Vec<String>>, Error> {
        if let Some(trial) = &mut self.trial {
            if let Some(cause) = trial.failure() {
                return Err(Error::WebRtc(cause));
            }
            if trial.next_signal().is_none() {
                return Ok(None);
            }
            self.trial = None;
        }
        match (&mut self.task).now_or_never() {
            Some(Ok(Err(cause))) => Err(Error::WebRtc(cause)),
            Some(_) => Ok(Some(self.usable.try_recv().ok().flatten().unwrap_or_default())),
            None => Ok(None),
        }
    }
}
