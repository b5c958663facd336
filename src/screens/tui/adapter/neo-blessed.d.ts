/** neo-blessed ships no types. blessed.ts declares the parts that cloop uses. */
declare module 'neo-blessed/lib/*';
