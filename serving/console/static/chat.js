// The chat page: takes a message, follows its turn, and keeps track of which chat this tab is in.
import { setUpKeyDialog } from "./chat-key.js";
import { setUpMemoryDialog } from "./chat-memory.js";
import { answerCall, holdsKey } from "./chat-provider.js";
import { download, events, request } from "./chat-server.js";
import { kept } from "./chat-storage.js";
import { byId, clearConversation, complain, openExchange, showHistory } from "./chat-view.js";

const KEY_IN_MESSAGE = "The message holds your API key, so it was not sent.";
const IME_KEY = 229; // Safari ends a composition before it reports the Enter that ended it

const field = byId("message");
let work = null;

async function send(message) {
  await restored;
  if (work || !message.trim()) return;
  if (holdsKey(kept.provider, message)) return complain(KEY_IN_MESSAGE);
  if (field.value === message) field.value = "";
  const exchange = openExchange(message);
  const { signal } = setWork(new AbortController());
  try {
    const turn = await follow(message, exchange, signal);
    if (turn.chat !== kept.chat) exchange.dropEarlier(); // they are erased, or were someone else's
    [kept.chat, kept.person] = [turn.chat, turn.person];
    showPerson();
    await exchange.answer(turn);
  } catch (error) {
    exchange.remove();
    field.value = [message, field.value].filter(Boolean).join("\n");
    if (!signal.aborted) complain(error.message);
  } finally {
    work.abort();
    setWork(null);
  }
}

async function follow(message, exchange, signal) {
  const { chat, person, provider } = kept;
  const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const json = { message, chat, person, timezone, persona: byId("persona").value || null, own_model: provider?.model };
  for await (const [name, data] of events("/v1/chat", { json, signal })) {
    if (name === "turn") return data;
    if (name === "error") throw new Error(data.detail);
    if (name === "call") answerCall(provider, data, signal, complain).catch((error) => signal.aborted || complain(error.message));
    if (data.note) exchange.note(data.note, name === "queued");
  }
}

function setWork(controller) {
  const hadFocus = document.activeElement.matches("#send, #stop");
  byId("send").hidden = Boolean(controller);
  byId("stop").hidden = !controller;
  if (hadFocus) byId(controller ? "stop" : "send").focus();
  return (work = controller);
}

function startOver() {
  work?.abort();
  kept.chat = null;
  clearConversation();
  showPerson();
}

function showPerson() {
  Object.assign(byId("known-as"), { textContent: kept.person, hidden: !kept.person });
}

function choosePersona(key) {
  const greetings = [...document.querySelectorAll("[data-persona]")];
  kept.persona = byId("persona").value = greetings.some(({ dataset }) => dataset.persona === key) ? key : "";
  for (const greeting of greetings) greeting.hidden = greeting.dataset.persona !== byId("persona").value;
}

async function restore() {
  if (!kept.chat) return;
  byId("welcome").hidden = true;
  try {
    showHistory(await (await request(`/chat/history?${new URLSearchParams({ chat: kept.chat })}`)).text());
  } catch (error) {
    clearConversation();
    complain(`The conversation could not be shown. ${error.message}`);
  }
}

byId("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  send(field.value);
});
field.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === IME_KEY) return;
  event.preventDefault();
  send(field.value);
});
document.addEventListener("click", ({ target }) => {
  const { say, download: file } = target.dataset;
  if (say) {
    readyToType(); // the button is about to go
    send(say);
  }
  if (file) download(`/v1/ask/${file}`, JSON.parse(target.parentNode.dataset.tables)).catch((error) => complain(error.message));
});
byId("new-chat").addEventListener("click", () => {
  startOver();
  readyToType();
});
byId("stop").addEventListener("click", () => work.abort());
byId("persona").addEventListener("change", ({ target }) => choosePersona(target.value));
addEventListener("pagehide", () => work?.abort()); // a page that is kept for the Back button would stay connected

// On a touch screen the keyboard would cover the answer.
function readyToType() {
  if (!matchMedia("(pointer: coarse)").matches) field.focus({ preventScroll: true });
}

const restored = restore();
choosePersona(kept.persona);
showPerson();
setUpMemoryDialog(startOver);
setUpKeyDialog();
readyToType();
