// Starts the programs under test, and hears what they say.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const built = (name) => join(process.env.BIN, name);

export class Program {
  out = "";
  news = "";

  /** It is killed when the test ends. */
  constructor(context, ...words) {
    this.child = spawn(words[0], words.slice(1), { stdio: ["ignore", "pipe", "pipe"] });
    this.child.stdout.on("data", (text) => (this.out += text));
    this.child.stderr.on("data", (text) => (this.news += text));
    this.closed = once(this.child, "close");
    context.after(() => this.kill());
  }

  kill() {
    this.child.kill("SIGKILL");
    return this.closed;
  }

  /** Returns the match of the pattern, once the program has printed it. */
  async says(pattern) {
    for (const deadline = Date.now() + 60_000; ; await sleep(20)) {
      const found = (this.out + this.news).match(pattern);
      if (found) return found;
      assert.ok(Date.now() < deadline && this.child.exitCode === null, `it never said ${pattern}: ${this.out}${this.news}`);
    }
  }

  async json() {
    assert.equal((await this.closed)[0], 0, this.news);
    return JSON.parse(this.out);
  }

  async failure() {
    assert.deepEqual([(await this.closed)[0], this.out], [2, ""], this.news);
    return this.news;
  }
}

/** Its address is in `url`. */
export async function roomServer(context, listen, ...options) {
  const server = new Program(context, built("maul-rooms"), "--listen", listen, ...options);
  [, server.url] = await server.says(/listening on (\S+)/);
  return server;
}

/** Waits for some `arena --json`, which must all have ended so many frames in one state. */
export async function inSync(players, frames) {
  const summaries = await Promise.all(players.map((player) => player.json()));
  const news = players.map((player) => player.news).join("--\n");
  for (const summary of summaries) {
    assert.deepEqual([summary.frames, summary.in_sync, summary.hashes.length], [frames, true, 1], news);
    assert.deepEqual(summary.hashes, summaries[0].hashes, news);
  }
  return summaries;
}
