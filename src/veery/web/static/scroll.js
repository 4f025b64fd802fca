// Keeps what the user looks at in its place while the page changes. Not every browser does.

const NEAR_END_PX = 60;
const ANCHORS = "main :is(.card, li, .line, .remark)";

let followed = null;

/** The one with the focus first, and then some down the screen, as any may be about to go. */
function anchors() {
  const left = (document.querySelector("main")?.offsetLeft ?? 0) + 80;
  const seen = [0.3, 0.5, 0.7].map((part) => document.elementFromPoint(left, part * innerHeight));
  return [document.activeElement, ...seen]
    .map((node) => node?.closest(ANCHORS))
    .filter(Boolean)
    .map((node) => [node, node.getBoundingClientRect()])
    .filter(([, { top, bottom }]) => bottom > 0 && top < innerHeight);
}

export function keepingPlace(change) {
  const page = document.documentElement;
  const wasAtEnd = page.scrollHeight - scrollY - innerHeight < NEAR_END_PX;
  const before = scrollY > 0 ? anchors() : [];
  change();
  const [node, box] = before.find(([node]) => node.isConnected) ?? [];
  const moved = node ? node.getBoundingClientRect().top - box.top : 0;
  if (Math.abs(moved) >= 1) scrollBy(0, moved);
  // A conversation or a log opens at its end, and stays there until the user scrolls away.
  const follows = document.querySelector(".follows");
  if (follows && (wasAtEnd || follows !== followed)) scrollTo(0, page.scrollHeight);
  followed = follows;
}
