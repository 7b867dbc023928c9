//! The text over the game: the score, the keys, and what the netcode is doing.

use std::time::Duration;

use macroquad::prelude::{
    Color, WHITE, clear_background, draw_text, measure_text, screen_height, screen_width, set_default_camera,
};
use maul_rollback::{Session, Status};

use crate::game::Arena;
use crate::lobby::Lobby;
use crate::scene::{PLAYERS, SKY};

const DIM: Color = Color::from_hex(0x9aa7c0);
const NEWS_TIME: Duration = Duration::from_secs(4);

#[derive(Default)]
pub(super) struct Overlay {
    news: String,
    news_left: Duration,
    /// The cost of a frame, smoothed so that it can be read (ms).
    cost: f32,
}

/// `across` is the share of the window's width at which the text's middle lies.
fn centred(text: &str, across: f32, y: f32, size: u16, colour: impl Into<Color>) {
    let x = across * screen_width() - 0.5 * measure_text(text, None, size, 1.0).width;
    draw_text(text, x.floor(), y.floor(), size.into(), colour.into());
}

impl Overlay {
    pub(super) fn tell(&mut self, news: String) {
        (self.news, self.news_left) = (news, NEWS_TIME);
    }

    pub(super) fn draw_lobby(&self, lobby: Option<&Lobby>) {
        set_default_camera();
        clear_background(SKY.into());
        let top = 0.2 * screen_height();
        let Some(lobby) = lobby.filter(|lobby| lobby.status() != Status::Connecting) else {
            return centred("connecting", 0.5, top, 40, WHITE);
        };
        centred("waiting for the other players", 0.5, top, 40, WHITE);
        centred(&self.news, 0.5, top - 60.0, 32, WHITE);
        for (row, member) in lobby.members().iter().enumerate() {
            let link = match lobby.link(member.id) {
                Some(link) => format!("ping {} ms, {:.0}% lost", link.ping.as_millis(), 100.0 * link.loss),
                None if lobby.me() == Some(member) => "you".to_owned(),
                None => "connecting".to_owned(),
            };
            let colour = member.seat.map_or(DIM, |seat| PLAYERS[seat.index()].into());
            centred(&format!("{}   {link}", member.profile), 0.5, top + 60.0 + 30.0 * row as f32, 28, colour);
        }
    }

    pub(super) fn draw(&mut self, session: &Session<Arena>, elapsed: Duration) {
        set_default_camera();
        let (stats, arena, height) = (session.stats(), session.game(), screen_height());
        self.cost += 0.05 * (1e3 * stats.frame_time.as_secs_f32() - self.cost);
        let figures = format!(
            "ping {} ms   rollback {} frames (deepest {})   frame cost {:.2} ms   sending {:.1} kB/s",
            stats.ping.as_millis(),
            stats.last_rollback,
            stats.deepest_rollback,
            self.cost,
            stats.send_rate as f32 / 1e3,
        );
        centred(&figures, 0.5, 30.0, 24, WHITE);
        centred("move, jump and crouch: WASD or arrows   sword: F or .   bomb: G or /   quit: Esc", 0.5, 54.0, 20, DIM);

        for (player, fighter) in arena.fighters.iter().enumerate() {
            let across = (player + 1) as f32 / (arena.fighters.len() + 1) as f32;
            let is_mine = session.local_players().map(|local| local.index()).eq([player]);
            let name = if is_mine { "you".to_owned() } else { format!("player {player}") };
            centred(&format!("{}%", fighter.damage), across, height - 54.0, 48, PLAYERS[player]);
            centred(&name, across, height - 32.0, 20, PLAYERS[player]);
            let score = format!("stocks {} wins {}", fighter.stocks, fighter.rounds_won);
            centred(&score, across, height - 14.0, 18, PLAYERS[player]);
        }

        self.news_left = self.news_left.saturating_sub(elapsed);
        match (session.status(), arena.victory) {
            (Status::Connecting, _) => centred("waiting for the other players", 0.5, 0.2 * height, 40, WHITE),
            (_, Some((winner, _))) => {
                centred(&format!("{winner} wins!"), 0.5, 0.2 * height, 64, PLAYERS[winner.index()])
            }
            _ if !self.news_left.is_zero() => centred(&self.news, 0.5, 0.2 * height, 32, WHITE),
            _ => {}
        }
    }
}
