// The inverse trigonometric functions.

import { byWidth, polynomial } from "./polynomial.ts";
import type { Term } from "./term.ts";

/** asin x where |x| ≤ ½; elsewhere (the second result) acos(|x|) / 2 = asin √((1 − |x|) / 2). Never negative. */
function reducedArcsine(x: Term): [angle: Term, steep: Term] {
  const a = x.abs();
  const steep = a.gt(0.5);
  const z = a.mul(a).op("atMost", a.mul(-0.5).add(0.5));
  const s = a.unless(steep, z.sqrt());
  // Minimax in s² for (asin(s) / s − 1) / s² on [0, ½]. The relative error of asin s is 5e-9, or 1.5e-17.
  // deno-fmt-ignore
  const p = polynomial(z, byWidth(x, [0.16666754, 0.07495252, 0.04547604, 0.02415209, 0.042211812], [
    0.16666666666665383, 0.07500000000342882, 0.04464285682360787, 0.030381959326482764, 0.0223717536295518,
    0.017359769606308757, 0.013884612431484207, 0.012173192646209108, 0.006511208906378541, 0.01957297994311026,
    -0.01629268566396581, 0.03195805440450405,
  ]));
  return [s.add(s.mul(z).mul(p)), steep];
}

/** `whole` − `angle` where `condition` holds, else `angle`. */
function reflect(angle: Term, condition: Term, whole: number): Term {
  return angle.unless(condition, angle.like(whole).sub(angle));
}

export function asin(x: Term): Term {
  const [angle, steep] = reducedArcsine(x);
  return angle.unless(steep, angle.mul(-2).add(Math.PI / 2)).op("copysign", x);
}

export function acos(x: Term): Term {
  const [angle, steep] = reducedArcsine(x);
  const flat = x.like(Math.PI / 2).sub(angle.op("copysign", x));
  return flat.unless(steep, reflect(angle.add(angle), x.lt(0), Math.PI));
}

/** atan t, for t in [0, 1]. */
function arctangent(t: Term): Term {
  const z = t.mul(t);
  // Minimax in t² for (atan(t) / t − 1) / t². The relative error of atan t is 1.7e-8, or 4.5e-17.
  // deno-fmt-ignore
  const p = polynomial(z, byWidth(t, [
    -0.33333153, 0.19993767, -0.14211, 0.10665756, -0.07551615, 0.043204, -0.016362622, 0.0029192513,
  ], [
    -0.3333333333333186, 0.19999999999755194, -0.1428571427134249, 0.11111110678933006, -0.09090901238136145,
    0.07692212958003133, -0.06665860557611859, 0.05877308779049313, -0.05239236913301782, 0.0467396115476559,
    -0.040926643725557835, 0.03406826687819578, -0.025827407374343005, 0.016978657962728377, -0.009185032489548732,
    0.0038562351052254047, -0.0011641693638807218, 0.0002230447441733926, -2.0260907365388204e-5,
  ]));
  return t.add(t.mul(z).mul(p));
}

export function atan(x: Term): Term {
  const a = x.abs();
  return reflect(arctangent(a.op("atMost", x.like(1).div(a))), a.gt(1), Math.PI / 2).op("copysign", x);
}

export function atan2(y: Term, x: Term): Term {
  const [rise, run] = [y.abs(), x.abs()];
  const ratio = rise.op("atMost", run).div(run.op("atLeast", rise));
  const diagonal = y.like(Math.PI / 4).unless(rise.eq(0), 0); // 0 / 0 and ∞ / ∞ have angles too
  const acute = reflect(arctangent(ratio), rise.gt(run), Math.PI / 2).unless(rise.eq(run), diagonal);
  return reflect(acute, x.like(1).op("copysign", x).lt(0), Math.PI).op("copysign", y);
}
