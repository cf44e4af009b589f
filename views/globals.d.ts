// What the dashboard uses of the library in third-party/.

declare const Idiomorph: {
  morph(
    old: Element,
    fresh: Node | Node[],
    options: {
      morphStyle: 'innerHTML' | 'outerHTML';
      callbacks: {
        beforeNodeMorphed(node: Node): boolean;
        beforeAttributeUpdated(name: string, node: Element): boolean;
      };
    },
  ): void;
};
