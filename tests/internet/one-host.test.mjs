// `arena --room` on one host, with a room server on loopback.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { describe, test } from "node:test";
import { Program, built, inSync, roomServer } from "./processes.mjs";

const arena = (context, server, code, ...more) =>
  new Program(context, built("arena"), "--json", "--server", server, "--room", code, ...more);

describe("a room on one host", { concurrency: 3, timeout: 120_000 }, () => {
  test("three players meet by a code that the server has drawn, however they type it", async (context) => {
    const { url } = await roomServer(context, "127.0.0.1:0");
    const host = arena(context, url, "new", "--players", "3", "--frames", "300");
    const [, code] = await host.says(/room (\S+) is new/);
    const guests = [code.toLowerCase(), code.replace("-", " ")].map((typed) => arena(context, url, typed));
    for (const { room } of await inSync([host, ...guests], 300)) {
      assert.deepEqual([room.code, room.paths], [code, ["direct", "direct"]]);
    }
  });

  test("a room outlives a restart of its server, and a player who crashes takes its seat again", async (context) => {
    const first = await roomServer(context, "127.0.0.1:0");
    const [host, guest] = [0, 1].map(() => arena(context, first.url, "again", "--frames", "600"));
    await Promise.all([host, guest].map((player) => player.says(/the match is on/)));
    await Promise.all([first.kill(), guest.kill()]);
    const second = await roomServer(context, first.url.replace("ws://", ""));
    await second.says(/a member has entered/);
    await inSync([host, arena(context, second.url, "again")], 600);
  });

  test("each failure tells the player what to do", async (context) => {
    const { url } = await roomServer(context, "127.0.0.1:0", "--max-members", "1");
    const mute = createServer(() => {}).listen(0, "127.0.0.1");
    context.after(() => mute.close());
    await Promise.all([once(mute, "listening"), arena(context, url, "full").says(/is new/)]);
    const failures = [
      [[url, "full"], /the room is full\. Wait/],
      [[url, "a/b"], /a room code has 1 to 32 letters/],
      [[url, "a", "--ice", "stun.example"], /"stun.example" is not a usable address: it must look like stun:/],
      [[url, "b", "--ice", "turn:192.0.2.1"], /the relay needs credentials/],
      [["127.0.0.1:3536", "a"], /is not a usable address: it must look like wss:/],
      [["ws://me:secret@127.0.0.1:1", "a"], /"127.0.0.1:1" is not a usable address: it may not have a user/],
      [["ws://127.0.0.1:1", "a"], /cannot be reached: .*refused.* Check your connection/],
      [[url.replace("ws:", "wss:"), "a"], /cannot be reached/],
      [[`${url}/else/where`, "a"], /cannot be reached: .*404/],
      [[`ws://127.0.0.1:${mute.address().port}`, "a"], /cannot be reached: it does not answer/],
    ];
    const news = await Promise.all(failures.map(([words]) => arena(context, ...words).failure()));
    failures.forEach(([, pattern], place) => assert.match(news[place], pattern));
    assert.doesNotMatch(news.join(), /panicked/);
  });

  test("a host with no network but loopback gets an error, and no panic ends the game", async (context) => {
    const script = `ip link set lo up; "$0" --quiet >/dev/null & sleep 1; exec "$1" --json --server ws://127.0.0.1:3536 --room a`;
    const sandbox = ["unshare", "--net", "--pid", "--fork", "--kill-child", "sh", "-c", script];
    const player = new Program(context, ...sandbox, built("maul-rooms"), built("arena"));
    assert.match(await player.failure(), /arena: WebRTC cannot start on this machine: .* Check that it is connected/);
  });
});
