/** A file imported as text, such as a prompt. */
declare module '*?raw' {
  const text: string;
  export default text;
}
