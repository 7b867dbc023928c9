//! What is printed before and after the match.

use std::collections::BTreeMap;
use std::time::Duration;

use maul_rollback::Desync;
use serde_json::{Value, json};

use crate::game::TICK_RATE;
use crate::options::Options;
use crate::peer::Peer;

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
    pub peers: Vec<&'a Peer>,
    /// With `--room`, what there is to say about that.
    pub room: Option<Value>,
    pub real_time: Duration,
}

impl Summary<'_> {
    fn frames(&self) -> u32 {
        self.peers.iter().map(|peer| peer.session.agreed_frames().0).max().unwrap_or(0)
    }

    /// The fullest report: a spectator's has no other side.
    fn desync(&self) -> Option<&Desync> {
        self.peers.iter().filter_map(|peer| peer.desync.as_ref()).min_by_key(|desync| desync.difference.is_none())
    }

    pub(crate) fn is_in_sync(&self) -> bool {
        self.desync().is_none() && self.hashes().windows(2).all(|pair| pair[0] == pair[1])
    }

    fn rollbacks(&self) -> u64 {
        self.peers.iter().map(|peer| peer.session.stats().rollbacks).sum()
    }

    fn deepest_rollback(&self) -> u32 {
        self.peers.iter().map(|peer| peer.session.stats().deepest_rollback).max().unwrap_or(0)
    }

    /// The most that a peer sent, on average, in a second of the match.
    fn bytes_per_second(&self) -> u64 {
        let most = self.peers.iter().map(|peer| peer.session.stats().bytes_sent).max().unwrap_or(0);
        most * u64::from(TICK_RATE) / u64::from(self.frames().max(1))
    }

    /// The hash of the last frame, from each peer that reached it.
    fn hashes(&self) -> Vec<String> {
        let finished = self.peers.iter().filter(|peer| peer.has_finished);
        finished.map(|peer| peer.session.world().hash().to_string()).collect()
    }

    /// That of the peer that saw most.
    fn tally(&self) -> BTreeMap<&'static str, u32> {
        self.peers
            .iter()
            .map(|peer| &peer.tally)
            .max_by_key(|tally| tally.values().sum::<u32>())
            .cloned()
            .unwrap_or_default()
    }

    fn players(&self) -> impl Iterator<Item = &Peer> {
        self.peers.iter().copied().filter(|peer| peer.session.local_players().next().is_some())
    }

    pub(crate) fn json(&self) -> String {
        let backends: Vec<_> = self.players().map(|peer| peer.session.world().backend().name()).collect();
        let summary = json!({
            "frames": self.frames(),
            "backends": backends,
            "rollbacks": self.rollbacks(),
            "deepest_rollback": self.deepest_rollback(),
            "hashes": self.hashes(),
            "in_sync": self.is_in_sync(),
            "desync": self.desync().map(|desync| match &desync.difference {
                Some(difference) => json!(difference),
                None => json!({ "frame": desync.frame }),
            }),
            "bytes_per_second": self.bytes_per_second(),
            "tally": self.tally(),
            "room": self.room,
        });
        summary.to_string()
    }

    pub(crate) fn text(&self) -> String {
        let mut lines = vec![String::new(), "  player  rounds won  stocks left  backend  hash of its world".to_owned()];
        for Peer { session, .. } in self.players() {
            for player in session.local_players() {
                let (fighter, world) = (&session.game().fighters[player.index()], session.world());
                let (won, stocks) = (fighter.rounds_won, fighter.stocks);
                lines.push(format!(
                    "  {:<6}  {won:<10}  {stocks:<11}  {:<7}  {}",
                    player.0,
                    world.backend(),
                    world.hash()
                ));
            }
        }
        let counts = self.tally().into_iter().map(|(name, count)| format!("{}: {count}", name.replace('_', " ")));
        lines.push(String::new());
        lines.extend(Vec::from_iter(counts).chunks(5).map(|row| format!("  {}", row.join(", "))));
        if self.options.local {
            return lines.join("\n");
        }
        lines.push(format!(
            "\nA peer guesses the inputs that have not arrived yet. {} times a guess was wrong, and the\n\
             peer rolled its world back, by up to {} frames, and played those frames again.\n",
            self.rollbacks(),
            self.deepest_rollback()
        ));
        let (frames, seconds) = (self.frames(), self.real_time.as_secs_f64());
        lines.push(match self.desync() {
            Some(desync) => desync.to_string(),
            None if self.is_in_sync() => {
                format!("In sync: the peers' hashes matched on all {frames} frames ({seconds:.2} s).")
            }
            None => "The link was so bad that the match split, and each side finished alone.".to_owned(),
        });
        let tape = |name| self.options.tape_path(name).map(|path| path.display().to_string());
        let own_tape = self.players().next().and_then(|peer| self.options.tape_path(&peer.tape));
        lines.push(
            match (
                self.desync(),
                own_tape.map(|path| path.display().to_string()),
                tape("desync-0").zip(tape("desync-1")),
            ) {
                (Some(_), _, Some((a, b))) => {
                    format!("\nLook at it with: cargo run --release --bin maul -- view {a} {b} -o desync.html")
                }
                (_, Some(tape), _) => format!("Replay it with: cargo run --release --bin maul -- verify {tape}"),
                _ => {
                    "Try a worse link, and keep the tapes: cargo run --release --bin arena -- --loss 30 --record tapes"
                        .to_owned()
                }
            },
        );
        lines.join("\n")
    }
}
