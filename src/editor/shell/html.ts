import { printable } from '../../model/text';

/** Markup that we wrote. Anything else that is put into a template is text, and is escaped. */
export class Html {
  constructor(readonly markup: string) {}
}

export type Content = Html | string | number | false | null | undefined | Content[];

export function html(parts: TemplateStringsArray, ...contents: Content[]): Html {
  return new Html(parts.reduce((markup, part, at) => markup + render(contents[at - 1]) + part));
}

function render(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(render).join('');
  if (content === false || content === null || content === undefined) return '';
  return printable(String(content)).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}
