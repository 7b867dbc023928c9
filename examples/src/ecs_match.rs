//! A `hecs` game in a rollback session: two players shake a bin of ten balls.
//!
//! The second peer spawns a thousand sparkles first, so its `hecs` ids are not the first one's. The
//! physics never sees those ids: it goes by the `Entity` key that the game gives each object.

use std::time::Duration;

use maul_rollback::physics::World;
use maul_rollback::physics::ecs::{
    BodyType, ColliderShape, Config, ContactEvent, Entity, PhysicsBody2D, Reconciler, Transform2D, Velocity2D,
};
use maul_rollback::{Error, Event, FaultyLink, Frame, Game, LinkFaults, MemoryTransport, PeerId, Session};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

type Physical = (Entity, Transform2D, Velocity2D, PhysicsBody2D);

/// Only for show, so it is neither saved nor compared.
struct Sparkle;

/// A `hecs` world that can be saved. Saves hold the physical entities, in the order of their keys.
#[derive(Default)]
struct Objects(hecs::World);

impl Objects {
    fn saved(&self) -> Vec<Physical> {
        let mut query = self.0.query::<(&Entity, &Transform2D, &Velocity2D, &PhysicsBody2D)>();
        let mut saved: Vec<_> =
            query.iter().map(|(key, transform, velocity, body)| (*key, *transform, *velocity, body.clone())).collect();
        saved.sort_by_key(|object| object.0);
        saved
    }
}

impl Clone for Objects {
    fn clone(&self) -> Self {
        Self(self.saved().into_iter().collect())
    }

    /// A rollback comes through here, and leaves the sparkles alone.
    fn clone_from(&mut self, saved: &Self) {
        let stale: Vec<_> = self.0.query_mut::<hecs::Entity>().with::<&Entity>().into_iter().collect();
        stale.into_iter().for_each(|id| _ = self.0.despawn(id));
        self.0.extend(saved.saved());
    }
}

impl Serialize for Objects {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.saved().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Objects {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::<Physical>::deserialize(deserializer).map(|saved| Self(saved.into_iter().collect()))
    }
}

#[derive(Serialize, Deserialize)]
struct Bin {
    objects: Objects,
    physics: Reconciler,
}

impl Clone for Bin {
    fn clone(&self) -> Self {
        Self { objects: self.objects.clone(), physics: self.physics.clone() }
    }

    /// The derived one would replace the objects whole.
    fn clone_from(&mut self, saved: &Self) {
        self.objects.clone_from(&saved.objects);
        self.physics.clone_from(&saved.physics);
    }
}

impl Bin {
    fn new(sparkles: u32) -> Result<(Self, World), Error> {
        let (config, mut objects) = (Config::default().gravity([0.0, -10.0]), hecs::World::new());
        objects.extend((0..sparkles).map(|_| (Sparkle,)));
        let walls = ColliderShape::chain_loop([[-1.0, 0.0], [-1.0, 9.0], [1.0, 9.0], [1.0, 0.0]]);
        objects.spawn((
            Entity(0),
            Transform2D::default(),
            Velocity2D::default(),
            PhysicsBody2D::new(BodyType::Static, [walls]),
        ));
        for ball in 1..=10u8 {
            let place = Transform2D::at([0.1 * f64::from(ball % 3), 0.6 * f64::from(ball)]);
            let body = PhysicsBody2D::new(BodyType::Dynamic, [ColliderShape::circle(0.25)]);
            objects.spawn((Entity(ball.into()), place, Velocity2D::default(), body));
        }
        Ok((Self { objects: Objects(objects), physics: Reconciler::new(&config) }, config.create_world()?))
    }
}

impl Game for Bin {
    /// How hard the player tosses its half of the balls.
    type Input = u8;
    type Effect = ContactEvent;

    fn step(&mut self, world: &mut World, frame: &mut Frame<Self>) -> Result<(), Error> {
        let query = self.objects.0.query_mut::<(&Entity, &mut Transform2D, &mut Velocity2D, &mut PhysicsBody2D)>();
        let tick = self
            .physics
            .tick(world, query.into_iter().map(|(key, transform, velocity, body)| (*key, transform, velocity, body)))?;
        if let Some(error) = tick.errors.into_iter().next() {
            return Err(Error::game(error));
        }
        tick.events.into_iter().for_each(|event| frame.emit(event.key(), event));

        let tosses: Vec<_> = frame.inputs().map(|(_, toss)| f64::from(toss)).collect();
        for (key, velocity) in
            self.objects.0.query_mut::<(&Entity, &mut Velocity2D)>().into_iter().filter(|(key, _)| key.0 > 0)
        {
            velocity.linear.y += tosses[key.0 as usize % tosses.len()];
        }
        Ok(())
    }
}

fn main() -> Result<(), Error> {
    let faults = LinkFaults::default().latency(Duration::from_millis(80)).loss(0.1);
    let mut peers = Vec::new();
    for ((me, link), sparkles) in (0..).zip(MemoryTransport::mesh(2)).zip([0, 1000]) {
        let (bin, world) = Bin::new(sparkles)?;
        peers.push((
            Session::builder(bin, world).frames(600).online(PeerId(me), FaultyLink::new(link, faults, me.into())?)?,
            Vec::new(),
        ));
    }
    while peers.iter().any(|(session, _)| !session.is_over()) {
        for (session, contacts) in &mut peers {
            let frame = session.input_frame().0;
            for event in session.update(Duration::from_secs(1) / 60, |player| {
                3 * u8::from(frame % (70 + 20 * u32::from(player.0)) == 60)
            })? {
                match event {
                    Event::EffectConfirmed(_, contact) => contacts.push(contact),
                    Event::Desync(desync) => return Err(Error::game(desync.to_string())),
                    _ => {}
                }
            }
        }
    }
    for (session, contacts) in &peers {
        let (hash, objects, rollbacks) =
            (session.world().hash(), session.game().objects.0.len(), session.stats().rollbacks);
        println!("hash {hash} and {} contact events, with {objects} objects and {rollbacks} rollbacks", contacts.len());
    }
    println!("the same events in the same order: {}", peers[0].1 == peers[1].1);
    Ok(())
}
