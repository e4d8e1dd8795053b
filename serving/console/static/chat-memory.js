// The dialog that shows what is kept about the reader, and erases it.
import { request } from "./chat-server.js";
import { kept } from "./chat-storage.js";
import { byId, copyOf } from "./chat-view.js";

const ORIGINS = { said: "you said so", asked: "you asked about it", read: "you read more on it", searched: "you searched for it" };
const NO_INTERESTS = "No interests are kept. They are learnt from what you say, ask and search for.";

export function setUpMemoryDialog(startOver) {
  function leave() {
    kept.person = null;
    startOver();
  }
  byId("open-memory").addEventListener("click", () => {
    byId("memory").showModal();
    change(() => {});
  });
  byId("not-me").addEventListener("click", () => {
    leave();
    byId("memory").close();
  });
  byId("erase-all").addEventListener("click", () => change(() => erase().then(leave), "Everything is erased."));
}

// Whatever is done, the dialog then shows what the server has.
async function change(act, done) {
  try {
    await act();
    const memory = await (await request(address())).json();
    show(memory);
    byId("memory-state").textContent = done ?? (memory.interests.length ? "" : NO_INTERESTS);
  } catch (error) {
    byId("memory-state").textContent = error.message;
  }
}

function show({ name, interests }) {
  byId("name").textContent = name;
  byId("named").hidden = !name;
  byId("interests").replaceChildren(...interests.map(row));
  byId("erasing").open = false;
  byId("memory").querySelector("button").focus(); // the button that had the focus may be gone
}

function row({ topic, weight, learnt_from }) {
  const item = copyOf("interest");
  item.querySelector("b").textContent = topic;
  item.querySelector(".soft").textContent = `${weight < 0 ? "less of this: " : ""}${ORIGINS[learnt_from]}`;
  item.querySelector("button").ariaLabel = `Erase ${topic}`;
  item.querySelector("button").addEventListener("click", () => change(() => erase(topic), `Erased: ${topic}.`));
  return item;
}

const erase = (topic) => request(address(topic), { method: "DELETE" });

function address(topic) {
  const fields = Object.entries({ person: kept.person, chat: kept.chat, topic }).filter(([, value]) => value);
  return `/v1/chat/memory?${new URLSearchParams(fields)}`;
}
