// Conversions between decimal and binary numbers that round once, to the nearest.

/** The powers of ten that a double holds exactly. */
const EXACT = /* @__PURE__ */ Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** Within this, no step below overflows or loses bits to underflow. */
const MAX_POWER = 250;

/** Each power of ten as a sum of two doubles, worked out when it is first needed. */
const POWERS = /* @__PURE__ */ new Float64Array(2 * (2 * MAX_POWER + 1));

/** Well above the relative error of `roundedProduct`'s sum, which is about 2^-96 when digits were dropped. */
const DOUBT = 2 ** -85;

function tabulate(power: number, at: number): void {
  const shift = 120 - Math.floor(power * Math.log2(10)), [above, below] = fraction(power, shift);
  const scaled = above / below, head = Number(scaled), unit = 2 ** -shift;
  POWERS[at] = head * unit;
  POWERS[at + 1] = Number(scaled - BigInt(head)) * unit;
}

/** 10^tens × 2^twos as a numerator and a denominator. */
function fraction(tens: number, twos: number): [bigint, bigint] {
  const part = (sign: number) => 10n ** BigInt(Math.max(0, sign * tens)) << BigInt(Math.max(0, sign * twos));
  return [part(1), part(-1)];
}

/** What `product`, the rounded a × b, lacks (Dekker). */
function productError(a: number, b: number, product: number): number {
  const aScaled = 134217729 * a, aHigh = aScaled - (aScaled - a), aLow = a - aHigh;
  const bScaled = 134217729 * b, bHigh = bScaled - (bScaled - b), bLow = b - bHigh;
  return aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

/**
 * The double nearest to (high × 10^lowDigits + low) × 10^power, where `high` and `low` have at most 15 digits each. It
 * is NaN in the rare case that 100 bits cannot tell, or that the power is extreme.
 */
export function toDouble(high: number, low: number, lowDigits: number, power: number): number {
  if (lowDigits === 0 && power >= -22 && power <= 22) return power < 0 ? high / EXACT[-power] : high * EXACT[power];
  return roundedProduct(high, low, lowDigits, power);
}

function roundedProduct(high: number, low: number, lowDigits: number, power: number): number {
  if (power < -MAX_POWER || power > MAX_POWER) return NaN;
  const at = 2 * (power + MAX_POWER);
  if (POWERS[at] === 0) tabulate(power, at);
  const shifted = high * EXACT[lowDigits], head = shifted + low;
  const tail = productError(high, EXACT[lowDigits], shifted) + (low - (head - shifted));
  const scale = POWERS[at], product = head * scale;
  const rest = productError(head, scale, product) + (head * POWERS[at + 1] + tail * scale);
  const doubt = product * DOUBT, nearest = product + (rest - doubt);
  return nearest === product + (rest + doubt) ? nearest : NaN;
}

/** The magnitude of a finite decimal, as digits × 10^power. */
function exactly(text: string): { digits: bigint; power: number } {
  const [, whole, part, exponent = "0"] = /(?=[\d.])0*(\d*)\.?(\d*)(?:e(.+))?/i.exec(text)!;
  // No tie has this many digits, so one more digit can stand for all the rest.
  const all = (whole + part).replace(/^0+/, ""), kept = all.slice(0, 200) + (/[1-9]/.test(all.slice(200)) ? 1 : 0);
  return { digits: BigInt(kept), power: Number(exponent) - part.length + all.length - kept.length };
}

/** The integer that `text` spells, if it is one. It must be between 1 and 10^19 in size. */
export function toBigInt(text: string): bigint | undefined {
  const { digits, power } = exactly(text), [above, below] = fraction(power, 0), scaled = digits * above;
  return scaled % below === 0n ? (text[0] === "-" ? -scaled : scaled) / below : undefined;
}

const MAX_FLOAT32 = 2 ** 128 - 2 ** 104, LAST_TIE = 2 ** 128 - 2 ** 103;

/** Whether a double lies halfway between two float32 values, where rounding it again may go the wrong way. */
export function isTie(value: number): boolean {
  const near = Math.fround(value), far = value + (value - near);
  return near !== value && (Math.abs(value) < MAX_FLOAT32 ? Math.fround(far) === far : Math.abs(value) === LAST_TIE);
}

/** The float32 nearest to `text`, whose nearest double is a `tie`. */
export function breakTie(tie: number, text: string): number {
  const { digits, power } = exactly(text), [above, below] = fraction(power, 150);
  const excess = digits * above - BigInt(Math.abs(tie) * 2 ** 150) * below;
  return Math.fround(excess === 0n ? tie : tie * (excess > 0n ? 1 + 2 ** -40 : 1 - 2 ** -40));
}

export function showDouble(value: number): string {
  return Object.is(value, -0) ? "-0" : String(value);
}

/** The fewest digits that give this float32 back, also in programs that read it as a double first. */
export function showFloat32(value: number): string {
  if (value === 0 || !Number.isFinite(value)) return showDouble(value);
  // Unless it is subnormal, a shorter form is the one of six digits less its trailing zeros.
  for (let digits = Math.abs(value) < 2 ** -126 ? 1 : 6;; digits++) {
    const text = value.toPrecision(digits), read = Number(text);
    if (Math.fround(read) === value && (!isTie(read) || breakTie(read, text) === value)) return String(read);
  }
}
