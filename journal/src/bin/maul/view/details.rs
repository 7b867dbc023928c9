//! The exact fields and calls of the frames in the window.

use std::collections::HashMap;

use maul_journal::Error;
use serde::Serialize;

use crate::frames::{Call, State};

#[derive(Default, Serialize)]
pub(super) struct Details {
    /// The state that `states` begins with.
    first: Option<u32>,
    /// The names of objects and fields.
    names: Vec<String>,
    states: Vec<Entry>,
    #[serde(skip)]
    places: HashMap<String, usize>,
    #[serde(skip)]
    last: Option<State>,
}

#[derive(Serialize)]
struct Entry {
    /// Those of the frame that ended in this state.
    calls: Vec<Call>,
    /// The object, field and value of all that has changed since the last entry. Zero is `None`.
    changes: Vec<(usize, usize, Option<String>)>,
    game: Vec<(String, String)>,
}

impl Details {
    pub(super) fn push(&mut self, number: u32, state: State, calls: Vec<Call>) -> Result<(), Error> {
        self.first.get_or_insert(number);
        let last = self.last.take();
        let (before, now) = (last.as_ref().map(State::world).transpose()?, state.world()?);
        let changed: Vec<_> = match &before {
            Some(before) => before
                .differences(&now)
                .filter(|(field, _)| !field.is_pixel())
                .map(|(field, [_, value])| (field, value))
                .collect(),
            None => now.iter().filter(|(_, value)| !value.is_zero()).collect(),
        };
        let changes = changed.into_iter().map(|(field, value)| {
            (self.place_of(field.object()), self.place_of(field.name()), (!value.is_zero()).then(|| value.to_string()))
        });
        let game = state.game().map(|(path, value)| (path.to_owned(), value.to_owned())).collect();
        let entry = Entry { calls, changes: changes.collect(), game };
        self.states.push(entry);
        self.last = Some(state);
        Ok(())
    }

    fn place_of(&mut self, name: String) -> usize {
        *self.places.entry(name).or_insert_with_key(|name| {
            self.names.push(name.clone());
            self.names.len() - 1
        })
    }
}
