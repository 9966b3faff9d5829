// A server of our own over a scratch folder, and the command line in the same folder.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";

export const ROOT = path.resolve(import.meta.dirname, "../..");
const BINARY = path.resolve(process.env.MIXWRIGHT ?? path.join(ROOT, "target/debug/mixwright"));

export class Server {
  /** The folder has the samples, and then `files` and whatever `prepare` does. */
  static async start({ files = {}, flags = [], prepare } = {}) {
    const server = Object.assign(new Server(), {
      flags,
      scratch: fs.mkdtempSync(path.join(os.tmpdir(), "mixwright-app-")),
    });
    server.folder = path.join(server.scratch, "Riverside works");
    await server.#listen(0);
    try {
      for (const [name, content] of Object.entries(files)) server.write(name, content);
      prepare?.(server);
    } catch (error) {
      await server.close();
      throw error;
    }
    return server;
  }

  async #listen(port) {
    this.process = spawn(BINARY, ["serve", this.folder, "--port", port, ...this.flags], {
      stdio: ["ignore", "pipe", "ignore"],
    });
    [this.address] = await once(readline.createInterface(this.process.stdout), "line");
  }

  async #stop() {
    this.process.kill("SIGKILL");
    await once(this.process, "exit");
  }

  /** Kills it, and starts it again at the same address. */
  async restart(meanwhile) {
    await this.#stop();
    await meanwhile?.();
    await this.#listen(new URL(this.address).port);
  }

  async close() {
    await this.#stop();
    fs.rmSync(this.scratch, { recursive: true });
  }

  write(name, content) {
    fs.mkdirSync(path.dirname(path.join(this.folder, name)), { recursive: true });
    fs.writeFileSync(path.join(this.folder, name), content);
  }

  read(name) {
    return fs.readFileSync(path.join(this.folder, name), "utf8");
  }

  edit(name, old, fresh) {
    assert.ok(this.read(name).includes(old), `${name} lacks ${old}`);
    this.write(name, this.read(name).replace(old, fresh));
  }

  run(...words) {
    return spawnSync(BINARY, [...words, "--format", "json"], {
      cwd: this.folder,
      encoding: "utf8",
      maxBuffer: 1 << 28,
    });
  }

  /** The answer of a command that must give one. */
  cli(...words) {
    const run = this.run(...words);
    assert.ok(run.status < 2, run.stderr);
    return JSON.parse(run.stdout);
  }
}
