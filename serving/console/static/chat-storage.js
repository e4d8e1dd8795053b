// What the browser keeps. Only the name is a cookie, by which the search page knows who is searching.
const NAME_COOKIE = "kvarn_person";
const YEAR_SECONDS = 365 * 24 * 3600;

const read = (storage, name) => JSON.parse(storage.getItem(`kvarn.${name}`));

function write(storage, name, value) {
  if (value) storage.setItem(`kvarn.${name}`, JSON.stringify(value));
  else storage.removeItem(`kvarn.${name}`);
}

export const kept = {
  get chat() {
    return read(sessionStorage, "chat");
  },
  set chat(id) {
    write(sessionStorage, "chat", id);
  },
  get persona() {
    return read(localStorage, "persona");
  },
  set persona(key) {
    write(localStorage, "persona", key);
  },
  get provider() {
    return read(sessionStorage, "provider") ?? read(localStorage, "provider");
  },
  set provider(provider) {
    write(sessionStorage, "provider", provider?.remember ? null : provider);
    write(localStorage, "provider", provider?.remember ? provider : null);
  },
  get person() {
    return new URLSearchParams(document.cookie.replaceAll("; ", "&")).get(NAME_COOKIE) || null;
  },
  set person(name) {
    document.cookie = `${NAME_COOKIE}=${encodeURIComponent(name ?? "")}; Path=/; SameSite=Strict; Max-Age=${name ? YEAR_SECONDS : 0}`;
  },
};
