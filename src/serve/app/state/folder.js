// The server's folder: its files, and the job and the plant that are open, with all that is not yet saved.

import { asFault, operate, replacing } from "./api.js";
import { Draft } from "./draft.js";
import { areSame, isTable, tableOf, textOf } from "./tree.js";

/** @import { Choices, FileEntry, Purpose } from "mixwright" */
/** @import { System } from "./draft.js" */
/** @import { Clash, Table } from "./tree.js" */

const KEPT = "mixwright.drafts";
const SETTINGS = "app-settings.json";

class Folder {
  name = "";
  /** @type {Map<string, FileEntry>} */
  files = new Map();
  /** @type {Choices} */
  choices = { engine: "", standards: [], limits: [], sample_plant: {} };
  /** @type {Map<string, Draft>} Every file that was opened, so that opening another loses nothing. */
  drafts = new Map();
  job = new Draft();
  /** The plant of a job that names none. */
  sample = new Draft();
  /** What the app is told of tables, trials and the book. It saves itself. */
  settings = new Draft({ name: SETTINGS });
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();

  async start() {
    [this.choices] = await Promise.all([operate("GET /api/choices"), this.#list()]);
    /** @type {{ folder?: string, job?: string, drafts?: Draft[] }} */
    const kept = JSON.parse(sessionStorage.getItem(KEPT) ?? "{}");
    const own = kept.folder === this.name ? kept : {};
    for (const file of own.drafts ?? []) this.drafts.set(file.name, new Draft(file));
    this.settings = this.#keep(this.drafts.get(SETTINGS) ?? this.settings);
    const name = this.freeName("sample-plant");
    const typed = [...this.drafts.values()].find((draft) => !draft.version && draft.name.startsWith("sample-plant"));
    this.sample = this.#keep(typed ?? new Draft({ name, keys: structuredClone(tableOf(this.choices.sample_plant)) }));
    const jobs = this.named("job", "study");
    const last = [own.job ?? ""].filter((job) => this.drafts.has(job) || jobs.includes(job));
    const [first] = [...last, ...this.named("job"), ...jobs];
    await (first ? this.open(first) : this.create(this.freeName("job")));
  }

  /** Lets what is not saved survive a reload of the tab. */
  remember() {
    const drafts = [...this.drafts.values()].filter(
      (draft) => draft.isChanged || (draft === this.job && !draft.version),
    );
    sessionStorage.setItem(KEPT, JSON.stringify({ folder: this.name, job: this.job.name, drafts }));
  }

  /** Where the job's materials are: a file of their own, the job itself, or the sample. */
  get plant() {
    const { materials } = this.job.keys;
    if (typeof materials !== "string") return isTable(materials) ? this.job : this.sample;
    const name = this.job.resolve(materials);
    return this.drafts.get(name) ?? new Draft({ name });
  }

  /** @returns {{ id: string, name: string, keys: Table }[]} */
  get materials() {
    const entries = Object.entries(tableOf(this.plant.keys.materials));
    return entries.map(([id, keys]) => ({ id, name: textOf(tableOf(keys).name) || id, keys: tableOf(keys) }));
  }

  /**
   * A plant that states no units has those of the job.
   * @returns {System}
   */
  get plantUnits() {
    return (this.plant.keys.units ? this.plant : this.job).units;
  }

  /** The saved file that names the job's book, if there is one. */
  get bookHolder() {
    return [this.job, this.plant].find((draft) => draft.version && draft.saved.book);
  }

  /** @param {Purpose[]} kinds */
  named(...kinds) {
    return [...this.files.values()].filter((file) => kinds.includes(file.kind)).map((file) => file.name);
  }

  /** @param {string} stem */
  freeName(stem, ending = "toml") {
    const isTaken = (/** @type {string} */ name) =>
      this.files.has(name) || (this.drafts.get(name)?.isChanged && !name.startsWith("sample-plant"));
    let name = `${stem}.${ending}`;
    for (let count = 2; isTaken(name); count++) name = `${stem}-${count}.${ending}`;
    return name;
  }

  /** Takes up what has changed in the folder, and says whether anything has. */
  look() {
    return this.#inTurn(() => this.#look());
  }

  /** @param {string} name */
  open(name) {
    return this.#inTurn(async () => {
      const job = await this.#read(name);
      await this.#readPlantOf(job);
      this.job = job;
      await this.#look();
    });
  }

  /**
   * Opens a job that is not on the disk yet.
   * @param {string} name
   * @param {Table} [keys] Beside the plant, the model and the units, which it takes from the open one.
   */
  create(name, keys) {
    const { job: old, plant } = this;
    const job = new Draft({ name });
    const [materials] = plant.version ? [plant.name] : this.named("plant");
    const model = this.named("model").find((file) => file === old.resolve(textOf(old.keys.model)));
    job.set(["materials"], materials && job.pathTo(materials));
    job.set(["model"], model && job.pathTo(model));
    job.set(["units"], old.units === "us" ? "us" : undefined);
    job.set(["concrete", "class"], old.units === "us" ? "4000 psi" : "C25/30");
    job.saved = structuredClone(job.keys);
    Object.assign(job.keys, keys);
    return this.open(this.#keep(job).name);
  }

  /**
   * Opens a copy of the job that is not on the disk yet.
   * @param {string} name In the job's own folder, so that its paths hold.
   * @param {Table} changes
   */
  copy(name, changes) {
    const keys = structuredClone({ ...this.job.keys, ...changes });
    return this.open(this.#keep(new Draft({ name, keys, saved: this.job.saved })).name);
  }

  /**
   * Saves a draft's changes together with those made elsewhere. Where some clash, it returns them and writes nothing.
   * @param {Draft} draft
   * @param {"mine" | "theirs"} [winner] Settles every clash.
   * @returns {Promise<Clash[]>}
   */
  save(draft, winner) {
    return this.#inTurn(async () => {
      for (;;) {
        const fault = await this.#write(draft, draft.name, draft.version).catch(asFault);
        if (!fault) return [];
        if (!fault.isConflict) throw fault;
        const clashes = draft.rebase(await operate("GET /api/specs/{name}", { at: draft.name }), winner);
        if (clashes.length > 0) return clashes;
      }
    });
  }

  /**
   * @param {Draft} draft
   * @param {string} name
   * @param {string} [version] The content that may be replaced.
   */
  saveAs(draft, name, version) {
    return this.#inTurn(() => this.#write(draft, name, version));
  }

  /**
   * Sets one key in a draft and in its file, and leaves its other changes unsaved.
   * @param {Draft} draft
   * @param {string} key
   * @param {string | undefined} value
   */
  async saveKey(draft, key, value) {
    const alone = new Draft({ name: draft.name, version: draft.version, keys: structuredClone(draft.saved) });
    alone.set([key], value);
    await this.save(alone, "mine");
    draft.set([key], value);
    draft.saved = { ...draft.saved, [key]: value };
  }

  /** @param {Draft} draft */
  #keep(draft) {
    this.drafts.set(draft.name, draft);
    return draft;
  }

  /**
   * A look that began before a save must not be taken up after it.
   * @template T
   * @param {() => Promise<T>} work
   */
  #inTurn(work) {
    const done = this.#last.then(work, work);
    this.#last = done;
    return done;
  }

  async #list() {
    const { folder, files } = await operate("GET /api/files");
    const isChanged = JSON.stringify(files) !== JSON.stringify([...this.files.values()]);
    [this.name, this.files] = [folder, new Map(files.map((file) => [file.name, file]))];
    return isChanged;
  }

  async #look() {
    const [isChanged, plant] = [await this.#list(), this.drafts.has(this.plant.name)];
    // A file that cannot be read stays as it was last seen, and a save says what is wrong with it.
    for (const { name } of [this.job, this.settings]) await this.#read(name).catch(asFault);
    await this.#readPlantOf(this.job);
    return isChanged || plant !== this.drafts.has(this.plant.name);
  }

  /** @param {Draft} job */
  async #readPlantOf(job) {
    if (typeof job.keys.materials !== "string") return;
    const name = job.resolve(job.keys.materials);
    const fault = await this.#read(name).then(() => undefined, asFault);
    // The job's own request then names what is wrong with the plant.
    if (fault?.status && !this.drafts.get(name)?.isChanged) this.drafts.delete(name);
  }

  /**
   * A file's draft, brought up to date unless that would clash with a change of ours.
   * @param {string} name
   */
  async #read(name) {
    const [known, stamp] = [this.drafts.get(name), this.files.get(name)?.stamp ?? ""];
    // A new draft that nobody has typed in gives way to a file that was saved under its name.
    const givesWay = stamp && (known === this.settings || !known?.isChanged);
    if (known && (known.version ? known.stamp === stamp : !givesWay)) return known;
    const file = await operate("GET /api/specs/{name}", { at: name }).catch((fault) => {
      if (known && asFault(fault).status === 404) Object.assign(known, { version: undefined, saved: {} });
      throw fault;
    });
    const draft = known ?? new Draft({ name });
    if (draft.version !== file.version) draft.rebase(file);
    draft.stamp = stamp;
    return this.#keep(draft);
  }

  /**
   * @param {Draft} draft
   * @param {string} name
   * @param {string | undefined} version
   */
  async #write(draft, name, version) {
    const [keys, wasPlant] = [structuredClone(draft.keys), draft === this.plant && draft !== this.job];
    if (name === draft.name && version && areSame(keys, draft.saved)) return;
    const options = { at: name, headers: replacing(version) };
    const saved = await (draft === this.settings
      ? operate("PUT /api/files/{name}", { ...options, body: new Blob([JSON.stringify(keys, null, 2), "\n"]) })
      : operate("PUT /api/specs/{name}", { ...options, body: keys }));
    if (this.drafts.get(draft.name) === draft) {
      this.drafts.delete(draft.name);
      this.drafts.set(name, draft);
    }
    Object.assign(draft, { name, version: saved.version, saved: keys, stamp: "" });
    if (wasPlant && this.job.resolve(textOf(this.job.keys.materials)) !== name)
      this.job.set(["materials"], this.job.pathTo(name));
    await this.#look();
  }
}

export const folder = new Folder();
