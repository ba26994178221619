// Our modules on the official loader, with the least of a messenger unit around them.
import { readFileSync } from 'node:fs';
import AoLoader from '@permaweb/ao-loader';

export const MESSENGER = 'messenger';
const FORMAT = 'wasm32-unknown-emscripten-metering';

export const tagList = (tags) => Object.entries(tags).map(([name, value]) => ({ name, value: String(value) }));
export const tagOf = (message, name) => message.Tags.find((tag) => tag.name === name)?.value;

/** A new metered instance of one of the modules that `cargo xtask ao-build` wrote. */
export function load(kind, options = {}) {
  const wasm = readFileSync(new URL(`../../../target/ao/${kind}.wasm`, import.meta.url));
  return AoLoader(wasm, { format: FORMAT, computeLimit: 9e12, ...options });
}

export class Network {
  now = 1_700_000_000_000;
  /** By id: its kind, its environment, its memory, and every message that it has had. */
  processes = new Map();
  /** Processes whose messages are lost on the way to them. */
  down = new Set();
  /** Like a compute unit, one instance serves all processes of a kind. Each has its memory from before any message. */
  #instances = new Map();

  async spawn(kind, id, owner, tags = {}) {
    if (!this.#instances.has(kind)) {
      const handle = await load(kind);
      this.#instances.set(kind, { handle, blank: (await handle(null, {}, {})).Memory });
    }
    const Tags = tagList({ Type: 'Process', Authority: MESSENGER, ...tags });
    const env = { Process: { Id: id, Owner: owner, Tags }, Module: { Id: kind, Owner: owner, Tags: [] } };
    this.processes.set(id, { kind, env, memory: this.#instances.get(kind).blank, history: [] });
    return this.deliver({ Id: id, Owner: owner, From: owner, Target: id, Tags });
  }

  /** Sends a message from a wallet, and returns all that the processes then sent. */
  send(wallet, target, tags, data = '') {
    const Data = typeof data === 'string' ? data : JSON.stringify(data);
    return this.deliver({ Owner: wallet, From: wallet, Target: target, Tags: tagList(tags), Data });
  }

  /** The reply to a wallet's message. */
  async ask(wallet, target, tags, data) {
    return (await this.send(wallet, target, tags, data)).find((message) => message.Target === wallet);
  }

  /** The JSON that a read-only action answers with. */
  async view(target, Action, data) {
    return JSON.parse((await this.ask('reader', target, { Action }, data)).Data);
  }

  /** Evaluates a message and all that follows from it. A trap throws. */
  async deliver(first) {
    const messages = [first];
    for (const message of messages) {
      const process = this.processes.get(message.Target);
      if (!process || this.down.has(message.Target) || tagOf(message, 'resolve')) continue;
      const stamped = { Id: `message-${process.history.length}`, Timestamp: this.now, ...message };
      const { Memory, Messages } = await this.#instances.get(process.kind).handle(process.memory, stamped, process.env);
      process.memory = Memory;
      process.history.push({ message: stamped, Messages });
      messages.push(...Messages.map((sent) => ({ ...sent, Owner: MESSENGER, From: message.Target })));
    }
    return messages.slice(1);
  }
}
