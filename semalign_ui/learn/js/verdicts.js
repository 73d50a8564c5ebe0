// How a right, wrong or missing link looks, in exercises and in the aligner's phases.

export const VERDICT_SIGNS = { right: "✓", wrong: "✗", missing: "?" };
export const VERDICT_LOOKS = { right: "c2 accepted", wrong: "c5 changed", missing: "c7 doubtful" };
export const VERDICT_LEGEND = {
  [VERDICT_LOOKS.right]: `${VERDICT_SIGNS.right} right`,
  [VERDICT_LOOKS.wrong]: `${VERDICT_SIGNS.wrong} wrong`,
  [VERDICT_LOOKS.missing]: `${VERDICT_SIGNS.missing} missing`,
};
