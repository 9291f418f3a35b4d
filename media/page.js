// Sends button presses to the extension, and keeps the reader's place and focus while the page changes.
const editor = acquireVsCodeApi();
const { root, run: runId } = document.querySelector('main').dataset;
const earlier = editor.getState();
const place = earlier && earlier.runId === runId ? earlier : {};
const STEPS = { j: 1, k: -1 };
const COMMANDS = { a: 'acceptFinding', d: 'dismissFinding', r: 'reopenFinding' };
let drawn;

function remember(change) {
  editor.setState(Object.assign(place, { root, runId }, change));
}

/** The button that had the focus or, when a mark has replaced it, the first action of the same finding. */
function refocus() {
  const sameFinding = document.getElementById(place.finding)?.querySelector('.meta:last-child button');
  (document.getElementById(place.focused) ?? sameFinding)?.focus({ preventScroll: true });
}

/** Brings back what the reader had opened and typed. */
function unfold() {
  for (const field of document.querySelectorAll('textarea')) field.value = place.typed?.[field.id] ?? '';
  for (const id of place.unfolded ?? []) document.getElementById(id)?.setAttribute('open', '');
}

/** Loading the page afresh would take the keyboard away from it. */
function redraw(markup) {
  if (markup === drawn) return;
  drawn = markup;
  const hadFocus = document.hasFocus();
  const { scrollY } = window;
  const { selectionStart, selectionEnd } = document.activeElement;
  document.querySelector('main').outerHTML = markup;
  unfold();
  window.scrollTo(0, scrollY);
  if (hadFocus) refocus();
  document.activeElement.setSelectionRange?.(selectionStart, selectionEnd);
}

/** Each answer under its question. */
function answersIn(form) {
  const fields = [...(form?.querySelectorAll('textarea') ?? [])];
  const given = fields.filter(({ value }) => value.trim());
  const texts = given.map(({ labels, value }) =>
    fields.length > 1 ? `Question: ${labels[0].textContent}\nAnswer: ${value}` : value,
  );
  return texts.join('\n\n');
}

function step(by, from) {
  const findings = [...document.querySelectorAll('.finding')];
  const next = from
    ? findings[findings.indexOf(from) + by]
    : findings.find((each) => each.getBoundingClientRect().top >= 0);
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: 'nearest' });
}

remember({});
unfold();
window.scrollTo(0, place.scrollY ?? 0);
if (document.hasFocus()) refocus();

window.addEventListener('scroll', () => remember({ scrollY: window.scrollY }), { passive: true });
window.addEventListener('focus', () => document.activeElement === document.body && refocus());
window.addEventListener('message', ({ data }) => data.runId === runId && data.markup && redraw(data.markup));
document.addEventListener('focusin', ({ target }) =>
  remember({ focused: target.id, finding: target.closest('.finding')?.id }),
);
document.addEventListener(
  'toggle',
  () => remember({ unfolded: [...document.querySelectorAll('details[open]')].map(({ id }) => id) }),
  { capture: true },
);
document.addEventListener('click', ({ target }) => {
  const button = target.closest('button[data-command]');
  if (button) editor.postMessage({ ...button.dataset, text: answersIn(button.closest('.answers')) });
  target.closest('.picture')?.parentElement.classList.toggle('large');
});
document.addEventListener('input', ({ target }) => remember({ typed: { ...place.typed, [target.id]: target.value } }));
document.addEventListener('keydown', ({ key, target, ctrlKey, altKey, metaKey, repeat }) => {
  if (key === 'Enter' && (ctrlKey || metaKey)) target.closest('.answers')?.querySelector('button').click();
  if (ctrlKey || altKey || metaKey || target.closest('textarea')) return;
  const finding = target.closest('.finding');
  const letter = key.toLowerCase();
  if (STEPS[letter]) step(STEPS[letter], finding);
  else if (COMMANDS[letter] && !repeat) finding?.querySelector(`[data-command="${COMMANDS[letter]}"]`)?.click();
});
// A hidden page is loaded again as it was first drawn, so it asks for what has changed since.
if (runId) editor.postMessage({ loaded: true });
