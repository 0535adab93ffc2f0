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

// An overview that is left open keeps up with the nightly runs.
if (location.pathname === "/") {
  setInterval(() => typing() || location.reload(), 5 * 60 * 1000);
}
