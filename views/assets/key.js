// Signing in gives a cookie and a key, and the server wants both. Other ports of
// this host are sent the cookie, but only this one can read the key from storage.

const given = /^#key=(\w+)$/.exec(location.hash)?.[1];
if (given) {
  localStorage.setItem('key', given);
  history.replaceState(null, '', location.pathname);
}

export function keyHeader() {
  return { 'Spyglass-Dashboard-Key': localStorage.getItem('key') ?? '' };
}
