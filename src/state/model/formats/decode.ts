/** Bytes as text, by the web's rule: UTF-8, unless a byte-order mark says UTF-16. The mark is dropped. */
export { legacyHookDecode as decodeText } from '@exodus/bytes/encoding-lite.js';
