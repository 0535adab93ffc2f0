// Comforts only: every view works without them.
"use strict";

const typing = () => document.activeElement.matches("input");

document.addEventListener("keydown", event => {
  if (event.key === "/" && !typing() && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    const search = document.getElementById("search");
    search.focus();
    search.select();
  }
});

// An overview that is left open keeps up with the nightly runs. It asks first,
// since the browser's own error page would never try again.
if (location.pathname === "/") {
  const refresh = () => fetch("/static/icon.svg", { method: "HEAD" }).then(
    () => typing() || location.reload(),
    () => document.querySelector("main").classList.add("offline"));
  setInterval(refresh, 5 * 60 * 1000);
}
