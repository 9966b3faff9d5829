// Writes the types that the app imports from "mixwright", made from the server's OpenAPI document.

import fs from "node:fs";
import path from "node:path";
import { compile } from "json-schema-to-typescript";
import { ROOT, Server } from "./server.js";

const server = await Server.start();
const text = await (await fetch(`${server.address}/api/openapi.json`)).text();
await server.close();
const { paths, components } = JSON.parse(text.replaceAll("#/components/schemas/", "#/$defs/"));

function table(properties) {
  return { type: "object", properties, required: Object.keys(properties) };
}

const [commands, operations] = [{}, {}];
for (const [address, methods] of Object.entries(paths)) {
  for (const [method, { requestBody, responses = {} }] of Object.entries(methods)) {
    const answer = (responses[200] ?? responses[202])?.content["application/json"]?.schema;
    const request = requestBody?.content["application/json"]?.schema;
    // A command's second schema is its view.
    if (method === "post" && responses[200])
      commands[address.replace("/api/", "")] = table({ request, answer: answer.anyOf?.[0] ?? answer });
    else if (answer) operations[`${method.toUpperCase()} ${address}`] = answer;
  }
}

// A description beside a reference would make a second type of the same thing.
const tidy = (_, schema) => (schema?.$ref ? { $ref: schema.$ref } : schema);
const $defs = { ...components.schemas, Commands: table(commands), Operations: table(operations) };
const all = table(Object.fromEntries(Object.keys($defs).map((name) => [name, { $ref: `#/$defs/${name}` }])));
const types = await compile(JSON.parse(JSON.stringify({ ...all, $defs }, tidy)), "All", {
  additionalProperties: false,
  format: false,
});
fs.writeFileSync(path.join(ROOT, "target/app-types.d.ts"), types);
