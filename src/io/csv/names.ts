// Column names that a spreadsheet will not take for formulas. An apostrophe guards each place where a cell may start,
// which includes the separators of other locales.

const START = "(^|[,;|\\t\\n])", FORMULA = `['" ]{0,100}[=+\\-@]`;

export function guarded(name: string): string {
  return name.replace(new RegExp(`${START}(?=${FORMULA})|^(?='*[\\t\\r\\n])`, "g"), "$1'");
}

export function unguarded(name: string): string {
  return name.replace(new RegExp(`${START}'(?=${FORMULA})|^'(?='*[\\t\\r\\n])`, "g"), "$1");
}
