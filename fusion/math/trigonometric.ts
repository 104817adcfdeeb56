// sin, cos and tan, after taking a whole or half multiple of π from the argument.

import { byWidth, clamp, polynomial, subtractMultiple } from "./polynomial.ts";
import type { Term } from "./term.ts";

/** x − nπ for a whole or half n, to full relative precision even next to a multiple of π / 2. */
function reduceByPi(x: Term, n: Term): Term {
  // All the pieces are positive, so that −0 stays −0 when n is +0.
  // deno-fmt-ignore
  return subtractMultiple(x, n, byWidth(
    x,
    [3.140625, 0.0009675025939941406, 1.5099067240953445e-7, 5.126688e-12],
    [3.141592651605606, 1.9841871479187034e-9, 1.1442377445176544e-17, 7.0431197303664e-27],
  ));
}

/** `usual`, or the host's result where n has too many bits for `reduceByPi`. */
function unlessHuge(usual: Term, x: Term, name: "sin" | "cos" | "tan"): Term {
  return usual.unlessRarely(x.abs().gt(byWidth(x, 12800, 2.6e7)), () => x.host(name));
}

function isFractional(x: Term): Term {
  return x.op("floor").ne(x);
}

/** (−1)ⁿ·sin r, for |r| ≤ π / 2. */
function signedSine(r: Term, n: Term): Term {
  const z = r.mul(r);
  // Minimax in r² for (sin(r) / r − 1) / r². The relative error of sin r is 6.3e-9, or 5.8e-19, before the last
  // coefficient is raised by half an ulp of the result at π / 2, so that the peaks come out as 1.
  // The first coefficient is added last and alone, which saves a rounding where the terms cancel most.
  // deno-fmt-ignore
  const p = z.mul(polynomial(z, byWidth(r, [0.008333069, -0.00019809768, 2.6065657e-6], [
    0.008333333333333207, -0.0001984126984121248, 2.7557319211568864e-6, -2.505210690431831e-8, 1.6058940994074677e-10,
    -7.643019066594737e-13, 2.721440980238303e-15,
  ]))).add(byWidth(r, -0.1666666, -1 / 6));
  // A product keeps the sign of zero, where r + r³·p would not. Rounding may carry it past 1.
  return clamp(r.unless(isFractional(n.mul(0.5)), r.neg()).mul(z.mul(p).add(1)), 1);
}

export function sin(x: Term): Term {
  const n = x.mul(1 / Math.PI).add(0.5).op("floor"); // `round` could give −0
  return unlessHuge(signedSine(reduceByPi(x, n), n), x, "sin");
}

export function cos(x: Term): Term {
  const n = x.abs().mul(1 / Math.PI).op("ceil");
  return unlessHuge(signedSine(reduceByPi(x.abs(), n.sub(0.5)), n), x, "cos");
}

export function tan(x: Term): Term {
  const n = x.mul(2 / Math.PI).add(0.5).op("floor").mul(0.5);
  const r = reduceByPi(x, n);
  const z = r.mul(r);
  // Minimax in r² for (r·cot r − 1) / r² on |r| ≤ π / 4. The relative error of q = r·cot r is 6.1e-9, or 6e-18.
  // deno-fmt-ignore
  const q = z.mul(polynomial(z, byWidth(x, [-0.33333305, -0.022226537, -0.0020962781, -0.00024819895], [
    -0.33333333333333454, -0.022222222222146034, -0.0021164021180677915, -0.00021164019376869334,
    -2.1377907598396254e-5, -2.1640076314345857e-6, -2.2014898680228883e-7, -2.102576899934794e-8,
    -3.1033836069481616e-9,
  ]))).add(1);
  const nearPole = isFractional(n);
  return unlessHuge(r.unless(nearPole, q.neg()).div(q.unless(nearPole, r)), x, "tan");
}
