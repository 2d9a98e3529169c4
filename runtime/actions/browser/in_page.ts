/** The scripts that run inside pages. They are text, since a bundler must not rewrite them. */

/** The attribute that ties an element of the stored HTML to its ref. */
export const REF_ATTRIBUTE = "data-rote-ref";

/** An expression about `it`, as the function that a handle evaluates. */
export function inPage<T>(expression: string): () => T {
  return new Function("it", `return ${expression}`) as () => T;
}

/** Runs before a page's own scripts, and notes what shows that the page is still at work. */
export const WATCHER = String.raw`(() => {
  const LONGEST_TIMER = 1000, LONGEST_LATE_TIMER = 10000;
  const STILL = 20, LONGEST_STIR = 400, LONGEST_PARTING = 500, MAX_KEYS = 500;
  const { setTimeout: start, clearTimeout: stop } = window;
  const { requestAnimationFrame: startFrame, cancelAnimationFrame: stopFrame } = window;
  const identity = Math.random(), timers = new Map(), late = new Map(), frames = new Map(), runs = new Map();
  let changes = 0, changedAt = Date.now(), partedAt = 0, running;
  new MutationObserver(() => { changes++; changedAt = Date.now(); })
    .observe(document, { subtree: true, childList: true, attributes: true, characterData: true });

  // A timer that sets itself again, or has run twice since the action began, is a clock and never ends.
  function follow(waiting, handler, kind, schedule) {
    const key = kind + Function.prototype.toString.call(handler);
    const id = schedule(function (...given) {
      waiting.delete(id);
      if (runs.size > MAX_KEYS) runs.clear();
      runs.set(key, { last: Date.now(), earlier: runs.get(key)?.last });
      running = key;
      try { return handler.apply(this, given); } finally { running = undefined; }
    });
    if (key !== running) waiting.set(id, { at: Date.now(), earlier: runs.get(key)?.earlier ?? 0 });
    return id;
  }
  const isAnyNew = (all, since) => all.some(({ at, earlier }) => at >= since && earlier < since);
  window.setTimeout = (handler, delay, ...rest) => typeof handler !== "function" || delay > LONGEST_LATE_TIMER
    ? start(handler, delay, ...rest)
    : follow(delay > LONGEST_TIMER ? late : timers, handler, delay, (run) => start(run, delay, ...rest));
  window.requestAnimationFrame = (handler) => typeof handler !== "function"
    ? startFrame(handler)
    : follow(frames, handler, "frame", startFrame);
  window.clearTimeout = (id) => { timers.delete(id); late.delete(id); stop(id); };
  window.cancelAnimationFrame = (id) => { frames.delete(id); stopFrame(id); };

  // A page knows that it is leaving before the browser reports the request.
  window.navigation?.addEventListener("navigate", ({ destination }) => {
    if (!destination.sameDocument) partedAt = Date.now();
  });
  const isParting = () => Date.now() - partedAt < LONGEST_PARTING ||
    parseFloat(document.querySelector('meta[http-equiv="refresh" i]')?.content) < 1;

  Object.defineProperty(window, Symbol.for("rote"), { value: {
    stamp: () => identity + " " + changes,
    hasLateTimer: (since) => isAnyNew([...late.values()], since),
    async rest(since, until) {
      const began = Date.now();
      const isBusy = () => isParting() ||
        isAnyNew([...timers.values(), ...frames.values()], since) ||
        (Date.now() - changedAt < STILL && Date.now() - began < LONGEST_STIR);
      do await new Promise((wake) => start(wake, 4)); while (isBusy() && Date.now() < until);
    },
  } });
})()`;

export const WATCHED = 'window[Symbol.for("rote")]';

/** The label to click in place of `it`, if a click would not reach `it`. */
export const COVERING_LABEL = `(() => {
  if (!it.labels?.length || it.disabled) return null;
  it.scrollIntoViewIfNeeded();
  const { x, y, width, height } = it.getBoundingClientRect();
  if (it.getRootNode().elementFromPoint(x + width / 2, y + height / 2) === it) return null;
  // A click on a label that holds a link may follow the link.
  return [...it.labels].find((one) => one.checkVisibility() && !one.querySelector("a, button")) ?? null;
})()`;

/** A field for a date or a time drops what it cannot read. */
export const IS_EMPTY_PICKER = '/^(date|time|month|week)/.test(it.type) && it.value === ""';

/** A field drops what goes past its `maxlength`. */
export const ROOM_IF_FULL =
  "it.maxLength >= 0 && it.value?.length === it.maxLength ? it.maxLength : null";

export const OPTION_LABELS = "Array.from(it.options ?? [], ({ label }) => label)";

/** A replacer for what `JSON.stringify` would give as an empty object. */
export const PLAINLY = `(_key, value) =>
  value instanceof Node ? value.innerText ?? value.textContent
  : value instanceof Map ? Object.fromEntries(value)
  : [Set, NodeList, HTMLCollection].some((kind) => value instanceof kind) ? [...value]
  : typeof value === "bigint" ? String(value) : value`;

/** What a capture knows of an element that the accessibility tree leaves out. */
export interface ElementFacts {
  name?: string;
  url?: string;
  field?: true;
  password?: true;
  /** Its value is not to be stored. */
  concealed?: true;
  attributes?: Record<string, string>;
}

export interface PageCapture {
  title: string;
  html: string;
  text: string;
  facts: Record<string, ElementFacts>;
}

/**
 * A selector engine, whose one result holds a `PageCapture`. Only an engine runs in the world where
 * Playwright marks elements with their refs, and a page's scripts cannot reach into that world.
 */
export const CAPTURER = String.raw`(() => {
  const SILENT = /^(script|style|template|noscript|head|path|defs|use)$/;
  const EMPTY = /^(area|br|col|embed|hr|img|input|source|track|wbr)$/;
  const CHILDLESS = /^(textarea|iframe|object|canvas|video|audio)$/;
  const DROPPED = /^(on|style$|srcset$|srcdoc$|nonce$|${REF_ATTRIBUTE}$)|[^\w:.-]/;
  const IDENTIFYING = ["data-testid", "name", "value", "type", "title", "id"];
  const escape = (text) => text.replace(/[&<>"]/g, (one) => "&#" + one.charCodeAt(0) + ";");

  function factsOf(element, style) {
    const tag = element.localName, name = element._ariaRef.name || undefined;
    const isPicked = /^(checkbox|radio|submit|button|reset|image)$/.test(element.type ?? "");
    const field = (tag === "input" && !isPicked) || tag === "textarea" || undefined;
    const password = (tag === "input" && element.type === "password") || undefined;
    const concealed = password || style.webkitTextSecurity === "disc" || undefined;
    const pairs = /^(input|button|select|textarea|a)$/.test(tag) || element.hasAttribute("role") ||
        element.hasAttribute("data-testid")
      ? IDENTIFYING.filter((key) => element.getAttribute(key) && !(field && key === "value"))
        .map((key) => [key, element.getAttribute(key).slice(0, 200)])
      : [];
    const isLink = typeof element.href === "string" && element.href !== "";
    const url = isLink ? element.href.replace(/^(data:[^,]*,).*/s, "$1…") : undefined;
    const attributes = pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
    return { name, url, field, password, concealed, attributes };
  }

  function capture() {
    const html = [], text = [], facts = {};
    const write = (piece) => { html.push(escape(piece)); text.push(piece); };
    function visit(node, parent) {
      if (node.nodeType === Node.TEXT_NODE && parent.visibility === "visible") {
        const isKept = /^(pre|break)/.test(parent.whiteSpace);
        // Spaces that the page keeps are marked, so that tidying the text leaves them.
        write(isKept
          ? node.data.replaceAll(" ", "\ue000").replaceAll("\n", "\ue001").replaceAll("\t", "\ue002")
          : node.data.replace(/\s+/g, " "));
      }
      if (node.nodeType !== Node.ELEMENT_NODE || SILENT.test(node.localName)) return;
      const tag = node.localName, style = getComputedStyle(node), ref = node._ariaRef?.ref;
      const isOption = tag === "option" || tag === "optgroup";
      if (style.display !== "contents" && !isOption && !node.checkVisibility()) return;
      if (ref) facts[ref] = factsOf(node, style);
      const attributes = [...node.attributes]
        .filter(({ name, value }) => !DROPPED.test(name) && !value.startsWith("data:"))
        .filter(({ name }) => name !== "value" || tag !== "input" || !(facts[ref]?.field ?? !ref))
        .map(({ name, value }) => [name, name === "href" ? facts[ref]?.url ?? value : value]);
      if (ref) attributes.push(["${REF_ATTRIBUTE}", ref]);
      const gap = style.display === "table-cell" ? "\t"
        : tag === "br" || !/^(inline|contents|ruby)/.test(style.display) ? "\n"
        : style.display === "inline" || style.display === "contents" ? "" : " ";
      if (gap !== "\t") write(gap);
      html.push("<" + tag + attributes.map(([k, v]) => " " + k + '="' + escape(v) + '"').join("") + ">");
      const children = CHILDLESS.test(tag) || facts[ref]?.concealed ? []
        : tag === "details" && !node.open ? [...node.children]
        : tag === "slot" && node.assignedNodes().length > 0 ? node.assignedNodes()
        : (node.shadowRoot ?? node).childNodes;
      for (const child of children) visit(child, style);
      if (!EMPTY.test(tag)) html.push("</" + tag + ">");
      write(gap);
    }
    const root = document.body ?? document.documentElement;
    if (root) visit(root, {});
    return { title: document.title, html: html.join(""), text: text.join(""), facts };
  }

  function query() {
    const carrier = document.createElementNS("http://www.w3.org/1999/xhtml", "div");
    carrier.textContent = JSON.stringify(capture());
    return carrier;
  }
  return { query, queryAll: () => [query()] };
})()`;

/** Drops the spaces that markup leaves around blocks, and brings back those that a page keeps. */
export function tidyText(text: string): string {
  return text.split("\n")
    .map((line) => line.replace(/ +/g, " ").replace(/ ?\t ?/g, "\t").trim())
    .filter((line) => line !== "").join("\n")
    .replaceAll("\ue000", " ").replaceAll("\ue001", "\n").replaceAll("\ue002", "\t");
}
