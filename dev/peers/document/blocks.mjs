// Step 9: write blocks inside their containers.

/**
 * @typedef {object} Container
 * @property {string} first What comes before its first line.
 * @property {string} other What comes before each other line.
 * @property {boolean} [isItem]
 * @property {boolean} [needsEmptyLine] It is the first item of an `ol`, and its number is not 1.
 *
 * @typedef {{ text: string, containers: Container[], anchor?: string }} Block The containers are outermost first.
 * @typedef {{ offset: number, name: string }} Anchor
 */

/** @returns {Container} */
export const quote = () => ({ first: '> ', other: '> ' });

/** @param {string} marker @returns {Container} */
export const item = (marker, needsEmptyLine = false) => ({ first: marker, other: ' '.repeat(marker.length), isItem: true, needsEmptyLine });

/** @param {string} number @returns {Container} */
export const footnote = (number) => ({ first: `[^${number}]: `, other: '    ' });

/** @param {Block[]} blocks */
export function writeBlocks(blocks) {
  /** @type {string[]} */
  const lines = [];
  /** @type {Anchor[]} */
  const anchors = [];
  let offset = 0;
  /** @param {string[]} prefixes @param {string} text */
  function addLine(prefixes, text) {
    const line = text === '' ? prefixes.join('').trimEnd() : prefixes.join('') + text;
    lines.push(line);
    offset += Buffer.byteLength(line) + 1;
  }

  for (const [at, { text, containers, anchor }] of blocks.entries()) {
    const earlier = blocks[at - 1]?.containers ?? [];
    const shared = containers.filter((container) => earlier.includes(container));
    const begun = containers[shared.length];
    const isTight = earlier.some(({ isItem }) => isItem) && begun?.isItem && !begun.needsEmptyLine;
    if (at > 0 && !isTight) addLine(shared.map(({ other }) => other), '');
    if (anchor) anchors.push({ offset, name: anchor });
    for (const [number, line] of text.split('\n').entries()) {
      addLine(containers.map(({ first, other }, depth) => (number === 0 && depth >= shared.length ? first : other)), line);
    }
  }
  return { text: lines.join('\n'), anchors };
}
