// Shows the conversation. The only markup that enters the page is what Kvarn's templates have escaped.
import { request } from "./chat-server.js";

export const byId = (id) => document.getElementById(id);
export const copyOf = (template) => byId(template).content.firstElementChild.cloneNode(true);

const conversation = byId("conversation");

export function complain(words) {
  byId("trouble").textContent = words;
}

export function clearConversation() {
  showHistory("");
  complain("");
}

export function showHistory(markup) {
  conversation.innerHTML = markup;
  showLatest();
}

export function openExchange(message) {
  const exchange = copyOf("waiting");
  const progress = exchange.querySelector(".progress");
  exchange.querySelector(".said").textContent = message;
  conversation.append(exchange);
  complain("");
  showLatest();
  announce(progress.textContent);
  let isPassing = true; // the opening line and a place in the queue give way to whatever comes next
  return {
    note(words, passes) {
      const isWatched = progress.getBoundingClientRect().top < innerHeight;
      if (isPassing) progress.lastElementChild.remove();
      isPassing = passes;
      progress.appendChild(document.createElement("li")).textContent = words;
      if (isWatched) progress.scrollIntoView({ block: "nearest" });
      announce(words);
    },
    dropEarlier() {
      if (exchange.isConnected) conversation.replaceChildren(exchange);
    },
    async answer(turn) {
      const answer = exchange.querySelector(".answer");
      try {
        answer.outerHTML = await (await request("/chat/answer", { json: turn })).text();
      } catch (error) {
        answer.replaceChildren(Object.assign(document.createElement("p"), { className: "words bare", textContent: turn.answer }));
        complain(`The answer is shown without its sources. ${error.message}`);
      }
      showLatest();
      announce(exchange.querySelector(".words").innerText);
    },
    remove() {
      exchange.remove();
      showLatest();
      announce("");
    },
  };
}

function showLatest() {
  byId("welcome").hidden = conversation.childElementCount > 0;
  conversation.lastElementChild?.scrollIntoView();
}

function announce(words) {
  byId("announcement").textContent = words;
}
