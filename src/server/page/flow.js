// What a data flow did: its steps with their rows, its sinks, and its warnings.

import { cut, diagram } from "./diagram.js";
import { badge, count, h, span, table } from "./parts.js";

const rowsText = (rows) => (rows == null ? "" : `${count(rows)} ${rows === 1 ? "row" : "rows"}`);

function boxOf(step, steps) {
  const follows = step.inputs.flatMap((input) => {
    const [name, branch] = input.split("@");
    const before = steps.find((each) => each.name.toLowerCase() === name.toLowerCase());
    const rows = branch ? before?.branches?.[branch] : before?.rows;
    return before ? [{ name: before.name, title: `${input} ${rowsText(rows)}` }] : [];
  });
  const rows = step.branches ? Object.values(step.branches).map(count).join(" + ") : rowsText(step.rows);
  return { name: step.name, follows, status: rows && "Succeeded", caption: cut([step.type, rows].filter(Boolean).join(" · "), 28) };
}

export function flow({ runStatus, haul }) {
  const steps = haul?.steps ?? [];
  const sinks = Object.entries(runStatus?.metrics ?? {});
  const isCounted = ({ type, rows, branches }) => ["source", "sink"].includes(type) || rows != null || branches;
  return [
    steps.length > 0 && diagram(steps.map((step) => boxOf(step, steps))),
    sinks.length > 0 && !steps.every(isCounted) && h("p", {}, h("small", {}, 'With "traceLevel": "Fine", every step that leads to a sink counts its rows.')),
    sinks.length > 0 && table(["Sink", "Rows", "Inserted", "Updated", "Deleted", "Files", "By", "Time"], sinks.map(([name, { rowsWritten, sinkProcessingTime, haul: own = {} }]) => [
      name, ...[rowsWritten, own.rowsInserted, own.rowsUpdated, own.rowsDeleted, own.filesWritten].map(count), own.loadMethod, span(sinkProcessingTime),
    ])),
    haul?.warnings?.map((text) => h("p", {}, badge("Warning"), " ", text)),
  ];
}
