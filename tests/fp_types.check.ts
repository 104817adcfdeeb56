// The static types of `./fp`, beside fp-ts's own functions. Nothing here runs: `deno check` is the test.

import * as E from "npm:fp-ts@2/lib/Either.js";
import { struct } from "npm:fp-ts@2/lib/Eq.js";
import { flow, pipe } from "npm:fp-ts@2/lib/function.js";
import { concatAll } from "npm:fp-ts@2/lib/Monoid.js";
import * as A from "npm:fp-ts@2/lib/ReadonlyArray.js";
import { negate } from "npm:fp-ts@2/lib/Ring.js";
import * as TE from "npm:fp-ts@2/lib/TaskEither.js";
import * as fp from "../fp.ts";
import * as lz from "../mod.ts";
import { each } from "./support/types.ts";

type F32 = lz.NDArray<"float32">;
declare const f32: F32, i32: lz.NDArray<"int32">, equation: lz.linalg.NormalEquation;

export function instances() {
  each(
    concatAll(fp.getMonoidSum("float32"))([f32]),
    negate(fp.getRing("float32", [2]))(f32),
    pipe([f32], A.foldMap(fp.getMonoidMax("float32"))((x) => lz.abs(x))),
    A.uniq<F32>(fp.Eq)([f32])[0],
  ).is<F32>(true);
  struct({ w: fp.Eq }).equals({ w: f32 }, { w: f32 });
  // @ts-expect-error: another dtype.
  fp.getMonoidSum("float32").concat(f32, i32);
  // @ts-expect-error: bool has no subtraction.
  fp.getRing("bool", [2]);
}

export function failures() {
  each(
    fp.solve(f32, i32),
    pipe(f32, fp.solve(f32, { vector: true })),
    pipe(f32, fp.cholesky, E.flatMap(fp.choleskySolve(f32)), E.flatMap(fp.take(i32))),
    pipe(f32, fp.inv, E.map(lz.sum({ axis: 0 }))),
    pipe(f32, fp.either(flow(lz.linalg.solve(f32), lz.sum))),
    fp.either(lz.matmul(f32))(i32),
    fp.either(() => lz.exp(f32))(),
    pipe(f32, lz.exp, fp.evaluate),
  ).is<E.Either<lz.LazuliError, F32>>(true);
  each(pipe(equation, fp.solveNormalEquation), pipe(equation, fp.solveNormalEquation({ ridge: 1 })))
    .is<E.Either<lz.LazuliError, lz.NDArray<"float64">>>(true);
  each(
    pipe(
      fp.requestGpu(),
      TE.flatMapEither((device) => fp.toDevice(f32, device)),
      TE.map(lz.exp),
      TE.flatMap(fp.toHost),
    ),
    fp.taskEither((x: F32) => Promise.resolve(x))(f32),
  ).is<TE.TaskEither<lz.LazuliError, F32>>(true);
}
