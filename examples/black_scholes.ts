// A table of call prices and their Greeks, for strikes from 80% to 120% of the spot price.
//
//   npm run example -- black_scholes --volatility 0.3 --years 0.5

import * as lz from "../mod.ts";
import { priceAndGreeks } from "./lib/black_scholes.ts";
import { readOptions } from "./lib/cli.ts";

const defaults = { spot: 100, volatility: 0.2, years: 1, rate: 0.05 };
const { spot, volatility, years, rate } = readOptions(defaults, ["spot", "volatility", "years", "rate"]);

const strike = lz.f32.linspace(0.8 * spot, 1.2 * spot, 9), each = (value: number) => lz.fullLike(strike, value);
const market = { spot: each(spot), volatility: each(volatility), years: each(years), rate: each(rate) };
const columns = { strike, ...priceAndGreeks(market, strike) };

const printRow = (cells: string[]) => console.log(cells.map((cell) => cell.padStart(10)).join(""));
printRow(Object.keys(columns));
for (const row of lz.unstack(lz.stack(Object.values(columns), { axis: 1 }))) {
  printRow(Array.from(row.toTypedArray(), (value) => value.toFixed(4)));
}
