// reStructuredText's titles and code as markdown, from "The document procedure".

const ADORNMENT = /^([!-/:-@[-`{-~])\1*$/;
const CODE_DIRECTIVE = /^\.\. (?:code|code-block|sourcecode)::(.*)$/s;

/** @param {string} line */
const unindented = (line) => line.replace(/^[ \t]+/, '');

/** @param {string} line */
const trimEnd = (line) => line.replace(/(?<![ \t])[ \t]+$/, '');

/** @param {string} line */
const indent = (line) => line.length - unindented(line).length;

/** @param {string[]} lines @param {number} at */
function titleAt(lines, at) {
  const hasOverline = ADORNMENT.test(lines[at]) && lines[at] === lines[at + 2];
  const words = hasOverline ? unindented(lines[at + 1]) : lines[at];
  const length = hasOverline ? 3 : 2;
  const under = lines[at + length - 1] ?? '';
  const fits = ADORNMENT.test(under) && under.length >= Math.min([...words].length, 4);
  if (!fits || words === '' || indent(words) > 0 || ADORNMENT.test(words)) return undefined;
  return { words, length, style: `${under[0]}${length}` };
}

/** @param {string[]} lines @param {number} at */
function codeAt(lines, at) {
  const words = unindented(lines[at]);
  const language = CODE_DIRECTIVE.exec(words)?.[1];
  if (language === undefined && (!words.endsWith('::') || words.startsWith('.. '))) return undefined;
  const before = language !== undefined || words === '::' ? [] : [`${trimEnd(lines[at].slice(0, -2))}:`];
  let start = at + 1;
  while (language !== undefined && unindented(lines[start] ?? '').startsWith(':')) before.push(lines[start++]);
  while (lines[start] === '') start++;
  const depth = indent(lines[start] ?? '');
  if (depth <= indent(lines[at])) return undefined;
  let end = start;
  while (end < lines.length && (lines[end] === '' || indent(lines[end]) >= depth)) end++;
  while (lines[end - 1] === '') end--;
  const body = lines.slice(start, end).map((line) => line.slice(depth));
  const longest = (body.join('\n').match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  const opening = fence + (language ?? '').replace(/[ \t`]/g, '');
  return { length: end - at, text: [...before, ...(before.length ? [''] : []), opening, ...body, fence].join('\n') };
}

/** @param {string} text With line feeds only. */
export function rstToMarkdown(text) {
  const lines = text.split('\n').map(trimEnd);
  const styles = [];
  const written = [];
  let mayBeTitle = true;
  for (let at = 0; at < lines.length; ) {
    const line = lines[at];
    const title = mayBeTitle ? titleAt(lines, at) : undefined;
    let part = { length: 1, text: '***' };
    if (title) {
      if (!styles.includes(title.style)) styles.push(title.style);
      part = { ...title, text: `${'#'.repeat(Math.min(styles.indexOf(title.style) + 1, 6))} ${title.words}` };
    } else if (!(ADORNMENT.test(line) && line.length >= 4)) {
      part = codeAt(lines, at) ?? { length: 1, text: line };
    }
    written.push(part.text);
    at += part.length;
    mayBeTitle = line === '' || title !== undefined || line.startsWith('.. ') || indent(lines[at - 1]) > 0;
  }
  return written.join('\n');
}
