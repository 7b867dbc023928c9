// Matches between two homes, through real NATs and a real coturn.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { internet } from "./network.mjs";
import { built, inSync } from "./processes.mjs";

const SYMMETRIC = ["symmetric", "symmetric"];
const CONNECTIONS = 20;
const limit = { timeout: 300_000 };
const seconds = (times) => `${times.toSorted((a, b) => a - b).map((time) => time.toFixed(1)).join(", ")} s`;

/** One home makes a room, and the other joins it. */
async function meet({ homes, server, stun, turn }, frames, ice = [stun, turn]) {
  const options = ["--json", "--frames", frames, "--server", server.url, ...ice.flatMap((url) => ["--ice", url])];
  const host = homes[0].run(built("arena"), "--room", "new", ...options);
  const [, code] = await host.says(/room (\S+) is new/);
  return [host, homes[1].run(built("arena"), "--room", code, ...options)];
}

/** Something happens two seconds into a match, which must end in sync. */
async function play(context, layout, { frames = 600, mishap = () => {}, path }) {
  const network = await internet(context, layout);
  const players = await meet(network, frames);
  await Promise.all(players.map((player) => player.says(/the match is on/)));
  const began = Date.now();
  await sleep(2000);
  await mishap(network);
  const summaries = await inSync(players, frames);
  assert.deepEqual(summaries.map(({ room }) => room.paths), [[path], [path]]);
  const stalled = (Date.now() - began) / 1000 - frames / 60;
  context.diagnostic(`connected in ${seconds([summaries[1].room.connect_seconds])}, and took ${seconds([stalled])} over its length`);
  return players.map((player) => player.news).join();
}

test("a match goes directly through two ordinary NATs", limit, (context) => play(context, {}, { path: "direct" }));

test("a match goes by the relay through symmetric NATs", limit, (context) => play(context, { nats: SYMMETRIC }, { path: "relayed" }));

test("a match bears 10% loss", limit, (context) => play(context, { loss: 0.1 }, { frames: 1200, path: "direct" }));

test("a relayed match bears 10% loss", limit, (context) => play(context, { nats: SYMMETRIC, loss: 0.1 }, { path: "relayed" }));

test("nobody is put out by a blackout of 4 s", limit, async (context) => {
  assert.doesNotMatch(await play(context, {}, { mishap: ({ homes }) => homes[1].blackOut(4000), path: "direct" }), /is out/);
});

for (const home of [0, 1]) {
  test(`nobody is put out when the address of home ${home} changes`, limit, async (context) => {
    assert.doesNotMatch(await play(context, {}, { mishap: ({ homes }) => homes[home].changeAddress(), path: "direct" }), /is out/);
  });
}

test("a player who is put out by a blackout of 15 s reconnects and rejoins", limit, async (context) => {
  const news = await play(context, {}, { frames: 1500, mishap: ({ homes }) => homes[1].blackOut(15_000), path: "direct" });
  assert.match(news, /peer 1 is out, as it fell silent\n.*peer 1 is back/);
});

test("a match goes on when the room server is killed", limit, async (context) => {
  assert.doesNotMatch(await play(context, {}, { mishap: ({ server }) => server.kill(), path: "direct" }), /is out/);
});

test("with no relay between symmetric NATs, the player is told in time", limit, async (context) => {
  const network = await internet(context, { nats: SYMMETRIC });
  const [, guest] = await meet(network, 60, [network.stun]);
  const began = Date.now();
  assert.match(await guest.failure(), /there is no path to the other players\. The routers between you need a relay/);
  assert.ok(Date.now() - began < 22_000);
});

test("loss really loses, on every connection", limit, async (context) => {
  const { homes, server, stun } = await internet(context, { loss: 0.1 });
  const shares = [];
  // Five at a time, since it is on a busy machine that a channel turns reliable.
  for (let first = 0; first < CONNECTIONS; first += 5) {
    const pairs = [0, 1, 2, 3, 4].flatMap((pair) => homes.map((home) => home.run(built("examples/gauge"), "loss", server.url, `loss${first + pair}`, stun)));
    shares.push(...(await Promise.all(pairs.map((end) => end.json()))).map(({ sent, arrived }) => 1 - arrived / sent));
  }
  context.diagnostic(`each direction lost from ${Math.min(...shares).toFixed(2)} to ${Math.max(...shares).toFixed(2)}`);
  // Of 300 datagrams, 30 ± 5.2 are lost. A reliable channel would lose none.
  assert.ok(shares.length === 2 * CONNECTIONS && shares.every((share) => share > 0.03), `${shares}`);
});

// The times are shown and not asserted: they belong to the machine too.
test("the time to connect at 10% loss", limit, async (context) => {
  const network = await internet(context, { loss: 0.1 });
  const times = [];
  while (times.length < CONNECTIONS) times.push((await inSync(await meet(network, 10), 10))[1].room.connect_seconds);
  context.diagnostic(seconds(times));
});

test("the time to rejoin a world of 1,000 bodies at 10% loss", limit, async (context) => {
  const { homes, server, stun } = await internet(context, { loss: 0.1 });
  const results = [];
  for (const code of ["first", "second", "third", "fourth"]) {
    const gauge = (home) => home.run(built("examples/gauge"), "join", server.url, code, stun);
    const host = gauge(homes[0]);
    await host.says(/under way/);
    results.push(await gauge(homes[1]).json());
    await host.kill();
  }
  assert.equal(results.flatMap(({ joins }) => joins).length, 12);
  context.diagnostic(`${seconds(results.flatMap(({ joins }) => joins))}, for ${results[0].bytes} bytes`);
  context.diagnostic(`${results.reduce((sum, { interruptions }) => sum + interruptions, 0)} interruptions afterwards`);
});
