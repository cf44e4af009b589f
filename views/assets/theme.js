// Not a module, so that it runs before the first paint.
document.documentElement.dataset.theme = localStorage.getItem('theme') ?? '';

addEventListener('DOMContentLoaded', () => {
  document.getElementById('theme')?.addEventListener('click', () => {
    const root = document.documentElement.dataset;
    const dark = root.theme ? root.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
    root.theme = dark ? 'light' : 'dark';
    localStorage.setItem('theme', root.theme);
  });
});
