// @ts-check
// Prints the fields of every model in the schema files of the arguments. It needs @prisma/prisma-schema-wasm on NODE_PATH.
const { readFileSync } = require("node:fs");
const { get_dmmf } = require("@prisma/prisma-schema-wasm");

const prismaSchema = process.argv.slice(2).map((path) => [path, readFileSync(path, "utf8")]);
/** @type {{ name: string, fields: { name: string }[] }[]} */
const models = JSON.parse(get_dmmf(JSON.stringify({ prismaSchema }))).datamodel.models;
console.log(JSON.stringify(Object.fromEntries(models.map((model) => [model.name, model.fields.map((field) => field.name)]))));
