// Runs the golden scenes in a WebAssembly module: node run-wasm.mjs FILE
import { readFileSync } from "node:fs";

const print = (address, length) => process.stdout.write(Buffer.from(instance.exports.memory.buffer, address >>> 0, length).toString());
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { host: { print } });
process.exitCode = instance.exports.check_all() ? 0 : 1;
