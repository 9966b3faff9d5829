// What is open: the folder's files, the job and its plant, with all that is not yet saved.

import { Fault, json, pathOf } from "./api.js";
import { Draft, isTable } from "./draft.js";

/** @import { Keys } from "./api.js" */

const KEPT = "mixwright.drafts";
/** Setting one of these removes the others. */
const ALTERNATIVES = ["consistency", "slump"];

/** Sends `change` when a value has changed, and `rebuild` when the forms no longer fit the keys. */
class Workspace extends EventTarget {
  folder = "";
  /** @type {{ name: string, kind: string }[]} */
  files = [];
  /** @type {Keys} What `/api/choices` offers. */
  choices = {};
  /** @type {Keys} The OpenAPI document. */
  api = {};
  /** @type {Map<string, Draft>} Every file that was opened, so that opening another loses nothing. */
  drafts = new Map();
  job = new Draft({ name: "", keys: {} });
  /** Where the job's materials are: a file of their own, the job itself, or an unsaved sample. */
  plant = this.job;

  async start() {
    [this.choices, this.api] = await Promise.all([json("GET", "choices"), json("GET", "openapi.json"), this.list()]);
    const kept = JSON.parse(sessionStorage.getItem(KEPT) ?? "{}");
    const isSameFolder = kept.folder === this.folder;
    for (const file of isSameFolder ? kept.drafts : []) this.drafts.set(file.name, new Draft(file));
    const jobs = this.named("job", "study");
    const last = [kept.job].filter((name) => isSameFolder && (this.drafts.has(name) || jobs.includes(name)));
    const first = [...last, ...this.named("job"), ...jobs][0];
    await (first ? this.open(first) : this.create(this.freeName("job")));
  }

  async list() {
    ({ folder: this.folder, files: this.files } = await json("GET", "files"));
  }

  /** @param {...string} kinds */
  named(...kinds) {
    return this.files.filter((file) => kinds.includes(file.kind)).map((file) => file.name);
  }

  /** @param {string} stem */
  freeName(stem, ending = "toml") {
    const isTaken = (/** @type {string} */ name) =>
      this.drafts.get(name)?.isChanged || this.files.some((file) => file.name === name);
    let name = `${stem}.${ending}`;
    for (let count = 2; isTaken(name); count++) name = `${stem}-${count}.${ending}`;
    return name;
  }

  /**
   * A file's draft: as it is on the disk, unless it has changes of ours.
   * @param {string} name
   */
  async draft(name) {
    let draft = this.drafts.get(name);
    if (draft && (draft.isChanged || !draft.version)) return draft;
    const file = await json("GET", pathOf("specs", name));
    if (!draft || (draft.version !== file.version && !draft.isChanged)) draft = new Draft({ ...file, name });
    this.drafts.set(name, draft);
    return draft;
  }

  /** @param {string} name */
  async open(name) {
    const job = await this.draft(name);
    const plant = await this.plantOf(job);
    if (job === this.job && plant === this.plant) return;
    [this.job, this.plant] = [job, plant];
    this.rebuild();
  }

  /** @param {Draft} job */
  async plantOf(job) {
    const { materials } = job.keys;
    if (isTable(materials)) return job;
    if (typeof materials !== "string") {
      const name = job.folder + this.freeName("sample-plant");
      const sample = [...this.drafts.values()].find((draft) => !draft.version && draft.name.includes("sample-plant"));
      const draft = sample ?? new Draft({ name, keys: structuredClone(this.choices.sample_plant) });
      this.drafts.set(draft.name, draft);
      return draft;
    }
    const name = job.resolve(materials);
    return this.draft(name).catch((fault) => {
      // The job still opens, and its own request then names what is wrong with the plant.
      if (fault instanceof Fault && fault.status > 0) return new Draft({ name, keys: {} });
      throw fault;
    });
  }

  /**
   * Opens a job that is not on the disk yet, with the same plant and model.
   * @param {string} name
   */
  async create(name) {
    const job = new Draft({ name, keys: {} });
    const plant = this.plant !== this.job && this.plant.version ? this.plant.name : this.named("plant")[0];
    const model = this.named("model").find((file) => file === this.job.resolve(this.job.keys.model ?? ""));
    const isUs = this.job.units === "us";
    job.set(["materials"], plant && job.pathTo(plant));
    job.set(["model"], model && job.pathTo(model));
    job.set(["units"], isUs ? "us" : undefined);
    job.set(["concrete", "class"], isUs ? "4000 psi" : "C25/30");
    job.saved = structuredClone(job.keys);
    this.drafts.set(name, job);
    await this.open(name);
  }

  /**
   * Opens a copy of the job that is not on the disk yet.
   * @param {string} name In the job's own folder, so that its paths hold.
   * @param {Keys} changes
   */
  async copy(name, changes) {
    this.drafts.set(
      name,
      new Draft({ name, keys: structuredClone({ ...this.job.keys, ...changes }), saved: this.job.saved }),
    );
    await this.open(name);
  }

  /**
   * @param {Draft} draft
   * @param {string} name
   * @param {string | undefined} version The content that may be replaced.
   */
  async save(draft, name, version) {
    const keys = structuredClone(draft.keys);
    const saved = await json("PUT", pathOf("specs", name), { body: keys, query: { version } });
    this.drafts.delete(draft.name);
    Object.assign(draft, { name, version: saved.version, saved: keys });
    this.drafts.set(name, draft);
    const isNamed = this.job.resolve(String(this.job.keys.materials)) === name;
    if (draft === this.plant && draft !== this.job && !isNamed) this.job.set(["materials"], this.job.pathTo(name));
    await this.list();
    this.rebuild();
  }

  /** @returns {[string, Keys][]} */
  get materials() {
    return Object.entries(this.plant.keys.materials ?? {});
  }

  /** A plant that states no units has those of the job. */
  get plantUnits() {
    return (this.plant.keys.units ? this.plant : this.job).units;
  }

  /**
   * The job as a request, with the plant as it stands on the screen.
   * @param {...string} without Keys to leave out.
   */
  request(...without) {
    const body = { ...this.job.keys };
    for (const key of without) delete body[key];
    if (this.plant !== this.job && this.plant.isChanged) {
      delete body.materials;
      body.draft_plant = this.plant.keys;
    }
    return { body: structuredClone(body), query: { folder: this.job.folder } };
  }

  /**
   * Sets dotted keys, as a remedy gives them. Returns what takes that back.
   * @param {Keys} changes
   */
  apply(changes) {
    const before = [this.job, this.plant].map((draft) => ({ draft, keys: structuredClone(draft.keys) }));
    for (const [key, value] of Object.entries(changes)) {
      // An id may hold dots of its own.
      const id = this.materials.map(([own]) => own).find((own) => key.startsWith(`materials.${own}.`));
      const path = id ? ["materials", id, key.slice(`materials.${id}.`.length)] : key.split(".");
      (path[0] === "materials" ? this.plant : this.job).set(path, value ?? undefined);
      if (path[0] === "concrete" && value !== null) this.dropAlternativesOf(path[1]);
    }
    this.rebuild();
    return () => {
      for (const { draft, keys } of before) draft.keys = keys;
      this.rebuild();
    };
  }

  /** @param {string} key Of `[concrete]`. */
  dropAlternativesOf(key) {
    const others = ALTERNATIVES.includes(key) ? ALTERNATIVES.filter((other) => other !== key) : [];
    for (const other of others) this.job.set(["concrete", other], undefined);
    return others;
  }

  changed(event = "change") {
    const drafts = [...this.drafts.values()].filter((draft) => draft.isChanged);
    sessionStorage.setItem(KEPT, JSON.stringify({ folder: this.folder, job: this.job.name, drafts }));
    this.dispatchEvent(new Event(event));
  }

  rebuild() {
    this.changed("rebuild");
  }
}

export const workspace = new Workspace();
