// One run: its graph, its timeline, and the activity that is chosen.

import { cut, diagram } from "./diagram.js";
import { flow } from "./flow.js";
import { api, ask, badge, bar, button, card, count, facts, h, isOver, part, size, span, start, table, when } from "./parts.js";

const MASK = "**********";

const linkTo = (activity) => `#run?id=${activity.pipelineRunId}&activity=${activity.activityRunId}`;
const lengthOf = (record, began) => record.durationInMs ?? (isOver(record) ? 0 : Date.now() - Date.parse(began));

function graph(definitions, activities, chosen) {
  return diagram(definitions.map(({ name, type, dependsOn }) => {
    const latest = activities.findLast((each) => each.activityName === name);
    return {
      name, caption: `${cut(type, 15)} · ${latest?.status ?? "not run"}`, status: latest?.status,
      href: latest && linkTo(latest), isChosen: latest && latest === chosen,
      follows: (dependsOn ?? []).map((need) => ({ name: need.activity, status: need.dependencyConditions, title: `${need.dependencyConditions}` })),
    };
  }));
}

function timeline(run, activities) {
  const whole = Math.max(1, lengthOf(run, run.runStart));
  return table(["Activity", "Type", "Status", "Duration", ""], activities.map((each) => {
    const length = lengthOf(each, each.activityRunStart);
    return [
      h("a", { href: linkTo(each) }, each.haul?.iteration && `${each.haul.iteration}/`, each.activityName),
      each.activityType, badge(each.status), span(length),
      bar((Date.parse(each.activityRunStart) - Date.parse(run.runStart)) / whole, Math.min(1, length / whole), each.status),
    ];
  }), "No activity has started.");
}

// Each phase counts its bytes from nothing. Parts come in bursts, so a rate is taken over some time.
function steps(samples) {
  const shortest = samples.at(-1).seconds / 12;
  const ends = samples.filter((each, i) => each.phase !== samples[i + 1]?.phase);
  const all = [];
  for (const now of samples) {
    const before = all.at(-1) ?? { seconds: 0 };
    const [seconds, end] = [now.seconds - before.seconds, ends.find((each) => each.seconds >= now.seconds)];
    if (now !== end && (seconds < shortest || end.seconds - now.seconds < shortest)) continue;
    const bytes = now.bytes - (before.phase === now.phase ? before.bytes : 0);
    all.push({ ...now, from: before.seconds, rate: bytes / Math.max(seconds, 1e-6) });
  }
  return all;
}

function throughput(samples) {
  const [all, end] = [steps(samples), samples.at(-1).seconds];
  const peak = Math.max(1, ...all.map(({ rate }) => rate));
  const d = `M0 100${all.map(({ seconds, rate }) => `V${100 - (rate / peak) * 80}H${(seconds / end) * 500}`).join("")}V100Z`;
  const phases = [...Map.groupBy(all, ({ phase }) => phase)].map(([phase, own]) => {
    const length = own.at(-1).seconds - own[0].from;
    return [phase, span(length * 1000), bar(own[0].from / end, length / end, "InProgress")];
  });
  return h("div.halves", {},
    h("svg", { viewBox: "0 0 500 101", role: "img", "aria-label": "Throughput over time" },
      h("path.area", { d }), h("text.faint", { y: 12 }, `Throughput, at most ${size(peak)}/s`)),
    table(["Phase", "Time", ""], phases));
}

async function copy(activity) {
  const { samples, skippedRows } = await api(`/haul/copies/${activity.pipelineRunId}/${activity.activityRunId}`);
  const output = activity.output ?? {};
  const [own, ends, last] = [output.haul ?? {}, output.executionDetails?.[0], samples.at(-1)];
  const verdict = output.dataConsistencyVerification?.VerificationResult;
  const mappings = activity.input?.translator?.mappings;
  const column = (side = {}) => [side.name ?? side.path ?? side.ordinal, side.type && h("small", {}, ` ${side.type}`)];
  return [
    !isOver(activity) && last && [bar(0, last.bytes / (last.totalBytes || Infinity), "InProgress"), facts({ Phase: last.phase, Read: size(last.bytes), Rows: count(last.rows) })],
    facts({
      Route: ends && `${ends.source.type} → ${own.loadMethod ?? own.route} → ${ends.sink.type}`,
      Read: size(output.dataRead), Written: size(output.dataWritten), Rows: count(output.rowsCopied),
      "Rows skipped": count(output.rowsSkipped), Files: count(output.filesWritten), "Files skipped": count(output.filesSkipped),
      Verification: verdict && [badge(verdict), own.verification && h("small", {}, ` ${own.verification.checks.join(", ")}`)],
    }),
    last && throughput(samples),
    own.warnings?.map((text) => h("p", {}, badge("Warning"), " ", text)),
    own.skipped && table(["Skipped", "Cause", "The first"], own.skipped.map((each) => [count(each.rows ?? each.files), each.errorCode, each.first])),
    skippedRows.length > 0 && table(["File", "Line", "Text", "Reason"], skippedRows.map((row) => [row.file, row.line, h("code", {}, row.text), row.reason])),
    Array.isArray(mappings) && h("details", {}, h("summary", {}, "Mapping"), table(["Source", "Sink"], mappings.map((each) => [column(each.source), column(each.sink)]))),
  ];
}

async function details(activity) {
  const child = activity.activityType === "ExecutePipeline" && activity.output?.pipelineRunId;
  return card(activity.activityName,
    activity.error?.message && h("p.problem", {}, activity.error.message),
    child && h("a", { href: `#run?id=${part(child)}` }, "The run that it started"),
    activity.activityType === "Copy" && !activity.haul?.standIn && (await copy(activity)),
    activity.activityType === "ExecuteDataFlow" && !activity.haul?.standIn && flow(activity.output ?? {}),
    ["input", "output"].map((key) => h("details", {}, h("summary", {}, `Its ${key}`), h("pre", {}, JSON.stringify(activity[key], null, 2)))));
}

function actions(run) {
  if (!isOver(run)) return button("Cancel", () => api(`/pipelineruns/${run.runId}/cancel`, {}));
  const secrets = Object.keys(run.parameters).filter((name) => run.parameters[name] === MASK);
  const rerun = (label, startFromFailure) => button(label, async () => {
    const submit = (values) => start(run.pipelineName, values, { referencePipelineRunId: run.runId, isRecovery: true, startFromFailure });
    ask(`${label}?`, "Rerun", secrets.map((name) => ({ name, label: name, isSecret: true })), submit);
  });
  return [run.status !== "Succeeded" && rerun("Rerun from the failure", true), rerun("Rerun all", false)];
}

export async function runView(query) {
  const id = part(query.get("id"));
  const run = await api(`/pipelineruns/${id}`);
  const page = await api(`/pipelineruns/${id}/queryActivityruns`, {});
  const activities = page.value;
  const pipeline = await api(`/pipelines/${part(run.pipelineName)}`).catch(() => null);
  const definitions = pipeline?.properties.activities ?? [];
  const chosen = activities.find((each) => each.activityRunId === query.get("activity"))
    ?? activities.findLast((each) => each.status === "Failed") ?? activities.findLast((each) => ["Copy", "ExecuteDataFlow"].includes(each.activityType));
  const { name, pipelineName, pipelineRunId } = run.invokedBy;
  return [
    h("div.row", {}, h("h1", {}, run.pipelineName), badge(run.status), h("div.row.push", {}, actions(run))),
    card(null, facts({
      Started: when(run.runStart), Duration: span(lengthOf(run, run.runStart)),
      By: pipelineRunId ? h("a", { href: `#run?id=${pipelineRunId}` }, pipelineName) : name, Run: run.runId,
      ...Object.fromEntries(Object.entries(run.parameters).map(([key, value]) => [`Parameter ${key}`, cut(value, 200)])),
    }), run.message && h("p.problem", {}, run.message), definitions.length > 0 && graph(definitions, activities, chosen)),
    chosen && (await details(chosen)),
    card("Timeline", timeline(run, activities), page.continuationToken && h("small", {}, "These are the first 1,000.")),
  ];
}
