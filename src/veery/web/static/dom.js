// Describes elements, and changes the document only where it differs from the description.
// So focus, selection and scrolling stay. Text only ever becomes a text node.

const SVG = "http://www.w3.org/2000/svg";
const SVG_TAGS = new Set(["svg", "path"]);
const PROPERTIES = new Set(["value", "checked"]);
const MARKUP_TAGS = new Set(
  "a blockquote br code em hr li ol p pre s span strong table tbody td th thead tr ul".split(" "),
);
const drawn = new WeakMap(); // each node's description

/** `spec` is a tag with classes, such as "p.muted". An attribute `key` tells siblings apart. */
export function h(spec, attributes, ...children) {
  const [tag, ...classes] = spec.split(".");
  const { key, ...rest } = attributes ?? {};
  rest.class = [...classes, rest.class].filter(Boolean).join(" ") || null;
  const kept = children.flat(Infinity).filter(Boolean);
  return { tag, id: `${spec} ${key ?? ""}`, attributes: rest, children: kept };
}

/**
 * Remembers what `describe` has made of an object, which is then not compared again, for as long
 * as the further arguments stay the same.
 */
export function once(describe) {
  const known = new WeakMap();
  return (data, ...rest) => {
    const isKnown = known.get(data)?.rest.every((each, index) => each === rest[index]);
    if (!isKnown) known.set(data, { rest, description: describe(data, ...rest) });
    return known.get(data).description;
  };
}

/** A tree from the server: Markdown, code or a screen. */
export const tree = once((nodes) => nodes.map(treeNode));

function treeNode(node) {
  if (typeof node === "string") return node;
  const [tag, { href, style, start, class: classes }, ...children] = node;
  const link = /^https?:/i.test(href) && { href, title: href, target: "_blank", rel: "noreferrer" };
  const tabindex = (tag === "pre" || tag === "table") && "0"; // these scroll
  const attributes = { style, start, class: classes, tabindex, ...link };
  return h(MARKUP_TAGS.has(tag) ? tag : "span", attributes, children.map(treeNode));
}

export function patch(parent, children) {
  const unused = new Map();
  for (const node of parent.childNodes) {
    const id = drawn.get(node)?.id ?? "#text";
    unused.get(id)?.push(node) ?? unused.set(id, [node]);
  }
  const nodes = children.map((child) => unused.get(child.id ?? "#text")?.shift() ?? create(child));
  for (const node of [...unused.values()].flat()) node.remove();
  let next = parent.firstChild;
  nodes.forEach((node, index) => {
    // An element that is moved loses the focus, so the others go round the one that has it.
    const stays = node === next || (node.isConnected && node.contains(document.activeElement));
    if (stays) next = node.nextSibling;
    else parent.insertBefore(node, next);
    update(node, children[index]);
  });
}

function create({ tag }) {
  if (!tag) return document.createTextNode("");
  return SVG_TAGS.has(tag) ? document.createElementNS(SVG, tag) : document.createElement(tag);
}

function update(node, wanted) {
  if (!wanted.tag) {
    if (node.data !== String(wanted)) node.data = wanted;
    return;
  }
  const before = drawn.get(node);
  if (before === wanted) return;
  drawn.set(node, wanted);
  if (wanted.children !== before?.children) patch(node, wanted.children);
  for (const name in { ...before?.attributes, ...wanted.attributes }) {
    const value = wanted.attributes[name];
    if (PROPERTIES.has(name)) {
      if (node[name] !== value) node[name] = value;
    } else if (value !== before?.attributes[name]) setAttribute(node, name, value);
  }
  if (!before) wanted.attributes.mounted?.(node);
}

function setAttribute(node, name, value) {
  if (name === "mounted") return;
  if (name.startsWith("on")) node[name] = value || null;
  else if (name === "style") Object.assign(node.style, { cssText: "" }, value);
  else if (value === false || value == null) node.removeAttribute(name);
  else node.setAttribute(name, value);
}
