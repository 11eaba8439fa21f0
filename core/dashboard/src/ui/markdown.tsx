// Untrusted Markdown, as elements and never as HTML. Markup in it stays text, and an image is only a link.
import {Lexer, type MarkedToken, type Token} from 'marked';
import type {ComponentChild, JSX} from 'preact';
import {useMemo} from 'preact/hooks';
import {OutsideLink, Table} from './parts';

// Parsing takes quadratic time on some texts.
const longestParsed = 32_000;

function all(tokens: Token[]): ComponentChild[] {
  return (tokens as MarkedToken[]).map(one);
}

function one(token: MarkedToken): ComponentChild {
  switch (token.type) {
    case 'space':
      return null;
    case 'paragraph':
      return <p>{all(token.tokens)}</p>;
    case 'heading':
      return <p class="strong">{all(token.tokens)}</p>;
    case 'blockquote':
      return <blockquote>{all(token.tokens)}</blockquote>;
    case 'code':
      return <pre>{token.text}</pre>;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'strong':
      return <strong>{all(token.tokens)}</strong>;
    case 'em':
      return <em>{all(token.tokens)}</em>;
    case 'del':
      return <del>{all(token.tokens)}</del>;
    case 'br':
      return <br />;
    case 'hr':
      return <hr />;
    case 'link':
      return <OutsideLink href={token.href}>{all(token.tokens)}</OutsideLink>;
    case 'image':
      return <OutsideLink href={token.href}>{token.text || token.href}</OutsideLink>;
    case 'escape':
      return token.text;
    case 'text':
      return token.tokens ? all(token.tokens) : token.text;
    case 'list_item':
      return (
        <li>
          {token.task && (token.checked ? '☑ ' : '☐ ')}
          {all(token.tokens)}
        </li>
      );
    case 'list':
      return token.ordered ? (
        <ol start={token.start || 1}>{all(token.items)}</ol>
      ) : (
        <ul>{all(token.items)}</ul>
      );
    case 'table':
      return (
        <Table label="Table" headings={token.header.map((cell) => cell.text)}>
          {token.rows.map((row) => (
            <tr>
              {row.map((cell) => (
                <td>{all(cell.tokens)}</td>
              ))}
            </tr>
          ))}
        </Table>
      );
    default:
      return <span class="verbatim">{token.raw}</span>;
  }
}

const deepestNesting = 40;

function isShallow(tokens: Token[], room = deepestNesting): boolean {
  return (
    room > 0 &&
    tokens.every((token) => {
      const {items, tokens: inner} = token as {items?: Token[]; tokens?: Token[]};
      return isShallow(items ?? inner ?? [], room - 1);
    })
  );
}

// Deep nesting overflows the stack, in the lexer or else in drawing.
function parsed(text: string): ComponentChild[] | undefined {
  try {
    const tokens = Lexer.lex(text);
    return isShallow(tokens) ? all(tokens) : undefined;
  } catch {
    return undefined;
  }
}

export function Markdown({text}: {text: string}): JSX.Element {
  return useMemo(() => {
    const elements = text.length > longestParsed ? undefined : parsed(text);
    return <div class={elements ? 'prose' : 'prose verbatim'}>{elements ?? text}</div>;
  }, [text]);
}
