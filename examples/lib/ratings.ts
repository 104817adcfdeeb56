// Ratings of items by users: from a file, or made up.

import * as lz from "../../mod.ts";
import { quit } from "./cli.ts";
import { type Line, readLines, toNumber } from "./text.ts";

export interface Rating {
  /** An index into `users`. */
  readonly user: number;
  /** An index into `items`. */
  readonly item: number;
  readonly value: number;
}

export interface Ratings {
  /** The ids, as the file spells them. */
  readonly users: readonly string[];
  readonly items: readonly string[];
  readonly ratings: readonly Rating[];
}

/** The first of these that the first line holds separates the fields. Otherwise spaces do. */
const SEPARATORS = ["::", "\t", ";", ",", "|"], SPACES = /\s+/;

/** A header's names are free, but one that shows another order of columns must not pass. */
function checkHeader(names: string[], { refuse }: Line): void {
  [/user/i, /item|movie|product/i, /rating/i].forEach((word, place) => {
    const found = names.findIndex((name) => word.test(name));
    if (found >= 0 && !word.test(names[place])) {
      refuse(`"${names[found]}" is column ${found + 1}, but the columns must be user, item, rating, in that order`);
    }
  });
}

/** Reads lines of `user::item::rating`. Ids are any text, and further columns are ignored. */
export function readRatings(path: string, { allowRepeats }: { allowRepeats: boolean }): Ratings {
  const users = new Map<string, number>(), items = new Map<string, number>(), ratings: Rating[] = [];
  const indexIn = (ids: Map<string, number>, id: string) => ids.get(id) ?? ids.set(id, ids.size).size - 1;
  const lineOf: Map<number, number>[] = [];
  let separator: string | RegExp | undefined, width: number | undefined;
  for (const line of readLines(path)) {
    separator ??= SEPARATORS.find((mark) => line.text.trim().includes(mark)) ?? SPACES;
    const all = (separator === SPACES ? line.text.trim() : line.text).split(separator);
    const fields = all.map((field) => field.trim().replace(/^"(.*)"$/, "$1"));
    while (fields.at(-1) === "") fields.pop();
    if (fields.length === 0) continue;
    if (fields.length < 3) line.refuse(`expected user::item::rating, but found "${line.text.slice(0, 60)}"`);
    const isHeader = width === undefined && fields.slice(0, 3).every((field) => /^\D/.test(field) && isNaN(+field));
    width ??= fields.length;
    // A separator inside a field, or a field that is missing, would move the rating to another column.
    if (fields.length > width || all.length < width) {
      line.refuse(`there are ${fields.length} fields, but the first line has ${width}`);
    }
    if (isHeader) {
      checkHeader(fields, line);
      continue;
    }
    if (!fields[0] || !fields[1]) line.refuse(`the ${fields[0] ? "item" : "user"} is empty`);
    const user = indexIn(users, fields[0]), item = indexIn(items, fields[1]);
    ratings.push({ user, item, value: toNumber(fields[2], "rating", line) });
    if (allowRepeats) continue;
    const earlier = (lineOf[user] ??= new Map()).get(item);
    if (earlier) {
      line.refuse(`user ${fields[0]} already rated item ${fields[1]} on line ${earlier}. Keep one of the two.`);
    }
    lineOf[user].set(item, line.number);
  }
  if (ratings.length === 0) quit(`${path} holds no ratings`);
  return { users: [...users.keys()], items: [...items.keys()], ratings };
}

/** Stars from 1 to 5 that follow a few hidden tastes. As in life, people tend to rate what they like. */
export function syntheticRatings(userCount: number, itemCount = 500, tastes = 4): Ratings {
  const keys = lz.random.split(lz.random.key(1), 4), shape = [userCount, itemCount];
  const liking = lz.matmul(
    lz.random.normal(keys[0], [userCount, tastes], { std: tastes ** -0.5 }),
    lz.random.normal(keys[1], [tastes, itemCount]),
  );
  const noisy = lz.add(liking, lz.random.normal(keys[2], shape, { mean: 3, std: 0.3 }));
  const isRated = lz.less(lz.random.uniform(keys[3], shape), lz.multiply(lz.exp(liking), 0.06));
  const { rows, columns, values } = lz.sparse.toCoo(lz.where(isRated, lz.clip(lz.round(noisy), { min: 1, max: 5 }), 0));
  const ids = (length: number) => Array.from({ length }, (_, i) => `${i + 1}`);
  const ratings = Array.from(values, (value, i) => ({ user: rows[i], item: columns[i], value }));
  return { users: ids(userCount), items: ids(itemCount), ratings };
}

/** Sets aside about `share` of the ratings, but not the first of a user or item: nothing could predict that one. */
export function holdOut(ratings: readonly Rating[], share: number, key: lz.random.Key): [Rating[], Rating[]] {
  const draws = lz.random.uniform(key, [ratings.length]).toTypedArray(), kept: Rating[] = [], held: Rating[] = [];
  const users = new Set<number>(), items = new Set<number>();
  ratings.forEach((rating, i) => {
    (draws[i] < share && users.has(rating.user) && items.has(rating.item) ? held : kept).push(rating);
    users.add(rating.user);
    items.add(rating.item);
  });
  return [kept, held];
}
