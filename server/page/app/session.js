// Unlike a cookie, this storage belongs to one port, and to one tab.
const TOKEN_KEY = "scribe-live token";
const AUTHOR_KEY = "scribe-live author";

export const storedToken = () => sessionStorage.getItem(TOKEN_KEY) ?? "";
export const storeToken = (token) => sessionStorage.setItem(TOKEN_KEY, token);

/** The token that the address held, if any. It is taken out of the address, and so is a ticket. */
export function takeTokenFromAddress() {
  const address = new URL(location);
  const token = address.searchParams.get("token");
  for (const secret of ["token", "ticket"]) address.searchParams.delete(secret);
  history.replaceState(history.state, "", address);
  return token;
}

/** The address of a dictation, or with no id that of the list. */
export function addressOf(id) {
  const address = new URL(location);
  if (id) address.searchParams.set("dictation", id);
  else address.searchParams.delete("dictation");
  return address;
}

/** Whose corrections this tab undoes. It is stored only across a reload, so a duplicated tab gets its own. */
export function takeAuthor() {
  const author = sessionStorage.getItem(AUTHOR_KEY) ?? crypto.getRandomValues(new Uint32Array(2)).join("-");
  sessionStorage.removeItem(AUTHOR_KEY);
  addEventListener("pagehide", () => sessionStorage.setItem(AUTHOR_KEY, author));
  return author;
}
