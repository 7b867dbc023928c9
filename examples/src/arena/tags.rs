//! How the game labels things: what collides, what a body is, and what is worth a sound or a spark.

use maul_rollback::physics::{Body, Filter, Position};

/// Fighters pass through each other. Swords see hurtboxes and props, and nothing sees them.
pub(crate) const FIGHTER: Filter = Filter::new(2, STAGE.category | PROP.category);
pub(crate) const HURTBOX: Filter = Filter::new(4, SWORD.category);
pub(crate) const SWORD: Filter = Filter::new(8, 4 | PROP.category);
pub(crate) const PROP: Filter = Filter::new(16, u64::MAX);
const STAGE: Filter = Filter::new(1, u64::MAX);

/// A body's user data. A rollback may give an id to another body, so sprites go by this.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Look {
    /// The terrain and its debris, whose user data is zero.
    Earth,
    Ledge,
    Lift,
    Bridge,
    Crate,
    Bomb,
    Fighter,
    Sword,
}

impl Look {
    pub(crate) fn of(body: Body) -> Self {
        let all = [Self::Ledge, Self::Lift, Self::Bridge, Self::Crate, Self::Bomb, Self::Fighter, Self::Sword];
        all.into_iter().find(|&look| look as u64 == body.user_data()).unwrap_or(Self::Earth)
    }
}

/// The game's effect. However often its frame is played again, it is shown once.
#[derive(Clone, Copy)]
pub(crate) struct Cue {
    pub kind: CueKind,
    #[cfg_attr(not(feature = "window"), allow(dead_code, reason = "only a window or a page shows it"))]
    pub place: Position,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CueKind {
    Jump,
    Drop,
    Land(Look),
    Splash,
    Hit,
    Blast,
    KnockOut,
    Win,
}

impl CueKind {
    /// What the summary counts it as.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Jump => "jumps",
            Self::Drop => "drops",
            Self::Land(Look::Lift) => "lift_rides",
            Self::Land(Look::Bridge) => "bridge_walks",
            Self::Land(_) => "landings",
            Self::Splash => "swims",
            Self::Hit => "hits",
            Self::Blast => "blasts",
            Self::KnockOut => "knock_outs",
            Self::Win => "rounds_won",
        }
    }
}
