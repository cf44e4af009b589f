// A script's editor: its line numbers, and a draft that outlives the pane and a reload.
import { fieldsOf } from './forms.js';
import { tell } from './messages.js';
import { on } from './page.js';
import { go } from './pane.js';

/** @type {WeakSet<Element>} */
const opened = new WeakSet();

/** @param {HTMLTextAreaElement} source */
function number(source) {
  const gutter = /** @type {HTMLElement} */ (source.previousElementSibling);
  gutter.textContent = source.value.split('\n').map((_, i) => i + 1).join('\n');
  gutter.scrollTop = source.scrollTop;
}

/** @param {HTMLFormElement} form */
function restore(form) {
  const draft = sessionStorage.getItem(form.id);
  if (draft === null) return;
  tell('These are your unsaved changes from before.', 'good');
  const values = new URLSearchParams(draft);
  for (const field of /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll('[name]'))) {
    if (field.type === 'checkbox') field.checked = values.has(field.name);
    else field.value = values.get(field.name) ?? '';
  }
}

document.addEventListener('shown', () => {
  const form = document.querySelector('form[data-draft]');
  if (!(form instanceof HTMLFormElement) || opened.has(form)) return;
  opened.add(form);
  restore(form);
  number(/** @type {HTMLTextAreaElement} */ (form.querySelector('.editor textarea')));
  form.addEventListener('saved', () => sessionStorage.removeItem(form.id));
});
on('input', 'form[data-draft]', (/** @type {HTMLFormElement} */ form) => sessionStorage.setItem(form.id, `${fieldsOf(form)}`));
on('input', '.editor textarea', number);
on('scroll', '.editor textarea', (/** @type {HTMLTextAreaElement} */ source) => source.previousElementSibling?.scrollTo(0, source.scrollTop));
on('click', '[data-discard]', (/** @type {HTMLButtonElement} */ button) => {
  sessionStorage.removeItem(button.form?.id ?? '');
  go(button.dataset.discard ?? '');
});
