// WebGPU's constants. Where it comes from a package, they are not globals.

export const USAGE = {
  mapRead: 1,
  copySource: 4,
  copyTarget: 8,
  uniform: 64,
  storage: 128,
  queryResolve: 512,
} as const;
export const COMPUTE_STAGE = 4;
export const MAP_READ = 1;
