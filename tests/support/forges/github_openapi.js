// Checks REST requests and responses against GitHub's own description of its API.
'use strict';
const Ajv = require('ajv');
const addFormats = require('ajv-formats');
const description = require('@octokit/openapi/generated/api.github.com.json');

// Any operation can answer so, though the description lists it for few.
const general = [401, 403, 404, 422];
const blanks = {
  'date-time': '2020-01-01T00:00:00Z',
  uri: 'https://example.invalid/',
  email: 'a@example.invalid',
};

const resolve = (node) =>
  node?.$ref
    ? resolve(
        node.$ref
          .split('/')
          .slice(1)
          .reduce((at, key) => at[key], description),
      )
    : node;

// Ajv takes `nullable` only beside a type and no enum, and has no use for `discriminator`.
function forAjv(node) {
  if (Array.isArray(node)) return node.map(forAjv);
  if (node === null || typeof node !== 'object') return node;
  if (node.$ref) return forAjv(resolve(node));
  const {nullable, properties, ...rest} = node;
  const kept = Object.entries(rest).filter(([key]) => !/^(examples?|discriminator|default|x-.*)$/.test(key));
  const schema = Object.fromEntries(kept.map(([key, value]) => [key, forAjv(value)]));
  if (properties)
    schema.properties = Object.fromEntries(
      Object.entries(properties).map(([key, value]) => [key, forAjv(value)]),
    );
  return nullable ? {anyOf: [{type: 'null'}, schema]} : schema;
}

const ajv = addFormats(
  new Ajv({strict: false, validateSchema: false, logger: false, code: {optimize: false}}),
);
const validators = new Map();

function problemsOf(schema, value) {
  if (!validators.has(schema)) validators.set(schema, ajv.compile(forAjv(schema)));
  const validate = validators.get(schema);
  return validate(value) ? [] : [ajv.errorsText(validate.errors)];
}

const typeOf = (value) =>
  Array.isArray(value) ? 'array' : Number.isInteger(value) ? 'integer' : typeof value;

// One plain schema: of several that are offered, the first that can describe the value.
function narrowed(given, value) {
  const schema = resolve(given);
  const fits = ({type, properties = {}}) =>
    value === undefined ||
    ((type ?? 'object') === typeOf(value) && (resolve(properties.type)?.enum?.includes(value.type) ?? true));
  const choice = (schema.oneOf ?? schema.anyOf ?? []).map((part) => narrowed(part, value)).find(fits);
  const parts = [
    ...(schema.allOf ?? []).map((part) => narrowed(part, value)),
    ...(choice ? [choice] : []),
    schema,
  ];
  return {
    ...Object.assign({}, ...parts),
    properties: Object.assign({}, ...parts.map((part) => part.properties)),
    required: parts.flatMap((part) => part.required ?? []),
  };
}

// The value with a blank for each required field that it lacks. A key that the schema lacks is a problem.
function completed(given, value, problems, where = '') {
  const schema = narrowed(given, value);
  if (value === null || (value === undefined && schema.nullable)) return null;
  if (value === undefined) {
    if (schema.enum) return schema.enum[0];
    const blank = {string: blanks[schema.format] ?? '', integer: 0, number: 0, boolean: false, array: []}[
      schema.type
    ];
    return blank ?? completed(schema, {}, problems, where);
  }
  if (Array.isArray(value)) return value.map((item) => completed(schema.items ?? {}, item, problems, where));
  if (typeof value !== 'object') return value;
  const result = {};
  for (const key of new Set([...Object.keys(value), ...schema.required])) {
    // The description requires some keys that it does not describe.
    if (!schema.properties[key] && !(key in value)) result[key] = null;
    else if (!schema.properties[key]) problems.push(`unknown key ${where}/${key}`);
    else if (value[key] !== undefined || schema.required.includes(key))
      result[key] = completed(schema.properties[key], value[key], problems, `${where}/${key}`);
  }
  return result;
}

class Operation {
  // `route` is as in the description: "GET /repos/{owner}/{repo}".
  constructor(route) {
    const [method, path] = route.split(' ');
    this.operation = description.paths[path]?.[method.toLowerCase()];
    if (!this.operation) throw new Error(`GitHub has no ${route}`);
  }

  problemsOfRequest(query, body) {
    const problems = [];
    const parameters = (this.operation.parameters ?? [])
      .map(resolve)
      .filter((parameter) => parameter.in === 'query');
    for (const [name, text] of query) {
      const schema = resolve(parameters.find((parameter) => parameter.name === name)?.schema);
      if (!schema) problems.push(`unknown parameter ${name}`);
      else problems.push(...problemsOf(schema, schema.type === 'integer' ? Number(text) : text));
    }
    const wanted = this.operation.requestBody;
    if (body === undefined) return wanted?.required ? [...problems, 'no body'] : problems;
    if (!wanted) return [...problems, 'an unwanted body'];
    const {schema} = wanted.content['application/json'];
    completed(schema, body, problems);
    return [...problems, ...problemsOf(schema, body)];
  }

  // Returns the whole body, and adds to `problems`.
  response(status, value, problems) {
    const described = resolve(this.operation.responses[status]);
    if (!described && !general.includes(status)) problems.push(`the status ${status} is not described`);
    const schema = described?.content?.['application/json']?.schema;
    if (!schema) return value;
    const whole = completed(schema, value, problems);
    problems.push(...problemsOf(schema, whole));
    return whole;
  }
}

module.exports = {Operation};
