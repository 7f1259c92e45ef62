// Calls the service, in the JSON form of its protobuf messages.

import { $ } from "./dom.js";

export async function call(method, request, signal, service = "ConveneService") {
  for (;;) {
    const token = sessionStorage.getItem("token");
    const response = await fetch(`convene.v1.${service}/${method}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
      body: JSON.stringify(request),
      signal,
    }).catch((error) => {
      throw signal?.aborted ? error : new Error("The server does not answer. Check that it is running, and try again.");
    });
    if (response.ok) return response.json();
    if (response.status !== 401) {
      const failure = await response.json().catch(() => ({ message: `The server answered ${response.status}.` }));
      throw new Error(failure.message);
    }
    await signIn(Boolean(token));
  }
}

function signIn(wasRefused) {
  const dialog = $("#sign-in");
  $(".fault", dialog).hidden = !wasRefused;
  dialog.showModal();
  return new Promise((resolve, reject) => {
    const finish = () => {
      const token = $("input", dialog).value.trim();
      sessionStorage.setItem("token", token);
      if (token) resolve();
      else reject(new Error("This network needs a token. Try again, and enter it."));
    };
    dialog.addEventListener("close", finish, { once: true });
  });
}
