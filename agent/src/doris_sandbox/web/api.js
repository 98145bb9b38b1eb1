// The routes of page.py.
export class Refusal extends Error {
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

function post(path, body, signal) {
  const headers = { "Content-Type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(body), signal });
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

const pathOf = (turn) => `chats/${turn.chat}/turns/${turn.id}`;

export const people = async () => (await request("people")).json();

export const status = async (person) => (await request(`people/${encodeURIComponent(person)}/status`)).json();

export async function* send(turn, signal) {
  await post("chats", { user_id: turn.person, id: turn.chat }, signal); // Each time: the demo may have restarted.
  const message = { text: turn.text, photos: turn.photo ? [turn.photo] : [], turn_id: turn.id };
  yield* events(await post(`chats/${turn.chat}`, message, signal));
}

export async function* follow(turn, signal) {
  yield* events(await request(`${pathOf(turn)}?seen=${turn.events.length}`, { signal }));
}

// Never fails: a turn that cannot be reached is as good as stopped.
export async function stop(turn) {
  await request(pathOf(turn), { method: "DELETE", signal: AbortSignal.timeout(2000) }).catch(() => {});
}
