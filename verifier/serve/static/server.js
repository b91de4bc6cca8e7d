// Requests to the server that sent this page.

export class Refused extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Sends a file as it is and anything else as JSON. While the queue is full, it waits and tries again. */
export async function post(path, body, signal) {
  const isFile = body instanceof Blob;
  const headers = { "Content-Type": isFile ? "application/octet-stream" : "application/json" };
  const token = document.getElementById("token");
  if (token) headers.Authorization = `Bearer ${token.value.replace(/[^!-~]/g, "")}`;
  const request = { method: "POST", headers, body: isFile ? body : JSON.stringify(body), signal };
  for (let triesLeft = 30; ; triesLeft--) {
    const response = await fetch(path, request).catch((error) => {
      throw signal?.aborted ? error : new Refused("The server does not answer. Is verifier serve still running?");
    });
    if (response.ok) return response;
    if (response.status === 401) {
      token?.focus();
      throw new Refused("Enter this server's token. Whoever started it has it.", 401);
    }
    if (response.status !== 503 || !triesLeft) {
      const { detail } = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
      throw new Refused(detail, response.status);
    }
    await new Promise((wake) => setTimeout(wake, 1000 * (response.headers.get("Retry-After") ?? 1)));
  }
}

export async function* jsonLines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let piece; !(piece = await reader.read()).done; ) {
    const [first, ...others] = piece.value.split("\n");
    const lines = [unfinished + first, ...others];
    unfinished = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

export async function download(path, body) {
  const response = await post(path, body);
  const link = document.createElement("a");
  link.download = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
