// Stands in for a list, a calendar or a file chooser that the watched page has opened.
import { byId } from './page.js';

/**
 * @typedef {object} Picker
 * @property {string} type
 * @property {string} [label]
 * @property {string} [value]
 * @property {string} [min]
 * @property {string} [max]
 * @property {boolean} [multiple]
 * @property {{ index: number, label: string, group?: string, disabled?: boolean }[]} [options]
 */

const dialog = /** @type {HTMLDialogElement} */ (byId('picker'));
const form = /** @type {HTMLFormElement} */ (dialog.querySelector('form'));
const rowsShown = 10;

/** @param {Picker} picker */
function list({ options = [], value = '' }) {
  const select = Object.assign(document.createElement('select'), { size: Math.max(2, Math.min(options.length + 1, rowsShown)) });
  for (const { index, label, group, disabled } of options) {
    let last = select.lastElementChild;
    if (group && last?.getAttribute('label') !== group) last = select.appendChild(Object.assign(document.createElement('optgroup'), { label: group }));
    ((group && last) || select).append(Object.assign(new Option(label, `${index}`), { disabled }));
  }
  select.value = value;
  select.onclick = ({ target }) => target instanceof HTMLOptionElement && !target.disabled && form.requestSubmit();
  select.onkeydown = (event) => {
    if (event.key !== 'Enter') return;
    event.preventDefault();
    form.requestSubmit();
  };
  return select;
}

/** @param {Picker} picker */
function input({ type, value = '', min = '', max = '', multiple = false }) {
  const field = Object.assign(document.createElement('input'), { type, value, min, max, multiple, step: 'any', required: type === 'file' });
  if (type === 'file') field.onchange = () => form.requestSubmit();
  return field;
}

/**
 * @param {Picker} picker
 * @returns {Promise<string | File[] | undefined>} nothing, if the person cancels
 */
export function ask(picker) {
  const field = Object.assign(picker.type === 'select' ? list(picker) : input(picker), { id: 'picker-field' });
  byId('picker-field').replaceWith(field);
  byId('picker-label').textContent = picker.label || (picker.type === 'file' ? 'The page asks for a file' : 'Choose');
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(undefined);
    form.onsubmit = (event) => {
      event.preventDefault();
      resolve(field instanceof HTMLInputElement && field.files ? [...field.files] : field.value);
      dialog.close();
    };
  });
}

export const closePicker = () => dialog.close();

byId('picker-cancel').onclick = closePicker;
