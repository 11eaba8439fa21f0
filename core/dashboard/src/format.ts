// Numbers, times and names as people read them.
import type {Spend} from './api/types';

const compactly = new Intl.NumberFormat('en', {notation: 'compact', maximumFractionDigits: 1});
const inDollars = new Intl.NumberFormat('en', {style: 'currency', currency: 'USD'});

export function money(dollars: number): string {
  return dollars > 0 && dollars < 0.005 ? '<$0.01' : inDollars.format(dollars);
}

// As on the command line, ~ marks an estimate, and + tokens that have no price.
export function cost(spend: Spend, dollars = spend.cost_usd): string {
  return `${spend.cost_estimated ? '~' : ''}${money(dollars)}${spend.unpriced_tokens ? '+' : ''}`;
}

export function compact(count: number): string {
  return compactly.format(count);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function percent(share: number | null): string {
  return share === null ? '–' : `${Math.round(share * 100)}%`;
}

export function duration(seconds: number | null): string {
  if (seconds === null) return '–';
  const minutes = Math.round(seconds / 60);
  if (seconds < 59) return `${Math.max(1, Math.ceil(seconds))}s`;
  if (minutes < 60) return `${minutes}m`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)}h${minutes % 60 ? ` ${minutes % 60}m` : ''}`;
  return `${Math.round(minutes / (24 * 60))}d`;
}

export function relative(time: number): string {
  const ahead = time - Date.now() / 1000;
  if (Math.abs(ahead) < 45) return 'just now';
  const span = duration(Math.abs(ahead));
  return ahead > 0 ? `in ${span}` : `${span.split(' ')[0] ?? span} ago`;
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

// "checks_failed" becomes "Checks failed".
export function words(name: string): string {
  return sentence(name.toLowerCase().replaceAll(/[_.]/g, ' ')).replace(/\b(ci|adr)\b/i, (short) =>
    short.toUpperCase(),
  );
}
