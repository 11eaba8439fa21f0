import type {JSX} from 'preact';
import {token} from '../api/client';
import {useQuery} from '../api/query';
import {address, route} from '../router';
import {useStore} from '../store';
import {Button} from '../ui/button';
import {Icon, type IconName} from '../ui/icon';
import {isDark, switchTheme} from '../ui/theme';
import {addProject} from './add_project';
import {useShared} from './context';
import {Gauges} from './gauges';

interface ItemProps {
  screen: string;
  name?: string;
  icon: IconName;
  count?: number;
  children: string;
}

function Item({screen, name, icon, count, children}: ItemProps): JSX.Element {
  const here = route.value.screen === screen && (name === undefined || route.value.name === name);
  return (
    <a href={address(screen, name)} aria-current={here ? 'page' : undefined}>
      <Icon name={icon} />
      <span class="grow clip">{children}</span>
      {count ? <span class="count">{count}</span> : null}
    </a>
  );
}

export function Sidebar({needs}: {needs: number}): JSX.Element {
  const {projects, limits} = useShared();
  const who = useQuery<{name: string; read_only: boolean}>('whoami', {}, {version: ''}).data;
  return (
    <nav class="sidebar" id="sidebar" aria-label="Screens">
      <a class="brand" href="#/">
        <img src="/icon.svg" alt="" />
        drudge
      </a>
      <Item screen="" icon="inbox" count={needs}>
        Needs you
      </Item>
      <Item screen="history" icon="search">
        History
      </Item>
      <div class="group">
        <span class="grow">Projects</span>
        <Button look="quiet" icon="plus" label="Add a project" onClick={addProject} />
      </div>
      {projects.map(({name, missing}) => (
        <Item key={name} screen="project" name={name} icon={missing ? 'alert' : 'board'}>
          {name}
        </Item>
      ))}
      <div class="group">Results</div>
      <Item screen="costs" icon="cost">
        Costs
      </Item>
      <Item screen="analytics" icon="chart">
        Analytics
      </Item>
      <Item screen="adrs" icon="record">
        ADRs
      </Item>
      <div class="group">System</div>
      <Item screen="drudgers" icon="drudger">
        Drudgers
      </Item>
      <Item screen="prompts" icon="prompt">
        Prompts
      </Item>
      <Item screen="logs" icon="terminal">
        Logs
      </Item>
      <Item screen="settings" icon="settings">
        Settings
      </Item>
      <div class="usage stack">
        <Gauges brief gauges={limits.data?.gauges ?? []} />
      </div>
      <div class="who">
        <span class="grow clip">
          {who?.name}
          {who?.read_only && ' (read only)'}
        </span>
        <Button
          look="quiet"
          icon="theme"
          label={useStore(isDark) ? 'Light theme' : 'Dark theme'}
          onClick={switchTheme}
        />
        <Button look="quiet" icon="leave" label="Sign out" onClick={() => token.set('')} />
      </div>
    </nav>
  );
}
