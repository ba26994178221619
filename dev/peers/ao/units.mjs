// Loopback AO units (wao) and an Arweave gateway with a bundler, until stdin closes. It prints their
// settings as .env lines, and then an empty line.
import { createServer } from 'node:http';
import { Server as Listener } from 'node:net';
import { once } from 'node:events';
import { gateway } from './gateway.mjs';

// wao would listen on every interface and on fixed ports, and some of its clients default to public hosts.
const listen = Listener.prototype.listen;
Listener.prototype.listen = function onLoopback() {
  return listen.call(this, 0, '127.0.0.1');
};
globalThis.fetch = (url) => Promise.reject(new Error(`the loopback units may not fetch ${url}`));
const announce = console.log;
console.log = console.error;

const { Server, mu, scheduler } = await import('wao/test');
const units = new Server({});
// wao's bundler drops what it is sent, so modules reach its compute unit through ours.
const onModule = (id, data, format) => units.adaptor.mem.set({ data, format }, 'wasms', id);
const servers = [...units.servers, createServer(gateway(onModule)).listen()];
await Promise.all(servers.map((server) => server.listening || once(server, 'listening')));

const [, , messenger, , compute, arweave] = servers.map((server) => `http://127.0.0.1:${server.address().port}`);
announce(`AO_MU_URL=${messenger}
AO_CU_URL=${compute}
AO_SCHEDULER=${scheduler}
AO_AUTHORITY=${mu.addr}
ARWEAVE_GATEWAY_URL=${arweave}
ARWEAVE_UPLOAD_URL=${arweave}
`);
process.stdin.on('end', () => process.exit()).resume();
