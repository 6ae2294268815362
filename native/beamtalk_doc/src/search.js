// Narrows the index to the names that have every word typed. Members show only in a search.
const box = /** @type {HTMLInputElement} */ (document.querySelector("input[name=q]"));
const nothing = /** @type {HTMLElement} */ (document.getElementById("nothing"));
const rows = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("#index > li")]);

function search() {
  const words = box.value.toLowerCase().split(" ").filter(Boolean);
  for (const row of rows) {
    const name = row.firstChild?.textContent?.toLowerCase() ?? "";
    row.hidden = words.length ? !words.every((word) => name.includes(word)) : row.className === "member";
  }
  nothing.hidden = rows.some((row) => !row.hidden);
}

box.value = new URLSearchParams(location.search).get("q") ?? "";
box.addEventListener("input", search);
search();
