// Finds the binary of a package from npm. It is in an optional dependency, of which each platform installs one.

import { createRequire } from 'node:module';

/** @param {{name: string, dshGraphs: {program: string}}} manifest This package's. */
export function packagedBinary({ name, dshGraphs: { program } }) {
  const dependency = `${name}-${process.platform}-${process.arch}`;
  const file = process.platform === 'win32' ? `${program}.exe` : program;
  try {
    return createRequire(import.meta.url).resolve(`${dependency}/${file}`);
  } catch (error) {
    const causes = 'Either optional dependencies were left out, or there is no build for this system';
    throw new Error(`${dependency} is not installed. ${causes}.`, { cause: error });
  }
}
