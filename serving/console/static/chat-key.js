// The dialog in which a reader names a provider, a model and a key of their own.
import { endpointOf, holdsKey } from "./chat-provider.js";
import { kept } from "./chat-storage.js";
import { byId } from "./chat-view.js";

const FIELDS = ["address", "model", "key"];

export function setUpKeyDialog() {
  byId("open-key").addEventListener("click", () => {
    show();
    byId("own-key").showModal();
  });
  byId("use-key").addEventListener("click", use);
  byId("remove-key").addEventListener("click", () => keep(null));
  for (const id of FIELDS) byId(id).addEventListener("keydown", useOnEnter);
  addEventListener("storage", showUse);
  showUse();
}

function show() {
  const { provider } = kept;
  for (const id of FIELDS) byId(id).value = provider?.[id] ?? "";
  byId("remember").checked = provider?.remember;
  byId("remove-key").hidden = !provider;
  byId("key-trouble").textContent = "";
}

function showUse() {
  byId("key-in-use").hidden = !kept.provider;
}

function useOnEnter(event) {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault(); // or it would press the button that gets the focus back
  use();
}

function use() {
  const provider = Object.fromEntries(FIELDS.map((id) => [id, byId(id).value.trim()]));
  try {
    endpointOf(provider.address);
    if (!provider.model) throw new Error("Give the model's name, as the provider spells it.");
    if (holdsKey(provider, provider.model)) throw new Error("The model's name is sent to Kvarn, so it must not hold the key.");
    if (/[^!-~]/.test(provider.key)) throw new Error("The key holds a space or another character that no key has. Paste it again.");
    keep({ ...provider, remember: byId("remember").checked });
  } catch (error) {
    byId("key-trouble").textContent = error.message;
  }
}

function keep(provider) {
  kept.provider = provider;
  byId("own-key").close();
  show();
  showUse();
}
