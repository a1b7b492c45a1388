// Unlike a cookie, this storage belongs to one port, and to one tab.
const TOKEN_KEY = "scribe-live token";

export const storedToken = () => sessionStorage.getItem(TOKEN_KEY) ?? "";
export const storeToken = (token) => sessionStorage.setItem(TOKEN_KEY, token);

/** The token that the address held, if any. It is taken out of the address, and so is a ticket. */
export function takeTokenFromAddress() {
  const address = new URL(location);
  const token = address.searchParams.get("token");
  for (const secret of ["token", "ticket"]) address.searchParams.delete(secret);
  history.replaceState(null, "", address);
  return token;
}
