// The lists, and which view is shown. A view is drawn whole, and put in only if it differs.

import { api, ask, badge, button, card, h, part, span, start, table, when } from "./parts.js";
import { runView } from "./run.js";

const STATUSES = ["Queued", "InProgress", "Succeeded", "Failed", "Cancelled"];
const DAYS = { "Last day": 1, "Last week": 7 };
const [main, alert] = [document.querySelector("main"), document.querySelector("#alert")];
const runLink = (id, text) => h("a", { href: `#run?id=${id}` }, text);

async function runsView(query) {
  const changed = (key, value) => `#runs?${new URLSearchParams({ ...Object.fromEntries(query), after: "", [key]: value })}`;
  const choice = (key, any, values) => h("select", { "aria-label": key, onchange: (event) => (location.hash = changed(key, event.target.value)) },
    h("option", { value: "" }, any), values.map((value) => h("option", { value, selected: value === query.get(key) }, value)));
  const days = DAYS[query.get("Time")];
  const page = await api("/queryPipelineRuns", {
    filters: ["PipelineName", "Status"].filter((key) => query.get(key)).map((operand) => ({ operand, operator: "Equals", values: [query.get(operand)] })),
    lastUpdatedAfter: days && new Date(Date.now() - days * 864e5),
    continuationToken: query.get("after") || null,
  });
  const names = (await api("/pipelines")).value.map(({ name }) => name);
  return [
    h("div.row", {}, h("h1", {}, "Runs"), h("div.row.push", {},
      choice("PipelineName", "Any pipeline", names), choice("Status", "Any status", STATUSES), choice("Time", "Any time", Object.keys(DAYS)))),
    card(null, table(["Pipeline", "Status", "Started", "Duration", "By", "Run"], page.value.map((run) => [
      runLink(run.runId, run.pipelineName), badge(run.status), when(run.runStart), span(run.durationInMs),
      run.invokedBy.pipelineName ?? run.invokedBy.name, h("small", {}, run.runId.slice(0, 8), !run.isLatest && ", rerun later"),
    ]), "No run fits."), page.continuationToken && h("a", { href: changed("after", page.continuationToken) }, "Older runs")),
  ];
}

async function askToStart(pipeline) {
  const { parameters } = (await api(`/pipelines/${part(pipeline)}`)).properties;
  const fields = Object.entries(parameters ?? {}).map(([name, { type, defaultValue = "" }]) => ({
    name, label: [name, h("small", {}, type)], isSecret: /secure/i.test(type),
    value: typeof defaultValue === "string" ? defaultValue : JSON.stringify(defaultValue),
  }));
  const isStructured = (name) => /array|object/i.test(parameters[name].type);
  ask(`Run ${pipeline}`, "Run", fields, async (texts) =>
    start(pipeline, Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, isStructured(name) ? JSON.parse(text) : text]))));
}

async function pipelinesView() {
  const { pipelines } = await api("/haul/check");
  return [h("h1", {}, "Pipelines"), card(null, table(["Pipeline", "Check", "Findings", ""], pipelines.map(({ name, runnable, problems }) => [
    h("a", { href: `#runs?PipelineName=${part(name)}` }, name), badge(runnable ? "Runnable" : "Blocked"),
    problems.map(({ kind, where, message }) => h("p", {}, `${kind}: ${message}`, h("br", {}), h("small", {}, where))),
    runnable && button("Run…", () => askToStart(name)),
  ])))];
}

async function triggersView() {
  const [triggers, firings] = await Promise.all([api("/triggers"), api("/queryTriggerRuns", {})]);
  return [
    h("h1", {}, "Triggers"),
    card(null, table(["Trigger", "Type", "State", "Next", ""], triggers.value.map(({ name, properties: { type, runtimeState, haul } = {} }) => {
      const verb = runtimeState === "Started" ? "Stop" : "Start";
      return [name, type, badge(runtimeState ?? "Blocked"), haul?.problem ?? when(haul?.nextRuns?.[0]),
        button(verb, () => api(`/triggers/${part(name)}/${verb}`, {}))];
    }), "The factory has no triggers.")),
    card("Latest firings", table(["Trigger", "For", "Status", "Run", ""], firings.value.map(({ triggerName, triggerRunId, status, message, properties, triggeredPipelines }) => [
      triggerName, properties.fileName ?? when(properties.windowStartTime ?? properties.ScheduleTime), badge(status),
      [Object.entries(triggeredPipelines).map(([pipeline, id]) => runLink(id, pipeline)), message && h("small", {}, ` ${message}`)],
      ["Failed", "Cancelled"].includes(status) && button("Rerun", () => api(`/triggers/${part(triggerName)}/triggerRuns/${triggerRunId}/rerun`, {})),
    ]), "None has fired.")),
  ];
}

const VIEWS = new Map([["runs", runsView], ["run", runView], ["pipelines", pipelinesView], ["triggers", triggersView]]);
let [shown, drawings, actionFailure] = ["", 0, null];

// Keeps the keyboard's place, and what the user has opened.
function replace(children) {
  const all = (selector) => [...main.querySelectorAll(selector)];
  const stops = "a, button, select, summary";
  const focus = all(stops).indexOf(document.activeElement);
  const opened = all("details").map(({ open }) => open);
  main.replaceChildren(...children);
  all("details").forEach((each, i) => (each.open = opened[i]));
  all(stops)[focus]?.focus({ preventScroll: true });
}

async function draw() {
  const [name, search] = location.hash.slice(1).split("?");
  const drawing = ++drawings;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash.startsWith(`#${name || "runs"}`) ? "page" : null;
  try {
    const view = h("main", {}, await (VIEWS.get(name) ?? runsView)(new URLSearchParams(search)));
    document.querySelector("#factory").textContent ||= (await api("")).name;
    if (drawing !== drawings) return;
    alert.textContent = actionFailure?.message ?? "";
    if (shown !== (shown = location.hash + view.innerHTML)) replace(view.childNodes);
  } catch (error) {
    alert.textContent = error.message;
    if (error.status !== 401 || document.querySelector("dialog").open) return;
    ask("Sign in", "Sign in", [{ name: "token", label: "The server's token", isSecret: true }], async ({ token }) => {
      sessionStorage.token = token;
      await api("").then(draw);
    });
  }
}

if (location.hash.startsWith("#token=")) {
  sessionStorage.token = location.hash.slice("#token=".length);
  history.replaceState(null, "", "#runs");
}
for (const event of ["hashchange", "acted"]) {
  addEventListener(event, ({ detail }) => {
    actionFailure = detail;
    draw();
  });
}
for (await draw(); ; await new Promise((resolve) => setTimeout(resolve, 1000))) {
  // A check rehearses every pipeline, which is too much to do each second.
  if (!document.hidden && location.hash !== "#pipelines") await draw();
}
