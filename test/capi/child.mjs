// Runs one scenario, and writes its transcript and the names that it called into a folder: LIBRARY SCENARIO FOLDER
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { makeKit } from "./kit/index.mjs";

const [libraryPath, scenarioPath, folder] = process.argv.slice(2);
const functions = JSON.parse(readFileSync(new URL("functions.json", import.meta.url), "utf8"));
const waiting = new Set(functions.filter((entry) => entry.async).map(({ name }) => name));
const called = new Set();

/** The library, made to fail on a missing name, and on a promise where there should be none or the reverse. */
function watched(library) {
  const get = (_, name) => {
    const member = library[name];
    if (member === undefined) throw new Error(`${String(name)} is not exported`);
    if (typeof member !== "function") return member;
    return (...args) => {
      called.add(name);
      const result = member(...args);
      if (result instanceof Promise === waiting.has(name)) return result;
      throw new Error(`${name} must ${waiting.has(name) ? "" : "not "}return a promise`);
    };
  };
  return new Proxy({}, { get });
}

function format(value, isNested = false) {
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "string") return isNested || value === "" ? JSON.stringify(value) : value;
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return `[${Array.from(value, (item) => format(item, true))}]`;
  return typeof value === "object" && value !== null ? "<object>" : String(value);
}

/** Each line is written as it comes, so that a crash keeps it. */
function log(label, ...values) {
  const line = values.length === 0 ? label : `${label}: ${values.map((value) => format(value)).join(" ")}`;
  appendFileSync(`${folder}/transcript`, `${line}\n`);
}

const module = await import(pathToFileURL(libraryPath).href);
const c = watched(module.default ?? module);
const { default: scenario } = await import(pathToFileURL(scenarioPath).href);
mkdirSync(`${folder}/tmp`);
await scenario(c, log, makeKit(c, `${folder}/tmp`));
writeFileSync(`${folder}/called`, [...called].join("\n"));
process.exit(0);
