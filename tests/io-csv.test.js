// CSV as people save it.

import { expect, test } from "bun:test";
import { Buffer } from "node:buffer";
import * as io from "../io.ts";
import * as lz from "../mod.ts";
import { bytesOf, expectRefusal, textOf } from "./support/files.js";

function read(text, options) {
  const { values, columns } = io.readCsv(typeof text === "string" ? bytesOf(text) : text, options);
  return [columns, values.toArray()];
}

test.each([
  "a,b\n1.5,2\n-3,1000\n",
  "\ufeffa,b\r\n1.5,2\r\n-3,1000",
  "a,b\r1.5,2\r\n-3,1000\n",
  "# made, by hand\n\na, b\n\n 1.5 , 2\n# 7,8\n-3,1e3\n\n",
  "Results\na,b\n1.5,2\n-3,1000\n",
  "Results,\n,\na,b\n1.5,2\n-3,1000\n,\n,\n",
  "Results; final\nRate,100\n\na,b\n1.5,2\n-3,1000\n",
  "Sales, by month\n\na,b\n1.5,2\n-3,1000\n",
  "a;b\n1,5;2\n-3;1000\n",
  "sep=;\na;b\n1,5;2\n\u22123;1.000\n",
  "a;b\n1.5;2\n-3;1'000\n",
  "a\tb\n1,5\t2\n-3\t1\u00a0000\n",
  '"a","b"\n"1.5","2"\n"-3","1,000"\n',
  'a,b\n"1,5",2\n-3,1000\n',
  "a\tb\n1.5\t2\n-3\t1 000\n",
  "a,b,\n1.5,2,\n-3,1000,\n",
  "a,b\n1.5,2,\n-3,1000,\n",
  ",a,b,,\n,1.5,2,,\n,-3,1000,,\n",
  "a    b\n1.5  2\n -3  1000\n",
  "# a b\n1.5 2\n-3 1000\n",
  "# a,b\n1.5,2\n-3,1000\n",
])("%j reads as the clean file", (text) => expect(read(text)).toEqual([["a", "b"], [[1.5, 2], [-3, 1000]]]));

test.each([
  ["1,2\n3,4", {}, undefined, [[1, 2], [3, 4]]],
  ["Title\n1.5,2\n3,4", {}, undefined, [[1.5, 2], [3, 4]]],
  ["1,,NA\n#N/A,TRUE,-inf", {}, undefined, [[1, NaN, NaN], [NaN, 1, -Infinity]]],
  ['my value\n1\n""\n2', {}, ["my value"], [[1], [NaN], [2]]],
  ["a,b\n", {}, ["a", "b"], []],
  ["\n", {}, undefined, []],
  ["Title,,\n,,\n1,2,3", {}, undefined, [[1, 2, 3]]],
  [io.writeCsv({ values: lz.ones([1]), columns: [""] }), {}, undefined, [[1]]],
  ["0,1\n2,3", {}, undefined, [[0, 1], [2, 3]]],
  [io.writeCsv(lz.array([[0, 1], [0.5, 3]])), {}, undefined, [[0, 1], [0.5, 3]]],
  [",0,1\n0,5,6", {}, ["", "0", "1"], [[0, 5, 6]]],
  [",v\n0,5", {}, ["", "v"], [[0, 5]]],
  ["id,2020\n1,2", { header: true }, ["id", "2020"], [[1, 2]]],
  ['n,a,b\n"Doe, J\n# x",1,2\nRoe,3,4', { columns: ["b", 1] }, ["b", "a"], [[2, 1], [4, 3]]],
  ["setosa,1\nvirginica,2", { columns: [1] }, undefined, [[1], [2]]],
  ["a,b\n1,2\n,\n3,4", { emptyRows: "nan" }, ["a", "b"], [[1, 2], [NaN, NaN], [3, 4]]],
  ["a,b\n1,2\n,\n3,4", { emptyRows: "skip" }, ["a", "b"], [[1, 2], [3, 4]]],
  ['7,"8\na,b\n1,2', { skipLines: 1 }, ["a", "b"], [[1, 2]]],
  ["a;b\n1.234;2", { decimal: "," }, ["a", "b"], [[1234, 2]]],
  ["a;b\n1.234;2\n0,5;3", {}, ["a", "b"], [[1234, 2], [0.5, 3]]],
  ["x\n1,5\n2,25", { delimiter: ";" }, ["x"], [[1.5], [2.25]]],
  ["x\n1,5\n2", { decimal: "," }, ["x"], [[1.5], [2]]],
  [Buffer.from("é,b\n1,2", "latin1"), { encoding: "windows-1252" }, ["é", "b"], [[1, 2]]],
])("%j with %j", (text, options, columns, rows) => expect(read(text, options)).toEqual([columns, rows]));

test.each([
  ["a,b\n1,2\n3", "line 3: there is 1 cell, but the header has 2"],
  ["a,b\n1,2\n3,4,5", "line 3: there are 3 cells"],
  ["a,b\n1,2,3\n4,5,6", "line 2: there are 3 cells"],
  ['"a\nb",c\n\n1,x', 'line 4, column "c": "x" is not a number'],
  ["a,b\n0x10,1", '"0x10" is not a number'],
  ["a,b\n#DIV/0!,1", '"#DIV/0!" is not a number'],
  ["a,b\nm,s\n1,2", 'line 2, column "a"'],
  ['a,b\n1,2\n3,"4\n5,6', "line 3: the quotes are wrong"],
  ["", "the file is empty"],
  ["0,1\n0.5,3", "may be names or data"],
  ["country,2020\nPeru,3", "may be names or data"],
  ["1,x,3\n4,5,6", "header: true"],
  ["a,b\n1,2\n,\n3,4", "line 3: all the cells are empty"],
  ["a;b\n1.234;2", "may have a fraction or thousands"],
  ['a,b\n"1,234",2', "may have a fraction or thousands"],
  ["a;b\n1,5;2.5", 'where the decimal mark is ","'],
  ["x\n1,5\n2,25", "one number or several"],
  [Buffer.from("a,b\n1,2\n# é", "latin1"), "line 3: this is not utf-8"],
  [Buffer.from("\ufeffa,b\n1,2", "utf16le"), "UTF-16"],
])("%j is refused", (text, message) => expectRefusal(() => read(text), message));

test("rows, quotes, characters and line endings may straddle chunks", () => {
  const lines = Array.from({ length: 9000 }, (_, i) => `"é\r\n€${"x".repeat(i === 70 ? 2e5 : i % 7)}\r\n",${i}\r\n`);
  for (let shift = 0; shift < 6; shift++) {
    const text = `${"n".repeat(shift + 1)},v\r\n${lines.join("")}`;
    expect(read(text, { columns: ["v"] })[1].flat()).toEqual([...lines.keys()]);
    expectRefusal(() => read(`${text}a,b`, { columns: ["v"] }), "line 27002,");
  }
});

test("names stay text in a spreadsheet", () => {
  const columns = ["=1+1", "+a", "-b", "@c", "\td", " =e", "f;=g", "h-i"],
    bytes = io.writeCsv({ values: lz.zeros([0, 8]), columns });
  expect(textOf(bytes)).toBe(`"'=1+1","'+a","'-b","'@c","'\td","' =e","f;'=g","h-i"\n`);
  expect(read(bytes)[0]).toEqual(columns);
  expect(() => io.writeCsv({ values: lz.zeros([1, 2]), columns })).toThrow(lz.ShapeError);
});

test.each([
  '# sizes,"wide\n1,2\n3,4\n',
  '# a,"b\n1,2\n# c"\n3,4\n',
  '# from "a.txt", run 3\n1 2\n3 4\n',
  '1;2\n# or;"so" they say\n3;4\n',
  '"a\n#,","b"\n1, "2"\n"3",4\n',
])("no quote in %j hides a row", (text) => expect(read(text)[1]).toEqual([[1, 2], [3, 4]]));

test("a title's open quote hides no row", () => {
  expectRefusal(() => read('"Big" title\n1,2\n"x"\n3,4\n5,6\n'), "line 1: the quotes are wrong");
});

test.each([
  ["bob,rome,1\nann,oslo,\ndan,bern,3\n", 2, [1, NaN, 3]],
  ["bob,rome,1\nann,oslo,\n", 2, [1, NaN]],
  ["bob,rome,\nann,oslo,2\n", 2, [NaN, 2]],
  ["bob,\nann,2\n", 1, [NaN, 2]],
  ["bob,rome,1\nann,oslo,\ndan,bern,\n", 2, [1, NaN, NaN]],
])("a row of %j that lacks its number is not dropped as a title or names", (text, place, expected) => {
  expectRefusal(() => read(text, { columns: [place] }), "may be names or data");
  expect(read(text, { columns: [place], header: false })[1].flat()).toEqual(expected);
});

test("a header below what looks like data needs skipLines", () => {
  const text = "Rate,100\nname,x\nbob,1\n";
  expectRefusal(() => read(text, { columns: [1] }), "{ header: true, skipLines: 1 }");
  expect(read(text, { columns: [1], header: true, skipLines: 1 })).toEqual([["x"], [[1]]]);
});

test.each([
  ["K,Na\n1,2\n", {}, ["K", "Na"], [[1, 2]]],
  ['"a ""b""",1\nc,2\n', { columns: [1] }, undefined, [[1], [2]]],
  ["Na\n1\n", {}, ["Na"], [[1]]],
  ["true,predicted\n1,2\n", {}, ["true", "predicted"], [[1, 2]]],
  ["name,true\nbob,2\n", { columns: [1] }, ["true"], [[2]]],
  ["# time (s),speed (m/s)\n1,2\n", {}, ["time (s)", "speed (m/s)"], [[1, 2]]],
  ["# made, by hand\n1,2\n", {}, undefined, [[1, 2]]],
  ["name,city,x\r\r\nbob,rome,\r\r\nann,oslo,3\r\r\n", { columns: [2] }, ["x"], [[NaN], [3]]],
  ["x\n\n1\n\n3\n", { emptyRows: "nan" }, ["x"], [[NaN], [1], [NaN], [3]]],
])("%j has its names and all its rows", (text, options, ...expected) => expect(read(text, options)).toEqual(expected));

test.each([
  ["colour,n\n#ff0000,1\nred,2\n#00ff00,3\n", [1, 2, 3], [2]],
  ["order,n\n#1,1\n#2,2\n", [1, 2], []],
  ["#love,1\nnews,2\n", [1, 2], [2]],
  ['tag;n\n#a;"1"\nb;2\n', [1, 2], [2]],
])("a row of %j that starts with # is not dropped as a comment", (text, all, uncommented) => {
  expectRefusal(() => read(text, { columns: [1] }), "may be a comment or data");
  expect(read(text, { columns: [1], comments: false })[1].flat()).toEqual(all);
  expect(read(text, { columns: [1], comments: true })[1].flat()).toEqual(uncommented);
});

test.each(["a,b\n#7,8\n1,2\n", "#rate,100\na,b\nx,2\n", "a,b\n# y,8\n#note\nx,2\n"])(
  "a comment in %j that can be no row needs no option",
  (text) => expect(read(text, { columns: ["b"] })[1]).toEqual([[2]]),
);

test("one column with decimal commas does not read back as two", () => {
  for (const column of [[1.5, 2.25], [2, 1.5, NaN], [2020, 0.5]]) {
    expect(read(io.writeCsv(lz.array(column), { decimal: "," }))).toEqual([undefined, column.map((value) => [value])]);
  }
});

test("a misspelt field is not left out of the file", () => {
  expect(() => io.writeCsv({ values: lz.ones([1]), names: ["a"] })).toThrow('writeCsv: unknown field "names"');
});
