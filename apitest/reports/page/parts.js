// What the report and the live pages have in common: the buttons that copy a command.

async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // A page that is served over plain HTTP has only the older way.
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  if (!document.execCommand("copy")) throw new Error("the browser refuses to copy");
}

document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".copy")) return;
  const text = target.dataset.command ?? target.previousElementSibling.textContent;
  const said = await copy(text).then(() => "Copied", () => "Not copied");
  target.dataset.label ??= target.textContent;
  target.textContent = document.getElementById("said").textContent = said;
  setTimeout(() => (target.textContent = target.dataset.label), 1500);
});
