// The plant: its materials, prices and gradings.

import { json } from "../api.js";
import { button, card, grid, h, hint, removeButton, row } from "../dom.js";
import { labelled, picker, segments, select, text } from "../forms/controls.js";
import { inWords } from "../forms/labels.js";
import { materialCard } from "../forms/material.js";
import { choicesOf, keysAt } from "../forms/schema.js";
import { setPlantUnits } from "../forms/units.js";
import { ask, notify, question } from "../parts/dialogs.js";
import { Panel } from "../parts/panel.js";
import { uploader } from "../parts/uploads.js";
import { workspace } from "../workspace.js";

/** @import { Keys } from "../api.js" */
/** @import { Choice } from "../forms/controls.js" */

/** The material whose details are in view. */
let chosen = "";

/** Only the materials and what bears on them, so that a fault elsewhere in the job does not hide them. */
function plantRequest() {
  const kept = ["materials", "units", "currency", "prices"];
  return workspace.request(...Object.keys(workspace.job.keys).filter((key) => !kept.includes(key)));
}

function usualPer() {
  return workspace.plantUnits === "us" ? "short_ton" : "t";
}

/** @param {[string, Keys]} entry */
function materialRow([id, material]) {
  const { plant } = workspace;
  const name = material.name ?? id;
  const options = (/** @type {string} */ column) => ({ label: `${column} of ${name}`, inTable: true, keep: 2 });
  const at = (/** @type {string} */ key) => ["materials", id, key];
  const units = choicesOf(keysAt(["materials", id]).per).map(
    ([unit]) => /** @type {Choice} */ ([unit, unit.replace("_", " ")]),
  );
  const choose = () => {
    chosen = id;
    workspace.rebuild();
    document.querySelector(".details")?.scrollIntoView({ block: "nearest" });
  };
  const remove = () => {
    const others = Object.fromEntries(workspace.materials.filter(([other]) => other !== id));
    notify(`${name} is removed.`, { undo: workspace.apply({ materials: others }) });
  };
  const element = row(
    h(
      "div",
      { "data-key": `materials.${id}` },
      text(plant, at("name"), { ...options("Name"), isText: true, placeholder: id }),
    ),
    inWords(String(material.kind)),
    text(plant, at("code"), { ...options("Code"), isText: true }),
    text(plant, at("density"), options("Density")),
    text(plant, at("price"), options("Price")),
    select(
      plant,
      at("per"),
      units.filter(([unit]) => unit !== usualPer() || material.per === unit),
      { ...options("Unit"), placeholder: material.per === usualPer() ? undefined : usualPer().replace("_", " ") },
    ),
    text(plant, at("co2"), options("CO2e")),
    [
      button("Details", choose, {
        class: "quiet",
        "aria-label": `Details of ${name}`,
        "aria-pressed": String(id === chosen),
      }),
      removeButton(name, remove),
    ],
  );
  element.classList.toggle("chosen", id === chosen);
  return element;
}

async function addMaterial() {
  const name = question("Name", "");
  const kind = picker(choicesOf(keysAt(["materials", "id"]).kind), "cement", () => {});
  if (!(await ask("Add a material", [name.element, labelled(["kind"], {}, kind)], ["Add"]))) return;
  const stem =
    name.input.value
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "_")
      .replace(/^[\d_]+|_$/g, "") || kind.value;
  chosen = stem;
  for (let count = 2; workspace.plant.get(["materials", chosen]); count++) chosen = `${stem}_${count}`;
  workspace.plant.set(["materials", chosen], { kind: kind.value, name: name.input.value.trim() });
  workspace.rebuild();
  /** @type {HTMLElement | null} */ (document.querySelector(`[data-key="materials.${chosen}.density"] input`))?.focus();
}

/**
 * Shows what a list would change, and then writes its prices into the plant.
 * @param {string} list
 */
async function importPrices(list) {
  const { body, query } = plantRequest();
  const { listed } = await json("POST", "plant", { body: { ...body, prices: workspace.job.pathTo(list) }, query });
  const price = (/** @type {Keys} */ own, per = own.per) =>
    own.price === undefined ? "" : `${own.price} / ${per ?? usualPer()}`;
  const priceRow = (/** @type {[string, Keys]} */ [id, own]) =>
    row(
      own.name ?? id,
      String(own.code ?? ""),
      price(own),
      listed[id] ? h("strong", {}, price(listed[id], listed[id].per ?? own.per)) : "not in the list",
    );
  const table = grid(["Material", "Code", "Now", "In the list"], workspace.materials.map(priceRow));
  if (!(await ask(`Prices in ${list}`, [table], ["Use these prices"]))) return;
  const changes = Object.entries(listed).flatMap(([id, keys]) =>
    Object.entries(keys).map(([key, value]) => [`materials.${id}.${key}`, value]),
  );
  notify("The prices are in the plant. Save it to keep them.", { undo: workspace.apply(Object.fromEntries(changes)) });
}

function plantTools() {
  const { plant, job } = workspace;
  const changeUnits = (/** @type {string} */ system) => {
    setPlantUnits(system === "us" ? "us" : "si");
    workspace.rebuild();
  };
  return h(
    "div",
    { class: "toolbar" },
    text(plant, ["currency"], { isText: true }),
    plant !== job &&
      labelled(
        ["units"],
        { label: "Numbers in" },
        segments("Plant units", ["si", "us"], workspace.plantUnits, changeUnits),
      ),
    h(
      "div",
      { class: "actions" },
      uploader("Import a price list", importPrices, "button"),
      button("Add a material", addMaterial, { class: "primary" }),
    ),
  );
}

export function plantScreen() {
  const { materials, job } = workspace;
  const shown = materials.find(([id]) => id === chosen) ?? materials.find(([, own]) => own.passing) ?? materials[0];
  chosen = shown?.[0];
  const headers = ["Material", "Kind", "Item code", "Particle density", "Price", "Per", "CO2e", ""];
  const table = h("div", { class: "materials", "data-key": "materials" }, grid(headers, materials.map(materialRow)));
  const listNote =
    job.keys.prices &&
    hint(`This job takes its prices from ${job.keys.prices}, wherever that lists a material's code.`);
  const element = h("div", { class: "pane page" });
  const panel = new Panel(element);
  element.append(
    card("Materials", plantTools(), table, listNote),
    h("div", { class: "pair details" }, shown && materialCard(...shown), panel.element),
  );
  return { element, refresh: panel.follow("plant", plantRequest) };
}
