//! Declares a def once: its fields, defaults, setters, checks and codec.

/// Each field is `name: Type [DOMAIN] = default`.
///
/// A def is recorded as a count of fields and then their values, and absent fields take their
/// defaults. So add new fields at the end only, and older tapes keep their meaning.
macro_rules! def {
    ($(#[$meta:meta])* pub struct $name:ident {
        $($(#[$field_meta:meta])* $field:ident: $type:tt $([$domain:expr])? = $default:expr,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        #[must_use]
        pub struct $name {
            $($(#[$field_meta])* pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default),* }
            }
        }

        impl $name {
            $($crate::types::def::setter!($(#[$field_meta])* $field: $type);)*
        }

        impl $crate::types::Argument for $name {
            fn encode(&self, out: &mut Vec<u8>) {
                out.push([$(stringify!($field)),*].len() as u8);
                $($crate::types::Argument::encode(&self.$field, out);)*
            }

            fn decode(reader: &mut $crate::store::bytes::Reader) -> Result<Self, $crate::error::Error> {
                let (mut def, mut stored) = (Self::default(), 0..reader.pod::<u8>()?);
                $(if stored.next().is_some() {
                    def.$field = $crate::types::Argument::decode(reader)?;
                })*
                match stored.next() {
                    None => Ok(def),
                    Some(_) => Err(reader.damaged(concat!(stringify!($name), " has fields from a later release"))),
                }
            }

            fn check(&self, _: &'static str, _: $crate::math::domain::Domain) -> Result<(), $crate::error::Error> {
                $($crate::types::Argument::check(
                    &self.$field,
                    stringify!($field),
                    $crate::math::domain::domain_or_finite!($($domain)?),
                )?;)*
                Ok(())
            }

            $crate::types::argument::sampled_as!(|sampler, _| {
                let mut def = Self::default();
                $(if <$type as $crate::types::Argument>::ESSENTIAL || sampler.random.chance(0.3) {
                    let domain = $crate::math::domain::domain_or_finite!($($domain)?);
                    def.$field = $crate::types::Argument::sample(sampler, domain);
                })*
                def
            });
        }
    };
}
pub(super) use def;

/// Vectors also come as arrays, and geometry as any of its variants.
macro_rules! setter {
    ($(#[$meta:meta])* $field:ident: Vec2) => {
        $crate::types::def::setter!(@ $(#[$meta])* $field: impl Into<Vec2>);
    };
    ($(#[$meta:meta])* $field:ident: Position) => {
        $crate::types::def::setter!(@ $(#[$meta])* $field: impl Into<Position>);
    };
    ($(#[$meta:meta])* $field:ident: Geometry) => {
        $crate::types::def::setter!(@ $(#[$meta])* $field: impl Into<Geometry>);
    };
    ($(#[$meta:meta])* $field:ident: $type:ty) => {
        $(#[$meta])*
        pub fn $field(self, $field: $type) -> Self {
            Self { $field, ..self }
        }
    };
    (@ $(#[$meta:meta])* $field:ident: $type:ty) => {
        $(#[$meta])*
        pub fn $field(self, $field: $type) -> Self {
            Self { $field: $field.into(), ..self }
        }
    };
}
pub(super) use setter;
