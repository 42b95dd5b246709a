// The options that say how a file is read, and what the API calls them.

/** The API's `na_values` replaces these, while people expect theirs to be added. */
const USUAL_MISSING = ["NA", "N/A", "NaN", "null", "#N/A", "?", ".", "..", "#NULL!"];
/** So many rising years in a row are names, as in tables with a column for each year. */
const FEWEST_YEARS = 3;

/**
 * @param {Values} labels By value.
 * @returns {() => [string, string][]}
 */
export function among(labels) {
  return () => Object.entries(labels);
}

/** @type {Setting[]} */
export const READING = [
  {
    name: "delimiter",
    label: "Delimiter",
    choices: among({ "": "Detect", ",": "Comma", ";": "Semicolon", tab: "Tab", "|": "Bar" }),
  },
  {
    name: "decimal",
    label: "Decimal mark",
    choices: among({ "": "Detect", ".": "Point", ",": "Comma" }),
  },
  {
    name: "header",
    label: "First row",
    choices: among({ "": "Detect", true: "Column names", false: "Data" }),
  },
  { name: "header_row", label: "Line of the header", placeholder: "Detect" },
  { name: "skip_rows", label: "Rows to leave out", placeholder: "1,2,-1" },
  {
    name: "charset",
    label: "Encoding",
    choices: among({
      "": "Unicode",
      "windows-1252": "Western (Windows-1252)",
      "windows-1250": "Central European (Windows-1250)",
      "windows-1251": "Cyrillic (Windows-1251)",
      macintosh: "Western (Mac)",
      shift_jis: "Japanese (Shift JIS)",
      gb18030: "Simplified Chinese (GB 18030)",
      big5: "Traditional Chinese (Big5)",
      "euc-kr": "Korean (EUC-KR)",
    }),
  },
  { name: "na_values", label: "Missing values", placeholder: "-999,unknown" },
  {
    name: "usual_missing",
    label: "NA, null and ?",
    choices: among({ "": "Are missing", false: "Are values" }),
  },
  { name: "date_format", label: "Date format", placeholder: "%d/%m/%Y" },
  {
    name: "case_sensitive",
    label: "Letter case",
    choices: among({ "": "Detect", true: "Matters", false: "Does not matter" }),
  },
  { name: "sheet", label: "Excel sheet" },
];

/**
 * @param {Table} table
 * @returns {Values}
 */
export function readingQuery({ reading, remembered = USUAL_MISSING }) {
  const { na_values: added, usual_missing: usual, ...query } = reading;
  delete query.charset;
  // That is the server's default, which it refuses for formats that have no rows of text.
  if (query.header === "true") delete query.header;
  if (!added && !usual) return query;
  const kept = remembered.filter((spelling) => !usual || !USUAL_MISSING.includes(spelling));
  return { ...query, na_values: [...new Set([...kept, ...(added?.split(",") ?? [])])].join() };
}

/**
 * @param {Table} table
 * @returns {Record<string, string>}
 */
export function readingHeaders({ reading: { charset } }) {
  // This type leaves the format to be told from the bytes.
  return charset ? { "Content-Type": `text/plain; charset=${charset}` } : {};
}

/**
 * Whether the names of the columns look like one more row of them.
 * @param {Column[]} columns
 * @returns {boolean}
 */
export function isHeadedByData(columns) {
  const isFigure = (/** @type {string} */ name) =>
    /^\P{L}*\d\P{L}*$|^[-\d.]+e[-+]?\d+$/iu.test(name);
  const isGap = (/** @type {string} */ name) =>
    USUAL_MISSING.includes(name) || /^(column \d+)?$/.test(name);
  const figures = columns.filter(({ min }) => typeof min === "number");
  const isOwnLevel = (/** @type {Column} */ { name, levels }) => levels?.map(String).includes(name);
  const years = figures.map(({ name }) => (/^(19|20)\d\d$/.test(name) ? Number(name) : NaN));
  const isYearByYear = years.slice(1).every((year, place) => year > (years[place] ?? NaN));
  if (years.length >= FEWEST_YEARS && isYearByYear) return false;
  return (
    figures.every((column) => isFigure(column.name) || isGap(column.name) || isOwnLevel(column)) &&
    (figures.some(({ name }) => isFigure(name)) || columns.some(isOwnLevel))
  );
}
