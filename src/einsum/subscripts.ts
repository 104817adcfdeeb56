// Parses Einstein notation.

import { ShapeError } from "../../fusion/errors.ts";
import { range, type Shape, showShape } from "../../fusion/shape.ts";
import { describe, fail } from "../core/check.ts";

/** A letter, or for an axis under an ellipsis, its distance from the last of them. */
export type Label = string | number;

export interface Subscripts {
  readonly inputs: readonly (readonly Label[])[];
  readonly output: readonly Label[];
  readonly lengths: ReadonlyMap<Label, number>;
}

const TERM = /^([a-zA-Z]*)(\.\.\.)?([a-zA-Z]*)$/;

function labelsOf(term: string, hidden: (named: number) => number): Label[] {
  const [, before, ellipsis, after] = TERM.exec(term) ??
    fail(ShapeError, `${describe(term)} is not letters with at most one "..."`);
  return [...before, ...ellipsis ? range(hidden(before.length + after.length)).reverse() : [], ...after];
}

export function parseSubscripts(text: string, shapes: readonly Shape[]): Subscripts {
  const [left, right, extra] = text.replace(/\s/g, "").split("->"), terms = left.split(",");
  const refuse = (reason: string) =>
    fail(ShapeError, `${describe(text)} on shapes ${shapes.map(showShape).join(", ")}: ${reason}`);
  if (extra !== undefined) refuse('there is more than one "->"');
  if (terms.length !== shapes.length) refuse(`it names ${terms.length} operands`);

  const lengths = new Map<Label, number>();
  const inputs = terms.map((term, i) => {
    const shape = shapes[i], labels = labelsOf(term, (named) => shape.length - named);
    if (labels.length !== shape.length) refuse(`"${term}" does not fit ${shape.length} axes`);
    labels.forEach((label, axis) => {
      const known = lengths.get(label) ?? 1, length = shape[axis], isDiagonal = shape[labels.indexOf(label)] === length;
      if (!isDiagonal || (known !== 1 && length !== 1 && known !== length)) {
        refuse(`${typeof label === "string" ? `"${label}"` : 'an axis under "..."'} has different lengths`);
      }
      lengths.set(label, length === 1 ? known : length);
    });
    return labels;
  });

  const all = inputs.flat(), hidden = [...lengths.keys()].filter((label) => typeof label === "number").length;
  const once = all.filter((label) => typeof label === "string" && all.indexOf(label) === all.lastIndexOf(label));
  const output = labelsOf(right ?? `...${once.sort().join("")}`, () => hidden);
  if (new Set(output).size < output.length) refuse("the result repeats a letter");
  if (output.some((label) => !lengths.has(label))) refuse("the result has a letter that no operand has");
  return { inputs, output, lengths };
}
