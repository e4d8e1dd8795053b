// Talks to Kvarn. Every failure becomes an error whose message a reader can act on.
const LOST = "The connection to Kvarn was lost. Check that it is running, and try again.";

export async function request(path, { json, method = json ? "POST" : "GET", accept = "*/*", signal } = {}) {
  const headers = { Accept: accept, ...(json && { "Content-Type": "application/json" }) };
  const response = await fetch(path, { method, headers, signal, body: JSON.stringify(json) }).catch(lost);
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  const reason = Array.isArray(detail) ? detail.map(({ loc, msg }) => `${loc.at(-1)}: ${msg}`).join("; ") : detail;
  throw new Error(reason ?? `Kvarn answered with status ${response.status}. Try again in a while.`);
}

// Server-sent events, as [name, data]. The caller leaves at the last one, so an end of the stream is a loss.
export async function* events(path, options) {
  const response = await request(path, { ...options, accept: "text/event-stream" });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  while (true) {
    const { value, done } = await reader.read().catch(lost);
    if (done) lost();
    const blocks = (unfinished + value).split("\n\n");
    unfinished = blocks.pop();
    for (const block of blocks) {
      const [, name, data] = block.match(/^event: (\w+)\ndata: (.*)/s) ?? [];
      if (name) yield [name, JSON.parse(data)];
    }
  }
}

export async function download(path, json) {
  const response = await request(path, { json });
  const [, name] = response.headers.get("Content-Disposition").match(/filename="(.*)"/);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

function lost() {
  throw new Error(LOST);
}
