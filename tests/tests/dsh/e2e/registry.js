// An npm registry on loopback that serves some tarballs.

import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import { basename } from 'node:path';

/** Returns its URL, and the manifests of what it serves. */
export async function serveRegistry(tarballs) {
  const routes = new Map();
  const server = createServer(({ url }, response) => response.writeHead(routes.has(url) ? 200 : 404).end(routes.get(url)));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;

  const manifests = tarballs.map((file) => {
    const bytes = fs.readFileSync(file);
    const manifest = JSON.parse(execFileSync('tar', ['-xOf', file, 'package/package.json']));
    const { name, version } = manifest;
    const path = `/${name}/-/${basename(file)}`;
    const dist = { tarball: url + path, integrity: `sha512-${createHash('sha512').update(bytes).digest('base64')}` };
    routes.set(path, bytes);
    routes.set(`/${name}`, JSON.stringify({ name, 'dist-tags': { latest: version }, versions: { [version]: { ...manifest, dist } } }));
    return manifest;
  });
  return { url, manifests };
}
