// The Black-Scholes price of European calls, and its Greeks as derivatives of that one formula.

import * as lz from "../../mod.ts";

type Floats = lz.NDArray<"float32">;

/** One element for each option. */
export interface Market {
  spot: Floats;
  volatility: Floats;
  years: Floats;
  rate: Floats;
}

const normalCdf = (x: Floats) => x.pipe(lz.multiply(Math.SQRT1_2), lz.erf, lz.add(1), lz.multiply(0.5));

function callPrice({ spot, volatility, years, rate }: Market, strike: Floats): Floats {
  const spread = lz.multiply(volatility, lz.sqrt(years)), growth = lz.multiply(rate, years);
  const d1 = lz.divide(spot, strike).pipe(lz.log, lz.add(growth), lz.divide(spread), lz.add(lz.multiply(spread, 0.5)));
  const discounted = lz.multiply(strike, lz.exp(lz.negative(growth)));
  return lz.subtract(lz.multiply(spot, normalCdf(d1)), lz.multiply(discounted, normalCdf(lz.subtract(d1, spread))));
}

/** The options are independent, so the gradient of their sum holds each one's own derivatives. */
export const priceAndGreeks = lz.compile((market: Market, strike: Floats) => {
  const slopes = lz.grad((market: Market) => lz.sum(callPrice(market, strike)));
  const gamma = lz.grad((spot: Floats) => lz.sum(slopes({ ...market, spot }).spot))(market.spot);
  const { spot: delta, volatility: vega, years, rate: rho } = slopes(market);
  return { price: callPrice(market, strike), delta, gamma, vega, theta: lz.negative(years), rho };
});
