export type Encoding = 'utf8' | 'utf8-bom' | 'utf16le' | 'utf16be' | 'latin1';

export interface DecodedText {
  /** Without its byte order mark; line ends are as they were. */
  text: string;
  encoding: Encoding;
}

const BOM = '\ufeff';
const strictUtf8 = new TextDecoder('utf-8', { fatal: true });

/** Bytes that are not UTF-8 are read as Latin-1, which `encodeText` turns back into the same bytes. */
export function decodeText(bytes: Buffer): DecodedText {
  const even = bytes.subarray(2, bytes.length - (bytes.length % 2));
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return { text: even.toString('utf16le'), encoding: 'utf16le' };
  if (bytes[0] === 0xfe && bytes[1] === 0xff) {
    return { text: Buffer.from(even).swap16().toString('utf16le'), encoding: 'utf16be' };
  }
  try {
    return { text: strictUtf8.decode(bytes), encoding: bytes[0] === 0xef && bytes[1] === 0xbb ? 'utf8-bom' : 'utf8' };
  } catch {
    return { text: bytes.toString('latin1'), encoding: 'latin1' };
  }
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
      // Latin-1 would cut a wider character to its low byte; its UTF-8 bytes at least lose nothing.
      return Buffer.from(
        text.replace(/[\u0100-\u{10ffff}]/gu, (wide) => Buffer.from(wide).toString('latin1')),
        'latin1',
      );
  }
}
