// An agent's Markdown on our pages. It can make no HTML, image or link.

import type MarkdownIt from 'markdown-it';
import { markdownLibrary } from '../../files/libraries';
import { printable } from '../../model/text';
import { Html } from './html';

let renderer: InstanceType<typeof MarkdownIt> | undefined;

function markdown(): InstanceType<typeof MarkdownIt> {
  if (renderer) return renderer;
  // Only what is named is on. A backslash, an entity or an address stays as it was written.
  renderer = new (markdownLibrary())('zero', { breaks: true });
  renderer.enable(['fence', 'list', 'blockquote', 'heading', 'table', 'newline', 'backticks', 'emphasis']);
  const { rules } = renderer.renderer;
  rules.heading_open = () => '<p><strong>';
  rules.heading_close = () => '</strong></p>';
  // Among programmers, `__init__` is a name.
  for (const kind of ['em_open', 'em_close', 'strong_open', 'strong_close'])
    rules[kind] = (tokens, at, options, _, self) =>
      tokens[at]?.markup.startsWith('_') ? tokens[at].markup : self.renderToken(tokens, at, options);
  return renderer;
}

/** `lead` is ours, and stands in bold at the start. */
export function prose(text: string, kind = '', lead?: Html): Html {
  const rendered = markdown().render(printable(text));
  const opening = lead ? `<p><strong>${lead.markup}</strong> ` : '';
  const led = opening && (rendered.startsWith('<p>') ? opening + rendered.slice(3) : `${opening}</p>${rendered}`);
  return new Html(`<div class="markdown ${kind}">${led || rendered}</div>`);
}

export function inlineProse(text: string): Html {
  return new Html(markdown().renderInline(printable(text)));
}
