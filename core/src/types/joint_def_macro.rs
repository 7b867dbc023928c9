//! Turns the list of joint kinds into their defs, [`JointDef`](super::JointDef) and its codec.

/// Declares the def of each kind of joint, after the fields that all of them have.
macro_rules! joint_defs {
    ($($(#[$meta:meta])* $code:literal $kind:ident => $name:ident { $($fields:tt)* })*) => {
        $(def! {
            $(#[$meta])*
            pub struct $name {
                /// The first body.
                body_a: BodyId = BodyId::default(),
                /// The second body.
                body_b: BodyId = BodyId::default(),
                /// Any value that the game likes.
                user_data: u64 = 0,
                $($fields)*
            }
        }

        impl $name {
            /// The default joint between two different bodies.
            pub fn new(body_a: BodyId, body_b: BodyId) -> Self {
                Self::default().body_a(body_a).body_b(body_b)
            }
        }

        impl From<$name> for JointDef {
            fn from(def: $name) -> Self {
                Self::$kind(def)
            }
        })*

        /// The def of any kind of joint.
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum JointDef {
            $(#[doc = concat!("See [`", stringify!($name), "`].")] $kind($name),)*
        }

        /// What a joint holds.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum JointKind {
            $(#[doc = concat!("See [`", stringify!($name), "`].")] $kind = $code,)*
        }

        impl JointKind {
            #[inline]
            pub(crate) fn from_code(code: u8) -> Option<Self> {
                match code {
                    $($code => Some(Self::$kind),)*
                    _ => None,
                }
            }
        }

        impl JointDef {
            /// Which variant this is.
            pub fn kind(&self) -> JointKind {
                match self {
                    $(Self::$kind(_) => JointKind::$kind,)*
                }
            }

            pub(crate) fn bodies_and_user_data(&self) -> ([BodyId; 2], u64) {
                match self {
                    $(Self::$kind(def) => ([def.body_a, def.body_b], def.user_data),)*
                }
            }
        }

        impl Argument for JointDef {
            fn encode(&self, out: &mut Vec<u8>) {
                out.push(self.kind() as u8);
                match self {
                    $(Self::$kind(def) => def.encode(out),)*
                }
            }
            fn decode(reader: &mut Reader) -> Result<Self, Error> {
                match reader.pod::<u8>()? {
                    $($code => $name::decode(reader).map(Self::$kind),)*
                    _ => Err(reader.damaged("a joint is of no known kind")),
                }
            }
            fn check(&self, name: &'static str, domain: Domain) -> Result<(), Error> {
                match self {
                    $(Self::$kind(def) => def.check(name, domain),)*
                }
            }
            sampled_as!(|sampler, domain| match sampler.one_of(&[$(JointKind::$kind),*]) {
                $(JointKind::$kind => $name::sample(sampler, domain).into(),)*
            });
        }
    };
}
pub(super) use joint_defs;
