// Builds elements. A string always becomes text, never markup.

import { Phrase, onPreferences } from './preferences.js';

/**
 * @typedef {Node | Phrase | string | false | null | undefined | Children} Child
 * @typedef {Child[]} Children
 * @typedef {Record<string, string | Phrase | boolean | null | ((event: any) => unknown)>} Attributes
 */

/** @type {WeakMap<Node, Phrase>} The text and attribute nodes that change with the language. */
const phrases = new WeakMap();

/**
 * An element. An attribute that is a function listens to the event in its name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') {
      element.addEventListener(name.slice('on'.length), value);
    } else if (value !== false && value !== null) {
      element.setAttributeNode(holding(document.createAttribute(name), value === true ? '' : value));
    }
  }
  fill(element, children);
  return element;
}

/**
 * Replaces an element's children.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...nodesOf(children));
}

/**
 * @param {Child} child
 * @returns {Node[]}
 */
function nodesOf(child) {
  if (!child) return [];
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  return [child instanceof Node ? child : holding(new Text(), child)];
}

/**
 * @template {Node} Holder
 * @param {Holder} node
 * @param {string | Phrase} text
 */
function holding(node, text) {
  if (text instanceof Phrase) phrases.set(node, text);
  node.nodeValue = String(text);
  return node;
}

/** @param {Node} node */
function retranslate(node) {
  const phrase = phrases.get(node);
  if (phrase) node.nodeValue = String(phrase);
  if (node instanceof Element) [...node.attributes, ...node.childNodes].forEach(retranslate);
}

/**
 * The parts that are there, with a dot between them.
 * @param {...Child} parts
 * @returns {Child}
 */
export function dotted(...parts) {
  return parts.filter(Boolean).map((part, at) => [at > 0 && ' · ', part]);
}

/** What the binary put into the page. */
export function pageData() {
  return JSON.parse(document.getElementById('data')?.textContent ?? 'null');
}

onPreferences(() => retranslate(document.documentElement));
