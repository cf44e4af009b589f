// Does a job once, records it, and replays it with another value. Usage: node example.js SERVER PAGE
import createClient from 'openapi-fetch';
import type { components, paths } from './spyglass.js';

function ok<Reply>({ data, error }: { data?: Reply; error?: components['schemas']['Problem'] }): Reply {
  if (data === undefined) throw new Error(error?.detail);
  return data;
}

const [baseUrl, url] = process.argv.slice(2);
const api = createClient<paths, 'application/json' | 'application/problem+json'>({ baseUrl, headers: { Authorization: `Bearer ${process.env.SPYGLASS_AUTH_TOKEN}` } });
const params = { path: { session: 'typescript' } };

ok(await api.POST('/v1/sessions/{session}/navigate', { params, body: { url } }));
ok(await api.POST('/v1/sessions/{session}/fill', { params, body: { selector: '[name=item]', value: 'rake', submit: true } }));
ok(await api.POST('/v1/sessions/{session}/record', { params, body: { name: 'order-ts', parameters: { item: 'rake' } } }));
const run = ok(await api.POST('/v1/scripts/{name}/run', { params: { path: { name: 'order-ts' } }, body: { params: { item: 'hoe' } } }));
console.log('replayed in', run.duration_ms, 'ms');

const picture = ok(await api.GET('/v1/sessions/{session}/screenshot', { params, parseAs: 'blob' }));
console.log('a picture of', picture.size, 'bytes');
