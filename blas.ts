/**
 * Large products and factorisations on the system's BLAS and LAPACK.
 *
 * @module
 */

export { type BlasLibrary, type BlasOptions, stopBlas, useBlas } from "./src/blas/use.ts";
