// Boxes in columns, each to the right of those that it follows.

import { h, tone } from "./parts.js";

const [WIDTH, HEIGHT, ACROSS, DOWN] = [184, 52, 232, 68];

export const cut = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

// Each box is `{name, caption, status, href, isChosen, follows: [{name, status, title}]}`.
export function diagram(boxes) {
  const places = new Map();
  const filled = [];
  const place = (name) => {
    if (!places.has(name)) {
      places.set(name, { column: -1 }); // Ends a cycle.
      const follows = boxes.find((each) => each.name === name)?.follows ?? [];
      const column = Math.max(-1, ...follows.map((each) => place(each.name).column)) + 1;
      filled[column] = (filled[column] ?? 0) + 1;
      places.set(name, { column, x: 2 + column * ACROSS, y: 2 + (filled[column] - 1) * DOWN });
    }
    return places.get(name);
  };
  const edges = boxes.flatMap(({ name, follows }) => follows.map((before) => {
    const [from, to] = [place(before.name), place(name)];
    const [left, top, bottom] = [from.x + WIDTH, from.y + HEIGHT / 2, to.y + HEIGHT / 2];
    const turn = Math.max(left, to.x - (ACROSS - WIDTH));
    const d = `M${left} ${top}H${turn}C${turn + 28} ${top} ${to.x - 28} ${bottom} ${to.x} ${bottom}m-6 -4l6 4l-6 4`;
    return h(`path.edge.${tone(before.status)}`, { d }, h("title", {}, before.title));
  }));
  const nodes = boxes.map(({ name, caption, status, href, isChosen }) => {
    const { x, y } = place(name);
    return h(`svg:a.node.${tone(status)}`, { href, "aria-current": isChosen },
      h("title", {}, name), h("rect", { x, y, width: WIDTH, height: HEIGHT, rx: 8 }),
      h("text", { x: x + 12, y: y + 22 }, cut(name, 21)),
      h("text.faint", { x: x + 12, y: y + 40 }, caption));
  });
  const [width, height] = [filled.length * ACROSS - 44, Math.max(...filled) * DOWN - 12];
  // A wide one shrinks while it can still be read, and then scrolls.
  const style = { width: `clamp(${width * 0.7}px, 100%, ${width}px)` };
  return h("div.scrolls", {}, h("svg", { viewBox: `0 0 ${width} ${height}`, style }, edges, nodes));
}
