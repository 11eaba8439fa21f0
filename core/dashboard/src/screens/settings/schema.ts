// What `config schema` says of a key.

export interface Schema {
  description?: string;
  enum?: string[];
  properties?: Record<string, Schema>;
  items?: Schema;
}

export function schemaAt(root: Schema, key: string): Schema {
  const names = key.replaceAll(/\[\d+\]/g, '').split('.');
  return names.reduce((schema, name) => (schema.items ?? schema).properties?.[name] ?? {}, root);
}
