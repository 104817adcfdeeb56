// Preload this to run any program with the system's BLAS.

import { useBlas } from "../../blas.ts";

await useBlas();
