// The project in the address, for screens that show one project or all.
import type {JSX} from 'preact';
import {queryValue, setQuery} from '../router';
import {Select} from '../ui/form';
import {useProjects} from './context';

// With `one`, the first project stands in for all.
export function useChosenProject(one = false): string | undefined {
  const projects = useProjects();
  return queryValue('project') || (one ? projects[0]?.name : undefined);
}

export function ProjectPicker({one}: {one?: boolean}): JSX.Element | null {
  const options = useProjects().map(({name}): [string, string] => [name, name]);
  const value = useChosenProject(one) ?? '';
  if (options.length < 2) return null;
  if (!one) options.unshift(['', 'All projects']);
  return (
    <Select label="Project" value={value} options={options} onChange={(project) => setQuery({project})} />
  );
}
