// pow and hypot.

import { expCurve, ln2Pieces, scale } from "./exponential.ts";
import { decompose } from "./logarithm.ts";
import { byWidth, clamp, polynomial } from "./polynomial.ts";
import type { Term } from "./term.ts";

/** aʸ of a positive finite `float32`, through `float64`, where short polynomials leave bits to spare. */
function narrowPower(a: Term, y: Term): Term {
  const wide = a.to("float64");
  const e = wide.mul(Math.SQRT2).exponent();
  const fraction = wide.mul(e.neg().pow2());
  const s = fraction.sub(1).div(fraction.add(1));
  // Minimax in s² for log₂((1 + s) / (1 − s)) / s on |s| ≤ 3 − 2√2, with a relative error of 4.2e-12.
  // deno-fmt-ignore
  const log2 = e.add(s.mul(polynomial(s.mul(s), [
    2.885390081790148, 0.9617966732755592, 0.5770835962847454, 0.41167210218575656, 0.3407405908591272,
  ])));
  const t = clamp(log2.mul(y.to("float64")), 200);
  const n = t.op("round");
  const f = t.sub(n);
  // Minimax for 2ᶠ on |f| ≤ ½, with a relative error of 2e-9.
  // deno-fmt-ignore
  return polynomial(f, [
    1, 0.6931472028522302, 0.2402264791352074, 0.05550332473777834, 0.009618437353292219, 0.0013398873672906392,
    0.00015353364897117698,
  ]).mul(n.pow2()).to("float32");
}

/** A `float64` rounded to its leading `bits` (Veltkamp's splitting), so that products of such heads are exact. */
function head(x: Term, bits: number): Term {
  const spread = x.mul(2 ** (53 - bits) + 1);
  return spread.sub(spread.sub(x));
}

/**
 * 1.5·ln a to about 63 bits, as a head of 26 bits and a tail. With the factor 1.5, the series 3s + s³ + ⅗s⁵ + … of
 * s = (m − 1) / (m + 1) begins with two terms that are exact for a short s.
 */
function extendedLog(a: Term): [head: Term, tail: Term] {
  const [k, fraction] = decompose(a);
  const f = fraction.sub(1);
  const inverse = a.like(1).div(f.add(2));
  const sHead = head(f.mul(inverse), 17);
  const fHead = head(f, 26);
  const sTail = f.sub(sHead.add(sHead)).sub(sHead.mul(fHead)).sub(sHead.mul(f.sub(fHead))).mul(inverse);
  const s = sHead.add(sTail);
  const z = s.mul(s);
  // Minimax in s² for (3·atanh(s) − 3s − s³) / s⁵ on |s| ≤ 3 − 2√2. The sum's relative error is 1.1e-20.
  // deno-fmt-ignore
  const series = z.mul(z).mul(s).mul(polynomial(z, [
    0.6000000000000338, 0.428571428551495, 0.3333333377985453, 0.2727267655337971, 0.23080135875967975,
    0.19885229284965839, 0.1979446999959309,
  ]));
  const whole = k.mul(-1.0397207708397218); // the head of 1.5·ln 2; its tail is in `rest`
  const linear = sHead.mul(3);
  const cube = sHead.mul(sHead).mul(sHead);
  const ofTail = sTail.mul(s.mul(sHead).add(1).mul(3).add(sTail.mul(sTail))); // 3s + s³ − linear − cube
  const rest = ofTail.sub(k.mul(1.961556830022416e-13)).add(series);
  const sum = head(whole.add(linear).add(cube).add(rest), 26);
  return [sum, whole.sub(sum).add(linear).add(cube).add(rest)];
}

/** aʸ of a positive finite `float64`. Under half an ulp is lost before the last rounding: exact powers stay exact. */
function widePower(a: Term, y: Term): Term {
  const [logHead, logTail] = extendedLog(a);
  const factor = y.mul(2 / 3);
  const factorHead = head(factor, 26);
  const factorTail = y.sub(factorHead.mul(1.5)).mul(2 / 3);
  const tHead = factorHead.mul(logHead);
  const tTail = factorTail.mul(logHead).add(factor.mul(logTail));
  const n = tHead.mul(Math.LOG2E).op("round");
  const [ln2Head, ln2Tail] = ln2Pieces(a);
  const rHead = tHead.sub(n.mul(ln2Head));
  const rTail = tTail.sub(n.mul(ln2Tail));
  const sum = rHead.add(1);
  const lost = rHead.sub(sum.sub(1));
  return scale(sum.add(lost.add(rTail).add(expCurve(rHead.add(rTail)))), n, tHead);
}

/** C's rules for a base that is not positive and finite, given |x|ʸ wherever |x| is. */
function unusualPower(x: Term, y: Term, magnitude: Term): Term {
  const a = x.abs();
  const extreme = a.eq(0).or(a.eq(Infinity));
  const limit = y.unless(y.ne(0).and(y.eq(y)), x.like(Infinity).unless(a.eq(0).xor(y.lt(0)), 0));
  const size = magnitude.unless(extreme, limit);
  const whole = y.op("floor").eq(y);
  const half = y.mul(0.5);
  const odd = whole.and(half.op("floor").lt(half));
  return size.unless(odd, size.op("copysign", x))
    .unless(x.lt(0).and(whole.or(extreme).not()), NaN)
    .unless(y.eq(0).or(x.eq(1)), 1);
}

export function pow(x: Term, y: Term): Term {
  // An exponent this large, like an infinite one, gives 0, 1 or Infinity.
  const magnitude = byWidth(x, narrowPower, widePower)(x.abs(), clamp(y, 1e20));
  const usual = x.gt(0).and(x.lt(Infinity)).and(y.eq(y));
  return magnitude.unlessRarely(usual.not(), () => unusualPower(x, y, magnitude));
}

export function hypot(a: Term, b: Term): Term {
  const squares = (x: Term, y: Term) => x.mul(x).add(y.mul(y));
  const sum = squares(a, b);
  const usual = sum.gt(byWidth(a, 1e-30, 1e-270)).and(sum.lt(Infinity));
  return sum.sqrt().unlessRarely(usual.not(), () => {
    const shift = byWidth(a, 100, 700);
    const factor = a.like(-shift).unless(sum.lt(1), shift).pow2();
    return squares(a.mul(factor), b.mul(factor)).sqrt().div(factor)
      .unless(a.abs().eq(Infinity).or(b.abs().eq(Infinity)), Infinity);
  });
}
