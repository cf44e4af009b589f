// What the dashboard uses of the libraries in third-party/.

declare const htmx: {
  ajax(method: string, path: string, context: { source?: Element; target: Element; swap: string }): Promise<void>;
};

declare const Idiomorph: {
  defaults: {
    ignoreActiveValue: boolean;
    callbacks: {
      beforeNodeMorphed(node: Node): boolean;
      beforeAttributeUpdated(name: string): boolean;
    };
  };
};
