import {type JSX, render} from 'preact';
import {token} from './api/client';
import {App} from './shell/app';
import {redeemLink, SignIn} from './shell/sign_in';
import {useStore} from './store';
import './styles/index.css';
import {Toasts} from './ui/toast';

function Page(): JSX.Element {
  return (
    <>
      {useStore(token) ? <App key={token.value} /> : <SignIn />}
      <Toasts />
    </>
  );
}

addEventListener('hashchange', () => void redeemLink());
void redeemLink().then(() => render(<Page />, document.body.appendChild(document.createElement('div'))));
