// The one way from state to the page: a function describes the whole page, and what differs is patched.
// An element that stays keeps its focus, its scrolling and a click that has begun on it.

/** @typedef {{ tag: string, props: Record<string, unknown>, children: (Part | string)[] }} Part */
/** @typedef {Part | string | false | null | undefined} Leaf */
/** @typedef {Leaf | Children} Child */
/** @typedef {Child[]} Children */

/**
 * Attributes, listeners as `onclick`, and these:
 * - `key` tells an element from its siblings.
 * - `html` is markup that the server has escaped. All else is set as text.
 * - `keeps` says whether what is typed in a box already means its `value`.
 * - `mounted` runs once the element is on the page.
 * @template Element
 * @typedef {{ [Name in keyof HTMLElementEventMap as `on${Name}`]?: (event: HTMLElementEventMap[Name], element: Element) => unknown }
 *   & { keeps?: (element: Element) => boolean, mounted?: (element: Element) => void }
 *   & Record<string, unknown>} Props
 */

const NO_ATTRIBUTES = ["key", "html", "keeps", "mounted", "value", "checked", "open"];

/** @type {WeakMap<Node, Part>} */
const drawn = new WeakMap();
/** @type {WeakSet<EventTarget>} Buttons and forms whose action has not ended. */
const acting = new WeakSet();
/** @type {(() => void)[]} */
const waiting = [];
let isDue = false;
/** @type {{ describe: () => Child, onFault: (fault: unknown) => void }} */
let page = { describe: () => [], onFault: reportError };

/**
 * @param {Child} child
 * @returns {(Part | string)[]}
 */
function flat(child) {
  return Array.isArray(child) ? child.flatMap(flat) : child ? [child] : [];
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Props<HTMLElementTagNameMap[Tag]>} [props]
 * @param {Children} children
 * @returns {Part}
 */
export function h(tag, props = {}, ...children) {
  return { tag, props, children: flat(children) };
}

/** @param {typeof page} own */
export function mount(own) {
  page = own;
  redraw();
}

/** Every listener ends with this, so only what changes by itself has to call it. */
export function redraw() {
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    patchChildren(document.body, flat(page.describe()));
    for (const work of waiting.splice(0)) work();
  });
}

/** @param {() => void} work */
export function afterDrawing(work) {
  waiting.push(work);
  redraw();
}

/**
 * Does what the user asked for, tells its fault, and shows what came of it.
 * @param {() => unknown} action
 */
export async function act(action) {
  try {
    const done = action();
    redraw();
    await done;
  } catch (fault) {
    page.onFault(fault);
  }
  redraw();
}

/** @param {Event} event */
async function listen(event) {
  const element = /** @type {Element} */ (event.currentTarget);
  const listener = drawn.get(element)?.props[`on${event.type}`];
  const isAction = event.type === "click" || event.type === "submit";
  if (event.type === "submit") event.preventDefault();
  if (typeof listener !== "function" || (isAction && acting.has(element))) return;
  if (isAction) acting.add(element);
  await act(() => listener(event, element));
  if (isAction) acting.delete(element);
}

/** @param {Part | string | undefined} part */
function identity(part) {
  if (typeof part !== "object") return "";
  const { key, "data-key": field, class: classes } = part.props;
  return `${part.tag} ${key ?? field ?? String(classes).split(" ")[0]}`;
}

/**
 * @param {Element} parent
 * @param {(Part | string)[]} parts
 */
function patchChildren(parent, parts) {
  /** @type {Map<string, ChildNode[]>} */
  const free = new Map();
  // What a browser's extension has put there is left alone.
  for (const node of [...parent.childNodes].reverse().filter((own) => own instanceof Text || drawn.has(own))) {
    const name = identity(drawn.get(node));
    if (!free.get(name)?.push(node)) free.set(name, [node]);
  }
  const nodes = parts.map(
    (part) =>
      free.get(identity(part))?.pop() ?? (typeof part === "string" ? new Text() : document.createElement(part.tag)),
  );
  for (const node of [...free.values()].flat()) node.remove();
  let place = parent.firstChild;
  parts.forEach((part, index) => {
    const node = nodes[index];
    if (node === place) place = place.nextSibling;
    else parent.insertBefore(node, place);
    if (typeof part !== "string") patch(/** @type {HTMLElement} */ (node), part);
    else if (node.nodeValue !== part) node.nodeValue = part;
  });
}

/**
 * @param {HTMLElement} element
 * @param {Part} part
 */
function patch(element, part) {
  const [before, { props }] = [drawn.get(element), part];
  if (before === part) return;
  const old = before?.props ?? {};
  drawn.set(element, part);
  for (const name in { ...old, ...props }) {
    const value = props[name];
    if (value === old[name] || NO_ATTRIBUTES.includes(name)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), listen);
    else if (value === undefined || value === false) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  if (props.html !== old.html) element.innerHTML = String(props.html ?? "");
  if (props.html === undefined) patchChildren(element, part.children);
  // Only its user closes a fold.
  if (props.open && !old.open) element.setAttribute("open", "");
  if ("checked" in props) Object.assign(element, { checked: props.checked });
  if ("value" in props) setValue(element, props);
  const { mounted } = props;
  if (!before && typeof mounted === "function") waiting.push(() => mounted(element));
}

/**
 * @param {HTMLElement} element
 * @param {Part["props"]} props
 */
function setValue(element, { value, keeps }) {
  const isSet = element instanceof HTMLOptionElement ? element.getAttribute("value") : Reflect.get(element, "value");
  if (isSet !== value && !(typeof keeps === "function" && keeps(element))) Object.assign(element, { value });
}
