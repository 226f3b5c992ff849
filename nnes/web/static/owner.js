// Conveniences on the owner's pages. Each page also works without them.

// Follow a job without reloading, which would take the focus off its Cancel button.
const bar = document.querySelector("progress[data-job]");
async function follow() {
  try {
    const reply = await fetch(bar.dataset.job);
    const job = reply.ok ? await reply.json() : { finished: true };
    if (job.finished) return location.reload();
    const stage = document.getElementById("stage");
    if (stage.textContent !== job.stage) stage.textContent = job.stage;
    if (job.done) bar.value = job.done;
    else bar.removeAttribute("value");
  } catch {
    document.getElementById("stage").textContent = "The server does not answer. Trying again.";
  }
  setTimeout(follow, 500);
}
if (bar) follow();

// Mark the chosen answers in the list of columns at once. A column that is no longer one gets its "Use" box back.
const targets = [...document.querySelectorAll("select[name=target], input[name=target]")];
function markTargets() {
  const chosen = new FormData(targets[0].form).getAll("target");
  for (const row of document.querySelectorAll("tr[data-column]")) {
    const isTarget = chosen.includes(row.dataset.column);
    row.querySelector(".tag").hidden = !isTarget;
    row.querySelector("[name=use]").hidden = isTarget;
  }
}
for (const control of targets) control.addEventListener("change", markTargets);

// Browsers offer the clipboard only on loopback and under TLS.
for (const button of navigator.clipboard ? document.querySelectorAll("button[data-copy]") : []) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).value);
    button.textContent = "Copied";
  });
}
