// This model against another of the same target: a test if one contains the other, and both
// models' metrics on the same rows.

import { follow, perform } from "./activity.js";
import { warningsOf } from "./advice.js";
import { Refusal, ask } from "./api.js";
import { find, make, offer } from "./dom.js";
import { estimateCells, figure, grid, pValue } from "./estimates.js";
import { isOnTab } from "./model.js";
import { newestModels } from "./models.js";
import { desk, state, update, updateDesk, view } from "./state.js";
import { counted, metricName, moment, words } from "./text.js";

const MOST_RIVALS = 200;

const panel = find("#compare-panel", HTMLElement);
const rival = find("select", HTMLSelectElement, panel);
const onRows = find("#compare-rows", HTMLElement);

/**
 * @param {ModelEntry} model
 * @returns {[string, string]}
 */
function choice({ id, aliases, type = "", formula, features, created_at }) {
  const terms = formula ?? features?.join(", ");
  return [id, [...(aliases ?? []), words(type), terms, moment(created_at)].join(" · ")];
}

view(
  () => [state.model?.id, isOnTab("compare")],
  (id, isShown) => {
    if (!isShown) return;
    offer(rival, [], "");
    perform(panel, "Listing the models", async (watch) => {
      const { models } = await newestModels(
        { target: state.model?.target ?? "" },
        MOST_RIVALS,
        watch,
      );
      const choices = models.filter((model) => model.id !== id && !model.groups).map(choice);
      const none = choices.length ? "Choose a model" : "No other model has this target";
      offer(rival, [["", none], ...choices], desk().rival);
    });
  },
);
rival.addEventListener("change", () => updateDesk({ rival: rival.value }));

/**
 * The other model is first, so that differences are this model's lead over it.
 * @returns {Call | undefined}
 */
function comparison() {
  if (!state.model || !desk().rival) return undefined;
  return {
    method: "POST",
    path: "v1/compare",
    query: { models: `${desk().rival},${state.model.id}` },
  };
}

/**
 * The server calls the two models by their ids.
 * @param {string} message
 * @returns {string}
 */
function withoutIds(message) {
  const text = message
    .replaceAll(`"${state.model?.id}"`, "this model")
    .replaceAll(`"${desk().rival}"`, "the other model");
  return text.charAt(0).toUpperCase() + text.slice(1);
}

follow(find("#compare-nested", HTMLElement), {
  step: "Testing",
  question: comparison,
  isWanted: () => isOnTab("compare"),
  async answer(call, watch) {
    const heading = make("h2", {}, "Are the extra terms needed?");
    try {
      /** @type {{tests: Test[]}} */
      const { tests } = await ask(call, watch);
      const rows = tests.map(({ test = "", statistic, df, p_value }) => [
        words(test),
        figure(statistic),
        figure(df),
        pValue(p_value),
      ]);
      const meaning =
        "A small p-value says that the larger model fits better than chance explains.";
      const table = grid(["Test", "Statistic", "Degrees of freedom", "p-value"], rows);
      return [heading, make("p", { className: "hint" }, meaning), table];
    } catch (error) {
      // Most pairs are not nested, and choosing such a pair is no mistake.
      if (!(error instanceof Refusal && error.problem.status === 422)) throw error;
      return [heading, make("p", { className: "hint" }, withoutIds(error.message))];
    }
  },
});

follow(onRows, {
  step: "Scoring both models",
  isWanted: () => isOnTab("compare"),
  question(call = comparison(), table = desk().rows) {
    return call && table && { ...call, table };
  },
  async answer(call, watch) {
    update({ lastCall: call });
    /** @type {Comparison} */
    const {
      rows,
      models: [other, own],
      warnings = [],
    } = await ask(call, watch);
    const lines = Object.entries(own.differences ?? {}).map(([name, difference]) => [
      metricName(name),
      figure(own.metrics[name]),
      figure(other.metrics[name]),
      ...estimateCells(difference),
    ]);
    const caution = "Training rows flatter the larger model. Choose a table that neither has seen.";
    return [
      make("h2", {}, `On the ${counted(rows.used, "row")} that both can score`),
      call.table === desk().origin?.table ? make("p", { className: "hint" }, caution) : "",
      ...warningsOf(
        onRows,
        warnings.map(({ code, message }) => ({ code, message: withoutIds(message) })),
      ),
      grid(["Metric", "This model", "The other", "Difference", "Its interval", "p-value"], lines),
    ];
  },
});
