// The server's answer to a request with no token. It asks again with one, and turns into the page.
import { storedToken, storeToken, takeTokenFromAddress } from "./session.js";

const signInForm = document.getElementById("sign-in");
const field = document.getElementById("token");

async function enter(token) {
  const headers = { Authorization: `Bearer ${token}` };
  const response = /^[ -~]+$/.test(token) ? await fetch(location.pathname, { headers }) : { status: 401 };
  if (response.status === 401) {
    storeToken("");
    throw new Error("That token is wrong, or has been revoked.");
  }
  if (!response.ok) throw new Error(await response.text());
  storeToken(token);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const parsed = page.querySelector("script"); // It would never run.
  document.body.replaceWith(page.body);
  parsed.replaceWith(Object.assign(document.createElement("script"), { type: "module", text: parsed.text }));
}

function ask(refusal) {
  const unanswered = refusal instanceof TypeError && "The server does not answer. Check that it runs.";
  document.getElementById("refusal").textContent = unanswered || refusal.message;
  signInForm.hidden = false;
  field.focus();
}

signInForm.addEventListener("submit", (event) => {
  event.preventDefault();
  enter(field.value.trim()).catch(ask);
});

const spent = new URL(location).searchParams.has("ticket");
const inAddress = takeTokenFromAddress();
const known = signInForm.dataset.token || inAddress || storedToken();
if (known) enter(known).catch(ask);
else
  ask({
    message: spent ? "That address has been used, or is too old. Ask scribe-live browser for another." : "",
  });
