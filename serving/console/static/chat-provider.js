// Calls the reader's own model for Kvarn. The key goes to the provider and nowhere else.
import { request } from "./chat-server.js";

const LOOPBACK = ["localhost", "127.0.0.1"];
const SHORTEST_SECRET = 8; // a shorter key, such as EMPTY, is a placeholder and may well be a word of a reply
const LONGEST_COMPLAINT = 300;
const UNREACHABLE =
  "Your provider could not be reached. Check its address, and that it allows calls from web pages (CORS) " +
  `at ${location.origin}. Redirects are not followed.`;

export const holdsKey = (provider, text) => provider?.key.length >= SHORTEST_SECRET && text.includes(provider.key);

// Throws for an address that a key must not be sent to.
export function endpointOf(address) {
  const url = URL.parse(address);
  if (!url || !["https:", "http:"].includes(url.protocol)) throw new Error("Give the provider's address, starting with https://.");
  if (url.username || url.password) throw new Error("Leave the user name and password out of the address.");
  const isLocal = LOOPBACK.includes(url.hostname);
  const isKvarn = url.host === location.host || (isLocal && LOOPBACK.includes(location.hostname) && url.port === location.port);
  if (isKvarn) throw new Error("That is Kvarn's own address, which must never get your key. Give the provider's.");
  if (url.protocol === "http:" && !isLocal) throw new Error("Plain http would expose your key. Use https, or localhost.");
  url.pathname = url.pathname.replace(/(\/chat\/completions)?\/*$/, "/chat/completions");
  return url;
}

// Of a failure Kvarn gets only the status, since a provider's message can quote a part of the key.
export async function answerCall(provider, call, signal, complain) {
  const { status, body = null, complaint = "" } = await complete(provider, call.request, signal);
  if (signal.aborted) return;
  complain(complaint);
  await request(`/v1/chat/replies/${encodeURIComponent(call.id)}`, { json: { status, body }, signal });
}

async function complete(provider, asked, signal) {
  let response;
  try {
    response = await fetch(endpointOf(provider.address), {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(provider.key && { Authorization: `Bearer ${provider.key}` }) },
      body: JSON.stringify(asked),
      credentials: "omit",
      referrerPolicy: "no-referrer",
      redirect: "error",
      signal,
    });
  } catch {
    return { status: 0, complaint: UNREACHABLE };
  }
  const { ok, status } = response;
  const reply = await response.json().then((json) => withoutKey(provider, json)).catch(() => null);
  if (ok && reply?.choices) return { status, body: { choices: reply.choices, usage: reply.usage } };
  const said = [reply?.error?.message, reply?.error, reply?.message].find((words) => typeof words === "string");
  return { status, complaint: `Your provider answered ${status}: ${said?.slice(0, LONGEST_COMPLAINT) ?? "no chat completion."}` };
}

// Written out anew, the reply spells the key in one way, however the provider had escaped it.
function withoutKey({ key }, reply) {
  if (key.length < SHORTEST_SECRET) return reply;
  return JSON.parse(JSON.stringify(reply).replaceAll(JSON.stringify(key).slice(1, -1), "[key]"));
}
