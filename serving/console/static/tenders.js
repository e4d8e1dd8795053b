// Steps through a matrix without leaving the page, and follows a pack while it is read. All of it also works as plain
// links and forms.

const POLL_MS = 2000;
const MARGIN_PX = 40;
const $ = (selector, root = document) => root.querySelector(selector);
const fields = (form) => new URLSearchParams(new FormData(form)).toString();
const isEdited = () => $("#decision") && fields($("#decision")) !== asLoaded;
const isWide = () => matchMedia("(width >= 64rem)").matches;

let asLoaded;
let last = Promise.resolve();

// One at a time, so that each of several quick key presses starts from the row that the one before led to.
function inTurn(action) {
  last = last.then(action).catch((error) => {
    if (!$("#trouble")) return;
    Object.assign($("#trouble"), { hidden: false, textContent: `That did not work: ${error.message}` });
    $("#trouble").scrollIntoView({ block: "nearest" });
  });
}

async function load(address, options) {
  const response = await fetch(address, { headers: { Accept: "text/html" }, ...options });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok) throw new Error($("[role=alert]", page)?.textContent ?? response.statusText);
  return { page, address: response.url };
}

function show({ page, address }) {
  const scrolled = ["#rows ol", ".paper"].map((pane) => [pane, $(pane)?.scrollTop]);
  const picture = $(".paper image");
  const isSamePage = picture && picture.getAttribute("href") === $(".paper image", page)?.getAttribute("href");
  if (isSamePage) $(".paper image", page).remove();
  $("#standing").replaceWith($("#standing", page));
  $("#view").replaceWith($("#view", page));
  if (isSamePage) $(".paper svg").prepend(picture);
  for (const [pane, top] of scrolled.slice(0, isSamePage ? 2 : 1)) $(pane)?.scrollTo({ top });
  const here = new URL(address);
  here.searchParams.delete("saved");
  history.replaceState(null, "", here);
  settle();
}

function settle() {
  asLoaded = $("#decision") && fields($("#decision"));
  $(".keys")?.removeAttribute("hidden");
  reveal($("#rows ol"), $("#rows [aria-current]"));
  reveal($(".paper"), $(".paper .here"));
}

// Scrolls the pane alone, and only if it must.
function reveal(pane, target) {
  if (!target) return;
  const [outer, inner] = [pane, target].map((element) => element.getBoundingClientRect());
  if (inner.top < outer.top + MARGIN_PX || inner.bottom > outer.bottom - MARGIN_PX) {
    pane.scrollTop += inner.top - outer.top - Math.max(0, (outer.height - inner.height) / 2);
  }
  if (inner.left < outer.left || inner.right > outer.right) pane.scrollLeft += inner.left - outer.left - 8;
}

function focusRow() {
  $("#rows [aria-current]")?.focus({ preventScroll: true });
}

async function save(button) {
  const form = $("#decision");
  show(await load(form.getAttribute("action"), { method: "POST", body: new URLSearchParams(new FormData(form, button)) }));
}

// What has been typed is saved on the way. A clash stops there, to be seen.
async function go(address) {
  if (!address) return;
  if (isEdited()) {
    await save();
    if ($("[data-clash]")) return;
  }
  show(await load(address));
  focusRow();
  $("[name=own_text]:required")?.focus();
  if (!isWide()) $(new URL(address, location).hash || "#chosen")?.scrollIntoView();
}

function step(direction) {
  inTurn(() => go($(`#chosen [rel=${direction}]`)?.getAttribute("href")));
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-step]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  inTurn(() => go(link.getAttribute("href")));
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.matches(".upload")) $("button", form).textContent = "Uploading…";
  if (!form.matches("#decision")) return;
  event.preventDefault();
  const wasTyping = document.activeElement.matches("textarea");
  inTurn(async () => {
    if (!form.isConnected) return; // a double click
    await save(event.submitter);
    wasTyping ? $("[name=answer]")?.focus() : focusRow();
  });
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const form = target.closest("#decision");
  if (form && key === "Escape") return focusRow();
  if (form && key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    return form.requestSubmit($("[name=then]", form));
  }
  if (!$("#chosen") || target.matches("input, textarea, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  const arrows = target.closest("#rows") ? { ArrowDown: "next", ArrowUp: "prev" } : {};
  const direction = { j: "next", k: "prev", ...arrows }[key];
  if (direction) step(direction);
  else if (key === "e") inTurn(() => $("[name=answer]")?.focus());
  else return;
  event.preventDefault();
});

addEventListener("beforeunload", (event) => isEdited() && event.preventDefault());

// The view is left alone while someone works in it.
async function follow() {
  const fresh = await load(location.href);
  if ($("#standing", fresh.page).textContent === $("#standing").textContent) return;
  const isInUse = isEdited() || document.activeElement.closest("#view form") || $(".upload :valid[type=file]");
  if (isInUse || !$("#view")) return $("#standing").replaceWith($("#standing", fresh.page));
  const hadFocus = document.activeElement.closest("#rows");
  show(fresh);
  if (hadFocus) focusRow();
}

async function poll() {
  if ($("[data-reading]") && !document.hidden) inTurn(() => follow().catch(() => {})); // the next poll tries again
  await last;
  setTimeout(poll, POLL_MS);
}

settle();
setTimeout(poll, POLL_MS);
