// Bytes, and the two hash functions that receipts use.

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

/** @param {string} text */
export function utf8(text) {
  return new TextEncoder().encode(text);
}

/** @param {ArrayLike<number>[]} parts */
export function joined(...parts) {
  const all = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  parts.reduce((offset, part) => (all.set(part, offset), offset + part.length), 0);
  return all;
}

/** @param {Bytes} bytes */
export function toHex(bytes) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/**
 * Reads a hash, with or without its `0x`.
 * @param {string} text
 */
export function hashFromHex(text) {
  const digits = /^(?:0x)?([0-9a-f]{64})$/i.exec(text)?.[1];
  if (!digits) throw new TypeError('a hash is not 64 hex digits');
  return Uint8Array.from({ length: 32 }, (_, at) => parseInt(digits.slice(2 * at, 2 * at + 2), 16));
}

/** @param {string} text */
export function fromBase64(text) {
  const binary = atob(text);
  if (btoa(binary) !== text) throw new TypeError('a field is not base64');
  return new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
}

/**
 * Reads hashes that are written end to end in base64.
 * @param {string} text
 */
export function hashesFromBase64(text) {
  const bytes = fromBase64(text);
  if (bytes.length % 32) throw new TypeError('a list of hashes is cut short');
  return Array.from({ length: bytes.length / 32 }, (_, at) => bytes.slice(32 * at, 32 * at + 32));
}

/** @param {ArrayLike<number>[]} parts */
export async function sha256(...parts) {
  return new Uint8Array(await crypto.subtle.digest('SHA-256', joined(...parts)));
}

const KECCAK_RATE = 136;

/**
 * Ethereum's hash function, which browsers lack. It is FIPS 202's sponge with the earlier padding.
 * @param {ArrayLike<number>[]} parts
 */
export function keccak256(...parts) {
  const message = joined(...parts);
  const padded = joined(message, new Uint8Array(KECCAK_RATE - (message.length % KECCAK_RATE)));
  padded[message.length] = 0x01;
  padded[padded.length - 1] |= 0x80;
  const [input, output, lanes] = [new DataView(padded.buffer), new DataView(new ArrayBuffer(32)), new BigUint64Array(25)];
  for (let block = 0; block < padded.length; block += KECCAK_RATE) {
    for (let lane = 0; lane < KECCAK_RATE / 8; lane++) lanes[lane] ^= input.getBigUint64(block + 8 * lane, true);
    permute(lanes);
  }
  for (let lane = 0; lane < 4; lane++) output.setBigUint64(8 * lane, lanes[lane], true);
  return new Uint8Array(output.buffer);
}

/**
 * Keccak-f[1600], with its steps named as in FIPS 202. The lane (x, y) is at x + 5y, and storing it cuts it to 64 bits.
 * @param {BigUint64Array} lanes
 */
function permute(lanes) {
  const rotated = (/** @type {bigint} */ lane, /** @type {number} */ by) => (lane << BigInt(by)) | (lane >> BigInt(64 - by));
  const [parity, moved] = [new BigUint64Array(5), new BigUint64Array(25)];
  for (let round = 0, register = 1; round < 24; round++) {
    // θ
    for (let x = 0; x < 5; x++) parity[x] = lanes[x] ^ lanes[x + 5] ^ lanes[x + 10] ^ lanes[x + 15] ^ lanes[x + 20];
    for (let at = 0; at < 25; at++) lanes[at] ^= parity[(at + 4) % 5] ^ rotated(parity[(at + 1) % 5], 1);
    // ρ and π
    moved[0] = lanes[0];
    for (let step = 1, x = 1, y = 0; step <= 24; step++) {
      const lane = lanes[x + 5 * y];
      [x, y] = [y, (2 * x + 3 * y) % 5];
      moved[x + 5 * y] = rotated(lane, ((step * (step + 1)) / 2) % 64);
    }
    // χ
    for (let at = 0; at < 25; at++) {
      const row = at - (at % 5);
      lanes[at] = moved[at] ^ (~moved[row + ((at + 1) % 5)] & moved[row + ((at + 2) % 5)]);
    }
    // ι, whose constants come from a shift register
    for (let bit = 0; bit < 7; bit++) {
      if (register & 1) lanes[0] ^= 1n << BigInt(2 ** bit - 1);
      register = (register << 1) ^ (register & 0x80 ? 0x171 : 0);
    }
  }
}
