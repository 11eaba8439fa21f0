// Calls drudge's commands over HTTP.
import {remembered} from '../store';

export type Parameters = Record<string, string | number | boolean | string[] | null | undefined>;

export const token = remembered('token');

export class Refusal extends Error {
  // A status of 0 means that no answer came.
  constructor(
    message: string,
    readonly hint = '',
    readonly status = 0,
  ) {
    super(message);
  }

  // Asking again may help.
  isPassing(): boolean {
    return this.status === 0 || this.status === 408 || this.status >= 500;
  }

  static from(failure: unknown): Refusal {
    return failure instanceof Refusal ? failure : new Refusal(String(failure), '', 500);
  }
}

function unanswered(): Refusal {
  return new Refusal('the daemon does not answer', 'start it with: drudge daemon start');
}

export async function request(path: string, init: RequestInit = {}, key = token.value): Promise<Response> {
  const headers = new Headers(init.headers);
  if (key) headers.set('Authorization', `Bearer ${key}`);
  const response = await fetch(`/api/${path}`, {...init, headers}).catch(() => {
    throw unanswered();
  });
  if (response.ok) return response;
  if (response.status === 401 && key === token.value) token.set('');
  // A proxy in between answers with a page of its own.
  const body = (await response.json().catch(() => ({}))) as {error?: string; hint?: string};
  if (!body.error && response.status >= 502) throw unanswered();
  throw new Refusal(body.error ?? `the answer was HTTP ${response.status}`, body.hint, response.status);
}

export function pathOf(command: string): string {
  return command.replaceAll(' ', '/');
}

function post(command: string, parameters: Parameters, signal?: AbortSignal): Promise<Response> {
  const body = JSON.stringify(parameters, (_key, value: unknown) => value ?? undefined);
  return request(pathOf(command), {
    method: 'POST',
    headers: {'Content-Type': 'application/json'},
    body,
    signal,
  });
}

// A command that prints content gives a string.
export async function call<T>(
  command: string,
  parameters: Parameters = {},
  signal?: AbortSignal,
): Promise<T> {
  // It is the one route that is no command, and it takes only GET.
  const response = await (command === 'whoami' ? request(command) : post(command, parameters, signal));
  const isJson = response.headers.get('Content-Type')?.startsWith('application/json');
  return (await (isJson ? response.json() : response.text())) as T;
}

export async function download(command: string, parameters: Parameters, name: string): Promise<void> {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(await (await post(command, parameters)).blob());
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
