// Taking files, chosen or dropped, and the reading options that each file has to itself.

import { control, foldedTitle, withValue } from "./controls.js";
import { find, make } from "./dom.js";
import { READING } from "./reading.js";
import { view } from "./state.js";

/** @type {Map<Element, {input: HTMLInputElement, take: (file: File) => unknown}>} */
const zones = new Map();

/**
 * @param {HTMLInputElement} input
 * @param {HTMLElement} zone A file that is dropped here, and in no zone within it, counts too.
 * @param {(file: File) => unknown} take
 */
export function onFile(input, zone, take) {
  zones.set(zone, { input, take });
  input.addEventListener("change", () => {
    const file = input.files?.[0];
    // Choosing the same file again, after mending it, must count as a change.
    input.value = "";
    if (file) take(file);
  });
}

/**
 * A file in place of a table. It inherits the reading options only if it has the same name, and so
 * is most likely the same file, mended.
 * @param {Table | undefined} table
 * @param {File} file
 * @returns {Table}
 */
export function replaced(table, file) {
  return { file, reading: table?.file.name === file.name ? table.reading : {} };
}

/**
 * Fills a `details` element with the reading options of a table.
 * @param {HTMLDetailsElement} details
 * @param {() => Table | undefined} table
 * @param {(table: Table) => void} change
 */
export function offerReading(details, table, change) {
  const controls = READING.map((setting) => {
    const set = (/** @type {string} */ value) => {
      const now = table();
      if (now) change({ ...now, reading: withValue(now.reading, setting.name, value.trim()) });
    };
    return { name: setting.name, ...control(setting, set, "change") };
  });
  details.append(make("div", { className: "fields" }, ...controls.map(({ element }) => element)));
  view(
    () => [table()?.reading],
    (reading) => {
      details.hidden = !reading;
      const title = foldedTitle("Reading options", Object.keys(reading ?? {}).length);
      find("summary", HTMLElement, details).textContent = title;
      for (const { name, show } of controls) show(reading?.[name] ?? "", undefined);
    },
  );
}

/**
 * @param {DragEvent} event
 * @returns {ReturnType<typeof zones.get>}
 */
function zoneOf(event) {
  if (!event.dataTransfer?.types.includes("Files")) return undefined;
  // The browser would otherwise leave the page for the file.
  event.preventDefault();
  const around = event.composedPath().filter((target) => target instanceof Element);
  return around.map((element) => zones.get(element)).find(Boolean);
}

/** @param {HTMLInputElement} [taker] */
function highlight(taker) {
  for (const { input } of zones.values()) input.classList.toggle("over", input === taker);
}

addEventListener("dragover", (event) => highlight(zoneOf(event)?.input));
addEventListener("dragleave", () => highlight());
addEventListener("drop", (event) => {
  highlight();
  const [zone, file] = [zoneOf(event), event.dataTransfer?.files[0]];
  if (file) zone?.take(file);
});
