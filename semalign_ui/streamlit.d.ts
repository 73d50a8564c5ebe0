// What Streamlit gives a component's default export, on mounting and again whenever its data changes.

export interface Component<Data, State = object> {
  parentElement: ShadowRoot;
  data: Data;
  setStateValue<Name extends keyof State>(name: Name, value: State[Name]): void;
}

declare global {
  interface Window {
    /** The bench that has the keys. The browser tests also ask it whether it is busy. */
    semalignWorkbench?: { close(): void };
  }

  interface WindowEventMap {
    /** An editor's content, at every change and before the server hears of it. */
    "semalign-edit": CustomEvent<{ key: string; value: string | string[] }>;
  }
}
