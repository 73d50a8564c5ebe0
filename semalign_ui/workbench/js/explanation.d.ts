// What `workbench/frames.py` says of a graph. `Card` in `explore/guide.py` explains the fields.

export type Argument = { role: string; meaning: string; uses: number; fillers: string[]; here: string[] };
export type Card = {
  concept: string;
  gloss: string;
  uses: number;
  arguments: Argument[];
  senses: { label: string; description: string; uses: number }[];
  example: string;
  source: string;
};
/** The concept whose card explains an element and, for an edge or a constant, its role and what that says anywhere. */
export type Place = { owner: string; role: string; meaning: string; isInverse: boolean };
export type Finding = { element: string; message: string };
export type Explanation = { cards: Record<string, Card>; places: Record<string, Place>; findings: Finding[] };
