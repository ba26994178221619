// The title of markdown or text, from "Titles and anchors".

const UNDERLINE = /^(={3,}|-{3,})$/;

/** @param {string} text */
const trimStart = (text) => text.replace(/^[ \t]+/, '');

/** @param {string} text */
const trimEnd = (text) => text.replace(/(?<![ \t])[ \t]+$/, '');

/** @param {string} text */
export function markdownTitle(text) {
  const lines = text.split('\n').map(trimEnd);
  const end = ['---', '+++'].includes(lines[0]) ? lines.indexOf(lines[0], 1) : -1;
  const declared = lines.slice(0, end + 1).map(titleValue).find(Boolean);
  const title = declared ?? firstHeading(lines.slice(end + 1));
  return title ? title.replaceAll('`', '') : undefined;
}

/** @param {string} line */
function titleValue(line) {
  const value = /^title[ \t]*[:=][ \t]*([^ \t>|].*)/s.exec(line)?.[1];
  return value?.replace(/^(["'])(.*)\1$/s, '$2');
}

/** @param {string[]} lines */
function firstHeading(lines) {
  let fence;
  for (const [at, line] of lines.entries()) {
    const start = trimStart(line).slice(0, 3);
    if (fence) {
      if (start === fence) fence = undefined;
    } else if (start === '```' || start === '~~~') {
      fence = start;
    } else if (/^#{1,6}[ \t]/.test(line)) {
      return trimStart(trimEnd(line.replace(/^#+/, '').replace(/ (#+|\{#[^ ]*\})$/, '')));
    } else if (line !== '' && !UNDERLINE.test(line) && UNDERLINE.test(lines[at + 1] ?? '')) {
      return trimStart(line);
    }
  }
  return undefined;
}
