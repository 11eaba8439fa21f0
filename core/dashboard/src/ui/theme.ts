// Light or dark: the system's choice, until someone asks for the other.
import {remembered, Store} from '../store';

const system = matchMedia('(prefers-color-scheme: dark)');
const chosen = remembered('theme');
export const isDark = new Store(false);

function apply(): void {
  document.documentElement.style.colorScheme = chosen.value;
  isDark.set(chosen.value ? chosen.value === 'dark' : system.matches);
}

chosen.subscribe(apply);
system.addEventListener('change', apply);
apply();

export function switchTheme(): void {
  const wantsDark = !isDark.value;
  chosen.set(wantsDark === system.matches ? '' : wantsDark ? 'dark' : 'light');
}
