//! What is printed before and after the match.

use std::time::Duration;

use maul_rollback::Desync;
use serde_json::json;

use crate::options::Options;
use crate::peers::{Peer, TICK_RATE};

pub(crate) fn introduction(options: &Options) -> String {
    let Options { players, latency, jitter, loss, corrupt, .. } = options;
    let damage = if *corrupt > 0.0 { format!(" and damages {corrupt}%") } else { String::new() };
    format!(
        "{players} bots fight for {:.0} s of game time. Each has its own physics world and UDP socket,\n\
         behind a link that takes {latency} ± {jitter} ms each way and loses {loss}% of packets{damage}.",
        f64::from(options.frames) / f64::from(TICK_RATE)
    )
}

pub(crate) struct Summary<'a> {
    pub options: &'a Options,
    pub peers: &'a [Peer],
    pub desync: Option<Desync>,
    pub real_time: Duration,
}

impl Summary<'_> {
    fn frames(&self) -> u32 {
        self.peers[0].session.agreed_frames().0
    }

    fn rollbacks(&self) -> u64 {
        self.peers.iter().map(|peer| peer.session.stats().rollbacks).sum()
    }

    fn deepest_rollback(&self) -> u32 {
        self.peers.iter().map(|peer| peer.session.stats().deepest_rollback).max().unwrap_or(0)
    }

    /// The hash of the last frame, from each peer that reached it.
    fn hashes(&self) -> Vec<String> {
        let finished = self.peers.iter().filter(|peer| peer.session.frame().0 == self.options.frames);
        finished.map(|peer| peer.session.world().hash().to_string()).collect()
    }

    pub(crate) fn json(&self) -> String {
        let backends: Vec<_> = self.peers.iter().map(|peer| peer.session.world().backend().name()).collect();
        let summary = json!({
            "frames": self.frames(),
            "backends": backends,
            "rollbacks": self.rollbacks(),
            "deepest_rollback": self.deepest_rollback(),
            "hashes": self.hashes(),
            "in_sync": self.desync.is_none(),
            "desync": self.desync.as_ref().map(|desync| json!({ "frame": desync.frame.0 })),
        });
        summary.to_string()
    }

    pub(crate) fn text(&self) -> String {
        let mut lines = vec![String::new(), "  player  hits landed  falls  backend  hash of its world".to_owned()];
        for (player, Peer { session, .. }) in self.peers.iter().enumerate() {
            let (fighter, world) = (&session.game().fighters[player], session.world());
            lines.push(format!(
                "  {player:<6}  {:<11}  {:<5}  {:<7}  {}",
                fighter.hits_landed,
                fighter.falls,
                world.backend(),
                world.hash()
            ));
        }
        lines.push(format!(
            "\nA peer guesses the inputs that have not arrived yet. {} times a guess was wrong, and the\n\
             peer rolled its world back, by up to {} frames, and played those frames again.\n",
            self.rollbacks(),
            self.deepest_rollback()
        ));
        lines.push(match &self.desync {
            None => format!(
                "In sync: the peers compared all {} frames, and their hashes matched on every one ({:.2} s).",
                self.frames(),
                self.real_time.as_secs_f64()
            ),
            Some(desync) => format!("OUT OF SYNC: the peers ended frame {} in different states.", desync.frame),
        });
        lines.push(match self.options.tape_path(0) {
            Some(path) => format!("Replay it with: cargo run --release --bin maul -- verify {}", path.display()),
            None => "Try a worse link, and keep the tapes: cargo run --release --bin arena -- --loss 30 --record tapes"
                .to_owned(),
        });
        lines.join("\n")
    }
}
