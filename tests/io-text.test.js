// Matrix Market and svmlight, clean and otherwise.

import { expect, test } from "bun:test";
import * as io from "../io.ts";
import * as lz from "../mod.ts";
import { bytesOf, expectRefusal, textOf } from "./support/files.js";

const market = (text, options) => io.readMatrixMarket(bytesOf(`%%MatrixMarket matrix ${text}`), options);
const svmlight = (text, options) => io.readSvmlight(bytesOf(text), options);

test.each([
  ["array real general\n2 2\n1\n2\n3\n4", [[1, 3], [2, 4]]],
  ["array real symmetric\n2 2\n1\n2\n3\n", [[1, 2], [2, 3]]],
  ["array integer skew-symmetric\n3 3\n1\n2\n3\n", [[0, -1, -2], [1, 0, -3], [2, 3, 0]]],
  ["coordinate real hermitian\n2 2 2\n1 1 1.5D+1\n2 1 -.5d-1\n", [[15, -0.05], [-0.05, 0]]],
  ["coordinate pattern symmetric\n2 2 1\n1 2\n", [[0, 1], [1, 0]]],
  ["coordinate integer skew-symmetric\n2 2 1\n2 1 7\n", [[0, -7], [7, 0]]],
  ["Coordinate REAL General\r% note\r\r 1\t2  3 \r1 1 +2.\r% more\r1 1 1E0 % again\r1 2 -inf", [[3, -Infinity]]],
])("Matrix Market: %j", (text, wanted) => {
  expect(market(text).toArray()).toEqual(wanted);
  expect(io.readMatrixMarket(bytesOf(`\ufeff\r\n%%MatrixMarket matrix ${text.replaceAll("\n", "\r\n\r\n")}`)).toArray())
    .toEqual(wanted);
});

test("Matrix Market's integers are exact, and a vast shape costs nothing", () => {
  expect([
    ...market("array integer general\n3 1\n9007199254740993\n-9223372036854775808\n1.000000000000000001e18")
      .toTypedArray(),
  ])
    .toEqual([2n ** 53n + 1n, -(2n ** 63n), 10n ** 18n + 1n]);
  expect(market("coordinate real general\n2000000000 2 1\n2000000000 1 5").shape).toEqual([2e9, 2]);
});

test.each([
  ["coordinate complex general\n", "line 1: cannot read complex"],
  ["coordinate real\n1 1 0", "line 1: the banner"],
  ["coordinate real general\n2 2\n", "line 2: expected the number of entries"],
  ["coordinate real general\n9 9 2000000000\n1 1 1", "line 2: the sizes claim 2000000000 entries"],
  ["array real general\n40000 40000\n1", "line 2: the sizes claim"],
  ["coordinate real general\n2000000000 2000000000 1\n1 1 1", "empty rows"],
  ["coordinate real general\n2 2 2\n1 1 1.0000000\n", "line 4: the file ends after 1 of its 2 entries"],
  ["coordinate real general\n2 2 1\n1 1 1\n2 2 2", "line 4: there are more entries"],
  ["coordinate real general\n2 2 2\n1 1\n2 2 2.000", "line 3: expected a value, but the line ends"],
  ["coordinate real general\n2 2 1\n1 1 1 0", "line 3: expected the end of the line"],
  ["coordinate real general\n2 2 1\n0 1 1", "line 3: row 0 is not between 1 and 2"],
  ["coordinate real general\n2 2 1\n1 1 1,5", "Decimals take a point"],
  ["coordinate real general\n2 2 1\n1 1 1e+", 'found "1e+"'],
  ["coordinate real symmetric\n2 3 0", "must be square"],
  ["coordinate real symmetric\n2 2 2\n2 1 5\n1 2 5", "line 4: entries are on both sides"],
  ["coordinate real skew-symmetric\n2 2 1\n1 1 5", "line 3: the diagonal"],
  ["coordinate integer skew-symmetric\n2 2 1\n2 1 -9223372036854775808", "does not fit int64"],
  ["array integer general\n1 1\n1.5", 'line 3: "1.5" does not fit int64'],
  ["array integer general\n1 1\n9223372036854775808", "does not fit int64"],
])("Matrix Market refuses %j", (text, message) => expectRefusal(() => market(text), message));

test("svmlight: comments, queries, any order of indices, and either base", () => {
  const { x, y, qid } = svmlight("\ufeff# é\r\n+1 qid:7 3:2 1:.5 # 9:9\r\n\r\n-1\tqid:9007199254740993#\r\n");
  expect([x.format, x.toArray(), y.toArray()]).toEqual(["csr", [[0.5, 0, 2], [0, 0, 0]], [1, -1]]);
  expect([...qid.toTypedArray()]).toEqual([7n, 2n ** 53n + 1n]);
  expect(svmlight("1\n1 qid:3\n1").qid.toArray()).toEqual([0, 3, 0]);
  expect(svmlight("1 0:4 2:5").x.toArray()).toEqual([[4, 0, 5]]);
  expect(svmlight("# Column indices are zero-based\n1 1:4").x.toArray()).toEqual([[0, 4]]);
  expect(svmlight("1 1:4", { zeroBased: true, columns: 3 }).x.toArray()).toEqual([[0, 4, 0]]);
});

test("svmlight: several labels, or none", () => {
  const text = "0,2 1:1\n 2:1\n1\n", samples = svmlight(text, { multilabel: true });
  expect(samples.y.toArray()).toEqual([[1, 0, 1], [0, 0, 0], [0, 1, 0]]);
  expect(textOf(io.writeSvmlight(samples))).toBe(text);
  expect(() => io.writeSvmlight({ x: samples.x, y: lz.full([3, 1], 2) })).toThrow("0 and 1 alone");
  expect(() => io.writeSvmlight({ x: samples.x, y: lz.zeros([2]) })).toThrow(lz.ShapeError);
  expect(() => io.writeSvmlight({ ...samples, query: lz.arange(3) })).toThrow('unknown field "query"');
  expect(() => svmlight("1 1:1", { classes: 3 })).toThrow("needs { multilabel: true }");
});

test.each([
  ["1 1:1\n1 2:", 'line 2: expected index:value, but found "2:"'],
  ["1 1:1\n1 2", "line 2: expected index:value"],
  ["1 -1:1", "line 1: expected index:value"],
  ["1 2:1 1:1 2:1", "line 1: index 2 appears twice"],
  ["1 9999999999:1", "past the limit"],
  ["0,1 1:1", "multilabel"],
  ["1:1", "multilabel"],
  ["", "the file is empty"],
  ["1 1:1\n1 0:1", "line 2: there is an index 0", { zeroBased: false }],
  ["1 1:1\n1 3:1", "line 2: index 3 is past 2 columns", { columns: 2 }],
  ["0.5 1:1", 'does not fit int32. Pass { labelDtype: "float64" }', { labelDtype: "int32" }],
  ["1.5 1:1", "whole numbers", { multilabel: true }],
].map(([text, message, options = {}]) => [text, message, options]))(
  "svmlight refuses %j",
  (text, message, options) => expectRefusal(() => svmlight(text, options), message),
);

test("an entry reads the same however it is spaced", () => {
  const read = (entries) =>
    lz.sparse.toCoo(
      io.readMatrixMarket(bytesOf(`%%MatrixMarket matrix coordinate real general\n2 1000000000 2\n${entries}`)),
    );
  const expected = read("1 99999999 .5\n2 1000000000 -1234567890.12345\n");
  expect([[...expected.columns], [...expected.values]]).toEqual([[99999998, 999999999], [0.5, -1234567890.12345]]);
  expect(read(" 01  99999999 +0.5 \r\n2\t1000000000\t-001234567890.123450")).toEqual(expected);
  for (const end of ["", " ", " %5", " \n5"]) {
    expectRefusal(() => read(`1 1 1\n2 22222${end}`), "line 4: expected a value");
  }
  expectRefusal(() => read("1 1 1\n3 1 1\n"), "line 4: row 3 is not between 1 and 2");
});
