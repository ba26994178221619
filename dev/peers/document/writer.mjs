// Step 7's state: the paragraph being gathered, the mode, and the blocks so far.
import { collapse } from './characters.mjs';
import { writeParagraph } from './paragraph.mjs';

/** @import { Block, Container } from './blocks.mjs' */
/** @import { Piece, Style } from './paragraph.mjs' */

export class Writer {
  /** @type {Block[]} */
  blocks = [];
  /** @type {'blocks' | 'line' | 'cell'} */
  mode = 'blocks';
  /** Whether the paragraph has text or markup. */
  hasContent = false;
  /** @type {string | undefined} The last own name that the walk reached, until something is added after it. */
  lastName;

  /** @type {Piece[]} */
  #pieces = [];
  /** @type {Container[]} */
  #containers = [];
  #isAfterBreak = false;
  #isAfterCaption = false;

  /** @param {string} text @param {Style} style */
  text(text, style) {
    for (const [at, word] of collapse(text).split(' ').entries()) {
      if (at > 0) this.space(style);
      if (word !== '') this.#content({ type: 'text', text: word, style });
    }
  }

  /** @param {string} text @param {Style} style */
  markup(text, style) {
    this.#content({ type: 'markup', text, style: { ...style, code: undefined } });
  }

  /** @param {Piece} piece */
  #content(piece) {
    this.#pieces.push(piece);
    this.hasContent = true;
    this.#isAfterBreak = this.#isAfterCaption = false;
    this.lastName = undefined;
  }

  /** @param {Style} style */
  space(style) {
    this.#pieces.push({ type: 'space', text: ' ', style });
  }

  /** @param {Style} style */
  br(style) {
    if (this.mode === 'line') return this.space(style);
    if (this.mode === 'blocks' && this.#isAfterBreak) return this.endParagraph();
    this.#pieces.push({ type: 'break', text: ' ', style: {} });
    this.#isAfterBreak = true;
  }

  /** @param {Style} style */
  edge(style) {
    if (this.#isAfterCaption) return;
    if (this.mode === 'blocks') this.endParagraph();
    else this.br(style);
  }

  /** @param {string} caption @param {Style} captionStyle @param {Style} style @param {() => void} walk */
  captioned(caption, captionStyle, style, walk) {
    this.edge(style);
    const { lastName } = this;
    this.text(`${caption} `, captionStyle);
    this.lastName = lastName;
    this.#isAfterCaption = true;
    walk();
    this.#isAfterCaption = false;
    this.edge(style);
  }

  #takePieces() {
    this.hasContent = this.#isAfterBreak = this.#isAfterCaption = false;
    return this.#pieces.splice(0);
  }

  endParagraph() {
    const text = writeParagraph(this.#takePieces(), 'paragraph');
    if (text !== '') this.blocks.push({ text, containers: [...this.#containers] });
  }

  /** The pieces that a walk adds in that mode. The paragraph must have been ended. @param {'line' | 'cell'} mode @param {() => void} walk */
  fillLine(mode, walk) {
    this.mode = mode;
    walk();
    this.mode = 'blocks';
    return this.#takePieces();
  }

  /** Writes a block, unless it is empty. @param {string} text @param {string} [anchor] */
  block(text, anchor) {
    if (text === '') return;
    this.blocks.push({ text, containers: [...this.#containers], anchor });
    this.lastName = undefined;
  }

  /** @param {Container} container @param {() => void} walk */
  container(container, walk) {
    this.endParagraph();
    this.#containers.push(container);
    walk();
    this.endParagraph();
    this.#containers.pop();
  }
}
