// The frame around every screen.
import type {JSX} from 'preact';
import {useEffect, useLayoutEffect, useState} from 'preact/hooks';
import {followLedger} from '../api/live';
import {useQuery} from '../api/query';
import type {Limits, Overview, Project} from '../api/types';
import {address, route} from '../router';
import {screenAt} from '../screens/index';
import {useStore} from '../store';
import {addTask} from '../task/editor';
import {Button} from '../ui/button';
import {Dialog} from '../ui/dialog';
import {Guard} from '../ui/guard';
import {Icon} from '../ui/icon';
import {Loaded} from '../ui/states';
import {addProject} from './add_project';
import {SharedContext} from './context';
import {Banners, Controls} from './controls';
import {Sidebar} from './sidebar';

function useShortcuts(add: () => void): void {
  useLayoutEffect(() => {
    function onKey(event: KeyboardEvent): void {
      const isTyping = (event.target as Element).closest('input, textarea, select, dialog[open]');
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      const search = document.querySelector<HTMLElement>('input[type=search]');
      if (event.key === 'n') add();
      else if (event.key === '/' && search) search.focus();
      else if (event.key === '/') location.hash = address('history', '', {focus: 'search'});
      else return;
      event.preventDefault();
    }
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  });
}

export function App(): JSX.Element {
  const here = useStore(route);
  const {screen, name} = here;
  const [isMenuOpen, setMenuOpen] = useState(false);
  const overview = useQuery<Overview>('status', {limit: 20}, {background: true});
  const limits = useQuery<Limits>('limit list');
  const listed = useQuery<{projects: Project[]}>('project list', {limit: 0});
  const projects = listed.data?.projects ?? [];
  const needs = overview.data?.needs_you.length ?? 0;
  const add = (): void =>
    projects.length > 0 ? addTask(screen === 'project' ? name : undefined) : addProject();

  useEffect(followLedger, []);
  useShortcuts(add);
  useEffect(() => {
    document.title = `${needs ? `(${needs}) ` : ''}${name && `${name} · `}drudge`;
  }, [needs, name]);
  useEffect(() => scrollTo(0, 0), [screen, name]);

  return (
    <SharedContext.Provider value={{overview, limits, projects}}>
      <div class={`app ${isMenuOpen ? 'menu-open' : ''}`}>
        <div class="drawer" onClick={() => setMenuOpen(false)}>
          <Sidebar needs={needs} />
        </div>
        <header class="topbar">
          <button
            class="button quiet square narrow"
            aria-label="Menu"
            aria-expanded={isMenuOpen}
            aria-controls="sidebar"
            onClick={() => setMenuOpen(!isMenuOpen)}
          >
            <Icon name="menu" />
          </button>
          <Controls />
          <Button look="primary" icon="plus" disabled={!listed.data} onClick={add}>
            New task
          </Button>
        </header>
        <main class={`stack ${screen === 'project' ? 'full' : ''}`}>
          <Banners />
          <Loaded query={listed}>{() => <Guard key={`${screen}/${name}`}>{screenAt(here)}</Guard>}</Loaded>
        </main>
      </div>
      <Dialog />
    </SharedContext.Provider>
  );
}
