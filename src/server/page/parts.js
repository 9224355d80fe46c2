// The API, and the pieces that views are made of. Text only ever becomes text nodes.

const ROOT = "subscriptions/-/resourceGroups/-/providers/Microsoft.DataFactory/factories/-";
const SVG_TAGS = new Set(["svg", "rect", "text", "path", "title"]);

export const part = encodeURIComponent;

export async function api(path, body) {
  const response = await fetch(ROOT + path, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${sessionStorage.token ?? ""}` },
    body: body && JSON.stringify(body),
  });
  const answer = JSON.parse((await response.text()) || "null");
  if (response.ok) return answer;
  throw Object.assign(new Error(answer?.error.message ?? response.statusText), { status: response.status });
}

// `h("a.big", {href}, ...children)`. "svg:a" is a link in a drawing.
export function h(selector, attributes, ...children) {
  const [name, ...classes] = selector.split(".");
  const tag = name.replace("svg:", "");
  const element = SVG_TAGS.has(tag) || tag !== name
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element[key] = value;
    else if (key === "style") Object.assign(element.style, value);
    else if (value != null && value !== false) element.setAttribute(key, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child != null && child !== false && child !== ""));
  return element;
}

export const tone = (status) => String(status).replace(/\W/g, "") || "None";
export const badge = (status) => h(`span.status.${tone(status)}`, {}, status);
export const card = (title, ...children) => h("section", {}, title && h("h2", {}, title), children);
export const count = (number) => number?.toLocaleString();
export const when = (time) => time && new Date(time).toLocaleString();
export const isOver = (run) => !["Queued", "InProgress", "Canceling"].includes(run.status);

export function size(bytes) {
  if (bytes == null) return null;
  const power = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${+(bytes / 1000 ** power).toFixed(1)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export function span(milliseconds) {
  if (milliseconds == null) return null;
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  const seconds = Math.round(milliseconds / 1000);
  return seconds < 60 ? `${(milliseconds / 1000).toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function table(headings, rows, ifEmpty) {
  if (!rows.length) return h("small", {}, ifEmpty);
  return h("table", {}, h("tr", {}, headings.map((text) => h("th", {}, text))),
    rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell)))));
}

export function facts(values) {
  const known = Object.entries(values).filter(([, value]) => value != null);
  return h("dl", {}, known.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))));
}

// `from` and `length` are shares of the whole.
export function bar(from, length, status) {
  const style = { marginLeft: `${Math.min(from, 0.995) * 100}%`, width: `${length * 100}%` };
  return h("div.track", {}, h(`div.${tone(status)}`, { style }));
}

export function button(label, act, selector = "button") {
  const onclick = async () => {
    const failure = await act().then(() => null, (error) => error);
    dispatchEvent(new CustomEvent("acted", { detail: failure }));
  };
  return h(selector, { type: "button", onclick }, label);
}

// Each field is `{name, label, value, isSecret}`. `submit` gets those that were changed.
export function ask(title, verb, fields, submit) {
  const dialog = document.querySelector("dialog");
  const failure = h("p.problem", { role: "alert", hidden: "" });
  const inputs = fields.map(({ value, isSecret }) => h("input", { value, type: isSecret && "password", autocomplete: "off" }));
  const onsubmit = (event) => {
    event.preventDefault();
    const changed = inputs.flatMap((input, i) => (input.value === input.defaultValue ? [] : [[fields[i].name, input.value]]));
    submit(Object.fromEntries(changed)).then(
      () => dialog.close(),
      (error) => Object.assign(failure, { textContent: error.message, hidden: false }),
    );
  };
  dialog.replaceChildren(h("form", { onsubmit }, h("h2", {}, title),
    fields.map(({ label }, i) => h("label", {}, label, inputs[i])), failure,
    h("div.row", {}, h("button.main", {}, verb), h("button", { type: "button", onclick: () => dialog.close() }, "Close"))));
  dialog.showModal();
}

export async function start(pipeline, values, query = {}) {
  const { runId } = await api(`/pipelines/${part(pipeline)}/createRun?${new URLSearchParams(query)}`, values);
  location.hash = `run?id=${runId}`;
}
