// What the shell has read, for every screen to use.
import {createContext} from 'preact';
import {useContext} from 'preact/hooks';
import type {Query} from '../api/query';
import type {Limits, Overview, Project} from '../api/types';

export interface Shared {
  overview: Query<Overview>;
  limits: Query<Limits>;
  projects: Project[];
}

export const SharedContext = createContext({} as Shared);

export function useShared(): Shared {
  return useContext(SharedContext);
}

export function useProjects(): Project[] {
  return useShared().projects;
}
