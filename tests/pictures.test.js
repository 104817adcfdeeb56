// Plans as Mermaid flowcharts, and the tables that notebooks show.

import { expect, test } from "bun:test";
import fc from "fast-check";
import * as lz from "../mod.ts";
import { htmlTable } from "../src/core/table.ts";
import { build, programs, SMALL } from "./support/programs.js";
import { fuzzing, PATIENCE } from "./support/settings.js";

const x = lz.evaluate(lz.f32.random.normal(lz.random.key(1), [100, 100]));

/** Reads a chart back. A line of any other form fails the test. */
function chartOf(tree) {
  const [head, ...lines] = lz.explain(tree).toMermaid().split("\n").map((line) => line.trim());
  expect(head).toBe("flowchart TD");
  const boxes = new Map(), frames = [], edges = [];
  let frame;
  for (const line of lines) {
    if (/^subgraph k\d+ \["[^"]+"\]$/.test(line)) frames.push(frame = []);
    else if (line === "end") frame = undefined;
    else if (/^\w+ --> \w+$/.test(line)) edges.push(line.split(" --> ").map((id) => boxes.get(id)));
    else {
      const [, id, open, label] = line.match(/^(\w+)(\[\(|\(|\[)"([^"]+)"(?:\)\]|\)|\])$/);
      boxes.set(id, { name: label.split("<br>")[0], label, isStored: open === "[(", frame });
      frame?.push(boxes.get(id));
    }
  }
  return { boxes: [...boxes.values()], frames, edges };
}

const namesIn = (boxes) => boxes.map(({ name, isStored }) => isStored ? `[${name}]` : name);

test("a chart shows what each kernel computes and what it stores", () => {
  const { frames, edges } = chartOf(lz.cumulativeSum(lz.tanh(lz.cumulativeSum(lz.exp(x), { axis: 0 })), { axis: 1 }));
  expect(frames.map(namesIn)).toEqual([["exp", "[scan add]"], ["tanh", "[scan add]"]]);
  expect(frames.map((frame) => frame[1].label.split("<br>")[1])).toEqual([
    "temporary float32[100, 100]",
    "output float32[100, 100]",
  ]);
  expect(edges.map((edge) => namesIn(edge).join(" "))).toEqual([
    "[input] exp",
    "exp [scan add]",
    "[scan add] tanh",
    "tanh [scan add]",
  ]);
});

test("a value that two kernels compute is drawn in both", () => {
  const cheap = lz.negative(x), { frames } = chartOf([0, 1].map((axis) => lz.cumulativeSum(cheap, { axis })));
  expect(frames.map(namesIn)).toEqual([["negative", "[scan add]"], ["negative", "[scan add]"]]);
});

test("a chart runs nothing, and is of the plan as it was when it was explained", () => {
  const y = lz.exp(x), plan = lz.explain(y), { result: before, kernels } = lz.profile(() => plan.toMermaid());
  expect(kernels).toEqual([]);
  lz.evaluate(y);
  expect(plan.toMermaid()).toBe(before);
  expect(before).toContain("exp");
  expect(Object.keys(plan)).toEqual(["kernels", "temporaryBytes"]);
});

test("in any chart, each kernel has a frame, and only stored values leave one", () => {
  fc.assert(
    fc.property(programs(SMALL, { steps: 5 }), (program) => {
      const outputs = build(program).map(({ array }) => array), { boxes, frames, edges } = chartOf(outputs);
      if (frames.length === 0) return;
      expect(frames.length).toBe(lz.explain(outputs).kernels.length);
      expect(frames.every((frame) => frame.length > 0)).toBe(true);
      for (const [from, to] of edges) {
        expect(from.isStored || from.frame === to.frame || to.name === "concat").toBe(true);
      }
      expect(boxes.filter((box) => !box.isStored && !edges.some(([from]) => from === box))).toEqual([]);
    }),
    fuzzing(150),
  );
}, PATIENCE);

test("a huge graph is drawn as its first kernels", () => {
  const outputs = Array.from({ length: 300 }, (_, i) => lz.cumulativeSum(lz.add(x, i), { axis: 0 }));
  const { boxes, edges } = chartOf(outputs);
  expect([boxes.length, edges.length]).toEqual([32, 31]);
  expect(boxes.at(-1).name).toBe("270 more kernels");
});

const display = (value) => value[Symbol.for("Jupyter.display")]();
const cellsOf = (value) =>
  display(value)["text/html"].match(/<tr>.*?<\/tr>/g).map((row) =>
    [...row.matchAll(/<t[hd] .*?>(.*?)</g)].map((m) => m[1])
  );

test("an array displays as a table, with its indices", () => {
  const a = lz.array([[1.5, NaN], [-3, 4]]);
  expect(cellsOf(a)).toEqual([["", "0", "1"], ["0", "1.5", "NaN"], ["1", "-3.0", "4.0"]]);
  expect(display(a)["text/plain"]).toBe(`${a}`);
  expect(display(a)["text/html"]).toContain("shape=[2, 2], dtype=float64");
  expect(cellsOf(lz.array([true, false]))).toEqual([["", "0", "1"], ["", "true", "false"]]);
  expect(cellsOf(lz.arange(100))[1]).toEqual(["", "0", "1", "2", "…", "97", "98", "99"]);
});

test("a large array shows its edges under their true indices", () => {
  const [header, ...rows] = cellsOf(lz.reshape(lz.arange(1e9), [1000, 1000, 1000]));
  expect(header).toEqual(["", "0", "1", "2", "…", "997", "998", "999"]);
  expect(rows.length).toBe(6 * 7 + 1);
  for (const [path, ...cells] of rows) {
    const [i, j] = path.split(", ");
    expect(cells).toEqual(
      header.slice(1).map((k) => `${path}${k}`.includes("…") ? "…" : `${1e6 * i + 1e3 * j + Number(k)}`),
    );
  }
  const sparse = lz.sparse.fromCoo({ shape: [1000, 1e9], rows: [999], columns: [0], values: [7] });
  expect(cellsOf(sparse).at(-1).slice(0, 3)).toEqual(["999", "7.", "0."]);
});

test("an array with no table to show displays as text", () => {
  const disposed = lz.ones([2]);
  lz.dispose(disposed);
  for (const a of [lz.array(1), lz.zeros([0, 3]), lz.zeros(Array(12).fill(2)), disposed]) {
    expect(display(a)).toEqual({ "text/plain": `${a}` });
  }
});

test("plans and profiles display as tables of bounded length", () => {
  expect(cellsOf(lz.explain(lz.exp(x)))).toEqual([["#", "kernel", "backend"], ["1", "map float32[100, 100]", "wasm"]]);
  expect(cellsOf(lz.profile(() => lz.evaluate(lz.exp(x))))[1].slice(0, 2)).toEqual(["map float32[100, 100]", "1"]);
  const rows = cellsOf(lz.explain(Array.from({ length: 130 }, (_, i) => lz.ones([i + 1]))));
  expect([rows.length, rows.at(-1)[0]]).toEqual([102, "30 more"]);
});

test("a table's text is never markup", () => {
  const text = `<img src="x">&'`, html = htmlTable({ rows: [[text], [text]], textColumns: 1, summary: text });
  expect(html.split("&#60;img src=&#34;x&#34;&#62;&#38;&#39;").length).toBe(4);
});
