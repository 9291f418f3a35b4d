// Sends button presses to the extension, and keeps the reader's place when the page is drawn again.
const editor = acquireVsCodeApi();
const { root, run: runId } = document.querySelector('main').dataset;
const earlier = editor.getState();
const place = earlier && earlier.runId === runId ? earlier : {};

function remember(change) {
  editor.setState(Object.assign(place, { root, runId }, change));
}

remember({});
window.scrollTo(0, place.scrollY ?? 0);
if (document.hasFocus()) document.getElementById(place.focused)?.focus({ preventScroll: true });

window.addEventListener('scroll', () => remember({ scrollY: window.scrollY }), { passive: true });
document.addEventListener('focusin', ({ target }) => remember({ focused: target.id }));
document.addEventListener('click', ({ target }) => {
  const button = target.closest('button[data-command]');
  if (button) editor.postMessage({ ...button.dataset });
});
