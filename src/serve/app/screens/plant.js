// The plant: its materials, prices and gradings.

import { labelled, placeOf, segments, select, text } from "../forms/controls.js";
import { inWords } from "../forms/labels.js";
import { materialCard } from "../forms/material.js";
import { choicesOf, keysAt } from "../forms/schema.js";
import { setPlantUnits } from "../forms/units.js";
import { addMaterial, importPrices, removeMaterial, rename, usualPer } from "../parts/materials.js";
import { report } from "../parts/report.js";
import { result } from "../parts/result.js";
import { uploader } from "../parts/uploads.js";
import { following } from "../state/answers.js";
import { answerTo } from "../state/api.js";
import { folder } from "../state/folder.js";
import { ofPlant } from "../state/requests.js";
import { choose, chosen } from "../state/route.js";
import { textOf } from "../state/tree.js";
import { afterDrawing, h } from "../view.js";
import { actions, button, card, grid, hint, page, removeButton, row } from "../widgets.js";

/** @import { Material } from "../parts/materials.js" */
/** @import { Request } from "../state/api.js" */

const HEADERS = ["Material", "Kind", "Item code", ">Particle density", ">Price", "Per", ">CO2e", ""];

const judged = following((/** @type {Request<"plant">} */ request) => answerTo(request));

/**
 * @param {Material} material
 * @param {boolean} isChosen
 */
function materialRow(material, isChosen) {
  const [{ plant }, { id, name, keys }] = [folder, material];
  const options = (/** @type {string} */ column) => ({ label: `${column} of ${name}`, inTable: true, keep: 2 });
  const at = (/** @type {string} */ key) => ["materials", id, key];
  const units = choicesOf(keysAt(["materials", id]).per).map(([unit]) => [unit, unit.replace("_", " ")]);
  const usual = keys.per === usualPer() ? undefined : usualPer();
  const show = () => {
    choose({ material: id });
    afterDrawing(() => document.querySelector(".details")?.scrollIntoView({ block: "nearest" }));
  };
  // A name counts once it is whole.
  const naming = text(plant, at("name"), {
    ...options("Name"),
    isText: true,
    placeholder: id,
    input: {
      oninput: undefined,
      keeps: (own) => own === document.activeElement && own.hasAttribute("data-typed"),
      onbeforeinput: (_, own) => own.toggleAttribute("data-typed", true),
      onchange: (_, own) => own.removeAttribute("data-typed") ?? rename(material, own.value.trim()),
    },
  });
  const cells = [
    placeOf(["materials", id], naming),
    inWords(textOf(keys.kind)),
    text(plant, at("code"), { ...options("Code"), isText: true }),
    text(plant, at("density"), options("Density")),
    text(plant, at("price"), options("Price")),
    select(
      plant,
      at("per"),
      units.filter(([unit]) => unit !== usual),
      { ...options("Unit"), placeholder: usual?.replace("_", " ") },
    ),
    text(plant, at("co2"), options("CO2e")),
    [
      button("Details", show, { class: "quiet", "aria-label": `Details of ${name}`, "aria-pressed": String(isChosen) }),
      removeButton(name, () => removeMaterial(material)),
    ],
  ];
  return row(cells, { key: id, class: isChosen && "chosen" });
}

function toolbar() {
  const { plant, job } = folder;
  const units = segments("Plant units", ["si", "us"], folder.plantUnits, (own) =>
    setPlantUnits(own === "us" ? "us" : "si"),
  );
  return h(
    "div",
    { class: "toolbar" },
    text(plant, ["currency"], { isText: true }),
    text(plant, ["works_co2"]),
    plant !== job && labelled(["units"], { label: "Numbers in", isGroup: true }, units),
    actions(
      uploader("Import a price list", importPrices, "button"),
      button("Add a material", addMaterial, { class: "primary" }),
    ),
  );
}

export function plantScreen() {
  const { materials, job } = folder;
  const shown =
    materials.find(({ id }) => id === chosen("material")) ?? materials.find(({ keys }) => keys.passing) ?? materials[0];
  const rows = materials.map((material) => materialRow(material, material === shown));
  const table = card(
    "Materials",
    toolbar(),
    h("div", { class: "materials", "data-key": "materials" }, grid(HEADERS, rows)),
    Boolean(job.keys.prices) &&
      hint(`This job takes its prices from ${job.keys.prices}, wherever that lists a material's code.`),
  );
  const details = shown && h("div", { key: shown.id }, materialCard(shown));
  const outcome = result(judged(ofPlant()), [table, details], (view) => ({ content: report(view) }));
  return page(table, h("div", { class: "details pair" }, details, outcome));
}
