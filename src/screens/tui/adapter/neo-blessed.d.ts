/** Its parts have no types of their own. blessed.ts says what is used of them. */
declare module 'neo-blessed/lib/*';
