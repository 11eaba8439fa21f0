// The screen at each address.
import type {JSX} from 'preact';
import type {Route} from '../router';
import {Screen} from '../ui/parts';
import {Empty} from '../ui/states';
import {Adrs} from './adrs';
import {Analytics} from './analytics';
import {Board} from './board/board';
import {Costs} from './costs';
import {Drudgers} from './drudgers';
import {History} from './history';
import {Home} from './home/home';
import {Logs} from './logs';
import {Prompts} from './prompts';
import {Settings} from './settings/settings';
import {TaskPage} from './task/page';

export function screenAt({screen, name}: Route): JSX.Element {
  switch (screen) {
    case '':
      return <Home />;
    case 'project':
      return <Board name={name} />;
    case 'task':
      return <TaskPage id={name} />;
    case 'history':
      return <History />;
    case 'costs':
      return <Costs />;
    case 'analytics':
      return <Analytics />;
    case 'adrs':
      return <Adrs />;
    case 'drudgers':
      return <Drudgers />;
    case 'prompts':
      return <Prompts />;
    case 'logs':
      return <Logs />;
    case 'settings':
      return <Settings />;
    default:
      return (
        <Screen title="Not found">
          <Empty icon="search" title="There is no such page">
            <a href="#/">See what needs you</a>
          </Empty>
        </Screen>
      );
  }
}
