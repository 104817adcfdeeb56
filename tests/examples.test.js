// The examples, shortened, as a user runs them.

import { afterAll, expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { gzipSync, inflateSync } from "node:zlib";
import { idx } from "./support/files.js";
import { DENO, PATIENCE } from "./support/settings.js";

const ROOT = join(import.meta.dirname, "..");
const ON_BUN = [process.execPath];
const ON_DENO = [DENO, "run", "--allow-read", "--allow-write"];

const folder = mkdtempSync(join(tmpdir(), "lazuli-examples-"));
afterAll(() => rmSync(folder, { recursive: true }));

const slowTest = (name, body) => test(name, body, PATIENCE);

function saved(name, content) {
  writeFileSync(join(folder, name), content);
  return name;
}

function spawn(command, [program, ...flags] = ON_BUN) {
  const args = [...flags, join(ROOT, "examples/run.ts"), ...command.split(" ")];
  return spawnSync(program, args, { cwd: folder, encoding: "utf8", timeout: PATIENCE });
}

/** What an example prints. It must succeed. */
function outputOf(command, runtime) {
  const { status, stdout, stderr } = spawn(command, runtime);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return stdout;
}

/** The same for one that trains, and must draw a curve. */
function run(command, runtime) {
  const stdout = outputOf(command, runtime);
  expect(stdout).toMatch(/┤.*•/);
  return stdout;
}

function expectRefusal(command, message) {
  const { status, stderr } = spawn(command);
  expect(stderr).toStartWith("error: ");
  expect(stderr).toContain(message);
  expect(status).toBe(1);
}

const figure = (output, label) => parseFloat(output.split(`${label}: `)[1]);
const tableOf = (output) => output.match(/^ +[\d.]+% +\d.*/gm).map((row) => row.trim().split(/ +/).map(parseFloat));

slowTest("the L-BFGS classifier learns", () => {
  expect(figure(run("lbfgs_classifier --images 1000 --iterations 20", ON_DENO), "Test accuracy")).toBeGreaterThan(85);
});

slowTest("LeNet learns, with a short last batch", () => {
  expect(figure(run("lenet --images 2000 --tests 500 --epochs 1"), "Test accuracy")).toBeGreaterThan(85);
});

slowTest("the Newton CNN's loss falls at every step", () => {
  const output = run("newton_cnn --images 100 --tests 100 --steps 5");
  const losses = [...output.matchAll(/ loss ([\d.]+)/g)].map((match) => Number(match[1]));
  expect(losses).toHaveLength(5);
  losses.slice(1).forEach((loss, i) => expect(loss).toBeLessThan(losses[i]));
});

slowTest("the autoencoder learns, and writes a picture", () => {
  expect(figure(run("autoencoder --patches 1000 --iterations 100", ON_DENO), "Final loss")).toBeLessThan(3.5);
  const png = readFileSync(join(folder, "filters.png")), [width, height] = [16, 20].map((at) => png.readUInt32BE(at));
  const pixels = inflateSync(png.subarray(png.indexOf("IDAT") + 4, -16));
  expect([png.toString("latin1", 1, 4), width, height]).toEqual(["PNG", 368, 368]);
  expect(pixels).toHaveLength(height * (width + 1));
  expect(new Set(pixels).size).toBeGreaterThan(100);
});

slowTest("the networks take a user's images of another size", () => {
  // Bright on the left or on the right, by turns.
  const images = idx([20, 17, 22], (i) => (i % 22 < 11) === (Math.floor(i / (17 * 22)) % 2 === 0) ? 200 : i % 31);
  for (const prefix of ["train", "t10k"]) {
    saved(`${prefix}-images-idx3-ubyte.gz`, gzipSync(images));
    saved(`${prefix}-labels-idx1-ubyte`, idx([20], (i) => i % 2));
  }
  for (const command of ["mnist", "lbfgs_classifier --iterations 5", "lenet --epochs 5"]) {
    expect(figure(run(`${command} --data .`), "Test accuracy")).toBe(100);
  }
  // On so few images its penalty outweighs the data, so only that it runs is checked.
  run("newton_cnn --data . --steps 2");
  run("autoencoder --data train-images-idx3-ubyte.gz --patches 100 --iterations 5");
});

slowTest("ALS predicts held-out ratings, explicit and implicit", () => {
  const output = run("als --sweeps 4 --top 3", ON_DENO);
  expect(figure(output, "Held-out RMSE")).toBeLessThan(0.55);
  expect(output).toMatch(/^user 1: (\d+ \([\d.]+\)(, |$)){3}/m);
  expect(figure(run("als --sweeps 4 --implicit --alpha 0.5"), "Held-out mean rank")).toBeLessThan(0.35);
});

// Each user has rated every item but one, whose id is 100 times the user's.
const IDS = [3, 8, 21, 40, 55, 70, 71, 99];
const RATINGS = IDS.flatMap((u) => IDS.filter((i) => i !== u).map((i) => [u, 100 * i, 1 + (u + i) % 9 / 2]));

slowTest("ALS reads ratings as people save them, and recommends only unrated items", () => {
  const results = (content) =>
    run(`als --data ${saved("ratings", content)} --sweeps 2`).match(/^(Held|user|\d+ rat).*/gm);
  const clean = results(RATINGS.map((fields) => fields.join("::")).join("\n"));
  expect(clean[0]).toStartWith("56 ratings of 8 items by 8 users");
  expect(clean[2]).toMatch(/^user 3: 300 \([-\d.]+\)$/);
  const lines = (separator) => RATINGS.map((fields) => [...fields, 1424380312].join(separator));
  expect(results(`\ufeff${lines("::").join("\r\n\r\n")}\r\n`)).toEqual(clean);
  expect(results(["userId,movieId,rating,timestamp", ...lines(","), ",,,"].join("\n"))).toEqual(clean);
});

slowTest("a bad ratings file is refused with the line and the cause", () => {
  const refuses = (content, message) => expectRefusal(`als --data ${saved("bad", content)}`, message);
  refuses("1::2::3\n\n1::3::4,5", 'line 3: the rating is "4,5"');
  refuses("1::2::good", 'line 1: the rating is "good"');
  refuses("1::2::3\n1::3", "line 2: expected user::item::rating");
  refuses("1,2,3\n1,3,4,5", "line 2: there are 4 fields");
  refuses("1 2 3 99\n2  4 98", "line 2: there are 3 fields");
  refuses("1\t2\t3\t99\n\t2\t4\t98", "line 2: the user is empty");
  refuses("1::2::3\n1::2::4", "line 2: user 1 already rated item 2 on line 1");
  refuses("item,user,rating\n1,2,3", 'line 1: "user" is column 2');
  refuses("\n", "holds no ratings");
});

slowTest("regression gives the same loss for dense and sparse X at every density", () => {
  const output = run("sparse_regression --rows 500 --columns 100 --steps 10", ON_DENO), table = tableOf(output);
  expect(table).toHaveLength(11);
  expect(table.at(-1).slice(0, 2)).toEqual([100, 50000]);
  for (const row of table) expect(row[5]).toBe(row[6]);
  expect(output).toMatch(/They cross between|is quicker/);
});

slowTest("regression reads an svmlight file", () => {
  const file = saved("samples", "# y = 2 a - b\r\n2 1:1\r\n-1 7:1 # b alone\r\n\r\n3 qid:4 7:1 1:2\r\n");
  const [row] = tableOf(run(`sparse_regression --data ${file} --steps 100`));
  expect(row[1]).toBe(4);
  expect(row[6]).toBeLessThan(1e-9);
  expectRefusal(`sparse_regression --data ${saved("bad", "1 1:2\n1 3=4")}`, "line 2: expected index:value");
});

slowTest("a plate with one hot edge of four settles at a quarter of its temperature", () => {
  expect(figure(outputOf("heat --side 20 --steps 2000"), "Mean temperature")).toBe(25);
});

slowTest("the Greeks of a call at the money are those of the closed forms", () => {
  const row = outputOf("black_scholes").split("\n")[5].trim().split(/ +/);
  [100, 10.4506, 0.6368, 0.0188, 37.524, -6.414, 53.2325].forEach((value, i) => expect(+row[i]).toBeCloseTo(value, 3));
});

slowTest("ranks add up to 1 even with dead ends, and the most linked page is first", () => {
  const output = outputOf("pagerank --pages 1000 --links 3000");
  expect(figure(output, "Sum of all ranks")).toBe(1);
  expect(output).toStartWith("Page 0:");
});

slowTest("a wrong name, option or path is refused", () => {
  expectRefusal("alps", "one of als, autoencoder");
  expectRefusal("als --rank 2.5", "--rank must be a positive whole number");
  expectRefusal("als --user nobody", 'there is no user "nobody"');
  expectRefusal("lenet --data nowhere", "cannot find");
});
