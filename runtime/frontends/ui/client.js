// What the pages do in the browser. They work without this script, since every link leads to a page.
const POLL_MILLISECONDS = 1000;
const MOVES = { ArrowDown: 1, ArrowRight: 1, j: 1, ArrowUp: -1, ArrowLeft: -1, k: -1 };
const JUMPS = { PageDown: 20, PageUp: -20, End: Infinity, Home: -Infinity };

const panel = document.getElementById("panel");
/** The address that the panel shows, and that of the link outside it that was followed last. */
let shownAddress;
let openerAddress;
/** Each part as the server gave it, whatever the reader has unfolded since. */
const served = new WeakMap();

/** Gives nothing if the server has stopped, and says so. */
async function load(address) {
  const status = document.getElementById("connection");
  try {
    const response = await fetch(address);
    if (response.status === 401) throw new Error("the server has another token now");
    const text = await response.text();
    status.textContent = "";
    return new DOMParser().parseFromString(text, "text/html");
  } catch {
    status.textContent = "rote ui has stopped; start it, and open its new address";
  }
}

function addressOf(link) {
  return link?.getAttribute("href");
}

function linkTo(address, within) {
  return address ? within.querySelector(`a[href="${CSS.escape(address)}"]`) : null;
}

async function showDetail(link) {
  const address = shownAddress = addressOf(link);
  if (!panel.contains(link)) openerAddress = address;
  const page = await load(address);
  if (!page || address !== shownAddress) return;
  noteParts(page);
  panel.replaceChildren(...page.querySelector("main").children);
  panel.scrollTop = 0;
  panel.focus();
  markLists();
}

async function showMore(link) {
  if (link.ariaBusy) return;
  link.ariaBusy = "true";
  const page = await load(addressOf(link));
  link.ariaBusy = null;
  if (!page) return;
  const parts = [...(page.querySelector(".json") ?? page.querySelector("main")).children];
  const hadFocus = document.activeElement === link;
  link.replaceWith(...parts);
  if (!hadFocus) return;
  const first = parts[0].querySelector("summary") ?? Object.assign(parts[0], { tabIndex: -1 });
  first.focus({ preventScroll: true });
}

/** A list of a thousand links is one stop for Tab, and the arrow keys move within it. */
function markLists() {
  for (const list of document.querySelectorAll("[data-arrows]")) {
    const links = [...list.querySelectorAll("a")];
    const shown = linkTo(shownAddress, list);
    const stop = links.find((link) => link === document.activeElement) ?? shown ?? links[0];
    for (const link of links) {
      link.setAttribute("tabindex", link === stop ? "0" : "-1");
      link.classList.toggle("chosen", link === shown);
    }
  }
}

function move(list, distance) {
  const links = [...list.querySelectorAll("a")];
  const place = links.indexOf(document.activeElement) + distance;
  links[Math.max(0, Math.min(links.length - 1, place))].focus();
  markLists();
}

/** Keeps the reader's place: the focus, and how far each figure is scrolled. */
function replacePart(part, fresh) {
  const focused = part.contains(document.activeElement) && addressOf(document.activeElement);
  const offsets = [...part.querySelectorAll("figure")].map(({ scrollTop }) => scrollTop);
  part.replaceWith(fresh);
  fresh.querySelectorAll("figure").forEach((figure, at) => figure.scrollTop = offsets[at] ?? 0);
  linkTo(focused, fresh)?.focus({ preventScroll: true });
}

function noteParts(within) {
  for (const part of within.querySelectorAll("[data-part]")) served.set(part, part.outerHTML);
}

async function refresh(source, parts) {
  const page = await load(source);
  if (!page) return;
  noteParts(page);
  for (const part of parts) {
    const fresh = page.querySelector(`[data-part=${part.dataset.part}]`);
    if (fresh && part.isConnected && served.get(fresh) !== served.get(part)) {
      replacePart(part, fresh);
    }
  }
  markLists();
}

async function follow() {
  while (true) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    // A replacement would take a selection away from whoever is copying it.
    if (document.hidden || !getSelection().isCollapsed) continue;
    const parts = document.querySelectorAll('[data-source]:not([data-source=""])');
    for (const [source, some] of Map.groupBy(parts, (part) => part.dataset.source)) {
      await refresh(source, some);
    }
  }
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (link.matches(".more")) showMore(link);
  else if (panel && link.matches("[data-detail]")) showDetail(link);
  else return;
  event.preventDefault();
});

document.addEventListener("toggle", ({ target }) => {
  const link = target.open && target.querySelector(":scope > summary + .more");
  if (link) showMore(link);
}, true);

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input")) return;
  const list = target.closest("[data-arrows]");
  const distance = MOVES[key] ?? JUMPS[key];
  const search = document.querySelector("input[type=search]");
  if (list && distance) move(list, distance);
  else if (key === "Escape") linkTo(openerAddress, document)?.focus();
  else if (key === "/" && search) search.focus();
  else return;
  event.preventDefault();
});

noteParts(document);
markLists();
follow();
