// Starts the page. Each view registers itself with the record when it is imported.

import { perform } from "./activity.js";
import { send } from "./api.js";
import { find } from "./dom.js";
import { distrustLists, update } from "./state.js";

// Views are drawn in this order, and what is hidden cannot be focused, so containers come first.
import "./frame.js";
import "./table.js";
import "./form.js";
import "./columns.js";
import "./fit.js";
import "./model.js";
import "./rows.js";
import "./report.js";
import "./predict.js";
import "./score.js";
import "./effects.js";
import "./compare.js";
import "./groups.js";
import "./manage.js";
import "./models.js";
import "./curl.js";

update({});
// Someone may have moved a name while this window was behind others.
addEventListener("focus", distrustLists);

if (!location.hash) {
  // Learns whether a key is needed before a large file is sent without it.
  perform(find("#welcome", HTMLElement), "Connecting", async (watch) => {
    await send({ method: "GET", path: "v1/models", query: { limit: "1" } }, watch);
  });
}
