// Trades the secret after a link's `#` for the cookie.

const isLogin = location.pathname === "/login";

async function logIn(link) {
  const alert = document.querySelector("[role=alert]");
  try {
    const response = await fetch("/login", { method: "POST", body: link.split("#").pop().trim() });
    if (!response.ok) alert.textContent = await response.text();
    else if (isLogin) location.replace("/");
    else location.reload();
  } catch {
    alert.textContent = "veery web does not answer.";
  }
}

function takeLink() {
  const secret = location.hash;
  if (!isLogin || !secret) return;
  history.replaceState(null, "", "/login");
  logIn(secret);
}

document.querySelector("form").onsubmit = (event) => {
  event.preventDefault();
  logIn(document.querySelector("input").value);
};
addEventListener("hashchange", takeLink);
takeLink();
