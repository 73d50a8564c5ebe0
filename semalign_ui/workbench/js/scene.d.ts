// A graph as the tree that is drawn. ../scene.py makes it.

/** A node, with the role that leads to it. Only the root has no `parent`, `edge` and `role`. */
export interface Part {
  id: string;
  kind: "concept" | "constant" | "mention" | "box";
  text: string;
  parent?: string;
  edge?: string;
  role?: string;
  /** A role that may go unwritten: a box's member, the `:name` of a `name`, a name's string, or a detail like `:wiki`. */
  roleKind?: "member" | "name" | "string" | "detail";
  /** The concept that a mention stands for. */
  refers?: string;
  /** The node takes no link of its own, so it is written inside its parent. */
  isFolded?: true;
}

/** Parents come before their children. */
export type Scene = Part[];
