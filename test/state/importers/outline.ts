/** Such as `2 Bake <1 done`. */
export const outline = ({ tasks }) =>
  tasks.map(({ id, title, depends_on, mark }) =>
    [id, title, depends_on.length > 0 && `<${depends_on}`, mark].filter(Boolean).join(' '),
  );
