//! What is wrong with a component, and whose it is.

use std::borrow::Cow;

use glam::DVec2;

use super::Entity;
use crate::Error;

/// A field of a component that cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{field}: {}", self.explanation())]
#[non_exhaustive]
pub struct FieldError {
    /// Its path, such as `physics_body_2d.shapes[1].radius`.
    pub field: String,
    /// What is wrong with it, or the pool that has no room for it.
    pub cause: Error,
}

impl FieldError {
    pub(super) fn invalid(field: &'static str, reason: impl Into<Cow<'static, str>>) -> Self {
        Self { field: field.to_owned(), cause: Error::invalid(field, reason) }
    }

    /// Puts one of the world's refusals down to `field`.
    pub(super) fn of(field: &str) -> impl Fn(Error) -> Self {
        move |cause| Self { field: field.to_owned(), cause }
    }

    pub(super) fn within(outer: impl std::fmt::Display) -> impl Fn(Self) -> Self {
        move |inner| Self { field: format!("{outer}.{}", inner.field), ..inner }
    }

    /// The cause, without the field's name a second time.
    fn explanation(&self) -> String {
        match &self.cause {
            Error::Invalid { argument, reason } if self.field.ends_with(argument) => reason.to_string(),
            cause => cause.to_string(),
        }
    }
}

/// Refuses the first field with a number that is not finite.
pub(super) fn require_finite<'a>(
    fields: impl IntoIterator<Item = (&'static str, &'a [f64])>,
) -> Result<(), FieldError> {
    let bad = fields.into_iter().find(|(_, numbers)| !numbers.iter().all(|number| number.is_finite()));
    bad.map_or(Ok(()), |(field, _)| Err(FieldError::invalid(field, "must be finite")))
}

pub(super) fn numbers(points: &[DVec2]) -> &[f64] {
    bytemuck::cast_slice(points)
}

/// Why an entity has no body. It is tried, and reported, again on every tick.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{entity}: {problem}")]
#[non_exhaustive]
pub struct EntityError {
    /// Which one.
    pub entity: Entity,
    /// The field at fault.
    pub problem: FieldError,
}
