// Step 4: move each tab's label to its panel.
import { isKind } from './kinds.mjs';
import { ancestors, attribute, children, descendants, insertBefore, is, nextElement, prose, wrap } from './tree.mjs';

/** @import { Element } from './tree.mjs' */

/** @param {Element} root */
export function labelTabs(root) {
  /** @type {{ bar: Element, panels: Element[] }[]} */
  const groups = [];
  const lastGroupIn = new Map();
  /** @param {Element} element */
  const panelAbove = (element) => ancestors(element).find((above) => isKind(above, 'tab panel'));
  for (const element of prose(root)) {
    if (isKind(element, 'tab panel')) {
      lastGroupIn.get(panelAbove(element))?.panels.push(element);
    } else if (isBar(element)) {
      groups.push({ bar: element, panels: [] });
      lastGroupIn.set(panelAbove(element), groups.at(-1));
    }
  }
  for (const { label, panel } of groups.flatMap(({ bar, panels }) => pairs(bar, panels))) {
    if (!label || !panel.parentNode || panel === label || ancestors(panel).includes(label)) continue;
    insertBefore(panel.parentNode, wrap('summary', label.childNodes), panel);
  }
}

/** @param {Element} element */
function isBar(element) {
  const others = children(element).filter((child) => !is(child, 'input'));
  return isKind(element, 'tab bar') || (others.length >= 2 && others.every((child) => is(child, 'label')));
}

/** @param {Element} bar @param {Element[]} ownPanels */
function pairs(bar, ownPanels) {
  const tabs = descendants(bar).filter((element) => isKind(element, 'tab'));
  const labels = tabs.length > 0 ? tabs : children(bar).filter((child) => !is(child, 'input'));
  const next = nextElement(bar);
  const panels = ownPanels.length === 0 && next ? children(next) : ownPanels;
  if (labels.length === panels.length) return panels.map((panel, at) => ({ panel, label: labels[at] }));
  return panels.map((panel) => ({
    panel,
    label: labels.find((label) => pointsAt(panel, 'aria-labelledby', label) || pointsAt(label, 'aria-controls', panel)),
  }));
}

/** @param {Element} element @param {string} name @param {Element} target */
const pointsAt = (element, name, target) => !!attribute(element, name) && attribute(element, name) === attribute(target, 'id');
