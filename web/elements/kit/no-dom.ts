// Lit's Node build, which also runs in browsers, takes these two from here where there is no DOM. The elements are
// never rendered on a server, so being importable is enough, and no global is replaced.

export class HTMLElement {}
export const customElements: undefined = undefined;
