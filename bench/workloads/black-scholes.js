// Call prices with delta, gamma, vega, theta and rho. Lazuli, as in examples/lib/black_scholes.ts, and jax-js differentiate
// the price; NumPy has the closed forms.

import { vectors } from "../lib/data.js";

/** The middle and half-width of spot, volatility, years, rate and strike. All results are then near 1. */
const RANGES = [[1, 0.3], [0.3, 0.1], [1.5, 1], [0.04, 0.03], [1, 0.3]];

export const cases = [{ n: 1e6 }];
export const inputs = ({ n }) =>
  vectors(5, n).map(({ data, shape }, i) => ({ data: data.map((u) => RANGES[i][0] + u * RANGES[i][1]), shape }));

export async function lazuli({ example, task }, data) {
  const { priceAndGreeks } = await example("black_scholes");
  return task(
    data,
    (spot, volatility, years, rate, strike) => Object.values(priceAndGreeks({ spot, volatility, years, rate }, strike)),
  );
}

export function jax({ jax, np, refs, task }, data) {
  const cdf = (x) => jax.lax.erf(x.mul(Math.SQRT1_2)).add(1).mul(0.5);
  function price([spot, volatility, years, rate], strike) {
    const spread = volatility.mul(np.sqrt(years.ref)), growth = rate.mul(years);
    const d1 = np.log(spot.ref.div(strike.ref)).add(growth.ref).div(spread.ref).add(spread.ref.mul(0.5));
    return spot.mul(cdf(d1.ref)).sub(strike.mul(np.exp(growth.neg())).mul(cdf(d1.sub(spread))));
  }
  const slopes = jax.grad((market, strike) => price(market, strike).sum());
  const deltas = jax.grad((spot, others, strike) => price([spot, ...others], strike).sum());
  return task(data, (spot, volatility, years, rate, strike) => {
    const market = [spot, volatility, years, rate];
    const gamma = jax.grad((...args) => deltas(...args).sum())(spot.ref, refs(market.slice(1)), strike.ref);
    const [delta, vega, slope, rho] = slopes(refs(market), strike.ref);
    return [price(market, strike), delta, gamma, vega, slope.neg(), rho];
  });
}

export const scipy = {
  setup: `
def greeks(spot, volatility, years, rate, strike):
    spread, growth = volatility * np.sqrt(years), rate * years
    d1 = (np.log(spot / strike) + growth) / spread + 0.5 * spread
    delta, density = special.ndtr(d1), np.exp(-0.5 * d1 * d1) * ${1 / Math.sqrt(2 * Math.PI)}
    paid, vega = strike * np.exp(-growth) * special.ndtr(d1 - spread), spot * density * np.sqrt(years)
    theta = -vega * volatility / (2 * years) - rate * paid
    return spot * delta - paid, delta, density / (spot * spread), vega, theta, years * paid`,
  timed: "greeks(*inputs)",
};
