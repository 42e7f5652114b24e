// Finds and makes elements. Strings become text nodes, and never markup.

export function byId<Found extends Element = HTMLElement>(id: string): Found {
  return document.querySelector(`#${id}`) as Found;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function say(status: HTMLElement, text: string, isError = false): void {
  status.textContent = text;
  status.classList.toggle("error", isError);
}

/** Runs `action`, and puts its failure into words in `status`. Being stopped is no failure. */
export async function reporting(status: HTMLElement, action: () => Promise<void>): Promise<void> {
  try {
    await action();
  } catch (error) {
    const { name, message } = error as Error;
    if (name !== "AbortError") say(status, message, true);
  }
}
