// Gets a token: for the code in a link, or from someone who pastes one.
import type {JSX} from 'preact';
import {request, token} from '../api/client';
import {replaceAddress} from '../router';
import {type Entries, Field, Form} from '../ui/form';
import {complain} from '../ui/toast';

export async function redeemLink(): Promise<void> {
  const code = /^#login=(.*)/.exec(location.hash)?.[1];
  if (code === undefined) return;
  replaceAddress('#/');
  try {
    const response = await request('login', {method: 'POST', body: JSON.stringify({code})}, '');
    token.set(((await response.json()) as {token: string}).token);
  } catch (failure) {
    if (!token.value) complain(failure);
  }
}

async function signIn(entries: Entries): Promise<void> {
  await request('whoami', {}, entries.text('token'));
  token.set(entries.text('token'));
}

export function SignIn(): JSX.Element {
  return (
    <main class="sign-in stack">
      <img src="/icon.svg" alt="" />
      <h1>Sign in to drudge</h1>
      <p class="faint">On the daemon's machine, this opens the page signed in:</p>
      <pre class="output">drudge dashboard open</pre>
      <Form onSubmit={signIn}>
        <Field label="Or paste a token">
          <input name="token" type="password" required pattern="\s*[!-~]+\s*" />
        </Field>
        <button class="button primary">Sign in</button>
      </Form>
    </main>
  );
}
