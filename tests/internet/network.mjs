// Two homes behind routers, and the internet between them, which is the namespace that the test runs in.
//
//   host — router — line — the servers — line — router — host
//
// Each line is a pair of TUN devices whose packets pass through this process, which delays and loses them.

import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Program, roomServer } from "./processes.mjs";

const SERVERS = "192.0.2.1";
const PUBLIC_NETWORKS = ["198.51.100", "203.0.113"];
/** Of each line, each way. From host to host it is twice that. */
const DELAY_MS = 15;
const COTURN_CONFIGURATION = new URL("../../rollback/webrtc/turnserver.conf", import.meta.url).pathname;

const shell = (script) => execFileSync("sh", ["-ec", script], { stdio: ["ignore", "ignore", "pipe"] });

/** Makes a TUN device. Its packets come from the socket that is returned, and those sent to its `device` port go into it. */
async function tun(context, name) {
  const socket = createSocket({ type: "udp4", recvBufferSize: 1 << 22 }).bind(0, "127.0.0.1");
  await once(socket, "listening");
  const spare = createSocket("udp4").bind(0, "127.0.0.1");
  await once(spare, "listening");
  socket.device = spare.address().port;
  await once(spare.close(), "close");
  const udp = `UDP4:127.0.0.1:${socket.address().port},bind=127.0.0.1:${socket.device}`;
  await new Program(context, "socat", "-d", "-d", udp, `TUN,tun-name=${name},iff-no-pi`).says(/starting data transfer/);
  return socket;
}

class Home {
  /** The share of what it sends that is lost. So from host to host, it is lost once. */
  loss = 0;
  isCut = false;
  #address = 2;

  /** A `symmetric` router gives each destination a random port of its own, so no hole can be punched. */
  static async build(context, number, nat) {
    const home = Object.assign(new Home(), { context, host: `host${number}`, router: `router${number}`, public: PUBLIC_NETWORKS[number] });
    const [inner, outer] = await Promise.all([tun(context, `wan${number}`), tun(context, `line${number}`)]);
    let isOpen = true;
    const carry = (from, to, isLost) =>
      from.on("message", (packet) => {
        if (!home.isCut && !isLost()) setTimeout(() => isOpen && to.send(packet, to.device, "127.0.0.1"), DELAY_MS);
      });
    carry(inner, outer, () => Math.random() < home.loss);
    carry(outer, inner, () => false);
    const { host, router } = home;
    context.after(() => {
      isOpen = false;
      [inner, outer].forEach((socket) => socket.close());
      shell(`ip netns del ${host}; ip netns del ${router}`);
    });
    shell(`
      ip netns add ${host}; ip netns add ${router}
      ip address add ${home.public}.1/24 dev line${number}; ip link set line${number} up
      ip link set wan${number} netns ${router} name wan
      ip -n ${router} link add lan type veth peer name lan netns ${host}
      ip -n ${router} address add 10.0.${number}.1/24 dev lan; ip -n ${host} address add 10.0.${number}.2/24 dev lan
      for device in lo lan; do ip -n ${host} link set $device up; ip -n ${router} link set $device up; done
      ip -n ${router} link set wan up
      ip -n ${host} route add default via 10.0.${number}.1
      ip netns exec ${router} sh -c 'echo 1 >/proc/sys/net/ipv4/ip_forward'
      ip netns exec ${router} nft '
        add table ip home
        add chain ip home out { type nat hook postrouting priority srcnat; }
        add rule ip home out oifname wan masquerade ${nat === "symmetric" ? "fully-random" : ""}
        add chain ip home in { type filter hook input priority filter; }
        add rule ip home in iifname wan drop
        add chain ip home through { type filter hook forward priority filter; }
        add rule ip home through iifname wan ct state new drop'`);
    home.changeAddress();
    return home;
  }

  /** The router forgets its mappings with its old address. */
  changeAddress() {
    const ip = `ip -n ${this.router}`;
    shell(`${ip} address flush dev wan; ${ip} address add ${this.public}.${this.#address++}/24 dev wan; ${ip} route add default dev wan`);
  }

  async blackOut(milliseconds) {
    this.isCut = true;
    await sleep(milliseconds);
    this.isCut = false;
  }

  run(...words) {
    return new Program(this.context, "ip", "netns", "exec", this.host, ...words);
  }
}

/** All of it is taken down when the test ends. */
export async function internet(context, { nats = ["ordinary", "ordinary"], loss = 0, serverOptions = [] } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "maul-internet-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const secret = randomBytes(16).toString("hex");
  writeFileSync(join(folder, "secret"), `${secret}\n`);
  shell("echo 1 >/proc/sys/net/ipv4/ip_forward");
  const addresses = ["--listening-ip", SERVERS, "--relay-ip", SERVERS];
  const files = ["--pidfile", join(folder, "pid"), "--db", join(folder, "db")];
  const coturn = new Program(context, "turnserver", "-c", COTURN_CONFIGURATION, "--static-auth-secret", secret, ...addresses, ...files);
  const [server, ...homes] = await Promise.all([
    roomServer(context, `${SERVERS}:0`, "--turn-secret-file", join(folder, "secret"), ...serverOptions),
    ...nats.map((nat, number) => Home.build(context, number, nat)),
  ]);
  await coturn.says(/Total General servers/);
  homes.forEach((home) => (home.loss = loss));
  return { homes, server, coturn, stun: `stun:${SERVERS}:3478`, turn: `turn:${SERVERS}:3478` };
}
