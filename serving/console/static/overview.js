// Keeps the overview fresh. What the reader has opened stays open, and what has the focus or is selected stays put.
const PAUSE_MILLISECONDS = 10_000;

async function refresh() {
  if (document.hidden) return;
  const fresh = await fetchLivePart();
  document.getElementById("stale").hidden = Boolean(fresh);
  if (!fresh) return;
  for (const details of fresh.querySelectorAll("details")) details.open = document.getElementById(details.id)?.open;
  patch(document.getElementById("live"), fresh);
}

async function fetchLivePart() {
  try {
    const response = await fetch(location.href, { signal: AbortSignal.timeout(PAUSE_MILLISECONDS) });
    return new DOMParser().parseFromString(await response.text(), "text/html").getElementById("live");
  } catch {
    return null;
  }
}

// Rows have ids, so a button under the reader's hand never comes to mean another row.
function patch(old, fresh) {
  if (outline(old) === outline(fresh)) {
    const children = [...fresh.children];
    [...old.children].forEach((child, n) => patch(child, children[n]));
  } else if (!isInUse(old)) {
    old.replaceWith(fresh);
  }
}

function outline(node) {
  return node.cloneNode().outerHTML + [...node.childNodes].map((child) => child.nodeValue ?? child.tagName + child.id);
}

function isInUse(node) {
  const selection = getSelection();
  const isSelected = !selection.isCollapsed && selection.containsNode(node, true);
  return isSelected || node.contains(document.activeElement) || node.querySelector("button:hover") !== null;
}

setInterval(refresh, PAUSE_MILLISECONDS);
document.addEventListener("visibilitychange", refresh);
