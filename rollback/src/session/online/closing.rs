//! Play is over here, but the others may still need this peer's last messages and receipts.

use std::time::Duration;

use super::context::Context;
use super::followers::{Followers, show_roster};
use super::peer_state::Link;
use crate::net::{AcceptPolicy, Roster};
use crate::stage::Stage;

/// The longest that a closing session, or a link that is done with, waits to be acknowledged.
pub(super) const LINGER: Duration = Duration::from_secs(2);
/// A closing session sends for at least this long, so that its own receipts get through.
const MIN_LINGER: Duration = Duration::from_millis(250);

pub(super) struct Closing {
    since: Duration,
    /// If this peer has had a seat.
    pub roster: Option<Roster>,
    /// If it has played. They are owed the last frames.
    pub followers: Option<Followers>,
}

impl Closing {
    pub(super) fn new(since: Duration) -> Self {
        Self { since, roster: None, followers: None }
    }

    pub(super) fn receive(&self, context: &mut Context, elapsed: Duration) {
        if !self.is_lingering(context) {
            return;
        }
        // A fault changes nothing now, and no message needs an answer.
        _ = context.net.receive(elapsed, AcceptPolicy::Refuse, &mut context.inputs);
        context.net.links.iter_mut().for_each(|link| while let Ok(Some(_)) = link.next_message() {});
        if !self.is_lingering(context) {
            context.net.links.clear();
        }
    }

    pub(super) fn serve_outsiders(&mut self, context: &mut Context, stage: &Stage) {
        match (self.roster, &mut self.followers) {
            (Some(roster), Some(followers)) => followers.serve(context, stage, roster),
            (Some(roster), None) => show_roster(context, roster),
            (None, _) => {}
        }
    }

    pub(super) fn is_lingering(&self, context: &Context) -> bool {
        let net = &context.net;
        let is_owed = |link: &Link| link.backlog() > 0 && !link.state.is_dismissed() && net.silence(link) < LINGER;
        net.now() - self.since < if net.links.iter().any(is_owed) { LINGER } else { MIN_LINGER }
    }
}
