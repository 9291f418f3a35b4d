import { isUtf8 } from 'node:buffer';
import { CockpitError } from '../model/errors';

export const ENCODINGS = ['utf8', 'utf8-bom', 'utf16le', 'utf16be', 'latin1'] as const;
export type Encoding = (typeof ENCODINGS)[number];

export interface DecodedText {
  /** Without its byte order mark; line ends are as they were. */
  text: string;
  encoding: Encoding;
}

const BOM = '\ufeff';
const BEYOND_LATIN1 = /[\u0100-\u{10ffff}]/gu;

/** Bytes that are not UTF-8 are read as Latin-1, which `encodeText` turns back into the same bytes. */
export function decodeText(bytes: Buffer): DecodedText {
  const even = bytes.subarray(2, bytes.length - (bytes.length % 2));
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return { text: even.toString('utf16le'), encoding: 'utf16le' };
  if (bytes[0] === 0xfe && bytes[1] === 0xff) {
    return { text: Buffer.from(even).swap16().toString('utf16le'), encoding: 'utf16be' };
  }
  if (!isUtf8(bytes)) return { text: bytes.toString('latin1'), encoding: 'latin1' };
  const text = bytes.toString();
  return text.startsWith(BOM) ? { text: text.slice(1), encoding: 'utf8-bom' } : { text, encoding: 'utf8' };
}

/** Refuses a text that its file's encoding cannot hold. */
export function requireEncodable({ text, encoding }: DecodedText, file: string): void {
  const [wide] = (encoding === 'latin1' && text.match(BEYOND_LATIN1)) || [];
  if (!wide) return;
  throw new CockpitError(
    'refused',
    `${file} is not saved as UTF-8, so "${wide}" cannot be written to it. Save it as UTF-8, then try again.`,
  );
}

export function encodeText({ text, encoding }: DecodedText): Buffer {
  switch (encoding) {
    case 'utf8':
      return Buffer.from(text);
    case 'utf8-bom':
      return Buffer.from(BOM + text);
    case 'utf16le':
      return Buffer.from(BOM + text, 'utf16le');
    case 'utf16be':
      return Buffer.from(BOM + text, 'utf16le').swap16();
    case 'latin1':
      // No new edit holds a wider character. A stored close journal may, and its file then has these bytes.
      return Buffer.from(
        text.replace(BEYOND_LATIN1, (wide) => Buffer.from(wide).toString('latin1')),
        'latin1',
      );
  }
}
