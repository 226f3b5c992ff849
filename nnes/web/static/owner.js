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

// Browsers offer the clipboard only on loopback and under TLS.
for (const button of navigator.clipboard ? document.querySelectorAll("button[data-copy]") : []) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).value);
    button.textContent = "Copied";
  });
}
