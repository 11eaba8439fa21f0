// Every setting that `config show` has, by its table.
import type {JSX} from 'preact';
import {useMemo, useState} from 'preact/hooks';
import type {Parameters} from '../../api/client';
import {useQuery} from '../../api/query';
import {words} from '../../format';
import {ProjectPicker, useChosenProject} from '../../shell/project_picker';
import {Search, Select} from '../../ui/form';
import {Panel, Screen} from '../../ui/parts';
import {Empty, Loaded} from '../../ui/states';
import {type Schema, schemaAt} from './schema';
import {Setting} from './setting';
import {Transfer} from './transfer';

interface Shown {
  settings: Record<string, unknown>;
  origins: Record<string, string>;
}

const firstTables = [
  'project',
  'repositories',
  'agent',
  'agents',
  'limits',
  'review',
  'merge',
  'forge',
  'sandbox',
];
const scopes: [string, string][] = [
  ['', 'Save where it is set now'],
  ['project', 'Save in drudge.toml'],
  ['local', 'Save in local.toml'],
  ['machine', 'Save in config.toml'],
];

function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function flattened(name: string, value: unknown): [string, unknown][] {
  if (isTable(value))
    return Object.entries(value).flatMap(([key, inner]) => flattened(`${name}.${key}`, inner));
  if (Array.isArray(value) && isTable(value[0]))
    return value.flatMap((item, index) => flattened(`${name}[${index}]`, item));
  return [[name, value]];
}

function Tables({shown, search, where}: {shown: Shown; search: string; where: Parameters}): JSX.Element {
  const text = useQuery<string>('config schema', {}, {version: ''}).data ?? '{}';
  const schema = useMemo(() => JSON.parse(text) as Schema, [text]);
  const tables = new Map(firstTables.map((name): [string, [string, unknown][]] => [name, []]));
  for (const [name, value] of Object.entries(shown.settings)) {
    const entries = flattened(name, value).filter(([key]) =>
      `${key} ${schemaAt(schema, key).description ?? ''}`.toLowerCase().includes(search.trim().toLowerCase()),
    );
    const table = entries[0]?.[0] === name ? 'general' : name;
    tables.set(table, [...(tables.get(table) ?? []), ...entries]);
  }
  const filled = [...tables].filter(([, entries]) => entries.length > 0);
  if (filled.length === 0) return <Empty icon="search" title="There is no such setting" />;
  return (
    <>
      {filled.map(([table, entries]) => (
        <Panel key={table} title={words(table)}>
          <div>
            {entries.map(([name, value]) => (
              <Setting
                key={name}
                name={name}
                value={value}
                schema={schemaAt(schema, name)}
                origin={shown.origins[name]}
                where={where}
              />
            ))}
          </div>
        </Panel>
      ))}
    </>
  );
}

export function Settings(): JSX.Element {
  const project = useChosenProject(true);
  const [search, setSearch] = useState('');
  const [scope, setScope] = useState('');
  return (
    <Screen
      title="Settings"
      about="A running daemon takes up a change at once."
      tools={
        <>
          <ProjectPicker one />
          <Transfer />
        </>
      }
    >
      <div class="row">
        <Search label="Find a setting" value={search} onChange={setSearch} />
        <Select label="Where to save" value={scope} options={scopes} onChange={setScope} />
      </div>
      <Loaded query={useQuery<Shown>('config show', {project})}>
        {(shown) => (
          <Tables key={project} shown={shown} search={search} where={{project, scope: scope || undefined}} />
        )}
      </Loaded>
    </Screen>
  );
}
