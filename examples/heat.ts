// Heat spreads through a square plate from its top edge, which is held at 100° while the others stay at 0°.
//
//   npm run example -- heat --side 128 --steps 20000

import * as lz from "../mod.ts";
import { readOptions } from "./lib/cli.ts";
import { diffuse } from "./lib/heat.ts";

const SHADES = " .:-=+*#%@", ROWS = 16, COLUMNS = 32;

const { side, steps } = readOptions({ side: 128, steps: 10000 });

const start = lz.setSlice(lz.f32.zeros([side + 2, side + 2]), [0], 100);
const plate = lz.slice(diffuse(start, 0.25, steps), [[1, -1], [1, -1]]);

const spaced = (count: number) => lz.astype(lz.linspace(0, side - 1, count), "int32");
const picture = plate.pipe(lz.take(spaced(ROWS), { axis: 0 }), lz.take(spaced(COLUMNS), { axis: 1 }));
for (const row of lz.unstack(picture)) {
  console.log(Array.from(row.toTypedArray(), (degrees) => SHADES[Math.min(9, Math.floor(degrees / 10))]).join(""));
}
console.log(`Mean temperature: ${lz.mean(plate).item().toFixed(2)}°, which settles at 25°`);
