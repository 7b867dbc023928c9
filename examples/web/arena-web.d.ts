// What src/arena/browser/main.rs exports, by way of wasm-bindgen.

export default function load(): Promise<unknown>;

export class Visit {
  /** `options` is an `Options` as JSON. */
  constructor(options: string, context: CanvasRenderingContext2D);
  update(milliseconds: number, buttons: number): void;
  draw(milliseconds: number): void;
  play(): void;
  tape(): Uint8Array<ArrayBuffer>;
  /** A `Report` as JSON. */
  report(): string;
  free(): void;
}

export interface Options {
  server: string;
  ice: string[];
  /** Null makes a new one. */
  room: string | null;
  /** Whether that room is made if nobody is in it. */
  mayCreate: boolean;
  bot: boolean;
  players: number;
  seed: number;
  frames: number;
}

export interface Report {
  /** Null until this page is in the lobby. */
  code: string | null;
  isHost: boolean;
  isRelayed: boolean;
  /** Whether this player wants to play the next match. */
  isWilling: boolean;
  hasMatch: boolean;
  members: { name: string; colour: string | null; isMe: boolean; pingMs: number | null }[];
  bout: Bout | null;
}

export interface Bout {
  status: "Connecting" | "Running" | "Closing" | "Over";
  frame: number;
  secondsLeft: number;
  fighters: { colour: string; isMine: boolean; damage: number; stocks: number; wins: number }[];
  /** Of the round that has just ended. */
  winner: number | null;
  pingMs: number;
  rollback: number;
  frameMs: number;
  /** Of the last frame, once all have agreed on it. */
  hash: string | null;
  trouble: string | null;
}
