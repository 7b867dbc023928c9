//! Where the players meet: each takes its seat and gets ready, and the host starts once all are there.

use std::error::Error;
use std::time::Duration;

use maul_rollback::{LobbyBuilder, LobbyEvent, PeerId, SeatRequest, Transport};

use crate::game::{BUILD, Rules};
use crate::options::Options;

/// A profile is a name, and there is no chat.
pub(crate) type Lobby = maul_rollback::Lobby<String, Rules, ()>;

pub(crate) struct Visit {
    pub lobby: Lobby,
    /// For the first host: how long it has waited for the others. `None` once there has been a match.
    waited: Option<Duration>,
}

impl Visit {
    /// Joins by way of any of `members`, or is the host if there are none.
    pub(crate) fn new(
        options: &Options,
        id: PeerId,
        members: Vec<PeerId>,
        link: impl Transport + Send + 'static,
    ) -> Result<Self, maul_rollback::Error> {
        let (name, seat) = if id.0 < options.players {
            (format!("player {}", id.0), SeatRequest::Number(id))
        } else {
            (format!("spectator {}", id.0 - options.players), SeatRequest::None)
        };
        let builder = LobbyBuilder::new(BUILD, name).seat(seat).connect_timeout(options.patience());
        if members.is_empty() {
            let lobby = builder.seats(options.players).host(options.rules(), link)?;
            return Ok(Self { lobby, waited: Some(Duration::ZERO) });
        }
        Ok(Self { lobby: builder.join(members, link)?, waited: None })
    }

    /// Returns the rules of the match that is under way, once this member has the place in it that it wants.
    pub(crate) fn update(
        &mut self,
        options: &Options,
        id: PeerId,
        elapsed: Duration,
        news: &mut Vec<String>,
    ) -> Result<Option<Rules>, Box<dyn Error>> {
        for event in self.lobby.update(elapsed)? {
            match event {
                LobbyEvent::Entered | LobbyEvent::SettingsChanged => self.lobby.set_ready(true)?,
                LobbyEvent::TurnedAway(mismatch) => news.push(format!("someone could not come in: {mismatch}")),
                _ => {}
            }
        }
        if let Some(waited) = &mut self.waited {
            *waited += elapsed;
            let is_late = *waited > options.patience();
            let outcome = self.start(options);
            if outcome.is_ok() {
                self.waited = None;
            } else if is_late {
                outcome?;
            }
        }
        let has_place = id.0 >= options.players || self.lobby.me().is_some_and(|me| me.seat == Some(id));
        Ok(self.lobby.current_match().filter(|_| has_place).map(|terms| terms.settings))
    }

    fn start(&mut self, options: &Options) -> Result<(), String> {
        let expected = usize::from(options.players + options.spectators) - options.late.len();
        if self.lobby.members().len() < expected {
            return Err(format!("another player has not answered for {} s", options.patience().as_secs()));
        }
        self.lobby.start().map_err(|refusal| format!("the match cannot start: {refusal}"))
    }
}
