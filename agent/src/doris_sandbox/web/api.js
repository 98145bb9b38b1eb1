// The routes of page.py.
class Refusal extends Error {
  constructor(status) {
    super(`HTTP ${status}`);
    this.status = status;
  }
}

async function request(path, options) {
  const response = await fetch(path, { cache: "no-store", ...options });
  if (!response.ok) throw new Refusal(response.status);
  return response;
}

function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(body) });
}

// An answer has one event on each line.
async function* eventsOf(response, signal) {
  const reader = response.body.pipeThrough(new TextDecoderStream(), { signal }).getReader();
  let unfinishedLine = "";
  while (true) {
    const { value, done } = await reader.read();
    if (done) return;
    const lines = (unfinishedLine + value).split("\n");
    unfinishedLine = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

const pathOf = (turn) => `chats/${turn.chat}/turns/${turn.id}`;

export async function people() {
  const response = await request("people");
  return response.json();
}

export async function status(person) {
  const response = await request(`people/${encodeURIComponent(person)}/status`);
  return response.json();
}

// Resolves once the turn has begun. The signal ends only the reading of its events: a request that
// is cut off may still arrive, and would begin a turn that nobody knows of.
export async function send(turn, signal) {
  await post("chats", { user_id: turn.person, id: turn.chat }); // The demo may have restarted.
  signal.throwIfAborted();
  const message = { text: turn.text, photos: turn.photo ? [turn.photo] : [], turn_id: turn.id };
  return eventsOf(await post(`chats/${turn.chat}`, message), signal);
}

export async function follow(turn, signal) {
  const response = await request(`${pathOf(turn)}?seen=${turn.events.length}`, { signal });
  return eventsOf(response, signal);
}

export async function stop(turn) {
  try {
    await request(pathOf(turn), { method: "DELETE", signal: AbortSignal.timeout(2000) });
  } catch {
    // A turn that cannot be reached is as good as stopped.
  }
}
