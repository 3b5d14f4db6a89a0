// Keeps a page current. It changes only what differs, so focus, selection and open groups stay as they are.

const LEAST_PAUSE = 2000;
const LONGEST_PAUSE = 15000;
// A page that is costly to make is asked for less often, so that watching takes little from a run.
const PAUSE_PER_COST = 50;

function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || old.nodeType !== Node.ELEMENT_NODE) return old.replaceWith(fresh);
  // These hold what the user has typed, or say what the user has done.
  if (old.matches("form, .copy:not([data-command])")) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open") continue;
    if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else old.removeAttribute(name);
  }
  const key = (node) => node.dataset?.key ?? (node.id || undefined);
  const keyed = new Map([...old.children].map((child) => [key(child), child]));
  const wanted = [...fresh.childNodes];
  wanted.forEach((child, at) => {
    const here = old.childNodes[at];
    const match = key(child) === undefined ? here && key(here) === undefined && here : keyed.get(key(child));
    if (match !== here || !match) old.insertBefore(match || child, here ?? null);
    if (match) patch(match, child);
  });
  while (old.childNodes.length > wanted.length) old.lastChild.remove();
}

const stale = document.getElementById("stale");
let readAt = new Date();

async function refresh() {
  const answer = await fetch(location.origin + location.pathname + location.search, { signal: AbortSignal.timeout(20000) });
  const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
  if (!answer.ok) throw new Error(fresh.querySelector("#message")?.textContent ?? answer.statusText);
  const focused = document.activeElement;
  patch(document.querySelector("main"), fresh.querySelector("main"));
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
  readAt = new Date();
}

const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));
const shown = () => new Promise((wake) => document.addEventListener("visibilitychange", wake, { once: true }));

for (let pause = LEAST_PAUSE; ; ) {
  await sleep(document.querySelector("#behind") && stale.hidden ? 200 : pause);
  if (document.hidden) await shown();
  const began = performance.now();
  try {
    await refresh();
    stale.hidden = true;
  } catch (error) {
    const cause = error.name === "Error" ? error.message : "The server does not answer.";
    stale.textContent = `This page is from ${readAt.toLocaleTimeString()}, and may be out of date. ${cause}`;
    stale.hidden = false;
  }
  pause = Math.min(LONGEST_PAUSE, Math.max(LEAST_PAUSE, PAUSE_PER_COST * (performance.now() - began)));
}
