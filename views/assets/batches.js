// Starts a batch from a file that is chosen, or dropped on a script.
import { act, fieldsOf } from './forms.js';
import { complain } from './messages.js';
import { byId, on } from './page.js';
import { go } from './pane.js';
import { post } from './server.js';

/** A file that was dropped on a script's row waits for its pane, which knows its login. @type {{ file: File, address: string } | undefined} */
let dropped;

/** @param {File} file */
function start(file) {
  const script = encodeURIComponent(byId('batch-file').dataset.batch ?? '');
  const query = new URLSearchParams();
  const common = [];
  for (const [field, value] of fieldsOf(byId('run'))) {
    if (value && field === 'login') query.set(field, value);
    if (!value || !field.startsWith('param.')) continue;
    common.push(field.slice('param.'.length));
    query.append('param', `${common.at(-1)}=${value}`);
  }
  const notices = common.length > 0 ? [`Rows that had none got the form's ${common.join(', ')}.`] : [];
  void act(byId('run'), async () => {
    const batch = await post(`/v1/scripts/${script}/batches?${query}`, file, 'application/octet-stream');
    return { go: `#batches/${batch.batch_id}`, notice: [...notices, ...(batch.warnings ?? [])].join('\n') };
  });
}

on('change', '#batch-file', (/** @type {HTMLInputElement} */ input) => {
  if (input.files?.length) start(input.files[0]);
  input.value = '';
});

// A file that missed would replace the dashboard.
on('dragover', 'body', (_, event) => {
  if (!event.dataTransfer?.types.includes('Files') || (event.target instanceof HTMLInputElement && event.target.type === 'file')) return;
  event.preventDefault();
  event.dataTransfer.dropEffect = event.target instanceof Element && event.target.closest('[data-drop]') ? 'copy' : 'none';
});
on('drop', '[data-drop]', (/** @type {HTMLElement} */ target, event) => {
  const [file, ...others] = event.dataTransfer?.files ?? [];
  if (!file) return;
  event.preventDefault();
  if (others.length > 0) return complain('Nothing was started. Drop one file at a time.');
  if (!(target instanceof HTMLAnchorElement)) return start(file);
  dropped = { file, address: target.hash };
  go(target.hash);
});
document.addEventListener('shown', () => {
  if (!dropped) return;
  if (location.hash === dropped.address && byId('batch-file')) start(dropped.file);
  else complain(`Nothing was started with ${dropped.file.name}, as its script can't be shown.`);
  dropped = undefined;
});
